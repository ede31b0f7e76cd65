//! Everything that a key can do. One table serves the keyboard, the tooltips and the help.

use egui::{Event, Key, KeyboardShortcut, Modifiers};

use super::view::Mode;
use crate::preview::look::Channels;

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
    /// Explains the first value that an expectation found wrong.
    Why,
    /// Goes to another line of the chain.
    Link(isize),
    /// Steps the debugger's invocation.
    Line {
        by: isize,
        over: bool,
    },
    Picture,
    CloseDebugger,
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

const fn shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::SHIFT, key)
}

/// The first that fits is taken, so a key with Shift comes before the same key without.
#[rustfmt::skip]
pub const KEYS: &[(KeyboardShortcut, Command, &str)] = &[
    (key(Key::Num1), Command::Mode(Mode::Actual), "the actual image"),
    (key(Key::Num2), Command::Mode(Mode::Golden), "its golden"),
    (key(Key::Num3), Command::Mode(Mode::Difference), "their difference"),
    (key(Key::Num4), Command::Mode(Mode::Wipe), "a wipe between them"),
    (key(Key::C), Command::Channels(Channels::All), "colour, over a checkerboard"),
    (key(Key::O), Command::Channels(Channels::Opaque), "colour, ignoring alpha"),
    (key(Key::R), Command::Channels(Channels::One(0)), "red alone"),
    (key(Key::G), Command::Channels(Channels::One(1)), "green alone"),
    (key(Key::B), Command::Channels(Channels::One(2)), "blue alone"),
    (key(Key::A), Command::Channels(Channels::One(3)), "alpha alone"),
    (key(Key::V), Command::FitRange, "fit the range to the values, or reset it"),
    (key(Key::F), Command::Fit, "fit the image to the window"),
    (key(Key::Num0), Command::OneToOne, "one texel to a pixel"),
    (key(Key::Plus), Command::Zoom(2.0), "zoom in"),
    (key(Key::Equals), Command::Zoom(2.0), "zoom in"),
    (key(Key::Minus), Command::Zoom(0.5), "zoom out"),
    (key(Key::W), Command::Grid, "the work-group grid"),
    (key(Key::M), Command::Marks, "mark NaN, raced, unwritten and clamped texels"),
    (key(Key::N), Command::NextFinding, "go to the next finding"),
    (key(Key::OpenBracket), Command::Resource(-1), "the previous image or buffer"),
    (key(Key::CloseBracket), Command::Resource(1), "the next image or buffer"),
    (key(Key::Comma), Command::Level(-1), "the previous mip level"),
    (key(Key::Period), Command::Level(1), "the next mip level"),
    (key(Key::PageUp), Command::Layer(-1), "the previous layer"),
    (key(Key::PageDown), Command::Layer(1), "the next layer"),
    (key(Key::Space), Command::Play, "play or pause"),
    (key(Key::ArrowLeft), Command::Step(-1), "one step back"),
    (key(Key::ArrowRight), Command::Step(1), "one step on"),
    (key(Key::Home), Command::Step(i64::MIN), "the first step"),
    (key(Key::End), Command::Step(i64::MAX), "the last step"),
    (key(Key::X), Command::Why, "explain the first wrong value; a click explains any"),
    (key(Key::J), Command::Link(1), "the next line of the chain"),
    (key(Key::K), Command::Link(-1), "the previous line of the chain"),
    (shift(Key::F10), Command::Line { by: -1, over: true }, "a line back, over calls"),
    (key(Key::F10), Command::Line { by: 1, over: true }, "a line on, over calls"),
    (shift(Key::F11), Command::Line { by: -1, over: false }, "a line back, into calls"),
    (key(Key::F11), Command::Line { by: 1, over: false }, "a line on, into calls"),
    (key(Key::E), Command::Picture, "the line's next expression, over all invocations"),
    (key(Key::Escape), Command::CloseDebugger, "close that picture, or the chain"),
    (key(Key::F5), Command::Rerun, "run again"),
    (control(Key::S), Command::Save, "save the view as a PNG"),
    (control(Key::B), Command::Bless, "bless the goldens"),
    (key(Key::Questionmark), Command::Help, "this list"),
    (key(Key::Q), Command::Quit, "quit"),
];

/// The commands of the keys that were pressed in this frame.
pub fn pressed(window: &egui::Context) -> Vec<Command> {
    if window.text_edit_focused() {
        return Vec::new();
    }
    window.input(|input| input.events.iter().filter_map(command_of).collect())
}

fn command_of(event: &Event) -> Option<Command> {
    let &Event::Key {
        key,
        modifiers,
        pressed: true,
        ..
    } = event
    else {
        return None;
    };
    let is_pressed = |keys: &KeyboardShortcut| {
        keys.logical_key == key && modifiers.matches_logically(keys.modifiers)
    };
    let (_, command, _) = KEYS.iter().find(|(keys, ..)| is_pressed(keys))?;
    Some(*command)
}
