//! `divergent-barrier`: decides from trial passes how many barriers each group may safely run.
//!
//! In a trial a group runs its first `limit` barriers, and only records its arrival at the next.

use std::cmp::Reverse;

use super::Scene;
use super::arena::GROUP_WORDS;
use crate::glsl::Unit;
use crate::model::region::coordinates;
use crate::model::words::{counted, tuple};
use crate::model::{Code, Finding, Party};

#[derive(Clone, Copy)]
struct Group {
    /// Barriers known to be reached by all.
    verified: u32,
    /// One that is not, if any is known.
    broken: Option<u32>,
    limit: u32,
    settled: bool,
}

pub struct Search {
    groups: Vec<Group>,
    /// Whether an unverified barrier may be run, as it cannot hang a CPU renderer.
    bold: bool,
}

impl Search {
    pub fn new(groups: usize, bold: bool) -> Self {
        Self {
            groups: vec![
                Group {
                    verified: 0,
                    broken: None,
                    limit: if bold { u32::MAX } else { 0 },
                    settled: false
                };
                groups
            ],
            bold,
        }
    }

    /// The arena's words for the next pass, trial or not.
    pub fn words(&self) -> Vec<u32> {
        self.groups
            .iter()
            .flat_map(|group| [group.limit, 0, 0])
            .collect()
    }

    pub fn is_settled(&self) -> bool {
        self.groups.iter().all(|group| group.settled)
    }

    pub fn has_divergence(&self) -> bool {
        self.groups.iter().any(|group| group.broken.is_some())
    }

    pub fn learn(&mut self, words: &[u32]) {
        for (group, words) in self
            .groups
            .iter_mut()
            .zip(words.chunks_exact(GROUP_WORDS))
            .filter(|(group, _)| !group.settled)
        {
            match (words[1] == 0, words[2] != 0) {
                (true, false) => {
                    (group.settled, group.broken) = (true, None);
                    continue;
                }
                (true, true) => group.verified = group.limit.saturating_add(1),
                (false, _) => group.broken = Some(group.limit),
            }
            let open = group
                .broken
                .map_or(0, |broken| broken.saturating_sub(group.verified));
            group.settled = group.broken.is_some() && open == 0;
            group.limit = group.verified
                + if self.bold {
                    (open / 2).min(group.verified)
                } else {
                    0
                };
        }
    }

    /// For each barrier at which groups part: the lowest such group, and how many there are.
    pub fn divergent(&self, words: &[u32]) -> Vec<(u32, u64)> {
        let mut by_site = std::collections::BTreeMap::new();
        for (index, (_, words)) in (0..)
            .zip(self.groups.iter().zip(words.chunks_exact(GROUP_WORDS)))
            .filter(|(_, (group, words))| group.broken.is_some() && words[1] != 0)
        {
            by_site.entry(words[2]).or_insert((index, 0)).1 += 1;
        }
        by_site.into_values().collect()
    }
}

/// `arrivals` has two words for each invocation of the group: its barrier plus one, and the way that it came.
///
/// `None` if those that are missing neither arrived nor ended, which is the driver's doing.
pub fn explain(
    unit: &Unit,
    scene: &Scene,
    group: u32,
    count: u64,
    arrivals: &[u32],
) -> Option<Finding> {
    let arrivals: Vec<&[u32]> = arrivals.chunks_exact(2).collect();
    let company = |local: usize| {
        arrivals
            .iter()
            .filter(|arrival| **arrival == arrivals[local])
            .count()
    };
    // At the first barrier, the way that most came counts as the right one.
    let waiting = (0..arrivals.len())
        .filter(|&local| arrivals[local][0] != 0)
        .min_by_key(|&local| (arrivals[local][0], Reverse(company(local))))?;
    let absent = arrivals
        .iter()
        .position(|arrival| *arrival != arrivals[waiting] && *arrival != [0, 0])?;
    let group_id = coordinates(scene.grid.groups, group as usize);
    let invocation = |local: usize| scene.invocation_in_group(group, local as u32);
    let place = |local: usize| {
        Some(
            unit.place(
                scene
                    .program
                    .barriers
                    .get((arrivals[local][0] as usize).checked_sub(1)?)?,
            ),
        )
    };
    let present = company(waiting);
    let is_padding = scene
        .grid
        .threads
        .is_some_and(|threads| (0..3).any(|i| invocation(absent)[i] >= threads[i]));
    let (fate, help) = match arrivals[absent][0] {
        0 if is_padding => (
            "ended without it",
            "the invocations that round the dispatch up must reach it too: guard the loads and stores, and do not return early",
        ),
        0 => (
            "ended without it",
            "move barrier() out of the condition or loop, or guard the work and do not return early",
        ),
        site if site == arrivals[waiting][0] => (
            "came to it in another iteration, or from another call",
            "make the conditions and loop bounds around it the same for the whole group",
        ),
        _ => (
            "waited at another barrier()",
            "use one barrier() after the branches, not one in each",
        ),
    };
    let mut finding = Finding::new(
        Code::DivergentBarrier,
        format!(
            "only some invocations reached this barrier(), in {}",
            counted(count, "work group")
        ),
    );
    (finding.count, finding.invocation) = (Some(count), Some(invocation(absent)));
    finding.other = place(absent)
        .filter(|other| Some(other) != place(waiting).as_ref())
        .map(|place| Party {
            place,
            invocation: Some(invocation(absent)),
        });
    let example = format!(
        "in group {}, {present} of {} reached it; invocation {} {fate}",
        tuple(group_id),
        arrivals.len(),
        tuple(invocation(absent))
    );
    Some(
        finding
            .at(&place(waiting))
            .note(example)
            .note("this can hang a GPU")
            .help(help),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the search against a group that has `total` barriers and parts at `broken`.
    fn search(total: u32, broken: Option<u32>, bold: bool) -> u32 {
        let mut search = Search::new(1, bold);
        while !search.is_settled() {
            let limit = search.words()[0];
            assert!(
                bold || broken.is_none_or(|broken| limit <= broken),
                "an unverified barrier was run"
            );
            search.learn(&[
                limit,
                u32::from(broken.is_some_and(|broken| broken <= limit)),
                u32::from(limit < total),
            ]);
        }
        search.words()[0]
    }

    #[test]
    fn the_first_divergent_barrier_is_found_and_never_run() {
        for bold in [false, true] {
            assert!(search(40, None, bold) >= 40);
            (0..40).for_each(|broken| assert_eq!(search(40, Some(broken), bold), broken));
        }
    }
}
