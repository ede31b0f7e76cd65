//! Reads `[[expect]]`, and `expect` in a step.
//!
//! The key that names its subject, `image`, `buffer` or `finding`, decides which others it may
//! have.

use super::declared::{Declared, ResourceKind};
use super::document::{Node, Table};
use crate::model::{Code, Expect, Expected, Result, Tolerance, invalid};

const IMAGE_KEYS: &[&str] = &[
    "image",
    "golden",
    "value",
    "rgba8",
    "at",
    "rect",
    "level",
    "layer",
    "tolerance",
    "max_pixels",
    "ignore_unwritten",
];
const BUFFER_KEYS: &[&str] = &[
    "buffer",
    "golden",
    "values",
    "any_order",
    "tolerance",
    "max_pixels",
    "ignore_unwritten",
];
const FINDING_KEYS: &[&str] = &["finding", "line"];

pub enum Expectation {
    Contents(Expect),
    Finding(Code, Option<u32>),
}

pub fn read(table: &Table, declared: &Declared) -> Result<Expectation> {
    const SUBJECTS: &[&str] = &["image", "buffer", "finding"];
    if table.at_most_one(SUBJECTS)?.is_none() {
        // A misspelt subject is better told its nearest key than that it is missing.
        let mut known = IMAGE_KEYS.to_vec();
        known.extend(BUFFER_KEYS.iter().filter(|key| !IMAGE_KEYS.contains(key)));
        known.extend(FINDING_KEYS);
        table.only("an expectation", &known)?;
    }
    let subject = table.exactly_one("an expectation", SUBJECTS)?;
    let Some(kind) = ResourceKind::of_key(subject.key) else {
        table.only("an expectation of a finding", FINDING_KEYS)?;
        return Ok(Expectation::Finding(
            subject.named()?,
            table.read("line", Node::count)?,
        ));
    };
    let resource = declared.name(subject, Some(kind))?;
    let what = format!("an expectation of {}", kind.with_article());
    let (keys, comparisons) = match kind {
        ResourceKind::Image => (IMAGE_KEYS, &["golden", "value", "rgba8"][..]),
        ResourceKind::Buffer => (BUFFER_KEYS, &["golden", "values"][..]),
    };
    table.only(&what, keys)?;
    table.at_most_one(&["at", "rect"])?;
    let given = table.exactly_one(&what, comparisons)?;
    let expected = match given.key {
        "golden" => Expected::Golden(given.path()?),
        "value" => Expected::Colour(given.colour()?),
        "rgba8" => Expected::Rgba8(given.array("four bytes", |byte| byte.whole_in(0, 255))?),
        _ => Expected::Values(given.members()?),
    };
    if let Some(ignore) = table
        .get("ignore_unwritten")
        .filter(|_| given.key != "golden")
    {
        return Err(ignore.locate(invalid!("`ignore_unwritten` needs a `golden`")));
    }
    Ok(Expectation::Contents(Expect {
        resource,
        expected,
        at: table.read("at", Node::coordinates)?,
        rect: table.read("rect", |node| {
            node.array("[x, y, width, height]", Node::index)
        })?,
        level: table.read("level", Node::index)?.unwrap_or(0),
        layer: table.read("layer", Node::index)?,
        tolerance: table.read("tolerance", tolerance)?,
        max_pixels: table.read("max_pixels", Node::index)?.unwrap_or(0),
        any_order: table.read("any_order", Node::flag)?.unwrap_or(false),
        ignore_unwritten: table.read("ignore_unwritten", Node::flag)?.unwrap_or(false),
    }))
}

fn tolerance(node: Node) -> Result<Tolerance> {
    let distance = |node: Node| {
        let distance = node
            .number()
            .ok()
            .filter(|distance| distance.is_finite() && *distance >= 0.0);
        distance.ok_or_else(|| node.wrong("a number from 0 up"))
    };
    if !node.raw().is_table() {
        return distance(node).map(Tolerance::steps);
    }
    let table = node.table()?;
    table.only("a tolerance", &["abs", "rel", "ulp"])?;
    let abs = table.read("abs", distance)?.unwrap_or(0.0);
    let rel = table.read("rel", distance)?.unwrap_or(0.0);
    let ulp = table.read("ulp", |node| node.whole_in(0, u64::MAX.into()))?;
    Ok(Tolerance::exact().abs(abs).rel(rel).ulp(ulp.unwrap_or(0)))
}
