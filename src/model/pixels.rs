//! Texels in memory, exactly as the device stores them: x fastest, then y, then z, with no padding.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::region::{coordinates, linear, padded};
use super::words::tuple;
use super::{Bytes, Format, Region};

/// Fewer texels than this are not worth another thread.
const TEXELS_PER_TASK: usize = 1 << 14;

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
        let size = padded(&size);
        let mut bytes = vec![0; Region::whole(size).count() * format.texel_bytes()];
        let texels = bytes
            .par_chunks_mut(format.texel_bytes())
            .with_min_len(TEXELS_PER_TASK)
            .enumerate();
        texels.for_each(|(index, texel)| format.store(colour(coordinates(size, index)), texel));
        Self {
            format,
            size,
            bytes: bytes.into(),
        }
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

    /// The colour that a shader would load at `[x, y]` or `[x, y, z]`, or `None` outside.
    pub fn get<const N: usize>(&self, at: [u32; N]) -> Option<[f64; 4]> {
        let at = std::array::from_fn(|i| at.get(i).copied().unwrap_or(0));
        (0..3).all(|i| at[i] < self.size[i]).then(|| self.load(at))
    }

    /// The colour at `at`, which must lie within it.
    pub(crate) fn load(&self, at: [u32; 3]) -> [f64; 4] {
        self.format.load(self.run(at, 1))
    }

    /// The bytes of `len` texels from `at` on.
    pub(crate) fn run(&self, at: [u32; 3], len: usize) -> &[u8] {
        let texel = self.format.texel_bytes();
        &self.bytes[linear(self.size, at) * texel..][..len * texel]
    }

    /// The texels of `region`, which must lie within it.
    pub(crate) fn crop(&self, region: Region) -> Self {
        if region.size == self.size {
            return self.clone();
        }
        let rows: Vec<&[u8]> = (0..region.rows())
            .map(|row| self.run(region.row(row), region.size[0] as usize))
            .collect();
        Self {
            format: self.format,
            size: region.size,
            bytes: rows.concat().into(),
        }
    }

    /// The nearest texels in another format.
    pub(crate) fn convert(&self, format: Format) -> Self {
        if format == self.format {
            self.clone()
        } else {
            Self::from_fn(format, self.size, |at| self.load(at))
        }
    }
}

/// A texel as it is stored: steps for normalised formats, values for the rest.
pub fn show_stored(format: Format, texel: &[u8]) -> String {
    let raw = format.unpack(texel);
    tuple((0..format.channels()).map(|c| format.channel(c).show(raw[c])))
}
