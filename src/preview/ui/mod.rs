//! The window's contents.
//!
//! egui draws everything afresh in each frame, from one [`State`]. Each panel is a function of that
//! state. Keys and buttons both end in a [`commands::Command`], which the state performs.

mod canvas;
mod commands;
mod dialogs;
mod save;
mod sidebar;
mod state;
mod table;
mod tiles;
mod toolbar;
mod uniforms;
mod view;
mod why;

use std::ops::ControlFlow;
use std::path::PathBuf;

use egui::{CentralPanel, Panel, Ui, ViewportCommand};

use self::state::State;
use super::debugger::Debugger;
use super::look::Mark;
use super::session::Session;
use crate::model::Contents;
use crate::model::chain::Subject;
use crate::model::words::tuple;

pub struct App {
    name: String,
    title: String,
    state: State,
}

impl App {
    pub fn new(name: String, out: PathBuf, session: Session, debugger: Debugger) -> Self {
        Self {
            name,
            title: String::new(),
            state: State::new(session, out, debugger),
        }
    }

    pub fn draw(&mut self, ui: &mut Ui) -> ControlFlow<()> {
        let state = &mut self.state;
        state.session.update(ui.ctx());
        if state.dialog.is_none() {
            for command in commands::pressed(ui.ctx()) {
                state.perform(command);
            }
        }
        state.settle_selection();
        state.update_debugger(ui.ctx());
        Panel::top("toolbar").show(ui, |ui| toolbar::top(ui, state));
        Panel::bottom("steps").show(ui, |ui| toolbar::steps(ui, state));
        if state.debugger.is_open() {
            let panel = Panel::bottom("why").resizable(true).default_size(320.0);
            panel.show(ui, |ui| why::show(ui, state));
        }
        let sidebar = Panel::right("sidebar").default_size(360.0);
        sidebar.show(ui, |ui| sidebar::show(ui, &self.name, state));
        state.settle_selection();
        CentralPanel::no_frame().show(ui, |ui| centre(ui, state));
        dialogs::show(ui, state);
        self.set_title(ui.ctx());
        // A control may have asked for a run. An answer that comes meanwhile has woken the window.
        self.state.session.update(ui.ctx());
        if self.state.debugger.has_news() && !self.state.session.is_busy() {
            ui.ctx().request_repaint();
        }
        match self.state.quitting {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    fn set_title(&mut self, window: &egui::Context) {
        let mut parts = vec![self.name.clone(), self.state.session.status().into()];
        let debugger = &self.state.debugger;
        if let Some((walk, stop)) = debugger.current().filter(|_| !debugger.is_busy()) {
            parts.push(format!(
                "invocation {} at {}",
                tuple(walk.invocation),
                stop.line
            ));
            parts.extend(
                debugger
                    .picture
                    .answer
                    .iter()
                    .map(|(expression, _)| expression.clone()),
            );
        }
        let title = parts.join(" - ") + " - glassay";
        if title != self.title {
            window.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

/// The selected image or buffer.
fn centre(ui: &mut Ui, state: &mut State) {
    let area = ui.max_rect();
    ui.painter()
        .rect_filled(area, 0.0, ui.visuals().extreme_bg_color);
    let look = state.look();
    let mut clicked = None;
    if let Some((_, scene)) = &state.debugger.picture.answer {
        let view = view::View {
            mode: view::Mode::Actual,
            marks: Mark::Unwritten.bit() | Mark::Nan.bit(),
            ..state.view
        };
        clicked = state.canvas.show(ui, scene, view, look);
    } else if let Some(shown) = &state.shown {
        clicked = state.canvas.show(ui, &shown.scene, state.view, look);
    } else if let Some(output) = state
        .session
        .snapshot
        .levels(&state.selection.resource)
        .next()
        && let Contents::Buffer { layout, bytes } = &output.contents
        && let Some(path) = table::show(ui, layout, bytes, &mut state.first_row)
    {
        state.debugger.explain(Subject::Member {
            buffer: Some(output.name.clone()),
            path,
        });
    }
    if let Some(at) = clicked {
        state.click_on(at);
    }
    let session = &state.session;
    if let Some(outcome) = &session.outcome
        && session.snapshot_is_old
    {
        dialogs::failure_banner(ui, area, outcome);
    }
}
