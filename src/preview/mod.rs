//! `glassay preview`: a window that runs a case again whenever one of its files is saved.
//!
//! The window never runs a shader itself, so a crash or a hang cannot take it down. [`runner`] runs
//! the case in a worker process, [`session`] decides what to run next, [`scene`] gathers what is
//! known of the chosen image, and [`ui`] draws it.

mod camera;
mod look;
mod members;
mod runner;
mod scene;
mod session;
mod subject;
mod ui;
mod watch;

pub use runner::Preview;
pub use subject::Subject;

use crate::gpu;
use crate::model::Result;

/// Returns when the user closes the window. Saved pictures go into `out`.
pub fn show(preview: Preview, out: std::path::PathBuf) -> Result<()> {
    let name = preview.subject.name();
    let session = session::Session::new(runner::Runner::start(preview)?);
    let mut app = ui::App::new(name, out, session);
    gpu::show_window(|ui| app.draw(ui))
}
