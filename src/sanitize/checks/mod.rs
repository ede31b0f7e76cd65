//! The checks that observe events. Loops, barriers and prints change control flow, and live beside `rewrite`.

mod assertion;
mod bounds;
mod clamped;
mod division;
mod image_bounds;
mod math;
mod nan;
mod race;
mod trace;
mod uninit;
mod wrap;

use super::events::Check;
use super::probes::Probes;
use crate::glsl::ast::Module;
use crate::glsl::usage::Usage;

pub fn all(module: &Module, usage: &Usage, probes: &mut Probes) -> Vec<Box<dyn Check>> {
    vec![
        Box::new(bounds::Bounds),
        Box::new(image_bounds::ImageBounds),
        Box::new(uninit::Uninit),
        Box::new(race::Race),
        Box::new(trace::Trace),
        Box::new(clamped::Clamped),
        Box::new(nan::Nan::new(probes.unit)),
        Box::new(division::Division),
        Box::new(math::Math),
        Box::new(wrap::Wrap::new(module, usage, probes)),
        Box::new(assertion::Assertion),
    ]
}
