//! The rules of `glTextureView` (OpenGL 4.6, 8.18): which views an image can have.
//!
//! GL cuts a count that is too large down to what the image has. Here that is refused, since in a
//! case it can only be a mistake.

use crate::model::words::counted;
use crate::model::{ImageKind, Result, SettledView, Shape, TextureView, invalid};

/// `wanted` is the kind that the shader asks for, which serves if the view states none.
pub fn settle(view: &TextureView, image: Shape, wanted: Option<ImageKind>) -> Result<SettledView> {
    let wanted = wanted.filter(|&wanted| can_be_viewed_as(image.kind, wanted));
    let kind = view.kind.or(wanted).unwrap_or(image.kind);
    if !can_be_viewed_as(image.kind, kind) {
        return Err(invalid!("a {} image has no {kind} view", image.kind));
    }
    let own_format = image.internal_format();
    let format = view.format.unwrap_or(own_format);
    if !own_format.can_be_viewed_as(format) {
        return Err(invalid!(
            "GL cannot view {own_format} as {format}: their bits do not match"
        ));
    }
    let levels = count("level", view.level, view.levels, image.levels)?;
    let fixed_layers = match kind {
        ImageKind::Cube => Some(6),
        ImageKind::D1Array | ImageKind::D2Array | ImageKind::CubeArray => None,
        _ => Some(1),
    };
    let image_layers = SettledView::whole(image).layers();
    let layers = count(
        "layer",
        view.layer,
        view.layers.or(fixed_layers),
        image_layers,
    )?;

    let mut size = image.level_size(view.level);
    if kind != ImageKind::D3 {
        size[image.kind.layer_axis()] = layers;
    }
    if fixed_layers.is_some_and(|fixed| fixed != layers)
        || (kind.is_cube() && (size[0] != size[1] || !layers.is_multiple_of(6)))
    {
        let layers = counted(layers, "layer");
        return Err(invalid!(
            "a {kind} view cannot have {layers} of {}x{}",
            size[0],
            size[1]
        ));
    }
    let shape = Shape {
        kind,
        format: format.texels(),
        sampled: format.sampled(),
        size,
        levels,
    };
    Ok(SettledView {
        shape,
        level: view.level,
        layer: view.layer,
    })
}

/// Table 8.21.
fn can_be_viewed_as(image: ImageKind, view: ImageKind) -> bool {
    use ImageKind::*;
    match image {
        D1 | D1Array => matches!(view, D1 | D1Array),
        D2 => matches!(view, D2 | D2Array),
        D2Array | Cube | CubeArray => matches!(view, D2 | D2Array | Cube | CubeArray),
        D3 | Rectangle => view == image,
        Buffer => false,
    }
}

/// How many levels or layers the view has, from `first` on, of the image's `total`.
fn count(noun: &str, first: u32, given: Option<u32>, total: u32) -> Result<u32> {
    let left = total.saturating_sub(first);
    match given.unwrap_or(left.max(1)) {
        count if (1..=left).contains(&count) => Ok(count),
        count => Err(invalid!(
            "the view takes {} from {noun} {first} on, but the image has {}",
            counted(count, noun),
            counted(total, noun)
        )),
    }
}
