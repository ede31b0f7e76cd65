//! Compares two scalars of a buffer, given as their bits.

use crate::model::{Scalar, Tolerance};

/// A scalar's place among the values of its type, so that neighbours differ by one.
pub fn rank(scalar: Scalar, bits: u64) -> i128 {
    let sign = 1u64 << (8 * scalar.bytes() - 1);
    match scalar {
        Scalar::Bool => (bits != 0).into(),
        Scalar::Int => (bits as i32).into(),
        Scalar::Int64 => (bits as i64).into(),
        Scalar::Uint | Scalar::Uint64 => bits.into(),
        // All NaNs are one value, which sorts last.
        _ if number(scalar, bits).is_nan() => i64::MAX.into(),
        _ if bits & sign != 0 => -i128::from(bits & !sign),
        _ => bits.into(),
    }
}

/// Its value. A boolean is 0 or 1.
pub fn number(scalar: Scalar, bits: u64) -> f64 {
    scalar.decode(bits).number().unwrap_or(f64::from(bits != 0))
}

/// Whether the two are near enough. With no `tolerance`, the type's default applies.
pub fn accepts(tolerance: Option<Tolerance>, scalar: Scalar, actual: u64, expected: u64) -> bool {
    if actual == expected {
        return true;
    }
    let ranks = rank(scalar, actual).abs_diff(rank(scalar, expected));
    let ranks = u64::try_from(ranks).unwrap_or(u64::MAX);
    let (actual, expected) = (number(scalar, actual), number(scalar, expected));
    let tolerance = tolerance.unwrap_or(Tolerance::of_scalar(scalar));
    tolerance.accepts(actual, expected, ranks, scalar.is_float())
}
