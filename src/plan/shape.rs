//! Settles an image's kind, size and levels, and checks them against the device.

use super::groups::{axes, volume};
use crate::model::image::padded;
use crate::model::packing::checked_size;
use crate::model::words::{counted, dimensions, thousands};
use crate::model::{Driver, Format, ImageKind, Result, Shape, invalid};

/// The kind that a shader suggests, unless the size has more axes than that.
pub fn kind_for(size: &[u32], suggested: Option<ImageKind>) -> ImageKind {
    let used = axes(padded(size));
    let plain = [ImageKind::D1, ImageKind::D2, ImageKind::D3][if used == 1 {
        size.len().clamp(1, 2)
    } else {
        used
    } - 1];
    suggested
        .filter(|kind| kind.axes() >= used)
        .unwrap_or(plain)
}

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
    let shown = dimensions(size);
    if axes(size) > kind.axes() {
        return Err(invalid!("a {kind} image cannot be {shown}"));
    }
    if kind.is_cube()
        && (size[0] != size[1]
            || !size[2].is_multiple_of(6)
            || (kind == ImageKind::Cube && size[2] != 6))
    {
        return Err(invalid!(
            "a {kind} image has square faces, six to a cube, so it cannot be {shown}"
        ));
    }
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
            return Err(invalid!(
                "its size {shown} is over the device's limit: {limit} is {}",
                thousands(driver.limit(limit))
            ));
        }
    }
    let most = size[..kind.shrinking_axes()]
        .iter()
        .max()
        .map_or(1, |longest| longest.ilog2() + 1);
    if !(1..=most).contains(&levels) {
        return Err(invalid!(
            "a {kind} image of {shown} can have 1 to {}, not {levels}",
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
