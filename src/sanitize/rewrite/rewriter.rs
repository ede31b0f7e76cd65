//! The state of a walk over the tree, and the means to put new text together.

use std::collections::HashMap;
use std::fmt::Display;

use super::tracking::Tracking;
use super::variables::Variables;
use crate::glsl::ast::{Expr, FunctionId, Module, Tokens};
use crate::glsl::stores::CoverageKey;
use crate::glsl::unit::split_builtin;
use crate::model::Error;
use crate::plan::groups::volume;
use crate::sanitize::events::Check;
use crate::sanitize::probes::Probes;
use crate::sanitize::uniformity::Uniformity;

pub struct Rewriter<'a> {
    pub module: &'a Module,
    pub probes: Probes<'a>,
    checks: &'a [Box<dyn Check>],
    pub variables: Variables,
    pub uniformity: Uniformity,
    pub tracking: Tracking,
    /// Whether barriers must be verified by running.
    pub has_trials: bool,
    pub position: Position,
    /// The coverage bit of each file and line.
    pub lines: HashMap<CoverageKey, usize>,
    /// The first mistake in the use of glassay's own functions.
    pub misuse: Option<Error>,
}

/// Where in the shader the walk is.
#[derive(Default)]
pub struct Position {
    pub function: Option<FunctionId>,
    /// What tells one arrival at a barrier from another: the caller's way, and the loops' counters.
    pub way: Vec<String>,
    /// For each loop or switch around, the flag that a `break` must lower.
    pub breakable: Vec<Option<String>>,
}

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Compute,
    /// It is only passed on, so part of it may be unwritten.
    Copy,
    Discard,
}

impl<'a> Rewriter<'a> {
    pub fn new(
        probes: Probes<'a>,
        checks: &'a [Box<dyn Check>],
        variables: Variables,
        uniformity: Uniformity,
        tracking: Tracking,
    ) -> Self {
        Self {
            module: probes.shader.module,
            has_trials: !uniformity.is_proved() && volume(probes.program.setup.local_size) > 1,
            probes,
            checks,
            variables,
            uniformity,
            tracking,
            position: Position::default(),
            lines: HashMap::new(),
            misuse: None,
        }
    }

    /// Offers an event to every check.
    pub fn notify(&mut self, raise: impl Fn(&dyn Check, &mut Probes)) {
        for check in self.checks {
            raise(&**check, &mut self.probes);
        }
    }

    /// The tokens as written, but for the ids, which must look through the batches.
    pub fn text(&self, tokens: Tokens) -> String {
        let local_size = self.probes.program.setup.local_size;
        let mut text = String::new();
        for index in tokens {
            let token = &*self.probes.shader.token(index);
            text += split_builtin(token, local_size).as_deref().unwrap_or(token);
            text.push(if matches!(token, ";" | "{") {
                '\n'
            } else {
                ' '
            });
        }
        text
    }

    /// The tokens, with some stretches of them replaced. Those must be in order.
    pub fn splice(
        &self,
        tokens: &Tokens,
        replacements: impl IntoIterator<Item = (Tokens, String)>,
    ) -> String {
        let (mut text, mut at) = (String::new(), tokens.start);
        for (replaced, replacement) in replacements {
            text.extend([&self.text(at..replaced.start), &replacement, " "]);
            at = replaced.end;
        }
        text + &self.text(at..tokens.end)
    }

    /// The expression, with these in place of its operands.
    pub fn around(&self, expr: &Expr, operands: impl IntoIterator<Item = String>) -> String {
        let replaced = expr.operands.iter().map(|operand| operand.tokens.clone());
        self.splice(&expr.tokens, replaced.zip(operands))
    }

    /// Evaluates `text` into a new temporary as the next of `steps`, and gives its name.
    pub fn keep(&mut self, ty: impl Display, text: &str, steps: &mut Vec<String>) -> String {
        let name = self.probes.temporary(ty);
        steps.push(format!("{name} = ({text})"));
        name
    }

    /// Closes the current probe as the next of `steps`, unless it is empty.
    pub fn close_probe(&mut self, steps: &mut Vec<String>) {
        if !self.probes.is_empty() {
            steps.push(self.probes.call());
        }
    }
}

/// `(step, step, result)`.
pub fn sequence(mut steps: Vec<String>, result: impl Into<String>) -> String {
    if steps.is_empty() {
        return result.into();
    }
    steps.push(result.into());
    format!("({})", steps.join(", "))
}
