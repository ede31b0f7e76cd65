//! Judges a case's binding by the sampler state that applies to it.

use super::completeness::{self, ImageUnit, TextureState};
use super::samplers;
use super::views::{Bound, View};
use crate::model::{Finding, Role};

/// An incomplete texture, or a comparison that does not suit the sampler's type.
pub fn find(bound: &Bound) -> Option<Finding> {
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
    // This is asked at every dispatch, and of a case's textures only an integer one can fail it.
    let incomplete = shape.format.is_integer().then(|| {
        let unit =
            matches!(variable.role, Role::Image { .. }).then_some(ImageUnit { level, layer });
        completeness::judge(
            variable,
            name,
            &TextureState::of(shape, minify, magnify),
            unit,
        )
    });
    let mismatch = || samplers::comparison_mismatch(variable, name, &shape, &sampling);
    incomplete.flatten().or_else(mismatch)
}
