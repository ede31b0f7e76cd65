//! The parser's state, and the small moves that every part of the grammar makes.

use std::collections::HashSet;
use std::fmt::Display;
use std::rc::Rc;

use super::scopes::{Scopes, Symbol};
use crate::glsl::ast::{Module, Tokens};
use crate::glsl::builtins;
use crate::glsl::dialect::{Dialect, Feature};
use crate::glsl::qualifiers::Qualifiers;
use crate::glsl::token::{Fault, Kind};
use crate::glsl::types::Type;
use crate::glsl::unit::Unit;
use crate::glsl::validate::names;
use crate::model::bounds;
use crate::model::words::thousands;

#[derive(Debug)]
pub struct ParseError {
    pub fault: Fault,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// It is not GLSL.
    Invalid,
    /// It may be GLSL that the driver can take, but the front end cannot.
    Unsupported,
    /// It is past a stated limit, and so must not reach the driver either.
    PastLimit,
}

pub type Parsed<T> = Result<T, ParseError>;

pub struct Parser<'a> {
    pub unit: &'a Unit,
    pub dialect: Dialect,
    /// The next token.
    pub at: usize,
    depth: usize,
    pub module: Module,
    pub scopes: Scopes,
    /// What `layout(…) uniform;` has set.
    pub uniform_defaults: Qualifiers,
    /// What `layout(…) buffer;` has set.
    pub buffer_defaults: Qualifiers,
    /// The opaque types for which a `precision` statement has been read.
    pub with_precision: HashSet<Rc<str>>,
    /// What the function that is being read returns.
    pub result: Type,
}

impl<'a> Parser<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self {
            unit,
            dialect: Dialect::of(unit),
            at: 0,
            depth: 0,
            module: Module::default(),
            scopes: Scopes::default(),
            uniform_defaults: Qualifiers::default(),
            buffer_defaults: Qualifiers::default(),
            with_precision: HashSet::new(),
            result: Type::Void,
        }
    }

    /// Empty past the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        let token = self.unit.tokens.get(self.at + ahead);
        token.map_or("", |token| &token.text)
    }

    pub fn word_at(&self, ahead: usize) -> Option<&'a Rc<str>> {
        let token = self.unit.tokens.get(self.at + ahead)?;
        (token.kind == Kind::Word).then_some(&token.text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.unexpected(&format!("`{text}`"))),
        }
    }

    pub fn word(&mut self) -> Parsed<Rc<str>> {
        let word = self.word_at(0).ok_or_else(|| self.unexpected("a name"))?;
        self.at += 1;
        Ok(word.clone())
    }

    /// The name that a declaration gives to something.
    pub fn new_name(&mut self) -> Parsed<Rc<str>> {
        let name = self.word()?;
        self.check(self.at - 1..self.at, names::check(&name, &self.dialect));
        Ok(name)
    }

    /// Items with commas between them, up to and including `close`. There may be none.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if self.peek(0) != close && !self.eat(",") {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
            // Only a list in braces may end in a comma.
            if self.peek(0) == close && close != "}" && self.unit.tokens[self.at - 1].is(",") {
                self.complain(self.at - 1..self.at, "nothing follows this comma");
            }
        }
        Ok(items)
    }

    pub fn error(&self, token: usize, message: impl Into<String>) -> ParseError {
        ParseError {
            fault: Fault::new(self.unit.span(&(token..token + 1)), message),
            cause: Cause::Invalid,
        }
    }

    pub fn unsupported(&self, token: usize, message: &str) -> ParseError {
        ParseError {
            cause: Cause::Unsupported,
            ..self.error(token, message)
        }
    }

    pub fn unexpected(&self, wanted: &str) -> ParseError {
        match self.peek(0) {
            "" => self.error(self.at, format!("expected {wanted}, but the source ends")),
            found => self.error(self.at, format!("expected {wanted}, found `{found}`")),
        }
    }

    /// Notes a fault, and reads on.
    pub fn complain(&mut self, tokens: Tokens, message: impl Into<String>) {
        let fault = Fault::new(self.unit.span(&tokens), message);
        self.module.faults.push(fault);
    }

    pub fn check(&mut self, tokens: Tokens, verdict: Result<(), String>) {
        if let Err(message) = verdict {
            self.complain(tokens, message);
        }
    }

    pub fn require(&mut self, tokens: Tokens, feature: Feature, subject: impl Display) {
        self.check(tokens, self.dialect.require(feature, subject));
    }

    pub fn check_depth(&self, depth: usize) -> Parsed<()> {
        if depth <= bounds::NESTING {
            return Ok(());
        }
        let message = format!(
            "expressions, statements or types nest deeper than the limit of {}",
            thousands(bounds::NESTING)
        );
        Err(ParseError {
            cause: Cause::PastLimit,
            ..self.error(self.at, message)
        })
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        self.check_depth(self.depth)?;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    pub fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scopes.enter();
        let result = inner(self);
        self.scopes.leave();
        result
    }

    /// Takes note that a token names something that the user declared.
    pub fn note_own_name(&mut self, token: usize) {
        if self
            .unit
            .tokens
            .get(token)
            .is_some_and(|name| builtins::is_function(&name.text))
        {
            self.module.hiding_names.insert(token);
        }
    }

    /// Gives a meaning to the name at `token`. An empty name binds nothing.
    pub fn bind(&mut self, name: &Rc<str>, token: usize, symbol: Symbol) {
        let is_function = matches!(symbol, Symbol::Functions(_));
        if name.is_empty() {
            return;
        }
        if builtins::is_function(name) {
            self.note_own_name(token);
        }
        match self.scopes.bind(name.clone(), symbol) {
            Some(Symbol::Functions(_)) if is_function => {}
            Some(_) => {
                let message = format!("`{name}` is already declared in this scope");
                self.complain(token..token + 1, message);
            }
            None => {}
        }
    }
}
