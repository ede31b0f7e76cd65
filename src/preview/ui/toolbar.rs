//! The bars above and below the picture.

use egui::{Align, Button, Color32, ComboBox, DragValue, Label, Layout, RichText, Slider, Ui};

use super::commands::{Command, KEYS};
use super::state::State;
use super::view::Mode;
use crate::model::words::{dimensions, thousands};
use crate::preview::look::{Channels, Mark};

const MODES: [(&str, Mode); 4] = [
    ("Actual", Mode::Actual),
    ("Golden", Mode::Golden),
    ("Difference", Mode::Difference),
    ("Wipe", Mode::Wipe),
];

const CHANNELS: [(&str, Channels); 6] = [
    ("RGBA", Channels::All),
    ("RGB", Channels::Opaque),
    ("R", Channels::One(0)),
    ("G", Channels::One(1)),
    ("B", Channels::One(2)),
    ("A", Channels::One(3)),
];

/// The two rows above the picture.
pub fn top(ui: &mut Ui, state: &mut State) {
    ui.horizontal_wrapped(|ui| {
        resource_chooser(ui, state);
        level_and_layer(ui, state);
        ui.separator();
        for (text, mode) in MODES {
            button(ui, state, text, Command::Mode(mode));
        }
        ui.separator();
        for (text, channels) in CHANNELS {
            button(ui, state, text, Command::Channels(channels));
        }
        ui.separator();
        range_control(ui, state);
    });
    ui.horizontal_wrapped(|ui| {
        button(ui, state, "Fit", Command::Fit);
        button(ui, state, "1:1", Command::OneToOne);
        ui.monospace(format!("{:>5.0}%", state.canvas.zoom() * 100.0));
        ui.separator();
        button(ui, state, "Work groups", Command::Grid);
        for mark in Mark::ALL {
            mark_toggle(ui, state, mark);
        }
        ui.separator();
        button(ui, state, "Save PNG", Command::Save);
        button(ui, state, "Bless…", Command::Bless);
        button(ui, state, "?", Command::Help);
    });
}

/// The row below the picture.
pub fn steps(ui: &mut Ui, state: &mut State) {
    ui.horizontal(|ui| {
        if state.session.steps > 1 {
            step_controls(ui, state);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            match &*state.notice {
                "" => ui.weak("Press ? for the keys"),
                notice => ui.add(Label::new(RichText::new(notice).strong()).truncate()),
            }
        });
    });
}

/// A button that does what a key does, and names that key.
pub fn button(ui: &mut Ui, state: &mut State, text: &str, command: Command) {
    let is_selected = match command {
        Command::Mode(mode) => state.view.mode == mode,
        Command::Channels(channels) => state.view.channels == channels,
        Command::Grid => state.view.grid,
        _ => false,
    };
    let mut response = ui.add(Button::new(text).selected(is_selected));
    if let Some((keys, _, meaning)) = KEYS.iter().find(|(_, bound, _)| *bound == command) {
        let keys = ui.ctx().format_shortcut(keys);
        response = response.on_hover_text(format!("{meaning} ({keys})"));
    }
    if response.clicked() {
        state.perform(command);
    }
}

fn resource_chooser(ui: &mut Ui, state: &mut State) {
    let snapshot = state.session.snapshot.clone();
    let selected = state.selection.resource.clone();
    let chooser = ComboBox::from_id_salt("resource").selected_text(selected.clone());
    chooser.show_ui(ui, |ui| {
        for name in snapshot.names() {
            if ui.selectable_label(name == selected, name).clicked() {
                state.select(name.to_owned());
            }
        }
    });
}

fn level_and_layer(ui: &mut Ui, state: &mut State) {
    let Some(scene) = state.scene() else { return };
    let size = scene.level_size;
    ui.label(format!("{} {}", dimensions(size), scene.actual.format));
    let selection = &mut state.selection;
    let levels = state.session.snapshot.levels(&selection.resource).count() as u32;
    let mut chooser = |prefix: &str, chosen: &mut u32, count: u32| {
        if count > 1 {
            let control = DragValue::new(chosen).range(0..=count - 1);
            ui.add(control.speed(0.05).prefix(prefix));
        }
    };
    chooser("level ", &mut selection.level, levels);
    chooser("layer ", &mut selection.layer, size[2]);
}

fn range_control(ui: &mut Ui, state: &mut State) {
    let mut range = state.look().range;
    let speed = ((range[1] - range[0]).abs() / 200.0).max(1e-6);
    ui.label("Range");
    for end in 0..2 {
        let control = DragValue::new(&mut range[end]).speed(speed);
        if ui.add(control).changed() {
            state.view.range = Some(range);
        }
    }
    let text = state.view.range.map_or("Auto", |_| "Reset");
    button(ui, state, text, Command::FitRange);
}

fn mark_toggle(ui: &mut Ui, state: &mut State, mark: Mark) {
    let count = state.scene().map(|scene| scene.mark_counts[mark as usize]);
    let [red, green, blue, _] = mark.colour();
    let text = match count {
        None | Some(0) => RichText::new(mark.name()),
        Some(count) => RichText::new(format!("{} {}", thousands(count), mark.name()))
            .color(Color32::from_rgb(red, green, blue)),
    };
    let mut is_drawn = state.view.marks & mark.bit() != 0;
    if ui.checkbox(&mut is_drawn, text).changed() {
        state.view.marks ^= mark.bit();
    }
}

fn step_controls(ui: &mut Ui, state: &mut State) {
    let (mut step, steps) = (state.session.step(), state.session.steps);
    let playing = state.session.playing;
    button(
        ui,
        state,
        if playing { "Pause" } else { "Play" },
        Command::Play,
    );
    button(ui, state, "Back", Command::Step(-1));
    button(ui, state, "Step", Command::Step(1));
    ui.spacing_mut().slider_width = 240.0;
    let slider = Slider::new(&mut step, 1..=steps).text(format!("of {} steps", thousands(steps)));
    if ui.add(slider).changed() {
        state.session.go_to_step(step);
    }
    let stride = DragValue::new(&mut state.session.stride).range(1..=steps);
    ui.add(stride.suffix(" a frame"));
}
