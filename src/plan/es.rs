//! The rules that OpenGL ES 3.1 and 3.2 add to desktop GL's. On a desktop driver each one passes.

use super::completeness::Unfilterable;
use crate::model::es::Feature;
use crate::model::{
    Class, Driver, Format, ImageKind, InternalFormat, Result, SampledFormat, Sampling, Shape, Wrap,
    invalid,
};

fn require(what: impl std::fmt::Display, feature: Feature, driver: &Driver) -> Result<()> {
    match driver.has(feature) {
        true => Ok(()),
        false => Err(invalid!(
            "{what} needs {}, which the driver lacks",
            feature.providers()
        )),
    }
}

/// Fails if the driver has no textures of this kind or of this format.
pub fn check_texture(kind: ImageKind, format: InternalFormat, driver: &Driver) -> Result<()> {
    match kind {
        ImageKind::D1 | ImageKind::D1Array | ImageKind::Rectangle if driver.is_es() => {
            return Err(invalid!("OpenGL ES has no {kind} textures; use a 2d one"));
        }
        ImageKind::CubeArray => require("a cube array", Feature::CubeArrays, driver)?,
        ImageKind::Buffer => require("a buffer texture", Feature::BufferTextures, driver)?,
        _ => {}
    }
    feature_of(format).map_or(Ok(()), |feature| require(format, feature, driver))
}

fn feature_of(format: InternalFormat) -> Option<Feature> {
    use SampledFormat::*;
    let texels = format.texels();
    let is_normalised = matches!(texels.class(), Class::Unorm | Class::Snorm);
    match format.sampled() {
        Some(Bc4 | Bc4Snorm | Bc5 | Bc5Snorm) => Some(Feature::Rgtc),
        Some(Bc6h | Bc6hSigned | Bc7 | Bc7Srgb) => Some(Feature::Bptc),
        Some(Bc1RgbSrgb | Bc1Srgb | Bc2Srgb | Bc3Srgb) => Some(Feature::S3tcSrgb),
        Some(EacR11 | EacR11Snorm | EacRg11 | EacRg11Snorm) => None,
        _ => (is_normalised && texels.bits()[0] == 16).then_some(Feature::Normalised16),
    }
}

/// Fails if the driver has no such sampler state.
pub fn check_sampling(sampling: &Sampling, driver: &Driver) -> Result<()> {
    if sampling.lod_bias != 0.0 && driver.is_es() {
        return Err(invalid!(
            "OpenGL ES has no `lod_bias`; add it to the level in the shader"
        ));
    }
    if sampling.wrap.contains(&Wrap::ClampToBorder) {
        require("`clamp_to_border`", Feature::BorderClamp, driver)?;
    }
    Ok(())
}

/// For a binding that sees its image otherwise than the image was made, which takes a view.
pub fn check_view(driver: &Driver) -> Result<()> {
    let what = "a binding's own `view`, `sampler` or `swizzle`";
    require(what, Feature::TextureViews, driver)
}

/// Without `glCopyImageSubData`, texels are read back and written again.
pub fn check_copy(from: &Shape, to: &Shape, driver: &Driver) -> Result<()> {
    match from.is_compressed() || from.internal_format() != to.internal_format() {
        true => require("a copy of such formats", Feature::CopyImage, driver),
        false => Ok(()),
    }
}

/// Whether only nearest filters leave the texture complete (OpenGL ES 3.2, 8.17).
pub fn unfilterable(shape: &Shape, sampling: &Sampling, driver: &Driver) -> Option<Unfilterable> {
    let needs_nearest = match shape.sampled {
        Some(format) if format.is_depth() => driver.is_es() && sampling.compare.is_none(),
        Some(SampledFormat::Rgb9E5) => false,
        _ => is_single_float(shape.format) && !driver.has(Feature::FloatFilters),
    };
    needs_nearest.then_some(Unfilterable::InEs)
}

fn is_single_float(format: Format) -> bool {
    format.class() == Class::Float && format.bits()[0] == 32
}
