//! Which pairs of accesses to one location conflict, and how gravely.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::handoffs::{HandOffs, Order};
use super::log::{Accessed, Location};
use crate::model::Access;
use crate::sanitize::instrumented::{AccessSite, DispatchInfo};

/// From the gravest down. The first is a `race`, and the others are a `possible-race`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conflict {
    /// With the nearest that they come to a hand-off. One that is signalled lacks only `coherent`.
    Race(Order),
    SameValue,
    ReadAgainstAtomics,
    /// A plain write announces data to another invocation.
    PlainFlag,
    /// It is coherent and fenced, but the log does not tell whether the reader waits.
    UnfollowedHandOff,
    /// It is handed over, but with no fence after an atomic update.
    UnfencedAtomic,
    /// Only a barrier orders a write to a buffer or image before another's access.
    Unfenced,
}

/// The verdict on two accesses to one location. `None` if they are safe.
pub fn classify(
    sites: &[AccessSite],
    handoffs: &HandOffs,
    mut accesses: [Accessed; 2],
) -> Option<Conflict> {
    accesses.sort_by_key(|access| access.event.at.time);
    let [earlier, later] = &accesses;
    let (first, second) = (&sites[earlier.site], &sites[later.site]);
    let pair = Pair {
        earlier,
        later,
        first,
        second,
        handoffs,
    };

    let only_reads = first.kind | second.kind == Access::READ;
    if earlier.event.by == later.event.by || only_reads || pair.kinds() == Access::ATOMIC {
        return None;
    }
    let same_group = earlier.event.by.group == later.event.by.group;
    match same_group && earlier.event.at.epoch != later.event.at.epoch {
        true => pair.across_a_barrier(),
        false => pair.concurrent(),
    }
}

/// Two accesses that conflict, in the order in which they were made, and their places.
struct Pair<'a> {
    earlier: &'a Accessed,
    later: &'a Accessed,
    first: &'a AccessSite,
    second: &'a AccessSite,
    handoffs: &'a HandOffs<'a>,
}

impl Pair<'_> {
    fn kinds(&self) -> Access {
        self.first.kind_for_races() | self.second.kind_for_races()
    }

    fn are_coherent(&self) -> bool {
        self.first.is_coherent() && self.second.is_coherent()
    }

    /// Whether order is enough for the second to find what it should. A read leaves nothing to
    /// see, and an atomic goes straight to memory, where a later write replaces it.
    fn is_visible(&self) -> bool {
        match (self.first.kind, self.second.kind) {
            (Access::READ, _) | (Access::ATOMIC, Access::WRITE) => true,
            _ => self.are_coherent(),
        }
    }

    /// A barrier orders them, but a write outside shared memory needs a fence before it.
    fn across_a_barrier(&self) -> Option<Conflict> {
        let needs_fence = self.first.kind == Access::WRITE && !self.first.is_shared();
        let fence = self.handoffs.fence_after(self.earlier, self.later);
        let has_fence = fence.is_some_and(|fence| fence.epoch < self.later.event.at.epoch);
        let is_safe = self.is_visible() && (has_fence || !needs_fence);
        (!is_safe).then_some(Conflict::Unfenced)
    }

    /// Only a hand-off can order them. Without one it is a race, unless a milder name fits.
    fn concurrent(&self) -> Option<Conflict> {
        let Self {
            earlier,
            later,
            first,
            second,
            handoffs,
        } = *self;
        let order = handoffs.order(earlier, later);
        if order == Order::Signalled && self.is_visible() {
            return None;
        }
        // An atomic is whole whatever the order, so only the time of a look at it is in doubt.
        if first.kind == Access::ATOMIC && matches!(order, Order::NotFenced | Order::FenceTooNarrow)
        {
            return Some(Conflict::UnfencedAtomic);
        }
        if !self.kinds().contains(Access::WRITE) {
            return Some(Conflict::ReadAgainstAtomics);
        }
        if self.kinds() == Access::WRITE && earlier.event.value == later.event.value {
            return Some(Conflict::SameValue);
        }
        // What is left can be a hand-off that is not quite right, if it is coherent.
        let is_fenced =
            first.kind != Access::WRITE || handoffs.fence_after(earlier, later).is_some();
        let is_flag = (first.kind == Access::WRITE && handoffs.is_flag(earlier, later))
            || (second.kind == Access::WRITE && handoffs.is_flag(later, earlier));
        Some(match order {
            _ if !self.are_coherent() => Conflict::Race(order),
            Order::FencedByAnother => Conflict::Unfenced,
            Order::Unknown if is_fenced => Conflict::UnfollowedHandOff,
            _ if is_flag => Conflict::PlainFlag,
            _ => Conflict::Race(order),
        })
    }
}

/// Visits enough of the pairs of one location's accesses to find a conflict at each site that has
/// one. All the pairs would be too many. `accesses` are in the order of time.
pub fn candidate_pairs(
    sites: &[AccessSite],
    accesses: &[Accessed],
    has_handoffs: bool,
    visit: &mut impl FnMut([Accessed; 2]),
) {
    // This order is the same on every run, and so is the example that comes of it.
    let mut sorted = accesses.to_vec();
    sorted.sort_by_key(|Accessed { event, .. }| (event.by.group, event.at.epoch, event.by.local));
    let mut by_site: BTreeMap<usize, Representatives> = BTreeMap::new();
    for access in sorted {
        for kept in by_site.values().flat_map(Representatives::all) {
            visit([access, *kept]);
        }
        by_site.entry(access.site).or_default().add(access);
    }
    if has_handoffs {
        neighbours_in_time(sites, accesses, visit);
    }
}

/// A hand-off can order some accesses of a site and not others. But if each access is ordered
/// after the last write, and each write after all since the last, then so are all pairs.
fn neighbours_in_time(
    sites: &[AccessSite],
    accesses: &[Accessed],
    visit: &mut impl FnMut([Accessed; 2]),
) {
    let mut last_write = None;
    for (index, &access) in accesses.iter().enumerate() {
        if sites[access.site].kind == Access::WRITE {
            for &earlier in &accesses[last_write.unwrap_or(0)..index] {
                visit([access, earlier]);
            }
            last_write = Some(index);
        } else if let Some(write) = last_write {
            visit([access, accesses[write]]);
        }
    }
}

/// The few accesses of one site that stand for all so far.
///
/// Without hand-offs, a conflict depends only on whether the group, the epoch, the invocation and
/// the value differ. So each list keeps its first access, and the first that differ in those.
#[derive(Default)]
struct Representatives {
    /// For other groups.
    overall: Vec<Accessed>,
    /// For the same group: from the latest epoch that had any, and from the one before.
    latest: Vec<Accessed>,
    previous: Vec<Accessed>,
}

impl Representatives {
    const MOST: usize = 4;

    fn all(&self) -> impl Iterator<Item = &Accessed> {
        self.overall
            .iter()
            .chain(&self.previous)
            .chain(&self.latest)
    }

    fn add(&mut self, access: Accessed) {
        let period = |access: &Accessed| (access.event.by.group, access.event.at.epoch);
        if self
            .latest
            .first()
            .is_some_and(|first| period(first) != period(&access))
        {
            self.previous = std::mem::take(&mut self.latest);
        }
        let (local, value) = (access.event.by.local, access.event.value);
        for kept in [&mut self.overall, &mut self.latest] {
            let is_new_value = kept.iter().all(|other| other.event.value != value);
            let first_local = kept.first().map(|first| first.event.by.local);
            let is_second_invocation = first_local != Some(local)
                && kept
                    .iter()
                    .all(|other| Some(other.event.by.local) == first_local);
            if (is_new_value || is_second_invocation) && kept.len() < Self::MOST {
                kept.push(access);
            }
        }
    }
}

/// The gravest conflicts of one place in the source.
#[derive(Clone)]
pub struct Race {
    pub conflict: Conflict,
    /// The first such conflict: its location, the party whose line is reported, and the other.
    pub location: Location,
    pub parties: [Accessed; 2],
    pub locations: u64,
    last_counted: Option<Location>,
    pub pattern: Pattern,
}

/// What any of a race's conflicts showed, which tells its cause.
#[derive(Clone, Copy, Default)]
pub struct Pattern {
    pub within_a_group: bool,
    pub between_groups: bool,
    /// Between groups, of which one had passed more barriers than the other.
    pub across_a_barrier: bool,
    /// Two invocations met at this very place, having passed as many barriers.
    pub meets_itself: bool,
    /// The axes along which the parties' global ids differed.
    pub axes: [bool; 3],
}

impl Race {
    pub fn new(
        sites: &[AccessSite],
        conflict: Conflict,
        location: Location,
        mut parties: [Accessed; 2],
    ) -> Self {
        // The read is what goes wrong. Between writes, it is the later line.
        parties.sort_by_key(|party| {
            let site = &sites[party.site];
            (site.kind != Access::READ, Reverse(site.tokens.start))
        });
        let pattern = Pattern::default();
        Self {
            conflict,
            location,
            parties,
            locations: 0,
            last_counted: None,
            pattern,
        }
    }

    /// Counts another conflict of the same place, or starts again from it if it is graver.
    pub fn absorb(&mut self, dispatch: &DispatchInfo, other: Self) {
        let are_both_races = matches!(
            [self.conflict, other.conflict],
            [Conflict::Race(_), Conflict::Race(_)]
        );
        if other.conflict < self.conflict {
            // A race whose hand-off lacks less is the better example, but all of them count.
            let kept = are_both_races.then(|| self.clone());
            *self = other.clone();
            if let Some(Self {
                locations,
                last_counted,
                pattern,
                ..
            }) = kept
            {
                (self.locations, self.last_counted) = (locations, last_counted);
                self.pattern = pattern;
            }
        }
        if other.conflict == self.conflict || are_both_races {
            if self.last_counted.replace(other.location) != Some(other.location) {
                self.locations += 1;
            }
            self.pattern.add(dispatch, other.parties);
        }
    }
}

impl Pattern {
    fn add(&mut self, dispatch: &DispatchInfo, parties: [Accessed; 2]) {
        let [a, b] = parties.map(|party| party.event);
        let [a_tokens, b_tokens] =
            parties.map(|party| &dispatch.program.accesses[party.site].tokens);
        let same_group = a.by.group == b.by.group;
        self.within_a_group |= same_group;
        self.between_groups |= !same_group;
        self.across_a_barrier |= !same_group && a.at.epoch != b.at.epoch;
        self.meets_itself |= a_tokens == b_tokens && a.at.epoch == b.at.epoch;
        let [a, b] =
            [a, b].map(|event| dispatch.invocation_in_group(event.by.group, event.by.local));
        for axis in 0..3 {
            self.axes[axis] |= a[axis] != b[axis];
        }
    }
}
