//! `glassay preview`: a window that runs a case again whenever one of its files is saved.
//!
//! [`runner`] runs the case in a worker, [`session`] decides what to run next, and [`ui`] draws the result.

mod camera;
mod look;
mod members;
mod runner;
mod scene;
mod session;
mod subject;
mod ui;
mod watch;

use std::path::PathBuf;
use std::time::Duration;

pub use subject::Subject;

use crate::gpu;
use crate::model::{Result, Settings};
use crate::suite::Worker;

pub struct Preview {
    pub subject: Subject,
    pub worker: Worker,
    pub settings: Settings,
    pub timeout: Duration,
    /// Where saved pictures go.
    pub out: PathBuf,
}

impl Preview {
    /// Returns when the user closes the window.
    pub fn show(self) -> Result<()> {
        let (name, out) = (self.subject.name(), self.out.clone());
        let runner = runner::Runner::start(self)?;
        let mut app = ui::App::new(name, out, session::Session::new(runner));
        gpu::show_window(|ui| app.draw(ui))
    }
}
