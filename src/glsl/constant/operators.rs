//! GLSL's operators on constants. `None` is a result that GLSL leaves undefined.

use crate::glsl::number::Number;
use crate::model::Numeric;

pub fn unary(operator: &str, operand: Number) -> Option<Number> {
    let scalar = operand.scalar();
    Some(match (operator, operand.whole()) {
        ("+", _) => operand,
        ("-", Some(whole)) => Number::from_whole(scalar, -whole),
        ("-", None) => Number::from_real(scalar, -operand.real()),
        ("~", Some(whole)) => Number::from_whole(scalar, !whole),
        ("!", _) => Number::Bool(!operand.is_true()),
        _ => return None,
    })
}

/// The operands are of one type, except those of a shift.
pub fn binary(operator: &str, left: Number, right: Number) -> Option<Number> {
    let holds = match operator {
        "==" => left == right,
        "!=" | "^^" => left != right,
        "<" => left < right,
        ">" => left > right,
        "<=" => left <= right,
        ">=" => left >= right,
        "&&" => left.is_true() && right.is_true(),
        "||" => left.is_true() || right.is_true(),
        _ => return arithmetic(operator, left, right),
    };
    Some(Number::Bool(holds))
}

fn arithmetic(operator: &str, left: Number, right: Number) -> Option<Number> {
    let scalar = left.scalar();
    let Some((a, b)) = left.whole().zip(right.whole()) else {
        // A double holds these results closely enough to round to the right float.
        let (a, b) = (left.real(), right.real());
        let value = match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" => a / b,
            _ => return None,
        };
        return Some(Number::from_real(scalar, value));
    };
    let shifts_within_type = (0..8 * scalar.bytes() as i128).contains(&b);
    let value = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" if shifts_within_type => a << b,
        ">>" if shifts_within_type => a >> b,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        _ => return None,
    };
    Some(Number::from_whole(scalar, value))
}

pub fn dot(left: &[Number], right: &[Number]) -> Option<Number> {
    let mut products = left.iter().zip(right).map(|(&a, &b)| binary("*", a, b));
    let first = products.next()??;
    products.try_fold(first, |sum, product| binary("+", sum, product?))
}

/// The product of linear algebra, column by column. A vector on the left is a row.
pub fn product(left_type: Numeric, left: &[Number], right: &[Number]) -> Option<Vec<Number>> {
    let rows = if left_type.is_matrix() {
        left_type.rows
    } else {
        1
    };
    let row = |row: usize| -> Vec<Number> { left[row..].iter().step_by(rows).copied().collect() };
    right
        .chunks(left.len() / rows)
        .flat_map(|column| (0..rows).map(move |index| dot(&row(index), column)))
        .collect()
}

/// Applies `apply` to the first `len` components. A scalar operand stands for each of them.
pub fn componentwise(
    len: usize,
    operands: &[&[Number]],
    apply: impl Fn(&[Number]) -> Option<Number>,
) -> Option<Vec<Number>> {
    let component = |index: usize| {
        let pick = |operand: &&[Number]| operand.get(index).or(operand.first()).copied();
        apply(&operands.iter().map(pick).collect::<Option<Vec<_>>>()?)
    };
    (0..len).map(component).collect()
}
