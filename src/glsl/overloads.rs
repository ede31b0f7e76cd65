//! Chooses among the overloads of a function, by the rules of GLSL 4.60, section 6.1.1.
//!
//! One overload is better than another if its conversion is better for some argument and worse
//! for none. Conversions are only partly ordered, so adding up costs would choose wrongly.

use super::builtins::Parameter;
use super::dialect::Feature;
use super::types::Type;
use super::typing;
use crate::model::{Access, Scalar};

/// The result of a choice, with indices of candidates.
#[derive(Debug, PartialEq)]
pub enum Choice {
    NoneFits,
    Best(usize),
    /// All those that fit, none of which is better than all the others.
    Ambiguous(Vec<usize>),
}

#[derive(Clone, Copy, PartialEq)]
enum Conversion {
    Exact,
    FloatToDouble,
    IntegerToFloat,
    IntegerToDouble,
    Other,
}

impl Conversion {
    fn is_better_than(self, other: Self) -> bool {
        match (self, other) {
            (_, Self::Exact) => false,
            (Self::Exact, _) => true,
            (_, Self::FloatToDouble) => false,
            (Self::FloatToDouble, _) | (Self::IntegerToFloat, Self::IntegerToDouble) => true,
            _ => false,
        }
    }
}

/// `allows` says which conversions may be used.
pub fn choose(
    candidates: &[&[Parameter]],
    arguments: &[&Type],
    allows: impl Fn(Feature) -> bool,
) -> Choice {
    let conversions = |parameters: &[Parameter]| -> Option<Vec<Conversion>> {
        if parameters.len() != arguments.len() {
            return None;
        }
        let pairs = parameters.iter().zip(arguments);
        pairs
            .map(|(parameter, argument)| pass(argument, parameter, &allows))
            .collect()
    };
    let fitting: Vec<(usize, Vec<Conversion>)> = (candidates.iter().enumerate())
        .filter_map(|(index, parameters)| Some((index, conversions(parameters)?)))
        .collect();
    let wins_somewhere =
        |a: &[Conversion], b: &[Conversion]| a.iter().zip(b).any(|(a, b)| a.is_better_than(*b));
    let is_best = |(index, own): &&(usize, Vec<Conversion>)| {
        let mut others = fitting.iter().filter(|(other, _)| other != index);
        others.all(|(_, other)| wins_somewhere(own, other) && !wins_somewhere(other, own))
    };
    // An argument of unknown type may favour any of them.
    let can_rank = fitting.len() == 1 || arguments.iter().all(|argument| argument.is_known());
    match fitting.iter().find(is_best).filter(|_| can_rank) {
        Some((index, _)) => Choice::Best(*index),
        None if fitting.is_empty() => Choice::NoneFits,
        None => Choice::Ambiguous(fitting.into_iter().map(|(index, _)| index).collect()),
    }
}

/// An `out` parameter is converted to its argument. No conversion goes both ways.
fn pass(
    argument: &Type,
    parameter: &Parameter,
    allows: impl Fn(Feature) -> bool,
) -> Option<Conversion> {
    if argument.may_equal(&parameter.ty) {
        return Some(Conversion::Exact);
    }
    let (from, to) = match parameter.access {
        Access::READ => (argument, &parameter.ty),
        Access::WRITE => (&parameter.ty, argument),
        _ => return None,
    };
    typing::conversion(from, to).filter(|&feature| allows(feature))?;
    Some(match (from.scalar()?, to.scalar()?) {
        (Scalar::Float, Scalar::Double) => Conversion::FloatToDouble,
        (Scalar::Int | Scalar::Uint, Scalar::Float) => Conversion::IntegerToFloat,
        (Scalar::Int | Scalar::Uint, Scalar::Double) => Conversion::IntegerToDouble,
        _ => Conversion::Other,
    })
}
