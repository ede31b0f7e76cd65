//! The word that a case is listed under, in the terminal and in the HTML report.

use crate::model::words::thousands;
use crate::model::{Outcome, Status};
use crate::suite::Verdict;

#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    Plain(Status),
    KnownFailure,
    UnexpectedPass,
}

impl Label {
    /// In the order of the totals, each with its words there.
    const TOTALLED: [(Self, &str); 8] = [
        (Self::Plain(Status::Pass), "passed"),
        (Self::Plain(Status::Fail), "failed"),
        (Self::Plain(Status::Crash), "crashed"),
        (Self::Plain(Status::Timeout), "timed out"),
        (Self::Plain(Status::Error), "malformed"),
        (Self::KnownFailure, "failed as known"),
        (Self::UnexpectedPass, "passed unexpectedly"),
        (Self::Plain(Status::Skip), "skipped"),
    ];

    pub fn of(outcome: &Outcome) -> Self {
        match Verdict::of(outcome) {
            Verdict::Passed => Self::Plain(Status::Pass),
            Verdict::Skipped => Self::Plain(Status::Skip),
            Verdict::KnownFailure { .. } => Self::KnownFailure,
            Verdict::UnexpectedPass { .. } => Self::UnexpectedPass,
            Verdict::Failed | Verdict::Malformed => Self::Plain(outcome.status),
        }
    }

    /// Each label that occurs, with a text such as `12 passed`.
    pub fn totals<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> Vec<(Self, String)> {
        let labels: Vec<Self> = outcomes.map(Self::of).collect();
        let total = |(label, words)| {
            let count = labels.iter().filter(|found| **found == label).count();
            (count > 0).then(|| (label, format!("{} {words}", thousands(count))))
        };
        Self::TOTALLED.into_iter().filter_map(total).collect()
    }

    pub fn went_wrong(self) -> bool {
        matches!(self, Self::Plain(status) if !status.is_ok())
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Plain(status) => status.name(),
            Self::KnownFailure => "xfail",
            Self::UnexpectedPass => "xpass",
        }
    }
}
