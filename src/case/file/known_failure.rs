//! Reads `[[known_failure]]`: a driver, a range of its releases, and a reason.

use super::document::Node;
use super::keys;
use crate::model::{KnownFailure, Result};

/// Which of less, equal and greater each operator accepts. Longer ones come first.
const OPERATORS: [(&str, [bool; 3]); 8] = [
    (">=", [false, true, true]),
    ("<=", [true, true, false]),
    ("==", [false, true, false]),
    ("!=", [true, false, true]),
    (">", [false, false, true]),
    ("<", [true, false, false]),
    ("=", [false, true, false]),
    ("", [false, true, false]),
];

pub fn read(node: Node) -> Result<KnownFailure> {
    const WHAT: &str = "a known failure";
    let table = node.table()?;
    table.only(WHAT, keys::KNOWN_FAILURE)?;
    let versions = match table.at_most_one(&["version", "versions"])? {
        Some(node) => range(node)?,
        None => Vec::new(),
    };
    Ok(KnownFailure {
        driver: some_text(table.require("driver", WHAT)?)?,
        versions,
        reason: some_text(table.require("reason", WHAT)?)?,
    })
}

fn some_text(node: Node) -> Result<String> {
    let text = node.text()?;
    if text.trim().is_empty() {
        return Err(node.wrong("some text"));
    }
    Ok(text.to_owned())
}

fn range(node: Node) -> Result<Vec<([bool; 3], Vec<u32>)>> {
    let text = node.raw().as_str();
    let bounds = text.and_then(|text| text.split(',').map(bound).collect());
    bounds.ok_or_else(|| node.wrong("a range such as \">=22.1, <23\""))
}

/// One operator and release, such as `>=22.1`.
fn bound(text: &str) -> Option<([bool; 3], Vec<u32>)> {
    let text = text.trim();
    let (operator, accepted) = OPERATORS.iter().find(|(sign, _)| text.starts_with(sign))?;
    let parts = text[operator.len()..].trim().split('.');
    let release = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
    Some((*accepted, release))
}
