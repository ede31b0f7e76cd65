//! `GLASSAY_PRINTF`: the shader sends only its arguments' bits, and the CPU formats them.

use std::fmt::Write;

use fish_printf::{Arg, ToArg};

use super::values::{self, Operand};
use crate::model::words::{counted, tuple};
use crate::model::{Leaf, Numeric, Result, Value, failed};

/// One call in the source.
pub struct Print {
    arguments: Vec<Argument>,
    /// The text after the last.
    ending: String,
}

struct Argument {
    before: String,
    /// As C has it, such as `%.2f`.
    format: String,
    ty: Numeric,
}

impl Print {
    /// `literal` still has its quotes.
    pub fn new(literal: &str, types: &[Numeric]) -> Result<Self> {
        let text = literal[1..literal.len() - 1]
            .replace("\\n", "\n")
            .replace("\\t", "\t")
            .replace("\\\"", "\"")
            .replace("\\\\", "\\");
        let (formats, ending) = split(&text)?;
        if formats.len() != types.len() {
            let (wanted, given) = (counted(formats.len(), "argument"), types.len());
            return Err(failed!(
                "the format of GLASSAY_PRINTF takes {wanted}, not {given}"
            ));
        }
        let argument = |((before, format), &ty)| Argument { before, format, ty };
        Ok(Self {
            arguments: formats.into_iter().zip(types).map(argument).collect(),
            ending: ending.trim_end_matches('\n').to_owned(),
        })
    }

    pub fn words(&self) -> usize {
        let words = |Argument { ty, .. }: &Argument| ty.components() * ty.scalar.bytes() / 4;
        self.arguments.iter().map(words).sum()
    }

    /// The statements that send the arguments, for the print with this number.
    pub fn statements(&self, number: usize, operands: &[Operand]) -> String {
        let mut words = Vec::new();
        for Operand { name, ty } in operands {
            for index in 0..ty.components() {
                let scalar = format!("{name}{}", Leaf::tight(*ty).selector(index));
                words.extend(values::words(ty.scalar, &scalar));
            }
        }
        let mut code = format!(
            "uint glassay_at = glassay_print({number}u, {}u);\n",
            words.len()
        );
        code += "if (glassay_at != 0u) {\n";
        for (index, word) in words.iter().enumerate() {
            let _ = writeln!(code, "glassay_words[glassay_at + {index}u] = {word};");
        }
        code + "}\n"
    }

    pub fn format(&self, words: &[u32]) -> String {
        let mut bytes: &[u8] = bytemuck::cast_slice(words);
        let mut line = String::new();
        for Argument { before, format, ty } in &self.arguments {
            let width = ty.scalar.bytes();
            let component = |index: usize| {
                let bits = ty.scalar.read(bytes, index * width).unwrap_or(0);
                render(format, &ty.scalar.decode(bits), width)
            };
            line += before;
            line += &match ty.components() {
                1 => component(0),
                count => tuple((0..count).map(component)),
            };
            bytes = &bytes[ty.components() * width..];
        }
        line + &self.ending
    }
}

/// Each conversion with the text before it, and the text at the end.
fn split(mut text: &str) -> Result<(Vec<(String, String)>, String)> {
    let (mut formats, mut before) = (Vec::new(), String::new());
    while let Some((plain, rest)) = text.split_once('%') {
        before += plain;
        let after_options = rest.trim_start_matches(|c| "0123456789.+- #vlh".contains(c));
        let options = &rest[..rest.len() - after_options.len()];
        let conversion = after_options
            .chars()
            .next()
            .filter(|c| "%diuxXofFeEgG".contains(*c));
        let Some(conversion) = conversion else {
            return Err(failed!(
                "GLASSAY_PRINTF knows %d, %u, %x, %o, %f, %e and %g, and vectors of them such as \
                 %v3f"
            ));
        };
        text = &after_options[1..];
        if conversion == '%' {
            before.push('%');
            continue;
        }
        // The argument's own type says how many components there are, and how wide.
        let options = options.split(['v', 'l', 'h']).next().unwrap_or_default();
        if options
            .split(|c: char| !c.is_ascii_digit())
            .any(|digits| digits.len() > 3)
        {
            return Err(failed!(
                "a width or precision in GLASSAY_PRINTF is over the limit of 999"
            ));
        }
        formats.push((
            std::mem::take(&mut before),
            format!("%{options}{conversion}"),
        ));
    }
    Ok((formats, before + text))
}

/// A value whose type does not suit the format is shown as what it is.
fn render(format: &str, value: &Value, bytes: usize) -> String {
    let wants_float = format.ends_with(['f', 'F', 'e', 'E', 'g', 'G']);
    let wants_sign = format.ends_with(['d', 'i']);
    let mut format = format.to_owned();
    let argument: Arg = match *value {
        Value::Float(float) if wants_float => float.to_arg(),
        Value::Int(int) if wants_float => (int as f64).to_arg(),
        Value::Int(int) if int < 0 && wants_sign => (int as i64).to_arg(),
        Value::Int(int) if int < 0 && bytes == 4 => (int as u32).to_arg(),
        Value::Int(int) => {
            // The highest unsigned values are beyond what `%d` takes.
            format = format.replace(['d', 'i'], if int > i64::MAX.into() { "u" } else { "d" });
            (int as u64).to_arg()
        }
        Value::Bool(flag) if !wants_float => u32::from(flag).to_arg(),
        _ => return value.to_string(),
    };
    let mut text = String::new();
    match fish_printf::printf_c_locale(&mut text, format.as_str(), &mut [argument]) {
        Ok(_) => text,
        Err(_) => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected texts are those of C11, 7.21.6.1.
    #[test]
    fn floats_are_formatted_as_c_does() {
        for (format, value, expected) in [
            ("%g", 0.0, "0"),
            ("%e", 0.0, "0.000000e+00"),
            ("%G", -0.0, "-0"),
            ("%g", 100000.0, "100000"),
            ("%g", 1e6, "1e+06"),
            ("%.2e", 0.000999999, "1.00e-03"),
            ("%8.3f", -1.5, "  -1.500"),
            ("%f", f64::INFINITY, "inf"),
        ] {
            assert_eq!(
                render(format, &Value::Float(value), 4),
                expected,
                "{format}"
            );
        }
    }
}
