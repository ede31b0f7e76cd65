//! The reference executor: runs GLSL on the CPU, by the specification, with no GL at all.
//!
//! docs/reference.md says what it supports, and what it chooses where GLSL leaves a choice.
//!
//! `program` accepts or refuses a shader. At each dispatch, `lower` turns it into flat code for
//! what is bound, with the watches of `observers` in it. `machine` runs that code, `passes` says
//! how often, and `findings` has `sanitize` word what the observers saw. For `why`, a
//! `history` of the resources is kept, from which groups can be run again.

pub mod behaviour;
mod describe;
mod device;
mod findings;
mod history;
mod lower;
mod machine;
mod marks;
mod mipmaps;
mod nan_origin;
mod observers;
mod passes;
mod program;
mod race_log;
mod rehearsal;
mod resources;
mod uniforms;
mod why;

pub use device::ReferenceDevice;
pub use history::{History, Run};
pub use nan_origin::add_nan_origins;
pub use rehearsal::{Inputs, Rehearsal};
pub use why::{picture, trace_back, walk};
