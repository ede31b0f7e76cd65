//! Follows hand-offs: data that one invocation passes to another through an atomic.
//!
//! The writer *releases* its data: it writes, runs a fence, and then makes an atomic on some
//! location, the *signal*. The reader *acquires* it: it makes a later atomic on that signal, and
//! lets the result decide whether or where it reads. On either side, a barrier can pass the part
//! on to another invocation of the same group.
//!
//! That the result decides is taken from the source, since a reader that does not wait may still
//! happen to come later. That the reader's atomic came later is taken from the log. A plain access
//! to a `coherent` flag can serve as a signal too, but is then reported itself.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::log::{Accessed, Completeness, Event, Invocation, Location, Log, Moment};
use crate::glsl::ast::Tokens;
use crate::model::Access;
use crate::sanitize::dependence::{Dependence, Through};
use crate::sanitize::instrumented::DispatchInfo;
use crate::sanitize::records::{Fences, Logged};

/// Steps of work after which hand-offs are no longer followed. A chain through every group is
/// quadratic.
const WORK_LIMIT: usize = 20_000_000;

/// Whether a hand-off orders one access before another, and if not, what it lacks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    HandedOver,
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

/// The last time that a signal was looked at.
#[derive(Clone, Copy)]
struct Sighting {
    time: usize,
    /// What an atomic found there, if the signal is a counter that only rises.
    count: Option<u32>,
}

/// The signals that have been acquired, directly or through a chain of hand-offs.
type Sightings = HashMap<Location, Sighting>;

/// By the place whose result told of them, since only what that decides comes after them.
type Knowledge = BTreeMap<Logged, Rc<Sightings>>;

#[derive(Clone, Copy)]
struct Release {
    local: u32,
    at: Moment,
    count: Option<u32>,
    fenced_in_epoch: Fences,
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
            Some(Order::HandedOver) => Order::HandedOver,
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
            let first = releases.partition_point(|release| release.at.time < earlier.event.at.time);
            for release in releases[first..]
                .iter()
                .take_while(|made| made.at.time < seen.time)
            {
                // A counter tells the exact order, where the log only bounds it.
                let came_after = release
                    .count
                    .zip(seen.count)
                    .is_some_and(|(at, seen)| at >= seen);
                if !came_after {
                    best = best.min(self.released_by(release, signal, earlier, later));
                }
                if best == Order::HandedOver || !self.spend(1) {
                    return best;
                }
            }
        }
        best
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
        let follows = |moment: Moment| match release.local == access.by.local {
            true => release.at.time >= moment.time,
            false => release.at.epoch > moment.epoch,
        };
        if !follows(access.at) {
            return Order::NotAwaited;
        }
        // A read leaves nothing to fence, and atomics on one location are ordered as they are.
        let is_the_signal = *signal == Location::of(self.dispatch, site.memory, access);
        if site.kind == Access::READ || (site.kind == Access::ATOMIC && is_the_signal) {
            return Order::HandedOver;
        }
        let needed = self.fence_needed(earlier, later);
        let space = self.dispatch.program.memories[site.memory].space;
        let narrow = self
            .log
            .fence_after(access, Fences::covering(space) & Fences::WITHIN_GROUP);
        let is_fenced_after_barrier = |moment: Moment| {
            release.at.epoch > moment.epoch && release.fenced_in_epoch.contains(needed)
        };
        if self.log.fence_after(access, needed).is_some_and(follows)
            || narrow.is_some_and(is_fenced_after_barrier)
        {
            Order::HandedOver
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
                signal.was_set |= used.changes && !used.counts;
                let count = (used.counts && !signal.was_set).then_some(event.value);
                if used.releases {
                    for sightings in known.values() {
                        work += merge(&mut signal.passes_on, sightings);
                    }
                    let Event {
                        by: Invocation { group, local },
                        at,
                        fenced_in_epoch,
                        ..
                    } = *event;
                    let releases = self.releases.entry(group).or_default();
                    let release = Release {
                        local,
                        at,
                        count,
                        fenced_in_epoch,
                    };
                    releases.entry(used.location).or_default().push(release);
                }
                if self.waits.contains_key(&event.what) {
                    let member = group.members.entry(event.by.local).or_default();
                    member.pending = Some((event.what, used.location, count));
                }
            }
            self.spend(work);
        }
    }

    fn signal_use(&self, event: &Event) -> Option<SignalUse> {
        let program = self.dispatch.program;
        let location = |memory| Location::of(self.dispatch, memory, event);
        match event.what {
            Logged::Atomic(site) => Some(SignalUse {
                location: program.atomics[site]
                    .memory
                    .map_or(Location::COUNTERS, location),
                changes: true,
                releases: true,
                counts: program.atomics[site].counts_up,
            }),
            Logged::Access(site) => {
                let site = &program.accesses[site];
                let writes = site.kind == Access::WRITE;
                (site.kind != Access::ATOMIC).then(|| SignalUse {
                    location: location(site.memory),
                    changes: writes,
                    releases: writes && site.coherent,
                    counts: false,
                })
            }
            Logged::Fence => None,
        }
    }
}

/// What one event does to a location that may be a signal.
struct SignalUse {
    location: Location,
    changes: bool,
    releases: bool,
    /// Whether it adds a small constant, and logged what it found.
    counts: bool,
}

#[derive(Default)]
struct Signal {
    /// What those who released on it had acquired.
    passes_on: Rc<Sightings>,
    /// Whether anything but counting has changed it, so that its values tell no order.
    was_set: bool,
}

#[derive(Default)]
struct Group {
    epoch: u32,
    /// What any of its invocations had acquired before the last barrier.
    known: Rc<Knowledge>,
    /// Those that have looked at a signal since.
    members: HashMap<u32, Member>,
}

#[derive(Default)]
struct Member {
    /// `None` while it knows only what its group does.
    known: Option<Rc<Knowledge>>,
    /// A look at a signal is logged before it is made, and only once however often it is repeated.
    /// It is sure to be over at the invocation's next entry, and takes effect then.
    pending: Option<(Logged, Location, Option<u32>)>,
}

impl Group {
    /// What the invocation of an event knows as it makes it.
    fn advance(
        &mut self,
        event: &Event,
        signals: &HashMap<Location, Signal>,
        work: &mut usize,
    ) -> Rc<Knowledge> {
        let time = event.at.time;
        if event.at.epoch > self.epoch {
            self.epoch = event.at.epoch;
            let before = Rc::clone(&self.known);
            for (_, mut member) in self.members.drain() {
                for (wait, sightings) in member.settle(&before, time, signals, work).iter() {
                    let known = Rc::make_mut(&mut self.known).entry(*wait).or_default();
                    *work += merge(known, sightings);
                }
            }
        }
        match self.members.get_mut(&event.by.local) {
            Some(member) => member.settle(&self.known, time, signals, work),
            None => Rc::clone(&self.known),
        }
    }
}

impl Member {
    fn settle(
        &mut self,
        of_group: &Rc<Knowledge>,
        time: usize,
        signals: &HashMap<Location, Signal>,
        work: &mut usize,
    ) -> Rc<Knowledge> {
        let known = self.known.get_or_insert_with(|| Rc::clone(of_group));
        if let Some((wait, location, count)) = self.pending.take() {
            let signal = &signals[&location];
            let sightings = Rc::make_mut(known).entry(wait).or_default();
            *work += merge(sightings, &signal.passes_on) + sightings.len();
            let count = count.filter(|_| !signal.was_set);
            Rc::make_mut(sightings).insert(location, Sighting { time, count });
        }
        Rc::clone(known)
    }
}

/// Keeps the most that either has seen of each signal, and gives the work that it took.
fn merge(into: &mut Rc<Sightings>, more: &Rc<Sightings>) -> usize {
    if Rc::ptr_eq(into, more) || more.is_empty() {
        return 0;
    }
    let into = Rc::make_mut(into);
    for (signal, seen) in more.iter() {
        let kept = into.entry(*signal).or_insert(*seen);
        kept.time = kept.time.max(seen.time);
        kept.count = kept
            .count
            .zip(seen.count)
            .map(|(kept, seen)| kept.max(seen));
    }
    into.len()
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
