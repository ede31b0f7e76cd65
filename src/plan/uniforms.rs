//! Checks a dispatch's uniforms against the program's, and gives them their types.

use super::bindings::opaque_named;
use crate::model::interface::root_of;
use crate::model::words::suggestion;
use crate::model::{
    Code, Dispatch, Error, Finding, Interface, Layout, Result, Setting, Uniform, UniformValue,
    invalid,
};

/// One value for each scalar, vector and matrix that the dispatch sets. With `lenient`, as for
/// piglit, an image or a sampler may be set too, which chooses its unit.
pub fn values(
    interface: &Interface,
    dispatch: &Dispatch,
    lenient: bool,
) -> Result<Vec<UniformValue>> {
    let mut values = Vec::new();
    for Setting {
        name,
        value,
        place,
        from_group,
    } in &dispatch.uniforms
    {
        if *from_group && uniform_at(interface, name).is_none() {
            continue;
        }
        let Some(layout) = layout_at(interface, name) else {
            let variable = opaque_named(interface, name);
            if lenient && variable.is_some_and(|variable| variable.role.texture().is_some()) {
                continue;
            }
            return Err(no_such_uniform(interface, dispatch, name).at(place));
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

/// The uniform that a path such as `lights[1].colour` starts with.
fn uniform_at<'a>(interface: &'a Interface, path: &str) -> Option<&'a Uniform> {
    let mut uniforms = interface.uniforms.iter();
    uniforms.find(|uniform| uniform.name == root_of(path))
}

/// The part of a uniform that a path leads to.
fn layout_at<'a>(interface: &'a Interface, path: &str) -> Option<&'a Layout> {
    let uniform = uniform_at(interface, path)?;
    let (_, layout) = uniform.layout.resolve(&path[uniform.name.len()..])?;
    Some(layout)
}

fn no_such_uniform(interface: &Interface, dispatch: &Dispatch, path: &str) -> Error {
    if let Some(variable) = opaque_named(interface, path) {
        let (role, name) = (variable.role.describe(), &variable.name);
        return invalid!(
            "`{path}` belongs to the {role} `{name}`, which takes a resource, not a uniform's value"
        );
    }
    if let Some(Uniform { name, layout, .. }) = uniform_at(interface, path) {
        let ty = layout.type_name();
        return invalid!("the uniform `{name}` is {ty}, and has no part `{path}`");
    }
    let near = suggestion(path, interface.uniforms.iter().map(|uniform| &uniform.name));
    let shader = dispatch.shader.name().display();
    invalid!("{shader} has no uniform `{path}`{near}")
}

/// A note for each uniform that is set in vain. A group sets its own for all its shaders alike.
pub fn inactive(interface: &Interface, dispatch: &Dispatch) -> Vec<String> {
    let own = dispatch
        .uniforms
        .iter()
        .filter(|setting| !setting.from_group);
    let set = own.filter_map(|setting| uniform_at(interface, &setting.name));
    let note = |uniform: &Uniform| {
        format!(
            "the uniform `{}` is set, but is not active in {}: the compiler found that no result \
             depends on it",
            uniform.name,
            dispatch.shader.name().display()
        )
    };
    set.filter(|uniform| !uniform.active).map(note).collect()
}

/// `unset-uniform`, for each that the dispatch leaves out.
pub fn unset(interface: &Interface, dispatch: &Dispatch) -> Vec<Finding> {
    left_at_zero(interface, dispatch)
        .into_iter()
        .map(unset_finding)
        .collect()
}

/// The uniforms that matter, and that the dispatch leaves out.
pub fn left_at_zero<'a>(interface: &'a Interface, dispatch: &Dispatch) -> Vec<&'a Uniform> {
    let is_set = |name: &str| {
        dispatch
            .uniforms
            .iter()
            .any(|setting| root_of(&setting.name) == name)
    };
    without_value(interface, is_set).collect()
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
