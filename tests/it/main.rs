//! Tests that drive the real command on the real driver. They share one binary, to keep linking cheap.

mod command;
mod drivers;
mod format_1;
mod harness;
mod recording_files;
mod recordings;
mod reports;
mod support;
mod workers;
