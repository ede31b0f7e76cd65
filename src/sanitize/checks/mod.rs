//! The checks that observe events, one to a file. docs/sanitizer.md says how to add one.
//!
//! Loops, barriers and prints change the flow of control, so `rewrite` handles those itself.

mod assertion;
mod bounds;
mod clamped;
mod division;
mod first_guess;
mod image_bounds;
mod infinity;
mod math;
mod nan;
mod race;
mod trace;
mod uninit_read;
mod uninit_value;
mod wrap;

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
