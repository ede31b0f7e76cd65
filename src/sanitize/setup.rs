//! What instrumenting needs to know of a dispatch. Sizes are left out, so that one program serves many.

use crate::model::{Access, Code, Format, Layout, TracedImage};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Setup {
    pub local_size: [u32; 3],
    /// One for each variable of the interface, in its order.
    pub slots: Vec<Slot>,
    /// One for each resource that is bound. Variables that alias one resource share it.
    pub memories: Vec<Memory>,
    pub loop_budget: u32,
    pub silenced: Vec<Code>,
    pub coverage: bool,
    /// Whether shared memory has a word to spare.
    pub has_shared_room: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub name: String,
    /// `None` where nothing is bound.
    pub memory: Option<usize>,
    pub format: Option<Format>,
    pub levels: u32,
    pub layout: Option<Layout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Buffer,
    Image,
    Shared,
}

/// Something with a shadow: a resource or a shared variable. Its locations are texels or 32-bit words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub space: Space,
    pub access: Access,
    /// Whether part of it may be unwritten.
    pub tracks_init: bool,
    pub tracks_races: bool,
    /// Whether the first word of a vector stands for it in the race shadow, and in all of shared memory's.
    pub by_vector: bool,
    pub traced: bool,
}

/// Which words of a location's race shadow hold what. Only those that can meet a rival exist.
#[derive(Clone, Copy, Default)]
pub struct Planes {
    pub writer: Option<u32>,
    /// Each is two words: the highest and the lowest invocation.
    pub readers: Option<u32>,
    pub updaters: Option<u32>,
    pub words: u32,
}

impl Memory {
    pub fn planes(&self) -> Planes {
        let mut words = 0;
        let mut plane = |own: Access, size: u32| {
            let meets_rival = own == Access::WRITE || self.access != own;
            (self.tracks_races && self.access.contains(own) && meets_rival).then(|| {
                words += size;
                words - size
            })
        };
        Planes {
            writer: plane(Access::WRITE, 1),
            readers: plane(Access::READ, 2),
            updaters: plane(Access::ATOMIC, 2),
            words,
        }
    }

    /// Atomics mark a second bitmap, so that each of them finds the location unwritten, not just the first.
    pub fn init_bitmaps(&self) -> usize {
        usize::from(self.tracks_init) * (1 + usize::from(self.access.contains(Access::ATOMIC)))
    }

    /// Words of shadow for so many locations.
    pub fn shadow_words(&self, locations: usize) -> usize {
        let traced = usize::from(self.traced) * TracedImage::WORDS;
        locations.div_ceil(32) * self.init_bitmaps()
            + locations * (self.planes().words as usize + traced)
    }
}
