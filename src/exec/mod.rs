//! The only orchestrator: a case and a device in, an outcome out.
//!
//! To follow a dispatch from the case to the device, read in this order:
//!
//! 1. `runner` walks the case's steps. Before any runs, `prepare` builds each dispatch's program
//!    and chooses its bindings and uniforms, so that a malformed case fails early.
//! 2. `session` owns the state, and hands each step to the code for its kind: `dispatch`,
//!    `transfers` or `expectations`. Each of those borrows only the parts that it names.
//! 3. `dispatch` applies the rules in `plan`, and gives the device a job.
//!
//! The state has four parts: `programs`, `resources`, the `queue` through which work reaches the
//! device after the barriers that it needs, and the `results` that become the outcome.
//! Beside them, `cross_check` holds a device's two runs of each dispatch to each other.
//!
//! `portable` and `questions` run the case again on the reference executor.

mod aftermath;
mod arbitration;
mod build_messages;
mod contents;
mod counterparts;
mod cross_check;
mod dispatch;
mod executor;
mod expectations;
mod goldens;
mod grid;
mod group_settings;
mod journal;
mod outputs;
mod portable;
mod prepare;
mod programs;
mod questions;
mod queue;
mod ramps;
mod resources;
mod results;
mod runner;
mod session;
#[cfg(test)]
mod tests;
mod transfers;
mod trials;
mod unwritten;
mod uploads;
mod why;

pub use executor::Executor;
pub use journal::Journal;
pub use session::Session;

pub use crate::device::device_count;
