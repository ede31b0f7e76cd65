//! The layout, in words, of the one buffer that an instrumented shader writes to.

use std::ops::Range;

use super::Instrumented;
use super::setup::{Memory, Space};
use crate::model::{Role, TracedImage, UniformValue};
use crate::plan::extent::Grid;
use crate::plan::groups::{self, volume};
use crate::plan::views::{Bound, View};

pub const BLOCK: &str = "glassay_Arena";

/// The first words. The switches that were asked for follow them, and then the coverage bits.
pub const FLAGS: usize = 0;
pub const HIT_COUNT: usize = 1;
pub const LOG_COUNT: usize = 2;
pub const PRINT_COUNT: usize = 3;
/// The complement of the lowest invocation that ran away.
pub const RUNAWAY: usize = 4;
pub const HEADER: usize = 8;

/// Bits of the flags.
pub const FAULT: u32 = 1;
pub const SUSPECT: u32 = 2;
/// A coherent write was followed by a barrier with no fence between them.
pub const UNFENCED: u32 = 4;
/// A barrier was passed over, because it was not verified.
pub const PARKED: u32 = 8;

/// A site, an invocation and eight values.
pub const HIT_WORDS: usize = 10;
pub const MOST_HITS: usize = 1 << 14;
/// Locations that may race are marked in a bitmap of this many bits, modulo its size.
pub const SUSPECT_BITS: usize = 1 << 22;
/// A site, a location, an invocation, an epoch and a value.
pub const LOG_WORDS: usize = 5;
pub const MOST_LOGGED: usize = 1 << 19;
pub const PRINT_WORDS: usize = 1 << 20;
/// For each group: how many barriers it may run, the sum that is zero if they agree, and where it stopped.
pub const GROUP_WORDS: usize = 3;

/// Groups run in batches, so that their shared variables' shadow stays this small.
const BATCH_WORDS: usize = 1 << 22;

/// Where one memory's shadow lies.
#[derive(Clone, Default)]
pub struct Shadow {
    pub locations: usize,
    pub init: Range<usize>,
    pub races: Range<usize>,
    pub trace: Range<usize>,
    /// Added to a location to give its bit among the suspects.
    pub first_key: usize,
}

#[derive(Default)]
pub struct Arena {
    pub asks: Range<usize>,
    pub coverage: Range<usize>,
    pub shadows: Vec<Shadow>,
    /// The shadows of the shared variables, which each batch starts afresh.
    pub per_batch: Range<usize>,
    pub batch: [u32; 3],
    pub groups: Range<usize>,
    /// Two words for each invocation of the one group in focus.
    pub focus: Range<usize>,
    /// Two words for each site: its count, and the complement of its lowest invocation.
    pub sites: Range<usize>,
    pub gauges: Range<usize>,
    /// For each access, the complement of the lowest key that it found suspect.
    pub lowest_suspects: Range<usize>,
    pub suspects: Range<usize>,
    pub hits: Range<usize>,
    pub log: Range<usize>,
    pub prints: Range<usize>,
}

/// Room to leave for everything but the resources' shadows.
pub fn reserved_words(has_shared: bool) -> usize {
    usize::from(has_shared) * BATCH_WORDS
        + MOST_HITS * HIT_WORDS
        + SUSPECT_BITS / 32
        + MOST_LOGGED * LOG_WORDS
        + PRINT_WORDS
        + (1 << 20)
}

impl Arena {
    /// `locations` has an entry for each of the setup's memories.
    pub fn new(
        program: &Instrumented,
        locations: &[usize],
        grid: &Grid,
        most_groups: [u32; 3],
    ) -> Self {
        let mut end = HEADER;
        let mut take = |words: usize| {
            end += words;
            end - words..end
        };
        let (asks, coverage) = (
            take(program.switch_words()),
            take(program.lines.len().div_ceil(32)),
        );
        let shared_words = program.memories[locations.len()..]
            .iter()
            .zip(&program.shared)
            .map(|(memory, shared)| memory.shadow_words(shared.locations()));
        let batch = groups::batch(
            grid.groups,
            most_groups,
            BATCH_WORDS
                .checked_div(shared_words.sum())
                .map_or(u64::MAX, |count| count as u64),
        );
        let counts = locations.iter().copied().chain(
            program
                .shared
                .iter()
                .map(|shared| shared.locations() * volume(batch) as usize),
        );
        let mut keys = 0;
        let shadow = |(memory, locations): (&Memory, usize)| {
            keys += locations;
            Shadow {
                locations,
                init: take(locations.div_ceil(32) * memory.init_bitmaps()),
                races: take(locations * memory.planes().words as usize),
                trace: take(locations * usize::from(memory.traced) * TracedImage::WORDS),
                first_key: (keys - locations) % SUSPECT_BITS,
            }
        };
        let shadows: Vec<Shadow> = program.memories.iter().zip(counts).map(shadow).collect();
        let after = take(0).start;
        let verifies = usize::from(!program.barriers.is_empty());
        let races = usize::from(!program.accesses.is_empty());
        Self {
            asks,
            coverage,
            per_batch: shadows
                .get(locations.len())
                .map_or(after, |first| first.init.start)..after,
            shadows,
            batch,
            groups: take(verifies * GROUP_WORDS * volume(grid.groups) as usize),
            focus: take(verifies * 2 * volume(grid.local_size) as usize),
            sites: take(2 * program.sites.len()),
            gauges: take(program.gauges),
            lowest_suspects: take(program.accesses.len()),
            suspects: take(races * SUSPECT_BITS / 32),
            hits: take(MOST_HITS * HIT_WORDS),
            log: take(races * MOST_LOGGED * LOG_WORDS),
            prints: take(usize::from(!program.prints.is_empty()) * PRINT_WORDS),
        }
    }

    /// The uniforms that tell the shader of this layout, and of the sizes of what is bound.
    pub fn uniforms(
        &self,
        program: &Instrumented,
        bound: &[Bound],
        grid: &Grid,
    ) -> Vec<UniformValue> {
        let at = |name: &str, words: &[usize]| {
            UniformValue::uints(
                name,
                &words.iter().map(|&word| word as u32).collect::<Vec<_>>(),
            )
        };
        let epochs = (u64::from(u32::MAX) - 1) / volume(grid.invocations()).max(1);
        let mut uniforms = vec![
            at(
                "glassay_reports",
                &[
                    self.sites.start,
                    self.gauges.start,
                    self.hits.start,
                    self.prints.start,
                ],
            ),
            at(
                "glassay_races",
                &[
                    self.lowest_suspects.start,
                    self.suspects.start,
                    self.log.start,
                    epochs as usize,
                ],
            ),
            at("glassay_barriers", &[self.groups.start, self.focus.start]),
            UniformValue::uints("glassay_threads", &grid.threads.unwrap_or([u32::MAX; 3])),
        ];
        for (id, (shadow, memory)) in self.shadows.iter().zip(&program.memories).enumerate() {
            uniforms.push(at(
                &format!("glassay_shadow{id}"),
                &[
                    shadow.init.start,
                    shadow.init.start + shadow.locations.div_ceil(32),
                    shadow.races.start,
                    shadow.first_key,
                ],
            ));
            uniforms.extend(
                (memory.space == Space::Image)
                    .then(|| at(&format!("glassay_trace{id}"), &[shadow.trace.start])),
            );
        }
        for Bound {
            index,
            variable,
            view,
            ..
        } in bound
        {
            let [width, height, depth] = view
                .size(&variable.role)
                .unwrap_or_default()
                .map(|side| side as usize);
            let start = view.span(&variable.role).start
                / if variable.role.layout().is_some() {
                    4
                } else {
                    1
                };
            uniforms.push(at(
                &format!("glassay_view{index}"),
                &[width, height, depth, start],
            ));
            if let (Role::Sampler { .. }, View::Image { shape, .. }) = (&variable.role, view) {
                uniforms.extend((0..shape.levels).map(|level| {
                    at(
                        &format!("glassay_levels{index}[{level}]"),
                        &[shape.level_start(level)],
                    )
                }));
            }
        }
        uniforms
    }
}
