//! What is laid over the rest: the help, the question before blessing, and a run that gave no picture.

use egui::{Area, Color32, Frame, Grid, Key, Label, Modal, Rect, RichText, ScrollArea, Ui, Vec2};

use super::App;
use super::commands::KEYS;
use crate::model::Outcome;

const BANNER: Color32 = Color32::from_rgb(96, 16, 16);

#[derive(Clone, Copy)]
pub enum Dialog {
    Help,
    Bless,
}

impl App {
    pub(super) fn show_dialog(&mut self, ui: &Ui) {
        let Some(dialog) = self.dialog else { return };
        let modal = Modal::new(ui.scope_id().with("dialog")).show(ui.ctx(), |ui| match dialog {
            Dialog::Help => {
                let room = ui.ctx().content_rect().size() - Vec2::splat(48.0);
                ScrollArea::both()
                    .max_width(room.x)
                    .max_height(room.y)
                    .min_scrolled_width(room.x)
                    .min_scrolled_height(room.y)
                    .show(ui, help)
                    .inner
            }
            Dialog::Bless => self.confirm_bless(ui),
        });
        if modal.should_close() || modal.inner {
            self.dialog = None;
            ui.ctx().request_repaint();
        }
    }

    /// Whether the user has answered.
    fn confirm_bless(&mut self, ui: &mut Ui) -> bool {
        ui.heading("Make this result the golden?");
        ui.label("Each of these files is replaced if it differs, unless the case has an error:");
        for golden in &self.session.goldens {
            ui.monospace(golden.path.display().to_string());
        }
        let buttons = ui.horizontal(|ui| {
            (
                ui.button("Bless (Y)").clicked(),
                ui.button("Cancel (Esc)").clicked(),
            )
        });
        let (blessed, cancelled) = buttons.inner;
        let blessed = blessed || ui.input(|input| input.key_pressed(Key::Y));
        if blessed {
            self.session.bless();
        }
        blessed || cancelled
    }
}

/// Whether the user has closed it.
fn help(ui: &mut Ui) -> bool {
    ui.heading("Keys");
    ui.label(
        "Scroll to zoom about the cursor, drag to pan, and point at a texel to see who wrote it.",
    );
    let (left, right) = KEYS.split_at(KEYS.len().div_ceil(2));
    Grid::new("keys")
        .striped(true)
        .spacing([16.0, 4.0])
        .show(ui, |ui| {
            for (row, first) in left.iter().enumerate() {
                for (keys, _, meaning) in [first].into_iter().chain(right.get(row)) {
                    let name = if keys.modifiers.any() {
                        ui.ctx().format_shortcut(keys)
                    } else {
                        key_name(keys.logical_key)
                    };
                    ui.label(RichText::new(name).monospace().strong());
                    ui.label(*meaning);
                }
                ui.end_row();
            }
        });
    ui.button("Close (Esc)").clicked()
}

fn key_name(key: Key) -> String {
    match key.symbol_or_name() {
        _ if key == Key::Minus => "-",
        symbol if symbol.is_ascii() => symbol,
        _ => key.name(),
    }
    .into()
}

/// Says why there is no new picture, over the top of the last good one.
pub fn failure_banner(ui: &Ui, area: Rect, outcome: &Outcome) {
    let text = outcome
        .message
        .clone()
        .unwrap_or_else(|| match outcome.findings.is_empty() {
            true => "The case has no image or buffer to show.".into(),
            false => "A finding stopped the run.".into(),
        });
    Area::new(ui.scope_id().with("failure"))
        .fixed_pos(area.min)
        .fade_in(false)
        .show(ui.ctx(), |ui| {
            Frame::NONE.fill(BANNER).inner_margin(8.0).show(ui, |ui| {
                ui.set_width((area.width() - 16.0).max(0.0));
                ScrollArea::both()
                    .max_height(area.height() / 3.0)
                    .show(ui, |ui| {
                        ui.add(
                            Label::new(RichText::new(text).monospace().color(Color32::WHITE))
                                .extend(),
                        );
                    });
            });
        });
}
