//! The expressions with no operator: names, literals, parentheses, constructors and lists.

use std::rc::Rc;

use super::literals;
use super::parser::{Parsed, Parser};
use super::scopes::Symbol;
use crate::glsl::ast::{Expr, ExprKind, Storage, VarId};
use crate::glsl::dialect::Feature;
use crate::glsl::number::Number;
use crate::glsl::token::Kind;
use crate::glsl::types::{Len, Type};
use crate::glsl::{builtins, typing};
use crate::model::words::counted;

impl Parser<'_> {
    pub fn primary(&mut self) -> Parsed<Expr> {
        let start = self.at;
        if self.named_type().is_some() {
            let ty = self.type_specifier()?;
            let arguments = self.arguments()?;
            return self.constructor(start, &ty, arguments);
        }
        let token = self.unit.tokens.get(start);
        let token = token.filter(|token| token.kind != Kind::Symbol || token.is("("));
        let token = token.ok_or_else(|| self.unexpected("an expression"))?;
        self.at += 1;
        match (token.kind, &*token.text) {
            (Kind::Symbol, _) => {
                let inner = self.expression()?;
                self.expect(")")?;
                let ty = inner.ty.clone();
                self.node(start, ExprKind::Parentheses, vec![inner], ty)
            }
            (Kind::Number, text) => self.number(start, text),
            (Kind::Quoted, _) => {
                if start < 2 || !self.unit.tokens[start - 2].is("GLASSAY_PRINTF") {
                    self.complain(start..self.at, "GLSL has no strings");
                }
                self.node(start, ExprKind::Foreign, Vec::new(), Type::Void)
            }
            (_, text @ ("true" | "false")) => self.literal(start, Number::Bool(text == "true")),
            _ if self.peek(0) == "(" => self.call(start, &token.text),
            (_, name) => self.name(start, name),
        }
    }

    pub fn literal(&self, start: usize, number: Number) -> Parsed<Expr> {
        self.node(
            start,
            ExprKind::Literal(number),
            Vec::new(),
            number.scalar().into(),
        )
    }

    fn number(&mut self, start: usize, text: &str) -> Parsed<Expr> {
        let no_number = || self.error(start, format!("`{text}` is not a valid number"));
        let literal = literals::read(text).ok_or_else(no_number)?;
        self.check(start..self.at, literal.fault.map_or(Ok(()), Err));
        let feature = Type::from(literal.number.scalar()).feature();
        self.require(start..self.at, feature, format_args!("`{text}`"));
        self.literal(start, literal.number)
    }

    fn name(&mut self, start: usize, name: &str) -> Parsed<Expr> {
        match self.scopes.lookup(name) {
            Some(&Symbol::Variable(id)) => {
                if self.module.variables[id].storage == Storage::BuiltIn {
                    self.check_built_in_variable(start, name);
                }
                self.note_own_name(start);
                self.variable(start, id)
            }
            Some(&Symbol::Member(id, index)) => {
                self.note_own_name(start);
                let mut block = self.variable(start, id)?;
                block.tokens = start..start;
                let ty = block.ty.members()[index].ty.clone();
                self.node(start, ExprKind::Member(index), vec![block], ty)
            }
            _ => {
                let known = builtins::driver_value(name);
                // The compatibility profile has all of the fixed pipeline's state.
                let is_state = name.starts_with("gl_") && self.dialect.has(Feature::COMPATIBILITY);
                if known.is_none() && !is_state {
                    self.complain(
                        start..self.at,
                        format!("`{name}` is not a declared variable"),
                    );
                }
                let ty = known.unwrap_or(Type::Unknown);
                self.node(start, ExprKind::Foreign, Vec::new(), ty)
            }
        }
    }

    fn variable(&self, start: usize, id: VarId) -> Parsed<Expr> {
        let ty = self.module.variables[id].ty.clone();
        self.node(start, ExprKind::Variable(id), Vec::new(), ty)
    }

    fn check_built_in_variable(&mut self, start: usize, name: &str) {
        let feature = builtins::variable_feature(name);
        self.require(start..self.at, feature, format_args!("`{name}`"));
        if name == "gl_WorkGroupSize" && self.module.local_size_at.is_none() {
            let message = "`gl_WorkGroupSize` is used before the local size is declared";
            self.complain(start..self.at, message);
        }
    }

    pub fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("(")?;
        self.at += usize::from((self.peek(0), self.peek(1)) == ("void", ")"));
        self.list(")", Self::assignment)
    }

    fn constructor(&mut self, start: usize, ty: &Type, arguments: Vec<Expr>) -> Parsed<Expr> {
        let Type::Numeric(numeric) = *ty else {
            return self.aggregate(start, ty, arguments);
        };
        let types: Vec<&Type> = arguments.iter().map(|argument| &argument.ty).collect();
        self.check(start..self.at, typing::check_constructor(numeric, &types));
        self.node(start, ExprKind::Construct, arguments, ty.clone())
    }

    /// What follows the `=` of a declaration of type `ty`, not yet converted to it.
    pub fn initialiser(&mut self, ty: &Type) -> Parsed<Expr> {
        let start = self.at;
        if !self.eat("{") {
            return self.assignment();
        }
        self.require(
            start..self.at,
            Feature::GLSL_420,
            "an initialiser in braces",
        );
        let mut index = 0..;
        let items = self.list("}", |parser| {
            let item = typing::item_type(ty, index.next().unwrap_or(0));
            parser.nested(|parser| parser.initialiser(&item))
        })?;
        self.aggregate(start, ty, items)
    }

    /// A value given as one item for each member, element, column or component.
    fn aggregate(&mut self, start: usize, ty: &Type, items: Vec<Expr>) -> Parsed<Expr> {
        let tokens = start..self.at;
        let element = items
            .first()
            .map_or(Type::Unknown, |first| first.ty.clone());
        let ty = ty.sized_like(&Type::Array(Rc::new(element), Len::Known(items.len())));
        let is_scalar = ty.numeric().is_some_and(|ty| ty.rows == 1);
        match typing::item_count(&ty) {
            _ if ty == Type::Unknown => {}
            _ if is_scalar || items.is_empty() || !ty.is_copyable() => {
                self.complain(tokens, format!("a `{ty}` cannot be made in this way"));
            }
            Some(count) if count != items.len() => {
                let (count, given) = (counted(count, "item"), items.len());
                self.complain(
                    tokens,
                    format!("a `{ty}` takes {count}, but is given {given}"),
                );
            }
            _ => {}
        }
        let convert = |(index, item)| self.convert(item, &typing::item_type(&ty, index));
        let items = items.into_iter().enumerate().map(convert).collect();
        self.node(start, ExprKind::Construct, items, ty)
    }
}
