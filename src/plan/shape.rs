//! Settles an image's kind, size and levels, and checks them against the device.

use super::groups::{axes, volume};
use crate::model::image::padded;
use crate::model::packing::checked_size;
use crate::model::words::{counted, dimensions, thousands};
use crate::model::{Driver, Format, ImageKind, Result, Shape, invalid};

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
    format: Format,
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
    checked_size(volume(size).saturating_mul(format.texel_bytes() as u64))?;
    Ok(Shape {
        kind,
        format,
        sampled: None,
        size,
        levels,
    })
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
