//! What an application does to its resources between dispatches: uploads and draws.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::words::named_enum;
use super::{Bytes, Pixels, Value};

named_enum! {
    /// The way by which an application reaches a resource. It decides which barrier is needed.
    #[derive(Default)]
    Via as "value of `via`" {
        /// : a call such as `glBufferSubData`, or a mapping that is not persistent.
        #[default]
        Call = "call",
        /// : a persistent mapping.
        Mapping = "mapping",
        /// : a persistent mapping with `GL_MAP_COHERENT_BIT`.
        CoherentMapping = "coherent_mapping",
        /// : a draw renders to the image, or captures vertices in the buffer.
        Draw = "draw",
    }
}

named_enum! {
    /// What a draw uses a resource for.
    DrawUse as "use in a draw" {
        Vertices = "vertices",
        Indices = "indices",
        Indirect = "indirect",
        Uniforms = "uniforms",
        Storage = "storage",
        Counters = "counters",
        Sampled = "sampled",
        Images = "images",
        Framebuffer = "framebuffer",
    }
}

impl DrawUse {
    /// Whether the resource is an image, and not a buffer.
    pub(crate) fn takes_an_image(self) -> bool {
        matches!(self, Self::Sampled | Self::Images | Self::Framebuffer)
    }
}

/// What is uploaded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum UploadData {
    /// Bytes of a buffer, or the blocks of a whole level of a compressed image.
    Bytes(Bytes),
    /// The same from a file, or else a picture or an array of texels.
    File(PathBuf),
    /// Some members of a block. The others keep their values.
    Values(Value),
    Pixels(Pixels),
}

/// New contents for part of a buffer or an image.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Upload {
    pub(crate) resource: String,
    pub(crate) data: UploadData,
    /// Where it starts in a buffer, in bytes.
    pub(crate) offset: usize,
    /// Where it starts in an image.
    pub(crate) level: u32,
    pub(crate) at: [u32; 3],
    pub(crate) via: Via,
}

impl Upload {
    pub(crate) fn new(resource: &str, data: UploadData) -> Self {
        Self {
            resource: resource.to_owned(),
            data,
            offset: 0,
            level: 0,
            at: [0; 3],
            via: Via::Call,
        }
    }

    /// Bytes for a buffer, or the blocks of a whole level of a compressed image.
    pub fn slice<T: bytemuck::NoUninit>(resource: &str, items: &[T]) -> Self {
        let bytes = bytemuck::cast_slice(items).to_vec();
        Self::new(resource, UploadData::Bytes(bytes.into()))
    }

    /// Members of a block by name. Those left out keep their values.
    pub fn values<'a>(buffer: &str, members: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::new(buffer, UploadData::Values(Value::table(members)))
    }

    /// A box of texels for an image.
    pub fn pixels(image: &str, pixels: Pixels) -> Self {
        Self::new(image, UploadData::Pixels(pixels))
    }

    /// The contents of a file, which is read as the resource's first contents would be.
    pub fn file(resource: &str, path: impl Into<PathBuf>) -> Self {
        Self::new(resource, UploadData::File(path.into()))
    }

    /// Starts at this byte of the buffer.
    pub fn offset(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// Goes to this mip level.
    pub fn level(self, level: u32) -> Self {
        Self { level, ..self }
    }

    /// Starts at the texel `[x, y]` or `[x, y, z]`.
    pub fn at<const N: usize>(mut self, at: [u32; N]) -> Self {
        self.at = std::array::from_fn(|axis| at.get(axis).copied().unwrap_or(0));
        self
    }

    /// Says how the application does it, so that the right barrier is asked for.
    pub fn via(self, via: Via) -> Self {
        Self { via, ..self }
    }

    /// The file that it is read from.
    pub(crate) fn source_file(&self) -> Option<&Path> {
        match &self.data {
            UploadData::File(path) => Some(path),
            _ => None,
        }
    }
}
