//! The verdict, the uniforms and the findings.

use egui::{Button, Color32, Label, RichText, ScrollArea, Ui};

use super::state::State;
use super::uniforms;
use crate::model::{Finding, Level, Outcome};
use crate::preview::session::Session;
use crate::preview::subject::fitting_override;

pub fn show(ui: &mut Ui, name: &str, state: &mut State) {
    let session = &state.session;
    let colour = match session.outcome.as_ref().filter(|_| !session.is_busy()) {
        Some(outcome) if outcome.status.is_ok() => Color32::LIGHT_GREEN,
        Some(_) => Color32::LIGHT_RED,
        None => ui.visuals().text_color(),
    };
    ui.horizontal(|ui| {
        ui.heading(RichText::new(session.status()).color(colour));
        ui.add(Label::new(name).truncate());
    });
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        uniform_controls(ui, &mut state.session);
        findings(ui, state);
    });
}

fn uniform_controls(ui: &mut Ui, session: &mut Session) {
    let mut changed = false;
    if !session.uniforms.is_empty() {
        ui.separator();
    }
    for (name, layout, value) in &session.uniforms {
        let given = fitting_override(&session.overrides, name, layout);
        let mut value = given.unwrap_or(value).clone();
        if uniforms::control(ui, name, layout, &mut value) {
            session.overrides.insert(name.clone(), value);
            changed = true;
        }
    }
    if !session.overrides.is_empty() && ui.button("Reset uniforms").clicked() {
        session.overrides.clear();
        changed = true;
    }
    if changed {
        session.rerun();
    }
}

fn findings(ui: &mut Ui, state: &mut State) {
    let Some(outcome) = &state.session.outcome else {
        return;
    };
    let mut clicked = None;
    for (index, finding) in outcome.findings.iter().enumerate() {
        ui.separator();
        if finding_entry(ui, finding, state.finding == Some(index)) {
            clicked = Some(index);
        }
    }
    // With an old picture, the banner over it has the message.
    remarks(ui, outcome, !state.session.snapshot_is_old);
    if let Some(index) = clicked {
        state.go_to_finding(index);
    }
}

/// Whether it was clicked.
fn finding_entry(ui: &mut Ui, finding: &Finding, selected: bool) -> bool {
    let colour = match finding.level {
        _ if finding.expected => ui.visuals().text_color(),
        Level::Error => Color32::LIGHT_RED,
        Level::Warning => Color32::from_rgb(255, 200, 90),
    };
    let level = if finding.expected {
        "expected"
    } else {
        finding.level.name()
    };
    let heading = RichText::new(format!("{level}[{}]", finding.code))
        .monospace()
        .color(colour);
    let hint = if finding.texel.is_some() {
        "go to its texel"
    } else {
        "it is about no texel"
    };
    let clicked = ui
        .add(Button::new(heading).selected(selected))
        .on_hover_text(hint)
        .clicked();
    ui.label(RichText::new(&finding.message).strong());
    let other = finding.other.as_ref().map(|other| &other.place);
    for place in finding.place.iter().chain(other) {
        ui.monospace(place.to_string());
        if let Some(line) = &place.excerpt {
            ui.code([&*line.before, &line.marked, &line.after].concat().trim());
        }
    }
    for note in &finding.notes {
        ui.label(note);
    }
    if let Some(help) = &finding.help {
        ui.label(format!("help: {help}"));
    }
    clicked
}

fn remarks(ui: &mut Ui, outcome: &Outcome, with_message: bool) {
    let message = outcome.message.iter().filter(|_| with_message).cloned();
    let not_checked = outcome.not_checked.iter().map(ToString::to_string);
    let prints = (!outcome.prints.is_empty()).then(|| outcome.prints.join("\n"));
    let notes = outcome.notes.iter().cloned();
    for text in message.chain(not_checked).chain(notes).chain(prints) {
        ui.separator();
        ui.label(text);
    }
}
