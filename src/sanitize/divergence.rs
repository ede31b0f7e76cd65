//! `divergent-barrier`: finds barriers that only part of a work group reaches.
//!
//! Running such a barrier can hang a GPU, so none is run until it is known to be safe. In each
//! *trial* a group runs the barriers verified so far. At the next, its invocations only record
//! that they arrived, and then run to their end with no more barriers. If they all arrived alike,
//! that barrier is verified for the next trial.
//!
//! A driver that runs on the CPU cannot be hung in this way. There the first trial runs every
//! barrier, and only a group that disagrees is searched, by doubling and halving.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::collate::Found;
use super::instrumented::DispatchInfo;
use super::records::{Arrival, GroupTrial};
use crate::model::region::coordinates;
use crate::model::words::{counted, tuple};
use crate::model::{Code, Finding, Party};

/// What is known of one group. Its barriers are counted in the order in which it runs them.
#[derive(Clone, Copy)]
struct Group {
    /// How many are known to be reached by all.
    verified: u32,
    /// The first that is not lies at or before this one.
    diverges_by: Option<u32>,
    /// How many the next trial runs.
    allowed: u32,
    is_settled: bool,
}

pub struct Search {
    groups: Vec<Group>,
    runs_unverified: bool,
}

/// The groups that diverge at one barrier.
#[derive(Clone, Copy)]
pub struct Divergent {
    pub first_group: u32,
    pub groups: u64,
}

impl Search {
    /// `runs_unverified` tells that a divergent barrier cannot hang the device.
    pub fn new(groups: usize, runs_unverified: bool) -> Self {
        let group = Group {
            verified: 0,
            diverges_by: None,
            allowed: if runs_unverified { u32::MAX } else { 0 },
            is_settled: false,
        };
        Self {
            groups: vec![group; groups],
            runs_unverified,
        }
    }

    /// What each group is given in the next pass. Once the search is settled, that lets a group
    /// run all its barriers, or all before the first at which it diverges.
    pub fn next_trial(&self) -> impl Iterator<Item = GroupTrial> {
        let trial = |group: &Group| GroupTrial {
            allowed: group.allowed,
            ..GroupTrial::default()
        };
        self.groups.iter().map(trial)
    }

    pub fn is_settled(&self) -> bool {
        self.groups.iter().all(|group| group.is_settled)
    }

    pub fn has_divergence(&self) -> bool {
        self.groups.iter().any(|group| group.diverges_by.is_some())
    }

    pub fn learn(&mut self, results: &[GroupTrial]) {
        for (group, result) in self.groups.iter_mut().zip(results) {
            if !group.is_settled {
                group.learn(result, self.runs_unverified);
            }
        }
    }

    /// Sorts the groups that diverge by their barrier, from a trial of the settled search.
    pub fn divergent(&self, results: &[GroupTrial]) -> Vec<Divergent> {
        let mut by_barrier = BTreeMap::new();
        for (index, (group, result)) in (0..).zip(self.groups.iter().zip(results)) {
            if group.diverges_by.is_some() && result.disagreement != 0 {
                let first = Divergent {
                    first_group: index,
                    groups: 0,
                };
                by_barrier.entry(result.stopped_at).or_insert(first).groups += 1;
            }
        }
        by_barrier.into_values().collect()
    }
}

impl Group {
    fn learn(&mut self, result: &GroupTrial, runs_unverified: bool) {
        if result.disagreement != 0 {
            self.diverges_by = Some(self.allowed);
        } else if result.stopped_at != 0 {
            self.verified = self.allowed.saturating_add(1);
        } else {
            // It ran to its end, and agreed all the way.
            self.diverges_by = None;
            self.is_settled = true;
            return;
        }
        let in_doubt = self
            .diverges_by
            .map(|last| last.saturating_sub(self.verified));
        self.is_settled = in_doubt == Some(0);
        self.allowed = self.verified;
        if runs_unverified {
            self.allowed += (in_doubt.unwrap_or(0) / 2).min(self.verified);
        }
    }
}

/// Words the finding, from where each invocation of the first divergent group went.
///
/// `None` if those that are missing neither arrived nor ended, which is the driver's doing.
pub fn explain(
    dispatch: &DispatchInfo,
    divergent: Divergent,
    arrivals: &[Arrival],
) -> Option<Found> {
    // At the first barrier in the source, the way that most came counts as the right one.
    let came_alike = |way: &Arrival| arrivals.iter().filter(|other| *other == way).count();
    let at_barriers = arrivals.iter().filter(|arrival| arrival.barrier != 0);
    let waiting = at_barriers.min_by_key(|way| (way.barrier, Reverse(came_alike(way))))?;
    let is_lost = |arrival: &Arrival| *arrival == Arrival::default();
    let local = arrivals
        .iter()
        .position(|arrival| arrival != waiting && !is_lost(arrival))?;
    let absent = &arrivals[local];
    let absent_id = dispatch.invocation_in_group(divergent.first_group, local as u32);

    let threads = dispatch.grid.threads.unwrap_or([u32::MAX; 3]);
    let only_rounds_up = (0..3).any(|axis| absent_id[axis] >= threads[axis]);
    let (fate, help) = match absent.barrier {
        0 if only_rounds_up => (
            "ended without it",
            "the invocations that round the dispatch up must reach it too: guard the loads and \
             stores, and do not return early",
        ),
        0 => (
            "ended without it",
            "move barrier() out of the condition or loop, or guard the work and do not return \
             early",
        ),
        barrier if barrier == waiting.barrier => (
            "came to it in another iteration, or from another call",
            "make the conditions and loop bounds around it the same for the whole group",
        ),
        _ => (
            "waited at another barrier()",
            "use one barrier() after the branches, not one in each",
        ),
    };

    let place = |arrival: &Arrival| {
        let tokens = dispatch
            .program
            .barriers
            .get((arrival.barrier as usize).checked_sub(1)?)?;
        Some(dispatch.shader.unit.place(tokens))
    };
    let groups = counted(divergent.groups, "work group");
    let message = format!("only some invocations reached this barrier(), in {groups}");
    let mut finding = Finding::new(Code::DivergentBarrier, message);
    finding.count = Some(divergent.groups);
    finding.invocation = Some(absent_id);
    let elsewhere = place(absent).filter(|other| Some(other) != place(waiting).as_ref());
    finding.other = elsewhere.map(|place| Party {
        place,
        invocation: Some(absent_id),
    });
    let example = format!(
        "in group {}, {} of {} reached it; invocation {} {fate}",
        tuple(coordinates(
            dispatch.grid.groups,
            divergent.first_group as usize
        )),
        came_alike(waiting),
        arrivals.len(),
        tuple(absent_id)
    );
    if finding.other.is_some() {
        finding = finding.labelled("some wait here", "and others here");
    }
    let finding = finding
        .at(&place(waiting))
        .note(example)
        .note("this can hang a GPU")
        .help(help);
    Some(Found::at(
        finding,
        dispatch
            .program
            .barriers
            .get(waiting.barrier as usize - 1)?,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the search against a group that has `total` barriers and diverges at one of them.
    /// Gives how many it is allowed in the end.
    fn search(total: u32, divergent: Option<u32>, runs_unverified: bool) -> u32 {
        let allowed = |search: &Search| search.next_trial().next().unwrap().allowed;
        let mut search = Search::new(1, runs_unverified);
        while !search.is_settled() {
            let allowed = allowed(&search);
            let ran_divergent = divergent.is_some_and(|divergent| divergent < allowed);
            assert!(
                runs_unverified || !ran_divergent,
                "an unverified barrier was run"
            );
            search.learn(&[GroupTrial {
                allowed,
                disagreement: divergent
                    .is_some_and(|divergent| divergent <= allowed)
                    .into(),
                stopped_at: (allowed < total).into(),
            }]);
        }
        allowed(&search)
    }

    #[test]
    fn the_first_divergent_barrier_is_found_and_never_run() {
        for runs_unverified in [false, true] {
            assert!(search(40, None, runs_unverified) >= 40);
            for divergent in 0..40 {
                assert_eq!(search(40, Some(divergent), runs_unverified), divergent);
            }
        }
    }
}
