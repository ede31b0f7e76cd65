//! Every group of words that Rust and the instrumented shader both read or write.
//!
//! Each record is defined here and nowhere else. The `record!` macro gives Rust a struct, and the
//! shader a name for each field, so that neither side counts words by hand:
//!
//! - In the arena, the field `epoch` of `log_entry` lies `GLASSAY_log_entry_epoch` words into a
//!   record of `GLASSAY_log_entry_WORDS`.
//! - As a uniform, the field `watched_group` of `pass` is `glassay_pass_watched_group`. Where there
//!   is one for each variable or memory, its number follows the name: `glassay_view2_size`.

use std::fmt::{Display, Write};

use super::setup::Space;
use crate::model::UniformValue;
use crate::model::words::joined;

/// A word, or a fixed number of them.
trait Field {
    const WORDS: usize;
    fn words(&self) -> &[u32];
    fn take(words: &mut &[u32]) -> Self;
}

impl Field for u32 {
    const WORDS: usize = 1;

    fn words(&self) -> &[u32] {
        std::slice::from_ref(self)
    }

    fn take(words: &mut &[u32]) -> Self {
        <[u32; 1]>::take(words)[0]
    }
}

impl<const N: usize> Field for [u32; N] {
    const WORDS: usize = N;

    fn words(&self) -> &[u32] {
        self
    }

    fn take(words: &mut &[u32]) -> Self {
        let field = std::array::from_fn(|index| words[index]);
        *words = &words[N..];
        field
    }
}

pub trait Record: Sized {
    /// Its name in GLSL.
    const NAME: &str;
    /// The name and the number of words of each field.
    const FIELDS: &[(&str, usize)];
    const WORDS: usize;

    /// `words` has at least [`Self::WORDS`].
    fn read(words: &[u32]) -> Self;

    fn write(&self, words: &mut Vec<u32>);

    fn read_all(words: &[u32]) -> Vec<Self> {
        words.chunks_exact(Self::WORDS).map(Self::read).collect()
    }

    fn write_all(records: impl IntoIterator<Item = Self>) -> Vec<u32> {
        let mut words = Vec::new();
        for record in records {
            record.write(&mut words);
        }
        words
    }

    /// The GLSL that names the offset of each field.
    fn offsets() -> String {
        let (mut glsl, mut offset) = (String::new(), 0);
        for (field, words) in Self::FIELDS.iter().chain([&("WORDS", 0)]) {
            let _ = writeln!(glsl, "#define GLASSAY_{}_{field} {offset}u", Self::NAME);
            offset += words;
        }
        glsl
    }

    /// The GLSL that declares it as uniforms. Four words share each, so that few need setting.
    fn declaration(suffix: impl Display) -> String {
        let name = format!("glassay_{}{suffix}", Self::NAME);
        let mut glsl = String::new();
        for vector in 0..Self::WORDS.div_ceil(4) {
            let _ = writeln!(glsl, "uniform uvec4 {name}_{vector};");
        }
        let mut words = (0..).map(|word| format!("{name}_{}[{}]", word / 4, word % 4));
        for &(field, count) in Self::FIELDS {
            let value = joined(words.by_ref().take(count), ", ");
            let _ = match count {
                1 => writeln!(glsl, "#define {name}_{field} {value}"),
                _ => writeln!(glsl, "#define {name}_{field} uvec{count}({value})"),
            };
        }
        glsl
    }

    /// The values of the uniforms that [`Self::declaration`] declares.
    fn uniforms(&self, suffix: impl Display) -> Vec<UniformValue> {
        let mut words = Vec::new();
        self.write(&mut words);
        words.resize(Self::WORDS.next_multiple_of(4), 0);
        let uniform = |(vector, words)| {
            UniformValue::uints(&format!("glassay_{}{suffix}_{vector}", Self::NAME), words)
        };
        words.chunks(4).enumerate().map(uniform).collect()
    }
}

macro_rules! record {
    ($(#[$about:meta])* $record:ident as $name:literal {
        $($(#[$doc:meta])* $field:ident: $ty:ty,)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $record {
            $($(#[$doc])* pub $field: $ty,)*
        }

        impl Record for $record {
            const NAME: &str = $name;
            const FIELDS: &[(&str, usize)] = &[$((stringify!($field), <$ty>::WORDS)),*];
            const WORDS: usize = 0 $(+ <$ty>::WORDS)*;

            fn read(mut words: &[u32]) -> Self {
                Self { $($field: Field::take(&mut words),)* }
            }

            fn write(&self, words: &mut Vec<u32>) {
                $(words.extend(self.$field.words());)*
            }
        }
    };
}

// Records in the arena. It starts as zeros, and GLSL's `atomicMax` can only raise a word, so a
// lowest number is kept as its complement, and zero means that there is none.

record! {
    /// The first words of the arena.
    Header as "header" {
        /// The [`Flags`] of all invocations together.
        flags: u32,
        /// These three count on past what their parts of the arena hold.
        example_count: u32,
        log_count: u32,
        print_words: u32,
        /// The complement of the lowest invocation that ran past its loop budget.
        lowest_runaway: u32,
        /// The same, of those for which any check failed.
        lowest_faulty: u32,
        /// From the truncation probe: the invocations whose loops the driver did not cut short.
        untruncated: u32,
    }
}

bitflags::bitflags! {
    /// What happened in a pass. The shader knows `FAULT` as `GLASSAY_FAULT`, and so on.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        /// A check failed.
        const FAULT = 1;
        /// Invocations met at a location, and may have raced.
        const SUSPECT = 2;
        /// A coherent write was followed by a barrier with no fence between them.
        const UNFENCED = 4;
        /// A barrier was passed over, because it was not verified.
        const SKIPPED_BARRIER = 8;
        /// A pass that logs accesses found a suspect that it was not told to log.
        const UNLOGGED_SUSPECT = 16;
        /// An infinity was stored, in a pass that does not follow them.
        const INFINITY = 32;
    }
}

record! {
    /// How often the check at one site failed.
    SiteTotals as "site" {
        count: u32,
        /// The complement of the lowest invocation that it failed for.
        lowest: u32,
    }
}

impl SiteTotals {
    /// Totals to start a pass with, so that only the lowest invocation sends an example.
    pub fn just_above_lowest(&self) -> Self {
        Self {
            count: 0,
            lowest: self.lowest.saturating_sub(1),
        }
    }
}

record! {
    /// The values with which a check failed, sent by an invocation that was the lowest so far.
    Example as "example" {
        site: u32,
        invocation: u32,
        values: [u32; 8],
        /// The number of the chain of calls that led there, or [`Example::NO_CALL_PATH`].
        call_path: u32,
        /// The sites that had failed before in this invocation. Each sets a bit in both words, by
        /// its number modulo 31 and 32, so that sites are seldom taken for one another.
        failed_before: [u32; 2],
    }
}

impl Example {
    pub const NO_CALL_PATH: u32 = u32::MAX;

    /// What its invocation's next example has as `failed_before`.
    pub fn failed_after(&self) -> [u32; 2] {
        let [first, second] = self.failed_before;
        [
            first | 1 << (self.site % 31),
            second | 1 << (self.site % 32),
        ]
    }

    pub fn had_failed(&self, site: u32) -> bool {
        let [first, second] = self.failed_before;
        (first >> (site % 31)) & (second >> (site % 32)) & 1 != 0
    }
}

record! {
    /// One access to a suspect location, one atomic, or one fence.
    LogEntry as "log_entry" {
        /// The tag of what is [`Logged`], and above it two sets of [`Fences`]. They share a word,
        /// since each store makes every access slower to compile.
        what: u32,
        /// For a fence, the [`Fences`] that it covers.
        location: u32,
        /// The group's index times the group size, plus the index within the group.
        invocation: u32,
        /// The barriers that the invocation has passed.
        epoch: u32,
        /// The bits that a write stores or a hash of them, the count that an atomic found, or the
/// number of the calls that led to a read.
        value: u32,
    }
}

impl LogEntry {
    pub const FENCED_SHIFT: u32 = 22;
    pub const FENCED_IN_EPOCH_SHIFT: u32 = 27;

    /// With the fences that the invocation has run so far, and since its last barrier.
    pub fn unpack(&self) -> (Logged, Fences, Fences) {
        let what = match self.what as usize % (1 << Self::FENCED_SHIFT) {
            0 => Logged::Fence,
            tag if tag % 2 == 1 => Logged::Access(tag / 2),
            tag => Logged::Atomic(tag / 2 - 1),
        };
        let fences = |shift: u32| Fences::from_bits_truncate(self.what >> shift);
        (
            what,
            fences(Self::FENCED_SHIFT),
            fences(Self::FENCED_IN_EPOCH_SHIFT),
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Logged {
    Fence,
    /// By its index among the program's accesses, or among its atomics.
    Access(usize),
    Atomic(usize),
}

impl Logged {
    pub fn tag(self) -> usize {
        match self {
            Self::Fence => 0,
            Self::Access(site) => 2 * site + 1,
            Self::Atomic(site) => 2 * site + 2,
        }
    }
}

bitflags::bitflags! {
    /// What a fence orders, and for whom.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Fences: u32 {
        const BUFFERS_IN_GROUP = 1;
        const IMAGES_IN_GROUP = 2;
        const SHARED = 4;
        const BUFFERS_FOR_ALL = 8;
        const IMAGES_FOR_ALL = 16;
        const WITHIN_GROUP = 1 | 2 | 4;
    }
}

impl Fences {
    pub fn covering(space: Space) -> Self {
        match space {
            Space::Buffer => Self::BUFFERS_IN_GROUP | Self::BUFFERS_FOR_ALL,
            Space::Image => Self::IMAGES_IN_GROUP | Self::IMAGES_FOR_ALL,
            Space::Shared => Self::SHARED,
        }
    }

    /// As section 8.17 of GLSL 4.60 has them.
    pub fn of_function(name: &str) -> Option<Self> {
        Some(match name {
            "memoryBarrier" => Self::all(),
            "groupMemoryBarrier" => Self::WITHIN_GROUP,
            "memoryBarrierBuffer" => Self::covering(Space::Buffer),
            "memoryBarrierImage" => Self::covering(Space::Image),
            "memoryBarrierShared" => Self::covering(Space::Shared),
            _ => return None,
        })
    }
}

record! {
    /// One work group's part in a barrier trial.
    GroupTrial as "trial" {
        /// Given to the shader: how many barriers the group may run. It stops at the next.
        allowed: u32,
        /// A sum that is zero if all the group's invocations arrived alike at each of those.
        disagreement: u32,
        /// The barrier that it stopped at, plus one. Zero if it ran to the end.
        stopped_at: u32,
    }
}

record! {
    /// Where one invocation of the watched group ended a barrier trial. It is all zeros for an
    /// invocation that the driver lost.
    Arrival as "arrival" {
        /// The barrier plus one, or zero if it reached the end of `main`.
        barrier: u32,
        /// A hash, never zero, of the calls and iterations that led there.
        way: u32,
    }
}

// Records that are given as uniforms.

record! {
    /// What one pass is to do beyond checking. Zero turns each off.
    PassOptions as "pass" {
        /// Log every access to the suspects that the arena starts with.
        logs_accesses: u32,
        /// Log every atomic too, so that hand-offs can be followed.
        logs_atomics: u32,
        /// Suspect coherent memory across a barrier too, as a fence was seen to be missing.
        distrusts_fences: u32,
        /// The group, plus one, whose invocations record their [`Arrival`].
        watched_group: u32,
        /// The only invocation, plus one, that prints.
        printing_invocation: u32,
    }
}

record! {
    /// The first word of each part of the arena. [`super::arena::Arena`] says what they hold.
    ArenaParts as "arena" {
        sites: u32,
        statistics: u32,
        examples: u32,
        prints: u32,
        lowest_suspects: u32,
        suspects: u32,
        log: u32,
        trials: u32,
        arrivals: u32,
        faulty_groups: u32,
    }
}

record! {
    /// What the probes need to know of the dispatch's size.
    DispatchSize as "dispatch" {
        /// The invocations that were asked for, before rounding up to whole groups.
        threads: [u32; 3],
        /// How many epochs an accessor number has room for.
        epochs: u32,
    }
}

record! {
    /// The first word of each part of one memory's shadow.
    ShadowParts as "shadow" {
        written: u32,
        written_by_atomics: u32,
        races: u32,
        /// Not a word of the arena: the bit, among the suspects, of its first location.
        first_suspect: u32,
        trace: u32,
    }
}

record! {
    /// What one variable sees of the resource that is bound to it.
    ViewSize as "view" {
        /// In texels. For a block, the first is the length of its unsized array.
        size: [u32; 3],
        /// The location in the resource at which the view starts.
        start: u32,
    }
}

record! {
    /// The levels of a sampled texture.
    SampledLevels as "sampled" {
        /// A bit for each level of which nothing is written.
        blank: u32,
        /// Whether the filter blends two levels.
        blends: u32,
        /// How many levels the filter can read.
        count: u32,
        /// The bits of three floats: the level of detail's bias, its least and its greatest.
        lod: [u32; 3],
    }
}
