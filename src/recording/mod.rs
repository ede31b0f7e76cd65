//! Recordings of what a suite does on one driver, and what changed between two.
//!
//! A recording is a manifest ([`mod@format`]) and the bytes of each output ([`objects`]).
//! [`recorder`] makes one by running each case several times, which shows what is flaky and how
//! much its time varies. [`folder`] stores and opens it. [`mod@compare`] classifies each case of
//! two, with [`blame`] for the likely cause and [`timing`] for slowdowns.

mod blame;
mod compare;
mod contents;
mod folder;
mod format;
mod objects;
mod recorder;
mod timing;

pub use blame::Cause;
pub use compare::{CaseChange, Change, Comparison, Difference, changed_images, compare};
pub use contents::Recording;
pub use folder::check_destination;
pub use recorder::{Conditions, Recorder};
