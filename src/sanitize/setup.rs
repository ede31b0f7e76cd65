//! What instrumenting needs to know of a dispatch.
//!
//! Sizes are left out, and given as uniforms, so that one instrumented program serves many
//! dispatches.

use crate::model::{Access, Code, Format, Layout, TracedImage, Variable};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Setup {
    pub local_size: [u32; 3],
    /// One for each variable of the interface, in its order.
    pub slots: Vec<Slot>,
    /// One for each resource that is bound. Variables that alias one resource share it.
    pub memories: Vec<Memory>,
    pub loop_budget: u32,
    /// Findings that no one will see.
    pub silenced: Vec<Code>,
    pub coverage: bool,
    /// Whether to follow each infinity to where it arose, as one has been seen stored.
    pub follows_infinities: bool,
    /// Whether shared memory has a word to spare.
    pub has_shared_room: bool,
    /// The arena's `binding`. It matters in OpenGL ES, which cannot move a storage block.
    pub arena_binding: u32,
    /// The shared variables that the reference executor has judged, and so need no shadow.
    pub unwatched_shared: Vec<String>,
}

impl Setup {
    pub fn looks_for_races(&self) -> bool {
        !(self.silenced.contains(&Code::Race) && self.silenced.contains(&Code::PossibleRace))
    }
}

/// A variable of the interface: a block, an image, a sampler or a plain uniform.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub name: String,
    /// `None` where nothing is bound.
    pub memory: Option<usize>,
    pub format: Option<Format>,
    pub levels: u32,
    pub layout: Option<Layout>,
    /// Whether it is bound to something with at least one texel, or element of its unsized array.
    pub has_elements: bool,
}

impl Slot {
    pub fn unbound(variable: &Variable) -> Self {
        Self {
            name: variable.name.clone(),
            memory: None,
            format: None,
            levels: 1,
            has_elements: false,
            layout: variable.role.layout().cloned(),
        }
    }
}

/// A kind of memory. Each has its own fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Buffer,
    Image,
    Shared,
}

/// Something with a shadow: a resource or a shared variable.
///
/// It consists of *locations*, which are texels or 32-bit words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    pub space: Space,
    /// All that the shader may do to it.
    pub access: Access,
    /// Whether part of it may be unwritten.
    pub tracks_init: bool,
    pub tracks_races: bool,
    /// False for a shared variable that nothing changes in an epoch in which it is read.
    pub reads_can_race: bool,
    /// Whether the first word of a vector stands for all of it, as vectors are only written whole.
    /// That holds in the race shadow, and for a shared variable in the written bitmap too.
    pub by_vector: bool,
    /// Whether the preview wants to know who stored each texel.
    pub traced: bool,
}

/// The words that the race check keeps for each location, by their offsets.
///
/// A kind of access has words only if the shader has another access that it can conflict with.
#[derive(Clone, Copy, Default)]
pub struct RaceWords {
    /// One word: the last writer.
    pub writer: Option<u32>,
    /// Two words each, for the highest and the lowest invocation that read, or used an atomic.
    pub readers: Option<u32>,
    pub updaters: Option<u32>,
    pub count: u32,
}

impl RaceWords {
    pub fn of_kind(&self, kind: Access) -> Option<u32> {
        match kind {
            Access::READ => self.readers,
            Access::WRITE => self.writer,
            _ => self.updaters,
        }
    }
}

impl Memory {
    pub fn race_words(&self) -> RaceWords {
        let (mut count, mut watched) = (0, self.access);
        if !self.reads_can_race {
            watched -= Access::READ;
        }
        let mut words_for = |kind: Access, words: u32| {
            // Reads do not conflict with reads, nor atomics with atomics.
            let can_conflict = kind == Access::WRITE || watched != kind;
            (self.tracks_races && watched.contains(kind) && can_conflict).then(|| {
                count += words;
                count - words
            })
        };
        RaceWords {
            writer: words_for(Access::WRITE, 1),
            readers: words_for(Access::READ, 2),
            updaters: words_for(Access::ATOMIC, 2),
            count,
        }
    }

    /// How many bitmaps tell what is written. Atomics mark a second one, so that each of them
    /// finds an uncleared location unwritten, and not just the first.
    pub fn written_bitmaps(&self) -> usize {
        match (self.tracks_init, self.access.contains(Access::ATOMIC)) {
            (false, _) => 0,
            (true, false) => 1,
            (true, true) => 2,
        }
    }

    pub fn trace_words(&self) -> usize {
        if self.traced { TracedImage::WORDS } else { 0 }
    }

    /// Words of shadow for so many locations.
    pub fn shadow_words(&self, locations: usize) -> usize {
        let for_each_location = self.race_words().count as usize + self.trace_words();
        locations.div_ceil(32) * self.written_bitmaps() + locations * for_each_location
    }
}
