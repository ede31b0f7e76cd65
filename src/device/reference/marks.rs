//! What a marked value is in the source. `lower::marks` makes them, and `why` reads them.

use std::ops::Range;

use super::machine::registers::Register;
use crate::glsl::ast::{Tokens, VarId};
use crate::glsl::types::Type;
use crate::model::chain::LinkKind;

pub struct Mark {
    pub kind: LinkKind,
    pub tokens: Tokens,
    /// What it is called: an expression, or the target of an assignment.
    pub text: String,
    pub ty: Type,
    /// How many calls it is within.
    pub depth: u32,
    /// Whether it gives a private variable its value.
    pub assigns_variable: bool,
    /// The `const` variables that go straight into it.
    pub constants: Vec<VarId>,
}

impl Mark {
    /// Whether its tokens are only those of a target, so that its value is made of other tokens.
    pub fn takes_whole_statement(&self) -> bool {
        matches!(self.kind, LinkKind::Assignment | LinkKind::Store)
    }
}

/// A private variable, and the code in which it can be seen.
pub struct Lifetime {
    pub variable: VarId,
    pub registers: Vec<Register>,
    pub positions: Range<usize>,
    /// How many calls it is within. `None` for a global.
    pub depth: Option<u32>,
}
