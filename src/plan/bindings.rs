//! Which resource each of a program's variables gets.
//!
//! A variable takes what `bind` gives it, or else the resource of its own name. Failing both, it
//! sees what another variable on its binding point sees, as it would in the application.

use crate::model::interface::root_of;
use crate::model::words::{near_match, suggestion};
use crate::model::{
    Binding, Code, Dispatch, Error, Finding, Interface, Level, Party, Result, Role, Slot, Variable,
    invalid,
};

/// One entry for each variable. `known` lists the resources' names. With `lenient`, as for piglit,
/// nothing is bound by its own name, and a variable may be left with nothing.
pub fn choose(
    interface: &Interface,
    dispatch: &Dispatch,
    known: &[&str],
    lenient: bool,
) -> Result<Vec<Option<Binding>>> {
    check_names(interface, dispatch, known)?;
    let bound_by_name = if lenient { &[] } else { known };
    let variables = &interface.variables;
    let own = variables
        .iter()
        .map(|variable| own_binding(variable, dispatch, bound_by_name));
    let own: Vec<Option<Binding>> = own.collect::<Result<_>>()?;

    let mut chosen = Vec::with_capacity(own.len());
    for (variable, binding) in variables.iter().zip(&own) {
        let mut neighbours = on_same_point(variable, variables, &own);
        if let Some(binding) = binding {
            check_agreement(variable, binding, neighbours)?;
            chosen.push(Some(binding.clone()));
        } else if let Some((_, shared)) = neighbours.next() {
            chosen.push(Some(shared.clone()));
        } else if lenient || !is_needed(variable) {
            chosen.push(None);
        } else {
            return Err(unbound(variable, known));
        }
    }
    Ok(chosen)
}

/// `shared-binding`, for each variable that an earlier one's `binding` qualifier makes an alias.
///
/// In a case, one resource for both says that this is meant. A shader with no case says nothing.
pub fn shared_points(interface: &Interface) -> Vec<Finding> {
    let used: Vec<&Variable> = interface
        .variables
        .iter()
        .filter(|found| is_needed(found))
        .collect();
    let mut findings = Vec::new();
    for (index, second) in used.iter().enumerate() {
        let shares = |first: &&&Variable| {
            first.binding == second.binding && first.role.shares_units_with(&second.role)
        };
        let (Some(point), Some(first)) = (second.binding, used[..index].iter().find(shares)) else {
            continue;
        };
        let message = format!(
            "`{}` and `{}` both have binding = {point}, so they are given one resource",
            first.name, second.name
        );
        let mut finding = Finding::new(Code::SharedBinding, message).at(&second.place).help(
            "give each a binding of its own; if they are meant to be one, say so in a case file",
        );
        finding.other = first.place.clone().map(|place| Party {
            place,
            invocation: None,
        });
        if !(first.access | second.access).changes() {
            finding.level = Level::Warning;
        }
        findings.push(finding);
    }
    findings
}

/// Fails if `bind` names a variable or a resource that does not exist.
fn check_names(interface: &Interface, dispatch: &Dispatch, known: &[&str]) -> Result<()> {
    let declared = || interface.variables.iter().flat_map(Variable::names);
    for (slot, binding) in &dispatch.bindings {
        let Binding {
            resource, place, ..
        } = binding;
        if let Slot::Name(name) = slot
            && !binding.from_group
            && !declared().any(|declared| declared == name)
        {
            let (shader, near) = (
                dispatch.shader.name().display(),
                suggestion(name, declared()),
            );
            return Err(
                invalid!("{shader} has no image, sampler or block `{name}`{near}").at(place),
            );
        }
        if !known.contains(&resource.as_str()) {
            let near = suggestion(resource, known);
            return Err(invalid!("unknown resource `{resource}`{near}").at(place));
        }
    }
    Ok(())
}

/// What `bind` gives the variable, or else the one of `resources` that has its name.
fn own_binding(
    variable: &Variable,
    dispatch: &Dispatch,
    resources: &[&str],
) -> Result<Option<Binding>> {
    let mut stated = dispatch.bindings.iter();
    if let Some((_, binding)) = stated.rfind(|(slot, _)| takes(variable, slot, dispatch)) {
        return Ok(Some(binding.clone()));
    }
    let mut namesakes = variable
        .names()
        .filter(|name| resources.contains(&name.as_str()));
    match (namesakes.next(), namesakes.next()) {
        (Some(first), Some(second)) if matches!(variable.role, Role::Counters(_)) => Err(invalid!(
            "the counters `{first}` and `{second}` share a binding point, \
             so one buffer must hold both"
        )),
        (first, _) => Ok(first.map(|name| Binding::new(name))),
    }
}

/// The variables that declare the same binding point as `variable`, and have a resource.
fn on_same_point<'a>(
    variable: &Variable,
    all: &'a [Variable],
    own: &'a [Option<Binding>],
) -> impl Iterator<Item = (&'a Variable, &'a Binding)> {
    let is_on_it = |other: &Variable| {
        other.binding.is_some()
            && other.binding == variable.binding
            && other.role.shares_units_with(&variable.role)
    };
    let neighbours = all
        .iter()
        .zip(own)
        .filter(move |(other, _)| is_on_it(other));
    neighbours.filter_map(|(other, binding)| Some((other, binding.as_ref()?)))
}

/// One binding point cannot hold two resources, though a unit holds a texture of each kind.
fn check_agreement<'a>(
    variable: &Variable,
    binding: &Binding,
    mut neighbours: impl Iterator<Item = (&'a Variable, &'a Binding)>,
) -> Result<()> {
    let disagrees = |(other, its_binding): &(&Variable, &Binding)| {
        is_needed(variable)
            && is_needed(other)
            && its_binding.resource != binding.resource
            && other.role.texture() == variable.role.texture()
    };
    let Some((other, _)) = neighbours.find(disagrees) else {
        return Ok(());
    };
    let (first, second, unit) = (&variable.name, &other.name, variable.binding.unwrap_or(0));
    let error = invalid!(
        "`{first}` and `{second}` both have binding = {unit}, \
         so they cannot be given different resources"
    );
    Err(error.at(&other.place))
}

/// Whether it must be given a resource.
///
/// Some drivers keep what is never used, and all may drop what is.
pub fn is_needed(variable: &Variable) -> bool {
    variable.active && variable.named
}

fn unbound(variable: &Variable, known: &[&str]) -> Error {
    let (name, role) = (&variable.name, variable.role.describe());
    let table = if variable.role.layout().is_some() {
        "buffers"
    } else {
        "images"
    };
    let declared = variable
        .place
        .as_ref()
        .map_or(String::new(), |place| format!(" ({place})"));
    let near =
        near_match(name, known).map_or(String::new(), |near| format!("; did you mean `{near}`?"));
    invalid!(
        "no resource is bound to the {role} `{name}`{declared}: \
         add [{table}.{name}], or name one in `bind`{near}"
    )
}

/// The unit that a variable is on. An application may choose it by setting it as a uniform.
fn unit_of(variable: &Variable, dispatch: &Dispatch) -> u32 {
    let setting = dispatch
        .uniforms
        .iter()
        .rfind(|setting| setting.name == variable.name);
    match setting.and_then(|setting| setting.value.number()) {
        Some(unit) => unit as u32,
        None => variable.binding.unwrap_or(0),
    }
}

/// Whether what is bound to `slot` reaches the variable.
fn takes(variable: &Variable, slot: &Slot, dispatch: &Dispatch) -> bool {
    match (slot, &variable.role) {
        (Slot::Name(name), _) => variable.names().any(|declared| declared == name),
        (Slot::ImageUnit(at), Role::Image { .. })
        | (Slot::TextureUnit(at), Role::Sampler { .. })
        | (Slot::StorageUnit(at), Role::Storage(_))
        | (Slot::CounterUnit(at), Role::Counters(_)) => unit_of(variable, dispatch) == *at,
        _ => false,
    }
}

/// The image, sampler or block that a uniform's name really is.
pub fn opaque_named<'a>(interface: &'a Interface, name: &str) -> Option<&'a Variable> {
    let in_block = |variable: &Variable| {
        variable
            .role
            .layout()
            .is_some_and(|layout| layout.field(root_of(name)).is_some())
    };
    interface
        .variables
        .iter()
        .find(|variable| variable.name == name || in_block(variable))
}
