//! `[[step]]`: its kinds, and how `repeat`, `each` and groups nest.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::dispatch;
use super::document::{Node, Table};
use super::expect::{self, Expectation};
use super::resources::{Names, Sort, scalar_fill};
use crate::model::{Action, Barriers, Code, Result, Shader, Step, invalid};

const KINDS: &[&str] = &[
    "shader", "barrier", "read", "clear", "copy", "mipmaps", "swap", "expect", "steps",
];
const LOOPS: &[&str] = &["repeat", "each"];
const FILLS: &[&str] = &["fill", "value"];

/// About how many values take the memory of one step.
const STEP_WEIGHT: usize = 16;

pub struct Reader {
    names: Names,
    shaders: HashSet<Arc<Shader>>,
    /// The findings that the expectations read so far ask for.
    pub findings: BTreeSet<(Code, Option<u32>)>,
}

impl Reader {
    pub fn new(names: Names) -> Self {
        Self {
            names,
            shaders: HashSet::new(),
            findings: BTreeSet::new(),
        }
    }

    /// The step that checks it. An expected finding is no step, since it may occur in any.
    pub fn expectation(&mut self, node: Node) -> Result<Option<Step>> {
        Ok(match expect::read(&node.table()?, &self.names)? {
            Expectation::Contents(expect) => Some(Step {
                action: Action::Expect(expect),
                place: Some(node.place()),
            }),
            Expectation::Finding(code, line) => {
                self.findings.insert((code, line));
                None
            }
        })
    }

    /// `inherited` holds what the `each` entries of the groups around it give to a shader step.
    pub fn step<'a>(&mut self, node: Node<'a>, inherited: &[Node<'a>]) -> Result<Step> {
        let table = checked(node)?;
        let place = Some(table.place());
        let mut action = match table.get("each") {
            None => self.action(&table, &[], inherited)?,
            Some(each)
                if each
                    .raw()
                    .as_array()
                    .is_none_or(|entries| entries.is_empty()) =>
            {
                return Err(each.wrong("a list of tables"));
            }
            Some(each) => {
                Action::Each(each.each(|entry| self.iteration(&table, entry, inherited))?)
            }
        };
        if let Some(times) = table.read("repeat", times)? {
            action = match action {
                Action::Repeat { times: 1, steps } if table.get("steps").is_some() => {
                    Action::Repeat { times, steps }
                }
                action => Action::Repeat {
                    times,
                    steps: vec![Step {
                        action,
                        place: place.clone(),
                    }],
                },
            };
        }
        Ok(Step { action, place })
    }

    fn iteration<'a>(
        &mut self,
        base: &Table<'a>,
        entry: Node<'a>,
        inherited: &[Node<'a>],
    ) -> Result<Step> {
        let entry = checked(entry)?;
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
            Some(times) => Step {
                place: step.place.clone(),
                action: Action::Repeat {
                    times,
                    steps: vec![step],
                },
            },
            None => step,
        })
    }

    fn action<'a>(
        &mut self,
        base: &Table<'a>,
        entry: &[Node<'a>],
        inherited: &[Node<'a>],
    ) -> Result<Action> {
        base.spend(STEP_WEIGHT)?;
        let mut table = base.clone();
        table.nodes.extend(entry);
        let node = table.exactly_one("a step", KINDS)?;
        let own_keys = match node.key {
            "shader" | "steps" => dispatch::KEYS,
            "clear" => FILLS,
            _ => &[],
        };
        let what = format!("a `{}` step", node.key);
        table.only(&what, &[&[node.key], own_keys, LOOPS].concat())?;
        let names = &self.names;
        Ok(match node.key {
            "shader" => {
                table.nodes = [&base.nodes, inherited, entry].concat();
                Action::Dispatch(dispatch::read(&table, names, &mut self.shaders)?)
            }
            "steps" => {
                base.only(&what, &[&["steps"], LOOPS].concat())?;
                let passed = entry
                    .iter()
                    .filter(|node| dispatch::KEYS.contains(&node.key));
                let inherited: Vec<Node> = inherited.iter().chain(passed).copied().collect();
                Action::Repeat {
                    times: 1,
                    steps: node.each(|step| self.step(step, &inherited))?,
                }
            }
            "barrier" => Action::Barrier(node.each(Node::named::<Barriers>)?.into_iter().collect()),
            "read" => Action::Read(names.find(node, None)?.0),
            "mipmaps" => Action::Mipmaps(names.find(node, Some(Sort::Image))?.0),
            "clear" => clear(node, &table, names)?,
            "copy" => {
                let [from, to] = pair(node, ["from", "to"])?;
                Action::Copy {
                    from: names.find(from, None)?.0,
                    to: names.find(to, None)?.0,
                }
            }
            "swap" => {
                let [first, second] = node.array("two resources' names", Ok)?;
                let (first, sort) = names.find(first, None)?;
                Action::Swap(first, names.find(second, Some(sort))?.0)
            }
            _ => self
                .expectation(node)?
                .map_or(Action::Each(Vec::new()), |step| step.action),
        })
    }
}

/// A step's table or an entry of `each`, with the checks that hold before they are merged.
fn checked(node: Node) -> Result<Table> {
    let table = node.table()?;
    table.only(
        "a step",
        &[KINDS, &dispatch::KEYS[1..], LOOPS, FILLS].concat(),
    )?;
    table.at_most_one(dispatch::EXTENT_KEYS)?;
    Ok(table)
}

fn times(node: Node) -> Result<u64> {
    node.whole_in(0, i64::MAX.into())
}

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

fn clear(node: Node, step: &Table, names: &Names) -> Result<Action> {
    let (mut target, mut fill) = (node, step.at_most_one(FILLS)?);
    if let Ok(table) = node.table() {
        const TARGETS: &[&str] = &["image", "buffer", "resource"];
        table.only("`clear`", &[TARGETS, FILLS].concat())?;
        (target, fill) = (
            table.exactly_one("`clear`", TARGETS)?,
            fill.or(table.at_most_one(FILLS)?),
        );
    }
    let (resource, sort) = names.find(target, Sort::of_key(target.key))?;
    let value = fill
        .map(|fill| {
            if sort == Sort::Image {
                fill.colour()
            } else {
                scalar_fill(fill)
            }
        })
        .transpose()?;
    Ok(Action::Clear {
        resource,
        value: value.unwrap_or(0.into()),
    })
}
