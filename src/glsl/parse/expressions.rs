//! Operators, from the comma to the postfix ones, with the conversions that they imply.

use std::rc::Rc;

use super::parser::{Parsed, Parser};
use crate::glsl::ast::{Expr, ExprKind, Storage, precedence};
use crate::glsl::dialect::Feature;
use crate::glsl::types::{Len, Type};
use crate::glsl::{builtins, typing};
use crate::model::{Numeric, Scalar};

impl Parser<'_> {
    /// The node that runs from `start` to here.
    pub fn node(
        &self,
        start: usize,
        kind: ExprKind,
        operands: Vec<Expr>,
        ty: Type,
    ) -> Parsed<Expr> {
        let deepest = operands.iter().map(|operand| operand.depth).max();
        let depth = 1 + deepest.unwrap_or(0);
        self.check_depth(depth)?;
        Ok(Expr {
            tokens: start..self.at,
            is_constant: self.is_constant(&kind, &operands, &ty),
            kind,
            operands,
            ty,
            depth,
        })
    }

    /// By the list in section 4.3.3.
    fn is_constant(&self, kind: &ExprKind, operands: &[Expr], ty: &Type) -> bool {
        match kind {
            ExprKind::Variable(id) => self.module.variables[*id].is_constant,
            ExprKind::Foreign => ty.scalar() == Some(Scalar::Int),
            ExprKind::Length => {
                let array = &operands[0];
                let storage = array
                    .root_variable()
                    .map(|id| self.module.variables[id].storage);
                let is_unsized = storage == Some(Storage::Buffer) && array.ty.is_unsized();
                !is_unsized && !self.module.has_effects(array)
            }
            ExprKind::BuiltIn(name) if !builtins::is_pure(name) => false,
            ExprKind::Call(_)
            | ExprKind::UnresolvedCall
            | ExprKind::Assign(_)
            | ExprKind::Step { .. }
            | ExprKind::Sequence => false,
            _ => operands.iter().all(|operand| operand.is_constant),
        }
    }

    /// `value` as a `to`. Where it cannot be one, it stays as it is.
    pub fn convert(&mut self, value: Expr, to: &Type) -> Expr {
        if value.ty.may_equal(to) {
            return value;
        }
        let (tokens, from) = (value.tokens.clone(), &value.ty);
        let Some(feature) = typing::conversion(from, to) else {
            self.complain(
                tokens,
                format!("a `{from}` is not implicitly converted to `{to}`"),
            );
            return value;
        };
        let subject = format_args!("the implicit conversion of `{from}` to `{to}`");
        self.require(tokens.clone(), feature, subject);
        Expr {
            tokens,
            kind: ExprKind::Convert,
            ty: to.clone(),
            is_constant: value.is_constant,
            depth: value.depth,
            operands: vec![value],
        }
    }

    /// `value` in its own shape, with components of another type.
    fn convert_components(&mut self, value: Expr, to: Option<Scalar>) -> Expr {
        match value.ty.numeric().zip(to) {
            Some((ty, to)) => self.convert(value, &Type::Numeric(ty.of(to))),
            None => value,
        }
    }

    pub fn check_condition(&mut self, condition: &Expr) {
        if !condition.ty.may_equal(&Scalar::Bool.into()) {
            let message = format!("a condition must be a `bool`, not a `{}`", condition.ty);
            self.complain(condition.tokens.clone(), message);
        }
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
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

    pub fn assignment(&mut self) -> Parsed<Expr> {
        let (start, target) = (self.at, self.conditional()?);
        let operator: Option<Rc<str>> = match self.peek(0) {
            "=" => None,
            text @ ("+=" | "-=" | "*=" | "/=" | "%=" | "<<=" | ">>=" | "&=" | "|=" | "^=") => {
                Some(text[..text.len() - 1].into())
            }
            _ => return Ok(target),
        };
        self.at += 1;
        let (ty, value) = (target.ty.clone(), self.nested(Self::assignment)?);
        let value = match &operator {
            Some(operator) => self.compound_operand(start, operator, &ty, value),
            None => self.convert(value, &ty),
        };
        if !ty.is_copyable() {
            self.complain(start..self.at, format!("a `{ty}` cannot be assigned"));
        }
        self.node(start, ExprKind::Assign(operator), vec![target, value], ty)
    }

    /// The right side of `target op= value`. The operation must give the target's own type.
    fn compound_operand(&mut self, start: usize, op: &str, target: &Type, value: Expr) -> Expr {
        match typing::binary(op, target, &value.ty) {
            Some(operation) if operation.result.may_equal(target) => {
                self.convert_components(value, operation.common)
            }
            _ => {
                let message = format!("`{op}=` does not take a `{target}` and a `{}`", value.ty);
                self.complain(start..self.at, message);
                value
            }
        }
    }

    pub fn conditional(&mut self) -> Parsed<Expr> {
        let (start, condition) = (self.at, self.binary(1)?);
        if !self.eat("?") {
            return Ok(condition);
        }
        self.check_condition(&condition);
        let then = self.nested(Self::expression)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::assignment)?;
        let ty = match typing::conversion(&then.ty, &otherwise.ty) {
            Some(_) if then.ty != Type::Unknown => otherwise.ty.clone(),
            _ => then.ty.clone(),
        };
        if ty.holds_opaque() || ty.is_unsized() {
            self.complain(start..self.at, format!("`?:` cannot choose a `{ty}`"));
        }
        let operands = vec![
            condition,
            self.convert(then, &ty),
            self.convert(otherwise, &ty),
        ];
        self.node(start, ExprKind::Ternary, operands, ty)
    }

    fn binary(&mut self, lowest: u8) -> Parsed<Expr> {
        let (start, mut left) = (self.at, self.nested(Self::unary)?);
        while let Some(level) = precedence(self.peek(0)).filter(|level| *level >= lowest) {
            let operator = self.unit.tokens[self.at].text.clone();
            self.at += 1;
            let right = self.nested(|parser| parser.binary(level + 1))?;
            let operation = typing::binary(&operator, &left.ty, &right.ty).unwrap_or_else(|| {
                let (left, right) = (&left.ty, &right.ty);
                let message = format!("`{operator}` does not take a `{left}` and a `{right}`");
                self.complain(start..self.at, message);
                typing::Operation {
                    common: None,
                    result: Type::Unknown,
                }
            });
            let operands =
                [left, right].map(|side| self.convert_components(side, operation.common));
            left = self.node(
                start,
                ExprKind::Binary(operator),
                operands.into(),
                operation.result,
            )?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let operator @ ("++" | "--" | "+" | "-" | "!" | "~") = self.peek(0) else {
            return self.postfix();
        };
        self.at += 1;
        let operand = self.nested(Self::unary)?;
        self.apply_unary(start, operator, true, operand)
    }

    fn apply_unary(&mut self, start: usize, text: &str, prefix: bool, to: Expr) -> Parsed<Expr> {
        let step = |operator| ExprKind::Step { operator, prefix };
        let kind = match text {
            "++" => step("+"),
            "--" => step("-"),
            _ => ExprKind::Unary(text.into()),
        };
        let ty = to.ty.clone();
        if !typing::takes_operand(text, &ty) {
            self.complain(start..self.at, format!("`{text}` does not take a `{ty}`"));
        }
        self.node(start, kind, vec![to], ty)
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let (start, mut value) = (self.at, self.primary()?);
        while let text @ ("[" | "." | "++" | "--") = self.peek(0) {
            self.at += 1;
            value = match text {
                "[" => self.index(start, value)?,
                "." if self.peek(1) == "(" => self.length(start, value)?,
                "." => self.selection(start, value)?,
                _ => self.apply_unary(start, text, false, value)?,
            };
        }
        Ok(value)
    }

    fn index(&mut self, start: usize, array: Expr) -> Parsed<Expr> {
        let index = self.expression()?;
        self.expect("]")?;
        if !has_elements(&array.ty) {
            self.complain(
                start..self.at,
                format!("a `{}` cannot be indexed", array.ty),
            );
        }
        if ![Scalar::Int, Scalar::Uint]
            .iter()
            .any(|&ty| index.ty.may_equal(&ty.into()))
        {
            let message = format!(
                "an index must be an `int` or a `uint`, not a `{}`",
                index.ty
            );
            self.complain(index.tokens.clone(), message);
        }
        let element = array.ty.indexed().0;
        self.node(start, ExprKind::Index, vec![array, index], element)
    }

    fn length(&mut self, start: usize, array: Expr) -> Parsed<Expr> {
        self.expect("length")?;
        self.expect("(")?;
        self.eat("void");
        self.expect(")")?;
        let tokens = start..self.at;
        let storage = array
            .root_variable()
            .map(|id| self.module.variables[id].storage);
        match &array.ty {
            ty if !has_elements(ty) => self.complain(tokens, format!("a `{ty}` has no `length()`")),
            Type::Numeric(ty) => {
                self.require(
                    tokens,
                    Feature::VECTOR_LENGTH,
                    format_args!("`length()` of a `{ty}`"),
                );
            }
            Type::Array(_, Len::Open) if storage != Some(Storage::Buffer) => {
                self.complain(tokens, "an array that was given no size has no `length()`");
            }
            _ => {}
        }
        self.node(start, ExprKind::Length, vec![array], Scalar::Int.into())
    }

    /// A member or a swizzle.
    fn selection(&mut self, start: usize, value: Expr) -> Parsed<Expr> {
        let name = self.word()?;
        let members = value.ty.members();
        if let Some(index) = members.iter().position(|member| member.name == name) {
            let ty = members[index].ty.clone();
            return self.node(start, ExprKind::Member(index), vec![value], ty);
        }
        let (kind, ty) = match (&value.ty, swizzle(&name)) {
            (Type::Unknown, Some(picks)) => (ExprKind::Swizzle(picks), Type::Unknown),
            (Type::Unknown, None) => (ExprKind::Foreign, Type::Unknown),
            (&Type::Numeric(of), Some(picks))
                if !of.is_matrix() && picks.iter().all(|&pick| pick < of.rows) =>
            {
                if of.rows == 1 {
                    self.require(start..self.at, Feature::GLSL_420, "a swizzle of a scalar");
                }
                let ty = Numeric::vector(of.scalar, picks.len());
                (ExprKind::Swizzle(picks), Type::Numeric(ty))
            }
            (of, _) => return Err(self.error(self.at - 1, format!("a `{of}` has no `{name}`"))),
        };
        self.node(start, kind, vec![value], ty)
    }
}

fn has_elements(ty: &Type) -> bool {
    match ty {
        Type::Numeric(ty) => ty.rows > 1,
        _ => matches!(ty, Type::Array(..) | Type::Unknown),
    }
}

/// The components that a name picks, if its letters all come from one set.
fn swizzle(name: &str) -> Option<Vec<usize>> {
    let picks = |set: &str| name.chars().map(|letter| set.find(letter)).collect();
    let picks = ["xyzw", "rgba", "stpq"].into_iter().find_map(picks);
    picks.filter(|_| name.len() <= 4)
}
