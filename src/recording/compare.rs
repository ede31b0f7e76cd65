//! Classifies each case of two recordings. The structs here are also `compare --json`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::blame::{Cause, Side, blame};
use super::format::{Case, Driver, Output};
use super::{Recording, timing};
use crate::check::{self, Likeness};
use crate::model::words::{joined, named_enum};
use crate::model::{Identity, Result, Status};

named_enum! {
    /// How a case differs between two recordings: the first of these that applies.
    Change as "change" {
        Added = "added",
        Removed = "removed",
        Flaky = "flaky",
        Regressed = "regressed",
        Fixed = "fixed",
        Changed = "changed",
        Drift = "drift",
        Same = "same",
    }
}

impl Change {
    pub fn fails(self) -> bool {
        matches!(self, Self::Regressed | Self::Changed)
    }
}

#[derive(Serialize)]
pub struct Comparison {
    pub old: Identity,
    pub new: Identity,
    pub limits: Vec<LimitChange>,
    pub extensions_added: Vec<String>,
    pub extensions_removed: Vec<String>,
    /// What makes the two less than comparable.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// In order of name.
    pub cases: Vec<CaseChange>,
}

#[derive(Serialize)]
pub struct LimitChange {
    pub name: String,
    pub old: Option<u64>,
    pub new: Option<u64>,
}

#[derive(Serialize)]
pub struct CaseChange {
    pub name: String,
    #[serde(flatten)]
    pub difference: Difference,
}

#[derive(Serialize)]
pub struct Difference {
    pub change: Change,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub slower: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
}

impl Comparison {
    pub fn case(&self, name: &str) -> Option<&CaseChange> {
        self.cases
            .binary_search_by(|case| case.name.as_str().cmp(name))
            .ok()
            .map(|index| &self.cases[index])
    }

    /// How many cases have each change that occurs, and how many are slower.
    pub fn totals(&self) -> impl Iterator<Item = (&'static str, usize)> {
        let count = |change| {
            self.cases
                .iter()
                .filter(|case| case.difference.change == change)
                .count()
        };
        let slower = (
            "slower",
            self.cases
                .iter()
                .filter(|case| case.difference.slower)
                .count(),
        );
        let changes = Change::NAMED
            .iter()
            .map(move |&(name, change)| (name, count(change)));
        changes.chain([slower]).filter(|(_, count)| *count > 0)
    }

    pub fn fails(&self) -> bool {
        self.cases.iter().any(|case| case.difference.change.fails())
    }
}

pub fn compare(old: &Recording, new: &Recording) -> Result<Comparison> {
    let alone = |change| Difference {
        change,
        slower: false,
        cause: None,
        details: Vec::new(),
    };
    let mut cases = Vec::new();
    for (name, pair) in pairs(old, new) {
        let difference = match pair {
            (Some(before), Some(after)) => {
                difference([old, new], before, after).map_err(|error| error.about(name))?
            }
            (None, _) => alone(Change::Added),
            (_, None) => alone(Change::Removed),
        };
        cases.push(CaseChange {
            name: name.to_owned(),
            difference,
        });
    }
    let (before, after) = (&old.parts[0], &new.parts[0]);
    let mut notes = [old.caveats("old"), new.caveats("new")].concat();
    if before.flags != after.flags {
        notes.push(format!(
            "the flags differ: [{}] and then [{}]",
            before.flags.join(" "),
            after.flags.join(" ")
        ));
    }
    let (before, after) = (&before.driver, &after.driver);
    Ok(Comparison {
        old: before.identity(),
        new: after.identity(),
        limits: limit_changes(before, after),
        extensions_added: after
            .extensions
            .difference(&before.extensions)
            .cloned()
            .collect(),
        extensions_removed: before
            .extensions
            .difference(&after.extensions)
            .cloned()
            .collect(),
        notes,
        cases,
    })
}

impl Recording {
    fn cases(&self) -> impl Iterator<Item = Side<'_>> {
        self.parts
            .iter()
            .flat_map(|part| part.cases.iter().map(move |case| (part, case)))
    }

    fn caveats(&self, which: &str) -> Vec<String> {
        let (first, mut notes) = (&self.parts[0], Vec::new());
        if self.parts.len() < first.shard[1] {
            let present = joined(self.parts.iter().map(|part| part.shard[0]), ", ");
            notes.push(format!(
                "the {which} recording has only shard {present} of {}",
                first.shard[1]
            ));
        }
        for part in self.parts.iter().filter(|part| part.driver != first.driver) {
            notes.push(format!(
                "shard {} of the {which} recording ran on {}",
                part.shard[0],
                part.driver.identity()
            ));
        }
        notes
    }
}

type Pair<'a> = (Option<Side<'a>>, Option<Side<'a>>);

/// Pairs cases by path, and the rest by name: a name depends on the folder searched, and a path on the checkout.
fn pairs<'a>(old: &'a Recording, new: &'a Recording) -> BTreeMap<&'a str, Pair<'a>> {
    let mut by_path: HashMap<&str, Side> = old.cases().map(|side| (&*side.1.path, side)).collect();
    let mut pairs: BTreeMap<&str, Pair> = new
        .cases()
        .map(|side| (&*side.1.name, (by_path.remove(&*side.1.path), Some(side))))
        .collect();
    for side in by_path.into_values() {
        pairs.entry(&side.1.name).or_default().0.get_or_insert(side);
    }
    pairs
}

fn limit_changes(old: &Driver, new: &Driver) -> Vec<LimitChange> {
    let names: BTreeSet<&String> = old.limits.keys().chain(new.limits.keys()).collect();
    let change = |name: &String| LimitChange {
        name: name.clone(),
        old: old.limits.get(name).copied(),
        new: new.limits.get(name).copied(),
    };
    names
        .into_iter()
        .map(change)
        .filter(|limit| limit.old != limit.new)
        .collect()
}

fn difference(recordings: [&Recording; 2], before: Side, after: Side) -> Result<Difference> {
    let (old, new) = (before.1, after.1);
    let (was, is): (Status, Status) = (old.status.parse()?, new.status.parse()?);
    let mut details = Vec::new();
    let change = if let Some(how) = new.flaky.as_ref().or(old.flaky.as_ref()) {
        details.push(format!("it differs from one run to the next: {how}"));
        Change::Flaky
    } else if was != is {
        details.push(format!("{was} -> {is}"));
        details.extend(new.message.clone());
        status_change(was, is)
    } else {
        output_change(recordings, old, new, &mut details)?
    };
    let blamed = (change != Change::Same).then(|| blame(before, after));
    // A case can differ from itself, but not because of an edit or another driver.
    let blamed = blamed.filter(|(cause, _)| change != Change::Flaky || *cause == Cause::Shader);
    let (cause, reason) = blamed.unzip();
    // Runs that end differently did different work.
    let slowdown =
        timing::slowdown(&old.gpu_nanoseconds, &new.gpu_nanoseconds).filter(|_| was == is);
    let slower = slowdown.is_some();
    details.extend(reason.into_iter().chain(slowdown));
    Ok(Difference {
        change,
        slower,
        cause,
        details,
    })
}

/// A case that no longer runs has regressed too: the driver has lost what it requires.
fn status_change(was: Status, is: Status) -> Change {
    match (was, is) {
        (_, Status::Pass) => Change::Fixed,
        (Status::Pass | Status::Skip, _) => Change::Regressed,
        _ => Change::Changed,
    }
}

fn output_change(
    [before, after]: [&Recording; 2],
    old: &Case,
    new: &Case,
    details: &mut Vec<String>,
) -> Result<Change> {
    fn twin<'a>(output: &Output, case: &'a Case) -> Option<&'a Output> {
        case.outputs
            .iter()
            .find(|other| (&other.name, other.level) == (&output.name, output.level))
    }
    let load = |recording: &Recording, output: &Output| {
        output.to_model(recording.objects.get(&output.sha256)?.into())
    };
    let gone = old
        .outputs
        .iter()
        .filter(|output| twin(output, new).is_none());
    let mut change = Change::Same;
    for output in gone.chain(&new.outputs) {
        let likeness = match (twin(output, old), twin(output, new)) {
            (None, _) => Likeness::Beyond("it was not written before".into()),
            (_, None) => Likeness::Beyond("it is no longer written".into()),
            (Some(old), Some(new)) if (&old.sha256, &old.shape) == (&new.sha256, &new.shape) => {
                Likeness::Same
            }
            (Some(old), Some(new)) => check::outputs(&load(before, old)?, &load(after, new)?),
        };
        let (found, how) = match likeness {
            Likeness::Same => continue,
            Likeness::Within(how) => (Change::Drift, how),
            Likeness::Beyond(how) => (Change::Changed, how),
        };
        change = change.min(found);
        let level = if output.level > 0 {
            format!(", level {}", output.level)
        } else {
            String::new()
        };
        details.push(format!("`{}`{level}: {how}", output.name));
    }
    Ok(change)
}
