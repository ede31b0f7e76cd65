//! The window's contents. Keys and buttons both end in a [`commands::Command`].

mod canvas;
mod commands;
mod dialogs;
mod sidebar;
mod table;
mod tiles;
mod toolbar;
mod uniforms;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use egui::{CentralPanel, Panel, Ui, ViewportCommand};

use self::canvas::Canvas;

use self::dialogs::Dialog;
use super::look::{Channels, Look, usual_range};
use super::scene::Scene;
use super::session::Session;
use crate::model::{Contents, Output};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Mode {
    #[default]
    Actual,
    Golden,
    Difference,
    Wipe,
}

/// How the user wants the image shown.
#[derive(Clone, Copy, Default)]
struct View {
    mode: Mode,
    channels: Channels,
    /// `None` leaves it to the image.
    range: Option<[f64; 2]>,
    /// The bits of the marks that are drawn.
    marks: u8,
    grid: bool,
}

#[derive(Clone, Default, PartialEq)]
struct Selection {
    resource: String,
    level: u32,
    layer: u32,
}

pub struct App {
    name: String,
    out: PathBuf,
    session: Session,
    selection: Selection,
    view: View,
    /// The selected image, with the selection that it was made for and its usual range.
    scene: Option<(Scene, Selection, [f64; 2])>,
    canvas: Canvas,
    first_row: usize,
    finding: Option<usize>,
    dialog: Option<Dialog>,
    /// What became of the last command that has nothing else to show.
    notice: String,
    title: String,
    quitting: bool,
}

impl App {
    pub fn new(name: String, out: PathBuf, session: Session) -> Self {
        let (selection, view, scene, canvas, first_row, finding, dialog, notice, title, quitting) =
            Default::default();
        Self {
            name,
            out,
            session,
            selection,
            view,
            scene,
            canvas,
            first_row,
            finding,
            dialog,
            notice,
            title,
            quitting,
        }
    }

    pub fn draw(&mut self, ui: &mut Ui) -> ControlFlow<()> {
        self.session.update(ui.ctx());
        if self.dialog.is_none() {
            commands::pressed(ui.ctx())
                .into_iter()
                .for_each(|command| self.perform(command));
        }
        self.settle_selection();
        Panel::top("toolbar").show(ui, |ui| self.toolbar(ui));
        Panel::bottom("steps").show(ui, |ui| self.step_bar(ui));
        Panel::right("sidebar")
            .default_size(360.0)
            .show(ui, |ui| self.sidebar(ui));
        self.settle_selection();
        CentralPanel::no_frame().show(ui, |ui| self.centre(ui));
        self.show_dialog(ui);
        self.set_title(ui.ctx());
        // A control may have asked for a run. An answer that comes meanwhile has woken the window.
        self.session.update(ui.ctx());
        if self.quitting {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn output(&self) -> Option<&Output> {
        self.session
            .snapshot
            .levels(&self.selection.resource)
            .find(|output| output.level == self.selection.level)
    }

    fn scene(&self) -> Option<&Scene> {
        self.scene.as_ref().map(|(scene, ..)| scene)
    }

    fn look(&self) -> Look {
        let usual = self
            .scene
            .as_ref()
            .map_or(Look::PLAIN.range, |(.., usual)| *usual);
        Look {
            channels: self.view.channels,
            range: self.view.range.unwrap_or(usual),
        }
    }

    fn select(&mut self, resource: String) {
        if resource != self.selection.resource {
            (self.view.range, self.first_row) = (None, 0);
        }
        self.selection = Selection {
            resource,
            level: 0,
            layer: 0,
        };
    }

    /// Keeps the selection within what the last run has, and the scene in step with both.
    fn settle_selection(&mut self) {
        let snapshot = self.session.snapshot.clone();
        match (
            snapshot.levels(&self.selection.resource).last(),
            snapshot.foremost(&self.session.goldens),
        ) {
            (Some(last), _) => self.selection.level = self.selection.level.min(last.level),
            (None, Some(foremost)) => self.select(foremost.name.clone()),
            (None, None) => {}
        }
        if let Some(Output {
            contents: Contents::Image(pixels),
            ..
        }) = self.output()
        {
            self.selection.layer = self.selection.layer.min(pixels.size[2] - 1);
        }
        let is_current = |(scene, selection, _): &(Scene, Selection, _)| {
            Arc::ptr_eq(&scene.snapshot, &snapshot) && *selection == self.selection
        };
        if !self.scene.as_ref().is_some_and(is_current) {
            let scene = self
                .output()
                .and_then(|output| Scene::new(&snapshot, output, self.selection.layer));
            self.canvas
                .replace_scene(self.scene().map(Scene::size) != scene.as_ref().map(Scene::size));
            self.scene = scene.map(|scene| {
                let usual = usual_range(&scene.actual);
                (scene, self.selection.clone(), usual)
            });
        }
    }

    fn centre(&mut self, ui: &mut Ui) {
        let (area, look, snapshot) = (ui.max_rect(), self.look(), self.session.snapshot.clone());
        ui.painter()
            .rect_filled(area, 0.0, ui.visuals().extreme_bg_color);
        let contents = snapshot
            .levels(&self.selection.resource)
            .next()
            .map(|output| &output.contents);
        match (&self.scene, contents) {
            (Some((scene, ..)), _) => self.canvas.show(ui, scene, self.view, look),
            (None, Some(Contents::Buffer { layout, bytes })) => {
                table::show(ui, layout, bytes, &mut self.first_row)
            }
            _ => {}
        }
        if let Some(outcome) = self
            .session
            .outcome
            .as_ref()
            .filter(|_| self.session.snapshot_is_old)
        {
            dialogs::failure_banner(ui, area, outcome);
        }
    }

    fn set_title(&mut self, window: &egui::Context) {
        let title = format!("{} - {} - glassay", self.name, self.session.status());
        if title != self.title {
            window.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}
