//! The rules of binding points that only an application can break.
//!
//! A case binds by name, with the access that the shader needs, and is refused if it leaves a
//! variable out. An application binds by number, and GL raises no error for any of this.

use crate::model::{Access, Code, Finding, Level, Role, Variable};

/// What messages call a variable's kind of binding point.
fn point_name(role: &Role) -> &'static str {
    match role {
        Role::Image { .. } => "image unit",
        Role::Sampler { .. } => "texture unit",
        Role::Storage(_) => "storage binding",
        Role::Uniform(_) => "uniform binding",
        Role::Counters(_) => "counter binding",
    }
}

/// An active variable's unit is empty. `empty` names an object that is there, but has no storage.
pub fn unbound(variable: &Variable, unit: u32, empty: Option<&str>) -> Finding {
    let (name, role) = (&variable.name, &variable.role);
    let (kind, point) = (role.describe(), point_name(role));
    let message = match empty {
        Some(object) => {
            format!("the {kind} `{name}` is on {point} {unit}, where `{object}` has no storage")
        }
        None => format!("the {kind} `{name}` is on {point} {unit}, where nothing is bound"),
    };
    let finding = Finding::new(Code::UnboundResource, message).at(&variable.place);
    let (level, outcome) = match role {
        _ if !variable.named => (Level::Warning, "no code that can run uses it"),
        Role::Sampler { .. } => (Level::Warning, "it samples as (0, 0, 0, 1)"),
        Role::Image { .. } => (Level::Error, "its loads give zero, and its stores are lost"),
        _ => (Level::Error, "GL leaves its accesses undefined"),
    };
    Finding { level, ..finding }.note(outcome)
}

/// A variable on its unit.
pub struct Placed<'a> {
    pub variable: &'a Variable,
    pub unit: u32,
    /// Whether a call chose the unit.
    pub is_assigned: bool,
}

/// Whether two variables are on one unit for want of a choice, and one changes the other's memory.
pub fn share_by_default(first: &Placed, second: &Placed) -> bool {
    let (one, other) = (first.variable, second.variable);
    first.unit == second.unit
        && one.role.shares_units_with(&other.role)
        && (one.binding, other.binding) == (None, None)
        && !(first.is_assigned && second.is_assigned)
        && (one.named && other.named)
        && (one.access.changes() || other.access.changes())
}

pub fn shared_binding(first: &Placed, second: &Placed) -> Finding {
    let (one, other) = (first.variable, second.variable);
    let (point, unit) = (point_name(&one.role), first.unit);
    let message = format!(
        "`{}` and `{}` have no `binding`, so both are on {point} {unit}",
        one.name, other.name
    );
    let call = match one.role {
        Role::Image { .. } => "glUniform1i",
        _ => "glShaderStorageBlockBinding",
    };
    let written = if one.access.changes() { one } else { other };
    Finding::new(Code::SharedBinding, message)
        .at(&other.place)
        .note(format!(
            "they see one resource, which `{}` writes",
            written.name
        ))
        .help(format!(
            "give each its own `layout(binding = …)`, or its own number with {call}"
        ))
}

/// Whether the shader does to an image what the unit's access does not grant.
pub fn exceeds(variable: &Variable, granted: Access) -> bool {
    (variable.access.changes() && !granted.changes())
        || (variable.access.observes() && !granted.observes())
}

pub fn access_mismatch(variable: &Variable, name: &str, granted: Access) -> Finding {
    let (does, bound) = match granted.changes() {
        true => ("reads", "GL_WRITE_ONLY"),
        false => ("writes", "GL_READ_ONLY"),
    };
    let needed = match (variable.access.observes(), variable.access.changes()) {
        (true, true) => "GL_READ_WRITE",
        (true, false) => "GL_READ_ONLY",
        (false, _) => "GL_WRITE_ONLY",
    };
    let message = format!(
        "the shader {does} `{}`, but `{name}` is bound {bound}",
        variable.name
    );
    Finding::new(Code::AccessMismatch, message)
        .at(&variable.place)
        .note("GL leaves such an access undefined, and may end the program")
        .help(format!("pass {needed} to glBindImageTexture"))
}

/// A texture is on an image unit, but has a format that no image can have (section 8.26).
pub fn not_an_image(variable: &Variable, name: &str, format: &str) -> Finding {
    let message = format!(
        "`{name}` is bound to the image `{}`, but its format, {format}, is no image format",
        variable.name
    );
    Finding::new(Code::FormatMismatch, message)
        .at(&variable.place)
        .note("GL raises no error: its loads give zero, and its stores are lost")
}
