//! Runs the trials that show how many barriers each work group may safely execute.
//!
//! `sanitize::divergence` holds the search and words its findings. This runs its passes.

use super::obstacle::Obstacle;
use super::passes::{Pass, Passes};
use crate::model::words::thousands;
use crate::plan::groups::volume;
use crate::sanitize::Found;
use crate::sanitize::divergence::{self, Search};
use crate::sanitize::records::{GroupTrial, Record};

/// On a GPU it takes one pass for each barrier that a group runs, so the cost is quadratic.
const MOST_TRIALS: usize = 4096;

#[derive(Default)]
pub struct Verified {
    /// A pass in which no group runs a barrier that it diverges at. Later passes build on it.
    pub pass: Pass,
    pub found: Vec<Found>,
    /// Whether some invocations neither reached a barrier nor ended, which is the driver's doing.
    pub lost_invocations: bool,
}

pub fn verify(passes: &mut Passes) -> Result<Verified, Obstacle> {
    let around = passes.around;
    if around.program.barriers.is_empty() {
        return Ok(Verified::default());
    }
    let groups = volume(around.job.grid.groups) as usize;
    let mut search = Search::new(groups, around.trusts_barriers);
    let next_pass = |search: &Search| {
        let words = GroupTrial::write_all(search.next_trial());
        Pass::default().starting_with(&around.arena.trials, words)
    };
    let run_trial = |passes: &mut Passes, search: &Search| -> Result<Vec<GroupTrial>, Obstacle> {
        passes.run(&next_pass(search))?;
        Ok(passes.read_records(&around.arena.trials, groups)?)
    };

    let mut trials = 0;
    while !search.is_settled() {
        if trials == MOST_TRIALS {
            return Err(Obstacle::unverified(format!(
                "a work group runs more than {} barriers that cannot be proved uniform",
                thousands(MOST_TRIALS)
            )));
        }
        let results = run_trial(passes, &search)?;
        search.learn(&results);
        trials += 1;
    }
    let mut verified = Verified {
        pass: next_pass(&search),
        ..Verified::default()
    };
    if !search.has_divergence() {
        return Ok(verified);
    }

    // One more trial stops each group where it diverges. Then one pass for each such barrier
    // records where every invocation of one group went.
    for divergent in search.divergent(&run_trial(passes, &search)?) {
        let mut pass = verified.pass.clone();
        pass.options.watched_group = divergent.first_group + 1;
        passes.run(&pass)?;
        let arrivals = passes.read_records(&around.arena.arrivals, usize::MAX)?;
        match divergence::explain(&around.dispatch_info(), divergent, &arrivals) {
            Some(found) => verified.found.push(found),
            None => verified.lost_invocations = true,
        }
    }
    Ok(verified)
}
