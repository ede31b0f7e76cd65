//! What a run keeps for recordings and the preview: each resource, and the values of uniforms.

use std::cell::Cell;

use super::prepare::PreparedDispatch;
use super::programs::Built;
use super::queue::Queue;
use super::resources::Resources;
use crate::device::{ResourceId, Workspace};
use crate::glsl::constant;
use crate::model::{
    Case, Expect, Expected, Layout, Leaf, Outcome, Output, Property, Result, Trace, TracedImage,
    Uniform, Value,
};
use crate::plan::views::Facts;

/// Reads back each level of a resource, and keeps it with the way that the case compares it.
pub fn keep(
    name: &str,
    case: &Case,
    queue: &mut Queue,
    resources: &mut Resources,
    outcome: &mut Outcome,
) -> Result<()> {
    let id = resources.id(name)?;
    outcome.origin = case.rules.origin;
    let mut levels = 1;
    if let Facts::Image { shape, .. } = *resources.facts(id) {
        levels = shape.levels;
        if let Some(trace) = &mut outcome.trace {
            trace.images.extend(take_trace(name, id, resources));
        }
    }
    for level in 0..levels {
        let compares_it = |expect: &&Expect| expect.resource == name && expect.level == level;
        let all: Vec<&Expect> = case.expectations().filter(compares_it).collect();
        let own: Vec<&Expect> = all
            .iter()
            .copied()
            .filter(|it| it.compares_values())
            .collect();
        let any = |test: fn(&Expected) -> bool| all.iter().any(|it| test(&it.expected));
        let is_shuffled = any(|it| matches!(it, Expected::Permutation(_)))
            && !any(|it| matches!(it, Expected::Property(Property::Sorted { .. })));
        outcome.outputs.push(Output {
            contents: queue.read_back(id, resources.facts(id), level)?,
            name: name.to_owned(),
            level,
            changed: resources.made(id).changed,
            tolerance: own.iter().rev().find_map(|expect| expect.tolerance),
            max_pixels: own
                .iter()
                .map(|expect| expect.max_pixels)
                .max()
                .unwrap_or(0),
            any_order: is_shuffled || own.iter().any(|expect| expect.any_order),
            origin: case.rules.origin,
        });
    }
    Ok(())
}

/// Who stored each texel of an image and which are unwritten, if either is known.
fn take_trace(name: &str, id: ResourceId, resources: &mut Resources) -> Option<TracedImage> {
    let (written, traced) = (
        resources.written[id].clone(),
        resources.made_mut(id).traced.take(),
    );
    if written.is_none() && traced.is_none() {
        return None;
    }
    let mut traced = traced.unwrap_or_default();
    if traced.stores.is_empty() {
        traced.texels.clear();
    }
    Some(TracedImage {
        name: name.to_owned(),
        written,
        ..traced
    })
}

/// Lists each active uniform for the preview, with the value that its first dispatch gives it.
pub fn note_uniforms(prepared: &PreparedDispatch, workspace: &dyn Workspace, trace: &mut Trace) {
    let bits_of = |path: &str, leaf: &Leaf| {
        let set = prepared.uniforms.iter().rfind(|set| set.name == path);
        match (set, &prepared.built.program) {
            (Some(set), _) => set.bits.clone(),
            (None, Ok(program)) => workspace.initial_value(*program, path, leaf.ty),
            (None, Err(_)) => Vec::new(),
        }
    };
    for uniform in &prepared.built.interface.uniforms {
        let is_new = trace
            .uniforms
            .iter()
            .all(|(name, ..)| *name != uniform.name);
        if uniform.active && is_new {
            let value = assemble(&uniform.name, &uniform.layout, &bits_of);
            trace
                .uniforms
                .push((uniform.name.clone(), uniform.layout.clone(), value));
        }
    }
}

/// What each initialiser gives its uniform. The source comes first, since a driver forgets the
/// parts that no result depends on.
pub fn initial_values(built: &Built, workspace: &dyn Workspace) -> Vec<(String, Value)> {
    let value_of = |uniform: &Uniform| {
        let module = built.glsl.tree.as_ref().ok().map(|(module, _)| module);
        let numbers = module.and_then(|module| constant::initialiser_of(module, &uniform.name));
        let taken = Cell::new(0);
        let bits_of = |path: &str, leaf: &Leaf| match (&numbers, &built.program) {
            (Some(numbers), _) => {
                let start = taken.replace(taken.get() + leaf.ty.components());
                let own = numbers.iter().skip(start).take(leaf.ty.components());
                own.map(|number| number.bits()).collect()
            }
            (None, Ok(program)) => workspace.initial_value(*program, path, leaf.ty),
            (None, Err(_)) => Vec::new(),
        };
        (
            uniform.name.clone(),
            assemble(&uniform.name, &uniform.layout, &bits_of),
        )
    };
    let uniforms = built.interface.uniforms.iter();
    uniforms
        .filter(|uniform| uniform.has_initialiser)
        .map(value_of)
        .collect()
}

/// A uniform's whole value, from the bits of each scalar, vector and matrix in it.
fn assemble(path: &str, layout: &Layout, bits_of: &impl Fn(&str, &Leaf) -> Vec<u64>) -> Value {
    match layout {
        Layout::Leaf(leaf) => {
            let mut bytes = vec![0; layout.end()];
            for (offset, bits) in leaf.offsets().zip(bits_of(path, leaf)) {
                leaf.ty.scalar.write(&mut bytes, offset, bits);
            }
            layout.unpack(&bytes, 0)
        }
        Layout::Array { element, len, .. } => (0..len.unwrap_or(0))
            .map(|index| assemble(&format!("{path}[{index}]"), element, bits_of))
            .collect(),
        Layout::Struct(fields) => Value::table(fields.iter().map(|field| {
            let path = format!("{path}.{}", field.name);
            (&*field.name, assemble(&path, &field.layout, bits_of))
        })),
    }
}
