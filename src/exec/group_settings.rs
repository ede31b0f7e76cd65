//! Checks the uniforms and bindings that a group, or the whole case, hands to every shader inside.
//!
//! A shader that lacks such a name passes it over. A name that all of them lack is a mistake.

use std::collections::{BTreeMap, BTreeSet};

use super::prepare::PreparedDispatch;
use crate::model::interface::root_of;
use crate::model::words::suggestion;
use crate::model::{Error, Interface, Result, SharedName, Variable, invalid};
use crate::plan::bindings::opaque_named;

pub fn check(dispatches: &[&PreparedDispatch]) -> Result<()> {
    // Each with the shaders that were given it.
    let mut all: BTreeMap<&SharedName, Vec<&Interface>> = BTreeMap::new();
    for prepared in dispatches {
        for shared in &prepared.dispatch.shared_names {
            all.entry(shared)
                .or_default()
                .push(&prepared.built.interface);
        }
    }
    for (shared, shaders) in all {
        let known: BTreeSet<&str> = shaders.iter().flat_map(|it| names_in(it, shared)).collect();
        let name = if shared.is_uniform {
            root_of(&shared.name)
        } else {
            &shared.name
        };
        if !known.contains(name) {
            return Err(refusal(shared, &shaders, known).at(&shared.place));
        }
    }
    Ok(())
}

/// The names of that kind which a shader has.
fn names_in<'a>(interface: &'a Interface, shared: &SharedName) -> Vec<&'a str> {
    if shared.is_uniform {
        interface
            .uniforms
            .iter()
            .map(|uniform| &*uniform.name)
            .collect()
    } else {
        interface
            .variables
            .iter()
            .flat_map(Variable::names)
            .map(String::as_str)
            .collect()
    }
}

fn refusal(shared: &SharedName, shaders: &[&Interface], known: BTreeSet<&str>) -> Error {
    let name = &shared.name;
    let what = if shared.is_uniform {
        "uniform"
    } else {
        "image, sampler or block"
    };
    let ending = match shaders
        .iter()
        .find_map(|interface| opaque_named(interface, name))
    {
        Some(owner) if shared.is_uniform => format!(
            "; it belongs to the {} `{}`, which takes a resource",
            owner.role.describe(),
            owner.name
        ),
        _ => suggestion(name, known),
    };
    invalid!("the shaders that this is given to have no {what} `{name}`{ending}")
}
