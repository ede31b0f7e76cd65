//! What is laid over the rest: the help, the question before blessing, and why a run failed.

use egui::{
    Area, Color32, Frame, Grid, Key, KeyboardShortcut, Label, Modal, Rect, RichText, ScrollArea,
    Ui, Vec2,
};

use super::commands::KEYS;
use super::state::{Dialog, State};
use crate::model::Outcome;
use crate::preview::session::Session;

const BANNER: Color32 = Color32::from_rgb(96, 16, 16);

pub fn show(ui: &Ui, state: &mut State) {
    let Some(dialog) = state.dialog else { return };
    let modal = Modal::new(ui.scope_id().with("dialog")).show(ui.ctx(), |ui| match dialog {
        Dialog::Help => filling_the_window(ui).show(ui, help).inner,
        Dialog::Bless => confirm_bless(ui, &mut state.session),
    });
    if modal.should_close() || modal.inner {
        state.dialog = None;
        ui.ctx().request_repaint();
    }
}

fn filling_the_window(ui: &Ui) -> ScrollArea {
    let room = ui.ctx().content_rect().size() - Vec2::splat(48.0);
    ScrollArea::both()
        .max_width(room.x)
        .max_height(room.y)
        .min_scrolled_width(room.x)
        .min_scrolled_height(room.y)
}

/// Whether the user has answered.
fn confirm_bless(ui: &mut Ui, session: &mut Session) -> bool {
    ui.heading("Make this result the golden?");
    ui.label("Each of these files is replaced if it differs, unless the case has an error:");
    for golden in &session.goldens {
        ui.monospace(golden.path.display().to_string());
    }
    let buttons = |ui: &mut Ui| ["Bless (Y)", "Cancel (Esc)"].map(|text| ui.button(text).clicked());
    let [blessed, cancelled] = ui.horizontal(buttons).inner;
    let blessed = blessed || ui.input(|input| input.key_pressed(Key::Y));
    if blessed {
        session.bless();
    }
    blessed || cancelled
}

/// Whether the user has closed it.
fn help(ui: &mut Ui) -> bool {
    ui.heading("Keys");
    ui.label(
        "Scroll to zoom about the cursor, drag to pan, and point at a texel to see who wrote it.",
    );
    let (left, right) = KEYS.split_at(KEYS.len().div_ceil(2));
    let grid = Grid::new("keys").striped(true).spacing([16.0, 4.0]);
    grid.show(ui, |ui| {
        for (row, first) in left.iter().enumerate() {
            for (keys, _, meaning) in [first].into_iter().chain(right.get(row)) {
                ui.label(RichText::new(key_name(ui, keys)).monospace().strong());
                ui.label(*meaning);
            }
            ui.end_row();
        }
    });
    ui.button("Close (Esc)").clicked()
}

fn key_name(ui: &Ui, keys: &KeyboardShortcut) -> String {
    let key = keys.logical_key;
    match key.symbol_or_name() {
        _ if keys.modifiers.any() => ui.ctx().format_shortcut(keys),
        _ if key == Key::Minus => "-".into(),
        symbol if symbol.is_ascii() => symbol.into(),
        _ => key.name().into(),
    }
}

/// Says why there is no new picture, over the top of the last good one.
pub fn failure_banner(ui: &Ui, area: Rect, outcome: &Outcome) {
    let text = match &outcome.message {
        Some(message) => message,
        None if outcome.findings.is_empty() => "The case has no image or buffer to show.",
        None => "A finding stopped the run.",
    };
    let label = Label::new(RichText::new(text).monospace().color(Color32::WHITE)).extend();
    let overlay = Area::new(ui.scope_id().with("failure"));
    let overlay = overlay.fixed_pos(area.min).fade_in(false);
    overlay.show(ui.ctx(), |ui| {
        Frame::NONE.fill(BANNER).inner_margin(8.0).show(ui, |ui| {
            ui.set_width((area.width() - 16.0).max(0.0));
            let scroll = ScrollArea::both().max_height(area.height() / 3.0);
            scroll.show(ui, |ui| ui.add(label));
        });
    });
}
