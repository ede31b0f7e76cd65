//! A step that runs a shader.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use toml::de::DeValue;

use super::document::{Node, Table};
use super::resources::{Names, Sort};
use crate::model::image::padded;
use crate::model::{Binding, Dispatch, Extent, Result, Setting, Shader, Slot, Value, invalid};

pub const EXTENT_KEYS: &[&str] = &["over", "threads", "groups", "indirect"];
pub const KEYS: &[&str] = &[
    "shader",
    "defines",
    "include",
    "version",
    "local_size",
    "uniforms",
    "bind",
    "over",
    "threads",
    "groups",
    "indirect",
];

/// `shaders` makes equal shaders one, so that each is compiled once.
pub fn read(table: &Table, names: &Names, shaders: &mut HashSet<Arc<Shader>>) -> Result<Dispatch> {
    let shader = Arc::new(shader(table)?);
    let shader = shaders.get(&shader).cloned().unwrap_or(shader);
    shaders.insert(shader.clone());
    let extent_node = table
        .nodes
        .iter()
        .rfind(|node| EXTENT_KEYS.contains(&node.key));
    let bind = |layers: Vec<Node>| {
        Ok((
            Slot::Name(layers[0].key.to_owned()),
            binding(&layers, names)?,
        ))
    };
    Ok(Dispatch {
        shader,
        uniforms: entries(table, "uniforms")?
            .iter()
            .map(|layers| setting(layers))
            .collect::<Result<_>>()?,
        bindings: entries(table, "bind")?
            .into_iter()
            .map(bind)
            .collect::<Result<_>>()?,
        extent: extent_node
            .map(|node| extent(*node, names))
            .transpose()?
            .unwrap_or_default(),
        variable_size: None,
    })
}

/// Groups items by name, in the order in which the names first appear.
fn by_name<'a, T>(items: impl IntoIterator<Item = (&'a str, T)>) -> Vec<Vec<T>> {
    let (mut groups, mut positions) = (Vec::<Vec<T>>::new(), HashMap::new());
    for (name, item) in items {
        let position = *positions.entry(name).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(item);
    }
    groups
}

/// For each entry of the table under `key`: the step's own value, then those that `each` lays over it.
fn entries<'a>(table: &Table<'a>, key: &str) -> Result<Vec<Vec<Node<'a>>>> {
    let tables = table
        .all(key)
        .map(Node::table)
        .collect::<Result<Vec<_>>>()?;
    Ok(by_name(
        tables
            .into_iter()
            .flat_map(|table| table.nodes)
            .map(|node| (node.key, node)),
    ))
}

fn setting(layers: &[Node]) -> Result<Setting> {
    let value = layers[1..]
        .iter()
        .try_fold(layers[0].value()?, |below, above| {
            above.value().map(|above| merged(&below, &above))
        })?;
    Ok(Setting {
        name: layers[0].key.to_owned(),
        value,
        place: layers.last().map(|node| node.place()),
    })
}

fn merged(below: &Value, above: &Value) -> Value {
    let (Value::Table(below), Value::Table(above)) = (below, above) else {
        return above.clone();
    };
    let members = by_name(below.iter().chain(above).map(|member| (&*member.0, member)));
    let merge = |layers: &Vec<&(String, Value)>| match layers[..] {
        [(name, below), (_, above)] => (name.clone(), merged(below, above)),
        _ => layers[0].clone(),
    };
    Value::Table(members.iter().map(merge).collect())
}

fn binding(layers: &[Node], names: &Names) -> Result<Binding> {
    let top = layers[layers.len() - 1];
    let mut binding = Binding::new(top.key);
    for &layer in layers {
        if layer.raw().is_str() {
            binding = Binding::new(&names.find(layer, None)?.0);
            continue;
        }
        let table = layer
            .table()
            .map_err(|_| layer.wrong("a resource's name, or a table"))?;
        table.only(
            "a binding",
            &[
                "image", "level", "layer", "format", "buffer", "offset", "size",
            ],
        )?;
        if let Some(node) = table.at_most_one(&["image", "buffer"])? {
            binding.resource = names.find(node, Sort::of_key(node.key))?.0;
        }
        match names
            .sort(&binding.resource, None)
            .map_err(|error| layer.locate(error))?
        {
            Sort::Image => table.only(
                "the binding of an image",
                &["image", "level", "layer", "format"],
            )?,
            Sort::Buffer => table.only("the binding of a buffer", &["buffer", "offset", "size"])?,
        }
        binding.level = table.read("level", Node::index)?.unwrap_or(binding.level);
        binding.layer = table.read("layer", Node::index)?.or(binding.layer);
        binding.format = table.read("format", Node::named)?.or(binding.format);
        binding.offset = table.read("offset", Node::index)?.unwrap_or(binding.offset);
        binding.size = table.read("size", Node::count)?.or(binding.size);
    }
    Ok(Binding {
        place: Some(top.place()),
        ..binding
    })
}

fn extent(node: Node, names: &Names) -> Result<Extent> {
    Ok(match node.key {
        "over" => Extent::Over(names.find(node, None)?.0),
        "threads" => Extent::Threads(padded(&node.axes(Node::count)?)),
        "groups" => Extent::Groups(padded(&node.axes(Node::count)?)),
        _ if node.raw().is_table() => {
            let table = node.table()?;
            table.only("`indirect`", &["buffer", "offset"])?;
            let (buffer, _) =
                names.find(table.require("buffer", "`indirect`")?, Some(Sort::Buffer))?;
            Extent::Indirect {
                buffer,
                offset: table.read("offset", Node::index)?.unwrap_or(0),
            }
        }
        _ => Extent::Indirect {
            buffer: names.find(node, Some(Sort::Buffer))?.0,
            offset: 0,
        },
    })
}

fn shader(table: &Table) -> Result<Shader> {
    let is_auto = |node: Node| match node.raw().as_str() {
        Some("auto") => Ok(true),
        _ => Err(node.wrong("\"auto\" (any other size belongs in the shader)")),
    };
    let all_defines = table
        .all("defines")
        .map(defines)
        .collect::<Result<Vec<_>>>()?
        .concat();
    let last_defines = by_name(all_defines.iter().map(|define| (&*define.0, define)));
    Ok(Shader {
        defines: last_defines
            .iter()
            .filter_map(|layers| layers.last().copied().cloned())
            .collect(),
        include: table
            .read("include", |node| node.each(Node::path))?
            .unwrap_or_default(),
        version: table.read("version", version)?,
        auto_local_size: table.read("local_size", is_auto)?.unwrap_or(false),
        ..Shader::file(table.require("shader", "the step")?.path()?)
    })
}

fn version(node: Node) -> Result<String> {
    let text = match node.raw().as_str() {
        Some(text) => text.trim().to_owned(),
        None => node.number().map(|number| {
            if number < 10.0 {
                (number * 100.0).round()
            } else {
                number
            }
            .to_string()
        })?,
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

fn defines(node: Node) -> Result<Vec<(String, String)>> {
    let checked = |node: Node, name: &str, value: &str| {
        if !is_identifier(name.split_once('(').map_or(name, |(name, _)| name)) {
            return Err(node.locate(invalid!("`{name}` is not a name that a macro can have")));
        }
        if name.contains(['\n', '\r']) || value.contains(['\n', '\r']) {
            return Err(node.locate(invalid!("the value of `{name}` must be one line")));
        }
        Ok((name.to_owned(), value.to_owned()))
    };
    if !node.raw().is_table() {
        return node.each(|item| {
            let (name, value) = item.text()?.split_once('=').unwrap_or((item.text()?, "1"));
            checked(item, name.trim(), value.trim())
        });
    }
    let entry = |node: Node| {
        let value = match node.raw() {
            DeValue::String(text) => text.to_string(),
            DeValue::Boolean(flag) => u8::from(*flag).to_string(),
            DeValue::Integer(_) => node.value()?.to_string(),
            DeValue::Float(_) => format!("{:?}", node.number()?),
            _ => return Err(node.wrong("a number, a boolean, or GLSL in a string")),
        };
        checked(node, node.key, &value)
    };
    node.table()?.nodes.into_iter().map(entry).collect()
}
