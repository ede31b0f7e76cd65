//! The CPU's half of `race` and `possible-race`: judges the log of accesses to suspect locations.
//!
//! # The model
//!
//! Two accesses *conflict* if different invocations make them to one location, and they are not
//! both reads or both atomics. They *race* unless one is ordered before the other, in one of the
//! two ways that GLSL offers (sections 4.10, 8.16 and 8.17 of GLSL 4.60):
//!
//! - **A barrier** of their group lies between them. Each access is logged with its *epoch*, the
//!   number of barriers that its invocation has passed, so this is a comparison of two numbers.
//!   Outside shared memory, a write also needs `coherent` and a fence before the barrier.
//! - **A hand-off** through an atomic leads from one to the other. `handoffs` follows those.
//!
//! # Why it cannot miss a missing barrier
//!
//! The verdict on a barrier does not depend on the order in which the driver ran the invocations.
//! It needs only that both accesses are logged, and the shader's half, in `checks::race`, marks
//! every location that has a conflict with no barrier between. That half may mark too much, which
//! costs only time.
//!
//! # What it can miss
//!
//! Like any check by running, it sees only the accesses that this input leads to. And a hand-off is
//! judged as it happened: where an atomic's result decides the read, but by a wrong condition, the
//! race is found only in a run in which the signal does come too late.

mod advice;
mod conflicts;
mod explain;
mod handoffs;
mod knowledge;
mod log;
mod suspects;

use std::collections::BTreeMap;

use foldhash::HashSet;

use self::conflicts::{Conflict, Race, candidate_pairs, classify};
use self::handoffs::HandOffs;
pub use self::log::Completeness;
use self::log::Log;
pub use self::suspects::Suspects;
use super::collate::Found;
use super::instrumented::DispatchInfo;
use super::records::LogEntry;

#[derive(Default)]
pub struct Judgement {
    pub found: Vec<Found>,
    /// The memories and locations at which a plain write races.
    pub raced: HashSet<(usize, u32)>,
}

/// Gives one finding for each place in the source, with its gravest conflict.
pub fn judge(dispatch: &DispatchInfo, entries: &[LogEntry], holds: Completeness) -> Judgement {
    let sites = &dispatch.program.accesses;
    let log = Log::read(dispatch, entries);
    let handoffs = HandOffs::follow(dispatch, &log, holds);
    let mut races = BTreeMap::new();
    let mut raced = HashSet::default();
    for (location, accesses) in log.by_location(dispatch) {
        candidate_pairs(sites, &accesses, handoffs.are_possible(), &mut |pair| {
            let Some(conflict) = classify(sites, &handoffs, pair) else {
                return;
            };
            if let Conflict::Race(_) = conflict {
                raced.insert((location.memory, location.index));
            }
            let new = Race::new(sites, conflict, location, pair);
            let tokens = &sites[new.parties[0].site].tokens;
            let race = races
                .entry((tokens.start, tokens.end))
                .or_insert_with(|| new.clone());
            race.absorb(dispatch, new);
        });
    }
    let explain = |race: &Race| explain::explain(dispatch, race, !holds.every_suspect);
    Judgement {
        found: races.values().map(explain).collect(),
        raced,
    }
}
