//! The seam between running a case and whatever executes its shaders.
//!
//! `exec` decides what to build, bind and dispatch, and knows a device only through the traits
//! [`Device`] and [`Workspace`]. A dispatch goes in as a [`Job`], and what was seen comes back in a
//! [`Report`]. Nothing in those types is particular to GL; `gl` and `reference` implement them.

mod gl;
mod job;
pub mod reference;
mod report;
mod shadowed;
mod traits;

pub use gl::{GlDevice, device_count};
pub use job::{Checks, Job, ProgramId, ResourceId};
pub use report::{Report, StoredTexels};
pub use traits::{Change, Device, Refusal, Workspace};
