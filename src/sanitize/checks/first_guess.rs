//! Finds the plain reads that only give a compare-and-swap loop its first guess.
//!
//! In `old = x; while (atomicCompSwap(x, old, f(old)) != old) …`, a stale `old` only costs one more
//! turn. So the race check lets such a read meet atomics, as if it were one.

use std::collections::HashSet;

use crate::glsl::ast::{Expr, ExprKind, Stmt, StmtKind, Tokens};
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
                        .filter(|read| {
                            let guess = follow(read);
                            guess.carries(&compared.tokens)
                                && is_replaced(shader, code, read, &guess, swap)
                        })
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

/// Whether all that is made of a guess before the loop is made again within it. Anything else
/// keeps the stale value.
fn is_replaced(
    shader: Shader,
    function: &Stmt,
    read: &Tokens,
    guess: &Dependence,
    swap: &Expr,
) -> bool {
    let Some(repeat) = shader.loops_around(&swap.tokens).pop() else {
        // One try, with its result tested, claims something for whoever wins.
        return true;
    };
    // The head of a `for` runs once, before the loop proper.
    let loop_start = repeat.condition.tokens.start.min(repeat.body.tokens.start);
    let loop_end = repeat.header.end.max(repeat.body.tokens.end);
    let is_before = |value: &Expr| {
        (read.end..=loop_start).contains(&value.tokens.end) && guess.carries(&value.tokens)
    };

    let (mut made_before, mut made_within) = (HashSet::new(), HashSet::new());
    function.walk(&mut |statement| {
        if let StmtKind::Declare(variables) = &statement.kind {
            let made = variables
                .iter()
                .filter(|(_, value)| value.as_ref().is_some_and(is_before));
            made_before.extend(made.map(|(id, _)| Some(*id)));
        }
    });
    function.walk_exprs(&mut |expr| match (&expr.kind, &expr.operands[..]) {
        (ExprKind::Assign(_), [target, _])
            if (loop_start..loop_end).contains(&expr.tokens.start) =>
        {
            made_within.insert(target.root_variable());
        }
        (ExprKind::Assign(_), [target, value]) if is_before(value) => {
            made_before.insert(target.root_variable());
        }
        _ => {}
    });
    made_before.is_subset(&made_within)
}
