//! How the results of drivers stand to the specification, as the reference executor reads it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::output::Output;
use super::words::named_enum;

/// What one driver made of a case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Side {
    pub name: String,
    /// None if it did not get to the end.
    pub outputs: Vec<Output>,
}

named_enum! {
    /// How one driver's result stands to the specification.
    Standing as "standing" {
        Agrees = "agrees",
        /// is another result than the reference's, which the specification allows too.
        Allowed = "allowed",
        Departs = "departs",
        /// is a result that the shader leaves undefined.
        Undefined = "undefined",
        Unknown = "unknown",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ruling {
    /// The whole of it, in sentences.
    pub message: String,
    /// In the order of the question.
    pub sides: Vec<SideRuling>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SideRuling {
    pub name: String,
    pub standing: Standing,
}

impl Ruling {
    /// One that says the same of every side.
    pub fn for_all(sides: &[Side], standing: Standing, message: String) -> Self {
        let ruled = |side: &Side| SideRuling {
            name: side.name.clone(),
            standing,
        };
        Self {
            message,
            sides: sides.iter().map(ruled).collect(),
        }
    }

    pub fn unknown(sides: &[Side], reason: &str) -> Self {
        let reason = reason.lines().next().unwrap_or_default();
        Self::for_all(
            sides,
            Standing::Unknown,
            format!("it cannot say which is right: {reason}"),
        )
    }
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "by the reference executor, {}", self.message)
    }
}
