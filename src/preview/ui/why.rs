//! The debugger's panel: a chain, and beside it the source as one invocation goes through it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use egui::{Align, Button, Color32, Label, RichText, ScrollArea, Sense, TextStyle, Ui};

use super::commands::Command;
use super::state::State;
use super::toolbar::button;
use crate::files;
use crate::model::bounds;
use crate::model::chain_text::Part;
use crate::model::walk::{Stop, Walk};
use crate::model::words::tuple;
use crate::preview::debugger::Debugger;
use crate::preview::members::Members;

const CURRENT_LINE: Color32 = Color32::from_rgb(72, 64, 8);
const ON_CHAIN: Color32 = Color32::from_rgb(255, 220, 130);
const VALUES: Color32 = Color32::from_rgb(140, 200, 255);
/// Unfolded, a chain can have far more lines than a window can lay out.
const MOST_ROWS: usize = 1000;

/// The text of the file that is shown.
#[derive(Default)]
pub struct Source {
    path: PathBuf,
    lines: Vec<String>,
    /// The line that was last scrolled to.
    followed: u32,
}

pub fn show(ui: &mut Ui, state: &mut State) {
    ui.horizontal(|ui| {
        button(ui, state, "Close", Command::CloseDebugger);
        ui.checkbox(&mut state.debugger.unfolding.loops, "Unfold loops");
        ui.checkbox(&mut state.debugger.unfolding.calls, "Unfold calls");
        ui.separator();
        for (text, by, over) in [
            ("Back into", -1, false),
            ("Back", -1, true),
            ("Over", 1, true),
            ("Into", 1, false),
        ] {
            button(ui, state, text, Command::Line { by, over });
        }
        if state.debugger.is_busy() {
            ui.weak("running");
            // The file may have been saved.
            state.source.path.clear();
        }
    });
    if let Some(error) = &state.debugger.error {
        ui.colored_label(Color32::LIGHT_RED, error);
    }
    ui.columns(3, |columns| {
        let area = |name: &str| ScrollArea::both().id_salt(name).auto_shrink(false);
        area("chain").show(&mut columns[0], |ui| chain(ui, &mut state.debugger));
        area("source").show(&mut columns[1], |ui| {
            source(ui, &mut state.debugger, &mut state.source)
        });
        area("values").show(&mut columns[2], |ui| values(ui, &mut state.debugger));
    });
}

fn code(text: impl Into<String>) -> RichText {
    RichText::new(text).monospace()
}

/// A line that does not wrap. Tells whether it was clicked.
fn clickable(ui: &mut Ui, text: RichText) -> egui::Response {
    ui.add(
        Label::new(text)
            .extend()
            .selectable(false)
            .sense(Sense::CLICK),
    )
}

fn chain(ui: &mut Ui, debugger: &mut Debugger) {
    let Some(chain) = &debugger.chain.answer else {
        return;
    };
    let (mut row, mut chosen) = (0, None);
    for part in chain.parts(debugger.unfolding) {
        let lines = match part {
            Part::Step(lines) => lines,
            Part::Text(text) => {
                ui.add(Label::new(code(text)).extend());
                continue;
            }
        };
        ui.strong(lines[0].heading());
        for line in lines.iter().take(MOST_ROWS.saturating_sub(row)) {
            let number = line.link.line().map_or(0, |(_, number)| number);
            let mut text = code(format!("{number:>4} | {}", line.source));
            if row == debugger.row {
                text = text.background_color(CURRENT_LINE);
            }
            let remarks = code(format!("     | {}", line.remarks)).color(VALUES);
            if clickable(ui, text).union(clickable(ui, remarks)).clicked() {
                chosen = Some(row);
            }
            row += 1;
        }
    }
    if row == MOST_ROWS {
        ui.weak("`glassay why` shows the rest.");
    }
    if let Some(row) = chosen {
        debugger.go_to_row(row);
    }
}

fn source(ui: &mut Ui, debugger: &mut Debugger, source: &mut Source) {
    let Some((_, stop)) = debugger.current() else {
        return;
    };
    let (path, current) = (&stop.line.file, stop.line.line);
    if source.path != *path {
        let text =
            files::read_text(path, bounds::CASE_BYTES).unwrap_or_else(|error| error.to_string());
        *source = Source {
            path: path.clone(),
            lines: text.lines().map(str::to_owned).collect(),
            followed: 0,
        };
    }
    let links = debugger.chain.answer.iter().flat_map(|chain| chain.links());
    let places = links
        .filter_map(|link| link.line())
        .filter(|(file, _)| file == path);
    let on_chain: BTreeSet<u32> = places.map(|(_, line)| line).collect();
    ui.strong(path.display().to_string());
    let mut chosen = None;
    for (number, line) in (1..).zip(&source.lines) {
        let mut text = code(format!("{number:>4} | {line}"));
        if on_chain.contains(&number) {
            text = text.color(ON_CHAIN);
        }
        if number == current {
            text = text.background_color(CURRENT_LINE);
        }
        let response = clickable(ui, text);
        if number == current && std::mem::replace(&mut source.followed, current) != current {
            let start = response.rect.with_max_x(response.rect.left());
            ui.scroll_to_rect(start, Some(Align::Center));
        }
        if response.clicked() {
            chosen = Some(number);
        }
    }
    if let Some(number) = chosen {
        debugger.go_to_line(number);
    }
}

fn values(ui: &mut Ui, debugger: &mut Debugger) {
    let Some((walk, stop)) = debugger.current() else {
        return;
    };
    ui.strong(format!(
        "{}, invocation {}",
        walk.moment,
        tuple(walk.invocation)
    ));
    if walk.is_cut {
        ui.weak("It runs so long that only the lines around the link are kept.");
    }
    let mut chosen = None;
    for (index, (expression, value)) in stop.values.iter().enumerate().rev() {
        let entry = Button::new(code(format!("{expression} = {value}")))
            .wrap_mode(egui::TextWrapMode::Extend);
        if ui
            .add(entry)
            .on_hover_text("show it over all invocations (E)")
            .clicked()
        {
            chosen = Some(index);
        }
    }
    ui.strong("Variables after this line");
    for (name, value) in &stop.variables {
        ui.add(Label::new(code(format!("{name} = {value}"))).extend());
    }
    for variable in 0..walk.shared.len() {
        let heading = format!("shared {}", walk.shared[variable].0);
        egui::CollapsingHeader::new(heading)
            .default_open(true)
            .show(ui, |ui| shared(ui, walk, stop, variable));
    }
    if let Some(index) = chosen {
        debugger.show_picture(index);
    }
}

fn shared(ui: &mut Ui, walk: &Walk, stop: &Stop, variable: usize) {
    let (name, layout) = &walk.shared[variable];
    let (bytes, written) = walk.shared_at(variable, stop.time);
    let members = Members {
        layout,
        bytes: bytes.len(),
    };
    let height = ui.text_style_height(&TextStyle::Monospace);
    let area = ScrollArea::vertical()
        .id_salt(variable)
        .max_height(12.0 * height);
    area.show_rows(ui, height, members.count(), |ui, shown| {
        for member in shown.filter_map(|index| members.get(index)) {
            let value =
                match written.count(member.offset / 4..(member.offset + member.layout.end()) / 4) {
                    0 => "not yet written".into(),
                    _ => member.layout.unpack(&bytes, member.offset).to_string(),
                };
            let dot = if layout.fields().is_empty() { "" } else { "." };
            ui.add(Label::new(code(format!("{name}{dot}{} = {value}", member.path))).extend());
        }
    });
}
