//! Follows hand-offs: data that one invocation passes to another through an atomic.
//!
//! The writer *releases* its data: it writes, runs a fence, and then makes an atomic on some
//! location, the *signal*. The reader *acquires* it: it makes a later atomic on that signal, and
//! lets the result decide whether or where it reads. On either side, the atomic may be
//! another invocation's of the same group, if a barrier lies between it and the access.
//!
//! That the result decides is taken from the source, since a reader that does not wait may still
//! happen to come later. That the reader's atomic came later is taken from the log. A plain access
//! to a `coherent` flag can serve as a signal too, but is then reported itself.
//!
//! The source tells only that a result *may* decide, and not that the condition is the right one.
//! So for a counter the values are looked at too: one that is seen before everyone has arrived
//! does not tell who has.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::knowledge::{Group, Knowledge, Sighting, Sightings, Signal, merge};
use super::log::{Accessed, Completeness, Event, Invocation, Location, Log, Moment};
use crate::glsl::ast::Tokens;
use crate::model::Access;
use crate::sanitize::dependence::{Dependence, Through};
use crate::sanitize::instrumented::{Change, DispatchInfo};
use crate::sanitize::records::{Fences, Logged};

/// Steps of work after which hand-offs are no longer followed. A chain through every group is
/// quadratic.
const WORK_LIMIT: usize = 20_000_000;

/// Whether a hand-off orders one access before another, and if not, what it lacks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// It is fenced, signalled and awaited.
    Signalled,
    /// The only fence is another invocation's, after a barrier.
    FencedByAnother,
    /// The reader waits, but the writer's fence reaches only its own group.
    FenceTooNarrow,
    /// The reader waits, but no fence lies between the write and the signal.
    NotFenced,
    /// The reader does not wait for this writer.
    NotAwaited,
    /// The log does not tell.
    Unknown,
}

/// A change of a signal, which releases what its invocation has fenced.
#[derive(Clone, Copy)]
struct Release {
    event: Event,
    count: Option<u32>,
    /// It adds nothing, so no one can tell that it was made.
    is_only_a_look: bool,
    /// Its invocation had waited for nothing, so only chance put it before other such arrivals.
    is_arrival: bool,
}

pub struct HandOffs<'a> {
    dispatch: &'a DispatchInfo<'a>,
    log: &'a Log,
    /// The places that can acquire, with what their results decide.
    waits: HashMap<Logged, Dependence>,
    /// By group and signal, in the order of time.
    releases: HashMap<u32, HashMap<Location, Vec<Release>>>,
    /// By the time of an access: what its invocation had acquired.
    acquired: HashMap<usize, Rc<Knowledge>>,
    /// For each group, when it first fenced a logged write.
    first_fences: HashMap<u32, usize>,
    /// For each counter and each place that counts on it, the arrival that found the highest count.
    last_arrivals: HashMap<(Location, Logged), (u32, Invocation)>,
    work_left: Cell<usize>,
}

impl<'a> HandOffs<'a> {
    pub fn follow(dispatch: &'a DispatchInfo<'a>, log: &'a Log, holds: Completeness) -> Self {
        let waits = waits(dispatch);
        // Thinning may have left a plain flag out of the log.
        let is_logged = |wait: &Logged| match wait {
            Logged::Atomic(_) => holds.atomics,
            _ => holds.every_suspect,
        };
        let work = if waits.keys().all(is_logged) {
            WORK_LIMIT
        } else {
            0
        };
        let mut handoffs = Self {
            dispatch,
            log,
            waits,
            releases: HashMap::new(),
            acquired: HashMap::new(),
            first_fences: HashMap::new(),
            last_arrivals: HashMap::new(),
            work_left: Cell::new(work),
        };
        if handoffs.are_possible() {
            handoffs.replay();
        }
        handoffs
    }

    /// Whether the shader waits for anything at all.
    pub fn are_possible(&self) -> bool {
        !self.waits.is_empty()
    }

    /// Tells whether there was that much left.
    fn spend(&self, work: usize) -> bool {
        self.work_left
            .set(self.work_left.get().saturating_sub(work));
        self.work_left.get() > 0
    }

    /// The fence that shows what `earlier` wrote to the invocation of `later`.
    pub fn fence_needed(&self, earlier: &Accessed, later: &Accessed) -> Fences {
        let program = self.dispatch.program;
        let covering =
            Fences::covering(program.memories[program.accesses[earlier.site].memory].space);
        match earlier.event.by.group == later.event.by.group {
            true => covering & Fences::WITHIN_GROUP,
            false => covering - Fences::WITHIN_GROUP,
        }
    }

    pub fn fence_after(&self, earlier: &Accessed, later: &Accessed) -> Option<Moment> {
        self.log
            .fence_after(&earlier.event, self.fence_needed(earlier, later))
    }

    /// Whether a plain write announces fenced data to an access that decides a branch.
    pub fn is_flag(&self, write: &Accessed, reader: &Accessed) -> bool {
        let site = &self.dispatch.program.accesses[reader.site];
        let wait = site
            .atomic
            .map_or(Logged::Access(reader.site), Logged::Atomic);
        let first_fence = self.first_fences.get(&write.event.by.group);
        first_fence.is_some_and(|time| *time < write.event.at.time)
            && self
                .waits
                .get(&wait)
                .is_some_and(Dependence::decides_a_branch)
    }

    pub fn order(&self, earlier: &Accessed, later: &Accessed) -> Order {
        if !self.are_possible() {
            return Order::NotAwaited;
        }
        let tokens = &self.dispatch.program.accesses[later.site].tokens;
        let known = self.acquired.get(&later.event.at.time);
        let awaited = known.into_iter().flat_map(|known| known.iter());
        let awaited = awaited.filter(|(wait, _)| decides(&self.waits[wait], tokens));
        let best = awaited
            .map(|(_, sightings)| self.order_by(sightings, earlier, later))
            .min();
        match best {
            Some(Order::Signalled) => Order::Signalled,
            _ if !self.spend(1) => Order::Unknown,
            best => best.unwrap_or(Order::NotAwaited),
        }
    }

    /// The best that any of these sightings does to order the two.
    fn order_by(&self, sightings: &Sightings, earlier: &Accessed, later: &Accessed) -> Order {
        let Some(releases) = self.releases.get(&earlier.event.by.group) else {
            return Order::NotAwaited;
        };
        let signals: Vec<&Location> = match sightings.len() < releases.len() {
            true => sightings.keys().collect(),
            false => releases.keys().collect(),
        };
        let mut best = Order::NotAwaited;
        for signal in signals {
            let (Some(seen), Some(releases)) = (sightings.get(signal), releases.get(signal)) else {
                self.spend(1);
                continue;
            };
            let time = |release: &Release| release.event.at.time;
            let first = releases.partition_point(|made| time(made) < earlier.event.at.time);
            for release in releases[first..]
                .iter()
                .take_while(|made| time(made) < seen.time)
            {
                if self.is_told_by_count(release, signal, seen) {
                    best = best.min(self.released_by(release, signal, earlier, later));
                }
                if best == Order::Signalled || !self.spend(1) {
                    return best;
                }
            }
        }
        best
    }

    /// Whether the count that was seen, if there is one, shows that the release had been made.
    fn is_told_by_count(&self, release: &Release, signal: &Location, seen: &Sighting) -> bool {
        let Some((found, seen)) = release.count.zip(seen.count) else {
            return true;
        };
        // Had a later arrival come first, the count would be the same without this one.
        let last = self.last_arrivals.get(&(*signal, release.event.what));
        let could_be_another =
            last.is_some_and(|&(count, by)| count > seen && by != release.event.by);
        found < seen && !(release.is_arrival && could_be_another)
    }

    /// How well a signal that the reader has seen releases the earlier access.
    fn released_by(
        &self,
        release: &Release,
        signal: &Location,
        earlier: &Accessed,
        later: &Accessed,
    ) -> Order {
        let (access, site) = (
            &earlier.event,
            &self.dispatch.program.accesses[earlier.site],
        );
        let follows = |moment: Moment| match release.event.by == access.by {
            true => release.event.at.time >= moment.time,
            false => release.event.at.epoch > moment.epoch,
        };
        let is_the_signal = *signal == Location::of(self.dispatch, site.memory, access);
        if !follows(access.at) || (release.is_only_a_look && !is_the_signal) {
            return Order::NotAwaited;
        }
        // A read leaves nothing to fence, and atomics on one location are ordered as they are.
        if site.kind == Access::READ || (site.kind == Access::ATOMIC && is_the_signal) {
            return Order::Signalled;
        }
        let needed = self.fence_needed(earlier, later);
        let space = self.dispatch.program.memories[site.memory].space;
        let narrow = self
            .log
            .fence_after(access, Fences::covering(space) & Fences::WITHIN_GROUP);
        let is_fenced_after_barrier = |moment: Moment| {
            release.event.at.epoch > moment.epoch && release.event.fenced_in_epoch.contains(needed)
        };
        if self.log.fence_after(access, needed).is_some_and(follows)
            || narrow.is_some_and(is_fenced_after_barrier)
        {
            Order::Signalled
        } else if is_fenced_after_barrier(access.at) {
            Order::FencedByAnother
        } else if narrow.is_some_and(follows) {
            Order::FenceTooNarrow
        } else {
            Order::NotFenced
        }
    }

    /// Goes through the log in order, and notes what is released and acquired.
    fn replay(&mut self) {
        let mut groups: HashMap<u32, Group> = HashMap::new();
        let mut signals: HashMap<Location, Signal> = HashMap::new();
        for event in &self.log.events {
            if event.what == Logged::Fence {
                self.first_fences
                    .entry(event.by.group)
                    .or_insert(event.at.time);
            }
            if !self.spend(1) {
                continue;
            }
            let group = groups.entry(event.by.group).or_default();
            let mut work = 0;
            let known = group.advance(event, &signals, &mut work);
            if matches!(event.what, Logged::Access(_)) && !known.is_empty() {
                self.acquired.insert(event.at.time, Rc::clone(&known));
            }
            if let Some(used) = self.signal_use(event) {
                let signal = signals.entry(used.location).or_default();
                signal.was_set |= used.change == Change::Sets;
                let count = (used.logs_count && !signal.was_set).then_some(event.value);
                if used.releases {
                    for sightings in known.values() {
                        work += merge(&mut signal.passes_on, sightings);
                    }
                    let release = Release {
                        event: *event,
                        count,
                        is_only_a_look: used.change == Change::None,
                        is_arrival: used.change == Change::Counts && known.is_empty(),
                    };
                    self.add_release(used.location, release);
                }
                if self.waits.contains_key(&event.what) {
                    group.look(event, used.location, count);
                }
            }
            self.spend(work);
        }
    }

    fn add_release(&mut self, signal: Location, release: Release) {
        let Event { what, by, .. } = release.event;
        if let Some(count) = release.count.filter(|_| release.is_arrival) {
            let last = self
                .last_arrivals
                .entry((signal, what))
                .or_insert((count, by));
            if count > last.0 {
                *last = (count, by);
            }
        }
        self.releases
            .entry(by.group)
            .or_default()
            .entry(signal)
            .or_default()
            .push(release);
    }

    fn signal_use(&self, event: &Event) -> Option<SignalUse> {
        let program = self.dispatch.program;
        let location = |memory| Location::of(self.dispatch, memory, event);
        match event.what {
            Logged::Atomic(site) => {
                let site = &program.atomics[site];
                Some(SignalUse {
                    location: site.memory.map_or(Location::counter(event), location),
                    change: site.change,
                    releases: true,
                    logs_count: site.logs_count,
                })
            }
            Logged::Access(site) => {
                let site = &program.accesses[site];
                let writes = site.kind == Access::WRITE;
                (site.kind != Access::ATOMIC).then(|| SignalUse {
                    location: location(site.memory),
                    change: if writes { Change::Sets } else { Change::None },
                    releases: writes && site.coherent,
                    logs_count: false,
                })
            }
            Logged::Fence => None,
        }
    }
}

/// What one event does to a location that may be a signal.
struct SignalUse {
    location: Location,
    change: Change,
    releases: bool,
    logs_count: bool,
}

fn decides(wait: &Dependence, access: &Tokens) -> bool {
    wait.controls(access) || wait.addresses(access)
}

/// The atomics whose results decide an access, and the coherent reads that control one.
fn waits(dispatch: &DispatchInfo) -> HashMap<Logged, Dependence> {
    let program = dispatch.program;
    let follow = |tokens| Dependence::on_expression(dispatch.shader, Through::Waits, tokens);
    let mut waits = HashMap::new();
    for (index, atomic) in program.atomics.iter().enumerate() {
        let dependence = follow(&atomic.tokens);
        if program
            .accesses
            .iter()
            .any(|access| decides(&dependence, &access.tokens))
        {
            waits.insert(Logged::Atomic(index), dependence);
        }
    }
    for (index, read) in program.accesses.iter().enumerate() {
        // A flag in shared memory is nearly always meant to be ordered by a barrier.
        if read.kind == Access::READ && read.coherent {
            let dependence = follow(&read.tokens);
            if program
                .accesses
                .iter()
                .any(|access| dependence.controls(&access.tokens))
            {
                waits.insert(Logged::Access(index), dependence);
            }
        }
    }
    waits
}
