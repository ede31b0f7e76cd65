//! The types of operators, and the choice among overloads.

use super::ast::{FunctionId, Module};
use super::types::Type;
use crate::model::{Access, Numeric, Scalar};

pub fn binary(operator: &str, left: &Type, right: &Type) -> Type {
    match operator {
        "||" | "^^" | "&&" | "==" | "!=" | "<" | ">" | "<=" | ">=" => Scalar::Bool.into(),
        "<<" | ">>" => left.clone(),
        _ => left
            .numeric()
            .zip(right.numeric())
            .map(|(left, right)| arithmetic(operator, left, right))
            .into(),
    }
}

fn arithmetic(operator: &str, left: Numeric, right: Numeric) -> Numeric {
    let shape = match (left.components(), right.components()) {
        (1, _) => right,
        (_, 1) => left,
        _ if operator != "*" => left,
        _ if left.is_matrix() => Numeric {
            columns: right.columns,
            ..left
        },
        _ if right.is_matrix() => Numeric {
            rows: right.columns,
            ..left
        },
        _ => left,
    };
    shape.of(left.scalar.max(right.scalar))
}

/// The type of `condition ? left : right`.
pub fn either(left: &Type, right: &Type) -> Type {
    match (left, right) {
        (Type::Numeric(left), Type::Numeric(right)) => {
            Type::Numeric(left.of(left.scalar.max(right.scalar)))
        }
        (_, Type::Unknown) => Type::Unknown,
        _ => left.clone(),
    }
}

/// How good an implicit conversion is, by the order of GLSL's section 6.1: lower is better.
fn conversion(from: &Type, to: &Type) -> Option<u32> {
    match (from, to) {
        _ if from == to => Some(0),
        (Type::Unknown, _) => Some(1),
        (Type::Numeric(from), Type::Numeric(to)) if from.of(to.scalar) == *to => {
            match (from.scalar, to.scalar) {
                (Scalar::Float, Scalar::Double) => Some(1),
                (Scalar::Int, Scalar::Uint) | (Scalar::Int | Scalar::Uint, Scalar::Float) => {
                    Some(2)
                }
                (Scalar::Bool, _) | (Scalar::Int64 | Scalar::Uint64, Scalar::Float) => None,
                (from, to) => (from < to).then_some(3),
            }
        }
        _ => None,
    }
}

/// The overloads among `candidates` that fit best, with how well. More than one is ambiguous.
pub fn overloads(
    module: &Module,
    candidates: &[FunctionId],
    arguments: &[&Type],
) -> (Vec<FunctionId>, u32) {
    let cost = |&id: &FunctionId| {
        let parameters = &module.functions[id].parameters;
        let each = parameters
            .iter()
            .zip(arguments)
            .map(|(&parameter, argument)| {
                let parameter = &module.variables[parameter];
                if parameter.qualifiers.passing() == Access::WRITE {
                    conversion(&parameter.ty, argument)
                } else {
                    conversion(argument, &parameter.ty)
                }
            });
        each.sum::<Option<u32>>()
            .filter(|_| parameters.len() == arguments.len())
    };
    let best = candidates.iter().filter_map(cost).min();
    (
        candidates
            .iter()
            .filter(|id| best.is_some() && cost(id) == best)
            .copied()
            .collect(),
        best.unwrap_or(0),
    )
}
