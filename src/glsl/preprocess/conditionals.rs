//! `#if` and its kin.

use super::Reader;
use crate::glsl::condition;
use crate::glsl::macros::Fault;
use crate::glsl::token::{Kind, Span, Token};
use crate::model::Result;

pub struct Conditional {
    pub at: Span,
    pub active: bool,
    /// Whether no later branch may be taken.
    settled: bool,
}

impl Reader<'_> {
    pub(super) fn conditional(
        &mut self,
        open: &mut Vec<Conditional>,
        name: &Token,
        rest: &[Token],
        active: bool,
    ) -> Result<(), Fault> {
        if name.text.starts_with("if") {
            open.push(Conditional {
                at: name.span,
                active: false,
                settled: !active,
            });
        }
        let mut innermost = open
            .pop()
            .ok_or_else(|| (name.span, format!("#{} has no #if", name.text)))?;
        let named = || {
            rest.first()
                .map(|name| self.is_defined(&name.text))
                .ok_or((name.span, "a macro's name must follow".to_owned()))
        };
        innermost.active = match &*name.text {
            "endif" => return Ok(()),
            _ if innermost.settled => false,
            "ifdef" => named()?,
            "ifndef" => !named()?,
            "else" => true,
            _ => self.evaluate(name.span, rest)? != 0,
        };
        innermost.settled |= innermost.active;
        open.push(innermost);
        Ok(())
    }

    fn is_defined(&self, name: &str) -> bool {
        let reserved = name.starts_with("GL_") || name.starts_with("__");
        self.macros.is_defined(name) || (reserved && (self.driver)(&self.unit.version, name))
    }

    fn evaluate(&mut self, at: Span, tokens: &[Token]) -> Result<i64, Fault> {
        let expanded = self.macros.expand(self.resolve_defined(tokens))?;
        // What is left is the driver's own macro, which is 1, or nobody's, which is 0.
        let settle = |token: Token| {
            if token.kind == Kind::Word {
                flag(self.is_defined(&token.text), &token)
            } else {
                token
            }
        };
        let numbers: Vec<Token> = self
            .resolve_defined(&expanded)
            .into_iter()
            .map(settle)
            .collect();
        condition::evaluate(&numbers).ok_or((at, "this is not a valid integer expression".into()))
    }

    fn resolve_defined(&self, mut tokens: &[Token]) -> Vec<Token> {
        let mut resolved = Vec::new();
        while let Some(first) = tokens.split_off_first() {
            resolved.push(match tokens {
                [open, name, close, rest @ ..]
                    if first.is("defined") && open.is("(") && close.is(")") =>
                {
                    tokens = rest;
                    flag(self.is_defined(&name.text), first)
                }
                [name, rest @ ..] if first.is("defined") => {
                    tokens = rest;
                    flag(self.is_defined(&name.text), first)
                }
                _ => first.clone(),
            });
        }
        resolved
    }
}

fn flag(set: bool, at: &Token) -> Token {
    Token {
        kind: Kind::Number,
        text: if set { "1" } else { "0" }.into(),
        ..at.clone()
    }
}
