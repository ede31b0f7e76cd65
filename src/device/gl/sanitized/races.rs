//! Runs the passes that log the accesses to suspect locations, for `sanitize::races` to judge.
//!
//! The log is of a later pass than the one that found the suspects, and a racy shader need not
//! do the same twice. So a logging pass looks for suspects too, and its log is trusted only if it
//! covers all that were suspect in that very pass.

use super::obstacle::Obstacle;
use super::passes::{Pass, Passes};
use crate::model::words::thousands;
use crate::model::{Code, NotChecked};
use crate::sanitize::arena::MOST_LOGGED;
use crate::sanitize::races::{self, Completeness, Judgement, Suspects};
use crate::sanitize::records::{Flags, LogEntry, Logged};

/// How often a pass that lacks what an earlier one met is run again before giving up.
pub const ATTEMPTS: usize = 8;

#[derive(Default)]
pub struct Races {
    pub judgement: Judgement,
    pub not_checked: Option<NotChecked>,
    /// The suspect locations, if any of them led to a finding.
    pub suspects: Option<Suspects>,
}

/// What one logging pass recorded.
struct LoggedPass {
    entries: Vec<LogEntry>,
    flags: Flags,
    overflowed: bool,
    holds: Completeness,
}

impl LoggedPass {
    /// Where atomics decide who touches what, the suspects of one pass are not those of the next.
    fn is_stale(&self) -> bool {
        self.flags.contains(Flags::UNLOGGED_SUSPECT) || !self.flags.contains(Flags::SUSPECT)
    }

    fn is_mostly_atomics(&self) -> bool {
        let is_atomic = |entry: &&LogEntry| matches!(entry.unpack().0, Logged::Atomic(_));
        self.entries.iter().filter(is_atomic).count() * 2 > self.entries.len()
    }
}

/// Judges the suspects that the last pass left in the arena.
pub fn judge(passes: &mut Passes, pass: &Pass) -> Result<Races, Obstacle> {
    let around = passes.around;
    let judge = |log: &LoggedPass| races::judge(&around.dispatch_info(), &log.entries, log.holds);
    let suspects = Suspects::new(passes.read(&around.arena.suspects)?);
    let mut log = log_what_fits(passes, pass, &suspects)?;
    let mut judgement = judge(&log);
    for _ in 0..ATTEMPTS {
        if !log.holds.every_suspect || !log.is_stale() {
            break;
        }
        log = log_accesses(passes, pass, Suspects::all(), log.holds)?;
        let fuller = judge(&log);
        // A race that either pass shows is real, so the graver judgement stands.
        let gravity = |of: &Judgement| (!of.raced.is_empty(), of.found.len());
        if gravity(&fuller) >= gravity(&judgement) {
            judgement = fuller;
        }
    }

    let reason = if !log.holds.every_suspect && judgement.raced.is_empty() {
        Some(format!(
            "{} locations are shared between invocations, and not every access to them could be \
             examined",
            thousands(suspects.count())
        ))
    } else if judgement.raced.is_empty() && log.is_stale() {
        let reason = "invocations met at a location, but not when the dispatch was repeated to \
                      name them";
        Some(reason.to_owned())
    } else {
        None
    };
    Ok(Races {
        not_checked: reason.map(|reason| NotChecked::new(Code::Race, reason)),
        suspects: (!judgement.found.is_empty()).then_some(suspects),
        judgement,
    })
}

/// Leaves out the atomics, or more and more of the suspects, until the log holds the rest.
fn log_what_fits(
    passes: &mut Passes,
    pass: &Pass,
    suspects: &Suspects,
) -> Result<LoggedPass, Obstacle> {
    let lowest_of_each_site = passes.read(&passes.around.arena.lowest_suspects)?;
    // The first guess is eight accesses a location.
    let mut kept = suspects.count().min(MOST_LOGGED as u32 / 8);
    let mut atomics = true;
    loop {
        let holds = Completeness {
            every_suspect: kept == suspects.count(),
            atomics,
        };
        let log = log_accesses(
            passes,
            pass,
            suspects.thinned(kept, &lowest_of_each_site),
            holds,
        )?;
        match log.overflowed {
            true if log.is_mostly_atomics() => atomics = false,
            true if kept > 1 => kept /= 32,
            _ => return Ok(log),
        }
    }
}

fn log_accesses(
    passes: &mut Passes,
    pass: &Pass,
    suspects: Suspects,
    mut holds: Completeness,
) -> Result<LoggedPass, Obstacle> {
    let arena = passes.around.arena;
    let mut pass = pass.starting_with(&arena.suspects, suspects.into_words());
    pass.options.logs_accesses = 1;
    pass.options.logs_atomics = holds.atomics.into();
    let summary = passes.run(&pass)?;
    let count = summary.header.log_count as usize;
    let overflowed = count > MOST_LOGGED;
    holds.every_suspect &= !overflowed;
    let entries = passes.read_records(&arena.log, count)?;
    Ok(LoggedPass {
        entries,
        flags: summary.flags,
        overflowed,
        holds,
    })
}
