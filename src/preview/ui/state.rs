//! What the window remembers between frames, and how each command changes it.

use std::path::PathBuf;
use std::sync::Arc;

use super::canvas::Canvas;
use super::commands::Command;
use super::save::save_png;
use super::view::View;
use super::why::Source;
use crate::model::chain::Subject;
use crate::model::{Code, Contents, Finding, Output};
use crate::preview::debugger::Debugger;
use crate::preview::look::{Channels, Look, Mark, fitted_range, usual_range};
use crate::preview::scene::Scene;
use crate::preview::session::Session;

#[derive(Clone, Copy)]
pub enum Dialog {
    Help,
    Bless,
}

#[derive(Clone, Default, PartialEq)]
pub struct Selection {
    pub resource: String,
    pub level: u32,
    pub layer: u32,
}

/// The image on the canvas.
pub struct Shown {
    pub scene: Scene,
    /// What the scene was made for.
    selection: Selection,
    usual_range: [f64; 2],
}

pub struct State {
    pub session: Session,
    pub selection: Selection,
    pub view: View,
    /// `None` while a buffer is selected.
    pub shown: Option<Shown>,
    pub canvas: Canvas,
    pub debugger: Debugger,
    pub source: Source,
    /// The range that fits the debugger's picture.
    picture_range: [f64; 2],
    /// Where a buffer's table starts.
    pub first_row: usize,
    /// The index of the chosen finding.
    pub finding: Option<usize>,
    pub dialog: Option<Dialog>,
    /// What became of the last command that has nothing else to show.
    pub notice: String,
    pub quitting: bool,
    /// Where saved pictures go.
    out: PathBuf,
}

impl State {
    pub fn new(session: Session, out: PathBuf, debugger: Debugger) -> Self {
        Self {
            session,
            debugger,
            source: Source::default(),
            picture_range: Look::PLAIN.range,
            selection: Selection::default(),
            view: View::default(),
            shown: None,
            canvas: Canvas::default(),
            first_row: 0,
            finding: None,
            dialog: None,
            notice: String::new(),
            quitting: false,
            out,
        }
    }

    fn output(&self) -> Option<&Output> {
        let mut levels = self.session.snapshot.levels(&self.selection.resource);
        levels.find(|output| output.level == self.selection.level)
    }

    fn findings(&self) -> &[Finding] {
        let outcome = self.session.outcome.as_ref();
        outcome.map_or(&[], |outcome| &outcome.findings)
    }

    /// What is on the canvas: the debugger's picture, or else the selected image.
    pub fn scene(&self) -> Option<&Scene> {
        let picture = self
            .debugger
            .picture
            .answer
            .as_ref()
            .map(|(_, scene)| scene);
        picture.or(self.shown.as_ref().map(|shown| &shown.scene))
    }

    /// Takes in the debugger's answers.
    pub fn update_debugger(&mut self, window: &egui::Context) {
        let size = self.scene().map(Scene::size);
        let had_picture = self.debugger.picture.answer.is_some();
        let is_new = self.debugger.update(&self.session, window);
        if is_new || had_picture != self.debugger.picture.answer.is_some() {
            self.canvas
                .replace_scene(size != self.scene().map(Scene::size));
        }
        if let Some((_, scene)) = self.debugger.picture.answer.as_ref().filter(|_| is_new) {
            self.picture_range = fitted_range(&scene.actual, Channels::Opaque);
        }
    }

    /// A texel of an image is explained. One of the debugger's picture leads to its invocation.
    pub fn click_on(&mut self, at: [u32; 3]) {
        if self.debugger.picture.answer.is_some() {
            return self.debugger.go_to_invocation(at);
        }
        let Selection {
            resource, level, ..
        } = self.selection.clone();
        self.debugger.explain(Subject::Texel {
            image: Some(resource),
            level,
            at,
        });
    }

    pub fn look(&self) -> Look {
        if self.debugger.picture.answer.is_some() {
            let channels = match self.view.channels {
                Channels::All => Channels::Opaque,
                chosen => chosen,
            };
            return Look {
                channels,
                range: self.view.range.unwrap_or(self.picture_range),
            };
        }
        let usual = self.shown.as_ref().map(|shown| shown.usual_range);
        Look {
            channels: self.view.channels,
            range: self.view.range.or(usual).unwrap_or(Look::PLAIN.range),
        }
    }

    pub fn select(&mut self, resource: String) {
        if resource != self.selection.resource {
            self.view.range = None;
            self.first_row = 0;
        }
        self.selection = Selection {
            resource,
            ..Selection::default()
        };
    }

    /// Keeps the selection within what the last run has, and the scene in step with both.
    pub fn settle_selection(&mut self) {
        let snapshot = self.session.snapshot.clone();
        if let Some(last) = snapshot.levels(&self.selection.resource).last() {
            self.selection.level = self.selection.level.min(last.level);
        } else if let Some(foremost) = snapshot.foremost(&self.session.goldens) {
            self.select(foremost.name.clone());
        }
        if let Some(Contents::Image(pixels)) = self.output().map(|output| &output.contents) {
            self.selection.layer = self.selection.layer.min(pixels.size[2] - 1);
        }
        if let Some(shown) = &self.shown
            && Arc::ptr_eq(&shown.scene.snapshot, &snapshot)
            && shown.selection == self.selection
        {
            return;
        }
        let cut = |output| Scene::new(&snapshot, output, self.selection.layer);
        let scene = self.output().and_then(cut);
        let size_differs = self.scene().map(Scene::size) != scene.as_ref().map(Scene::size);
        self.canvas.replace_scene(size_differs);
        self.shown = scene.map(|scene| Shown {
            usual_range: usual_range(&scene.actual),
            selection: self.selection.clone(),
            scene,
        });
    }

    pub fn perform(&mut self, command: Command) {
        self.notice.clear();
        let Selection { level, layer, .. } = &mut self.selection;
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
                let next = self.finding.map_or(0, |index| index + 1);
                self.go_to_finding(next % self.findings().len().max(1));
            }
            Command::Resource(by) => self.select_neighbour(by),
            Command::Level(by) => *level = level.saturating_add_signed(by),
            Command::Layer(by) => *layer = layer.saturating_add_signed(by),
            Command::Play => self.session.play_or_pause(),
            Command::Step(by) => {
                let step = self.session.step().saturating_add_signed(by);
                self.session.playing = false;
                self.session.go_to_step(step);
            }
            Command::Why | Command::CloseDebugger => {
                let size = self.scene().map(Scene::size);
                match command {
                    Command::Why => self.debugger.explain(Subject::Failure(0)),
                    _ => self.debugger.close(),
                }
                self.canvas
                    .replace_scene(size != self.scene().map(Scene::size));
            }
            Command::Link(by) => self
                .debugger
                .go_to_row(self.debugger.row.saturating_add_signed(by)),
            Command::Line { by, over } => self.debugger.step(by, over),
            Command::Picture => self.debugger.show_next_picture(),
            Command::Rerun => self.session.rerun(),
            Command::Save => self.notice = self.save(),
            Command::Bless => match self.session.bless_refusal() {
                Some(refusal) => self.notice = refusal.into(),
                None => self.dialog = Some(Dialog::Bless),
            },
            Command::Help => self.dialog = Some(Dialog::Help),
            Command::Quit => self.quitting = true,
        }
        self.settle_selection();
    }

    fn select_neighbour(&mut self, by: isize) {
        let names = self.session.snapshot.names();
        if let Some(index) = names
            .iter()
            .position(|name| *name == self.selection.resource)
        {
            let neighbour = (index + names.len()).wrapping_add_signed(by) % names.len();
            self.select(names[neighbour].to_owned());
        }
    }

    /// Chooses a finding, and shows its texel if it has one.
    pub fn go_to_finding(&mut self, index: usize) {
        let Some(finding) = self.findings().get(index) else {
            return;
        };
        let (code, texel) = (finding.code, finding.texel.clone());
        self.finding = Some(index);
        let Some((image, level, [x, y, layer])) = texel else {
            return;
        };
        self.view.marks |= match code {
            Code::NanStore => Mark::Nan.bit(),
            Code::Race | Code::PossibleRace => Mark::Raced.bit(),
            Code::Unwritten | Code::UninitRead => Mark::Unwritten.bit(),
            Code::ClampedStore => Mark::Clamped.bit(),
            _ => 0,
        };
        self.select(image);
        self.selection.level = level;
        self.selection.layer = layer;
        self.settle_selection();
        if let Some(shown) = &self.shown {
            self.canvas.go_to([x, shown.scene.flip(y)]);
        }
    }

    /// Saves the view, and says what became of it.
    fn save(&self) -> String {
        let Some(scene) = self.scene() else {
            return "Only an image can be saved as a PNG.".into();
        };
        let name = &self.selection.resource;
        match save_png(scene, self.view.mode, self.look(), &self.out, name) {
            Ok(path) => format!("Saved {}", path.display()),
            Err(error) => error.to_string(),
        }
    }
}
