//! Classifies each case of two recordings. The structs here are also `compare --json`.
//!
//! A case's status is compared first. Only if that is the same are its outputs compared, within the
//! tolerance of the case's own expectations.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::blame::{Cause, blame};
use super::contents::{Recorded, Recording};
use super::format::{Case, Driver, Output, Shape};
use super::timing;
use crate::check::{self, Likeness};
use crate::model;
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
        let index = self.cases.binary_search_by_key(&name, |case| &case.name);
        index.ok().map(|index| &self.cases[index])
    }

    /// How many cases have each change that occurs, and how many are slower.
    pub fn totals(&self) -> impl Iterator<Item = (&'static str, usize)> {
        let differences = || self.cases.iter().map(|case| &case.difference);
        let mut totals = Vec::new();
        for &(name, change) in Change::NAMED {
            let count = differences().filter(|found| found.change == change).count();
            totals.push((name, count));
        }
        totals.push(("slower", differences().filter(|found| found.slower).count()));
        totals.into_iter().filter(|(_, count)| *count > 0)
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
        let difference = match (pair.old, pair.new) {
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
    let (before, after) = (&old.shards[0], &new.shards[0]);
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

/// Gives `keep` each image that differs between the recordings, as it was and as it is, with the
/// name of its case.
pub fn changed_images(
    [old, new]: [&Recording; 2],
    mut keep: impl FnMut(&str, &model::Output, &model::Output),
) -> Result<()> {
    for (name, pair) in pairs(old, new) {
        let (Some(before), Some(after)) = (pair.old, pair.new) else {
            continue;
        };
        for output in &after.case.outputs {
            let earlier = same_output(output, before.case).filter(|it| it.sha256 != output.sha256);
            if let (Some(earlier), Shape::Image { .. }) = (earlier, &output.shape) {
                keep(name, &old.load(earlier)?, &new.load(output)?);
            }
        }
    }
    Ok(())
}

impl Recording {
    fn load(&self, output: &Output) -> Result<model::Output> {
        output.to_model(self.objects.get(&output.sha256)?.into())
    }

    /// What makes this recording less than one whole run on one driver.
    fn caveats(&self, which: &str) -> Vec<String> {
        let first = &self.shards[0];
        let mut notes = Vec::new();
        if self.shards.len() < first.shard[1] {
            let present = joined(self.shards.iter().map(|shard| shard.shard[0]), ", ");
            notes.push(format!(
                "the {which} recording has only shard {present} of {}",
                first.shard[1]
            ));
        }
        for shard in self
            .shards
            .iter()
            .filter(|shard| shard.driver != first.driver)
        {
            notes.push(format!(
                "shard {} of the {which} recording ran on {}",
                shard.shard[0],
                shard.driver.identity()
            ));
        }
        notes
    }
}

/// One case in both recordings. At least one has it.
#[derive(Default)]
struct Pair<'a> {
    old: Option<Recorded<'a>>,
    new: Option<Recorded<'a>>,
}

/// Pairs cases by path, and the rest by name: a name depends on the folder searched, and a path on
/// the checkout.
fn pairs<'a>(old: &'a Recording, new: &'a Recording) -> BTreeMap<&'a str, Pair<'a>> {
    let source = |case: &'a Case| (&case.path, &case.sweep);
    let mut unpaired: HashMap<_, _> = old.cases().map(|old| (source(old.case), old)).collect();
    let mut pairs = BTreeMap::new();
    for new in new.cases() {
        let pair = Pair {
            old: unpaired.remove(&source(new.case)),
            new: Some(new),
        };
        pairs.insert(&*new.case.name, pair);
    }
    for old in unpaired.into_values() {
        let pair = pairs.entry(&old.case.name).or_default();
        pair.old.get_or_insert(old);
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

fn difference(
    recordings: [&Recording; 2],
    before: Recorded,
    after: Recorded,
) -> Result<Difference> {
    let (old, new) = (before.case, after.case);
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
    let mut cause = None;
    if change != Change::Same {
        let blame = blame(before, after);
        // A case can differ from itself, but not because of an edit or another driver.
        if change != Change::Flaky || blame.cause == Cause::Shader {
            cause = Some(blame.cause);
            details.push(blame.reason);
        }
    }
    // Runs that end differently did different work.
    let slowdown =
        timing::slowdown(&old.gpu_nanoseconds, &new.gpu_nanoseconds).filter(|_| was == is);
    let slower = slowdown.is_some();
    details.extend(slowdown);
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

/// The gravest change among the outputs. Each that changed adds a line to `details`.
fn output_change(
    [before, after]: [&Recording; 2],
    old: &Case,
    new: &Case,
    details: &mut Vec<String>,
) -> Result<Change> {
    let gone = old
        .outputs
        .iter()
        .filter(|output| same_output(output, new).is_none());
    let mut change = Change::Same;
    for output in gone.chain(&new.outputs) {
        let likeness = match (same_output(output, old), same_output(output, new)) {
            (None, _) => Likeness::Beyond("it was not written before".into()),
            (_, None) => Likeness::Beyond("it is no longer written".into()),
            (Some(old), Some(new)) if (&old.sha256, &old.shape) == (&new.sha256, &new.shape) => {
                Likeness::Same
            }
            (Some(old), Some(new)) => check::outputs(&before.load(old)?, &after.load(new)?),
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

/// The output of `case` with the name and level of `output`.
fn same_output<'a>(output: &Output, case: &'a Case) -> Option<&'a Output> {
    let mut outputs = case.outputs.iter();
    outputs.find(|other| other.name == output.name && other.level == output.level)
}
