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
use crate::model::sampled_format::BLOCK_SIDE;
use crate::model::{Bytes, Class, Format, Pixels, Written};

enum Way {
    Buffer(u32, Range<usize>),
    /// The format in which the texels come, and that in which they are kept.
    Level(LevelRead, Format, Format),
    /// A compressed level. Its cells are blocks, and all count as filled.
    Blocks(LevelRead),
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
        if buffer.is_locked() {
            return Err("is still mapped, and GL forbids a shader to use it until it is unmapped");
        }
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
        let defined = texture.level(level).ok_or(match texture.is_imported {
            true => "got its storage from outside OpenGL",
            false => "lacks the level that is bound",
        })?;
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
            compressed_bytes: None,
        };
        if let Some(bytes) = stand_in.sampled().and_then(|format| format.block_bytes()) {
            return Ok(Self::of_blocks(texture, read, bytes));
        }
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

    fn of_blocks(texture: &Texture, mut read: LevelRead, block_bytes: usize) -> Self {
        let [width, height, depth] = read.size;
        let grid = Grid {
            memory: texture.memory.borrow().id,
            start: texture.level_start(read.level as u32),
            size: [
                width.div_ceil(BLOCK_SIDE),
                height.div_ceil(BLOCK_SIDE),
                depth,
            ],
            cell_bytes: block_bytes,
            cell_locations: 1,
        };
        read.compressed_bytes = Some(grid.len() * block_bytes);
        Self {
            grid,
            memory: texture.memory.clone(),
            way: Way::Blocks(read),
        }
    }

    pub fn is_compressed(&self) -> bool {
        matches!(self.way, Way::Blocks(_))
    }

    /// In texels, or in words.
    pub fn size(&self) -> [u32; 3] {
        match &self.way {
            Way::Blocks(read) => read.size,
            Way::Buffer(..) | Way::Level(..) => self.grid.size,
        }
    }

    pub fn len(&self) -> usize {
        self.grid.len() * self.grid.cell_bytes
    }

    pub fn read(&self, paused: &mut Paused) -> Result<Bytes, &'static str> {
        let bytes = match &self.way {
            Way::Buffer(name, range) => paused.read_buffer(*name, range).map(Bytes::from),
            Way::Blocks(read) => paused.read_level(read.clone()).map(Bytes::from),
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
        if self.is_compressed() {
            return Written::everything(self.grid.len());
        }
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
