//! Reads the keys of a step that say which shader it runs, and how that is preprocessed.

use std::collections::HashMap;
use std::path::PathBuf;

use toml::de::DeValue;

use super::document::{Node, Table};
use crate::model::image::padded;
use crate::model::{Result, Shader, Source, invalid};

/// The first `default_includes` values of `include` are those of the case and of groups.
pub fn read(table: &Table, default_includes: usize) -> Result<Shader> {
    let local_size = table.read("local_size", local_size)?;
    Ok(Shader {
        defines: merged_defines(table)?,
        include: folders(table, default_includes)?,
        version: table.read("version", version)?,
        auto_local_size: local_size == Some(None),
        local_size: local_size.flatten(),
        sources: sources(table.require("shader", "the step")?)?,
        ..Shader::default()
    })
}

/// Several files are compiled one by one, and linked into one program.
fn sources(node: Node) -> Result<Vec<Source>> {
    let sources = node.one_or_many(|file| file.path().map(Source::File))?;
    if sources.is_empty() {
        return Err(node.wrong("a file, or a list of files"));
    }
    Ok(sources)
}

/// The step's own folders are searched first, and then those of each group around it in turn.
fn folders(table: &Table, defaults: usize) -> Result<Vec<PathBuf>> {
    let all: Vec<Node> = table.all("include").collect();
    let (defaults, own) = all.split_at(defaults);
    let mut folders = Vec::new();
    for node in own.last().into_iter().chain(defaults.iter().rev()) {
        folders.extend(node.one_or_many(Node::path)?);
    }
    Ok(folders)
}

/// `None` for "auto".
fn local_size(node: Node) -> Result<Option<[u32; 3]>> {
    match node.raw().as_str() {
        Some("auto") => Ok(None),
        Some(_) => Err(node.wrong("\"auto\", or one to three numbers")),
        None => Ok(Some(padded(&node.axes(Node::count)?))),
    }
}

/// What follows `#version`. The number 4.5 stands for 450.
fn version(node: Node) -> Result<String> {
    let text = match node.raw().as_str() {
        Some(text) => text.trim().to_owned(),
        None => match node.number()? {
            dotted @ ..10.0 => (dotted * 100.0).round().to_string(),
            number => number.to_string(),
        },
    };
    let (number, profile) = text.split_once(' ').unwrap_or((&text, "core"));
    let is_valid = matches!(number.parse(), Ok(100..1000))
        && ["core", "compatibility", "es"].contains(&profile.trim());
    if is_valid {
        Ok(text)
    } else {
        Err(node.wrong("a GLSL version such as 450 or \"310 es\""))
    }
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A macro's name and value.
type Define = (String, String);

/// A macro that an entry of `each` defines again keeps its position, and takes the new value.
fn merged_defines(table: &Table) -> Result<Vec<Define>> {
    let mut merged: Vec<Define> = Vec::new();
    let mut positions = HashMap::new();
    for node in table.all("defines") {
        for (name, value) in defines(node)? {
            let position = *positions.entry(name.clone()).or_insert(merged.len());
            match merged.get_mut(position) {
                Some(earlier) => earlier.1 = value,
                None => merged.push((name, value)),
            }
        }
    }
    Ok(merged)
}

/// `{ N = 64 }` or `["N=64"]`.
fn defines(node: Node) -> Result<Vec<Define>> {
    if node.raw().is_table() {
        node.table()?.nodes.into_iter().map(table_define).collect()
    } else {
        node.one_or_many(listed_define)
    }
}

fn listed_define(node: Node) -> Result<Define> {
    let text = node.text()?;
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    checked_define(node, name.trim(), value.trim())
}

fn table_define(node: Node) -> Result<Define> {
    let value = match node.raw() {
        DeValue::String(text) => text.to_string(),
        DeValue::Boolean(flag) => u8::from(*flag).to_string(),
        DeValue::Integer(_) => node.value()?.to_string(),
        // `Debug` keeps the point of 1.0, without which GLSL would read an `int`.
        DeValue::Float(_) => format!("{:?}", node.number()?),
        _ => return Err(node.wrong("a number, a boolean, or GLSL in a string")),
    };
    checked_define(node, node.key, &value)
}

fn checked_define(node: Node, name: &str, value: &str) -> Result<Define> {
    let before_parameters = name.split_once('(').map_or(name, |(name, _)| name);
    if !is_identifier(before_parameters) {
        return Err(node.locate(invalid!("`{name}` is not a name that a macro can have")));
    }
    if name.contains(['\n', '\r']) || value.contains(['\n', '\r']) {
        return Err(node.locate(invalid!("the value of `{name}` must be one line")));
    }
    Ok((name.to_owned(), value.to_owned()))
}
