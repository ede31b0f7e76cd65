//! The exit statuses, and which one each error and each outcome calls for.

use crate::model::{Error, ErrorKind, Outcome};
use crate::suite::Verdict;

/// The command's exit status. Of several, the highest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Success = 0,
    Failure = 1,
    Usage = 2,
    NoDriver = 3,
}

impl Exit {
    pub fn failure_if(failed: bool) -> Self {
        if failed { Self::Failure } else { Self::Success }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Failed => Self::Failure,
            ErrorKind::Invalid | ErrorKind::Unsupported => Self::Usage,
            ErrorKind::NoDriver => Self::NoDriver,
        }
    }
}

impl From<&Outcome> for Exit {
    fn from(outcome: &Outcome) -> Self {
        match Verdict::of(outcome) {
            Verdict::Passed
            | Verdict::Skipped
            | Verdict::KnownFailure { .. }
            | Verdict::UnexpectedPass { .. } => Self::Success,
            Verdict::Failed if outcome.could_not_write => Self::Usage,
            Verdict::Failed => Self::Failure,
            Verdict::Malformed => Self::Usage,
        }
    }
}
