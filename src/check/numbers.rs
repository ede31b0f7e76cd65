//! A buffer's member, or part of an image, as one table of numbers.
//!
//! An image becomes a buffer of 32-bit vectors, which hold what a shader would load. A property is
//! then judged in the same way for both.

use super::scalars::number;
use crate::model::element::{Element, Position};
use crate::model::format::CHANNEL_NAMES;
use crate::model::members::Rows;
use crate::model::region::{coordinates, show_coordinates};
use crate::model::{
    Bytes, Class, Expect, Field, Format, Layout, Leaf, Numeric, Pixels, Region, Result, Scalar,
    Shape, invalid,
};

pub struct Numbers {
    /// Only what is looked at.
    pub layout: Layout,
    pub bytes: Bytes,
    pub rows: Rows,
    source: Source,
}

enum Source {
    /// With the layout of all of it.
    Buffer(Layout),
    Image {
        shape: Shape,
        level: u32,
        region: Region,
    },
}

/// One scalar of the table.
#[derive(Clone, Copy)]
pub struct Cell {
    pub offset: usize,
    pub scalar: Scalar,
    pub bits: u64,
}

impl Cell {
    pub fn number(self) -> f64 {
        number(self.scalar, self.bits)
    }
}

impl Numbers {
    pub fn of_buffer(block: &Layout, part: &Layout, bytes: &Bytes) -> Self {
        Self {
            layout: part.clone(),
            bytes: bytes.clone(),
            rows: part.rows(bytes.len()),
            source: Source::Buffer(block.clone()),
        }
    }

    /// `level` is the whole of the level that `expect` names.
    pub fn of_image(expect: &Expect, shape: Shape, region: Region, level: &Pixels) -> Result<Self> {
        let (layout, bytes) = as_buffer(&level.crop(region), expect.member.as_deref())?;
        let source = Source::Image {
            shape,
            level: expect.level,
            region,
        };
        Ok(Self {
            rows: layout.rows(bytes.len()),
            layout,
            bytes,
            source,
        })
    }

    pub fn row(&self, index: usize) -> impl Iterator<Item = Cell> {
        self.rows.row(index).map(|(offset, scalar)| Cell {
            offset,
            scalar,
            bits: scalar.read(&self.bytes, offset).unwrap_or(0),
        })
    }

    /// The format that the values were stored in, and the cell's channel of it.
    pub fn channel(&self, cell: Cell) -> Option<(Format, usize)> {
        match self.source {
            Source::Image { shape, .. } => Some((
                shape.format,
                cell.offset % wide(shape.format).texel_bytes() / 4,
            )),
            Source::Buffer(_) => None,
        }
    }

    /// What `max_pixels` counts: the texels of an image, or the values of a buffer.
    pub fn is_image(&self) -> bool {
        matches!(self.source, Source::Image { .. })
    }

    pub fn element(&self, resource: &str, cell: Cell) -> Element {
        match &self.source {
            Source::Buffer(block) => {
                Element::of_scalars(resource, block, vec![(cell.offset, cell.scalar)])
            }
            &Source::Image {
                shape,
                level,
                region,
            } => {
                let (at, channel) = texel_of(cell, shape.format, region);
                Element {
                    resource: resource.to_owned(),
                    position: Position::Texel {
                        shape,
                        level,
                        at,
                        channels: vec![channel],
                    },
                }
            }
        }
    }

    /// As in "`items[3].key` is 7" or "green at (4, 2) is 0.5".
    pub fn show(&self, cell: Cell) -> String {
        let value = cell.scalar.decode(cell.bits);
        match &self.source {
            Source::Buffer(block) => format!("`{}` is {value}", block.describe(cell.offset)),
            &Source::Image { shape, region, .. } => {
                let (at, channel) = texel_of(cell, shape.format, region);
                format!(
                    "{} at {} is {value}",
                    CHANNEL_NAMES[channel],
                    show_coordinates(shape.size, at)
                )
            }
        }
    }
}

/// The cell's texel in its level, and its channel.
fn texel_of(cell: Cell, format: Format, region: Region) -> ([u32; 3], usize) {
    let stride = wide(format).texel_bytes();
    let within = coordinates(region.size, cell.offset / stride);
    (
        [0, 1, 2].map(|axis| region.start[axis] + within[axis]),
        cell.offset % stride / 4,
    )
}

/// The format of 32-bit channels that holds every value of this one.
fn wide(format: Format) -> Format {
    let class = if format.is_integer() {
        format.class()
    } else {
        Class::Float
    };
    let with = |channels| Format::with(class, 32, channels);
    with(format.channels())
        .or(with(4))
        .unwrap_or(Format::Rgba32f)
}

/// A block whose one member is the array `texels`, with only the channels of these letters.
pub fn as_buffer(pixels: &Pixels, letters: Option<&str>) -> Result<(Layout, Bytes)> {
    let (format, wide) = (pixels.format, wide(pixels.format));
    let element = Layout::Leaf(Leaf::tight(Numeric::vector(
        format.scalar(),
        format.channels(),
    )));
    let layout = Layout::Array {
        element: Box::new(element),
        len: None,
        stride: wide.texel_bytes(),
    };
    let mut block = Layout::Struct(vec![Field {
        name: "texels".into(),
        offset: 0,
        layout,
    }]);
    if let Some(letters) = letters {
        let own = &"rgba"[..format.channels()];
        if letters.is_empty() || !letters.chars().all(|letter| own.contains(letter)) {
            return Err(invalid!(
                "`channels` takes letters of \"{own}\" for {format}, not \"{letters}\""
            ));
        }
        block = block.member(&format!("texels.{letters}"))?;
    }
    Ok((block, pixels.convert(wide).bytes))
}
