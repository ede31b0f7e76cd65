//! An image as a `.npy` array, indexed `[z][y][x][channel]`.
//!
//! An array of floats holds the values that a shader loads. One of integers holds stored steps, or
//! the values of an integer format.

use super::npy::{Array, Element};
use crate::model::format::complete;
use crate::model::packing::checked_size;
use crate::model::region::{coordinates, linear};
use crate::model::words::{dimensions, tuple};
use crate::model::{Class, Format, Pixels, Region, Result, Scalar, invalid};

/// There is no z where there is one slice.
fn shape_of(size: [u32; 3], channels: usize) -> Vec<usize> {
    let [x, y, z] = size.map(|side| side as usize);
    if z > 1 {
        vec![z, y, x, channels]
    } else {
        vec![y, x, channels]
    }
}

/// The element that holds one channel of a format that is not packed.
fn element_of(format: Format) -> Element {
    let class = match format.class() {
        Class::Unorm => Class::Uint,
        Class::Snorm => Class::Sint,
        class => class,
    };
    Element::new(class, format.bits()[0] as usize / 8)
}

/// Whether the array's bytes are already those of an image of this format and size.
pub fn is_stored_form(array: &Array, format: Format, size: [u32; 3]) -> bool {
    !format.is_packed()
        && array.element == element_of(format)
        && array.shape == shape_of(size, format.channels())
}

impl Array {
    /// The stored values. Packed formats are widened.
    pub fn from_pixels(pixels: &Pixels) -> Self {
        let wide = match pixels.format {
            Format::Rgb10A2ui => pixels.convert(Format::Rgba16ui),
            format if format.is_packed() => pixels.convert(Format::Rgba32f),
            _ => pixels.clone(),
        };
        let (element, channels) = (element_of(wide.format), pixels.format.channels());
        let bytes = if channels == wide.format.channels() {
            wide.bytes.to_vec()
        } else {
            let texels = wide.bytes.chunks(wide.format.texel_bytes());
            let kept = texels.flat_map(|texel| &texel[..channels * element.bytes]);
            kept.copied().collect()
        };
        Self {
            shape: shape_of(pixels.size, channels),
            element,
            bytes,
        }
    }

    /// The format that holds this array as it is, for an image that nothing else gives one.
    pub fn natural_format(&self, scalar: Scalar, axes: usize) -> Format {
        let channels = match self.shape.last() {
            Some(&last) if self.shape.len() > axes => last,
            _ => 1,
        };
        let bits = (8 * self.element.bytes as u32).min(32);
        let (class, bits) = match (scalar, self.element.class) {
            (Scalar::Uint, _) => (Class::Uint, bits),
            (Scalar::Int, _) => (Class::Sint, bits),
            (_, Class::Uint) if bits < 32 => (Class::Unorm, bits),
            (_, Class::Sint) if bits < 32 => (Class::Snorm, bits),
            _ => (Class::Float, bits.max(16)),
        };
        Format::with(class, bits, channels)
            .or(Format::with(class, bits, 4))
            .unwrap_or(Format::Rgba32f)
    }

    /// Texels of `format`, for an image of `axes` axes. A value that it cannot hold is refused.
    pub fn to_pixels(&self, format: Format, axes: usize) -> Result<Pixels> {
        let texels = Texels::of(self, format, axes)?;
        let (channels, wanted) = (texels.channels, format.channels());
        // Only alpha may be left out.
        if channels < wanted && (channels, wanted) != (3, 4) {
            return Err(invalid!(
                "it has {channels} of the {wanted} channels of {format}"
            ));
        }
        checked_size(Region::whole(texels.size).count() * format.texel_bytes())?;
        if format.class() != Class::Float {
            texels.check_held()?;
        }
        Ok(Pixels::from_fn(format, texels.size, |at| texels.colour(at)))
    }
}

/// An array, seen as an image that is to have `format`.
struct Texels<'a> {
    array: &'a Array,
    size: [u32; 3],
    /// Those of the array.
    channels: usize,
    format: Format,
}

impl<'a> Texels<'a> {
    fn of(array: &'a Array, format: Format, axes: usize) -> Result<Self> {
        let shape = &array.shape[..];
        // A short last axis may be the channels of an image whose height of 1 is left out.
        let may_be_one_row = shape.len() == axes && axes > 1 && format.channels() > 1;
        let (sides, channels) = match shape.split_last() {
            Some((&last, sides)) if shape.len() > axes || (may_be_one_row && last <= 4) => {
                (sides, last)
            }
            _ => (shape, 1),
        };
        let is_too_long = |&side: &usize| side > u32::MAX as usize;
        if sides.len() > 3 || !(1..=4).contains(&channels) || sides.iter().any(is_too_long) {
            return Err(invalid!(
                "its shape {} is not [z][y][x][channel]",
                tuple(shape)
            ));
        }
        let side = |axis| sides.iter().rev().nth(axis).map_or(1, |&side| side as u32);
        Ok(Self {
            array,
            size: std::array::from_fn(side),
            channels,
            format,
        })
    }

    fn shared_channels(&self) -> usize {
        self.channels.min(self.format.channels())
    }

    /// The index of the first element of the texel at `at`.
    fn start(&self, at: [u32; 3]) -> usize {
        linear(self.size, at) * self.channels
    }

    /// As a shader would load it.
    fn colour(&self, at: [u32; 3]) -> [f64; 4] {
        let mut colour = complete(&[]);
        for (channel, value) in colour.iter_mut().enumerate().take(self.shared_channels()) {
            *value = self
                .array
                .get(self.start(at) + channel)
                .number()
                .unwrap_or(0.0);
            if self.array.element.class != Class::Float {
                *value /= self.format.channel(channel).scale();
            }
        }
        colour
    }

    fn check_held(&self) -> Result<()> {
        let is_held = |at| {
            let colour = self.colour(at);
            (0..self.shared_channels()).all(|channel| holds(self.format, channel, colour[channel]))
        };
        let mut all = (0..Region::whole(self.size).count()).map(|at| coordinates(self.size, at));
        let Some(at) = all.find(|&at| !is_held(at)) else {
            return Ok(());
        };
        let given = (0..self.channels).map(|channel| self.array.get(self.start(at) + channel));
        let (format, size) = (self.format, dimensions(self.size));
        Err(invalid!(
            "{format} cannot hold {} at {} of its {size}",
            tuple(given),
            tuple(at)
        ))
    }
}

/// A normalised value may lie one step outside the range, as the lowest signed code does.
fn holds(format: Format, channel: usize, value: f64) -> bool {
    let channel = format.channel(channel);
    let (low, high) = channel.range();
    if format.is_integer() {
        return (low..=high).contains(&value) && value.fract() == 0.0;
    }
    let step = 1.01 / channel.scale();
    (low - step..=high + step).contains(&value)
}
