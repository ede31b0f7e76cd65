//! One shader source as the reducer edits it: its tokens, and their syntax tree.

use std::path::PathBuf;
use std::rc::Rc;

use crate::glsl::ast::{Module, Tokens};
use crate::glsl::token::{Kind, Span, Token, tokens_at};
use crate::glsl::types::Type;
use crate::glsl::{self, Unit};
use crate::model::{Result, Shader, Source};

/// Puts the text `with` in place of some tokens.
pub struct Edit {
    pub tokens: Tokens,
    pub with: String,
}

impl Edit {
    pub fn removal(tokens: Tokens) -> Self {
        Self {
            tokens,
            with: String::new(),
        }
    }
}

/// One source, with its includes and macros expanded. An edit makes a new one.
pub struct Listing {
    /// The file that it will be written to.
    pub name: PathBuf,
    pub original: Source,
    pub unit: Unit,
    pub text: String,
    /// Empty where the source cannot be parsed, so that nothing in it is edited.
    pub module: Module,
}

/// How much there is in a source. Every edit must lower it, so a reduction comes to an end.
#[derive(PartialEq, PartialOrd)]
pub struct Size {
    /// Counts first, since a constant in place of a name lets a declaration go.
    names: usize,
    tokens: usize,
}

impl Listing {
    pub fn new(name: PathBuf, original: Source, text: &str) -> Result<Rc<Self>> {
        let shader = Shader::source(text);
        let unit = glsl::preprocess(&shader, &shader.sources[0], &|_, _| false, &mut Vec::new())?;
        let module = glsl::parse(&unit).unwrap_or_default();
        Ok(Rc::new(Self {
            name,
            original,
            text: unit.listing(),
            unit,
            module,
        }))
    }

    /// Makes edits that do not overlap, given in the order of the source. `None` if the result
    /// does not parse.
    pub fn edited(&self, edits: &[Edit]) -> Option<Rc<Self>> {
        let mut unit = self.unit.clone();
        // From the end, so that no edit moves the tokens of one still to come.
        for edit in edits.iter().rev() {
            splice(&mut unit, edit);
        }
        let module = glsl::parse(&unit).ok()?;
        Some(Rc::new(Self {
            name: self.name.clone(),
            original: self.original.clone(),
            text: unit.listing(),
            unit,
            module,
        }))
    }

    pub fn size(&self) -> Size {
        let tokens = &self.unit.tokens;
        Size {
            names: tokens.iter().filter(|token| is_name(token)).count(),
            tokens: tokens.len(),
        }
    }
}

fn is_name(token: &Token) -> bool {
    let is_literal = token.is("true") || token.is("false");
    token.kind == Kind::Word && Type::keyword(&token.text).is_none() && !is_literal
}

fn splice(unit: &mut Unit, edit: &Edit) {
    let range = edit.tokens.clone();
    let mut tokens = tokens_at(&edit.with, Span::default());
    if let Some((first, replaced)) = tokens.first_mut().zip(unit.tokens[range.clone()].first()) {
        first.spaced = replaced.spaced;
    }
    // A directive knows the token that it stands before. One within the range moves to its end.
    for directive in &mut unit.directives {
        if directive.before > range.start {
            directive.before = directive.before.max(range.end) - range.len() + tokens.len();
        }
    }
    unit.tokens.splice(range, tokens);
}

#[cfg(test)]
pub fn listing(body: &str) -> Rc<Listing> {
    let text = format!("#version 430\n{body}");
    Listing::new("a.comp".into(), Source::File("a.comp".into()), &text).unwrap()
}
