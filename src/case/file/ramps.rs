//! Reads `ramp` and `grid`, which give an image or a buffer evenly spaced numbers.

use super::document::{Node, Table};
use super::keys;
use crate::model::words::choose;
use crate::model::{Course, Ramp, Result};

/// `node` is under one of [`keys::RAMPS`].
pub fn of_image(node: Node) -> Result<Ramp> {
    let is_grid = node.key == "grid";
    let Ok(table) = node.table() else {
        return if is_grid {
            plain(node, "true, or a table").map(|it| it.on_grid(&[]))
        } else {
            short(node)
        };
    };
    if is_grid {
        return Ok(spacing(&table, "the grid of an image", &[])?.on_grid(&[]));
    }
    let axis = |node: Node| {
        choose("axis", node.text()?, &[("x", 0), ("y", 1), ("z", 2)]).map_err(|it| node.locate(it))
    };
    let ramp = spacing(&table, "the ramp of an image", keys::IMAGE_RAMP)?;
    Ok(ramp.along(table.read("along", axis)?.unwrap_or(0)))
}

/// Each of [`keys::RAMPS`] holds one, or a list of tables for several members.
pub fn of_buffer(buffer: &Table) -> Result<Vec<Ramp>> {
    let mut ramps = Vec::new();
    for &node in buffer
        .nodes
        .iter()
        .filter(|node| keys::RAMPS.contains(&node.key))
    {
        let first = node.raw().as_array().and_then(|items| items.first());
        if first.is_some_and(|first| first.get_ref().is_table()) {
            ramps.extend(node.one_or_many(of_member)?);
        } else {
            ramps.push(of_member(node)?);
        }
    }
    Ok(ramps)
}

fn of_member(node: Node) -> Result<Ramp> {
    let sides = |node: Node| node.axes(Node::count);
    let (table, mut ramp) = match (node.key, node.table()) {
        ("grid", Err(_)) => return Ok(Ramp::new().on_grid(&sides(node)?)),
        (_, Err(_)) => return short(node),
        ("grid", Ok(table)) => {
            let ramp = spacing(&table, "the grid of a buffer", keys::BUFFER_GRID)?;
            let course = Course::Grid(sides(table.require("size", "the grid of a buffer")?)?);
            (table, Ramp { course, ..ramp })
        }
        (_, Ok(table)) => (
            table.clone(),
            spacing(&table, "the ramp of a buffer", keys::BUFFER_RAMP)?,
        ),
    };
    ramp.member = table.read("member", Node::text)?.map(String::from);
    Ok(ramp)
}

/// `true`, or `[from, to]`.
fn short(node: Node) -> Result<Ramp> {
    const FORM: &str = "true, [from, to], or a table such as { from = 1, step = 2 }";
    if !node.raw().is_array() {
        return plain(node, FORM);
    }
    let [from, to] = node.array(FORM, Node::value)?;
    Ok(Ramp::new().from(from).to(to))
}

fn plain(node: Node, form: &str) -> Result<Ramp> {
    match node.raw().as_bool() {
        Some(true) => Ok(Ramp::new()),
        _ => Err(node.wrong(form)),
    }
}

fn spacing(table: &Table, what: &str, other_keys: &[&str]) -> Result<Ramp> {
    table.only(what, &[keys::SPACING, other_keys].concat())?;
    table.at_most_one(&["to", "step"])?;
    Ok(Ramp {
        from: table.read("from", Node::value)?,
        to: table.read("to", Node::value)?,
        step: table.read("step", Node::value)?,
        ..Ramp::new()
    })
}
