//! `[[expect]]`, and `expect` in a step.

use super::document::{Node, Table};
use super::resources::{Names, Sort};
use crate::model::{Code, Expect, Expected, Result, Tolerance};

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
];
const BUFFER_KEYS: &[&str] = &[
    "buffer",
    "golden",
    "values",
    "any_order",
    "tolerance",
    "max_pixels",
];
const FINDING_KEYS: &[&str] = &["finding", "line"];

pub enum Expectation {
    Contents(Expect),
    Finding(Code, Option<u32>),
}

pub fn read(table: &Table, names: &Names) -> Result<Expectation> {
    const SUBJECTS: &[&str] = &["image", "buffer", "finding"];
    if table.at_most_one(SUBJECTS)?.is_none() {
        table.only(
            "an expectation",
            &[
                IMAGE_KEYS,
                &BUFFER_KEYS[..1],
                &BUFFER_KEYS[2..4],
                FINDING_KEYS,
            ]
            .concat(),
        )?;
    }
    let subject = table.exactly_one("an expectation", SUBJECTS)?;
    let Some(sort) = Sort::of_key(subject.key) else {
        table.only("an expectation of a finding", FINDING_KEYS)?;
        return Ok(Expectation::Finding(
            subject.named()?,
            table.read("line", Node::count)?,
        ));
    };
    let (resource, _) = names.find(subject, Some(sort))?;
    let what = format!("an expectation of {}", sort.with_article());
    let (keys, comparisons) = match sort {
        Sort::Image => (IMAGE_KEYS, &["golden", "value", "rgba8"][..]),
        Sort::Buffer => (BUFFER_KEYS, &["golden", "values"][..]),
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
    let at = table.read("at", |node| node.axes(Node::index))?;
    Ok(Expectation::Contents(Expect {
        resource,
        expected,
        at: at.map(|at| std::array::from_fn(|i| at.get(i).copied().unwrap_or(0))),
        rect: table.read("rect", |node| {
            node.array("[x, y, width, height]", Node::index)
        })?,
        level: table.read("level", Node::index)?.unwrap_or(0),
        layer: table.read("layer", Node::index)?,
        tolerance: table.read("tolerance", tolerance)?,
        max_pixels: table.read("max_pixels", Node::index)?.unwrap_or(0),
        any_order: table.read("any_order", Node::flag)?.unwrap_or(false),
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
    Ok(Tolerance::exact()
        .abs(table.read("abs", distance)?.unwrap_or(0.0))
        .rel(table.read("rel", distance)?.unwrap_or(0.0))
        .ulp(
            table
                .read("ulp", |node| node.whole_in(0, u64::MAX.into()))?
                .unwrap_or(0),
        ))
}
