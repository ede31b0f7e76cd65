//! What resources hold at the start. The pattern and the generator are part of the case format.

use std::path::Path;

use crate::files::npy::{self, Array};
use crate::files::{self, picture};
use crate::model::format::complete;
use crate::model::packing::checked_size;
use crate::model::region::linear;
use crate::model::words::{dimensions, thousands};
use crate::model::{
    Buffer, BufferContents, Bytes, Class, Format, Layout, Origin, Pixels, Result, Scalar, Shape,
    Value, invalid,
};

/// Output `index`, from 0, of SplitMix64 started at `seed`.
fn noise(seed: u64, index: usize) -> u64 {
    let mut state = seed.wrapping_add((index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    state = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    state = (state ^ state >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ state >> 31
}

/// The top 24 bits, as a float from 0 up to 1.
fn fraction(noise: u64) -> f64 {
    (noise >> 40) as f64 / f64::from(1 << 24)
}

/// One output for each channel of each texel: its top bits as the stored ones, or a fraction for
/// floats.
pub fn random_pixels(format: Format, size: [u32; 3], seed: u64) -> Pixels {
    Pixels::from_fn(format, size, |at| {
        std::array::from_fn(|c| {
            let (noise, channel) = (
                noise(seed, linear(size, at) * format.channels() + c),
                format.channel(c.min(format.channels() - 1)),
            );
            if channel.class == Class::Float {
                fraction(noise)
            } else {
                channel.load((noise >> (64 - channel.bits)) as u32)
            }
        })
    })
}

/// Red rises along x and green along y; blue is a checkerboard of 16-texel squares that shifts with
/// z.
pub fn pattern(format: Format, size: [u32; 3]) -> Pixels {
    Pixels::from_fn(format, size, |[x, y, z]| {
        let ramp = |at: u32, side: u32| (f64::from(at) + 0.5) / f64::from(side);
        let colour = [
            ramp(x, size[0]),
            ramp(y, size[1]),
            f64::from((x / 16 + y / 16 + z) % 2),
            1.0,
        ];
        if format.is_integer() {
            colour.map(|channel| (channel * 127.0).round())
        } else {
            colour
        }
    })
}

/// The stored texel of a colour that the format can hold.
pub fn texel(format: Format, colour: &Value) -> Result<Vec<u8>> {
    let given = complete(
        &colour
            .colour()
            .ok_or_else(|| invalid!("{colour} is not a colour: one to four numbers"))?,
    );
    let holds = |c: usize| {
        let (low, high) = format.channel(c).range();
        format.class() == Class::Float
            || ((low..=high).contains(&given[c])
                && (!format.is_integer() || given[c].fract() == 0.0))
    };
    match (0..format.channels()).find(|&c| !holds(c)) {
        Some(c) => Err(invalid!(
            "{format} cannot hold {colour}: a shader loads {} to {} from it",
            format.channel(c).range().0,
            format.channel(c).range().1
        )),
        None => Ok(format.texel(given)),
    }
}

/// A file's texels, in `format` or else in the one nearest to the file's own.
pub fn load_image(
    path: &Path,
    format: Option<Format>,
    scalar: Scalar,
    axes: usize,
    origin: Origin,
) -> Result<Pixels> {
    let converted = if files::extension(path) == "npy" {
        let array = Array::read(path)?;
        array.to_pixels(
            format.unwrap_or_else(|| array.natural_format(scalar, axes)),
            axes,
        )
    } else {
        let pixels = picture::read(path, origin)?;
        let natural = || {
            if scalar == Scalar::Float {
                pixels.format
            } else {
                Array::from_pixels(&pixels).natural_format(scalar, 2)
            }
        };
        picture::fit(&pixels, format.unwrap_or_else(natural))
    };
    converted.map_err(|error| error.about(path.display()))
}

/// A block of `len` bytes with every scalar made by `bits`, and zero padding.
fn each_scalar(
    layout: &Layout,
    len: usize,
    mut bits: impl FnMut(Scalar) -> Option<u64>,
) -> Result<Vec<u8>, Scalar> {
    let (mut bytes, mut refused) = (vec![0; len], None);
    layout.for_each_scalar(0, len, &mut |offset, scalar| match bits(scalar) {
        Some(bits) => scalar.write(&mut bytes, offset, bits),
        None => refused = Some(scalar),
    });
    refused.map_or(Ok(bytes), Err)
}

pub fn filled(layout: &Layout, len: usize, value: &Value) -> Result<Vec<u8>> {
    match value {
        _ if value.number().is_some_and(|number| number.to_bits() == 0) => Ok(vec![0; len]),
        Value::Table(_) => layout.pack(value, 0).and_then(|mut bytes| {
            let fits = bytes.len() <= len;
            bytes.resize(len, 0);
            fits.then_some(bytes)
                .ok_or_else(|| invalid!("the values take more than its {len} bytes"))
        }),
        _ => each_scalar(layout, len, |scalar| scalar.encode(value))
            .map_err(|scalar| invalid!("it has {scalar} members, which cannot hold {value}")),
    }
}

/// One output for each scalar, in member order: a fraction for floats, the top bit for booleans,
/// else the top bits.
fn random_block(layout: &Layout, len: usize, seed: u64) -> Vec<u8> {
    let mut outputs = (0..).map(|index| noise(seed, index));
    let bits = |scalar: Scalar| match scalar {
        Scalar::Float | Scalar::Double => scalar.encode(&fraction(outputs.next()?).into()),
        Scalar::Bool => Some(outputs.next()? >> 63),
        _ => Some(outputs.next()? >> (64 - 8 * scalar.bytes())),
    };
    each_scalar(layout, len, bits).unwrap_or_default()
}

/// The bytes of a file, or the data of a `.npy` file.
pub fn load_bytes(path: &Path) -> Result<Bytes> {
    npy::buffer_bytes(path).map(Bytes::from)
}

/// Fails unless `blocks` are as many as a level of a compressed image has.
pub fn check_blocks(shape: &Shape, level: u32, blocks: &[u8]) -> Result<()> {
    match shape.compressed_bytes(level) {
        Some(wanted) if wanted == blocks.len() => Ok(()),
        Some(wanted) => Err(invalid!(
            "level {level} is {} of {}, which takes {} bytes of raw blocks with no header, not {}",
            dimensions(shape.level_size(level)),
            shape.internal_format(),
            thousands(wanted),
            thousands(blocks.len())
        )),
        None => Err(invalid!("only a compressed format takes blocks")),
    }
}

/// A buffer's length, and its bytes unless it is uninitialised.
pub fn block(spec: &Buffer, layout: &Layout) -> Result<(usize, Option<Bytes>)> {
    let len = || match (layout.tail(), spec.len) {
        _ if spec.size.is_some() => checked_size(spec.size.unwrap_or(0)),
        (Some(tail), None) => Err(invalid!(
            "it ends in the unsized array `{}`, so it needs `len` or contents",
            tail.name
        )),
        (_, len) => checked_size(layout.size(len.unwrap_or(0))),
    };
    let bytes: Bytes = match &spec.contents {
        BufferContents::Uninitialised => return Ok((len()?, None)),
        BufferContents::Values(values) if spec.size.is_some() => {
            filled(layout, len()?, values)?.into()
        }
        BufferContents::Values(values) => layout.pack(values, spec.len.unwrap_or(0))?.into(),
        BufferContents::Fill(value) => filled(layout, len()?, value)?.into(),
        BufferContents::Random(seed) => random_block(layout, len()?, *seed).into(),
        BufferContents::Bytes(bytes) => bytes.clone(),
        BufferContents::File(path) => load_bytes(path)?,
    };
    Ok((checked_size(bytes.len())?, Some(bytes)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_generator_is_splitmix64() {
        let outputs = [0, 1, 2].map(|index| super::noise(0, index));
        assert_eq!(
            outputs,
            [
                0xE220_A839_7B1D_CDAF,
                0x6E78_9E6A_A1B9_65F4,
                0x06C4_5D18_8009_454F
            ]
        );
    }
}
