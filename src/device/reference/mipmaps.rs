//! `glGenerateMipmap`. GL recommends a box filter, and leaves the rest open.
//!
//! Each texel is a linear sample of the level above at its own centre, as drivers make it. For an
//! even size that is the box filter.

use super::machine::kernels::from_srgb;
use crate::model::{Pixels, SampledFormat, Shape};

/// Makes `level` from the one above it.
pub fn halve(above: &Pixels, shape: &Shape, level: u32) -> Pixels {
    let size = shape.level_size(level);
    let is_srgb = shape.sampled.is_some_and(SampledFormat::is_srgb);
    let convert = |mut colour: [f64; 4], of_channel: fn(f64) -> f64| {
        if is_srgb {
            colour[..3]
                .iter_mut()
                .for_each(|channel| *channel = of_channel(*channel));
        }
        colour
    };
    Pixels::from_fn(shape.format, size, |at| {
        // Along each axis: the two texels around the centre, with their weights.
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let scale = f64::from(above.size[axis]) / f64::from(size[axis]);
            let centre = (f64::from(at[axis]) + 0.5) * scale - 0.5;
            [
                (centre.floor() as u32, 1.0 - centre.fract()),
                (centre.ceil() as u32, centre.fract()),
            ]
        });
        let mut sum = [0.0; 4];
        for corner in 0..8 {
            let taps = [xs[corner & 1], ys[corner >> 1 & 1], zs[corner >> 2]];
            let weight: f64 = taps.iter().map(|(_, weight)| weight).product();
            if weight > 0.0 {
                let colour = convert(above.load(taps.map(|(texel, _)| texel)), from_srgb);
                (0..4).for_each(|channel| sum[channel] += weight * colour[channel]);
            }
        }
        convert(sum, to_srgb)
    })
}

fn to_srgb(linear: f64) -> f64 {
    match linear <= 0.003_130_8 {
        true => 12.92 * linear,
        false => 1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055,
    }
}
