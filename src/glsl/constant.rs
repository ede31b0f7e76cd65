//! Evaluates constant expressions, for the sizes of arrays and work groups.

use std::rc::Rc;

use super::ast::{Expr, ExprKind, Module};
use crate::model::Scalar;

/// Scalars that one constant may have and still be evaluated.
const MOST_SCALARS: usize = 4096;

pub fn integer(module: &Module, expr: &Expr) -> Option<i64> {
    expr.ty.scalar().filter(|scalar| scalar.is_integer())?;
    evaluate(module, expr)?.first().map(|&value| value as i64)
}

/// The scalars of the value, flattened.
pub fn evaluate(module: &Module, expr: &Expr) -> Option<Rc<[f64]>> {
    if !expr.is_constant {
        return None;
    }
    let len = expr.ty.scalars().filter(|len| *len <= MOST_SCALARS)?;
    let operand = |index: usize| evaluate(module, expr.operands.get(index)?);
    let operands = || {
        (0..expr.operands.len())
            .map(operand)
            .collect::<Option<Vec<_>>>()
    };
    let has_matrix = expr
        .operands
        .iter()
        .chain([expr])
        .any(|part| part.ty.numeric().is_some_and(|ty| ty.is_matrix()));
    let values: Vec<f64> = match &expr.kind {
        ExprKind::Literal(value) => vec![*value],
        ExprKind::Variable(id) => return module.variables[*id].value.clone(),
        ExprKind::Parentheses => return operand(0),
        ExprKind::Length => match expr.operands[0].ty.indexed().1 {
            super::types::Len::Known(len) => vec![len as f64],
            _ => return None,
        },
        ExprKind::Index => operand(0)?
            .chunks(len.max(1))
            .nth(*operand(1)?.first()? as usize)?
            .to_vec(),
        ExprKind::Member(index) => {
            let start = expr.operands[0].ty.members()[..*index]
                .iter()
                .map(|member| member.ty.scalars())
                .sum::<Option<usize>>()?;
            operand(0)?.get(start..start + len)?.to_vec()
        }
        ExprKind::Swizzle(picks) => {
            operand(0).and_then(|all| picks.iter().map(|&pick| all.get(pick).copied()).collect())?
        }
        ExprKind::Ternary => operand(if *operand(0)?.first()? == 0.0 { 2 } else { 1 })?.to_vec(),
        _ if has_matrix => return None,
        ExprKind::Construct => operands()?.concat().into_iter().cycle().take(len).collect(),
        ExprKind::Binary(operator) if matches!(&**operator, "==" | "!=") => {
            vec![f64::from(
                (operand(0)? == operand(1)?) == (&**operator == "=="),
            )]
        }
        ExprKind::Unary(name) | ExprKind::Binary(name) | ExprKind::BuiltIn(name) => {
            let operands = operands()?;
            let whole = expr
                .operands
                .iter()
                .all(|operand| operand.ty.scalar().is_some_and(|scalar| !scalar.is_float()));
            let component = |i: usize| {
                let arguments = operands
                    .iter()
                    .map(|operand| operand.get(i).or(operand.first()).copied())
                    .collect::<Option<Vec<_>>>()?;
                // Operands become unsigned before an unsigned operation.
                let common = |&value: &f64| {
                    if expr.ty.scalar() == Some(Scalar::Uint) && whole {
                        convert(value, Scalar::Uint)
                    } else {
                        value
                    }
                };
                apply(
                    name,
                    &arguments.iter().map(common).collect::<Vec<_>>(),
                    whole,
                )
            };
            (0..len).map(component).collect::<Option<_>>()?
        }
        _ => return None,
    };
    let scalar = expr.ty.innermost().scalar();
    Some(
        values
            .into_iter()
            .map(|value| scalar.map_or(value, |scalar| convert(value, scalar)))
            .collect(),
    )
}

pub fn convert(value: f64, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Bool => f64::from(value != 0.0),
        Scalar::Int => f64::from(value as i64 as i32),
        Scalar::Uint => f64::from(value as i64 as u32),
        Scalar::Int64 | Scalar::Uint64 => value.trunc(),
        Scalar::Float => f64::from(value as f32),
        Scalar::Double => value,
    }
}

fn apply(name: &str, arguments: &[f64], whole: bool) -> Option<f64> {
    Some(match (name, arguments) {
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("clamp", &[a, low, high]) => a.max(low).min(high),
        ("pow", &[a, b]) => a.powf(b),
        ("abs", &[a]) => a.abs(),
        ("floor", &[a]) => a.floor(),
        ("ceil", &[a]) => a.ceil(),
        ("trunc", &[a]) => a.trunc(),
        ("round" | "roundEven", &[a]) => a.round_ties_even(),
        ("sqrt", &[a]) => a.sqrt(),
        ("exp2", &[a]) => a.exp2(),
        ("log2", &[a]) => a.log2(),
        ("findMSB", &[a]) => f64::from((a as u32).checked_ilog2()?),
        ("bitCount", &[a]) => f64::from((a as i64 as u32).count_ones()),
        ("+", &[a]) => a,
        ("-", &[a]) => -a,
        ("!", &[a]) => f64::from(a == 0.0),
        ("~", &[a]) => !(a as i64) as f64,
        // Only the low bits matter, and those must survive the trip through a float.
        (_, &[a, b]) if whole => (integer_operation(name, a as i64, b as i64)? % (1 << 48)) as f64,
        ("+", &[a, b]) => a + b,
        ("-", &[a, b]) => a - b,
        ("*", &[a, b]) => a * b,
        ("/", &[a, b]) => a / b,
        ("<", &[a, b]) | (">", &[b, a]) => f64::from(a < b),
        ("<=", &[a, b]) | (">=", &[b, a]) => f64::from(a <= b),
        _ => return None,
    })
}

pub fn integer_operation(operator: &str, a: i64, b: i64) -> Option<i64> {
    Some(match operator {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" => a.wrapping_shl(b as u32),
        ">>" => a.wrapping_shr(b as u32),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "&&" => (a != 0 && b != 0).into(),
        "||" => (a != 0 || b != 0).into(),
        "^^" => ((a != 0) != (b != 0)).into(),
        _ => return None,
    })
}
