//! Finds the plain reads that only give a compare-and-swap loop its first guess.
//!
//! In `old = x; while (atomicCompSwap(x, old, f(old)) != old) …`, a stale `old` only costs one more
//! turn. So the race check lets such a read meet atomics, as if it were one.

use std::collections::HashSet;

use crate::glsl::ast::{Expr, Stmt, Tokens};
use crate::sanitize::dependence::{Dependence, Through};
use crate::sanitize::shader::Shader;

pub fn first_guesses(shader: Shader) -> HashSet<Tokens> {
    let mut guesses = HashSet::new();
    for code in shader.usage.code(shader.module) {
        code.walk_exprs(&mut |swap| {
            // The compared value comes before the new one.
            let (Some("atomicCompSwap" | "imageAtomicCompSwap"), [.., compared, _]) =
                (swap.built_in(), &swap.operands[..])
            else {
                return;
            };
            let follow = |source| Dependence::on_expression(shader, Through::Values, source);
            // With no test of the result, a wrong guess would lose the update.
            if follow(&swap.tokens).decides_a_branch() {
                let reads = reads_of(code, &swap.operands[0]).into_iter();
                guesses.extend(
                    reads
                        .filter(|read| follow(read).carries(&compared.tokens))
                        .cloned(),
                );
            }
        });
    }
    guesses
}

/// What a function may read of the variable, block member or image that `target` names.
fn reads_of<'a>(function: &'a Stmt, target: &Expr) -> Vec<&'a Tokens> {
    // The indices may be spelt in other ways, so only the rest is compared.
    let outline = |chain: &Expr| {
        let kinds = chain
            .chain()
            .1
            .into_iter()
            .map(|selection| selection.kind.clone());
        (chain.root_variable(), kinds.collect::<Vec<_>>())
    };
    let mut reads = Vec::new();
    function.walk_exprs(&mut |expr| {
        let named = match expr.built_in() {
            Some("imageLoad") => &expr.operands[0],
            _ if expr.ty.is_opaque() => return,
            _ => expr,
        };
        if expr.tokens != target.tokens
            && named.ty == target.ty
            && outline(named) == outline(target)
        {
            reads.push(&expr.tokens);
        }
    });
    reads
}
