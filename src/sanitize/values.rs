//! Values on their way from GLSL to a message.
//!
//! The shader sends only words. Each function here either writes the GLSL that makes words of a
//! value, or reads such words back.

use crate::model::words::{joined, tuple};
use crate::model::{Numeric, Scalar, Value};

/// Stands for no location. It is above every real one, so `min` can find the first.
pub const NO_LOCATION: &str = "0xFFFFFFFFu";

/// A scalar or vector that generated code may name as often as it likes.
#[derive(Clone)]
pub struct Operand {
    pub name: String,
    pub ty: Numeric,
}

impl Operand {
    /// A scalar stands for every component.
    pub fn component(&self, index: usize) -> String {
        match self.ty.rows {
            1 => self.name.clone(),
            _ => format!("{}[{index}]", self.name),
        }
    }

    /// A `uvec4` of its components, for [`show`]. Those of 64 bits travel as floats, which is
    /// enough for a message.
    pub fn packed(&self) -> String {
        let word = |index| match self.ty.scalar.bytes() {
            8 => format!("floatBitsToUint(float({}))", self.component(index)),
            _ => words(self.ty.scalar, &self.component(index)).remove(0),
        };
        uvec4(&(0..self.ty.rows).map(word).collect::<Vec<_>>())
    }
}

pub fn types_of(operands: &[Operand]) -> Vec<Numeric> {
    operands.iter().map(|operand| operand.ty).collect()
}

/// The condition that `test` holds for any of the first `count` components.
pub fn any(count: usize, test: impl Fn(usize) -> String) -> String {
    joined((0..count).map(|index| format!("({})", test(index))), " || ")
}

/// Up to four `uint`s. The rest are zero.
pub fn uvec4(words: &[impl AsRef<str>]) -> String {
    let word = |index: usize| words.get(index).map_or("0u", AsRef::as_ref);
    format!("uvec4({})", joined((0..4).map(word), ", "))
}

/// One word that differs, almost surely, wherever any of these does. A lone word is its own hash.
pub fn hash(words: impl Iterator<Item = String>) -> String {
    let hash = words.reduce(|hash, word| format!("glassay_hash({hash}, {word})"));
    hash.unwrap_or("0u".into())
}

/// The bits of a scalar, lowest word first.
pub fn words(scalar: Scalar, value: &str) -> Vec<String> {
    let halves = |pair: String| vec![format!("uint({pair}.x)"), format!("uint({pair}.y)")];
    match scalar {
        Scalar::Float => vec![format!("floatBitsToUint({value})")],
        Scalar::Double => halves(format!("unpackDouble2x32({value})")),
        Scalar::Int64 => halves(format!("unpackInt2x32({value})")),
        Scalar::Uint64 => halves(format!("unpackUint2x32({value})")),
        _ => vec![format!("uint({value})")],
    }
}

/// `None` for a scalar that is no float.
pub fn is_nan(scalar: Scalar, value: &str) -> Option<String> {
    compare_with_infinity(scalar, value, ">")
}

pub fn is_infinite(scalar: Scalar, value: &str) -> Option<String> {
    compare_with_infinity(scalar, value, "==")
}

/// By the bits without the sign, since a compiler may assume that `isnan` and `isinf` are false.
fn compare_with_infinity(scalar: Scalar, value: &str, operator: &str) -> Option<String> {
    match (scalar, &words(scalar, value)[..]) {
        (Scalar::Float, [bits]) => Some(format!("({bits} & 0x7FFFFFFFu) {operator} 0x7F800000u")),
        (Scalar::Double, [low, high]) => Some(format!(
            "(({high} & 0x7FFFFFFFu) | min({low}, 1u)) {operator} 0x7FF00000u"
        )),
        _ => None,
    }
}

/// One component that [`Operand::packed`] sent.
pub fn number(scalar: Scalar, word: u32) -> Value {
    match scalar {
        Scalar::Int64 | Scalar::Uint64 => (f32::from_bits(word) as i64).into(),
        Scalar::Double => Scalar::Float.decode(word.into()),
        _ => scalar.decode(word.into()),
    }
}

/// All that it sent, as the user would write it.
pub fn show(ty: Numeric, words: &[u32]) -> String {
    let mut shown = words
        .iter()
        .take(ty.rows)
        .map(|&word| number(ty.scalar, word).to_string());
    match ty.rows {
        1 => shown.next().unwrap_or_default(),
        _ => tuple(shown),
    }
}
