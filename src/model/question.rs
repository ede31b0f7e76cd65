//! What can be asked about a case beyond whether it passes. The reference executor answers.

use serde::{Deserialize, Serialize};

use super::chain::{Chain, Subject};
use super::place::Place;
use super::ruling::{Ruling, Side};
use super::walk::{Picture, Walk};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Question {
    /// Why a value is what it is, going back through at most `depth` dispatches.
    Why { subject: Subject, depth: u32 },
    /// What one invocation of a dispatch did, around a time.
    Walk {
        steps_before: u64,
        invocation: [u32; 3],
        time: u32,
    },
    /// What an expression on a line is in every invocation of a dispatch.
    Picture {
        steps_before: u64,
        line: Place,
        expression: String,
    },
    /// Which of these results agree with the specification.
    Ruling(Vec<Side>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Answer {
    Chain(Box<Chain>),
    Walk(Walk),
    Picture(Picture),
    Ruling(Ruling),
}
