//! Which lines `#if` and its kin let through. Each file must close the conditionals that it opens.

use super::definitions::check_end;
use crate::glsl::token::{Fault, Span, Token};

pub const DIRECTIVES: [&str; 6] = ["if", "ifdef", "ifndef", "elif", "else", "endif"];

struct Conditional {
    at: Span,
    is_active: bool,
    /// Whether no later branch may be taken.
    is_settled: bool,
    has_else: bool,
}

/// Those that are open, outermost first.
#[derive(Default)]
pub struct Conditionals(Vec<Conditional>);

impl Conditionals {
    pub fn are_active(&self) -> bool {
        self.0.last().is_none_or(|innermost| innermost.is_active)
    }

    /// Takes one of [`DIRECTIVES`]. `holds` is asked only if its branch could be taken.
    pub fn take(
        &mut self,
        name: &Token,
        rest: &[Token],
        holds: impl FnOnce() -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let fault = |problem: &str| Fault::new(name.span, format!("#{} {problem}", name.text));
        if name.text.starts_with("if") {
            self.0.push(Conditional {
                at: name.span,
                is_active: false,
                is_settled: !self.are_active(),
                has_else: false,
            });
        }
        let mut innermost = self.0.pop().ok_or_else(|| fault("has no #if"))?;
        if (name.is("else") || name.is("endif")) && self.are_active() {
            check_end(rest)?;
        }
        if name.is("endif") {
            return Ok(());
        }
        if innermost.has_else {
            return Err(fault("cannot follow #else"));
        }
        innermost.has_else = name.is("else");
        innermost.is_active = !innermost.is_settled && (innermost.has_else || holds()?);
        innermost.is_settled |= innermost.is_active;
        self.0.push(innermost);
        Ok(())
    }

    pub fn finish(self) -> Result<(), Fault> {
        match self.0.last() {
            Some(open) => Err(Fault::new(open.at, "this conditional lacks its #endif")),
            None => Ok(()),
        }
    }
}
