//! Reads `[[expect]]`, and `expect` in a step.
//!
//! The key that names its subject, `image`, `buffer` or `finding`, decides which others it may
//! have. One table may ask for several things of its subject, and then gives several expectations.

use super::declared::{Declared, ResourceKind};
use super::document::{Node, Table};
use super::keys;
use crate::model::{Code, Expect, Expected, Other, Property, Result, Tolerance, Value, invalid};

pub enum Expectation {
    /// Never empty.
    Contents(Vec<Expect>),
    Finding(Code, Option<u32>),
}

fn comparisons_of(kind: ResourceKind) -> &'static [&'static str] {
    match kind {
        ResourceKind::Image => keys::IMAGE_COMPARISONS,
        ResourceKind::Buffer => keys::BUFFER_COMPARISONS,
    }
}

fn keys_of(kind: ResourceKind) -> Vec<&'static str> {
    match kind {
        ResourceKind::Image => keys::OF_IMAGE.concat(),
        ResourceKind::Buffer => keys::OF_BUFFER.concat(),
    }
}

pub fn read(table: &Table, declared: &Declared) -> Result<Expectation> {
    if table.at_most_one(keys::SUBJECTS)?.is_none() {
        // A misspelt subject is better told its nearest key than that it is missing.
        let mut known = keys_of(ResourceKind::Image);
        let mut more = keys_of(ResourceKind::Buffer);
        more.retain(|key| !known.contains(key));
        known.extend(more.iter().chain(keys::OF_FINDING));
        table.only("an expectation", &known)?;
    }
    let subject = table.exactly_one("an expectation", keys::SUBJECTS)?;
    let Some(kind) = ResourceKind::of_key(subject.key) else {
        table.only("an expectation of a finding", keys::OF_FINDING)?;
        return Ok(Expectation::Finding(
            subject.named()?,
            table.read("line", Node::count)?,
        ));
    };
    let resource = declared.name(subject, Some(kind))?;
    let what = format!("an expectation of {}", kind.with_article());
    table.only(&what, &keys_of(kind))?;
    table.at_most_one(&["at", "rect"])?;
    table.at_most_one(comparisons_of(kind))?;

    let asking = [comparisons_of(kind), keys::PROPERTIES].concat();
    let asked: Vec<Node> = table
        .nodes
        .iter()
        .copied()
        .filter(|it| asking.contains(&it.key))
        .collect();
    if asked.is_empty() {
        table.exactly_one(&what, &asking)?;
    }
    let has_file = |node: &Node| ["golden", "reference"].contains(&node.key);
    if let Some(ignore) = table
        .get("ignore_unwritten")
        .filter(|_| !asked.iter().all(has_file))
    {
        return Err(ignore.locate(invalid!(
            "`ignore_unwritten` needs a `golden` or a `reference`, and nothing beside it"
        )));
    }
    let one = |node: Node| {
        let expect = Expect::new(&resource, expected(node, kind, declared)?);
        with_options(
            Expect {
                is_reference: node.key == "reference",
                ..expect
            },
            table,
        )
    };
    Ok(Expectation::Contents(
        asked.into_iter().map(one).collect::<Result<_>>()?,
    ))
}

fn with_options(expect: Expect, table: &Table) -> Result<Expect> {
    let member = table.get("member").or(table.get("channels"));
    Ok(Expect {
        at: table.read("at", Node::coordinates)?,
        rect: table.read("rect", |node| {
            node.array("[x, y, width, height]", Node::index)
        })?,
        level: table.read("level", Node::index)?.unwrap_or(0),
        layer: table.read("layer", Node::index)?,
        member: member.map(Node::text).transpose()?.map(String::from),
        tolerance: table.read("tolerance", tolerance)?,
        max_pixels: table.read("max_pixels", Node::index)?.unwrap_or(0),
        any_order: table.read("any_order", Node::flag)?.unwrap_or(false),
        ignore_unwritten: table.read("ignore_unwritten", Node::flag)?.unwrap_or(false),
        ..expect
    })
}

fn expected(node: Node, kind: ResourceKind, declared: &Declared) -> Result<Expected> {
    Ok(match node.key {
        "golden" | "reference" => Expected::Golden(node.path()?),
        "value" => Expected::Colour(node.colour()?),
        "rgba8" => Expected::Rgba8(node.array("four bytes", |byte| byte.whole_in(0, 255))?),
        "values" => Expected::Values(node.members()?),
        "equals" => Expected::Equals(other(node, kind, declared)?),
        "permutation_of" => Expected::Permutation(other(node, kind, declared)?),
        _ => Expected::Property(property(node)?),
    })
}

fn property(node: Node) -> Result<Property> {
    let number = |node: Node| node.number().and_then(|_| node.value());
    Ok(
        match (node.key, node.raw().as_bool(), node.raw().as_str()) {
            ("finite", Some(true), _) => Property::Finite,
            ("finite", ..) => return Err(node.wrong("true")),
            ("sorted", Some(true), _) | ("sorted", _, Some("ascending")) => {
                Property::Sorted { descending: false }
            }
            ("sorted", _, Some("descending")) => Property::Sorted { descending: true },
            ("sorted", ..) => return Err(node.wrong("true, \"ascending\" or \"descending\"")),
            ("sum", ..) if node.raw().is_array() => {
                Property::Sum(Value::List(node.one_or_many(number)?))
            }
            ("sum", ..) => Property::Sum(number(node)?),
            _ => Property::Range(node.array("[least, most]", number)?),
        },
    )
}

/// A resource's name, or a table that also says which part of it.
fn other(node: Node, kind: ResourceKind, declared: &Declared) -> Result<Other> {
    let Ok(table) = node.table() else {
        return Ok(Other::new(&declared.name(node, Some(kind))?));
    };
    let keys = match kind {
        ResourceKind::Image => keys::OTHER_IMAGE,
        ResourceKind::Buffer => keys::OTHER_BUFFER,
    };
    let what = format!("`{}`", node.key);
    table.only(&what, keys)?;
    Ok(Other {
        resource: declared.name(table.require(keys[0], &what)?, Some(kind))?,
        member: table.read("member", Node::text)?.map(String::from),
        level: table.read("level", Node::index)?,
        layer: table.read("layer", Node::index)?,
    })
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
    table.only("a tolerance", keys::TOLERANCE)?;
    let abs = table.read("abs", distance)?.unwrap_or(0.0);
    let rel = table.read("rel", distance)?.unwrap_or(0.0);
    let ulp = table.read("ulp", |node| node.whole_in(0, u64::MAX.into()))?;
    Ok(Tolerance::exact().abs(abs).rel(rel).ulp(ulp.unwrap_or(0)))
}
