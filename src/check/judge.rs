//! What follows when a golden is not matched: a new golden, or a failure that says what to do.

use std::path::{Path, PathBuf};

use super::ahead::ReadAhead;
use super::counterpart::Counterpart;
use super::texels::Pair;
use crate::files;
use crate::model::bounds::POISON;
use crate::model::{Error, Origin, Result, failed};

/// What judging an expectation takes beside the result: how goldens are treated, above all.
#[derive(Clone, Debug, Default)]
pub struct Judge {
    pub origin: Origin,
    pub bless: bool,
    /// The folder of a failed golden's pictures, if they are kept, and how their names start.
    pub evidence: Option<(PathBuf, String)>,
    /// What to do about a golden that is not matched.
    pub advice: String,
    pub ahead: Option<ReadAhead>,
    /// Whether poison in the result may be a gap that no finding has named.
    pub suspects_poison: bool,
    /// The other resource, if the expectation names one.
    pub other: Option<Counterpart>,
}

/// How one expectation came out.
#[derive(Debug)]
pub struct Verdict {
    pub result: Result<()>,
    /// The compared region of an image, beside its golden or its colour.
    pub pair: Option<Pair>,
    /// A golden to be written, once the case is known to have no error.
    pub blessed: Option<Vec<u8>>,
}

impl From<Result<()>> for Verdict {
    fn from(result: Result<()>) -> Self {
        Self {
            result,
            pair: None,
            blessed: None,
        }
    }
}

impl Verdict {
    /// Puts `subject` in front of a failure's message.
    pub(super) fn about(self, subject: String) -> Self {
        Self {
            result: self.result.map_err(|error| error.about(subject)),
            ..self
        }
    }
}

/// Why a golden was not matched.
pub(super) struct Unmatched {
    pub reason: Error,
    /// Whether accepting the new result is a sensible next step.
    pub suggests_blessing: bool,
}

impl From<Error> for Unmatched {
    fn from(reason: Error) -> Self {
        Self {
            reason,
            suggests_blessing: true,
        }
    }
}

impl Unmatched {
    /// The golden at `path` could not be read, or is not of the right size.
    pub fn unusable(path: &Path, reason: Error) -> Self {
        Self {
            reason,
            // Behind a pointer lies a real golden, which has not been seen.
            suggests_blessing: !files::is_lfs_pointer(path),
        }
    }
}

impl Judge {
    pub(super) fn other(&self) -> Result<&Counterpart> {
        self.other
            .as_ref()
            .ok_or_else(|| failed!("the other resource was not read"))
    }

    /// `encode` makes the new golden. `save_evidence` writes pictures of the failure, given their
    /// folder and how their names start.
    pub(super) fn unmatched(
        &self,
        unmatched: Unmatched,
        encode: impl FnOnce() -> Result<Vec<u8>>,
        save_evidence: impl FnOnce(&Path, &str) -> Result<Vec<PathBuf>>,
    ) -> Verdict {
        if self.bless {
            return match encode() {
                Ok(file) => Verdict {
                    blessed: Some(file),
                    ..Ok(()).into()
                },
                Err(error) => Err(error).into(),
            };
        }
        let mut remarks = Vec::new();
        if let Some((folder, stem)) = &self.evidence {
            match save_evidence(folder, stem) {
                Ok(saved) => {
                    remarks.extend(saved.iter().map(|path| format!("wrote {}", path.display())));
                }
                Err(error) => remarks.push(error.to_string()),
            }
        }
        if unmatched.suggests_blessing {
            remarks.push(self.advice.clone());
        }
        let lines: String = remarks.iter().map(|line| format!("\n  = {line}")).collect();
        Err(failed!("{}{lines}", unmatched.reason)).into()
    }
}

/// Says plainly that a golden is missing, which is how every new case starts.
pub(super) fn require_golden(path: &Path, noun: &str) -> Result<()> {
    match path.try_exists() {
        Ok(false) => Err(failed!("the {noun} {} does not exist", path.display())),
        _ => Ok(()),
    }
}

/// `actual`, with poison in each `unit` of bytes where the golden has it, so that the two agree.
pub fn poisoned_like(actual: &[u8], golden: &[u8], unit: usize) -> Vec<u8> {
    let mut masked = actual.to_vec();
    for (masked, golden) in masked.chunks_mut(unit).zip(golden.chunks(unit)) {
        if golden.iter().all(|&byte| byte == POISON) {
            masked.fill(POISON);
        }
    }
    masked
}
