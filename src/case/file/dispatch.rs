//! Reads a step that runs a shader: its uniforms, its bindings and how much it dispatches.
//!
//! The step's table may hold a key several times: what it inherits, its own value, and the
//! overrides of `each`. `uniforms` and `bind` merge those name by name. Elsewhere the last wins.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::declared::{Declared, ResourceKind};
use super::document::{Node, Table};
use super::inherited::Inherited;
use super::keys;
use super::{sampling, shader};
use crate::model::image::padded;
use crate::model::sampled_format::image_format;
use crate::model::{Binding, Dispatch, Extent, Result, Setting, Shader, Slot, TextureView, Value};

/// `own` is the step without what groups hand down to it, and `table` the step with that.
/// `shaders` holds those read so far. Equal ones are shared, so that each is compiled once.
pub fn read(
    table: &Table,
    own: &Table,
    inherited: &Inherited,
    declared: &Declared,
    shaders: &mut HashSet<Arc<Shader>>,
) -> Result<Dispatch> {
    let shader = Arc::new(shader::read(table, inherited.defaults_of("include"))?);
    let shader = shaders.get(&shader).cloned().unwrap_or(shader);
    shaders.insert(shader.clone());

    let mut uniforms = Vec::new();
    let own_names = names(own, "uniforms");
    for entry in entries(table, "uniforms", inherited)? {
        uniforms.push(setting(&entry, !own_names.contains(entry.name()))?);
    }
    let mut bindings = Vec::new();
    let own_names = names(own, "bind");
    for entry in entries(table, "bind", inherited)? {
        let mut binding = binding(&entry, declared)?;
        binding.from_group = !own_names.contains(entry.name());
        bindings.push((Slot::Name(entry.name().to_owned()), binding));
    }
    let extent = match table
        .nodes
        .iter()
        .rfind(|node| keys::EXTENTS.contains(&node.key))
    {
        Some(node) => extent(*node, declared)?,
        None => Extent::Inferred,
    };
    Ok(Dispatch {
        shader,
        uniforms,
        bindings,
        extent,
        variable_size: table.read("group_size", counts)?,
        shared_names: inherited.shared_names()?,
    })
}

/// Every value that is given for one name in `uniforms` or `bind`, in order. Never empty.
struct Entry<'a> {
    values: Vec<Node<'a>>,
    /// How many tables of defaults come before its last value.
    depth: usize,
}

impl<'a> Entry<'a> {
    fn name(&self) -> &'a str {
        self.values[0].key
    }

    fn last(&self) -> Node<'a> {
        self.values[self.values.len() - 1]
    }
}

/// The entries of all the tables under `key`, in the order in which their names first appear.
/// Defaults come first, so that one for `lights[1]` does not undo a step's own `lights`.
fn entries<'a>(table: &Table<'a>, key: &str, inherited: &Inherited) -> Result<Vec<Entry<'a>>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut positions = HashMap::new();
    for (index, given) in table.all(key).enumerate() {
        let depth = index.min(inherited.defaults_of(key));
        for node in given.table()?.nodes {
            let position = *positions.entry(node.key).or_insert(entries.len());
            if position == entries.len() {
                entries.push(Entry {
                    values: Vec::new(),
                    depth,
                });
            }
            entries[position].values.push(node);
            entries[position].depth = depth;
        }
    }
    entries.sort_by_key(|entry| entry.depth);
    Ok(entries)
}

/// The names in all the tables under `key`.
fn names<'a>(table: &Table<'a>, key: &str) -> HashSet<&'a str> {
    let tables = table.all(key).filter_map(|node| node.raw().as_table());
    let keys = tables.flat_map(|table| table.keys());
    keys.map(|name| &**name.get_ref()).collect()
}

fn setting(entry: &Entry, from_group: bool) -> Result<Setting> {
    let mut value = entry.values[0].value()?;
    for later in &entry.values[1..] {
        merge(&mut value, later.value()?);
    }
    Ok(Setting {
        name: entry.name().to_owned(),
        value,
        place: Some(entry.last().place()),
        from_group,
    })
}

/// Structs merge member by member. Any other value replaces the earlier one.
fn merge(earlier: &mut Value, later: Value) {
    match (earlier, later) {
        (Value::Table(members), Value::Table(overrides)) => {
            let names = members.iter().map(|(name, _)| name.clone());
            let positions: HashMap<String, usize> = names.zip(0..).collect();
            for (name, value) in overrides {
                match positions.get(&name) {
                    Some(&position) => merge(&mut members[position].1, value),
                    None => members.push((name, value)),
                }
            }
        }
        (earlier, later) => *earlier = later,
    }
}

/// A resource's name starts the binding afresh, and a table changes only the keys that it has.
fn binding(entry: &Entry, declared: &Declared) -> Result<Binding> {
    let mut binding = Binding::new(entry.name());
    for &node in &entry.values {
        if node.raw().is_str() {
            binding = Binding::new(&declared.name(node, None)?);
        } else {
            change_binding(&mut binding, node, declared)?;
        }
    }
    binding.place = Some(entry.last().place());
    Ok(binding)
}

fn change_binding(binding: &mut Binding, node: Node, declared: &Declared) -> Result<()> {
    let table = node
        .table()
        .map_err(|_| node.wrong("a resource's name, or a table"))?;
    table.only(
        "a binding",
        &[keys::IMAGE_BINDING, keys::BUFFER_BINDING].concat(),
    )?;
    if let Some(named) = table.at_most_one(&["image", "buffer"])? {
        binding.resource = declared.name(named, ResourceKind::of_key(named.key))?;
    }
    let kind = declared.kind(&binding.resource, None);
    match kind.map_err(|error| node.locate(error))? {
        ResourceKind::Image => table.only("the binding of an image", keys::IMAGE_BINDING)?,
        ResourceKind::Buffer => table.only("the binding of a buffer", keys::BUFFER_BINDING)?,
    }
    binding.level = table.read("level", Node::index)?.unwrap_or(binding.level);
    binding.layer = table.read("layer", Node::index)?.or(binding.layer);
    let format = |node: Node| image_format(node.text()?).map_err(|error| node.locate(error));
    binding.format = table.read("format", format)?.or(binding.format);
    binding.swizzle = table.read("swizzle", Node::named)?.or(binding.swizzle);
    if let Some(node) = table.get("view") {
        binding.view = Some(changed_view(
            binding.view.unwrap_or_default(),
            &node.table()?,
        )?);
    }
    if let Some(node) = table.get("sampler") {
        let sampler = node.table()?;
        sampler.only("a sampler", keys::SAMPLER)?;
        binding.sampler = Some(sampling::changed(
            binding.sampler.unwrap_or_default(),
            &sampler,
        )?);
    }
    binding.offset = table.read("offset", Node::index)?.unwrap_or(binding.offset);
    binding.size = table.read("size", Node::count)?.or(binding.size);
    Ok(())
}

fn changed_view(view: TextureView, table: &Table) -> Result<TextureView> {
    table.only("a view", keys::VIEW)?;
    Ok(TextureView {
        kind: table.read("kind", Node::named)?.or(view.kind),
        format: table.read("format", Node::named)?.or(view.format),
        level: table.read("level", Node::index)?.unwrap_or(view.level),
        levels: table.read("levels", Node::count)?.or(view.levels),
        layer: table.read("layer", Node::index)?.unwrap_or(view.layer),
        layers: table.read("layers", Node::count)?.or(view.layers),
    })
}

fn counts(node: Node) -> Result<[u32; 3]> {
    Ok(padded(&node.axes(Node::count)?))
}

fn extent(node: Node, declared: &Declared) -> Result<Extent> {
    match node.key {
        "over" => declared.name(node, None).map(Extent::Over),
        "threads" => counts(node).map(Extent::Threads),
        "groups" => counts(node).map(Extent::Groups),
        _ => indirect(node, declared),
    }
}

fn indirect(node: Node, declared: &Declared) -> Result<Extent> {
    let mut buffer = node;
    let mut offset = None;
    if node.raw().is_table() {
        let table = node.table()?;
        table.only("`indirect`", keys::INDIRECT)?;
        buffer = table.require("buffer", "`indirect`")?;
        offset = table.read("offset", Node::index)?;
    }
    Ok(Extent::Indirect {
        buffer: declared.name(buffer, Some(ResourceKind::Buffer))?,
        offset: offset.unwrap_or(0),
    })
}
