//! The checks that observe events, one to a file. docs/sanitizer.md says how to add one.
//!
//! Loops, barriers and prints change the flow of control, so `rewrite` handles those itself.
//! Each `wording` function here also serves the reference executor, whose observers send the
//! same values.

pub mod assertion;
pub mod bounds;
pub mod clamped;
pub mod division;
pub mod first_guess;
pub mod image_bounds;
pub mod infinity;
pub mod math;
pub mod nan;
pub mod race;
mod trace;
pub mod uninit_read;
pub mod uninit_value;
pub mod wrap;

use super::events::Check;
use super::probes::Probes;

/// In the order in which their code runs within a probe.
pub fn all(probes: &mut Probes) -> Vec<Box<dyn Check>> {
    vec![
        Box::new(bounds::Bounds::new(probes)),
        Box::new(image_bounds::ImageBounds),
        Box::new(uninit_read::UninitRead),
        Box::new(uninit_value::UninitValue),
        Box::new(race::RaceCheck::new(probes.shader)),
        // The next two mark the texel that this one has just traced.
        Box::new(trace::Trace),
        Box::new(clamped::Clamped),
        Box::new(nan::Nan),
        Box::new(infinity::Infinity),
        Box::new(division::Division),
        Box::new(math::Math),
        Box::new(wrap::Wrap::new(probes)),
        Box::new(assertion::Assertion),
    ]
}
