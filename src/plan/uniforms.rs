//! Checks a dispatch's uniforms against the program's, and gives them their types.

use super::bindings::opaque_named;
use crate::model::interface::root_of;
use crate::model::words::suggestion;
use crate::model::{
    Code, Dispatch, Finding, Interface, Result, Setting, Uniform, UniformValue, invalid,
};

pub fn values(
    interface: &Interface,
    dispatch: &Dispatch,
    lenient: bool,
) -> Result<Vec<UniformValue>> {
    let mut values = Vec::new();
    for Setting { name, value, place } in &dispatch.uniforms {
        let uniform = interface
            .uniforms
            .iter()
            .find(|uniform| uniform.name == root_of(name));
        let Some((_, layout)) =
            uniform.and_then(|uniform| uniform.layout.resolve(&name[uniform.name.len()..]))
        else {
            let error = match (opaque_named(interface, name), uniform) {
                (Some(variable), _) if lenient && variable.role.texture().is_some() => continue,
                (Some(variable), _) => {
                    invalid!(
                        "`{name}` belongs to the {} `{}`, which takes a resource, not a uniform's value",
                        variable.role.describe(),
                        variable.name
                    )
                }
                (None, Some(uniform)) => invalid!(
                    "the uniform `{}` is {}, and has no part `{name}`",
                    uniform.name,
                    uniform.layout.type_name()
                ),
                (None, None) => {
                    let near =
                        suggestion(name, interface.uniforms.iter().map(|uniform| &uniform.name));
                    invalid!(
                        "{} has no uniform `{name}`{near}",
                        dispatch.shader.name().display()
                    )
                }
            };
            return Err(error.at(place));
        };
        let placed = layout.place(name, value, &mut |placed| {
            values.push(UniformValue {
                name: placed.path.to_owned(),
                ty: placed.leaf.ty,
                bits: placed.bits.to_vec(),
            });
        });
        placed.map_err(|error| error.at(place))?;
    }
    Ok(values)
}

pub fn unset(interface: &Interface, dispatch: &Dispatch) -> Vec<Finding> {
    let is_set = |name: &str| {
        dispatch
            .uniforms
            .iter()
            .any(|setting| root_of(&setting.name) == name)
    };
    without_value(interface, is_set)
        .map(unset_finding)
        .collect()
}

/// The uniforms that matter and have no value. `is_set` tells whether any part of one was given.
pub fn without_value(
    interface: &Interface,
    is_set: impl Fn(&str) -> bool,
) -> impl Iterator<Item = &Uniform> {
    let uniforms = interface.uniforms.iter();
    uniforms.filter(move |it| it.active && !it.has_initialiser && !is_set(&it.name))
}

pub fn unset_finding(uniform: &Uniform) -> Finding {
    let name = &uniform.name;
    let message = format!("the uniform `{name}` was given no value, so it is zero");
    Finding::new(Code::UnsetUniform, message)
        .at(&uniform.place)
        .help(format!(
            "set it with `uniforms = {{ {name} = … }}` or `--uniform {name}=…`, or give it an \
             initialiser"
        ))
}
