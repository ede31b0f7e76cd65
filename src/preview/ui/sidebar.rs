//! The verdict, the uniforms and the findings.

use egui::{Button, Color32, Label, RichText, ScrollArea, Ui};

use super::{App, uniforms};
use crate::model::{Finding, Level, Outcome};

impl App {
    pub(super) fn sidebar(&mut self, ui: &mut Ui) {
        let colour = match &self.session.outcome {
            Some(outcome) if !self.session.is_busy() && outcome.status.is_ok() => {
                Color32::LIGHT_GREEN
            }
            Some(_) if !self.session.is_busy() => Color32::LIGHT_RED,
            _ => ui.visuals().text_color(),
        };
        ui.horizontal(|ui| {
            ui.heading(RichText::new(self.session.status()).color(colour));
            ui.add(Label::new(&self.name).truncate());
        });
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            self.uniform_controls(ui);
            let Some(outcome) = &self.session.outcome else {
                return;
            };
            let mut chosen = None;
            for (index, finding) in outcome.findings.iter().enumerate() {
                ui.separator();
                if finding_entry(ui, finding, self.finding == Some(index)) {
                    chosen = Some(index);
                }
            }
            remarks(ui, outcome, !self.session.snapshot_is_old);
            chosen
                .into_iter()
                .for_each(|index| self.go_to_finding(index));
        });
    }

    fn uniform_controls(&mut self, ui: &mut Ui) {
        let session = &mut self.session;
        let mut changed = false;
        if !session.uniforms.is_empty() {
            ui.separator();
        }
        for (name, layout, value) in &session.uniforms {
            let mut value = session
                .overrides
                .get(name)
                .filter(|given| layout.place(name, given, &mut |_| {}).is_ok())
                .unwrap_or(value)
                .clone();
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
    for place in finding
        .place
        .iter()
        .chain(finding.other.as_ref().map(|other| &other.place))
    {
        ui.monospace(place.to_string());
        if let Some(line) = &place.excerpt {
            ui.code([&*line.before, &line.marked, &line.after].concat().trim());
        }
    }
    for note in finding
        .notes
        .iter()
        .cloned()
        .chain(finding.help.iter().map(|help| format!("help: {help}")))
    {
        ui.label(note);
    }
    clicked
}

fn remarks(ui: &mut Ui, outcome: &Outcome, with_message: bool) {
    let message = outcome.message.iter().filter(|_| with_message).cloned();
    let not_checked = outcome.not_checked.iter().map(ToString::to_string);
    let prints = (!outcome.prints.is_empty()).then(|| outcome.prints.join("\n"));
    for text in message
        .chain(not_checked)
        .chain(outcome.notes.iter().cloned())
        .chain(prints)
    {
        ui.separator();
        ui.label(text);
    }
}
