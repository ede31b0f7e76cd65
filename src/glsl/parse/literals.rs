//! Numbers as they are written (GLSL 4.60, sections 4.1.3 and 4.1.4).

use crate::glsl::number::Number;
use crate::glsl::token;
use crate::model::Scalar;

pub struct Literal {
    pub number: Number,
    /// Why GLSL forbids writing it so, though its meaning is plain.
    pub fault: Option<String>,
}

/// `None` for what is no number at all.
pub fn read(text: &str) -> Option<Literal> {
    match token::integer(text) {
        Some(value) => integer(text, value),
        None => float(text),
    }
}

fn integer(text: &str, value: u64) -> Option<Literal> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let scalar = match &text[digits.len()..] {
        "" => Scalar::Int,
        "u" | "U" => Scalar::Uint,
        "l" | "L" => Scalar::Int64,
        "ul" | "UL" => Scalar::Uint64,
        _ => return None,
    };
    let is_too_large = scalar.bytes() == 4 && value > u32::MAX.into();
    Some(Literal {
        number: Number::from_bits(scalar, value),
        fault: is_too_large.then(|| format!("`{text}` does not fit in 32 bits")),
    })
}

fn float(text: &str) -> Option<Literal> {
    let digits = text.trim_end_matches(['l', 'L', 'f', 'F']);
    let number = match &text[digits.len()..] {
        "" | "f" | "F" => Number::Float(digits.parse().ok()?),
        "lf" | "LF" => Number::Double(digits.parse().ok()?),
        _ => return None,
    };
    let fault = match digits.contains(['.', 'e', 'E']) {
        true => None,
        false if digits == text => return None,
        false => Some(format!("`{text}` needs a decimal point to be a float")),
    };
    Some(Literal { number, fault })
}
