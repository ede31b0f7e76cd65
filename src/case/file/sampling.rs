//! Reads the state that a sampler obeys, from an image's keys or from a binding's `sampler`.

use super::document::{Node, Table};
use crate::model::format::complete;
use crate::model::{Filter, Result, Sampling, Wrap};

pub fn read(table: &Table) -> Result<Sampling> {
    changed(Sampling::default(), table)
}

/// `old`, with each key that the table has.
pub fn changed(old: Sampling, table: &Table) -> Result<Sampling> {
    let lod = |node: Node| node.array("[least, greatest]", finite);
    Ok(Sampling {
        filter: table.read("filter", Node::named)?.or(old.filter),
        mag_filter: table.read("mag_filter", mag_filter)?.or(old.mag_filter),
        wrap: table.read("wrap", wrap)?.unwrap_or(old.wrap),
        border: table.read("border", border)?.unwrap_or(old.border),
        compare: table.read("compare", Node::named)?.or(old.compare),
        lod: table.read("lod", lod)?.unwrap_or(old.lod),
        lod_bias: table.read("lod_bias", finite)?.unwrap_or(old.lod_bias),
        anisotropy: table
            .read("anisotropy", anisotropy)?
            .unwrap_or(old.anisotropy),
        seamless: table.read("seamless", Node::flag)?.unwrap_or(old.seamless),
        swizzle: table.read("swizzle", Node::named)?.unwrap_or(old.swizzle),
    })
}

fn mag_filter(node: Node) -> Result<Filter> {
    match node.named() {
        Ok(filter @ (Filter::Nearest | Filter::Linear)) => Ok(filter),
        _ => Err(node.wrong("\"nearest\" or \"linear\"")),
    }
}

/// The last mode given serves for the axes after it.
fn wrap(node: Node) -> Result<[Wrap; 3]> {
    match node.one_or_many(Node::named)?[..] {
        [s] => Ok([s; 3]),
        [s, t] => Ok([s, t, t]),
        [s, t, r] => Ok([s, t, r]),
        _ => Err(node.wrong("one mode, or one for each axis")),
    }
}

fn border(node: Node) -> Result<[f32; 4]> {
    let colour = node.colour()?.colour().unwrap_or_default();
    Ok(complete(&colour).map(|channel| channel as f32))
}

fn finite(node: Node) -> Result<f32> {
    match node.number()? as f32 {
        number if number.is_nan() => Err(node.wrong("a number")),
        number => Ok(number.clamp(f32::MIN, f32::MAX)),
    }
}

fn anisotropy(node: Node) -> Result<f32> {
    match finite(node)? {
        degree @ 1.0.. => Ok(degree),
        _ => Err(node.wrong("a number from 1 up")),
    }
}
