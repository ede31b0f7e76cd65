//! Reads a lone value, as `--uniform` gives it.

use std::path::Path;

use toml::de::DeValue;

use super::document::Document;
use crate::model::{Result, Value, invalid};

/// A value as a case file writes it. The brackets around a list may be left out.
pub fn parse_value(text: &str) -> Result<Value> {
    let mut value = toml_value(text.trim());
    if value.is_none() && text.contains(',') {
        value = toml_value(&format!("[{text}]"));
    }
    value.or_else(|| glsl_numbers(text)).ok_or_else(|| {
        invalid!("`{text}` is not a value such as 2, 0.5, true, 1,2,3 or {{ member = 1 }}")
    })
}

fn toml_value(text: &str) -> Option<Value> {
    let value = DeValue::parse(text).ok()?;
    let document = Document::new(Path::new(""), text);
    document.node("", &value).value().ok()
}

/// Numbers that GLSL takes and TOML does not, such as `.5` and `1.`.
fn glsl_numbers(text: &str) -> Option<Value> {
    let list = text.trim().trim_start_matches('[').trim_end_matches(']');
    let numbers = list.split(',').map(|part| part.trim().parse().ok());
    let numbers: Vec<f64> = numbers.collect::<Option<_>>()?;
    Some(match numbers[..] {
        [number] => number.into(),
        _ => numbers.into(),
    })
}
