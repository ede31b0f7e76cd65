//! The integer expression of `#if`, after its macros are expanded.

use super::ast::precedence;
use super::token::{Token, integer};
use crate::model::bounds;

pub fn evaluate(tokens: &[Token]) -> Option<i64> {
    let mut rest = tokens;
    let value = binary(&mut rest, 1, 0)?;
    value.filter(|_| rest.is_empty())
}

fn take<'a>(rest: &mut &'a [Token]) -> Option<&'a Token> {
    rest.split_off_first()
}

/// `None` is bad syntax. `Some(None)` is a division by zero, which `&&` and `||` may pass over.
fn binary(rest: &mut &[Token], lowest: u8, depth: usize) -> Option<Option<i64>> {
    let mut left = unary(rest, depth)?;
    while let Some(level) = rest
        .first()
        .and_then(|token| precedence(&token.text))
        .filter(|level| *level >= lowest)
    {
        let operator = &*take(rest)?.text;
        let right = binary(rest, level + 1, depth + 1)?;
        left = match (operator, left) {
            ("&&", Some(0)) => Some(0),
            ("||", Some(left)) if left != 0 => Some(1),
            _ => left.zip(right).and_then(|(left, right)| {
                super::constant::integer_operation(operator, left, right)
            }),
        };
    }
    Some(left)
}

fn unary(rest: &mut &[Token], depth: usize) -> Option<Option<i64>> {
    let token = take(rest).filter(|_| depth < bounds::NESTING)?;
    Some(match &*token.text {
        "(" => {
            let inner = binary(rest, 1, depth + 1)?;
            take(rest).filter(|close| close.is(")")).map(|_| inner)?
        }
        "+" => unary(rest, depth + 1)?,
        "-" => unary(rest, depth + 1)?.map(i64::wrapping_neg),
        "~" => unary(rest, depth + 1)?.map(|value| !value),
        "!" => unary(rest, depth + 1)?.map(|value| i64::from(value == 0)),
        text => Some(integer(text)? as i64),
    })
}
