//! What the case says of a resource, whether it is an image or a buffer.

use std::path::PathBuf;

use super::hints::Hints;
use crate::files::npy;
use crate::model::{Buffer, BufferContents, Format, Image, Place};

pub enum Spec {
    Image(Image),
    Buffer(Buffer),
}

impl Spec {
    /// The files that it is filled from.
    pub fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::Image(image) => image.contents.files().to_vec(),
            Self::Buffer(buffer) => Vec::from_iter(buffer.contents.file().map(PathBuf::from)),
        }
    }

    /// Whether it is a buffer whose contents come already packed.
    pub fn gives_raw_bytes(&self) -> bool {
        let Self::Buffer(buffer) = self else {
            return false;
        };
        matches!(
            buffer.contents,
            BufferContents::Bytes(_) | BufferContents::File(_)
        )
    }

    pub fn place(&self) -> &Option<Place> {
        match self {
            Self::Image(Image { place, .. }) | Self::Buffer(Buffer { place, .. }) => place,
        }
    }

    /// The fewest bytes that it can take, by its stated size and without reading any file.
    pub fn least_bytes(&self, hints: &Hints) -> u64 {
        match self {
            Self::Image(image) => {
                let texel = image.format.or(hints.format).map_or(1, Format::texel_bytes);
                // Layers do not shrink, but which axis holds them is not known yet.
                let level_bytes = |level: u32| {
                    let sides = image
                        .size
                        .iter()
                        .map(|side| side.unbounded_shr(level).max(1).into());
                    sides.fold(texel as u64, u64::saturating_mul)
                };
                (0..image.levels.unwrap_or(1).min(32))
                    .map(level_bytes)
                    .fold(0, u64::saturating_add)
            }
            Self::Buffer(buffer) => {
                let stride = match &hints.layout {
                    Some(layout) => layout.tail().map_or(0, |tail| tail.stride),
                    None => 4,
                };
                let by_len = (buffer.len.unwrap_or(0) as u64).saturating_mul(stride as u64);
                let by_file = buffer.contents.file().and_then(npy::buffer_len);
                by_file
                    .or(buffer.size.map(|size| size as u64))
                    .unwrap_or(by_len)
            }
        }
    }
}
