//! How to read a buffer or a level of a texture from a paused program.

use std::ops::Range;

use super::cells::Grid;
use crate::capture::paused::Paused;
use crate::capture::protocol::LevelRead;
use crate::capture::state::buffer::Buffer;
use crate::capture::state::formats;
use crate::capture::state::memory::{Memory, Shared};
use crate::capture::state::texture::Texture;
use crate::gpu::enums;
use crate::model::{Bytes, Class, Format, Pixels, Written};

enum Way {
    Buffer(u32, Range<usize>),
    /// The format in which the texels come, and that in which they are kept.
    Level(LevelRead, Format, Format),
}

pub struct Reading {
    pub grid: Grid,
    pub memory: Shared<Memory>,
    way: Way,
}

const DELETED: &str = "has been deleted";

/// Each `Err` completes "`name` …".
impl Reading {
    pub fn of_buffer(buffer: &Buffer, bytes: Range<usize>) -> Result<Self, &'static str> {
        Self::of_bytes(buffer, bytes, 4)
    }

    fn of_bytes(buffer: &Buffer, bytes: Range<usize>, cell: usize) -> Result<Self, &'static str> {
        let cells = bytes.len().div_ceil(cell).try_into();
        Ok(Self {
            grid: Grid {
                memory: buffer.memory.borrow().id,
                start: bytes.start,
                size: [cells.map_err(|_| "is too large")?, 1, 1],
                cell_bytes: cell,
                cell_locations: cell,
            },
            memory: buffer.memory.clone(),
            way: Way::Buffer(buffer.name.ok_or(DELETED)?, bytes),
        })
    }

    pub fn of_level(texture: &Texture, level: u32, is_es: bool) -> Result<Self, &'static str> {
        const UNKNOWN: &str = "has a format that no case can hold";
        if let Some((range, format)) = &texture.buffer {
            let texel = formats::of_image(*format).ok_or(UNKNOWN)?.texel_bytes();
            let bytes = range.part().span;
            let whole_texels = bytes.start..bytes.end - bytes.len() % texel;
            return Self::of_bytes(&range.buffer.borrow(), whole_texels, texel);
        }
        let defined = (texture.level(level)).ok_or("got its storage from outside OpenGL")?;
        let (stand_in, _) = formats::stand_in(&defined).ok_or(UNKNOWN)?;
        let kept = stand_in.texels();
        let is_depth = stand_in.sampled().is_some_and(|format| format.is_depth());
        let sent = if is_es && !is_depth {
            as_es_sends(kept)
        } else {
            kept
        };
        let (pixel_format, pixel_type) = match is_depth {
            true => (glow::DEPTH_COMPONENT, glow::FLOAT),
            false => enums::transfer(sent),
        };
        let read = LevelRead {
            texture: texture.name.ok_or(DELETED)?,
            target: texture.target,
            level: level as i32,
            size: defined.size,
            pixel_format,
            pixel_type,
            texel_bytes: sent.texel_bytes(),
        };
        Ok(Self {
            grid: Grid {
                memory: texture.memory.borrow().id,
                start: texture.level_start(level),
                size: defined.size,
                cell_bytes: kept.texel_bytes(),
                cell_locations: 1,
            },
            memory: texture.memory.clone(),
            way: Way::Level(read, sent, kept),
        })
    }

    pub fn len(&self) -> usize {
        self.grid.len() * self.grid.cell_bytes
    }

    pub fn read(&self, paused: &mut Paused) -> Result<Bytes, &'static str> {
        let bytes = match &self.way {
            Way::Buffer(name, range) => paused.read_buffer(*name, range).map(Bytes::from),
            Way::Level(read, sent, kept) => paused.read_level(read.clone()).map(|bytes| {
                let pixels = Pixels {
                    format: *sent,
                    size: read.size,
                    bytes: bytes.into(),
                };
                pixels.convert(*kept).bytes
            }),
        };
        bytes.ok_or("cannot be read back from this context")
    }

    /// The cells that the program may have given a value, other than by recorded dispatches.
    pub fn filled(&self) -> Written {
        let mut filled = Written::nothing(self.grid.len());
        let all = self.grid.locations(&(0..self.grid.len()));
        for range in self.memory.borrow().filled.overlapping(&all) {
            filled.set(self.grid.cells(range), true);
        }
        filled
    }
}

/// `glReadPixels` in OpenGL ES is sure to give four channels, in one type for each class.
fn as_es_sends(format: Format) -> Format {
    match format.class() {
        Class::Unorm if format.bits()[0] == 8 => Format::Rgba8,
        Class::Snorm if format.bits()[0] == 8 => Format::Rgba8Snorm,
        Class::Unorm | Class::Snorm => Format::with(format.class(), 16, 4)
            .filter(|_| !format.is_packed())
            .unwrap_or(format),
        Class::Float => Format::Rgba32f,
        Class::Uint => Format::Rgba32ui,
        Class::Sint => Format::Rgba32i,
    }
}
