//! `glassay preview`: a window that runs a case again whenever one of its files is saved.
//!
//! The window never runs a shader itself, so a crash or a hang cannot take it down. [`runner`] runs
//! the case in a worker process, [`session`] decides what to run next, [`scene`] gathers what is
//! known of the chosen image, and [`ui`] draws it. [`debugger`] follows a texel back, with answers
//! from an [`inquirer`].

mod camera;
mod debugger;
mod inquirer;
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
/// `second_worker` answers the debugger.
pub fn show(
    preview: Preview,
    second_worker: crate::suite::Worker,
    out: std::path::PathBuf,
) -> Result<()> {
    let name = preview.subject.name();
    let (subject, settings) = (preview.subject.clone(), preview.settings.clone());
    let inquirer = inquirer::Inquirer::start(subject, second_worker, settings, preview.timeout);
    let session = session::Session::new(runner::Runner::start(preview)?);
    let mut app = ui::App::new(name, out, session, debugger::Debugger::new(inquirer));
    gpu::show_window(|ui| app.draw(ui))
}
