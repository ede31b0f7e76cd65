//! What happened when a case ran.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Mismatch;
use super::element::Wrong;
use super::folding::folded;
use super::question::Answer;
use super::ruling::Ruling;
use super::words::named_enum;
use super::{Error, ErrorKind, Finding, NotChecked, Origin, Output, Place, Trace};

named_enum! {
    /// How a case ended.
    #[derive(Default)]
    Status as "status" {
        #[default]
        Pass = "pass",
        Skip = "skip",
        Fail = "fail",
        Error = "error",
        Crash = "crash",
        Timeout = "timeout",
    }
}

#[cfg(feature = "cli")]
impl Status {
    pub fn is_ok(self) -> bool {
        matches!(self, Self::Pass | Self::Skip)
    }
}

named_enum! {
    /// What the driver was last asked to do.
    #[derive(Default)]
    Phase as "phase" {
        #[default]
        Setup = "setup",
        Compile = "compile",
        Link = "link",
        Dispatch = "dispatch",
        Readback = "readback",
    }
}

named_enum! {
    /// Which of the runs that a case is given the driver's work belongs to.
    RunKind as "run" {
        Sanitized = "sanitized",
        Plain = "plain",
        /// On the reference executor, once the case's own steps are done.
        Trial = "trial",
    }
}

/// For each file and line with code, the number of dispatches that ran it.
pub type Coverage = BTreeMap<PathBuf, BTreeMap<u32, u64>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// Why it did not pass.
    pub message: Option<String>,
    pub findings: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
    /// What the reader should know that is no fault, such as a golden that was written.
    pub notes: Vec<String>,
    pub prints: Vec<String>,
    pub coverage: Coverage,
    /// Whether the outputs are the sanitized run's, because the plain one was unsafe.
    pub plain_run_withheld: bool,
    /// Where the worker was when it crashed or timed out, and the signal that ended it.
    pub phase: Option<Phase>,
    pub signal: Option<String>,
    pub run: Option<RunKind>,
    /// Whether a golden could not be written, which is the fault of neither case nor shader.
    pub could_not_write: bool,
    /// The statements that store to a resource, and that no invocation ran. It needs coverage.
    pub idle_stores: Vec<Place>,
    /// The reason of the `[[known_failure]]` that applies.
    pub known_failure: Option<String>,
    /// Every file that was read, goldens apart.
    pub inputs: Vec<PathBuf>,
    pub outputs: Vec<Output>,
    /// Which row its pictures start with. It is known only where outputs are kept.
    pub origin: Origin,
    pub mismatches: Vec<Mismatch>,
    /// Those for which there was no room.
    pub mismatches_left_out: usize,
    pub gpu_nanoseconds: Option<u64>,
    pub trace: Option<Trace>,
    /// For each expectation that failed, its first wrong element, if it has one.
    pub wrongs: Vec<Option<Wrong>>,
    /// To the question in the settings.
    pub answer: Option<Answer>,
    /// How its result stands to the specification, where drivers were compared.
    pub ruling: Option<Ruling>,
}

impl Outcome {
    pub fn ended(status: Status, message: impl Into<String>) -> Self {
        Self {
            status,
            message: Some(message.into()),
            ..Self::default()
        }
    }

    /// Adds a reason for not passing. A malformed case outranks a failed one.
    pub fn fail(&mut self, error: &Error) {
        let status = match error.kind() {
            ErrorKind::Unsupported => Status::Skip,
            ErrorKind::Failed => Status::Fail,
            ErrorKind::Invalid | ErrorKind::NoDriver => Status::Error,
        };
        self.status = self.status.max(status);
        self.message = Some(match self.message.take() {
            Some(earlier) => format!("{earlier}\n{error}"),
            None => error.to_string(),
        });
    }

    /// Everything that there is to tell, in reading order.
    pub fn parts(&self) -> Vec<Detail<'_>> {
        let mut unexpected = self.findings.clone();
        unexpected.retain(|finding| !finding.expected);
        let mut parts = Vec::new();
        parts.extend(self.prints.iter().map(|line| Detail::Print(line)));
        parts.extend(
            folded(&unexpected)
                .into_iter()
                .map(Box::new)
                .map(Detail::Finding),
        );
        parts.extend(self.not_checked.iter().map(Detail::NotChecked));
        parts.extend(self.notes.iter().map(|note| Detail::Note(note)));
        parts.extend(self.message.as_deref().map(Detail::Message));
        parts
    }

    /// [`Self::parts`] as plain text.
    pub fn details(&self) -> Vec<String> {
        self.parts().iter().map(Detail::to_string).collect()
    }
}

/// One thing that an outcome has to tell.
#[derive(Clone, Debug)]
pub enum Detail<'a> {
    /// A line from `GLASSAY_PRINTF`.
    Print(&'a str),
    /// With those that are folded beneath it.
    Finding(Box<Finding>),
    NotChecked(&'a NotChecked),
    Note(&'a str),
    /// Why the case did not pass.
    Message(&'a str),
}

impl fmt::Display for Detail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Print(text) | Self::Message(text) => f.write_str(text),
            Self::Finding(finding) => finding.fmt(f),
            Self::NotChecked(check) => check.fmt(f),
            Self::Note(note) => write!(f, "note: {note}"),
        }
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        let mut outcome = Self::default();
        outcome.fail(&error);
        outcome
    }
}
