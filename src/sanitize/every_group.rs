//! Finds the shared variables that every work group of every dispatch uses in the same way.
//!
//! That holds where nothing but local ids and integer constants decides which elements are
//! accessed, whether they are, and where the barriers fall. Running one group on the reference
//! executor then shows every race and every read of what is unwritten that any run can have. If it
//! shows none, the variable needs no shadow.

use super::dependence::{Dependence, Through};
use super::labels::unset;
use super::shader::Shader;
use crate::glsl::ast::{Expr, ExprKind, Storage};
use crate::glsl::builtins;
use crate::glsl::usage::each_access;
use crate::model::Access;

/// Their names.
pub fn shared_used_alike(shader: Shader) -> Vec<String> {
    let Shader {
        module,
        usage,
        unit,
    } = shader;
    let is_shared =
        |id: &usize| module.variables[*id].storage == Storage::Shared && usage.is_used((*id, 0));
    let mut alike: Vec<usize> = (0..module.variables.len()).filter(is_shared).collect();
    // What a subgroup barrier orders depends on the device.
    if alike.is_empty() || unit.mentions("subgroupBarrier") {
        return Vec::new();
    }
    let doubts = unset::doubts(module);
    let is_unset = |expr: &Expr| match expr.kind {
        ExprKind::Variable(id) => doubts.variables.contains(&id),
        ExprKind::Call(id) => doubts.results.contains(&id),
        _ => false,
    };
    let varying = Dependence::on(shader, Through::Conditions, &|expr| {
        can_vary(shader, expr) || is_unset(expr)
    });
    for code in usage.code(module) {
        code.walk_roots(&mut |root| {
            each_access(module, root, Access::READ, &mut |expr, _| {
                let is_controlled = varying.controls(&expr.tokens);
                if is_controlled && expr.built_in() == Some("barrier") {
                    alike.clear();
                } else if is_controlled || varying.addresses(&expr.tokens) {
                    alike.retain(|id| expr.root_variable() != Some(*id));
                }
            });
        });
    }
    alike
        .iter()
        .map(|id| module.variables[*id].name.to_string())
        .collect()
}

/// Whether it can differ between groups, dispatches or devices, even if its operands do not.
fn can_vary(shader: Shader, expr: &Expr) -> bool {
    let is_inexact =
        !expr.ty.is_known() || expr.ty.scalar().is_some_and(|scalar| scalar.is_float());
    is_inexact
        || match &expr.kind {
            ExprKind::Variable(id) => match &shader.module.variables[*id] {
                variable if variable.storage == Storage::BuiltIn => !matches!(
                    &*variable.name,
                    "gl_LocalInvocationID" | "gl_LocalInvocationIndex" | "gl_WorkGroupSize"
                ),
                variable => !matches!(variable.storage, Storage::Private | Storage::Parameter),
            },
            ExprKind::Length => !expr.is_constant,
            ExprKind::BuiltIn(name) => !builtins::is_pure(name),
            ExprKind::Foreign | ExprKind::UnresolvedCall => true,
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sanitize::exercise::with_shader;

    fn is_alike(body: &str) -> bool {
        let source = format!(
            "#version 430
            layout(local_size_x = 8) in;
            buffer Data {{ uint data[]; }};
            uniform uint n;
            shared uint tile[16];
            void put(uint at) {{ tile[at] = 0u; }}
            void main() {{ uint l = gl_LocalInvocationID.x, g = gl_GlobalInvocationID.x; {body} }}"
        );
        !with_shader(&source, shared_used_alike)
            .expect(body)
            .is_empty()
    }

    #[test]
    fn local_ids_and_constants_are_the_same_for_every_group() {
        assert!(is_alike(
            "tile[l] = g < n ? data[g] : 0u;
            for (uint r = 4u; r > 0u; r /= 2u) { barrier(); if (l < r) tile[l] += tile[l + r]; }
            uint sum = tile[0];
            if (g < n) data[g] = sum;"
        ));
    }

    #[test]
    fn anything_else_is_not() {
        for body in [
            "tile[g] = 0u;",
            "put(l); put(n);",
            "tile[data[l]] = 0u;",
            "tile[tile[l]] = 0u;",
            "tile[data.length()] = 0u;",
            "tile[uint(sqrt(float(l)))] = 0u;",
            "tile[gl_NumWorkGroups.x] = 0u;",
            "uint i; if (l > 9u) i = l; tile[i] = 0u;",
            "uint i = l; if (n > 0u) i = 0u; tile[i] = 0u;",
            "if (g < n) put(l);",
            "if (g > 5u) return; tile[l] = 0u;",
            "data[g] = g > 0u ? tile[l] : 0u;",
            "g > 0u && tile[l] > 0u;",
            "for (uint i = 0u; i < n; i++) tile[l] = i;",
            "tile[l] = 0u; if (n > 0u) barrier(); data[g] = tile[7u - l];",
        ] {
            assert!(!is_alike(body), "{body}");
        }
    }
}
