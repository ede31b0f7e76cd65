//! The textures that piglit's commands make.

use super::words::{floats, format, wholes};
use crate::model::format::complete;
use crate::model::packing::checked_size;
use crate::model::{
    Filter, Format, Image, ImageContents, ImageKind, Pixels, Result, Sampling, invalid,
};

const RED_GREEN_BLUE_WHITE: [[f64; 4]; 4] = [
    [1.0, 0.0, 0.0, 1.0],
    [0.0, 1.0, 0.0, 1.0],
    [0.0, 0.0, 1.0, 1.0],
    [1.0; 4],
];

/// The texture that `texture KIND UNIT arguments` makes. `None` if that is not understood.
pub fn make(kind: &str, arguments: &[&str]) -> Result<Option<Image>> {
    Ok(Some(match (kind, arguments) {
        ("rgbw", &[width, height]) => quadrants(wholes([width, height])?, Format::Rgba8)?,
        ("rgbw", &[width, height, name]) => quadrants(wholes([width, height])?, format(name)?)?,
        ("integer", &[width, height, b, a, name]) => {
            counting(wholes([width, height])?, wholes([b, a])?, format(name)?)?
        }
        // It is always 8x8, whatever size the command gives.
        ("miptree", _) => {
            let level = |level: usize| {
                Pixels::from_fn(Format::Rgba8, [8 >> level; 2], |_| {
                    RED_GREEN_BLUE_WHITE[level]
                })
            };
            texture((0..4).map(level).collect()).filter(Filter::NearestMipmapNearest)
        }
        _ => return Ok(None),
    }))
}

/// `texture integer`, whose two numbers have another meaning in each format.
fn counting(size: [u32; 2], numbers: [u32; 2], format: Format) -> Result<Image> {
    check_size(size, format)?;
    if ![Format::R32i, Format::Rgba32i].contains(&format) {
        return Err(invalid!("`texture integer` takes GL_R32I or GL_RGBA32I"));
    }
    let [b, a] = numbers.map(f64::from);
    let texel = |at: [u32; 3]| match (format, at.map(f64::from)) {
        (Format::R32i, [x, y, _]) => [a + b * y + x, 0.0, 0.0, 1.0],
        (_, [x, y, _]) => [x, y, b, a],
    };
    Ok(texture(vec![Pixels::from_fn(format, size, texel)]))
}

fn check_size([width, height]: [u32; 2], format: Format) -> Result<()> {
    if checked_size(u128::from(width) * u128::from(height) * format.texel_bytes() as u128)? == 0 {
        return Err(invalid!("a texture cannot be {width}x{height}"));
    }
    Ok(())
}

fn quadrants([width, height]: [u32; 2], format: Format) -> Result<Image> {
    check_size([width, height], format)?;
    let quadrant =
        |[x, y, _]: [u32; 3]| usize::from(x >= width / 2) + 2 * usize::from(y >= height / 2);
    Ok(texture(vec![Pixels::from_fn(
        format,
        [width, height],
        |at| RED_GREEN_BLUE_WHITE[quadrant(at)],
    )]))
}

fn texture(levels: Vec<Pixels>) -> Image {
    Image {
        size: levels[0].size[..2].to_vec(),
        format: Some(levels[0].format),
        kind: Some(ImageKind::D2),
        levels: Some(levels.len() as u32),
        contents: ImageContents::Levels(levels),
        ..Image::default()
    }
}

/// Applies `texparameter 2D name values`.
pub fn set_parameter(sampling: &mut Sampling, name: &str, values: &[&str]) -> Result<()> {
    match (name, values) {
        ("wrap_s", [mode]) => sampling.wrap[0] = mode.parse()?,
        ("wrap_t", [mode]) => sampling.wrap[1] = mode.parse()?,
        ("wrap_r", [mode]) => sampling.wrap[2] = mode.parse()?,
        ("border_color", [_, _, _, _]) => {
            sampling.border = complete(&floats(values)?.colour().unwrap_or_default())
                .map(|channel| channel as f32);
        }
        _ => return Err(invalid!("the texture parameter `{name}` is not understood")),
    }
    Ok(())
}
