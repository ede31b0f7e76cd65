//! `runaway-loop` and `loop-truncated`.

use super::probes::Probes;
use crate::glsl::ast::{Expr, ExprKind, Loop, Module, Stmt, StmtKind};
use crate::glsl::constant;
use crate::model::words::{counted, thousands};
use crate::model::{Code, Finding, Scalar};

/// Iterations, inner loops included, up to which a counted loop needs no guard.
const UNGUARDED_ITERATIONS: i64 = 4096;

/// Adds the loop's two sites, and gives the first.
pub fn sites(module: &Module, repeat: &Loop, probes: &mut Probes) -> usize {
    let help = match endless_comparison(module, &repeat.condition) {
        Some(counter) => format!(
            "`{}` is unsigned, so it is never below zero; count with an int",
            probes.unit.quote(&counter.tokens)
        ),
        None => "check that the condition can become false; if the loop is meant to be this long, raise `loop_budget`"
            .to_owned(),
    };
    let certain = help.starts_with('`').then(|| help.clone());
    let first = probes.site(&repeat.header, move |failure, dispatch| {
        let budget = counted(dispatch.program.setup.loop_budget, "iteration");
        Finding::new(
            Code::RunawayLoop,
            format!("an invocation ran past the loop budget of {budget}"),
        )
        .note(format!(
            "{}: this loop had run {} times when it was stopped",
            failure.first(),
            thousands(failure.values[0].saturating_sub(1))
        ))
        .help(&help)
    });
    probes.site(&repeat.header, move |failure, _| {
        let cap = "some releases of llvmpipe end loops once an invocation has run 65,535 iterations; use a newer driver, or spread the work over more invocations";
        Finding::new(Code::LoopTruncated, format!("the driver ended this loop while its condition was true, in {}", counted(failure.count, "invocation")))
            .note(format!("{}: after {} of this loop, and {} in all", failure.first(), counted(failure.values[0], "iteration"), thousands(failure.values[1])))
            .help(certain.as_deref().unwrap_or(cap))
    });
    first
}

/// The `i` of `i >= 0u`.
fn endless_comparison<'a>(module: &Module, condition: &'a Expr) -> Option<&'a Expr> {
    let (ExprKind::Binary(operator), [counter, bound]) = (&condition.kind, &condition.operands[..])
    else {
        return None;
    };
    (&**operator == ">="
        && counter.unconverted().ty.scalar() == Some(Scalar::Uint)
        && constant::integer(module, bound) == Some(0))
    .then_some(counter)
}

/// Whether the loop is sure to end soon: it counts between constants, and so do all loops in it.
pub fn is_short(module: &Module, repeat: &Loop) -> bool {
    let mut iterations = trips(module, repeat);
    repeat.body.walk(&mut |inner| {
        if let StmtKind::Loop(inner) = &inner.kind {
            iterations = iterations
                .zip(trips(module, inner))
                .map(|(outer, inner)| outer.saturating_mul(inner));
        }
    });
    iterations.is_some_and(|iterations| iterations <= UNGUARDED_ITERATIONS)
}

/// At least as many as `for (int i = A; i < B; i++)` runs, where nothing else changes `i`.
fn trips(module: &Module, repeat: &Loop) -> Option<i64> {
    let Some(Stmt {
        kind: StmtKind::Declare(declared),
        ..
    }) = &repeat.start
    else {
        return None;
    };
    let ([(counter, Some(first))], ExprKind::Binary(comparison)) =
        (&declared[..], &repeat.condition.kind)
    else {
        return None;
    };
    let is_counter = |expr: &Expr| expr.unconverted().kind == ExprKind::Variable(*counter);
    let counts_up = repeat.step.as_ref().is_some_and(|step| {
        matches!(step.kind, ExprKind::Step { operator: "+", .. }) && is_counter(&step.operands[0])
    });
    let mut changed = false;
    repeat.body.walk_exprs(&mut |expr| {
        changed |= expr.operands.iter().enumerate().any(|(i, operand)| {
            operand.root_variable() == Some(*counter) && module.operand_access(expr, i).changes()
        });
    });
    let [left, last] = &repeat.condition.operands[..] else {
        return None;
    };
    let (first, last) = (
        constant::integer(module, first)?,
        constant::integer(module, last)?,
    );
    let plain = counts_up
        && !changed
        && is_counter(left)
        && matches!(&**comparison, "<" | "<=")
        && (0..1 << 30).contains(&last);
    plain.then_some(last.saturating_sub(first).saturating_add(1).max(1))
}
