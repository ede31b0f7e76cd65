//! The executor's half of `race` and `possible-race`.
//!
//! Every run finds the *suspects*, with `meetings`. If there are any, another run logs the
//! accesses to them, along with atomics and fences, and `sanitize::races` judges that log just as
//! it judges a driver's.

use std::collections::HashSet;

use super::events::{MemoryAccess, Observer, Reach, Synchronisation};
use super::meetings::{self, Visit};
use super::watches::Watches;
use crate::device::reference::machine::group::{Group, Location};
use crate::device::reference::machine::memory::NOWHERE;
use crate::device::reference::machine::registers::Register;
use crate::device::reference::machine::seen::{Seen, Suspect};
use crate::glsl::ast::{Expr, Tokens};
use crate::model::{Access, Scalar};
use crate::sanitize::Shader;
use crate::sanitize::checks::first_guess::first_guesses;
use crate::sanitize::checks::race::atomic_site;
use crate::sanitize::instrumented::{AccessSite, Change};
use crate::sanitize::records::{Fences, LogEntry, Logged};
use crate::sanitize::setup::Space;

pub struct Race {
    first_guesses: HashSet<Tokens>,
    has_subgroup_barriers: bool,
}

impl Race {
    pub fn new(shader: Shader) -> Self {
        Self {
            first_guesses: first_guesses(shader),
            has_subgroup_barriers: shader.unit.mentions("subgroupBarrier"),
        }
    }
}

/// One access in the code, as its watch needs it.
struct Watched {
    index: usize,
    memory: usize,
    space: Space,
    /// What it does, and what it counts as when it meets another.
    kind: Access,
    kind_for_races: Access,
    coherent: bool,
    /// Whether another invocation may rely on a fence after it.
    needs_fence: bool,
    call_path: u32,
    has_subgroup_barriers: bool,
}

impl Observer for Race {
    fn access(&self, access: &MemoryAccess, watches: &mut Watches) {
        let &MemoryAccess {
            tokens,
            kind,
            memory,
            slot,
            coherent,
            ..
        } = access;
        let (tables, shadow) = (&watches.tables, watches.tables.memories[memory]);
        let atomic = access.details.atomic.map(|(call, result)| {
            (
                AtomicLog::new(
                    call,
                    Some(memory),
                    Some(result),
                    tables.atomics.len(),
                    watches,
                ),
                call,
            )
        });
        let site = AccessSite {
            tokens: tokens.clone(),
            kind,
            memory,
            slot,
            coherent,
            is_first_guess: kind == Access::READ && self.first_guesses.contains(tokens),
            atomic: atomic.as_ref().map(|_| tables.atomics.len()),
        };
        let has_atomics = shadow.access.contains(Access::ATOMIC);
        let watched = Watched {
            index: tables.accesses.len(),
            memory,
            space: shadow.space,
            kind,
            kind_for_races: site.kind_for_races(),
            coherent,
            needs_fence: kind == Access::WRITE && slot.is_some() && (coherent || has_atomics),
            call_path: watches.call_path,
            has_subgroup_barriers: self.has_subgroup_barriers,
        };
        let is_contested = shadow.tracks_races && shadow.access.changes();
        let cells = is_contested.then(|| access.reach.cells(shadow.by_vector));
        watches.tables.accesses.extend(is_contested.then_some(site));
        let signal = atomic
            .zip(first_location(&access.reach))
            .map(|((log, call), location)| {
                watches
                    .tables
                    .atomics
                    .push(atomic_site(watches.shader.module, call, Some(memory)));
                (log, location)
            });
        if cells.is_none() && signal.is_none() {
            return;
        }
        // One watch does both, so that each lane's entries stay together in the log.
        watches.each_lane(move |group, seen, lane| {
            if let Some(cells) = &cells {
                cells.each(group, lane, |at, values| {
                    watched.visit(group, seen, lane, at, values)
                });
            }
            if let Some((log, (start, distance))) = &signal {
                let start = group.registers.words(*start)[lane];
                if start != NOWHERE {
                    log.add(group, seen, lane, start + distance);
                }
            }
        });
    }

    fn counter(&self, call: &Expr, slot: usize, word: usize, watches: &mut Watches) {
        let log = AtomicLog::new(call, None, None, watches.tables.atomics.len(), watches);
        watches
            .tables
            .atomics
            .push(atomic_site(watches.shader.module, call, None));
        let location = (slot << 20 | word) as u32;
        watches.each_lane(move |group, seen, lane| log.add(group, seen, lane, location));
    }

    fn synchronise(&self, what: Synchronisation, watches: &mut Watches) {
        watches.each_lane(move |group, seen, lane| {
            let own = &group.notes.invocations[lane];
            match what {
                Synchronisation::Fence(fences) => {
                    if own.awaited_by_log.get().intersects(fences) {
                        log(group, seen, lane, Logged::Fence, fences.bits(), 0);
                    }
                    own.awaited_by_log.update(|awaited| awaited - fences);
                    own.awaited.update(|awaited| awaited - fences);
                    own.fenced.update(|fenced| fenced | fences);
                    own.fenced_in_epoch.update(|fenced| fenced | fences);
                }
                Synchronisation::Barrier => {
                    group
                        .notes
                        .lacks_fence
                        .update(|lacks| lacks || !own.awaited.get().is_empty());
                    own.fenced_in_epoch.set(Fences::empty());
                }
                Synchronisation::SubgroupBarrier => own.subgroup_barriers.update(|count| count + 1),
            }
        });
    }
}

fn first_location(reach: &Reach) -> Option<(Register, u32)> {
    match reach {
        Reach::Words(start, vectors) => Some((*start, vectors.first()?.scalars.first()?.0)),
        Reach::Texel(location, _) => Some((*location, 0)),
        Reach::Taps(_) => None,
    }
}

impl Watched {
    #[inline]
    fn visit(&self, group: &Group, seen: &mut Seen, lane: usize, index: u32, values: &[Register]) {
        let Some(word) = group.shadow(self.memory).visitors.get(index as usize) else {
            return;
        };
        let location = group.location(self.memory, index);
        let visit = Visit {
            kind: self.kind_for_races,
            group: group.index,
            epoch: group.epoch,
            lane: lane as u32,
            may_miss: self.may_miss(group),
            is_ordered: self.has_subgroup_barriers
                && follows_subgroup_barrier(group, lane, location),
        };
        let is_contended = group.around.is_parallel && self.space != Space::Shared;
        let meeting = meetings::visit(word, visit, is_contended);
        if meeting.is_concurrent || meeting.is_across_barrier {
            let suspect = Suspect {
                is_across_barrier: !meeting.is_concurrent,
                location,
            };
            seen.groups_met |= meeting.with_other_group;
            seen.suspects
                .extend((meeting.is_new && group.around.keeps_suspects).then_some(suspect));
            seen.keep_lowest_suspect(self.index, suspect);
        }
        if self.needs_fence {
            let fence = Fences::covering(self.space) & Fences::WITHIN_GROUP;
            group.notes.invocations[lane]
                .awaited
                .update(|awaited| awaited | fence);
        }
        if group
            .around
            .logging
            .is_some_and(|logging| logging.locations.contains(&location))
        {
            self.log(group, seen, lane, index, values);
        }
    }

    /// Outside shared memory, a barrier alone does not show one invocation's change to another.
    #[inline]
    fn may_miss(&self, group: &Group) -> Access {
        if self.space == Space::Shared {
            return Access::empty();
        }
        let is_coherent = self.coherent || self.kind_for_races == Access::ATOMIC;
        let mut kinds = Access::empty();
        kinds.set(Access::WRITE, !is_coherent || group.notes.lacks_fence.get());
        kinds.set(Access::ATOMIC, !is_coherent && self.kind == Access::READ);
        kinds
    }

    fn log(&self, group: &Group, seen: &mut Seen, lane: usize, location: u32, values: &[Register]) {
        let what = Logged::Access(self.index);
        if self.kind == Access::READ {
            // A read has no value to log, which leaves room for the calls that led to it.
            if !repeats_last(group, lane, what, location) {
                log(group, seen, lane, what, location, self.call_path);
            }
            return;
        }
        let bits = values
            .iter()
            .map(|value| group.registers.bits(*value, lane));
        let hash = bits.fold(0u64, |hash, bits| {
            (hash ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        });
        log(group, seen, lane, what, location, (hash >> 32) as u32);
        let awaited = &group.notes.invocations[lane].awaited_by_log;
        awaited.update(|awaited| awaited | Fences::covering(self.space));
    }
}

/// Whether only this lane's subgroup has touched a location in this epoch, and has passed a
/// subgroup barrier since.
fn follows_subgroup_barrier(group: &Group, lane: usize, location: Location) -> bool {
    let subgroup = lane / group.around.subgroup_size;
    let passed = group.notes.invocations[lane].subgroup_barriers.get();
    let mut visits = group.notes.subgroup_visits.borrow_mut();
    let last = visits
        .get(&location)
        .filter(|(epoch, ..)| *epoch == group.epoch)
        .copied();
    let is_alone = last.is_none_or(|(_, visitor, _)| visitor == Some(subgroup));
    visits.insert(
        location,
        (group.epoch, is_alone.then_some(subgroup), passed),
    );
    is_alone && last.is_some_and(|(.., passed_then)| passed_then < passed)
}

/// Any atomic may be the signal of a hand-off, so it is logged whether it is suspect or not.
struct AtomicLog {
    what: Logged,
    /// Each count is kept, but a wait may repeat any other atomic without end.
    may_repeat: bool,
    /// The result, if it is a count.
    count: Option<Register>,
}

impl AtomicLog {
    fn new(
        call: &Expr,
        memory: Option<usize>,
        result: Option<Register>,
        index: usize,
        watches: &Watches,
    ) -> Self {
        let site = atomic_site(watches.shader.module, call, memory);
        Self {
            what: Logged::Atomic(index),
            may_repeat: site.change != Change::Counts,
            count: result.filter(|_| site.logs_count),
        }
    }

    fn add(&self, group: &Group, seen: &mut Seen, lane: usize, location: u32) {
        let is_wanted = group.around.logging.is_some_and(|logging| logging.atomics);
        if !is_wanted || (self.may_repeat && repeats_last(group, lane, self.what, location)) {
            return;
        }
        // Flipping the sign bit keeps the order of signed counts.
        let count = self.count.map_or(0, |count| {
            group.registers.words(count)[lane] ^ u32::from(count.scalar == Scalar::Int) << 31
        });
        log(group, seen, lane, self.what, location, count);
    }
}

fn repeats_last(group: &Group, lane: usize, what: Logged, location: u32) -> bool {
    group.notes.invocations[lane].last_logged.get() == [what.tag() as u32, location, group.epoch]
}

fn log(group: &Group, seen: &mut Seen, lane: usize, what: Logged, location: u32, value: u32) {
    // One entry too many tells that the log overflowed.
    if group
        .around
        .logging
        .is_none_or(|logging| seen.log.len() > logging.most_entries)
    {
        return;
    }
    let (own, tag) = (&group.notes.invocations[lane], what.tag() as u32);
    own.last_logged.set([tag, location, group.epoch]);
    seen.log.push(LogEntry {
        what: tag
            | own.fenced.get().bits() << LogEntry::FENCED_SHIFT
            | own.fenced_in_epoch.get().bits() << LogEntry::FENCED_IN_EPOCH_SHIFT,
        location,
        invocation: group.index * group.registers.lanes as u32 + lane as u32,
        epoch: group.epoch,
        value,
    });
}
