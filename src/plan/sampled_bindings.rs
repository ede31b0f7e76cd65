//! Judges a case's binding by the sampler state that applies to it.

use super::completeness::{self, ImageUnit, TextureState};
use super::views::{Bound, View};
use super::{es, samplers};
use crate::model::{Driver, Finding, Role};

/// An incomplete texture, or a comparison that does not suit the sampler's type.
pub fn find(bound: &Bound, driver: &Driver) -> Option<Finding> {
    let &View::Image {
        seen,
        sampling,
        level,
        layer,
        ..
    } = &bound.view
    else {
        return None;
    };
    let (variable, name, shape) = (bound.variable, bound.name, seen.shape);
    let (minify, magnify) = sampling.filters(shape.levels);
    let state = || TextureState::of(shape, minify, magnify);
    // This is asked at every dispatch, and a case's texture can fail it only by its filters.
    let suspect = match es::unfilterable(&shape, &sampling, driver) {
        None => shape.format.is_integer().then(state),
        unfilterable => Some(TextureState {
            unfilterable,
            ..state()
        }),
    };
    let unit = matches!(variable.role, Role::Image { .. }).then_some(ImageUnit { level, layer });
    let incomplete = suspect.and_then(|state| completeness::judge(variable, name, &state, unit));
    let mismatch = || samplers::comparison_mismatch(variable, name, &shape, &sampling);
    incomplete.or_else(mismatch)
}
