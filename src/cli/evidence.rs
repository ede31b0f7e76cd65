//! Gathers what only the HTML report shows: chains of wrong values, and pictures.
//!
//! A driver that breaks every case must not make the report take hours or all the memory, so each
//! has a bound. A failure beyond it still gives the `glassay why` command that explains it.

use std::time::{Duration, Instant};

use crate::check::mismatch;
use crate::model::chain::{DEFAULT_DEPTH, Subject};
use crate::model::{Mismatch, Outcome, Question, Result, Settings};
use crate::recording::{self, Recording};
use crate::suite::{CaseReport, Job, Verdict, Worker};

const MOST_CHAINS: usize = 20;
/// For all chains together.
const CHAINS_TIME: Duration = Duration::from_secs(60);
const MOST_PICTURE_BYTES: usize = 512 << 20;

/// Traces the first wrong value of failed cases, by running them again.
pub struct Chains {
    left: usize,
    spent: Duration,
}

impl Chains {
    pub fn new(settings: &Settings) -> Self {
        let left = if settings.keep_mismatches {
            MOST_CHAINS
        } else {
            0
        };
        Self {
            left,
            spent: Duration::ZERO,
        }
    }

    pub fn add(
        &mut self,
        outcome: &mut Outcome,
        worker: &mut Worker,
        job: &Job,
        settings: &Settings,
    ) {
        let has_wrong_value = outcome.wrongs.iter().any(Option::is_some);
        let has_room = self.left > 0 && self.spent < CHAINS_TIME;
        if Verdict::of(outcome) != Verdict::Failed || !has_wrong_value || !has_room {
            return;
        }
        let settings = Settings {
            question: Some(Question::Why {
                subject: Subject::Failure(0),
                depth: DEFAULT_DEPTH,
            }),
            bless: false,
            coverage: false,
            keep_mismatches: false,
            ..settings.clone()
        };
        let start = Instant::now();
        let again = worker.run(job, &settings, CHAINS_TIME - self.spent);
        outcome.answer = again.ok().and_then(|again| again.answer);
        self.left -= 1;
        self.spent += start.elapsed();
    }
}

/// Counts the pictures that a run holds until its report is written.
#[derive(Default)]
pub struct Pictures {
    bytes: usize,
}

impl Pictures {
    /// Drops those of its pictures for which there is no room.
    pub fn admit(&mut self, outcome: &mut Outcome) {
        for mismatch in std::mem::take(&mut outcome.mismatches) {
            self.add(mismatch, outcome);
        }
    }

    /// Adds each image that differs from the baseline's. `cases` are in order of name.
    pub fn add_changes(
        &mut self,
        cases: &mut [CaseReport],
        recordings: [&Recording; 2],
    ) -> Result<()> {
        recording::changed_images(recordings, |name, old, new| {
            let Ok(index) = cases.binary_search_by_key(&name, |case| &case.name) else {
                return;
            };
            let outcome = &mut cases[index].outcome;
            if let Some(mismatch) = mismatch::of_change(old, new, outcome.origin) {
                self.add(mismatch, outcome);
            }
        })
    }

    fn add(&mut self, mismatch: Mismatch, outcome: &mut Outcome) {
        if self.bytes < MOST_PICTURE_BYTES {
            self.bytes += mismatch.bytes();
            outcome.mismatches.push(mismatch);
        } else {
            outcome.mismatches_left_out += 1;
        }
    }
}
