//! What happened to the cases of a run, and what that means for the run.

#[cfg(feature = "cli")]
use crate::model::Driver;
use crate::model::{Outcome, Status};

/// An outcome, held against what its case expects of this driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict<'a> {
    Passed,
    Skipped,
    KnownFailure {
        reason: &'a str,
    },
    UnexpectedPass {
        reason: &'a str,
    },
    Failed,
    /// The case is at fault, which no known failure excuses.
    Malformed,
}

impl<'a> Verdict<'a> {
    pub fn of(outcome: &'a Outcome) -> Self {
        match (outcome.status, outcome.known_failure.as_deref()) {
            (Status::Skip, _) => Self::Skipped,
            (Status::Error, _) => Self::Malformed,
            (Status::Pass, None) => Self::Passed,
            (Status::Pass, Some(reason)) => Self::UnexpectedPass { reason },
            (Status::Fail | Status::Crash | Status::Timeout, None) => Self::Failed,
            (Status::Fail | Status::Crash | Status::Timeout, Some(reason)) => {
                Self::KnownFailure { reason }
            }
        }
    }

    /// What to tell the reader beyond the outcome's own details.
    pub fn remark(self) -> Option<String> {
        match self {
            Self::KnownFailure { reason } => Some(format!("known failure: {reason}")),
            Self::UnexpectedPass { reason } => Some(format!(
                "warning: unexpected pass of a known failure: {reason}; \
                 narrow or remove its [[known_failure]]"
            )),
            Self::Passed | Self::Skipped | Self::Failed | Self::Malformed => None,
        }
    }
}

#[cfg(feature = "cli")]
#[derive(Debug)]
pub struct CaseReport {
    pub name: String,
    pub path: std::path::PathBuf,
    /// Which case of that file's sweep it is.
    pub variant: Option<String>,
    pub driver_name: Option<String>,
    pub outcome: Outcome,
    pub seconds: f64,
}

#[cfg(feature = "cli")]
impl CaseReport {
    /// What runs it again.
    pub fn job(&self) -> super::protocol::Job {
        super::protocol::Job::File(self.path.clone(), self.variant.clone())
    }
}

/// A whole run. The cases are in order of name, and then of driver.
#[cfg(feature = "cli")]
#[derive(Debug, Default)]
pub struct Report {
    pub drivers: Vec<(Option<String>, Driver)>,
    pub cases: Vec<CaseReport>,
    pub application: Option<Application>,
}

/// The program that `capture` ran.
#[cfg(feature = "cli")]
#[derive(Debug)]
pub struct Application {
    pub command: Vec<String>,
    /// `None` if a signal ended it.
    pub exit: Option<i32>,
    pub dispatches: u64,
    /// What was found in its calls, in the form of a case, as which JUnit and HTML show it.
    pub report: CaseReport,
}
