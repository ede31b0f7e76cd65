//! Stands in for a driver's compiler and linker: accepts a program, refuses it, or skips it.
//!
//! It is refused for what GLSL forbids. It is skipped for what the executor cannot do, so that
//! lowering meets only exact types and calls that it knows.

use std::rc::Rc;

use super::describe;
use super::uniforms::Uniforms;
use crate::device::traits::Refusal;
use crate::glsl::ast::{Expr, ExprKind, Module, Storage};
use crate::glsl::types::Type;
use crate::glsl::usage::{Usage, callees};
use crate::glsl::{self, Unit, builtins};
use crate::model::reflection::{Block, Opaque};
use crate::model::{
    BlockTarget, BuildLog, Error, Leaf, Member, Reflection, Result, Role, Scalar, unsupported,
};
use crate::sanitize::Shader;

pub struct Program {
    glsl: Rc<glsl::Program>,
    pub reflection: Reflection,
    pub uniforms: Uniforms,
}

fn lacks(feature: impl std::fmt::Display) -> Error {
    unsupported!("the reference executor does not support {feature}")
}

impl Program {
    pub fn build(glsl: Rc<glsl::Program>) -> Result<Result<Self, Refusal>> {
        glsl.sources
            .iter()
            .try_for_each(|source| check_dialect(&source.unit))?;
        if let Some(index) = glsl
            .sources
            .iter()
            .position(|source| !source.faults.is_empty())
        {
            // The message about a refusal shows the front end's faults, so the log need not.
            let log = BuildLog {
                source: Some(index),
                text: String::new(),
            };
            return Ok(Err(Refusal::Invalid(log)));
        }
        if let Some(text) = glsl.link_fault.clone() {
            return Ok(Err(Refusal::Invalid(BuildLog { source: None, text })));
        }
        let (module, usage) = glsl
            .tree
            .as_ref()
            .map_err(|why| lacks(format!("this shader: {why}")))?;
        let shader = Shader {
            unit: glsl.unit(),
            module,
            usage,
        };
        glsl::on_deep_stack(|| check_support(shader))?;
        if let Some(text) = link_fault(module, usage) {
            return Ok(Err(Refusal::Invalid(BuildLog { source: None, text })));
        }
        let (reflection, uniforms) = (reflect(&glsl, shader), Uniforms::of(shader)?);
        Ok(Ok(Self {
            glsl,
            reflection,
            uniforms,
        }))
    }

    pub fn shader(&self) -> Shader<'_> {
        let (module, usage) = self
            .glsl
            .tree
            .as_ref()
            .expect("a program is built only from a tree");
        Shader {
            unit: self.glsl.unit(),
            module,
            usage,
        }
    }
}

/// Whether one source is valid GLSL.
pub fn compiles(unit: &Unit) -> Result<bool> {
    check_dialect(unit)?;
    Ok(glsl::Program::new(vec![unit.clone()])?.sources[0]
        .faults
        .is_empty())
}

fn check_dialect(unit: &Unit) -> Result<()> {
    if unit.version_number() > if unit.is_es() { 320 } else { 460 } {
        let place = unit.sources.place(unit.version_span);
        return Err(lacks(format!("`#version {}`", unit.version)).at(&place));
    }
    for directive in &unit.directives {
        if let Some((name, "require")) = directive.extension()
            && !describe::defines_macro(&unit.version, name)
            && !glsl::is_for_other_stages(name)
        {
            return Err(lacks(name).at(&unit.sources.place(directive.span)));
        }
    }
    Ok(())
}

/// Under an extension that the front end does not know, what it cannot read is no fault. It is
/// then only a thing that cannot be run.
fn check_support(
    Shader {
        unit,
        module,
        usage,
    }: Shader,
) -> Result<()> {
    if let Some(fault) = module.faults.first() {
        let reason = format!(
            "this shader, with the extensions that it enables: {}",
            fault.message
        );
        return Err(lacks(reason).at(&unit.sources.place(fault.span)));
    }
    for variable in &module.variables {
        if let Some(feature) = lacking_in_type(&variable.ty) {
            let place = unit.place(&(variable.token..variable.token + 1));
            return Err(lacks(format!("{feature}, as `{}` has", variable.name)).at(&place));
        }
    }
    if let (Some(tokens), None) = (&module.local_size_at, module.local_size)
        && !unit.mentions("local_size_variable")
    {
        return Err(lacks("a local size that it cannot evaluate").at(&unit.place(tokens)));
    }
    let mut first = Ok(());
    for code in usage.code(module) {
        code.walk_exprs(&mut |expr| {
            if first.is_ok() && is_unknown(expr) {
                let text = unit.quote(&expr.tokens);
                first = Err(lacks(format!("`{text}`")).at(&unit.place(&expr.tokens)));
            }
        });
    }
    first
}

fn lacking_in_type(ty: &Type) -> Option<&'static str> {
    match ty.innermost() {
        Type::Opaque(word) if word.contains("MS") => Some("a multisample type"),
        Type::Unknown => Some("a type of 8 or 16 bits, or of another extension"),
        Type::Struct(body)
            if let Some(feature) = body
                .members
                .iter()
                .find_map(|member| lacking_in_type(&member.ty)) =>
        {
            Some(feature)
        }
        _ => (!ty.is_known()).then_some("an array size that depends on the device"),
    }
}

fn is_unknown(expr: &Expr) -> bool {
    let is_own = |name| builtins::is_function(name) || glsl::unit::OWN_FUNCTIONS.contains(&name);
    !expr.ty.is_known()
        || expr.kind == ExprKind::UnresolvedCall
        || expr.built_in().is_some_and(|name| !is_own(name))
}

fn link_fault(module: &Module, usage: &Usage) -> Option<String> {
    if module.main().is_none() {
        return Some("it has no `main`".into());
    }
    if module.local_size_at.is_none() {
        return Some("a compute shader must declare its local size".into());
    }
    let called = usage.code(module).into_iter().flat_map(callees);
    let undefined = called
        .map(|id| &module.functions[id])
        .find(|function| function.body.is_none())?;
    Some(format!("`{}` is called, but never defined", undefined.name))
}

/// Whatever code that can run mentions is active. Layouts are those of the source, so no member of
/// a block needs listing.
fn reflect(glsl: &glsl::Program, Shader { module, usage, .. }: Shader) -> Reflection {
    let mut reflection = Reflection {
        local_size: module.local_size,
        ..Reflection::default()
    };
    for variable in glsl
        .interface
        .variables
        .iter()
        .filter(|variable| variable.named)
    {
        let name = variable.name.clone();
        let target = match &variable.role {
            Role::Storage(_) => BlockTarget::Storage,
            Role::Uniform(_) => BlockTarget::Uniform,
            Role::Counters(_) => BlockTarget::Counters,
            role => {
                reflection.opaques.push(Opaque {
                    name,
                    role: role.clone(),
                    location: 0,
                });
                continue;
            }
        };
        let binding = variable.binding.unwrap_or(0);
        reflection.blocks.push(Block {
            name,
            target,
            index: 0,
            binding,
            members: Vec::new(),
        });
    }
    let mut is_read = vec![false; module.variables.len()];
    for code in usage.code(module) {
        code.walk_exprs(&mut |expr| {
            expr.root_variable()
                .into_iter()
                .for_each(|id| is_read[id] = true)
        });
    }
    for (variable, is_read) in module.variables.iter().zip(is_read) {
        if is_read && variable.storage == Storage::Uniform && !variable.ty.is_opaque() {
            let (name, leaf) = (variable.name.to_string(), Leaf::tight(Scalar::Uint.into()));
            reflection.uniforms.push(Member {
                name,
                leaf,
                offset: 0,
                len: 1,
                stride: 0,
                outer: None,
            });
        }
    }
    reflection
}
