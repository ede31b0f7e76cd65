//! Which bytes of which buffers, and which levels of which textures, a dispatch can reach.
//!
//! A case gets no more than those, so one range of a large ring buffer makes a small case. Ranges
//! of one object that overlap stay one resource, so that aliases remain aliases.

use std::ops::Range;

use super::reading::Reading;
use crate::capture::state::buffer::Buffer;
use crate::capture::state::formats;
use crate::capture::state::given::Given;
use crate::capture::state::memory::Shared;
use crate::capture::state::texture::Texture;
use crate::model::{ImageKind, InternalFormat, Swizzle};

/// Every driver's alignment of buffer offsets divides this.
const ALIGNMENT: usize = 256;

#[derive(Clone)]
pub enum Object {
    Buffer(Shared<Buffer>),
    Texture(Shared<Texture>),
}

#[derive(Clone)]
pub struct Need {
    pub object: Object,
    /// Stays the same for as long as the object keeps its size and format.
    pub id: usize,
    /// Bytes, or levels.
    pub range: Range<usize>,
}

impl Need {
    /// `None` if there is no storage.
    pub fn of(given: &Given) -> Option<Self> {
        let (texture, levels) = match given {
            Given::Nothing => return None,
            Given::Buffer(range) => {
                let part = range.part();
                let id = part.memory.borrow().id;
                return (!part.span.is_empty()).then(|| Self {
                    object: Object::Buffer(range.buffer.clone()),
                    id,
                    range: part.span,
                });
            }
            Given::Image(image) => (&image.texture, image.level..image.level.saturating_add(1)),
            Given::Sampled(texture, _) => (*texture, chain(&texture.borrow())),
        };
        let borrowed = texture.borrow();
        let range = match &borrowed.buffer {
            Some(_) => 0..1,
            None => levels.start as usize..levels.end as usize,
        };
        borrowed.has_storage().then(|| Self {
            object: Object::Texture(texture.clone()),
            id: borrowed.id,
            range,
        })
    }

    pub fn lies_in(&self, id: usize, range: &Range<usize>) -> bool {
        self.id == id && range.start <= self.range.start && self.range.end <= range.end
    }

    /// All of the object, for a run whose later dispatches may reach other parts.
    pub fn widened(mut self) -> Self {
        let whole = match &self.object {
            Object::Buffer(buffer) => 0..buffer.borrow().size,
            Object::Texture(texture) if texture.borrow().is_immutable => {
                0..texture.borrow().levels.len()
            }
            Object::Texture(texture) => {
                let levels = chain(&texture.borrow());
                levels.start as usize..levels.end as usize
            }
        };
        if self.lies_in(self.id, &whole) {
            self.range = whole;
        }
        self
    }

    /// Takes in each of `others` that overlaps it, directly or through another.
    pub fn merged(mut self, others: &[Self]) -> Self {
        while let Some(other) = others.iter().find(|other| {
            let overlaps = other.range.start < self.range.end && self.range.start < other.range.end;
            other.id == self.id && overlaps && !other.lies_in(self.id, &self.range)
        }) {
            let start = self.range.start.min(other.range.start);
            self.range = match self.object {
                Object::Buffer(_) => start / ALIGNMENT * ALIGNMENT,
                Object::Texture(_) => start,
            }..self.range.end.max(other.range.end);
        }
        self
    }

    /// How to read each piece of `range`, which is this one's or a wider one.
    pub fn readings(&self, range: Range<usize>, is_es: bool) -> Result<Vec<Reading>, &'static str> {
        match &self.object {
            Object::Buffer(buffer) => Ok(vec![Reading::of_buffer(&buffer.borrow(), range)?]),
            Object::Texture(texture) => range
                .map(|level| Reading::of_level(&texture.borrow(), level as u32, is_es))
                .collect(),
        }
    }

    /// A texture's kind, and the format and swizzle that stand in for its own.
    pub fn image_form(&self) -> Option<(ImageKind, InternalFormat, Swizzle)> {
        let Object::Texture(texture) = &self.object else {
            return None;
        };
        let texture = texture.borrow();
        let (format, swizzle) = match &texture.buffer {
            Some((_, format)) => (formats::of_image(*format)?.into(), Swizzle::default()),
            None => formats::stand_in(&texture.level(self.range.start as u32)?)?,
        };
        Some((texture.kind?, format, swizzle))
    }
}

/// The levels from the base on, as far as each is half of the one before. Whatever the filter,
/// `textureSize` and `textureQueryLevels` see them.
fn chain(texture: &Texture) -> Range<u32> {
    let levels = texture.mipmap_levels();
    let base = *levels.start();
    let following = levels
        .skip(1)
        .take_while(|level| texture.follows(base, *level));
    base..following.last().unwrap_or(base) + 1
}
