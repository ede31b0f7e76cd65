//! Reads `NAME.case.toml`. docs/case-files.md describes the format.
//!
//! The file is walked by hand and not through serde, so that each refusal has its line and the
//! nearest valid name. Resources are read first, so that every name in a step can be checked as it
//! is read.

mod declared;
mod dispatch;
mod document;
mod expect;
mod known_failure;
mod resources;
mod sampling;
mod shader;
mod steps;
mod transfers;
#[cfg(feature = "cli")]
mod value;

use std::collections::BTreeSet;
use std::path::Path;

use declared::{Declared, ResourceKind};
use document::{Document, Node, Table};
use toml::de::DeTable;
#[cfg(feature = "cli")]
pub use value::parse_value;

use crate::model::driver::version_number;
use crate::model::words::{choose, suggestion, thousands};
use crate::model::{Action, Case, Result, Rules, Step, bounds, invalid};

const KEYS: &[&str] = &[
    "images",
    "buffers",
    "step",
    "expect",
    "api",
    "requires",
    "allow",
    "origin",
    "barriers",
    "timeout",
    "loop_budget",
    "known_failure",
];

/// A year, in seconds.
const LONGEST_TIMEOUT: f64 = 3.2e7;

pub fn parse(path: &Path, text: &str) -> Result<Case> {
    let document = Document::new(path, text);
    let root = DeTable::parse(text).map_err(|error| {
        let place = document.place(error.span().map_or(0, |span| span.start));
        invalid!("this is not valid TOML: {}", error.message().trim_end()).at(&place)
    })?;
    let root = document.table(root.get_ref(), 0);
    root.only("a case", KEYS)?;
    let mut declared = Declared::default();
    let mut case = Case {
        path: path.to_owned(),
        api: root.read("api", Node::named)?,
        requires: root.read_list("requires", requirement)?,
        unsupported: None,
        rules: rules(&root)?,
        timeout: root.read("timeout", timeout)?,
        known_failures: root.read_list("known_failure", known_failure::read)?,
        images: declared.read(root.get("images"), ResourceKind::Image, resources::image)?,
        buffers: declared.read(root.get("buffers"), ResourceKind::Buffer, resources::buffer)?,
        steps: Vec::new(),
    };
    let mut reader = steps::Reader::new(declared);
    case.steps = root.read_list("step", |step| reader.step(step, &[]))?;
    let expectations = root.read_list("expect", |expect| reader.expectation(expect))?;
    case.steps.extend(expectations.into_iter().flatten());
    case.rules.expected_findings = reader.findings.into_iter().collect();
    check_length(&case.steps, &root)?;
    check_fences(&case.steps)?;
    Ok(case)
}

fn check_length(steps: &[Step], root: &Table) -> Result<()> {
    if steps.is_empty() {
        return Err(invalid!("the case does nothing: it needs a [[step]]").at(&root.place()));
    }
    let mut total = 0u64;
    for step in steps {
        total = total.saturating_add(Step::count(std::slice::from_ref(step)));
        if total > bounds::STEPS {
            let limit = thousands(bounds::STEPS);
            return Err(invalid!(
                "with repeats, the case has more than the limit of {limit} steps"
            )
            .at(&step.place));
        }
    }
    Ok(())
}

/// In a loop, a wait may stand before its fence, so the order is not checked.
fn check_fences(steps: &[Step]) -> Result<()> {
    let steps = Step::leaves(steps);
    let placed = steps.iter().filter_map(|step| match &step.action {
        Action::Fence(name) => Some(name),
        _ => None,
    });
    let placed: BTreeSet<&String> = placed.collect();
    for step in &steps {
        if let Action::Wait(name) = &step.action
            && !placed.contains(name)
        {
            let nearest = suggestion(name, &placed);
            return Err(invalid!("unknown fence `{name}`{nearest}").at(&step.place));
        }
    }
    Ok(())
}

fn rules(root: &Table) -> Result<Rules> {
    let barriers = |node: Node| {
        let choices = [("auto", false), ("manual", true)];
        choose("value of `barriers`", node.text()?, &choices).map_err(|error| node.locate(error))
    };
    let default = Rules::default();
    Ok(Rules {
        allow: root.read_list("allow", Node::named)?,
        origin: root.read("origin", Node::named)?.unwrap_or_default(),
        manual_barriers: root.read("barriers", barriers)?.unwrap_or_default(),
        loop_budget: root
            .read("loop_budget", Node::count)?
            .unwrap_or(default.loop_budget),
        ..default
    })
}

/// A requirement that no driver could meet would skip the case for ever, so its form is checked.
fn requirement(node: Node) -> Result<String> {
    let text = node.text()?;
    let is_valid = match text.split_once(' ') {
        Some((api, version)) => {
            ["GL", "GLES", "GLSL"].contains(&api)
                && version_number(version).is_some_and(|v| (100..1000).contains(&v))
        }
        None => text.contains('_') && shader::is_identifier(text.strip_prefix('!').unwrap_or(text)),
    };
    if is_valid {
        Ok(text.to_owned())
    } else {
        Err(node.wrong("an extension's name, or a version such as \"GL 4.6\""))
    }
}

fn timeout(node: Node) -> Result<f64> {
    let seconds = node
        .number()
        .ok()
        .filter(|seconds| *seconds > 0.0 && *seconds <= LONGEST_TIMEOUT);
    seconds.ok_or_else(|| node.wrong("a number of seconds, above 0 and up to a year"))
}
