//! `[[known_failure]]`.

use super::document::Node;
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
    table.only(WHAT, &["driver", "version", "versions", "reason"])?;
    let words = |key| {
        let node = table.require(key, WHAT)?;
        if node.text()?.trim().is_empty() {
            Err(node.wrong("some text"))
        } else {
            Ok(node.text()?.to_owned())
        }
    };
    let versions = table
        .at_most_one(&["version", "versions"])?
        .map(range)
        .transpose()?
        .unwrap_or_default();
    Ok(KnownFailure {
        driver: words("driver")?,
        versions,
        reason: words("reason")?,
    })
}

fn range(node: Node) -> Result<Vec<([bool; 3], Vec<u32>)>> {
    let bound = |text: &str| {
        let (release, accepted) = OPERATORS.iter().find_map(|(operator, accepted)| {
            Some((text.trim().strip_prefix(operator)?, *accepted))
        })?;
        Some((
            accepted,
            release
                .trim()
                .split('.')
                .map(|part| part.parse().ok())
                .collect::<Option<_>>()?,
        ))
    };
    let bounds = node
        .raw()
        .as_str()
        .and_then(|text| text.split(',').map(bound).collect());
    bounds.ok_or_else(|| node.wrong("a range such as \">=22.1, <23\""))
}
