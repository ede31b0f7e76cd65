//! The built-in functions that may stand in a constant expression (GLSL 4.60, chapter 8).
//!
//! The arguments already have the types of a signature. Real functions are computed in double
//! precision and rounded once, which is within the error that GLSL allows each of them.

use super::operators::{binary, componentwise, unary};
use crate::glsl::number::Number;
use crate::model::{Numeric, Scalar};

/// `None` where GLSL leaves the result undefined.
pub fn call(name: &str, arguments: &[&[Number]], result: Numeric) -> Option<Vec<Number>> {
    let first = *arguments.first()?;
    match name {
        "any" => Some(vec![Number::Bool(first.iter().any(|n| n.is_true()))]),
        "all" => Some(vec![Number::Bool(first.iter().all(|n| n.is_true()))]),
        _ if name.starts_with("pack") => pack(name, first, result.scalar),
        _ if name.starts_with("unpack") => unpack(name, first.first()?.bits(), result),
        _ => match of_whole_vectors(name, arguments, result) {
            Some(values) => {
                let round = |value| Number::from_real(result.scalar, value);
                Some(values.into_iter().map(round).collect())
            }
            None => componentwise(result.components(), arguments, |arguments| {
                of_components(name, arguments, result.scalar)
            }),
        },
    }
}

fn of_components(name: &str, arguments: &[Number], result: Scalar) -> Option<Number> {
    let min = |a: Number, b: Number| if b < a { b } else { a };
    let max = |a: Number, b: Number| if a < b { b } else { a };
    match (name, arguments) {
        ("min", &[a, b]) => Some(min(a, b)),
        ("max", &[a, b]) => Some(max(a, b)),
        ("clamp", &[x, low, high]) => (low <= high).then(|| min(max(x, low), high)),
        ("min3", &[a, b, c]) => Some(min(min(a, b), c)),
        ("max3", &[a, b, c]) => Some(max(max(a, b), c)),
        ("mid3", &[a, b, c]) => Some(max(min(a, b), min(max(a, b), c))),
        ("mix", &[a, b, Number::Bool(second)]) => Some(if second { b } else { a }),
        ("not", &[a]) => unary("!", a),
        ("equal", &[a, b]) => binary("==", a, b),
        ("notEqual", &[a, b]) => binary("!=", a, b),
        ("lessThan", &[a, b]) => binary("<", a, b),
        ("lessThanEqual", &[a, b]) => binary("<=", a, b),
        ("greaterThan", &[a, b]) => binary(">", a, b),
        ("greaterThanEqual", &[a, b]) => binary(">=", a, b),
        ("matrixCompMult", &[a, b]) => binary("*", a, b),
        ("isnan", &[a]) => Some(Number::Bool(a.real().is_nan())),
        ("isinf", &[a]) => Some(Number::Bool(a.real().is_infinite())),
        (_, &[a]) if name.contains("BitsTo") => Some(Number::from_bits(result, a.bits())),
        _ if result.is_float() => {
            let reals: Vec<f64> = arguments.iter().map(|number| number.real()).collect();
            Some(Number::from_real(result, of_reals(name, &reals)?))
        }
        _ => {
            let wholes: Option<Vec<i128>> = arguments.iter().map(|number| number.whole()).collect();
            Some(Number::from_whole(
                result,
                of_integers(name, &wholes?, result)?,
            ))
        }
    }
}

fn of_reals(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("radians", &[x]) => x.to_radians(),
        ("degrees", &[x]) => x.to_degrees(),
        ("sin", &[x]) => x.sin(),
        ("cos", &[x]) => x.cos(),
        ("tan", &[x]) => x.tan(),
        ("asin", &[x]) if x.abs() <= 1.0 => x.asin(),
        ("acos", &[x]) if x.abs() <= 1.0 => x.acos(),
        ("atan", &[x]) => x.atan(),
        ("atan", &[y, x]) if (x, y) != (0.0, 0.0) => y.atan2(x),
        ("sinh", &[x]) => x.sinh(),
        ("cosh", &[x]) => x.cosh(),
        ("tanh", &[x]) => x.tanh(),
        ("asinh", &[x]) => x.asinh(),
        ("acosh", &[x]) if x >= 1.0 => x.acosh(),
        ("atanh", &[x]) if x.abs() < 1.0 => x.atanh(),
        ("pow", &[x, y]) if x > 0.0 || (x == 0.0 && y > 0.0) => x.powf(y),
        ("exp", &[x]) => x.exp(),
        ("exp2", &[x]) => x.exp2(),
        ("log", &[x]) if x > 0.0 => x.ln(),
        ("log2", &[x]) if x > 0.0 => x.log2(),
        ("sqrt", &[x]) if x >= 0.0 => x.sqrt(),
        ("inversesqrt", &[x]) if x > 0.0 => x.sqrt().recip(),
        ("abs", &[x]) => x.abs(),
        ("sign", &[x]) => f64::from(x > 0.0) - f64::from(x < 0.0),
        ("floor", &[x]) => x.floor(),
        ("ceil", &[x]) => x.ceil(),
        ("trunc", &[x]) => x.trunc(),
        // A half may round either way in `round`. Mesa and NVIDIA round it to even.
        ("round" | "roundEven", &[x]) => x.round_ties_even(),
        ("fract", &[x]) => x - x.floor(),
        ("mod", &[x, y]) => x - y * (x / y).floor(),
        ("mix", &[x, y, a]) => x * (1.0 - a) + y * a,
        ("step", &[edge, x]) => f64::from(x >= edge),
        ("smoothstep", &[low, high, x]) if low < high => {
            let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        ("fma", &[a, b, c]) => a.mul_add(b, c),
        ("ldexp", &[x, exponent]) => x * exponent.exp2(),
        _ => return None,
    })
}

fn of_integers(name: &str, arguments: &[i128], result: Scalar) -> Option<i128> {
    let mask = |offset: i128, bits: i128| {
        let fits = offset >= 0 && bits >= 0 && offset + bits <= 32;
        fits.then(|| ((1i128 << bits) - 1) << offset)
    };
    Some(match (name, arguments) {
        ("abs", &[x]) => x.abs(),
        ("sign", &[x]) => x.signum(),
        ("bitCount", &[x]) => (x as u32).count_ones().into(),
        ("bitfieldReverse", &[x]) => (x as u32).reverse_bits().into(),
        ("findLSB", &[0]) => -1,
        ("findLSB", &[x]) => x.trailing_zeros().into(),
        // Of a negative number, it is the highest bit that is clear.
        ("findMSB", &[x]) => x.max(!x).checked_ilog2().map_or(-1, i128::from),
        ("bitfieldExtract", &[x, offset, bits]) => {
            let field = (x & mask(offset, bits)?) >> offset;
            let is_negative = result == Scalar::Int && bits > 0 && field >> (bits - 1) == 1;
            field - (i128::from(is_negative) << bits)
        }
        ("bitfieldInsert", &[base, insert, offset, bits]) => {
            let mask = mask(offset, bits)?;
            (base & !mask) | ((insert << offset) & mask)
        }
        _ => return None,
    })
}

/// The geometric and matrix functions, whose components depend on each other.
fn of_whole_vectors(name: &str, arguments: &[&[Number]], result: Numeric) -> Option<Vec<f64>> {
    let reals = |argument: &&[Number]| argument.iter().map(|number| number.real()).collect();
    let arguments: Vec<Vec<f64>> = arguments.iter().map(reals).collect();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let scaled = |a: &[f64], by: f64| a.iter().map(|a| a * by).collect::<Vec<_>>();
    let minus = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>();
    let Numeric { rows, columns, .. } = result;
    let cells = (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row)));
    Some(match (name, &arguments[..]) {
        ("dot", [a, b]) => vec![dot(a, b)],
        ("length", [a]) => vec![dot(a, a).sqrt()],
        ("distance", [a, b]) => vec![dot(&minus(a, b), &minus(a, b)).sqrt()],
        ("normalize", [a]) => scaled(a, dot(a, a).sqrt().recip()),
        ("cross", [a, b]) => [(1, 2), (2, 0), (0, 1)]
            .map(|(i, j)| a[i] * b[j] - a[j] * b[i])
            .into(),
        ("faceforward", [n, i, reference]) if dot(reference, i) < 0.0 => n.clone(),
        ("faceforward", [n, _, _]) => scaled(n, -1.0),
        ("reflect", [i, n]) => minus(i, &scaled(n, 2.0 * dot(n, i))),
        ("refract", [i, n, eta]) => {
            let (eta, cosine) = (eta[0], dot(n, i));
            match 1.0 - eta * eta * (1.0 - cosine * cosine) {
                ..0.0 => vec![0.0; rows],
                k => minus(&scaled(i, eta), &scaled(n, eta * cosine + k.sqrt())),
            }
        }
        ("outerProduct", [a, b]) => cells.map(|(column, row)| a[row] * b[column]).collect(),
        ("transpose", [m]) => cells
            .map(|(column, row)| m[row * columns + column])
            .collect(),
        ("determinant", [m]) => vec![determinant(m)],
        ("inverse", [m]) => cells
            .map(|(column, row)| cofactor(m, row, column) / determinant(m))
            .collect(),
        _ => return None,
    })
}

fn determinant(matrix: &[f64]) -> f64 {
    let term = |row: usize| matrix[row] * cofactor(matrix, 0, row);
    match matrix.len().isqrt() {
        0 => 1.0,
        side => (0..side).map(term).sum(),
    }
}

fn cofactor(matrix: &[f64], column: usize, row: usize) -> f64 {
    let side = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|at| at / side != column && at % side != row);
    let minor: Vec<f64> = kept.map(|at| matrix[at]).collect();
    let sign = if (column + row).is_multiple_of(2) {
        1.0
    } else {
        -1.0
    };
    sign * determinant(&minor)
}

/// The first component goes into the lowest bits.
fn pack(name: &str, components: &[Number], result: Scalar) -> Option<Vec<Number>> {
    let width = 8 * result.bytes() / components.len();
    let ones = u64::MAX >> (64 - width);
    let field = |number: Number| {
        let scale = |least: f64, by: u64| {
            (number.real().clamp(least, 1.0) * by as f64).round_ties_even() as i64 as u64
        };
        match name {
            "packUnorm2x16" | "packUnorm4x8" => scale(0.0, ones),
            "packSnorm2x16" | "packSnorm4x8" => scale(-1.0, ones / 2),
            "packHalf2x16" => half::f16::from_f64(number.real()).to_bits().into(),
            _ => number.bits(),
        }
    };
    let fields = components.iter().enumerate();
    let bits = fields.map(|(index, &number)| (field(number) & ones) << (index * width));
    Some(vec![Number::from_bits(result, bits.sum())])
}

fn unpack(name: &str, bits: u64, result: Numeric) -> Option<Vec<Number>> {
    let width = if result.scalar.is_float() {
        32 / result.rows
    } else {
        32
    };
    let ones = u64::MAX >> (64 - width);
    let component = |index: usize| {
        let field = bits.checked_shr((index * width) as u32)? & ones;
        let signed = (field << (64 - width)) as i64 >> (64 - width);
        let real = match name {
            "unpackUnorm2x16" | "unpackUnorm4x8" => field as f64 / ones as f64,
            "unpackSnorm2x16" | "unpackSnorm4x8" => (signed as f64 / (ones / 2) as f64).max(-1.0),
            "unpackHalf2x16" => half::f16::from_bits(field as u16).to_f64(),
            _ => return Some(Number::from_bits(result.scalar, field)),
        };
        Some(Number::from_real(result.scalar, real))
    };
    (0..result.rows).map(component).collect()
}
