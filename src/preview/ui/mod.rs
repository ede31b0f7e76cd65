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

use std::ops::ControlFlow;
use std::path::PathBuf;

use egui::{CentralPanel, Panel, Ui, ViewportCommand};

use self::state::State;
use super::session::Session;
use crate::model::Contents;

pub struct App {
    name: String,
    title: String,
    state: State,
}

impl App {
    pub fn new(name: String, out: PathBuf, session: Session) -> Self {
        Self {
            name,
            title: String::new(),
            state: State::new(session, out),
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
        Panel::top("toolbar").show(ui, |ui| toolbar::top(ui, state));
        Panel::bottom("steps").show(ui, |ui| toolbar::steps(ui, state));
        let sidebar = Panel::right("sidebar").default_size(360.0);
        sidebar.show(ui, |ui| sidebar::show(ui, &self.name, state));
        state.settle_selection();
        CentralPanel::no_frame().show(ui, |ui| centre(ui, state));
        dialogs::show(ui, state);
        self.set_title(ui.ctx());
        // A control may have asked for a run. An answer that comes meanwhile has woken the window.
        self.state.session.update(ui.ctx());
        match self.state.quitting {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    fn set_title(&mut self, window: &egui::Context) {
        let title = format!("{} - {} - glassay", self.name, self.state.session.status());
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
    let session = &state.session;
    if let Some(shown) = &state.shown {
        state.canvas.show(ui, &shown.scene, state.view, look);
    } else if let Some(output) = session.snapshot.levels(&state.selection.resource).next()
        && let Contents::Buffer { layout, bytes } = &output.contents
    {
        table::show(ui, layout, bytes, &mut state.first_row);
    }
    if let Some(outcome) = &session.outcome
        && session.snapshot_is_old
    {
        dialogs::failure_banner(ui, area, outcome);
    }
}
