use std::rc::Rc;

use super::declarations::sized_like;
use super::{Parsed, Parser, Symbol};
use crate::glsl::ast::{Expr, ExprKind, Storage, precedence};
use crate::glsl::token::{self, Kind};
use crate::glsl::types::{Len, Type};
use crate::glsl::{builtins, typing};
use crate::model::{Numeric, Scalar};

impl Parser<'_> {
    /// The node that runs from `start` to here.
    pub(super) fn node(
        &self,
        start: usize,
        kind: ExprKind,
        operands: Vec<Expr>,
        ty: Type,
    ) -> Parsed<Expr> {
        let depth = 1 + operands
            .iter()
            .map(|operand| operand.depth)
            .max()
            .unwrap_or(0);
        self.check_depth(depth)?;
        let is_constant = match &kind {
            ExprKind::Variable(id) => self.module.variables[*id].is_constant,
            ExprKind::Foreign => ty.scalar() == Some(Scalar::Int),
            ExprKind::Length => {
                let in_buffer = operands[0]
                    .root_variable()
                    .is_some_and(|id| self.module.variables[id].storage == Storage::Buffer);
                let is_unsized = in_buffer && operands[0].ty.indexed().1 == Len::Open;
                !is_unsized && !self.module.has_effects(&operands[0])
            }
            ExprKind::BuiltIn(name) if builtins::pure_result(name, &[]).is_none() => false,
            ExprKind::Call(_)
            | ExprKind::UnresolvedCall
            | ExprKind::Assign(_)
            | ExprKind::Step { .. }
            | ExprKind::Sequence => false,
            _ => operands.iter().all(|operand| operand.is_constant),
        };
        Ok(Expr {
            tokens: start..self.at,
            kind,
            operands,
            ty,
            is_constant,
            depth,
        })
    }

    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        let (start, first) = (self.at, self.assignment()?);
        if self.peek(0) != "," {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(",") {
            operands.push(self.assignment()?);
        }
        let ty = operands[operands.len() - 1].ty.clone();
        self.node(start, ExprKind::Sequence, operands, ty)
    }

    pub(super) fn initialiser(&mut self, ty: &Type) -> Parsed<Expr> {
        let start = self.at;
        if !self.eat("{") {
            return self.assignment();
        }
        let mut items = Vec::new();
        while !self.eat("}") {
            let inner = ty
                .members()
                .get(items.len())
                .map_or_else(|| ty.indexed().0, |member| member.ty.clone());
            items.push(self.nested(|parser| parser.initialiser(&inner))?);
            self.eat(",");
        }
        self.construction(start, ty, items)
    }

    fn construction(&self, start: usize, ty: &Type, items: Vec<Expr>) -> Parsed<Expr> {
        let element = items
            .first()
            .map_or(Type::Unknown, |first| first.ty.clone());
        let ty = sized_like(ty, &Type::Array(Rc::new(element), Len::Known(items.len())));
        self.node(start, ExprKind::Construct, items, ty)
    }

    fn assignment(&mut self) -> Parsed<Expr> {
        let (start, target) = (self.at, self.conditional()?);
        let operator = match self.peek(0) {
            "=" => None,
            text @ ("+=" | "-=" | "*=" | "/=" | "%=" | "<<=" | ">>=" | "&=" | "|=" | "^=") => {
                Some(text[..text.len() - 1].into())
            }
            _ => return Ok(target),
        };
        self.at += 1;
        let (ty, value) = (target.ty.clone(), self.nested(Self::assignment)?);
        self.node(start, ExprKind::Assign(operator), vec![target, value], ty)
    }

    pub(super) fn conditional(&mut self) -> Parsed<Expr> {
        let (start, condition) = (self.at, self.binary(1)?);
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.nested(Self::expression)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::assignment)?;
        let ty = typing::either(&then.ty, &otherwise.ty);
        self.node(
            start,
            ExprKind::Ternary,
            vec![condition, then, otherwise],
            ty,
        )
    }

    fn binary(&mut self, lowest: u8) -> Parsed<Expr> {
        let (start, mut left) = (self.at, self.nested(Self::unary)?);
        while let Some(level) = precedence(self.peek(0)).filter(|level| *level >= lowest) {
            let operator = self.tokens[self.at].text.clone();
            self.at += 1;
            let right = self.nested(|parser| parser.binary(level + 1))?;
            let ty = typing::binary(&operator, &left.ty, &right.ty);
            left = self.node(start, ExprKind::Binary(operator), vec![left, right], ty)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let kind = match self.peek(0) {
            text @ ("++" | "--") => step(text, true),
            text @ ("+" | "-" | "!" | "~") => ExprKind::Unary(text.into()),
            _ => return self.postfix(),
        };
        self.at += 1;
        let operand = self.nested(Self::unary)?;
        let ty = operand.ty.clone();
        self.node(start, kind, vec![operand], ty)
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let (start, mut value) = (self.at, self.primary()?);
        while let text @ ("[" | "." | "++" | "--") = self.peek(0) {
            self.at += 1;
            let ty = value.ty.clone();
            value = match text {
                "[" => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    self.node(start, ExprKind::Index, vec![value, index], ty.indexed().0)?
                }
                "." => {
                    let (kind, ty) = self.selection(&ty)?;
                    self.node(start, kind, vec![value], ty)?
                }
                _ => self.node(start, step(text, false), vec![value], ty)?,
            };
        }
        Ok(value)
    }

    /// What follows a dot.
    fn selection(&mut self, of: &Type) -> Parsed<(ExprKind, Type)> {
        let name = self.word()?;
        if self.eat("(") {
            return self
                .expect(")")
                .map(|()| (ExprKind::Length, Scalar::Int.into()));
        }
        if let Some(index) = of.members().iter().position(|member| member.name == name) {
            return Ok((ExprKind::Member(index), of.members()[index].ty.clone()));
        }
        let picks = name
            .chars()
            .map(|letter| "xyzwrgbastpq".find(letter).map(|at| at % 4))
            .collect::<Option<Vec<_>>>();
        let fits = |picks: &Vec<usize>| {
            picks.len() <= 4
                && of.numeric().map_or(*of == Type::Unknown, |ty| {
                    !ty.is_matrix() && picks.iter().all(|&pick| pick < ty.rows)
                })
        };
        let picks = picks
            .filter(fits)
            .ok_or_else(|| self.unexpected(&format!("a member, not `{name}`")))?;
        let ty = of
            .scalar()
            .map(|scalar| Numeric::vector(scalar, picks.len()));
        Ok((ExprKind::Swizzle(picks), ty.into()))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.at;
        if self.named_type().is_some() {
            let ty = self.type_specifier()?;
            let arguments = self.arguments()?;
            return self.construction(start, &ty, arguments);
        }
        let token = self
            .tokens
            .get(start)
            .filter(|token| token.kind != Kind::Symbol || token.is("("));
        let token = token.ok_or_else(|| self.unexpected("an expression"))?;
        self.at += 1;
        let (kind, ty) = match (token.kind, &*token.text) {
            (Kind::Symbol, _) => {
                let inner = self.expression()?;
                self.expect(")")?;
                let ty = inner.ty.clone();
                return self.node(start, ExprKind::Parentheses, vec![inner], ty);
            }
            (Kind::Number, text) => {
                literal(text).ok_or_else(|| self.unexpected("a valid number before this"))?
            }
            (Kind::Quoted, _) => (ExprKind::Foreign, Type::Void),
            (_, text @ ("true" | "false")) => (
                ExprKind::Literal(f64::from(text == "true")),
                Scalar::Bool.into(),
            ),
            _ if self.peek(0) == "(" => return self.call(start, &token.text),
            (_, name) => match self.lookup(name) {
                Some(&Symbol::Variable(id)) => {
                    (ExprKind::Variable(id), self.module.variables[id].ty.clone())
                }
                Some(&Symbol::Member(id, index)) => {
                    let block = self.node(
                        start,
                        ExprKind::Variable(id),
                        Vec::new(),
                        self.module.variables[id].ty.clone(),
                    )?;
                    let ty = block
                        .ty
                        .members()
                        .get(index)
                        .ok_or_else(|| self.unexpected("a block's instance name"))?
                        .ty
                        .clone();
                    return self.node(
                        start,
                        ExprKind::Member(index),
                        vec![Expr {
                            tokens: start..start,
                            ..block
                        }],
                        ty,
                    );
                }
                _ => (ExprKind::Foreign, builtins::foreign_variable(name)),
            },
        };
        self.node(start, kind, Vec::new(), ty)
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("(")?;
        self.at += usize::from((self.peek(0), self.peek(1)) == ("void", ")"));
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.assignment()?);
        }
        Ok(arguments)
    }

    fn call(&mut self, start: usize, name: &Rc<str>) -> Parsed<Expr> {
        let arguments = self.arguments()?;
        let types: Vec<&Type> = arguments.iter().map(|argument| &argument.ty).collect();
        let built_in = builtins::pure_result(name, &types)
            .unwrap_or_else(|| builtins::impure_result(name, &types));
        let candidates = if let Some(Symbol::Functions(candidates)) = self.lookup(name) {
            &candidates[..]
        } else {
            &[]
        };
        let (kind, ty) = match typing::overloads(&self.module, candidates, &types) {
            // A user's overload of a built-in wins only where it fits exactly.
            (best, cost) if best.len() == 1 && (cost == 0 || built_in == Type::Unknown) => (
                ExprKind::Call(best[0]),
                self.module.functions[best[0]].result.clone(),
            ),
            _ if !candidates.is_empty() && built_in == Type::Unknown => {
                (ExprKind::UnresolvedCall, Type::Unknown)
            }
            _ => (ExprKind::BuiltIn(name.clone()), built_in),
        };
        self.node(start, kind, arguments, ty)
    }
}

fn step(text: &str, prefix: bool) -> ExprKind {
    ExprKind::Step {
        operator: if text == "++" { "+" } else { "-" },
        prefix,
    }
}

fn literal(text: &str) -> Option<(ExprKind, Type)> {
    let text = text.to_lowercase();
    let (value, scalar) = match token::integer(&text) {
        Some(value) if text.ends_with("ul") => (value as f64, Scalar::Uint64),
        Some(value) if text.ends_with('l') => (value as f64, Scalar::Int64),
        Some(value) => (
            f64::from(value as u32),
            if text.ends_with('u') {
                Scalar::Uint
            } else {
                Scalar::Int
            },
        ),
        None => (
            text.trim_end_matches(['l', 'f']).parse().ok()?,
            if text.ends_with("lf") {
                Scalar::Double
            } else {
                Scalar::Float
            },
        ),
    };
    Some((ExprKind::Literal(value), scalar.into()))
}
