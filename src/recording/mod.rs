//! Recordings of what a suite does on one driver, and what changed between two.

mod blame;
mod capture;
mod compare;
mod folder;
mod format;
mod objects;
mod timing;

pub use capture::{Recorder, Take};
pub use compare::{CaseChange, Change, Comparison, Difference, compare};
pub use folder::check_destination;

/// One run of a suite, or all its shards together.
pub struct Recording {
    /// Never empty.
    parts: Vec<format::Manifest>,
    objects: objects::Objects,
}
