//! Texels in the form that OpenGL ES takes them.
//!
//! Desktop GL converts any pixels to a texture's format. ES takes only the pairs of its table 8.2,
//! so three-channel and depth texels are converted here from the format that stands in for them.

use super::enums;
use crate::model::{SampledFormat, Shape};

/// The pixel format, the type and the bytes. `None` if the texels serve as they are.
pub(super) fn converted(shape: &Shape, texels: &[u8]) -> Option<((u32, u32), Vec<u8>)> {
    use glow::{DEPTH_COMPONENT, DEPTH_STENCIL};
    let depths = || texels.as_chunks().0.iter().map(|&d| f32::from_le_bytes(d));
    let scaled =
        |depth: f32, most: u32| (f64::from(depth.clamp(0.0, 1.0)) * f64::from(most)).round();
    let (transfer, words): (_, Vec<u32>) = match shape.sampled? {
        SampledFormat::Depth16 => {
            let shorts = depths().map(|depth| scaled(depth, 0xFFFF) as u16);
            let bytes = shorts.flat_map(u16::to_le_bytes).collect();
            return Some(((DEPTH_COMPONENT, glow::UNSIGNED_SHORT), bytes));
        }
        SampledFormat::Depth24 => {
            // The top byte comes again below, so the driver may round or cut the rest.
            let words = depths().map(|depth| scaled(depth, 0xFF_FFFF) as u32);
            let words = words.map(|depth| depth << 8 | depth >> 16);
            ((DEPTH_COMPONENT, glow::UNSIGNED_INT), words.collect())
        }
        SampledFormat::Depth24Stencil8 => {
            let words = depths().map(|depth| (scaled(depth, 0xFF_FFFF) as u32) << 8);
            ((DEPTH_STENCIL, glow::UNSIGNED_INT_24_8), words.collect())
        }
        SampledFormat::Depth32fStencil8 => {
            let words = depths().flat_map(|depth| [depth.to_bits(), 0]);
            let ty = glow::FLOAT_32_UNSIGNED_INT_24_8_REV;
            ((DEPTH_STENCIL, ty), words.collect())
        }
        format if format.has_three_channels() => return Some(without_alpha(shape, texels)),
        _ => return None,
    };
    Some((transfer, bytemuck::pod_collect_to_vec(&words)))
}

fn without_alpha(shape: &Shape, texels: &[u8]) -> ((u32, u32), Vec<u8>) {
    let (_, ty) = enums::transfer(shape.format);
    let format = match shape.format.is_integer() {
        true => glow::RGB_INTEGER,
        false => glow::RGB,
    };
    let size = shape.format.texel_bytes();
    let colours = texels.chunks(size).flat_map(|texel| &texel[..size / 4 * 3]);
    ((format, ty), colours.copied().collect())
}
