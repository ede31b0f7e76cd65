//! Reads `[[step]]`: its kinds, and how `repeat`, `each` and groups nest.
//!
//! `each` is expanded here: every entry is merged with its step, and becomes a step of its own. On
//! a group, the entry's keys are handed down to each shader step inside, and so are the group's
//! own. `repeat` stays a count.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::declared::{Declared, ResourceKind};
use super::document::{Node, Table};
use super::expect::{self, Expectation};
use super::inherited::Inherited;
use super::keys;
use super::resources::scalar_fill;
use super::{dispatch, transfers};
use crate::model::{Action, Barriers, Code, Result, Shader, Step, invalid};

/// About how many values take the memory of one step.
const STEP_WEIGHT: usize = 16;

pub struct Reader {
    declared: Declared,
    shaders: HashSet<Arc<Shader>>,
    /// The findings that the expectations read so far ask for.
    pub findings: BTreeSet<(Code, Option<u32>)>,
}

impl Reader {
    pub fn new(declared: Declared) -> Self {
        Self {
            declared,
            shaders: HashSet::new(),
            findings: BTreeSet::new(),
        }
    }

    /// The step that checks it. An expected finding is no step, since it may occur in any.
    pub fn expectation(&mut self, node: Node) -> Result<Option<Step>> {
        Ok(match expect::read(&node.table()?, &self.declared)? {
            Expectation::Contents(all) => {
                let step = |action| Step {
                    action,
                    place: Some(node.place()),
                };
                let mut steps: Vec<Step> = all.into_iter().map(Action::Expect).map(step).collect();
                // Several stay one step, so that later ones have the numbers that the file shows.
                if steps.len() == 1 {
                    steps.pop()
                } else {
                    Some(step(Action::Repeat { times: 1, steps }))
                }
            }
            Expectation::Finding(code, line) => {
                self.findings.insert((code, line));
                None
            }
        })
    }

    /// `inherited` is what the case and the groups around it give to a shader step.
    pub fn step<'a>(&mut self, node: Node<'a>, inherited: &Inherited<'a>) -> Result<Step> {
        let table = step_table(node)?;
        let action = match table.get("each") {
            None => self.action(&table, &[], inherited)?,
            Some(each) => {
                let entries = each.raw().as_array();
                if entries.is_none_or(|entries| entries.is_empty()) {
                    return Err(each.wrong("a list of tables"));
                }
                Action::Each(each.one_or_many(|entry| self.iteration(&table, entry, inherited))?)
            }
        };
        let mut step = Step {
            action,
            place: Some(table.place()),
        };
        match (table.read("repeat", times)?, &mut step.action) {
            (None, _) => Ok(step),
            // A group is already a loop that runs once.
            (Some(count), Action::Repeat { times, .. }) => {
                *times = count;
                Ok(step)
            }
            (Some(count), _) => Ok(repeated(step, count)),
        }
    }

    /// The step that one entry of `each` makes of `base`.
    fn iteration<'a>(
        &mut self,
        base: &Table<'a>,
        entry: Node<'a>,
        inherited: &Inherited<'a>,
    ) -> Result<Step> {
        let entry = step_table(entry)?;
        if let Some(nested) = entry.get("each") {
            return Err(nested.locate(invalid!(
                "an entry of `each` cannot have its own; nest it in `steps`"
            )));
        }
        let step = Step {
            action: self.action(base, &entry.nodes, inherited)?,
            place: Some(entry.place()),
        };
        Ok(match entry.read("repeat", times)? {
            Some(times) => repeated(step, times),
            None => step,
        })
    }

    /// What the step `base` does, with the keys of an `each` entry merged over its own.
    fn action<'a>(
        &mut self,
        base: &Table<'a>,
        entry: &[Node<'a>],
        inherited: &Inherited<'a>,
    ) -> Result<Action> {
        base.spend(STEP_WEIGHT)?;
        let mut table = base.clone();
        table.nodes.extend(entry);
        let node = table.exactly_one("a step", keys::STEP_KINDS)?;
        let own_keys = match node.key {
            "shader" | "steps" => keys::DISPATCH,
            "clear" => keys::FILLS,
            "upload" => keys::UPLOAD,
            "read" => &["via"],
            _ => &[],
        };
        let what = format!("a `{}` step", node.key);
        table.only(&what, &[&[node.key], own_keys, keys::LOOPS].concat())?;
        let declared = &self.declared;
        Ok(match node.key {
            "shader" => {
                let own = table.clone();
                table.nodes = [
                    &inherited.defaults,
                    &base.nodes,
                    &inherited.overrides,
                    entry,
                ]
                .concat();
                Action::Dispatch(dispatch::read(
                    &table,
                    &own,
                    inherited,
                    declared,
                    &mut self.shaders,
                )?)
            }
            "steps" => {
                let is_passed = |node: &&Node| keys::DISPATCH.contains(&node.key);
                let defaults: Vec<Node> = base.nodes.iter().filter(is_passed).copied().collect();
                let mut inherited = inherited.clone();
                inherited.defaults.extend(&defaults);
                inherited.overrides.extend(entry.iter().filter(is_passed));
                let steps = node.one_or_many(|step| self.step(step, &inherited))?;
                require_shader(&steps, &defaults)?;
                Action::Repeat { times: 1, steps }
            }
            "barrier" => Action::Barrier(
                node.one_or_many(Node::named::<Barriers>)?
                    .into_iter()
                    .collect(),
            ),
            "read" => transfers::read(node, &table, declared)?,
            "upload" => transfers::upload(node, &table, declared)?,
            "draw" => transfers::draw(node, declared)?,
            "finish" if node.flag()? => Action::Finish,
            "finish" => return Err(node.wrong("true")),
            "fence" => Action::Fence(node.text()?.to_owned()),
            "wait" => Action::Wait(node.text()?.to_owned()),
            "mipmaps" => Action::Mipmaps(declared.name(node, Some(ResourceKind::Image))?),
            "clear" => clear(node, &table, declared)?,
            "copy" => {
                let [from, to] = pair(node, keys::COPY)?;
                Action::Copy {
                    from: declared.name(from, None)?,
                    to: declared.name(to, None)?,
                }
            }
            "swap" => {
                let [first, second] = node.array("two resources' names", Ok)?;
                let (first, kind) = declared.find(first, None)?;
                Action::Swap(first, declared.name(second, Some(kind))?)
            }
            _ => match self.expectation(node)? {
                Some(step) => step.action,
                // An expected finding leaves nothing to do here.
                None => Action::Each(Vec::new()),
            },
        })
    }
}

/// Refuses keys that are `given` for the shaders among `steps`, if there is none.
pub fn require_shader(steps: &[Step], given: &[Node]) -> Result<()> {
    let runs_shader = |step: &&Step| matches!(step.action, Action::Dispatch(_));
    match given.first() {
        Some(node) if !Step::leaves(steps).iter().any(runs_shader) => Err(node.locate(invalid!(
            "`{}` is for shaders, and no step here runs one",
            node.key
        ))),
        _ => Ok(()),
    }
}

/// A step's table or an entry of `each`, with the checks that hold before they are merged.
fn step_table(node: Node) -> Result<Table> {
    let table = node.table()?;
    table.only("a step", &keys::STEP.concat())?;
    table.at_most_one(keys::EXTENTS)?;
    Ok(table)
}

fn repeated(step: Step, times: u64) -> Step {
    Step {
        place: step.place.clone(),
        action: Action::Repeat {
            times,
            steps: vec![step],
        },
    }
}

fn times(node: Node) -> Result<u64> {
    node.whole_in(0, i64::MAX.into())
}

/// Two values, given as a list or under `keys`.
fn pair<'a>(node: Node<'a>, keys: [&str; 2]) -> Result<[Node<'a>; 2]> {
    let Ok(table) = node.table() else {
        return node.array("[\"from\", \"to\"] or { from = …, to = … }", Ok);
    };
    let what = format!("`{}`", node.key);
    table.only(&what, &keys)?;
    Ok([
        table.require(keys[0], &what)?,
        table.require(keys[1], &what)?,
    ])
}

/// `clear = "NAME"` with the fill beside it, or `clear = { image = "NAME", fill = 1 }`.
fn clear(node: Node, step: &Table, declared: &Declared) -> Result<Action> {
    let mut target = node;
    let mut fill = step.at_most_one(keys::FILLS)?;
    if let Ok(table) = node.table() {
        table.only("`clear`", &[keys::CLEARED, keys::FILLS].concat())?;
        target = table.exactly_one("`clear`", keys::CLEARED)?;
        fill = fill.or(table.at_most_one(keys::FILLS)?);
    }
    let (resource, kind) = declared.find(target, ResourceKind::of_key(target.key))?;
    let value = match (fill, kind) {
        (None, _) => 0.into(),
        (Some(fill), ResourceKind::Image) => fill.colour()?,
        (Some(fill), ResourceKind::Buffer) => scalar_fill(fill)?,
    };
    Ok(Action::Clear { resource, value })
}
