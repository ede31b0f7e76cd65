//! The words of piglit's commands: numbers, types and GL's names.

use crate::model::{Format, Numeric, Result, Scalar, Value, invalid};

pub fn whole(word: &str) -> Result<u32> {
    Ok(bits(Scalar::Uint, word)? as u32)
}

pub fn wholes<const N: usize>(words: [&str; N]) -> Result<[u32; N]> {
    let mut numbers = [0; N];
    for (number, word) in numbers.iter_mut().zip(words) {
        *number = whole(word)?;
    }
    Ok(numbers)
}

/// A number's bits. Hexadecimal gives them directly, also for floats.
pub fn bits(scalar: Scalar, word: &str) -> Result<u64> {
    let bits = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16)
            .ok()
            .filter(|bits| scalar.bytes() == 8 || bits >> 32 == 0),
        None if scalar.is_float() => word
            .parse()
            .ok()
            .and_then(|float| scalar.encode(&Value::Float(float))),
        None => word
            .parse()
            .ok()
            .and_then(|int| scalar.encode(&Value::Int(int))),
    };
    bits.ok_or_else(|| invalid!("`{word}` is not a number that {scalar} holds"))
}

pub fn value(scalar: Scalar, word: &str) -> Result<Value> {
    bits(scalar, word).map(|bits| scalar.decode(bits))
}

pub fn floats(words: &[&str]) -> Result<Value> {
    words
        .iter()
        .map(|word| value(Scalar::Float, word))
        .collect()
}

pub fn numeric(word: &str) -> Result<Numeric> {
    let ty = Numeric::parse(word).or_else(|| Numeric::parse(&format!("{word}_t")));
    ty.ok_or_else(|| invalid!("the type `{word}` is not understood"))
}

/// `GL_RGBA8` as `rgba8`.
pub fn gl_name(word: &str) -> String {
    word.trim_start_matches("GL_").to_lowercase()
}

pub fn format(word: &str) -> Result<Format> {
    if word == "GL_RGBA" {
        Ok(Format::Rgba8)
    } else {
        gl_name(word).parse()
    }
}
