//! Everything that a key can do. One table serves the keyboard, the tooltips and the help.

use std::path::PathBuf;

use egui::{Key, KeyboardShortcut, Modifiers};

use super::dialogs::Dialog;
use super::{App, Mode};
use crate::files::{self, picture};
use crate::model::{Code, Format, Origin, Pixels, Result, invalid};
use crate::preview::look::{Channels, Mark, fitted_range};
use crate::preview::scene::Side;

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Mode(Mode),
    Channels(Channels),
    FitRange,
    Fit,
    OneToOne,
    Zoom(f32),
    Grid,
    Marks,
    NextFinding,
    Resource(isize),
    Level(i32),
    Layer(i32),
    Play,
    Step(i64),
    Rerun,
    Save,
    Bless,
    Help,
    Quit,
}

const fn key(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn control(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

pub const KEYS: &[(KeyboardShortcut, Command, &str)] = &[
    (
        key(Key::Num1),
        Command::Mode(Mode::Actual),
        "the actual image",
    ),
    (key(Key::Num2), Command::Mode(Mode::Golden), "its golden"),
    (
        key(Key::Num3),
        Command::Mode(Mode::Difference),
        "their difference",
    ),
    (
        key(Key::Num4),
        Command::Mode(Mode::Wipe),
        "a wipe between them",
    ),
    (
        key(Key::C),
        Command::Channels(Channels::All),
        "colour, over a checkerboard",
    ),
    (
        key(Key::O),
        Command::Channels(Channels::Opaque),
        "colour, ignoring alpha",
    ),
    (
        key(Key::R),
        Command::Channels(Channels::One(0)),
        "red alone",
    ),
    (
        key(Key::G),
        Command::Channels(Channels::One(1)),
        "green alone",
    ),
    (
        key(Key::B),
        Command::Channels(Channels::One(2)),
        "blue alone",
    ),
    (
        key(Key::A),
        Command::Channels(Channels::One(3)),
        "alpha alone",
    ),
    (
        key(Key::V),
        Command::FitRange,
        "fit the range to the values, or reset it",
    ),
    (key(Key::F), Command::Fit, "fit the image to the window"),
    (key(Key::Num0), Command::OneToOne, "one texel to a pixel"),
    (key(Key::Plus), Command::Zoom(2.0), "zoom in"),
    (key(Key::Equals), Command::Zoom(2.0), "zoom in"),
    (key(Key::Minus), Command::Zoom(0.5), "zoom out"),
    (key(Key::W), Command::Grid, "the work-group grid"),
    (
        key(Key::M),
        Command::Marks,
        "mark NaN, raced, unwritten and clamped texels",
    ),
    (key(Key::N), Command::NextFinding, "go to the next finding"),
    (
        key(Key::OpenBracket),
        Command::Resource(-1),
        "the previous image or buffer",
    ),
    (
        key(Key::CloseBracket),
        Command::Resource(1),
        "the next image or buffer",
    ),
    (
        key(Key::Comma),
        Command::Level(-1),
        "the previous mip level",
    ),
    (key(Key::Period), Command::Level(1), "the next mip level"),
    (key(Key::PageUp), Command::Layer(-1), "the previous layer"),
    (key(Key::PageDown), Command::Layer(1), "the next layer"),
    (key(Key::Space), Command::Play, "play or pause"),
    (key(Key::ArrowLeft), Command::Step(-1), "one step back"),
    (key(Key::ArrowRight), Command::Step(1), "one step on"),
    (key(Key::Home), Command::Step(i64::MIN), "the first step"),
    (key(Key::End), Command::Step(i64::MAX), "the last step"),
    (key(Key::F5), Command::Rerun, "run again"),
    (control(Key::S), Command::Save, "save the view as a PNG"),
    (control(Key::B), Command::Bless, "bless the goldens"),
    (key(Key::Questionmark), Command::Help, "this list"),
    (key(Key::Q), Command::Quit, "quit"),
];

pub fn pressed(window: &egui::Context) -> Vec<Command> {
    if window.text_edit_focused() {
        return Vec::new();
    }
    let command = |event: &egui::Event| match *event {
        egui::Event::Key {
            key,
            modifiers,
            pressed: true,
            ..
        } => KEYS
            .iter()
            .find(|(keys, ..)| {
                keys.logical_key == key && modifiers.matches_logically(keys.modifiers)
            })
            .map(|(_, command, _)| *command),
        _ => None,
    };
    window.input(|input| input.events.iter().filter_map(command).collect())
}

impl App {
    pub(super) fn perform(&mut self, command: Command) {
        self.notice.clear();
        match command {
            Command::Mode(mode) => self.view.mode = mode,
            Command::Channels(channels) => self.view.channels = channels,
            Command::FitRange => {
                let scene = self.scene().filter(|_| self.view.range.is_none());
                self.view.range =
                    scene.map(|scene| fitted_range(&scene.actual, self.view.channels));
            }
            Command::Fit => self.canvas.fit(),
            Command::OneToOne => self.canvas.zoom_by(self.canvas.zoom().recip()),
            Command::Zoom(factor) => self.canvas.zoom_by(factor),
            Command::Grid => self.view.grid = !self.view.grid,
            Command::Marks => self.view.marks = if self.view.marks == 0 { u8::MAX } else { 0 },
            Command::NextFinding => {
                let count = self
                    .session
                    .outcome
                    .as_ref()
                    .map_or(0, |outcome| outcome.findings.len());
                self.go_to_finding(self.finding.map_or(0, |index| index + 1) % count.max(1));
            }
            Command::Resource(by) => {
                let names = self.session.snapshot.names();
                if let Some(index) = names
                    .iter()
                    .position(|name| *name == self.selection.resource)
                {
                    self.select(
                        names[(index + names.len()).wrapping_add_signed(by) % names.len()]
                            .to_owned(),
                    );
                }
            }
            Command::Level(by) => {
                self.selection.level = self.selection.level.saturating_add_signed(by)
            }
            Command::Layer(by) => {
                self.selection.layer = self.selection.layer.saturating_add_signed(by)
            }
            Command::Play => self.session.play_or_pause(),
            Command::Step(by) => {
                self.session.playing = false;
                self.session
                    .go_to_step(self.session.step().saturating_add_signed(by));
            }
            Command::Rerun => self.session.rerun(),
            Command::Save => {
                self.notice = self.save().map_or_else(
                    |error| error.to_string(),
                    |path| format!("Saved {}", path.display()),
                );
            }
            Command::Bless => match self.session.bless_refusal() {
                Some(refusal) => self.notice = refusal.into(),
                None => self.dialog = Some(Dialog::Bless),
            },
            Command::Help => self.dialog = Some(Dialog::Help),
            Command::Quit => self.quitting = true,
        }
        self.settle_selection();
    }

    pub(super) fn go_to_finding(&mut self, index: usize) {
        let Some(finding) = self
            .session
            .outcome
            .as_ref()
            .and_then(|outcome| outcome.findings.get(index))
        else {
            return;
        };
        self.finding = Some(index);
        let Some((image, level, [x, y, layer])) = finding.texel.clone() else {
            return;
        };
        self.view.marks |= match finding.code {
            Code::NanStore => Mark::Nan.bit(),
            Code::Race | Code::PossibleRace => Mark::Raced.bit(),
            Code::Unwritten | Code::UninitRead => Mark::Unwritten.bit(),
            Code::ClampedStore => Mark::Clamped.bit(),
            _ => 0,
        };
        self.select(image);
        (self.selection.level, self.selection.layer) = (level, layer);
        self.settle_selection();
        if let Some((scene, ..)) = &self.scene {
            self.canvas.go_to([x, scene.flip(y)]);
        }
    }

    /// Writes the layer as it is shown, one pixel a texel, under a name that is still free.
    fn save(&self) -> Result<PathBuf> {
        let scene = self
            .scene()
            .ok_or_else(|| invalid!("Only an image can be saved as a PNG."))?;
        let side = match self.view.mode {
            Mode::Actual | Mode::Wipe => Side::Actual,
            Mode::Golden => Side::Golden,
            Mode::Difference => Side::Difference,
        };
        let (pixels, look) = scene.side(side, self.look());
        let shown = Pixels::from_fn(Format::Rgba8, pixels.size, |[x, row, _]| {
            look.colour(pixels.format, pixels.run([x, scene.flip(row), 0], 1))
                .map(|byte| f64::from(byte) / 255.0)
        });
        let stem = files::safe_name(&self.selection.resource);
        let mut paths = (1..u32::MAX).map(|number| self.out.join(format!("{stem}-{number}.png")));
        let path = paths.find(|path| !path.exists()).unwrap_or_default();
        files::write(&path, &picture::encode_png(&shown, Origin::TopLeft)?).map(|()| path)
    }
}
