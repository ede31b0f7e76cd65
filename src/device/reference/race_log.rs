//! Runs the passes that log the accesses to suspect locations, for `sanitize::races` to judge.
//!
//! Passes in turn are all alike, so the suspects of one are those of the next. If one log cannot
//! hold their accesses, they are taken a part at a time, until a race is found or none is left.

use std::collections::HashSet;

use super::machine::code::Code;
use super::machine::group::Logging;
use super::machine::seen::{Seen, Suspect};
use super::passes::Passes;
use crate::model::{self, NotChecked};
use crate::sanitize::DispatchInfo;
use crate::sanitize::races::{self, Completeness, Judgement};
use crate::sanitize::records::{LogEntry, Logged};

const MOST_ENTRIES: usize = 1 << 21;

pub fn judge(
    passes: &Passes,
    code: &Code,
    dispatch: &DispatchInfo,
    seen: &Seen,
) -> (Judgement, Option<NotChecked>) {
    // Those with no barrier between come first, as only they can be races.
    let mut suspects = seen.suspects.clone();
    suspects.sort_unstable();
    let mut known = HashSet::new();
    suspects.retain(|suspect| known.insert(suspect.location));

    let (mut verdict, mut not_checked) = (Judgement::default(), None);
    // The first guess is eight accesses a location.
    let (mut rest, mut count, mut atomics) = (&suspects[..], MOST_ENTRIES / 8, true);
    while let Some(next) = rest.first() {
        if !verdict.raced.is_empty() || (next.is_across_barrier && !verdict.found.is_empty()) {
            break;
        }
        let part = &rest[..count.min(rest.len())];
        // Each access's lowest suspect is in every log, so that no racing line goes unnamed.
        let locations = part.iter().chain(seen.lowest_suspects.values());
        let locations = locations
            .map(|Suspect { location, .. }| *location)
            .collect();
        let logging = Logging {
            locations,
            atomics,
            most_entries: MOST_ENTRIES,
        };
        let log = passes.run_in_turn(code, Some(&logging)).seen.log;
        let overflowed = log.len() > MOST_ENTRIES;
        if overflowed && atomics && is_mostly_atomics(&log) {
            atomics = false;
            continue;
        }
        if overflowed && part.len() > 1 {
            count = part.len().div_ceil(32);
            continue;
        }
        let every_suspect =
            part.len() == suspects.len() && !overflowed && passes.only_groups.is_none();
        let judgement = races::judge(
            dispatch,
            &log,
            Completeness {
                every_suspect,
                atomics,
            },
        );
        if overflowed && judgement.found.is_empty() {
            let reason = "one location has too many accesses to examine";
            not_checked = Some(NotChecked::new(model::Code::Race, reason));
        }
        if !judgement.raced.is_empty() || judgement.found.len() > verdict.found.len() {
            verdict = judgement;
        }
        rest = &rest[part.len()..];
    }
    (verdict, not_checked)
}

fn is_mostly_atomics(log: &[LogEntry]) -> bool {
    let is_atomic = |entry: &&LogEntry| matches!(entry.unpack().0, Logged::Atomic(_));
    log.iter().filter(is_atomic).count() * 2 > log.len()
}
