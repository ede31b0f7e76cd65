//! NumPy's `.npy` files, as arrays of plain numbers. `npy_image` gives them a meaning as texels.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use half::f16;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};

use super::disk::{self, unreadable};
use super::paths::extension;
use crate::model::packing::checked_size;
use crate::model::{Class, Result, Scalar, Value, failed};

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element {
    /// Never a normalised one.
    pub class: Class,
    pub bytes: usize,
}

impl Element {
    pub fn new(class: Class, bytes: usize) -> Self {
        Self { class, bytes }
    }

    fn from_dtype(dtype: &TypeStr) -> Option<Self> {
        let bytes = dtype.size_field() as usize;
        let class = match (dtype.type_char(), bytes) {
            (TypeChar::Float, 2 | 4 | 8) => Class::Float,
            (TypeChar::Int, 1 | 2 | 4 | 8) => Class::Sint,
            (TypeChar::Uint | TypeChar::Bool, 1 | 2 | 4 | 8) => Class::Uint,
            _ => return None,
        };
        Some(Self { class, bytes })
    }

    /// NumPy's name for it, such as `<f4`.
    fn dtype(self) -> String {
        let order = if self.bytes == 1 { '|' } else { '<' };
        let letter = match self.class {
            Class::Float => 'f',
            Class::Sint | Class::Snorm => 'i',
            Class::Uint | Class::Unorm => 'u',
        };
        format!("{order}{letter}{}", self.bytes)
    }
}

impl From<Scalar> for Element {
    fn from(scalar: Scalar) -> Self {
        let class = match scalar {
            Scalar::Float | Scalar::Double => Class::Float,
            Scalar::Int | Scalar::Int64 => Class::Sint,
            Scalar::Bool | Scalar::Uint | Scalar::Uint64 => Class::Uint,
        };
        Self::new(class, scalar.bytes())
    }
}

/// An array in C order and little-endian, whatever its file was.
pub struct Array {
    pub shape: Vec<usize>,
    pub element: Element,
    pub bytes: Vec<u8>,
}

impl Array {
    pub fn read(path: &Path) -> Result<Self> {
        checked_size(Self::data_len(path).unwrap_or(0))
            .map_err(|error| error.about(path.display()))?;
        Self::decode(disk::read(path)?).map_err(|reason| unreadable(path, reason))
    }

    /// The bytes of data in a file, as far as that is known without reading them.
    pub fn data_len(path: &Path) -> Option<u64> {
        let len = path.metadata().ok().filter(|found| found.is_file())?.len();
        let header = NpyHeader::from_reader(BufReader::new(File::open(path).ok()?)).ok()?;
        let element = header.dtype().num_bytes()? as u64;
        Some(
            header
                .shape()
                .iter()
                .copied()
                .fold(element, u64::saturating_mul)
                .min(len),
        )
    }

    fn decode(mut whole: Vec<u8>) -> Result<Self, String> {
        let mut file = &whole[..];
        let header = NpyHeader::from_reader(&mut file)
            .map_err(|error| format!("it is not a valid .npy file ({error})"))?;
        let unsupported = || {
            let dtype = header.dtype().descr();
            format!("its dtype {dtype} is not a plain integer or float type")
        };
        let DType::Plain(dtype) = header.dtype() else {
            return Err(unsupported());
        };
        let element = Element::from_dtype(&dtype).ok_or_else(unsupported)?;

        let shape: Vec<usize> = header.shape().iter().map(|&side| side as usize).collect();
        let size = shape
            .iter()
            .copied()
            .try_fold(element.bytes, usize::checked_mul);
        let Some(data) = size.and_then(|size| file.get(..size)) else {
            return Err("it ends before its data does".to_owned());
        };
        let mut bytes = match header.order() {
            // It may be too large to hold twice.
            Order::C => {
                let (start, len) = (whole.len() - file.len(), data.len());
                whole.drain(..start);
                whole.truncate(len);
                whole
            }
            Order::Fortran => in_c_order(data, &shape, header.strides(), element.bytes),
        };
        if dtype.endianness() == Endianness::Big {
            bytes.chunks_mut(element.bytes).for_each(<[u8]>::reverse);
        }
        Ok(Self {
            shape,
            element,
            bytes,
        })
    }

    /// The bytes of its file.
    pub fn encode(&self) -> Result<Vec<u8>> {
        let dtype = self
            .element
            .dtype()
            .parse()
            .map_err(|error| failed!("{error}"))?;
        let shape: Vec<u64> = self.shape.iter().map(|&side| side as u64).collect();
        let header = WriteOptions::new_header_only()
            .dtype(DType::Plain(dtype))
            .shape(&shape)
            .writer(Vec::new())
            .write_header_only();
        let mut file = header.map_err(|error| failed!("{error}"))?;
        file.extend_from_slice(&self.bytes);
        Ok(file)
    }

    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.element.bytes
    }

    /// One element, counted through all axes.
    pub fn get(&self, index: usize) -> Value {
        let Element { class, bytes } = self.element;
        let mut word = [0; 8];
        word[..bytes].copy_from_slice(&self.bytes[index * bytes..][..bytes]);
        let bits = u64::from_le_bytes(word);
        let unused_bits = 64 - 8 * bytes;
        match (class, bytes) {
            (Class::Float, 2) => f16::from_bits(bits as u16).to_f64().into(),
            (Class::Float, 4) => Scalar::Float.decode(bits),
            (Class::Float, _) => Scalar::Double.decode(bits),
            (Class::Sint, _) => ((bits << unused_bits) as i64 >> unused_bits).into(),
            _ => bits.into(),
        }
    }
}

/// Reorders elements of `width` bytes that lie `strides` elements apart along each axis.
fn in_c_order(data: &[u8], shape: &[usize], strides: &[u64], width: usize) -> Vec<u8> {
    let mut ordered = Vec::with_capacity(data.len());
    for index in 0..data.len() / width {
        let (mut rest, mut source) = (index, 0);
        for (&side, &stride) in shape.iter().zip(strides).rev() {
            source += rest % side * stride as usize;
            rest /= side;
        }
        ordered.extend_from_slice(&data[source * width..][..width]);
    }
    ordered
}

/// The bytes that a file gives a buffer: its own, or the data of a `.npy` file.
pub fn buffer_bytes(path: &Path) -> Result<Vec<u8>> {
    match &*extension(path) {
        "npy" => Ok(Array::read(path)?.bytes),
        _ => disk::read_raw(path),
    }
}

/// How many those are, as far as that is known without reading them.
pub fn buffer_len(path: &Path) -> Option<u64> {
    match &*extension(path) {
        "npy" => Array::data_len(path),
        _ => Some(path.metadata().ok().filter(|found| found.is_file())?.len()),
    }
}
