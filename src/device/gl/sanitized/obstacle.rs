//! Why a dispatch could not be sanitized.

use crate::model::{Code, Error, NotChecked};

pub enum Obstacle {
    /// The checks cannot be made, but nothing speaks against the plain run.
    NotChecked(NotChecked),
    /// Its barriers could not all be verified, so neither run is safe.
    Unverified(NotChecked),
    Error(Error),
}

impl Obstacle {
    pub fn not_checked(reason: impl Into<String>) -> Self {
        Self::NotChecked(NotChecked::new("all", reason))
    }

    pub fn unverified(reason: impl Into<String>) -> Self {
        Self::Unverified(NotChecked::new(Code::DivergentBarrier, reason))
    }
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
