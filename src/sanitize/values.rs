//! Values on their way from GLSL to a message.

use crate::model::words::{joined, tuple};
use crate::model::{Numeric, Scalar, Value};

/// A scalar or vector that generated code may name as often as it likes.
#[derive(Clone)]
pub struct Operand {
    pub name: String,
    pub ty: Numeric,
}

impl Operand {
    /// A scalar stands for every component.
    pub fn component(&self, index: usize) -> String {
        if self.ty.rows == 1 {
            self.name.clone()
        } else {
            format!("{}[{index}]", self.name)
        }
    }

    /// A `uvec4` of its components. 64-bit ones travel as floats, which is enough for a message.
    pub fn packed(&self) -> String {
        let narrow = |value: String| {
            if self.ty.scalar.bytes() == 8 {
                format!("floatBitsToUint(float({value}))")
            } else {
                words(self.ty.scalar, &value).remove(0)
            }
        };
        uvec4(
            &(0..self.ty.rows)
                .map(|index| narrow(self.component(index)))
                .collect::<Vec<_>>(),
        )
    }

    /// Whether `test` holds for any of the first `count` components.
    pub fn any(count: usize, test: impl Fn(usize) -> String) -> String {
        joined((0..count).map(|index| format!("({})", test(index))), " || ")
    }
}

pub fn uvec4(words: &[String]) -> String {
    format!(
        "uvec4({})",
        joined(
            (0..4).map(|index| words.get(index).map_or("0u", String::as_str)),
            ", "
        )
    )
}

/// One word that differs, almost surely, wherever any of these does. A lone word is its own hash.
pub fn hash(words: impl Iterator<Item = String>) -> String {
    words
        .reduce(|hash, word| format!("glassay_hash({hash}, {word})"))
        .unwrap_or("0u".into())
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

/// What [`Operand::packed`] sent.
pub fn number(scalar: Scalar, word: u32) -> Value {
    match scalar {
        Scalar::Int64 | Scalar::Uint64 => (f32::from_bits(word) as i64).into(),
        Scalar::Double => Scalar::Float.decode(word.into()),
        _ => scalar.decode(word.into()),
    }
}

pub fn show(ty: Numeric, words: &[u32]) -> String {
    let mut shown = words
        .iter()
        .take(ty.rows)
        .map(|&word| number(ty.scalar, word).to_string());
    if ty.rows == 1 {
        shown.next().unwrap_or_default()
    } else {
        tuple(shown)
    }
}
