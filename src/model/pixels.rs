//! Texels in memory.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::words::{dimensions, tuple};
use super::{Class, Format, Result, invalid};

/// Bytes that are cheap to share: a vector, or memory that the driver mapped.
#[derive(Clone)]
pub struct Bytes(pub Arc<dyn AsRef<[u8]> + Send + Sync>);

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Arc::new(bytes))
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} bytes", self.len())
    }
}

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_bytes::ByteBuf::deserialize(deserializer).map(|bytes| bytes.into_vec().into())
    }
}

/// A box of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub start: [u32; 3],
    pub size: [u32; 3],
}

impl Region {
    pub fn whole(size: [u32; 3]) -> Self {
        Self { start: [0; 3], size }
    }

    pub fn texel(start: [u32; 3]) -> Self {
        Self { start, size: [1; 3] }
    }

    pub fn count(self) -> usize {
        self.size.iter().map(|&side| side as usize).product()
    }

    pub fn union(self, other: Self) -> Self {
        let start: [u32; 3] = std::array::from_fn(|i| self.start[i].min(other.start[i]));
        let end = |region: Self, i: usize| region.start[i] + region.size[i];
        Self { start, size: std::array::from_fn(|i| end(self, i).max(end(other, i)) - start[i]) }
    }

    pub fn check_within(self, size: [u32; 3]) -> Result<()> {
        let fits = |i: usize| self.size[i] > 0 && u64::from(self.start[i]) + u64::from(self.size[i]) <= size[i].into();
        match (0..3).all(fits) {
            true => Ok(()),
            false => Err(invalid!("{self} is empty or lies outside the image, which is {}", dimensions(size))),
        }
    }

    /// The first texel of row `index`, counting rows through all slices.
    pub fn row(self, index: usize) -> [u32; 3] {
        let height = self.size[1] as usize;
        [self.start[0], self.start[1] + (index % height) as u32, self.start[2] + (index / height) as u32]
    }

    pub fn rows(self) -> usize {
        self.size[1] as usize * self.size[2] as usize
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let axes = if self.start[2] > 0 || self.size[2] > 1 { 3 } else { 2 };
        let spans = (0..axes).map(|i| match self.size[i] {
            0 | 1 => format!("{} = {}", &"xyz"[i..=i], self.start[i]),
            size => {
                format!("{} = {}..={}", &"xyz"[i..=i], self.start[i], u64::from(self.start[i]) + u64::from(size) - 1)
            }
        });
        f.write_str(&super::words::joined(spans, ", "))
    }
}

/// The position of texel `at` in an image of `size`.
pub fn linear(size: [u32; 3], at: [u32; 3]) -> usize {
    (at[2] as usize * size[1] as usize + at[1] as usize) * size[0] as usize + at[0] as usize
}

/// The inverse of [`linear`].
pub fn coordinates(size: [u32; 3], index: usize) -> [u32; 3] {
    let [width, height] = [size[0], size[1]].map(|side| side.max(1) as usize);
    [index % width, index / width % height, index / width / height].map(|part| part as u32)
}

/// `(x, y)`, with z only in an image that has depth.
pub fn show_coordinates(size: [u32; 3], at: [u32; 3]) -> String {
    tuple(&at[..if size[2] > 1 { 3 } else { 2 }])
}

/// One level of an image, read back. Coordinates are the shader's: row 0 comes first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pixels {
    pub(crate) format: Format,
    pub(crate) size: [u32; 3],
    pub(crate) bytes: Bytes,
}

impl Pixels {
    /// Makes texels on the CPU from a colour for each `[x, y, z]`, as a shader would store it.
    pub fn from_fn<const N: usize>(
        format: Format,
        size: [u32; N],
        colour: impl Fn([u32; 3]) -> [f64; 4] + Sync,
    ) -> Self {
        let size = super::image::padded(&size);
        let mut bytes = vec![0; Region::whole(size).count() * format.texel_bytes()];
        let texels = bytes.par_chunks_mut(format.texel_bytes()).with_min_len(1 << 14).enumerate();
        texels.for_each(|(index, texel)| format.store(colour(coordinates(size, index)), texel));
        Self { format, size, bytes: bytes.into() }
    }

    /// The format of the stored bytes.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Width, height and depth. Layers and cube faces count as depth.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The stored bytes, with no padding between rows.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The stored bytes as a vector of plain values, such as `[u8; 4]` or `f32`.
    pub fn to_vec<T: bytemuck::Pod>(&self) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&self.bytes)
    }

    /// The colour that a shader would load at `[x, y]` or `[x, y, z]`, or `None` outside the image.
    pub fn get<const N: usize>(&self, at: [u32; N]) -> Option<[f64; 4]> {
        let at = std::array::from_fn(|i| at.get(i).copied().unwrap_or(0));
        (0..3).all(|i| at[i] < self.size[i]).then(|| self.load(at))
    }

    pub(crate) fn load(&self, at: [u32; 3]) -> [f64; 4] {
        self.format.load(self.run(at, 1))
    }

    /// The bytes of `len` texels from `at` on.
    pub(crate) fn run(&self, at: [u32; 3], len: usize) -> &[u8] {
        let texel = self.format.texel_bytes();
        &self.bytes[linear(self.size, at) * texel..][..len * texel]
    }

    pub(crate) fn crop(&self, region: Region) -> Self {
        if region.size == self.size {
            return self.clone();
        }
        let rows: Vec<&[u8]> =
            (0..region.rows()).map(|row| self.run(region.row(row), region.size[0] as usize)).collect();
        Self { format: self.format, size: region.size, bytes: rows.concat().into() }
    }

    /// The nearest texels in another format.
    pub(crate) fn convert(&self, format: Format) -> Self {
        if format == self.format { self.clone() } else { Self::from_fn(format, self.size, |at| self.load(at)) }
    }
}

/// A texel as it is stored: steps for normalised formats, values for the rest.
pub fn show_stored(format: Format, texel: &[u8]) -> String {
    let raw = format.unpack(texel);
    tuple((0..format.channels()).map(|c| match format.class() {
        Class::Float => format!("{:?}", format.channel(c).load(raw[c]) as f32),
        _ => format.channel(c).rank(raw[c]).to_string(),
    }))
}
