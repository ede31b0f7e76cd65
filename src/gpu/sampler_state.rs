//! Gives a texture the state that a sampler obeys.
//!
//! No sampler objects are made. A binding with state of its own gets a view of the texture, which
//! can have its own swizzle too.

use glow::HasContext;

use super::current::Current;
use super::enums;
use crate::model::es::Feature;
use crate::model::sampling::{ANISOTROPY, SEAMLESS_PER_TEXTURE};
use crate::model::{Compare, Driver, Filter, Sampling, Shape, Wrap};

/// In the order of the numbers in a [`crate::model::Swizzle`].
const SWIZZLE_SOURCES: [u32; 6] = [
    glow::RED,
    glow::GREEN,
    glow::BLUE,
    glow::ALPHA,
    glow::ZERO,
    glow::ONE,
];

/// Sets it on the texture that is bound to the target of `shape`.
pub fn set(gl: &Current, driver: &Driver, shape: &Shape, sampling: &Sampling) {
    let target = enums::target(shape.kind);
    // SAFETY: `gl` is current, and a border colour is four numbers, as both arrays are.
    unsafe {
        for (parameter, value) in named_parameters(driver, shape, sampling) {
            gl.tex_parameter_i32(target, parameter, value as i32);
        }
        for (parameter, value) in numeric_parameters(driver, sampling) {
            gl.tex_parameter_f32(target, parameter, value);
        }
        if !driver.has(Feature::BorderClamp) {
            return;
        }
        if shape.format.is_integer() {
            let border = sampling.border.map(|channel| channel as i32);
            (gl.extra().texture_integers)(target, glow::TEXTURE_BORDER_COLOR, border.as_ptr());
        } else {
            gl.tex_parameter_f32_slice(target, glow::TEXTURE_BORDER_COLOR, &sampling.border);
        }
    }
}

/// A view starts with the state of its original, so the defaults are set too.
fn named_parameters(driver: &Driver, shape: &Shape, sampling: &Sampling) -> Vec<(u32, u32)> {
    let (minify, magnify) = sampling.filters(shape.levels);
    let [wrap_s, wrap_t, wrap_r] = sampling.wrap.map(wrap);
    let [red, green, blue, alpha] = sampling.swizzle.0.map(|source| SWIZZLE_SOURCES[source]);
    let compares = sampling.compare.map(|_| glow::COMPARE_REF_TO_TEXTURE);
    let mut parameters = vec![
        (glow::TEXTURE_MIN_FILTER, filter(minify)),
        (glow::TEXTURE_MAG_FILTER, filter(magnify)),
        (glow::TEXTURE_WRAP_S, wrap_s),
        (glow::TEXTURE_WRAP_T, wrap_t),
        (glow::TEXTURE_WRAP_R, wrap_r),
        (glow::TEXTURE_SWIZZLE_R, red),
        (glow::TEXTURE_SWIZZLE_G, green),
        (glow::TEXTURE_SWIZZLE_B, blue),
        (glow::TEXTURE_SWIZZLE_A, alpha),
        (glow::TEXTURE_COMPARE_MODE, compares.unwrap_or(glow::NONE)),
    ];
    if let Some(function) = sampling.compare {
        parameters.push((glow::TEXTURE_COMPARE_FUNC, compare(function)));
    }
    if shape.kind.is_cube() && driver.meets(SEAMLESS_PER_TEXTURE) {
        parameters.push((glow::TEXTURE_CUBE_MAP_SEAMLESS, sampling.seamless.into()));
    }
    parameters
}

fn numeric_parameters(driver: &Driver, sampling: &Sampling) -> Vec<(u32, f32)> {
    let mut parameters = vec![
        (glow::TEXTURE_MIN_LOD, sampling.lod[0]),
        (glow::TEXTURE_MAX_LOD, sampling.lod[1]),
    ];
    if !driver.is_es() {
        parameters.push((glow::TEXTURE_LOD_BIAS, sampling.lod_bias));
    }
    if driver.meets(ANISOTROPY) {
        parameters.push((glow::TEXTURE_MAX_ANISOTROPY, sampling.anisotropy));
    }
    parameters
}

fn filter(filter: Filter) -> u32 {
    match filter {
        Filter::Nearest => glow::NEAREST,
        Filter::Linear => glow::LINEAR,
        Filter::NearestMipmapNearest => glow::NEAREST_MIPMAP_NEAREST,
        Filter::NearestMipmapLinear => glow::NEAREST_MIPMAP_LINEAR,
        Filter::LinearMipmapNearest => glow::LINEAR_MIPMAP_NEAREST,
        Filter::LinearMipmapLinear => glow::LINEAR_MIPMAP_LINEAR,
    }
}

fn wrap(wrap: Wrap) -> u32 {
    match wrap {
        Wrap::ClampToEdge => glow::CLAMP_TO_EDGE,
        Wrap::ClampToBorder => glow::CLAMP_TO_BORDER,
        Wrap::Repeat => glow::REPEAT,
        Wrap::MirroredRepeat => glow::MIRRORED_REPEAT,
        Wrap::MirrorClampToEdge => glow::MIRROR_CLAMP_TO_EDGE,
    }
}

fn compare(compare: Compare) -> u32 {
    match compare {
        Compare::Never => glow::NEVER,
        Compare::Less => glow::LESS,
        Compare::Equal => glow::EQUAL,
        Compare::LessEqual => glow::LEQUAL,
        Compare::Greater => glow::GREATER,
        Compare::NotEqual => glow::NOTEQUAL,
        Compare::GreaterEqual => glow::GEQUAL,
        Compare::Always => glow::ALWAYS,
    }
}
