//! A parser that resolves names and types as it goes, since GLSL declares before use.
//!
//! It accepts more than GLSL does: judging a shader is the driver's job.

mod declarations;
mod expressions;
mod statements;

use std::collections::HashMap;
use std::rc::Rc;

use super::ast::{FunctionId, Module, Storage, VarId, Variable};
use super::builtins;
use super::token::{Kind, Span, Token};
use super::types::{Qualifiers, Type};
use crate::model::words::thousands;
use crate::model::{Numeric, bounds};

#[derive(Debug)]
pub struct ParseError {
    pub span: Span,
    pub message: String,
    /// Whether the shader is past a stated limit, and so must not reach the driver either.
    pub past_limit: bool,
}

type Parsed<T> = Result<T, ParseError>;

pub fn parse(tokens: &[Token]) -> Parsed<Module> {
    let mut parser = Parser {
        tokens,
        at: 0,
        depth: 0,
        module: Module::default(),
        scopes: vec![HashMap::new()],
        defaults: Default::default(),
    };
    for (name, ty, _) in builtins::VARIABLES {
        let id = parser.declare(
            name.into(),
            Numeric::parse(ty).into(),
            Storage::BuiltIn,
            Qualifiers::default(),
            0,
        );
        parser.module.variables[id].is_constant = name == "gl_WorkGroupSize";
    }
    super::on_deep_stack(|| {
        while parser.at < tokens.len() {
            let item = parser.item()?;
            parser.module.items.push(item);
        }
        Ok(parser.module)
    })
}

#[derive(Clone)]
enum Symbol {
    Variable(VarId),
    /// A member of a block that has no instance name.
    Member(VarId, usize),
    Type(Type),
    Functions(Vec<FunctionId>),
}

struct Parser<'a> {
    tokens: &'a [Token],
    at: usize,
    depth: usize,
    module: Module,
    scopes: Vec<HashMap<Rc<str>, Symbol>>,
    /// What `layout(…) uniform;` and `layout(…) buffer;` have set.
    defaults: [Qualifiers; 2],
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &'a str {
        self.tokens
            .get(self.at + ahead)
            .map_or("", |token| &token.text)
    }

    fn word_at(&self, ahead: usize) -> Option<&'a Rc<str>> {
        self.tokens
            .get(self.at + ahead)
            .filter(|token| token.kind == Kind::Word)
            .map(|token| &token.text)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{text}`")))
        }
    }

    fn word(&mut self) -> Parsed<Rc<str>> {
        let word = self.word_at(0).ok_or_else(|| self.unexpected("a name"))?;
        self.at += 1;
        Ok(word.clone())
    }

    fn unexpected(&self, wanted: &str) -> ParseError {
        let span = self
            .tokens
            .get(self.at)
            .or(self.tokens.last())
            .map(|token| token.span)
            .unwrap_or_default();
        ParseError {
            span,
            message: format!("expected {wanted}, found `{}`", self.peek(0)),
            past_limit: false,
        }
    }

    fn check_depth(&self, depth: usize) -> Parsed<()> {
        if depth <= bounds::NESTING {
            return Ok(());
        }
        let message = format!(
            "expressions, statements or types nest deeper than the limit of {}",
            thousands(bounds::NESTING)
        );
        Err(ParseError {
            message,
            past_limit: true,
            ..self.unexpected("")
        })
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        self.check_depth(self.depth)?;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scopes.push(HashMap::new());
        let result = inner(self);
        self.scopes.pop();
        result
    }

    fn lookup(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    fn bind(&mut self, name: Rc<str>, symbol: Symbol) {
        self.scopes
            .last_mut()
            .map(|scope| scope.insert(name, symbol));
    }

    fn declare(
        &mut self,
        name: Rc<str>,
        ty: Type,
        storage: Storage,
        qualifiers: Qualifiers,
        token: usize,
    ) -> VarId {
        let id = self.module.variables.len();
        self.bind(name.clone(), Symbol::Variable(id));
        let (block_name, has_initialiser, is_constant, value) = Default::default();
        self.module.variables.push(Variable {
            name,
            block_name,
            ty,
            storage,
            qualifiers,
            token,
            has_initialiser,
            is_constant,
            value,
        });
        id
    }

    /// The type that the next token names.
    fn named_type(&self) -> Option<Type> {
        let word = self.word_at(0)?;
        match self.lookup(word) {
            Some(Symbol::Type(ty)) => Some(ty.clone()),
            Some(_) => None,
            None => Type::keyword(word),
        }
    }
}
