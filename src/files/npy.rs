//! NumPy's `.npy` arrays.

use std::path::Path;

use half::f16;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::unreadable;
use crate::model::format::complete;
use crate::model::packing::checked_size;
use crate::model::region::{coordinates, linear};
use crate::model::words::{dimensions, tuple};
use crate::model::{Class, Format, Pixels, Region, Result, Scalar, Value, failed, invalid};

/// An array's element type: a class other than the normalised ones, and its bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element(pub Class, pub usize);

impl From<Scalar> for Element {
    fn from(scalar: Scalar) -> Self {
        let class = match scalar {
            Scalar::Float | Scalar::Double => Class::Float,
            Scalar::Int | Scalar::Int64 => Class::Sint,
            Scalar::Bool | Scalar::Uint | Scalar::Uint64 => Class::Uint,
        };
        Self(class, scalar.bytes())
    }
}

/// An array in C order, little-endian.
pub struct Array {
    pub shape: Vec<usize>,
    pub element: Element,
    pub bytes: Vec<u8>,
}

impl Array {
    pub fn read(path: &Path) -> Result<Self> {
        Self::decode(&super::read(path)?).map_err(|reason| unreadable(path, reason))
    }

    fn decode(mut file: &[u8]) -> Result<Self, String> {
        let header = NpyHeader::from_reader(&mut file)
            .map_err(|error| format!("it is not a valid .npy file ({error})"))?;
        let unsupported = || {
            format!(
                "its dtype {} is not a plain integer or float type",
                header.dtype().descr()
            )
        };
        let DType::Plain(dtype) = header.dtype() else {
            return Err(unsupported());
        };
        let element = match (dtype.type_char(), dtype.size_field() as usize) {
            (TypeChar::Float, bytes @ (2 | 4 | 8)) => Element(Class::Float, bytes),
            (TypeChar::Int, bytes @ (1 | 2 | 4 | 8)) => Element(Class::Sint, bytes),
            (TypeChar::Uint | TypeChar::Bool, bytes @ (1 | 2 | 4 | 8)) => {
                Element(Class::Uint, bytes)
            }
            _ => return Err(unsupported()),
        };
        let shape: Vec<usize> = header.shape().iter().map(|&side| side as usize).collect();
        let size = shape
            .iter()
            .try_fold(element.1, |size, &side| size.checked_mul(side));
        let data = size
            .and_then(|size| file.get(..size))
            .ok_or("it ends before its data does")?;
        let mut bytes = match header.order() {
            Order::C => data.to_vec(),
            Order::Fortran => transposed(data, &shape, header.strides(), element.1),
        };
        if dtype.endianness() == Endianness::Big {
            bytes.chunks_mut(element.1).for_each(<[u8]>::reverse);
        }
        Ok(Self {
            shape,
            element,
            bytes,
        })
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let letter = match self.element.0 {
            Class::Float => 'f',
            Class::Sint | Class::Snorm => 'i',
            Class::Uint | Class::Unorm => 'u',
        };
        let order = if self.element.1 == 1 { '|' } else { '<' };
        let dtype = format!("{order}{letter}{}", self.element.1)
            .parse()
            .map_err(|error| failed!("{error}"))?;
        let shape: Vec<u64> = self.shape.iter().map(|&side| side as u64).collect();
        let options = WriteOptions::new_header_only()
            .dtype(DType::Plain(dtype))
            .shape(&shape);
        let mut file = options
            .writer(Vec::new())
            .write_header_only()
            .map_err(|error| failed!("{error}"))?;
        file.extend_from_slice(&self.bytes);
        Ok(file)
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.element.1
    }

    pub fn get(&self, index: usize) -> Value {
        let Element(class, bytes) = self.element;
        let mut word = [0; 8];
        word[..bytes].copy_from_slice(&self.bytes[index * bytes..][..bytes]);
        let (bits, spare) = (u64::from_le_bytes(word), 64 - 8 * bytes);
        match (class, bytes) {
            (Class::Float, 2) => f16::from_bits(bits as u16).to_f64().into(),
            (Class::Float, 4) => Scalar::Float.decode(bits),
            (Class::Float, _) => Scalar::Double.decode(bits),
            (Class::Sint, _) => ((bits << spare) as i64 >> spare).into(),
            _ => bits.into(),
        }
    }

    /// Stored values as `[z][y][x][channel]`, with no z where there is one slice. Packed formats are widened.
    pub fn from_pixels(pixels: &Pixels) -> Self {
        let wide = match pixels.format {
            Format::Rgb10A2ui => pixels.convert(Format::Rgba16ui),
            format if format.is_packed() => pixels.convert(Format::Rgba32f),
            _ => pixels.clone(),
        };
        let (channels, width) = (pixels.format.channels(), wide.format.bits()[0] as usize / 8);
        let bytes = match channels == wide.format.channels() {
            true => wide.bytes.to_vec(),
            false => wide
                .bytes
                .chunks(4 * width)
                .flat_map(|texel| &texel[..channels * width])
                .copied()
                .collect(),
        };
        let [x, y, z] = pixels.size.map(|side| side as usize);
        let shape = if z > 1 {
            vec![z, y, x, channels]
        } else {
            vec![y, x, channels]
        };
        Self {
            shape,
            element: Element(wide.format.class(), width),
            bytes,
        }
    }

    /// The format that holds this array as it is, for an image that nothing else gives one.
    pub fn natural_format(&self, scalar: Scalar, axes: usize) -> Format {
        let channels = if self.shape.len() > axes {
            self.shape[self.shape.len() - 1]
        } else {
            1
        };
        let bits = (8 * self.element.1 as u32).min(32);
        let (class, bits) = match (scalar, self.element.0) {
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

    /// The image size and channel count that the shape stands for, in an image of `axes` axes.
    fn extent(&self, axes: usize, format: Format) -> Result<([u32; 3], usize)> {
        let last = self.shape.last().copied().unwrap_or(0);
        let flat = self.shape.len() == axes && axes > 1 && format.channels() > 1;
        let has_channels = self.shape.len() > axes || (flat && last <= 4);
        let (sides, channels) = if has_channels {
            (&self.shape[..self.shape.len() - 1], last)
        } else {
            (&*self.shape, 1)
        };
        if sides.len() > 3
            || !(1..=4).contains(&channels)
            || sides.iter().any(|&side| side > u32::MAX as usize)
        {
            return Err(invalid!(
                "its shape {} is not [z][y][x][channel]",
                tuple(&self.shape)
            ));
        }
        Ok((
            std::array::from_fn(|i| sides.iter().rev().nth(i).map_or(1, |&side| side as u32)),
            channels,
        ))
    }

    /// Texels of `format`. Floats are loaded values; integers are stored steps or integer values.
    pub fn to_pixels(&self, format: Format, axes: usize) -> Result<Pixels> {
        let (size, channels) = self.extent(axes, format)?;
        if channels < format.channels() && (channels, format.channels()) != (3, 4) {
            return Err(invalid!(
                "it has {channels} of the {} channels of {format}",
                format.channels()
            ));
        }
        checked_size(Region::whole(size).count() * format.texel_bytes())?;
        let shared = channels.min(format.channels());
        let colour = |at| {
            let mut colour = [0.0; 4];
            for (c, value) in colour.iter_mut().enumerate().take(shared) {
                *value = self
                    .get(linear(size, at) * channels + c)
                    .number()
                    .unwrap_or(0.0)
                    / self.scale(format, c);
            }
            complete(&colour[..shared])
        };
        let holds = |c: usize, value: f64| {
            let (channel, (low, high)) = (format.channel(c), format.channel(c).range());
            let slack = if format.is_integer() {
                0.0
            } else {
                1.01 / channel.scale()
            };
            (low - slack..=high + slack).contains(&value)
                && (!format.is_integer() || value.fract() == 0.0)
        };
        if format.class() != Class::Float {
            let mut texels = (0..Region::whole(size).count()).map(|index| coordinates(size, index));
            if let Some(at) = texels.find(|&at| {
                colour(at)
                    .iter()
                    .enumerate()
                    .take(shared)
                    .any(|(c, &v)| !holds(c, v))
            }) {
                let stored = (0..channels).map(|c| self.get(linear(size, at) * channels + c));
                return Err(invalid!(
                    "{format} cannot hold {} at {} of its {}",
                    tuple(stored),
                    tuple(at),
                    dimensions(size)
                ));
            }
        }
        Ok(Pixels::from_fn(format, size, colour))
    }

    /// What an element is divided by to give the value that a shader loads.
    fn scale(&self, format: Format, channel: usize) -> f64 {
        if self.element.0 == Class::Float {
            1.0
        } else {
            format.channel(channel).scale()
        }
    }
}

fn transposed(data: &[u8], shape: &[usize], strides: &[u64], width: usize) -> Vec<u8> {
    let source = |mut index: usize| {
        let offset = |(side, stride): (&usize, &u64)| {
            let along = index % side;
            index /= side;
            along * *stride as usize
        };
        shape.iter().zip(strides).rev().map(offset).sum::<usize>()
    };
    (0..data.len() / width)
        .flat_map(|index| &data[source(index) * width..][..width])
        .copied()
        .collect()
}
