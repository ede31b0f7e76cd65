//! Finds the locations at which invocations meet, from one word of shadow for each.
//!
//! The word says which kinds of access the location has had, ever and in the latest epoch, and
//! whether those came from more than one invocation or group. A group's lanes pass each barrier
//! together, so its accesses arrive epoch by epoch, and nothing older needs keeping. An access that
//! conflicts with any earlier one thus always finds that in the word.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::model::Access;

/// The most groups that a word can tell apart.
pub const MOST_GROUPS: u64 = 1 << 27;

/// Later epochs count as this one, which only makes more locations suspect.
const LAST_EPOCH: u32 = u16::MAX as u32;

/// One access to one location.
#[derive(Clone, Copy)]
pub struct Visit {
    pub kind: Access,
    pub group: u32,
    pub epoch: u32,
    pub lane: u32,
    /// The kinds of another invocation's access in an earlier epoch that it may fail to see.
    pub may_miss: Access,
    /// Whether a subgroup barrier has ordered it after all the accesses of this epoch.
    pub is_ordered: bool,
}

/// What a visit found.
#[derive(Clone, Copy, Default)]
pub struct Meeting {
    pub with_other_group: bool,
    /// With no barrier between, or else with one that may not be enough.
    pub is_concurrent: bool,
    pub is_across_barrier: bool,
    /// Whether no earlier visit had found as much.
    pub is_new: bool,
}

/// The word, unpacked. `group`, `epoch` and `lane` are those of the last visit.
#[derive(Clone, Copy)]
struct Visitors {
    group: u32,
    epoch: u32,
    lane: u32,
    kinds_in_epoch: Access,
    kinds: Access,
    many_in_epoch: bool,
    many_lanes: bool,
    many_groups: bool,
    was_concurrent: bool,
    was_across_barrier: bool,
}

impl Visitors {
    #[inline]
    fn unpack(word: u64) -> Self {
        let kinds = |shift: u32| Access::from_bits_truncate((word >> shift) as u8);
        Self {
            group: (word >> 37) as u32,
            epoch: (word >> 21) as u32 & LAST_EPOCH,
            lane: (word >> 11) as u32 & 1023,
            kinds_in_epoch: kinds(8),
            kinds: kinds(5),
            many_in_epoch: word & 16 != 0,
            many_lanes: word & 8 != 0,
            many_groups: word & 4 != 0,
            was_concurrent: word & 2 != 0,
            was_across_barrier: word & 1 != 0,
        }
    }

    #[inline]
    fn pack(self) -> u64 {
        (self.group as u64) << 37
            | (self.epoch as u64) << 21
            | (self.lane as u64) << 11
            | (self.kinds_in_epoch.bits() as u64) << 8
            | (self.kinds.bits() as u64) << 5
            | (self.many_in_epoch as u64) << 4
            | (self.many_lanes as u64) << 3
            | (self.many_groups as u64) << 2
            | (self.was_concurrent as u64) << 1
            | self.was_across_barrier as u64
    }

    #[inline]
    fn after(mut self, visit: Visit) -> (Self, Meeting) {
        let Visit {
            kind, group, lane, ..
        } = visit;
        let epoch = visit.epoch.min(LAST_EPOCH);
        // Reads do not conflict with reads, nor atomics with atomics.
        let conflicts =
            |earlier: Access| !earlier.is_empty() && (kind == Access::WRITE || earlier != kind);
        if !self.kinds.is_empty() {
            self.many_groups |= self.group != group;
            self.many_lanes |= self.lane != lane;
        }
        if self.kinds.is_empty() || self.epoch != epoch || visit.is_ordered {
            (self.kinds_in_epoch, self.many_in_epoch) = (Access::empty(), false);
        } else {
            self.many_in_epoch |= self.lane != lane;
        }
        let with_other_group = self.many_groups && conflicts(self.kinds);
        let is_concurrent =
            with_other_group || (self.many_in_epoch && conflicts(self.kinds_in_epoch));
        let is_across_barrier =
            epoch > 0 && self.many_lanes && self.kinds.intersects(visit.may_miss);
        let is_new = !self.was_concurrent
            && (is_concurrent || (is_across_barrier && !self.was_across_barrier));

        (self.group, self.epoch, self.lane) = (group, epoch, lane);
        self.kinds |= kind;
        self.kinds_in_epoch |= kind;
        self.was_concurrent |= is_concurrent;
        self.was_across_barrier |= is_across_barrier;
        (
            self,
            Meeting {
                with_other_group,
                is_concurrent,
                is_across_barrier,
                is_new,
            },
        )
    }
}

/// `is_contended` tells that another thread may be at the same word.
#[inline]
pub fn visit(word: &AtomicU64, visit: Visit, is_contended: bool) -> Meeting {
    let mut old = word.load(Relaxed);
    loop {
        let (visitors, meeting) = Visitors::unpack(old).after(visit);
        let new = visitors.pack();
        if !is_contended || new == old {
            if new != old {
                word.store(new, Relaxed);
            }
            return meeting;
        }
        match word.compare_exchange_weak(old, new, Relaxed, Relaxed) {
            Ok(_) => return meeting,
            Err(newer) => old = newer,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        /// Each step is a group, whether that passes a barrier first, a lane and a kind.
        #[test]
        fn a_location_is_suspect_just_when_some_pair_of_its_accesses_is_concurrent(
            steps in proptest::collection::vec((0u32..2, any::<bool>(), 0u32..3, 0u8..3), 1..6),
        ) {
            let (word, mut epochs, mut visits) = (AtomicU64::new(0), [0; 2], Vec::new());
            let mut is_suspect = false;
            for (group, passes_barrier, lane, kind) in steps {
                epochs[group as usize] += u32::from(passes_barrier);
                let (kind, epoch) = (Access::from_bits_truncate(1 << kind), epochs[group as usize]);
                let may_miss = Access::empty();
                let next = Visit { kind, group, epoch, lane, may_miss, is_ordered: false };
                is_suspect |= visit(&word, next, false).is_concurrent;
                visits.push(next);
            }
            let race = |a: &Visit, b: &Visit| {
                let is_unordered = a.group != b.group || (a.epoch == b.epoch && a.lane != b.lane);
                is_unordered && (a.kind != b.kind || a.kind == Access::WRITE)
            };
            prop_assert_eq!(is_suspect, visits.iter().any(|a| visits.iter().any(|b| race(a, b))));
        }
    }
}
