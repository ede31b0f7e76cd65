//! `GLASSAY_PRINTF`.

use std::fmt::Write;

use super::probes::Probes;
use super::values::{self, Operand};
use crate::model::words::{counted, tuple};
use crate::model::{Leaf, Numeric, Result, Value, failed};

/// One call: the text before each argument, its format and type, and the text at the end.
pub struct Print {
    parts: Vec<(String, String, Numeric)>,
    ending: String,
}

impl Print {
    /// `literal` still has its quotes.
    pub fn new(literal: &str, arguments: &[Operand]) -> Result<Self> {
        let text = literal[1..literal.len() - 1]
            .replace("\\n", "\n")
            .replace("\\t", "\t")
            .replace("\\\"", "\"")
            .replace("\\\\", "\\");
        let (mut formats, mut pending, mut rest) = (Vec::new(), String::new(), text.as_str());
        while let Some((before, after)) = rest.split_once('%') {
            pending += before;
            let end = after
                .find(|c: char| !"0123456789.+- #vlh".contains(c))
                .filter(|&end| {
                    "%diuxXofFeEgG".contains(&after[end..after.ceil_char_boundary(end + 1)])
                });
            let end = end.ok_or_else(|| {
                failed!("GLASSAY_PRINTF knows %d, %u, %x, %o, %f, %e and %g, and vectors of them such as %v3f")
            })?;
            match &after[..=end] {
                "%" => pending.push('%'),
                // The argument's own type says how many components there are, and how wide.
                format => formats.push((
                    std::mem::take(&mut pending),
                    format!(
                        "%{}{}",
                        format[..end].split(['v', 'l', 'h']).next().unwrap_or(""),
                        &format[end..]
                    ),
                )),
            }
            rest = &after[end + 1..];
        }
        if formats.len() != arguments.len() {
            return Err(failed!(
                "the format of GLASSAY_PRINTF takes {}, not {}",
                counted(formats.len(), "argument"),
                arguments.len()
            ));
        }
        if formats.iter().any(|(_, format)| {
            format
                .split(|c: char| !c.is_ascii_digit())
                .any(|digits| digits.len() > 3)
        }) {
            return Err(failed!(
                "a width or precision in GLASSAY_PRINTF is over the limit of 999"
            ));
        }
        let parts = formats
            .into_iter()
            .zip(arguments)
            .map(|((before, format), argument)| (before, format, argument.ty))
            .collect();
        Ok(Self {
            parts,
            ending: (pending + rest).trim_end_matches('\n').to_owned(),
        })
    }

    pub fn words(&self) -> usize {
        self.parts
            .iter()
            .map(|(.., ty)| ty.components() * ty.scalar.bytes() / 4)
            .sum()
    }

    /// Adds the statements that send the arguments.
    pub fn send(self, arguments: &[Operand], probes: &mut Probes) {
        let scalars = |Operand { name, ty }: &Operand| {
            (0..ty.components())
                .flat_map(|i| {
                    values::words(
                        ty.scalar,
                        &format!("{name}{}", Leaf::tight(*ty).selector(i)),
                    )
                })
                .collect::<Vec<_>>()
        };
        let mut code = format!(
            "uint glassay_at = glassay_print({}u, {}u);\nif (glassay_at != 0u) {{\n",
            probes.program.prints.len(),
            self.words()
        );
        for (index, word) in arguments.iter().flat_map(scalars).enumerate() {
            let _ = writeln!(code, "glassay_words[glassay_at + {index}u] = {word};");
        }
        probes.add(code + "}\n");
        probes.program.prints.push(self);
    }

    pub fn format(&self, words: &[u32]) -> String {
        let (bytes, mut offset, mut line) = (bytemuck::cast_slice(words), 0, String::new());
        for (before, format, ty) in &self.parts {
            let component = |i: usize| {
                render(
                    format,
                    &ty.scalar.decode(
                        ty.scalar
                            .read(bytes, offset + i * ty.scalar.bytes())
                            .unwrap_or(0),
                    ),
                    ty.scalar.bytes(),
                )
            };
            line += before;
            line += &if ty.components() == 1 {
                component(0)
            } else {
                tuple((0..ty.components()).map(component))
            };
            offset += ty.components() * ty.scalar.bytes();
        }
        line + &self.ending
    }
}

/// A value whose type does not suit the format is shown as what it is.
fn render(format: &str, value: &Value, bytes: usize) -> String {
    let wants_float = format.ends_with(['f', 'F', 'e', 'E', 'g', 'G']);
    let rendered = match *value {
        Value::Float(float) if wants_float => sprintf::sprintf!(format, float),
        Value::Int(int) if wants_float => sprintf::sprintf!(format, int as f64),
        Value::Int(int) if int < 0 && bytes == 4 && !format.ends_with(['d', 'i']) => {
            sprintf::sprintf!(format, int as u32)
        }
        Value::Int(int) if int < 0 => sprintf::sprintf!(format, int as i64),
        Value::Int(int) => sprintf::sprintf!(format, int as u64),
        Value::Bool(flag) if !wants_float => sprintf::sprintf!(format, u32::from(flag)),
        _ => return value.to_string(),
    };
    rendered.unwrap_or_else(|_| value.to_string())
}
