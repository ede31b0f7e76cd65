//! Whether a shader that does not race gives the same results on every run and every compilation.

use super::ast::{Expr, ExprKind, Module, Storage};
use super::builtins;
use super::dialect::Feature;
use super::types::Type;
use super::usage::Usage;

/// False wherever it might not: with any atomic, subgroup operation or clock.
pub fn is_repeatable(module: &Module, usage: &Usage) -> bool {
    let mut can_vary = false;
    for code in usage.code(module) {
        code.walk_exprs(&mut |expr| can_vary |= varies(module, expr));
    }
    !can_vary
}

fn varies(module: &Module, expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::BuiltIn(name) if builtins::is_atomic(name) => true,
        ExprKind::BuiltIn(name) => {
            let reads_texture = expr.operands.first().is_some_and(|it| it.ty.holds_opaque());
            !(builtins::is_pure(name) || reads_texture || expr.ty == Type::Void)
        }
        // Those that need an extension tell how the driver has divided the group.
        ExprKind::Variable(id) => {
            let variable = &module.variables[*id];
            let feature = || builtins::variable_feature(&variable.name);
            variable.storage == Storage::BuiltIn
                && ![Feature::ALWAYS, Feature::VARIABLE_GROUP_SIZE].contains(&feature())
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glsl::testing;

    #[test]
    fn atomics_subgroups_and_clocks_can_vary() {
        for (statement, expected) in [
            ("n = max(n, gl_LocalInvocationIndex); barrier();", true),
            ("imageStore(counts, 0, imageLoad(counts, 1));", true),
            ("atomicExchange(n, 1u);", false),
            ("imageAtomicAdd(counts, 0, 1u);", false),
            ("n = readFirstInvocationARB(n);", false),
            ("n = gl_SubGroupInvocationARB;", false),
            ("n = clock2x32ARB().x;", false),
        ] {
            let module = testing::module(&format!(
                "#version 450
                #extension GL_ARB_shader_ballot : enable
                #extension GL_ARB_shader_clock : enable
                layout(r32ui) uniform uimage1D counts;
                shared uint n;
                void main() {{ {statement} }}"
            ));
            assert_eq!(
                is_repeatable(&module, &Usage::of(&module)),
                expected,
                "{statement}"
            );
        }
    }
}
