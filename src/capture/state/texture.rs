//! A texture object.
//!
//! As in a case, every kind of texture is a box, with its layers or faces along the axis after its
//! last true one. Each level has a stretch of locations to itself, so that levels can be defined
//! one at a time.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use super::buffer::BoundRange;
use super::failure::Failure;
use super::memory::{Memory, Part, Shared, unique};
use super::parameters::Parameters;
use crate::capture::protocol::{NO_SITE, SiteId};
use crate::gpu::enums;
use crate::model::region::linear;
use crate::model::{ImageKind, Region};

/// No texture has more levels than this.
pub const MOST_LEVELS: u32 = 32;
const LOCATIONS_IN_A_LEVEL: usize = 1 << 48;
pub const ALL_FACES: u8 = 0b11_1111;

#[derive(Clone, Copy, PartialEq)]
pub struct Level {
    pub size: [u32; 3],
    /// The internal format as the program gave it, which may be unsized.
    pub format: u32,
    pub pixel_type: u32,
    /// For a cube, a bit for each face that has this size and format.
    pub faces: u8,
}

pub struct Texture {
    /// Changes when a level gets another size or format.
    pub id: usize,
    /// `None` once it is deleted, when it can no longer be read back.
    pub name: Option<u32>,
    pub title: Rc<str>,
    pub target: u32,
    /// `None` for a multisample or an external texture.
    pub kind: Option<ImageKind>,
    pub levels: Vec<Option<Level>>,
    pub is_immutable: bool,
    /// Whether its storage came from elsewhere, so that nothing is known of it.
    pub is_imported: bool,
    pub parameters: Parameters,
    pub memory: Shared<Memory>,
    /// Where a view starts in its memory.
    first_level: u32,
    first_layer: u32,
    /// What lies under a buffer texture, and its format.
    pub buffer: Option<(BoundRange, u32)>,
    pub allocated_at: SiteId,
    /// The last allocation or upload, if it failed.
    pub failure: Option<Failure>,
}

/// The target of a whole texture, and the face that `target` names if it is one of a cube's.
pub fn split_target(target: u32) -> (u32, Option<u32>) {
    match target.wrapping_sub(glow::TEXTURE_CUBE_MAP_POSITIVE_X) {
        face @ 0..6 => (glow::TEXTURE_CUBE_MAP, Some(face)),
        _ => (target, None),
    }
}

impl Texture {
    pub fn new(name: u32, target: u32) -> Self {
        let mut kinds = ImageKind::NAMED.iter().map(|(_, kind)| *kind);
        Self {
            id: unique(),
            name: Some(name),
            title: format!("texture {name}").into(),
            target,
            kind: kinds.find(|kind| enums::target(*kind) == target),
            levels: Vec::new(),
            is_immutable: false,
            is_imported: false,
            parameters: Parameters::of_target(target),
            memory: Memory::new(),
            first_level: 0,
            first_layer: 0,
            buffer: None,
            allocated_at: NO_SITE,
            failure: None,
        }
    }

    pub fn level(&self, level: u32) -> Option<Level> {
        *self.levels.get(level as usize)?
    }

    pub fn has_storage(&self) -> bool {
        self.is_imported || self.buffer.is_some() || self.levels.iter().any(Option::is_some)
    }

    /// The size that follows `size`, so many levels down.
    fn shrunk(&self, mut size: [u32; 3], levels: u32) -> [u32; 3] {
        for side in &mut size[..self.kind.map_or(0, ImageKind::shrinking_axes)] {
            *side = side.unbounded_shr(levels).max(1);
        }
        size
    }

    /// Whether a level has the size and format that continue the chain from `base`.
    pub fn follows(&self, base: u32, level: u32) -> bool {
        let (base, down) = (self.level(base), level - base);
        let expected = base.map(|base| (self.shrunk(base.size, down), base.format, ALL_FACES));
        let found = self.level(level).map(|it| (it.size, it.format, it.faces));
        found.is_some() && found == expected
    }

    /// `glTexImage`, for a whole level or for one face of a cube. What it defines is empty.
    pub fn define(&mut self, level: u32, face: Option<u32>, mut new: Level, site: SiteId) {
        if level >= MOST_LEVELS {
            return;
        }
        if let Some(face) = face {
            new.size[2] = 6;
            let old = self.level(level);
            let alike = old.filter(|old| (old.size, old.format) == (new.size, new.format));
            new.faces = alike.map_or(0, |old| old.faces) | 1 << face;
        }
        self.set_level(level, new);
        if level == 0 || self.allocated_at == NO_SITE {
            self.allocated_at = site;
        }
        (self.is_imported, self.failure) = (false, None);
        if let Some(part) = self.layer(level, face) {
            self.memory.borrow_mut().renew(part.span);
        }
        if self.parameters.generates_mipmaps {
            self.generate_mipmaps();
        }
    }

    fn set_level(&mut self, level: u32, new: Level) {
        if self.level(level) != Some(new) {
            self.id = unique();
            let len = self.levels.len().max(level as usize + 1);
            self.levels.resize(len, None);
            self.levels[level as usize] = (!new.size.contains(&0)).then_some(new);
        }
    }

    /// `glTexStorage`.
    pub fn allocate(&mut self, levels: u32, format: u32, mut size: [u32; 3], site: SiteId) {
        if self.kind == Some(ImageKind::Cube) {
            size[2] = 6;
        }
        let level = |level| {
            Some(Level {
                size: self.shrunk(size, level),
                format,
                pixel_type: 0,
                faces: ALL_FACES,
            })
        };
        self.levels = (0..levels.min(MOST_LEVELS)).map(level).collect();
        (self.id, self.memory) = (unique(), Memory::new());
        (self.is_immutable, self.is_imported) = (true, false);
        (self.allocated_at, self.failure) = (site, None);
    }

    /// `glTextureView`. Each pair is the first level or layer, and how many.
    pub fn view(&mut self, of: &Self, format: u32, levels: [u32; 2], layers: [u32; 2], at: SiteId) {
        let Some(Level { mut size, .. }) = of.level(levels[0]) else {
            self.is_imported = true;
            return;
        };
        if let Some(axis) = of.layer_axis() {
            let count = layers[1].min(size[axis].saturating_sub(layers[0]));
            size[axis] = count.max(1);
        } else if let Some(axis) = self.layer_axis() {
            size[axis] = 1;
        }
        let count = levels[1].min(of.levels.len() as u32 - levels[0]);
        self.allocate(count, format, size, at);
        self.memory = Rc::clone(&of.memory);
        self.first_level = of.first_level + levels[0];
        self.first_layer = of.first_layer.saturating_add(layers[0]);
    }

    /// The axis of an array's layers or a cube's faces. The slices of a volume are no layers.
    fn layer_axis(&self) -> Option<usize> {
        let kind = self.kind?;
        (kind.layer_kind().is_some() && kind != ImageKind::D3).then(|| kind.axes() - 1)
    }

    /// `glGenerateMipmap`: defines the levels below the base, and fills them.
    pub fn generate_mipmaps(&mut self) {
        let levels = self.mipmap_levels();
        let Some(base) = self.level(*levels.start()) else {
            return;
        };
        for (down, level) in (0..).zip(levels).skip(1) {
            let size = self.shrunk(base.size, down);
            self.set_level(level, Level { size, ..base });
            self.fill(level, Region::whole(size));
        }
    }

    /// From the base level to the last that a mipmap filter would use (section 8.14.3).
    pub fn mipmap_levels(&self) -> RangeInclusive<u32> {
        let last = match self.is_immutable {
            true => (self.levels.len() as u32).saturating_sub(1),
            false => MOST_LEVELS - 1,
        };
        let base = self.parameters.base_level.min(last);
        let size = self.level(base).map_or([1; 3], |level| level.size);
        let shrinking = &size[..self.kind.map_or(0, ImageKind::shrinking_axes)];
        let halvings = shrinking.iter().max().map_or(0, |side| side.ilog2());
        let max = self.parameters.max_level.clamp(base, last);
        base..=max.min(base + halvings)
    }

    /// The levels that a sampler can reach. Without a mipmap filter, that is the base alone.
    pub fn sampled_levels(&self, sampler: &Parameters) -> RangeInclusive<u32> {
        let all = self.mipmap_levels();
        match sampler.needs_mipmaps() {
            true => all,
            false => *all.start()..=*all.start(),
        }
    }

    /// The location of the first texel of a level.
    pub fn level_start(&self, level: u32) -> usize {
        let size = self.level(level).map_or([0; 3], |level| level.size);
        let layer = match self.kind {
            Some(ImageKind::D1Array) => size[0] as usize,
            _ => size[0] as usize * size[1] as usize,
        };
        (self.first_level + level) as usize * LOCATIONS_IN_A_LEVEL
            + self.first_layer as usize * layer
    }

    fn locations(&self, span: Range<usize>) -> Part {
        Part {
            memory: Rc::clone(&self.memory),
            span,
            title: Rc::clone(&self.title),
        }
    }

    /// From the first texel of a box to its last.
    pub fn around(&self, level: u32, region: Region) -> Option<Part> {
        let size = self.level(level)?.size;
        region.check_within(size).ok()?;
        let last = std::array::from_fn(|i| region.start[i] + region.size[i] - 1);
        let start = self.level_start(level);
        Some(self.locations(start + linear(size, region.start)..start + linear(size, last) + 1))
    }

    /// Notes that the texels of a box have values.
    pub fn fill(&self, level: u32, region: Region) {
        let (Some(around), Some(Level { size, .. })) =
            (self.around(level, region), self.level(level))
        else {
            return;
        };
        let mut memory = self.memory.borrow_mut();
        if around.span.len() == region.count() || memory.is_filled(&around.span) {
            return memory.fill(around.span);
        }
        for row in 0..region.rows() {
            let start = self.level_start(level) + linear(size, region.row(row));
            memory.fill(start..start + region.size[0] as usize);
        }
    }

    /// One layer of a level, or all of them. A texture with no layers ignores `layer`.
    pub fn layer_region(&self, level: u32, layer: Option<u32>) -> Option<Region> {
        let mut region = Region::whole(self.level(level)?.size);
        let kind = self.kind?;
        if let Some(layer) = layer.filter(|_| kind.layer_kind().is_some()) {
            let axis = kind.axes() - 1;
            (region.start[axis], region.size[axis]) = (layer, 1);
        }
        Some(region)
    }

    /// The memory of one layer of a level, or of all. For a buffer texture, that of its buffer.
    pub fn layer(&self, level: u32, layer: Option<u32>) -> Option<Part> {
        match &self.buffer {
            Some((range, _)) => Some(range.part()),
            None => self.around(level, self.layer_region(level, layer)?),
        }
    }
}
