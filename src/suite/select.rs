//! `--filter`, `--shard` and `--sweep`: which of the cases that were found are run.
//!
//! Shards take cases in turn, so that neighbours, which tend to cost the same, are spread out.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::discover::Found;
use crate::case;
use crate::model::words::{counted, joined};
use crate::model::{Error, Result, invalid};

/// One of several equal parts of a suite, numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or_else(|| invalid!("expected I/N, with I from 1 to N"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// The shard's share of the cases whose name holds any of `filters`. A shard may be empty; a
/// filter's result may not.
pub fn select(mut cases: Vec<Found>, filters: &[String], shard: Shard) -> Result<Vec<Found>> {
    let all = cases.len();
    cases.retain(|case| {
        filters.is_empty() || filters.iter().any(|filter| case.name.contains(filter))
    });
    if cases.is_empty() {
        return Err(invalid!(
            "no case has `{}` in its name, of {}",
            joined(filters, "` or `"),
            counted(all, "case")
        ));
    }
    Ok(cases
        .into_iter()
        .skip(shard.index - 1)
        .step_by(shard.count)
        .collect())
}

/// Whether a variant has each of the values in `wanted`, as in `size=65x33,N=2`.
fn has_values(label: &str, wanted: &str) -> bool {
    let has = |value: &str| label.split(',').any(|own| own.trim() == value);
    wanted
        .split(',')
        .map(str::trim)
        .all(|value| value.is_empty() || has(value))
}

/// The cases of sweeps that have these values. There must be some.
pub fn with_values(mut cases: Vec<Found>, wanted: &str) -> Result<Vec<Found>> {
    let example = cases.iter().find_map(|case| case.variant.clone());
    cases.retain(|case| {
        case.variant
            .as_ref()
            .is_some_and(|label| has_values(label, wanted))
    });
    match example {
        None => Err(invalid!("--sweep: no case has a sweep")),
        Some(label) if cases.is_empty() => Err(invalid!(
            "--sweep: no case has `{wanted}`; the first has `{label}`"
        )),
        Some(_) => Ok(cases),
    }
}

/// The one case of a file's sweep that `--sweep` means: by its name, or by enough of its values.
pub fn choose_variant(path: &Path, wanted: Option<&str>) -> Result<Option<String>> {
    const LISTED: usize = 12;
    // A file that cannot be read says why when it runs.
    let Ok(labels) = case::variants(path) else {
        return Ok(None);
    };
    let shown = path.display();
    if labels.is_empty() {
        return wanted.map_or(Ok(None), |_| Err(invalid!("--sweep: {shown} has no sweep")));
    }
    let text = wanted.unwrap_or_default();
    let is_named = |label: &&String| *label == text || text.ends_with(&format!("[{label}]"));
    let matching: Vec<&String> = labels
        .iter()
        .filter(|label| has_values(label, text))
        .collect();
    let only = (matching.len() == 1).then(|| matching[0]);
    if let Some(label) = labels.iter().find(is_named).or(only) {
        return Ok(Some(label.clone()));
    }
    let problem = match (wanted, matching.len()) {
        (None, count) => format!("{shown} makes {}", counted(count, "case")),
        (Some(_), 0) => format!("no case of {shown} has `{text}`"),
        (Some(_), count) => format!("{} of {shown} have `{text}`", counted(count, "case")),
    };
    let choices = if matching.is_empty() {
        labels.iter().collect()
    } else {
        matching
    };
    let more = if choices.len() > LISTED {
        "\n  …"
    } else {
        ""
    };
    let listed = joined(choices.iter().take(LISTED), "\n  ");
    Err(invalid!(
        "{problem}; choose one with --sweep:\n  {listed}{more}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_hold_every_case_once() {
        let cases: Vec<_> = (0..7)
            .map(|i| Found {
                name: i.to_string(),
                path: "".into(),
                variant: None,
            })
            .collect();
        for count in 1..10 {
            let shards = (1..=count)
                .flat_map(|index| select(cases.clone(), &[], Shard { index, count }).unwrap());
            let mut names: Vec<_> = shards.map(|case| case.name).collect();
            names.sort();
            assert_eq!(names.concat(), "0123456");
        }
    }

    #[test]
    fn a_shard_is_numbered_from_one() {
        assert_eq!(
            "2/3".parse::<Shard>().unwrap(),
            Shard { index: 2, count: 3 }
        );
        assert!(
            ["0/3", "4/3", "1/0", "1", "a/b"]
                .iter()
                .all(|text| text.parse::<Shard>().is_err())
        );
    }
}
