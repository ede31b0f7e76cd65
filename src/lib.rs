#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]
#![warn(missing_docs)]

mod api;
#[cfg(capture)]
mod capture;
mod case;
mod check;
#[cfg(feature = "cli")]
mod cli;
mod device;
mod exec;
mod files;
mod glsl;
mod gpu;
mod harness;
mod model;
mod plan;
#[cfg(feature = "preview")]
mod preview;
#[cfg(feature = "cli")]
mod recording;
#[cfg(feature = "cli")]
mod reduce;
#[cfg(feature = "cli")]
mod report;
mod sanitize;
mod suite;

pub use api::{Gpu, Options};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::command_line;
pub use harness::harness;
pub use model::{
    Api, Binding, Buffer, Chain, Code, Compare, Dispatch, DrawUse, Error, ErrorKind, Expect,
    Filter, Finding, Format, Identity, Image, ImageKind, InternalFormat, Level, Link, LinkKind,
    NotChecked, Origin, Pixels, Profile, Ramp, Result, SampledFormat, Sampling, Shader, Swizzle,
    TextureView, Tolerance, Upload, Value, Via, Wrap,
};
#[cfg(fuzzing)]
#[doc(hidden)]
pub use sanitize::exercise::exercise;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0x6C61_7373);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
