//! Whether texels and bytes are the expected ones, and how they differ. Nothing here touches GL.

mod ahead;
mod assertions;
mod buffer;
mod buffer_golden;
mod colour;
mod image;
mod image_golden;
mod likeness;
mod saving;
mod scalars;
mod sieve;
mod texels;
mod unordered;

use std::path::{Path, PathBuf};

pub use ahead::ReadAhead;
pub use buffer::{buffer, buffer_scalars};
pub use image::{image, image_region};
pub use likeness::{Likeness, outputs};
pub use saving::{difference, save};

#[cfg(feature = "cli")]
pub use {scalars::accepts as scalar_accepts, texels::Comparison};

use crate::files;
use crate::model::words::thousands;
use crate::model::{Error, Origin, Pixels, Result, failed};

/// How goldens are treated.
#[derive(Clone, Debug, Default)]
pub struct Judge {
    pub origin: Origin,
    pub bless: bool,
    /// The folder of a failed golden's pictures, if they are kept, and how their names start.
    pub evidence: Option<(PathBuf, String)>,
    /// What to do about a golden that is not matched.
    pub advice: String,
    pub ahead: Option<ReadAhead>,
}

#[derive(Debug)]
pub struct Verdict {
    pub result: Result<()>,
    /// The golden, with the size and format of the compared region.
    pub golden: Option<Pixels>,
    /// A golden to be written, once the case is known to have no error.
    pub blessed: Option<Vec<u8>>,
}

impl From<Result<()>> for Verdict {
    fn from(result: Result<()>) -> Self {
        Self {
            result,
            golden: None,
            blessed: None,
        }
    }
}

impl Judge {
    /// What follows when a golden is not matched: a new one, or a failure with evidence.
    fn unmatched(
        &self,
        reason: Error,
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
        let evidence: String = match self
            .evidence
            .as_ref()
            .map(|(folder, stem)| save_evidence(folder, stem))
        {
            None => String::new(),
            Some(Ok(saved)) => saved
                .iter()
                .map(|path| format!("\n  = wrote {}", path.display()))
                .collect(),
            Some(Err(error)) => format!("\n  = {error}"),
        };
        // The real golden has not been seen, so nothing may be accepted in its place.
        let advice = (!reason.to_string().contains(files::LFS_POINTER))
            .then(|| format!("  = {}", self.advice));
        Err(failed!("{reason}{evidence}").with_help(advice)).into()
    }
}

/// Says plainly that a golden is missing, which is how every new case starts.
fn require_golden(path: &Path) -> Result<()> {
    match path.try_exists() {
        Ok(false) => Err(failed!("the golden {} does not exist", path.display())),
        _ => Ok(()),
    }
}

/// How a count of differences ends, where some are allowed.
fn allowance(max_pixels: u64) -> String {
    match max_pixels {
        0 => String::new(),
        allowed => format!(", and only {} may", thousands(allowed)),
    }
}
