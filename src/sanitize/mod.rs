//! A shader in; an instrumented shader, and the means to read its reports, out.
//!
//! docs/sanitizer.md follows one shader through all of it, and defines the terms. This module
//! makes no GL call: `device::gl::sanitized` runs what is written here.
//!
//! Writing the shader: `rewrite` walks the syntax tree and raises `events`. Each file in `checks`
//! answers the events that concern it with GLSL, through `probes`. `runtime` puts the result
//! together with the functions of runtime.glsl.
//!
//! Reading its reports: the shader writes `records` to one buffer, the `arena`. `decode` turns
//! them into findings, `races` and `divergence` judge what needs the CPU, and `collate` puts the
//! findings in order.
//!
//! Both sides ask `dependence` what may depend on a value. `ranges`, `uniformity`, `settled`,
//! `every_group` and `labels` prove from the source which checks are not needed.

pub mod arena;
mod call_paths;
pub mod checks;
mod collate;
pub mod decode;
pub mod dependence;
pub mod divergence;
pub mod events;
mod every_group;
#[cfg(any(test, fuzzing))]
pub mod exercise;
mod footprint;
mod ids;
pub mod instrumented;
pub mod labels;
pub mod loops;
mod naming;
mod poison;
pub mod printf;
mod probes;
pub mod races;
mod ranges;
pub mod recorders;
pub mod records;
mod rewrite;
mod runtime;
mod settled;
pub mod setup;
mod shader;
mod tallies;
mod uniformity;
mod values;

pub use collate::{Found, collate};
pub use every_group::shared_used_alike;
pub use instrumented::{DispatchInfo, Instrumented, SampleDetail};
pub use rewrite::{compared_sides, instrument, slots};
pub use runtime::truncation_probe;
pub use shader::Shader;
