//! Chooses which work group runs when, and on which thread.
//!
//! The result of a dispatch is *defined* as that of [`in_turn`]. [`side_by_side`] is a short cut,
//! and gives the same result as long as no two groups meet at a location.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use rayon::prelude::*;

use super::code::Code;
use super::group::{Group, Notes, Surroundings};
use super::labels::Labels;
use super::lanes::{Active, Lanes};
use super::memory::{Shadow, Words};
use super::registers::Registers;
use super::seen::Seen;

pub use super::strands::Tracer;
use super::strands::{Stop, Strands};
use crate::model::bounds::POISON;
use crate::model::region::coordinates;
use crate::plan::groups::volume;

/// The bytes that the groups which wait for each other may take together.
const RESIDENT_BYTES: usize = 1 << 30;

/// Room to run one group after another.
struct Seat<'a> {
    group: Group<'a>,
    strands: Strands,
}

impl<'a> Seat<'a> {
    fn new(code: &Code, around: &'a Surroundings<'a>) -> Self {
        let size = around.grid.local_size;
        let lanes = volume(size) as usize;
        let mut active = Active::default();
        active.switch_to(Lanes::first(lanes));
        let mut registers = Registers::new(code.registers, lanes);
        for &(register, bits) in &code.constants {
            registers.fill(register, &active, bits);
        }
        let shared = code.shared.iter().map(|(memory, words)| {
            let labels = Words::filled(if code.follows_origins { *words } else { 0 }, 0);
            (
                Words::filled(*words, 0),
                Shadow {
                    labels,
                    ..Shadow::new(memory, *words, None)
                },
            )
        });
        let group = Group {
            around,
            id: [0; 3],
            index: 0,
            local_ids: (0..lanes).map(|lane| coordinates(size, lane)).collect(),
            registers,
            labels: Labels::new(code.registers, lanes),
            active,
            shared: shared.collect(),
            epoch: 0,
            has_changed_memory: false,
            is_observed: true,
            notes: Notes::default(),
        };
        Self {
            group,
            strands: Strands::default(),
        }
    }

    fn begin(&mut self, code: &Code, index: usize) {
        let group = &mut self.group;
        let lanes = group.registers.lanes;
        (group.index, group.id) = (index as u32, coordinates(group.around.grid.groups, index));
        (group.epoch, group.has_changed_memory, group.is_observed) = (0, false, true);
        group.notes = Notes {
            invocations: vec![Default::default(); lanes],
            ..Notes::default()
        };
        for (words, shadow) in &group.shared {
            words.fill(u32::from_le_bytes([POISON; 4]));
            shadow.clear();
        }
        for &(register, input, component) in &code.inputs {
            for lane in 0..lanes {
                group
                    .registers
                    .set(register, lane, input(group, lane, component));
            }
        }
        self.strands.begin(lanes);
    }

    fn run(&mut self, code: &Code, seen: &mut Seen, tracer: &mut impl Tracer) -> Stop {
        self.strands.run(code, &mut self.group, seen, tracer)
    }
}

/// Runs these groups on this thread, each to its end, unless it has to wait.
///
/// Groups that wait take turns. Once none of them gets any further, the next group joins them. So
/// a look-back scan finishes, and so does a barrier across the whole dispatch.
pub fn in_turn(
    code: &Code,
    around: &Surroundings,
    groups: impl Iterator<Item = usize>,
    tracer: &mut impl Tracer,
) -> Seen {
    let shared_words: usize = code.shared.iter().map(|(_, words)| words).sum();
    let bytes = 8 * code.registers * volume(around.grid.local_size) as usize + 16 * shared_words;
    let most_resident = RESIDENT_BYTES / (bytes + 4096);

    let (mut seen, mut groups) = (Seen::default(), groups.fuse());
    let (mut waiting, mut spare) = (VecDeque::<Seat>::new(), None);
    // How many turns in a row have changed nothing.
    let mut idle = 0;
    loop {
        let has_room = waiting.is_empty() || waiting.len() < most_resident;
        if let Some(index) = (idle >= waiting.len() && has_room)
            .then(|| groups.next())
            .flatten()
        {
            let mut seat = spare.take().unwrap_or_else(|| Seat::new(code, around));
            seat.begin(code, index);
            waiting.push_front(seat);
        }
        let Some(mut seat) = waiting.pop_front() else {
            return seen;
        };
        match seat.run(code, &mut seen, tracer) {
            Stop::Finished => (spare, idle) = (Some(seat), 0),
            Stop::Stuck { changed_memory } => {
                idle = if changed_memory { 0 } else { idle + 1 };
                waiting.push_back(seat);
            }
            Stop::RanAway => return seen,
        }
    }
}

/// Runs every group, on all threads. `None` if groups met or one ran away, since what was then
/// left in memory depends on timing.
pub fn side_by_side(code: &Code, around: &Surroundings) -> Option<Seen> {
    let groups = volume(around.grid.groups) as usize;
    let threads = rayon::current_num_threads().min(groups);
    // Neighbouring groups share cache lines, so each thread takes a run of them.
    let run_length = (groups / (16 * threads)).clamp(1, 256);
    let (next, is_spoilt) = (AtomicUsize::new(0), AtomicBool::new(false));
    let work = |_| {
        let (mut seat, mut seen) = (Seat::new(code, around), Seen::default());
        let runs = std::iter::repeat_with(|| next.fetch_add(run_length, Relaxed));
        let own = runs.flat_map(|first| first..first + run_length);
        for index in own.take_while(|index| *index < groups && !is_spoilt.load(Relaxed)) {
            seat.begin(code, index);
            let stop = loop {
                match seat.run(code, &mut seen, &mut ()) {
                    Stop::Stuck { .. } => {}
                    stop => break stop,
                }
            };
            if stop == Stop::RanAway || seen.groups_met {
                is_spoilt.store(true, Relaxed);
            }
        }
        seen
    };
    let seen = (0..threads)
        .into_par_iter()
        .map(work)
        .reduce(Seen::default, Seen::merged);
    (!is_spoilt.into_inner()).then_some(seen)
}
