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
use crate::sanitize::races::{self, Judgement, Suspects};
use crate::sanitize::records::{Flags, LogEntry};

/// How often a pass that has no suspects at all is run again before giving up.
const ATTEMPTS: usize = 4;

#[derive(Default)]
pub struct Races {
    pub judgement: Judgement,
    pub not_checked: Option<NotChecked>,
    /// The suspect locations, if any of them led to a finding.
    pub suspects: Option<Suspects>,
}

/// What one logging pass recorded.
struct Log {
    entries: Vec<LogEntry>,
    flags: Flags,
    overflowed: bool,
}

/// Judges the suspects that the last pass left in the arena.
pub fn judge(passes: &mut Passes, pass: &Pass) -> Result<Races, Obstacle> {
    let around = passes.around;
    let dispatch = around.dispatch_info();
    let suspects = Suspects::new(passes.read(&around.arena.suspects)?);
    let (mut log, thinned) = log_what_fits(passes, pass, &suspects)?;
    let mut is_partial = thinned || log.overflowed;
    let mut judgement = races::judge(&dispatch, &log.entries, is_partial);

    // Where atomics decide who touches what, the suspects of one pass are not those of the next.
    let is_stale = |log: &Log| {
        log.flags.contains(Flags::UNLOGGED_SUSPECT) || !log.flags.contains(Flags::SUSPECT)
    };
    for _ in 0..ATTEMPTS {
        if is_partial || !is_stale(&log) {
            break;
        }
        log = log_accesses(passes, pass, Suspects::all())?;
        is_partial = log.overflowed;
        let fuller = races::judge(&dispatch, &log.entries, is_partial);
        if fuller.findings.len() >= judgement.findings.len() {
            judgement = fuller;
        }
    }

    let reason = if is_partial && judgement.raced.is_empty() {
        Some(format!(
            "{} locations are shared between invocations, and not every access to them could be \
             examined",
            thousands(suspects.count())
        ))
    } else if judgement.findings.is_empty() && is_stale(&log) {
        let reason = "invocations met at a location, but not when the dispatch was repeated to \
                      name them";
        Some(reason.to_owned())
    } else {
        None
    };
    Ok(Races {
        not_checked: reason.map(|reason| NotChecked::new(Code::Race, reason)),
        suspects: (!judgement.findings.is_empty()).then_some(suspects),
        judgement,
    })
}

/// Logs fewer and fewer of the suspects until the log holds all their accesses. Also tells
/// whether any were left out.
fn log_what_fits(
    passes: &mut Passes,
    pass: &Pass,
    suspects: &Suspects,
) -> Result<(Log, bool), Obstacle> {
    let lowest_of_each_site = passes.read(&passes.around.arena.lowest_suspects)?;
    // The first guess is eight accesses a location.
    let mut kept = suspects.count().min(MOST_LOGGED as u32 / 8);
    loop {
        let log = log_accesses(passes, pass, suspects.thinned(kept, &lowest_of_each_site))?;
        if !log.overflowed || kept <= 1 {
            return Ok((log, kept < suspects.count()));
        }
        kept /= 32;
    }
}

fn log_accesses(passes: &mut Passes, pass: &Pass, suspects: Suspects) -> Result<Log, Obstacle> {
    let arena = passes.around.arena;
    let mut pass = pass.starting_with(&arena.suspects, suspects.into_words());
    pass.options.logs_accesses = 1;
    let summary = passes.run(&pass)?;
    let count = summary.header.log_count as usize;
    Ok(Log {
        entries: passes.read_records(&arena.log, count)?,
        flags: summary.flags,
        overflowed: count > MOST_LOGGED,
    })
}
