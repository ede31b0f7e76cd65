//! Evaluates constant expressions, each operation in the type that GLSL gives it.
//!
//! A value is the list of its scalars: arrays and structs in order, matrices column by column.

mod functions;
mod operators;

use std::rc::Rc;

use self::operators::componentwise;
use super::ast::{Expr, ExprKind, Module, StmtKind};
use super::number::Number;
use super::types::{Len, Type};
use crate::model::Numeric;

/// Scalars that one constant may have and still be evaluated.
const MOST_SCALARS: usize = 4096;

/// The value of a constant scalar integer.
pub fn integer(module: &Module, expr: &Expr) -> Option<i64> {
    expr.ty
        .numeric()
        .filter(|ty| ty.components() == 1 && ty.scalar.is_integer())?;
    evaluate(module, expr)?.first()?.whole()?.try_into().ok()
}

/// `None` for what is not constant, depends on the device, or is undefined, as `1 / 0` is.
pub fn evaluate(module: &Module, expr: &Expr) -> Option<Rc<[Number]>> {
    if !expr.is_constant {
        return None;
    }
    let len = expr.ty.scalars().filter(|len| *len <= MOST_SCALARS)?;
    let operand = |index: usize| evaluate(module, expr.operands.get(index)?);
    let value: Rc<[Number]> = match &expr.kind {
        ExprKind::Literal(number) => [*number].into(),
        ExprKind::Variable(id) => module.variables[*id].value.clone()?,
        ExprKind::Parentheses => operand(0)?,
        ExprKind::Length => match expr.operands[0].ty.indexed().1 {
            Len::Known(len) => [Number::Int(len as i32)].into(),
            _ => return None,
        },
        ExprKind::Ternary => operand(if operand(0)?.first()?.is_true() { 1 } else { 2 })?,
        _ => {
            let values: Vec<_> = (0..expr.operands.len())
                .map(operand)
                .collect::<Option<_>>()?;
            let values: Vec<&[Number]> = values.iter().map(|value| &**value).collect();
            operate(expr, &values, len)?.into()
        }
    };
    // Only an expression that is not valid comes out at another size.
    (value.len() == len).then_some(value)
}

/// What `expr` makes of the values of its operands. The result has `len` scalars.
fn operate(expr: &Expr, values: &[&[Number]], len: usize) -> Option<Vec<Number>> {
    let type_of = |index: usize| expr.operands[index].ty.numeric();
    match (&expr.kind, values) {
        (ExprKind::Index, [all, index]) => {
            let index = usize::try_from(index.first()?.whole()?).ok()?;
            all.chunks(len.max(1)).nth(index).map(<[_]>::to_vec)
        }
        (ExprKind::Member(index), [all]) => {
            let before = &expr.operands[0].ty.members()[..*index];
            let start: usize = before
                .iter()
                .map(|member| member.ty.scalars())
                .sum::<Option<_>>()?;
            all.get(start..start + len).map(<[_]>::to_vec)
        }
        (ExprKind::Swizzle(picks), [all]) => {
            picks.iter().map(|&pick| all.get(pick).copied()).collect()
        }
        (ExprKind::Convert | ExprKind::Construct, _) => match expr.ty {
            Type::Numeric(ty) => construct(ty, &expr.operands, values),
            _ => Some(values.concat()),
        },
        (ExprKind::Unary(operator), _) => componentwise(len, values, |operands| {
            operators::unary(operator, operands[0])
        }),
        (ExprKind::Binary(operator), [left, right]) => {
            let is_linear = type_of(0).zip(type_of(1)).is_some_and(|(left, right)| {
                (left.is_matrix() || right.is_matrix()) && left.rows > 1 && right.rows > 1
            });
            match &**operator {
                "==" => Some(vec![Number::Bool(left == right)]),
                "!=" => Some(vec![Number::Bool(left != right)]),
                "*" if is_linear => operators::product(type_of(0)?, left, right),
                _ => componentwise(len, values, |operands| {
                    operators::binary(operator, operands[0], operands[1])
                }),
            }
        }
        (ExprKind::BuiltIn(name), _) => functions::call(name, values, expr.ty.numeric()?),
        _ => None,
    }
}

/// A scalar, vector or matrix, by the rules of section 5.4.2.
fn construct(ty: Numeric, arguments: &[Expr], values: &[&[Number]]) -> Option<Vec<Number>> {
    let given: Vec<Number> = values.concat().iter().map(|n| n.to(ty.scalar)).collect();
    let source = arguments.first()?.ty.numeric()?;
    let identity = |column, row| Number::Bool(column == row).to(ty.scalar);
    let component = |index: usize| {
        let (column, row) = (index / ty.rows, index % ty.rows);
        match given[..] {
            [_] if ty.is_matrix() && column != row => Some(identity(column, row)),
            [only] => Some(only),
            _ if !ty.is_matrix() || !source.is_matrix() => given.get(index).copied(),
            _ if column >= source.columns || row >= source.rows => Some(identity(column, row)),
            _ => given.get(column * source.rows + row).copied(),
        }
    };
    (0..ty.components()).map(component).collect()
}

/// The scalars that a global variable is initialised with, where they can be evaluated.
pub fn initialiser_of(module: &Module, name: &str) -> Option<Rc<[Number]>> {
    let mut declared = module.globals().flat_map(|global| match &global.kind {
        StmtKind::Declare(variables) => &variables[..],
        _ => &[],
    });
    let (_, initialiser) = declared.find(|(id, _)| *module.variables[*id].name == *name)?;
    evaluate(module, initialiser.as_ref()?)
}
