//! GL's rules for sampler state: what a texture can be given, and what a shadow sampler needs.

use super::es;
use crate::model::sampling::{ANISOTROPY, SEAMLESS_PER_TEXTURE};
use crate::model::{
    Code, Driver, Filter, Finding, ImageKind, Result, Role, SampledFormat, Sampling, Shape,
    Variable, Wrap, invalid,
};

/// Fails if GL or this driver would refuse the state for a texture of this kind.
pub fn check_state(sampling: &Sampling, kind: ImageKind, driver: &Driver) -> Result<()> {
    if sampling.mag_filter.is_some_and(Filter::uses_mipmaps) {
        return Err(invalid!("`mag_filter` must be nearest or linear"));
    }
    if !(1.0..).contains(&sampling.anisotropy) {
        return Err(invalid!("`anisotropy` must be 1 or more"));
    }
    let clamps = |wrap: &Wrap| matches!(wrap, Wrap::ClampToEdge | Wrap::ClampToBorder);
    if kind == ImageKind::Rectangle
        && (sampling.filter.is_some_and(Filter::uses_mipmaps) || !sampling.wrap.iter().all(clamps))
    {
        return Err(invalid!(
            "a rectangle texture can only clamp, and has no mipmap filter"
        ));
    }
    let mirrors_once = sampling.wrap.contains(&Wrap::MirrorClampToEdge);
    let mirror_extension = match driver.is_es() {
        true => "GL_EXT_texture_mirror_clamp_to_edge",
        false => "GL_ARB_texture_mirror_clamp_to_edge",
    };
    let needs = [
        (mirrors_once, "mirror_clamp_to_edge", mirror_extension),
        (sampling.anisotropy > 1.0, "anisotropy", ANISOTROPY),
        (
            kind.is_cube() && !sampling.seamless,
            "seamless = false",
            SEAMLESS_PER_TEXTURE,
        ),
    ];
    for (is_used, what, extension) in needs {
        if is_used && !driver.meets(extension) {
            return Err(invalid!(
                "`{what}` needs {extension}, which the driver lacks"
            ));
        }
    }
    es::check_sampling(sampling, driver)
}

/// The finding, unless a sampler compares depths exactly if it is a shadow sampler (OpenGL 4.6,
/// 11.1.3.5).
pub fn comparison_mismatch(
    variable: &Variable,
    name: &str,
    shape: &Shape,
    sampling: &Sampling,
) -> Option<Finding> {
    let Role::Sampler { shadow, .. } = variable.role else {
        return None;
    };
    let is_depth = shape.sampled.is_some_and(SampledFormat::is_depth);
    let (fault, help) = match (shadow, is_depth, sampling.compare) {
        (true, false, _) => (
            format!("is {}, which is no depth format", shape.internal_format()),
            "give the texture a format such as depth32f",
        ),
        (true, true, None) => (
            "is sampled with no comparison".to_owned(),
            "give it `compare = \"lequal\"`; in the application, set GL_TEXTURE_COMPARE_MODE to \
             GL_COMPARE_REF_TO_TEXTURE",
        ),
        (false, true, Some(_)) => (
            "is sampled with a comparison".to_owned(),
            "declare a shadow sampler, or leave `compare` out; in the application, set \
             GL_TEXTURE_COMPARE_MODE to GL_NONE",
        ),
        _ => return None,
    };
    let role = variable.role.describe();
    let message = format!("`{}` is {role}, but `{name}` {fault}", variable.name);
    let finding = Finding::new(Code::FormatMismatch, message).at(&variable.place);
    Some(
        finding
            .note("GL leaves its samples undefined, and vendors differ")
            .help(help),
    )
}
