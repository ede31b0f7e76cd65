//! The layout, in words, of the one buffer that an instrumented shader writes to.
//!
//! A single buffer takes only one of the few storage bindings. The parts lie in the order of
//! [`Arena`]'s fields, and what is cleared together lies together.

use std::ops::Range;

use super::instrumented::Instrumented;
use super::recorders::Recorders;
use super::records::{
    ArenaParts, Arrival, DispatchSize, Example, Flags, GroupTrial, Header, LogEntry, Record,
    ShadowParts, SiteTotals, ViewSize,
};
use crate::model::{Role, UniformValue};
use crate::plan::extent::Grid;
use crate::plan::groups::{self, volume};
use crate::plan::views::{Bound, View};

/// The name of the arena's block.
pub const BLOCK: &str = "glassay_Arena";

pub const MOST_EXAMPLES: usize = 1 << 14;
pub const MOST_LOGGED: usize = 1 << 19;
pub const PRINT_WORDS: usize = 1 << 20;

/// The size of the bitmap of suspects. Locations beyond it wrap round, which only logs more.
pub const SUSPECT_BITS: usize = 1 << 22;

/// Groups run in batches, so that their shared variables' shadows stay this small.
const BATCH_WORDS: usize = 1 << 22;

/// Where one memory's shadow lies.
#[derive(Clone, Default)]
pub struct Shadow {
    pub locations: usize,
    /// One or two bitmaps of the locations that are written.
    pub written: Range<usize>,
    races: Range<usize>,
    /// Who stored each texel, for the preview.
    pub trace: Range<usize>,
    /// Added to a location to give its bit among the suspects.
    pub first_suspect: usize,
}

pub struct Arena {
    /// After the [`Header`]: a bit for each recorder that an invocation requested.
    requested: Range<usize>,
    /// A bit for each line that ran.
    coverage: Range<usize>,
    /// A bit for each group in which a check failed.
    pub faulty_groups: Range<usize>,
    /// By memory: those of the resources, and then those of the shared variables.
    pub shadows: Vec<Shadow>,
    /// The shadows of the shared variables, which each batch starts afresh.
    pub per_batch: Range<usize>,
    /// The groups in a batch, along each axis.
    pub batch: [u32; 3],
    /// A [`GroupTrial`] for each group.
    pub trials: Range<usize>,
    /// An [`Arrival`] for each invocation of the watched group.
    pub arrivals: Range<usize>,
    /// The [`SiteTotals`] of each site.
    pub sites: Range<usize>,
    /// Counts and maxima that checks keep for their messages.
    pub statistics: Range<usize>,
    /// For each access, the complement of the lowest bit among the suspects that it set.
    pub lowest_suspects: Range<usize>,
    /// A bit for each location at which invocations met.
    pub suspects: Range<usize>,
    pub examples: Range<usize>,
    pub log: Range<usize>,
    pub prints: Range<usize>,
}

/// What is read back after every pass.
pub struct Summary {
    pub header: Header,
    pub flags: Flags,
    pub requested: Recorders,
    pub coverage: Vec<u32>,
}

/// Room to leave for everything but the resources' shadows.
pub fn reserved_words(has_shared: bool) -> usize {
    const FOR_SMALL_PARTS: usize = 1 << 20;
    usize::from(has_shared) * BATCH_WORDS
        + MOST_EXAMPLES * Example::WORDS
        + SUSPECT_BITS / 32
        + MOST_LOGGED * LogEntry::WORDS
        + PRINT_WORDS
        + FOR_SMALL_PARTS
}

/// Hands out consecutive parts.
struct Allocator {
    end: usize,
}

impl Allocator {
    fn take(&mut self, words: usize) -> Range<usize> {
        self.end += words;
        self.end - words..self.end
    }

    fn take_if(&mut self, is_needed: bool, words: usize) -> Range<usize> {
        self.take(if is_needed { words } else { 0 })
    }
}

impl Arena {
    /// `resources` has the number of locations of each of the setup's memories.
    pub fn new(
        program: &Instrumented,
        resources: &[usize],
        grid: &Grid,
        most_groups: [u32; 3],
    ) -> Self {
        let mut parts = Allocator { end: Header::WORDS };
        let requested = parts.take(program.recorder_words());
        let coverage = parts.take(program.coverage_words());

        let faulty_groups = parts.take(volume(grid.groups).div_ceil(32) as usize);
        let batch = batch_size(program, grid, most_groups);
        let shared = program.shared.iter();
        let shared = shared.map(|variable| variable.locations() * volume(batch) as usize);
        let mut shadows = Vec::new();
        let mut suspect_bits = 0;
        let sizes = resources.iter().copied().chain(shared);
        for (memory, locations) in program.memories.iter().zip(sizes) {
            shadows.push(Shadow {
                locations,
                written: parts.take(locations.div_ceil(32) * memory.written_bitmaps()),
                races: parts.take(locations * memory.race_words().count as usize),
                trace: parts.take(locations * memory.trace_words()),
                first_suspect: suspect_bits % SUSPECT_BITS,
            });
            suspect_bits += locations;
        }
        let first_shared = shadows.get(resources.len());
        let per_batch = first_shared.map_or(parts.end, |shadow| shadow.written.start)..parts.end;

        let has_trials = !program.barriers.is_empty();
        let has_races = !program.accesses.is_empty();
        let (groups, group_size) = (
            volume(grid.groups) as usize,
            volume(grid.local_size) as usize,
        );
        Self {
            requested,
            coverage,
            faulty_groups,
            shadows,
            per_batch,
            batch,
            trials: parts.take_if(has_trials, groups * GroupTrial::WORDS),
            arrivals: parts.take_if(has_trials, group_size * Arrival::WORDS),
            sites: parts.take(program.sites.len() * SiteTotals::WORDS),
            statistics: parts.take(program.statistics),
            lowest_suspects: parts.take(program.accesses.len()),
            suspects: parts.take_if(has_races, SUSPECT_BITS / 32),
            examples: parts.take(MOST_EXAMPLES * Example::WORDS),
            log: parts.take_if(has_races, MOST_LOGGED * LogEntry::WORDS),
            prints: parts.take_if(!program.prints.is_empty(), PRINT_WORDS),
        }
    }

    pub fn words(&self) -> usize {
        self.prints.end
    }

    /// What recorders add to, and so must start as zeros.
    pub fn recorded_words(&self) -> Range<usize> {
        self.sites.start..self.suspects.end
    }

    /// The words that [`Self::summary`] takes.
    pub fn summary_words(&self) -> Range<usize> {
        0..self.coverage.end
    }

    pub fn summary(&self, words: &[u32]) -> Summary {
        let header = Header::read(words);
        Summary {
            header,
            flags: Flags::from_bits_truncate(header.flags),
            requested: Recorders::from_words(&words[self.requested.clone()]),
            coverage: words[self.coverage.clone()].to_vec(),
        }
    }

    /// The uniforms that tell the shader of this layout, and of the sizes of what is bound.
    pub fn uniforms(&self, bound: &[Bound], grid: &Grid) -> Vec<UniformValue> {
        let start = |part: &Range<usize>| part.start as u32;
        let parts = ArenaParts {
            sites: start(&self.sites),
            statistics: start(&self.statistics),
            examples: start(&self.examples),
            prints: start(&self.prints),
            lowest_suspects: start(&self.lowest_suspects),
            suspects: start(&self.suspects),
            log: start(&self.log),
            trials: start(&self.trials),
            arrivals: start(&self.arrivals),
            faulty_groups: start(&self.faulty_groups),
        };
        let size = DispatchSize {
            threads: grid.threads.unwrap_or([u32::MAX; 3]),
            epochs: (u64::from(u32::MAX - 1) / volume(grid.invocations()).max(1)) as u32,
        };
        let mut uniforms = [parts.uniforms(""), size.uniforms("")].concat();
        for (memory, shadow) in self.shadows.iter().enumerate() {
            let parts = ShadowParts {
                written: start(&shadow.written),
                written_by_atomics: start(&shadow.written) + shadow.locations.div_ceil(32) as u32,
                races: start(&shadow.races),
                first_suspect: shadow.first_suspect as u32,
                trace: start(&shadow.trace),
            };
            uniforms.extend(parts.uniforms(memory));
        }
        uniforms.extend(bound.iter().flat_map(view_uniforms));
        uniforms
    }
}

/// As many groups as leave their shared variables' shadows within [`BATCH_WORDS`].
fn batch_size(program: &Instrumented, grid: &Grid, most_groups: [u32; 3]) -> [u32; 3] {
    let memories = &program.memories[program.setup.memories.len()..];
    let shared = memories.iter().zip(&program.shared);
    let words_of_a_group =
        shared.map(|(memory, variable)| memory.shadow_words(variable.locations()));
    let groups = BATCH_WORDS.checked_div(words_of_a_group.sum());
    groups::batch(
        grid.groups,
        most_groups,
        groups.map_or(u64::MAX, |groups| groups as u64),
    )
}

fn view_uniforms(bound: &Bound) -> Vec<UniformValue> {
    let (slot, role) = (bound.index, &bound.variable.role);
    // A block's span is in bytes, and an image's in texels.
    let location_size = if role.layout().is_some() { 4 } else { 1 };
    let view = ViewSize {
        size: bound.view.size(role).unwrap_or_default(),
        start: (bound.view.span(role).start / location_size) as u32,
    };
    let mut uniforms = view.uniforms(slot);
    if let (Role::Sampler { .. }, View::Image { shape, seen, .. }) = (role, &bound.view) {
        for level in 0..seen.shape.levels {
            let name = format!("glassay_level_starts{slot}[{level}]");
            uniforms.push(UniformValue::uints(
                &name,
                &[seen.level_span(shape, level).start as u32],
            ));
        }
    }
    uniforms
}
