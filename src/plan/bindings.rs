//! Which resource each of a program's variables gets.

use crate::model::interface::root_of;
use crate::model::words::suggestion;
use crate::model::{Binding, Dispatch, Error, Interface, Result, Role, Slot, Variable, invalid};

/// One entry for each variable. `known` lists the resources' names.
pub fn choose(
    interface: &Interface,
    dispatch: &Dispatch,
    known: &[&str],
    lenient: bool,
) -> Result<Vec<Option<Binding>>> {
    for (slot, binding) in &dispatch.bindings {
        let all_names = || interface.variables.iter().flat_map(Variable::names);
        if let Slot::Name(name) = slot
            && !all_names().any(|declared| declared == name)
        {
            let shader = dispatch.shader.name().display();
            return Err(invalid!(
                "{shader} has no image, sampler or block `{name}`{}",
                suggestion(name, all_names())
            )
            .at(&binding.place));
        }
        if !known.contains(&&*binding.resource) {
            return Err(invalid!(
                "unknown resource `{}`{}",
                binding.resource,
                suggestion(&binding.resource, known)
            )
            .at(&binding.place));
        }
    }
    let own = |variable: &Variable| {
        let explicit = dispatch
            .bindings
            .iter()
            .rfind(|(slot, _)| takes(variable, slot, dispatch))
            .map(|(_, binding)| binding.clone());
        let mut named = variable
            .names()
            .filter(|name| !lenient && known.contains(&name.as_str()));
        match (explicit, named.next(), named.next()) {
            (None, Some(first), Some(second)) if matches!(variable.role, Role::Counters(_)) => {
                Err(invalid!(
                    "the counters `{first}` and `{second}` share a binding point, so one buffer must hold both"
                ))
            }
            (explicit, first, _) => Ok(explicit.or(first.map(|name| Binding::new(name)))),
        }
    };
    let chosen: Vec<Option<Binding>> =
        interface.variables.iter().map(own).collect::<Result<_>>()?;
    let settle = |(variable, own): (&Variable, &Option<Binding>)| {
        // Variables on one binding point see one resource, as they would in the application.
        let shares = |other: &Variable| {
            other.binding.is_some()
                && other.binding == variable.binding
                && other.role.shares_units_with(&variable.role)
        };
        let mut sharers = interface
            .variables
            .iter()
            .zip(&chosen)
            .filter_map(|(other, binding)| {
                Some((other, binding.as_ref().filter(|_| shares(other))?))
            });
        let Some(own) = own else {
            let shared = sharers.next().map(|(_, binding)| binding.clone());
            return if shared.is_some() || lenient || !is_needed(variable) {
                Ok(shared)
            } else {
                Err(unbound(variable, known))
            };
        };
        let rival = |(other, binding): &(&Variable, &Binding)| {
            is_needed(other)
                && binding.resource != own.resource
                && other.role.texture() == variable.role.texture()
        };
        match sharers.find(rival).filter(|_| is_needed(variable)) {
            Some((other, _)) => {
                let (first, second, unit) =
                    (&variable.name, &other.name, variable.binding.unwrap_or(0));
                Err(invalid!(
                    "`{first}` and `{second}` both have binding = {unit}, so they cannot be given different resources"
                )
                .at(&other.place))
            }
            None => Ok(Some(own.clone())),
        }
    };
    interface
        .variables
        .iter()
        .zip(&chosen)
        .map(settle)
        .collect()
}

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
    let near = Some(suggestion(name, known))
        .filter(|near| near.contains("did you mean"))
        .unwrap_or_default();
    invalid!(
        "no resource is bound to the {role} `{name}`{declared}: add [{table}.{name}], or name one in `bind`{near}"
    )
}

fn takes(variable: &Variable, slot: &Slot, dispatch: &Dispatch) -> bool {
    // An application chooses an image's or sampler's unit by setting it as a uniform.
    let set = || {
        dispatch
            .uniforms
            .iter()
            .rfind(|setting| setting.name == variable.name)
            .and_then(|setting| setting.value.number())
    };
    let unit = || {
        set()
            .map(|unit| unit as u32)
            .or(variable.binding)
            .unwrap_or(0)
    };
    match (slot, &variable.role) {
        (Slot::Name(name), _) => variable.names().any(|declared| declared == name),
        (Slot::ImageUnit(at), Role::Image { .. })
        | (Slot::TextureUnit(at), Role::Sampler { .. })
        | (Slot::StorageUnit(at), Role::Storage(_))
        | (Slot::CounterUnit(at), Role::Counters(_)) => unit() == *at,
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
