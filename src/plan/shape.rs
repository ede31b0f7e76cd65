//! Settles an image's kind, size and levels, and checks them against the device.

use super::es;
use super::groups::{axes, volume};
use crate::model::image::padded;
use crate::model::packing::checked_size;
use crate::model::words::{counted, dimensions, thousands};
use crate::model::{Driver, ImageKind, InternalFormat, Result, SampledFormat, Shape, invalid};

/// The kind that a shader suggests, unless the size has more axes than that.
pub fn kind_for(size: &[u32], suggested: Option<ImageKind>) -> ImageKind {
    let used = axes(padded(size));
    let plain = match used {
        3 => ImageKind::D3,
        // `[256, 1]` is one row of a 2D image.
        1 if size.len() <= 1 => ImageKind::D1,
        _ => ImageKind::D2,
    };
    suggested
        .filter(|kind| kind.axes() >= used)
        .unwrap_or(plain)
}

/// Fails if GL, this driver or glassay would not make such an image.
pub fn settle(
    size: &[u32],
    kind: ImageKind,
    format: InternalFormat,
    levels: u32,
    driver: &Driver,
) -> Result<Shape> {
    if !(1..=3).contains(&size.len()) || size.contains(&0) {
        return Err(invalid!(
            "its size must be one to three numbers, none of them zero"
        ));
    }
    let mut size = padded(size);
    if kind.is_cube() && size[2] == 1 {
        size[2] = 6;
    }
    check_proportions(size, kind)?;
    es::check_texture(kind, format, driver)?;
    check_limits(size, kind, driver)?;
    let longest_side = size[..kind.shrinking_axes()].iter().max();
    let most = longest_side.map_or(1, |side| side.ilog2() + 1);
    if !(1..=most).contains(&levels) {
        return Err(invalid!(
            "a {kind} image of {} can have 1 to {}, not {levels}",
            dimensions(size),
            counted(most, "level")
        ));
    }
    let (format, sampled) = (format.texels(), format.sampled());
    if let Some(sampled) = sampled {
        check_sampled(sampled, kind, driver)?;
    }
    checked_size(volume(size).saturating_mul(format.texel_bytes() as u64))?;
    let shape = Shape {
        kind,
        format,
        sampled,
        size,
        levels,
    };
    let with_levels = checked_size(shape.texels() * format.texel_bytes());
    with_levels.map_err(|error| invalid!("with its {levels} mip levels, {error}"))?;
    Ok(shape)
}

/// Not every kind of texture can have every format (OpenGL 4.6, 8.5, 8.7 and 8.9).
fn check_sampled(format: SampledFormat, kind: ImageKind, driver: &Driver) -> Result<()> {
    use SampledFormat::*;
    let is_compressed = format.block_bytes().is_some();
    let is_possible = match kind {
        ImageKind::Buffer => matches!(format, Rgb32f | Rgb32i | Rgb32ui),
        ImageKind::D3 if is_compressed => matches!(format, Bc6h | Bc6hSigned | Bc7 | Bc7Srgb),
        ImageKind::D3 => !format.is_depth(),
        ImageKind::D1 | ImageKind::D1Array | ImageKind::Rectangle => !is_compressed,
        ImageKind::D2 | ImageKind::D2Array | ImageKind::Cube | ImageKind::CubeArray => true,
    };
    if !is_possible {
        return Err(invalid!("GL has no {kind} texture of the format {format}"));
    }
    match format.extension().filter(|needed| !driver.meets(needed)) {
        Some(needed) => Err(invalid!("{format} needs {needed}, which the driver lacks")),
        None => Ok(()),
    }
}

fn check_proportions(size @ [width, height, depth]: [u32; 3], kind: ImageKind) -> Result<()> {
    let shown = dimensions(size);
    if axes(size) > kind.axes() {
        return Err(invalid!("a {kind} image cannot be {shown}"));
    }
    let has_whole_cubes = match kind {
        ImageKind::Cube => width == height && depth == 6,
        ImageKind::CubeArray => width == height && depth.is_multiple_of(6),
        _ => return Ok(()),
    };
    if has_whole_cubes {
        return Ok(());
    }
    Err(invalid!(
        "a {kind} image has square faces, six to a cube, so it cannot be {shown}"
    ))
}

fn check_limits(size: [u32; 3], kind: ImageKind, driver: &Driver) -> Result<()> {
    for (axis, &side) in size.iter().enumerate().take(kind.axes()) {
        let limit = match kind {
            ImageKind::Buffer => "GL_MAX_TEXTURE_BUFFER_SIZE",
            ImageKind::Rectangle => "GL_MAX_RECTANGLE_TEXTURE_SIZE",
            ImageKind::D3 => "GL_MAX_3D_TEXTURE_SIZE",
            _ if axis >= kind.shrinking_axes() => "GL_MAX_ARRAY_TEXTURE_LAYERS",
            _ if kind.is_cube() => "GL_MAX_CUBE_MAP_TEXTURE_SIZE",
            _ => "GL_MAX_TEXTURE_SIZE",
        };
        if u64::from(side) > driver.limit(limit) {
            let (size, most) = (dimensions(size), thousands(driver.limit(limit)));
            return Err(invalid!(
                "its size {size} is over the device's limit: {limit} is {most}"
            ));
        }
    }
    Ok(())
}
