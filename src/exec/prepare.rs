//! The choices for a dispatch that stay the same however often its step is repeated.

use std::borrow::Cow;
use std::rc::Rc;

use super::programs::{Built, Programs};
use super::resources::Resources;
use crate::device::Workspace;
use crate::glsl::hints;
use crate::model::{Binding, Dispatch, Error, Extent, Finding, Limits, Result, UniformValue};
use crate::plan::{bindings, groups, uniforms};

pub struct PreparedDispatch<'a> {
    pub dispatch: Cow<'a, Dispatch>,
    pub built: Rc<Built>,
    /// One for each variable of the interface. They hold names, which a swap may redirect.
    pub bindings: Vec<Option<Binding>>,
    pub uniforms: Vec<UniformValue>,
    /// What is wrong with it whatever is bound. They are reported when it runs.
    pub findings: Vec<Finding>,
}

/// Builds the program, and chooses its bindings and uniforms. The resources learn from the shader
/// whatever the case left unsaid of them.
pub fn prepare<'a>(
    stated: Cow<'a, Dispatch>,
    workspace: &mut dyn Workspace,
    programs: &mut Programs,
    resources: &mut Resources,
    limits: &Limits,
    lenient: bool,
) -> Result<PreparedDispatch<'a>> {
    let dispatch = &*stated;
    let axes = match &dispatch.extent {
        Extent::Threads(size) | Extent::Groups(size) => Some(groups::axes(*size)),
        Extent::Over(name) => resources.stated_axes(name)?,
        Extent::Inferred | Extent::Indirect { .. } => None,
    };
    let built = programs.build(workspace, &dispatch.shader, axes)?;
    let interface = &built.interface;

    // NVIDIA's compiler lets Vulkan's qualifiers pass, so they first show as an unmatched name.
    let with_hint = |error: Error| {
        let mut sources = built.glsl.sources.iter();
        error.with_help(sources.find_map(|source| hints::foreign_text(&source.unit)))
    };
    let bindings =
        bindings::choose(interface, dispatch, &resources.names(), lenient).map_err(with_hint)?;
    let uniforms = uniforms::values(interface, dispatch, lenient).map_err(with_hint)?;
    for (variable, binding) in interface.variables.iter().zip(&bindings) {
        if let Some(binding) = binding {
            resources.learn(variable, binding)?;
        }
    }

    let mut findings = match &built.program {
        Ok(_) => groups::check_program(interface, limits),
        Err(findings) => findings.clone(),
    };
    findings.splice(0..0, built.warnings.clone());
    findings.extend(uniforms::unset(interface, dispatch));
    Ok(PreparedDispatch {
        dispatch: stated,
        built,
        bindings,
        uniforms,
        findings,
    })
}
