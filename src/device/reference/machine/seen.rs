//! What the observers saw in one run, in the records that an instrumented shader would send.
//!
//! Each thread has its own. They are merged by sums, least and greatest values, so the result does
//! not depend on which thread ran which group.

use std::collections::BTreeMap;

use super::group::{Group, Location};
use crate::sanitize::divergence::Divergent;
use crate::sanitize::records::{Arrival, Example, LogEntry};

/// One check at one place, reached by one chain of calls.
#[derive(Clone, Copy)]
pub struct Site {
    pub index: u32,
    pub call_path: u32,
    /// The first of its statistics.
    pub statistics: usize,
}

/// A location at which invocations may have raced.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Suspect {
    /// Whether a barrier lay between them, so that at worst a fence is missing.
    pub is_across_barrier: bool,
    pub location: Location,
}

#[derive(Default)]
pub struct Seen {
    /// By site: how often it failed, and the lowest invocation's example.
    pub failures: BTreeMap<u32, (u32, Example)>,
    /// The statistics that count, and those that keep the highest value.
    counts: Vec<u32>,
    highest: Vec<u32>,
    /// By the barrier: the groups that diverge there, and where the first one's lanes went.
    pub divergent: BTreeMap<u32, (Divergent, Vec<Arrival>)>,
    pub ran_away: bool,
    /// Whether an infinity or a NaN was stored.
    pub stored_non_finite: bool,
    /// Whether two groups touched one location in ways that do not commute.
    pub groups_met: bool,
    pub suspects: Vec<Suspect>,
    /// The lowest suspect of each access.
    pub lowest_suspects: BTreeMap<usize, Suspect>,
    pub log: Vec<LogEntry>,
    /// As `sanitize::decode::prints` reads them.
    pub prints: Vec<u32>,
    /// A bit for each line that ran.
    pub lines: Vec<u32>,
}

fn grown(words: &mut Vec<u32>, index: usize) -> &mut u32 {
    if words.len() <= index {
        words.resize(index + 1, 0);
    }
    &mut words[index]
}

impl Seen {
    /// Counts a failure. `values` are as the site's wording wants them.
    pub fn fail(&mut self, site: Site, group: &Group, lane: usize, values: [[u32; 4]; 2]) {
        let failed = &group.notes.invocations[lane].failed;
        let example = Example {
            site: site.index,
            invocation: group.invocation(lane),
            values: bytemuck::cast(values),
            call_path: site.call_path,
            failed_before: failed.get(),
        };
        failed.set(example.failed_after());
        self.add_failures(1, example);
    }

    fn add_failures(&mut self, more: u32, example: Example) {
        let (count, lowest) = self.failures.entry(example.site).or_insert((0, example));
        *count = count.saturating_add(more);
        if example.invocation < lowest.invocation {
            *lowest = example;
        }
    }

    pub fn count(&mut self, statistic: usize, more: u32) {
        let count = grown(&mut self.counts, statistic);
        *count = count.saturating_add(more);
    }

    pub fn keep_highest(&mut self, statistic: usize, value: u32) {
        let highest = grown(&mut self.highest, statistic);
        *highest = value.max(*highest);
    }

    pub fn statistics(&self, len: usize) -> Vec<u32> {
        let at = |words: &[u32], index: usize| words.get(index).copied().unwrap_or(0);
        (0..len)
            .map(|index| at(&self.counts, index) | at(&self.highest, index))
            .collect()
    }

    pub fn mark_line(&mut self, bit: usize) {
        *grown(&mut self.lines, bit / 32) |= 1 << (bit % 32);
    }

    pub fn diverge(&mut self, barrier: u32, more: Divergent, arrivals: Vec<Arrival>) {
        let nothing = || {
            (
                Divergent {
                    first_group: u32::MAX,
                    groups: 0,
                },
                Vec::new(),
            )
        };
        let (known, first_arrivals) = self.divergent.entry(barrier).or_insert_with(nothing);
        known.groups += more.groups;
        if more.first_group < known.first_group {
            (known.first_group, *first_arrivals) = (more.first_group, arrivals);
        }
    }

    pub fn keep_lowest_suspect(&mut self, access: usize, suspect: Suspect) {
        let lowest = self.lowest_suspects.entry(access).or_insert(suspect);
        *lowest = suspect.min(*lowest);
    }

    /// A run that logs or prints has only one thread, so those are left alone.
    pub fn merged(mut self, other: Self) -> Self {
        for (count, example) in other.failures.into_values() {
            self.add_failures(count, example);
        }
        for (statistic, count) in other.counts.into_iter().enumerate() {
            self.count(statistic, count);
        }
        for (statistic, value) in other.highest.into_iter().enumerate() {
            self.keep_highest(statistic, value);
        }
        for (barrier, (groups, arrivals)) in other.divergent {
            self.diverge(barrier, groups, arrivals);
        }
        for (access, suspect) in other.lowest_suspects {
            self.keep_lowest_suspect(access, suspect);
        }
        for (index, bits) in other.lines.into_iter().enumerate() {
            *grown(&mut self.lines, index) |= bits;
        }
        self.suspects.extend(other.suspects);
        self.ran_away |= other.ran_away;
        self.stored_non_finite |= other.stored_non_finite;
        self.groups_met |= other.groups_met;
        self
    }
}
