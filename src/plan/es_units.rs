//! The units of images and storage blocks in OpenGL ES.
//!
//! On desktop GL a case binds by name, and each variable is moved to a unit of its own. No call of
//! OpenGL ES moves either kind from the unit that the source gives it.

use super::bindings::is_needed;
use super::views::{Bound, View};
use crate::model::{Code, Driver, Finding, Party, Role};

/// `shared-binding`, if two of them are on one unit and need different things there.
pub fn shared_unit(bound: &[Bound], driver: &Driver) -> Option<Finding> {
    if !driver.is_es() {
        return None;
    }
    let is_fixed = |bound: &&Bound| {
        let variable = bound.variable;
        is_needed(variable) && matches!(variable.role, Role::Image { .. } | Role::Storage(_))
    };
    let fixed: Vec<&Bound> = bound.iter().filter(is_fixed).collect();
    let (first, second) = fixed.iter().enumerate().find_map(|(index, second)| {
        let first = fixed[..index].iter().find(|first| clash(first, second))?;
        Some((first, second))
    })?;

    let (one, other) = (first.variable, second.variable);
    let given = match first.resource == second.resource {
        true => format!("different views of `{}`", first.name),
        false => format!("`{}` and `{}`", first.name, second.name),
    };
    let message = format!(
        "`{}` and `{}` are both on binding {}, but are given {given}",
        one.name,
        other.name,
        unit(first)
    );
    let mut finding = Finding::new(Code::SharedBinding, message)
        .at(&other.place)
        .note("OpenGL ES takes the binding from the source alone, and the default is 0")
        .help("give each its own `layout(binding = …)`");
    finding.other = one.place.clone().map(|place| Party {
        place,
        invocation: None,
    });
    Some(finding)
}

fn unit(bound: &Bound) -> u32 {
    bound.variable.binding.unwrap_or(0)
}

fn clash(first: &Bound, second: &Bound) -> bool {
    let seen = |bound: &Bound| {
        let format = match bound.view {
            View::Image { format, .. } => Some(format),
            View::Buffer(_) => None,
        };
        let span = bound.view.span(&bound.variable.role);
        (bound.resource, span, format)
    };
    first.variable.role.shares_units_with(&second.variable.role)
        && unit(first) == unit(second)
        && seen(first) != seen(second)
}
