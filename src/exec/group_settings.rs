//! Checks the uniforms and bindings that a group's `each` hands to every shader inside it.
//!
//! A shader that lacks such a name passes it over. A name that all of them lack is a mistake.

use std::collections::{BTreeMap, BTreeSet};

use super::prepare::PreparedDispatch;
use crate::model::interface::root_of;
use crate::model::words::suggestion;
use crate::model::{Place, Result, Slot, Variable, invalid};

/// A name at its place in the case, and what it should be the name of.
type Given<'a> = (&'a Option<Place>, &'a str, &'static str);

pub fn check(dispatches: &[&PreparedDispatch]) -> Result<()> {
    // Each with the names that the shaders which were given it have.
    let mut all: BTreeMap<Given, BTreeSet<&str>> = BTreeMap::new();
    for prepared in dispatches {
        let interface = &prepared.built.interface;
        for setting in prepared
            .dispatch
            .uniforms
            .iter()
            .filter(|setting| setting.from_group)
        {
            let known = all
                .entry((&setting.place, root_of(&setting.name), "uniform"))
                .or_default();
            known.extend(
                interface
                    .uniforms
                    .iter()
                    .map(|uniform| uniform.name.as_str()),
            );
        }
        for (slot, binding) in &prepared.dispatch.bindings {
            if let (Slot::Name(name), true) = (slot, binding.from_group) {
                let known = all
                    .entry((&binding.place, name, "image, sampler or block"))
                    .or_default();
                let names = interface.variables.iter().flat_map(Variable::names);
                known.extend(names.map(String::as_str));
            }
        }
    }
    for ((place, name, what), known) in all {
        if !known.contains(name) {
            let nearest = suggestion(name, known);
            return Err(invalid!("the group's shaders have no {what} `{name}`{nearest}").at(place));
        }
    }
    Ok(())
}
