//! The bars above and below the picture.

use egui::{Align, Button, Color32, ComboBox, DragValue, Label, Layout, RichText, Slider, Ui};

use super::commands::{Command, KEYS};
use super::{App, Mode};
use crate::model::words::{dimensions, thousands};
use crate::preview::look::{Channels, Mark};

impl App {
    fn button(&mut self, ui: &mut Ui, text: &str, command: Command, selected: bool) {
        let mut response = ui.add(Button::new(text).selected(selected));
        if let Some((keys, _, meaning)) = KEYS.iter().find(|(_, bound, _)| *bound == command) {
            response =
                response.on_hover_text(format!("{meaning} ({})", ui.ctx().format_shortcut(keys)));
        }
        if response.clicked() {
            self.perform(command);
        }
    }

    pub(super) fn toolbar(&mut self, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| {
            self.resource_chooser(ui);
            ui.separator();
            let modes = [
                ("Actual", Mode::Actual),
                ("Golden", Mode::Golden),
                ("Difference", Mode::Difference),
                ("Wipe", Mode::Wipe),
            ];
            for (text, mode) in modes {
                self.button(ui, text, Command::Mode(mode), self.view.mode == mode);
            }
            ui.separator();
            let single = ["R", "G", "B", "A"]
                .into_iter()
                .zip((0..).map(Channels::One));
            for (text, channels) in [("RGBA", Channels::All), ("RGB", Channels::Opaque)]
                .into_iter()
                .chain(single)
            {
                self.button(
                    ui,
                    text,
                    Command::Channels(channels),
                    self.view.channels == channels,
                );
            }
            ui.separator();
            self.range_control(ui);
        });
        ui.horizontal_wrapped(|ui| {
            self.button(ui, "Fit", Command::Fit, false);
            self.button(ui, "1:1", Command::OneToOne, false);
            ui.monospace(format!("{:>5.0}%", self.canvas.zoom() * 100.0));
            ui.separator();
            self.button(ui, "Work groups", Command::Grid, self.view.grid);
            Mark::ALL
                .into_iter()
                .for_each(|mark| self.mark_toggle(ui, mark));
            ui.separator();
            self.button(ui, "Save PNG", Command::Save, false);
            self.button(ui, "Bless…", Command::Bless, false);
            self.button(ui, "?", Command::Help, false);
        });
    }

    fn resource_chooser(&mut self, ui: &mut Ui) {
        let snapshot = self.session.snapshot.clone();
        ComboBox::from_id_salt("resource")
            .selected_text(self.selection.resource.clone())
            .show_ui(ui, |ui| {
                for name in snapshot.names() {
                    if ui
                        .selectable_label(name == self.selection.resource, name)
                        .clicked()
                    {
                        self.select(name.to_owned());
                    }
                }
            });
        let Some((size, format)) = self
            .scene()
            .map(|scene| (scene.level_size, scene.actual.format))
        else {
            return;
        };
        ui.label(format!("{} {format}", dimensions(size)));
        let levels = snapshot.levels(&self.selection.resource).count() as u32;
        for (name, chosen, count) in [
            ("level ", &mut self.selection.level, levels),
            ("layer ", &mut self.selection.layer, size[2]),
        ] {
            if count > 1 {
                ui.add(
                    DragValue::new(chosen)
                        .range(0..=count - 1)
                        .speed(0.05)
                        .prefix(name),
                );
            }
        }
    }

    fn range_control(&mut self, ui: &mut Ui) {
        let mut range = self.look().range;
        let speed = ((range[1] - range[0]).abs() / 200.0).max(1e-6);
        ui.label("Range");
        for end in 0..2 {
            if ui
                .add(DragValue::new(&mut range[end]).speed(speed))
                .changed()
            {
                self.view.range = Some(range);
            }
        }
        self.button(
            ui,
            if self.view.range.is_some() {
                "Reset"
            } else {
                "Auto"
            },
            Command::FitRange,
            false,
        );
    }

    fn mark_toggle(&mut self, ui: &mut Ui, mark: Mark) {
        let count = self
            .scene()
            .map_or(0, |scene| scene.mark_counts[mark as usize]);
        let [red, green, blue, _] = mark.colour();
        let text = match count {
            0 => RichText::new(mark.name()),
            _ => RichText::new(format!("{} {}", thousands(count), mark.name()))
                .color(Color32::from_rgb(red, green, blue)),
        };
        if ui
            .checkbox(&mut (self.view.marks & mark.bit() != 0), text)
            .changed()
        {
            self.view.marks ^= mark.bit();
        }
    }

    pub(super) fn step_bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let (mut step, steps) = (self.session.step(), self.session.steps);
            if steps > 1 {
                self.button(
                    ui,
                    if self.session.playing {
                        "Pause"
                    } else {
                        "Play"
                    },
                    Command::Play,
                    false,
                );
                self.button(ui, "Back", Command::Step(-1), false);
                self.button(ui, "Step", Command::Step(1), false);
                ui.spacing_mut().slider_width = 240.0;
                if ui
                    .add(
                        Slider::new(&mut step, 1..=steps)
                            .text(format!("of {} steps", thousands(steps))),
                    )
                    .changed()
                {
                    self.session.go_to_step(step);
                }
                ui.add(
                    DragValue::new(&mut self.session.stride)
                        .range(1..=steps)
                        .suffix(" a frame"),
                );
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                match &*self.notice {
                    "" => ui.weak("Press ? for the keys"),
                    notice => ui.add(Label::new(RichText::new(notice).strong()).truncate()),
                }
            });
        });
    }
}
