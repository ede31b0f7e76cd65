//! A shader in; an instrumented shader and its decoder out.
//!
//! `rewrite` walks the syntax tree and raises `events`. Each file in `checks` answers the events that
//! concern it with GLSL, through `probes`. At run time that GLSL writes to one buffer, the `arena`.

pub mod arena;
mod checks;
mod collate;
pub mod decode;
pub mod divergence;
mod events;
#[cfg(any(test, fuzzing))]
pub mod exercise;
mod footprint;
mod loops;
mod printf;
mod probes;
pub mod races;
mod rewrite;
mod runtime;
mod scene;
pub mod setup;
mod switch;
mod uniformity;
mod values;

pub use collate::collate;
pub use loops::truncation_probe;
pub use probes::{Instrumented, Sight};
pub use rewrite::instrument;
pub use scene::Scene;
