//! `runaway-loop` and `loop-truncated`.
//!
//! Every loop counts its iterations against the invocation's budget, and a guard in its condition
//! ends it once that is spent. runtime.glsl has those guards. A guard keeps a driver from unrolling
//! the loop, so one that is sure to end soon only counts.

use super::instrumented::{DispatchInfo, Explain, Failure};
use super::probes::Probes;
use super::ranges::Ranges;
use super::shader::Shader;
use crate::glsl::ast::{Expr, ExprKind, Loop, Module, StmtKind};
use crate::glsl::constant;
use crate::model::words::{counted, thousands};
use crate::model::{Code, Finding, Scalar};

/// Iterations, inner loops included, up to which a counted loop needs no guard.
const UNGUARDED_ITERATIONS: usize = 4096;

/// Adds the loop's two sites, for running away and for being cut short, and gives the first.
pub fn sites(repeat: &Loop, probes: &mut Probes) -> usize {
    let endless = help_if_endless(probes.shader, repeat);
    let first = probes.site(&repeat.header, runaway_wording(probes.shader, repeat));
    probes.site(&repeat.header, move |failure, _| {
        cut_short(failure).help(endless.as_deref().unwrap_or(
            "some releases of llvmpipe end loops once an invocation has run 65,535 iterations; \
             use a newer driver, or spread the work over more invocations",
        ))
    });
    first
}

/// Its values are the iterations of this loop, with the one that was refused.
pub fn runaway_wording(shader: Shader, repeat: &Loop) -> impl Explain + use<> {
    let endless = help_if_endless(shader, repeat);
    move |failure: &Failure, dispatch: &DispatchInfo| {
        ran_away(failure, dispatch).help(endless.as_deref().unwrap_or(
            "check that the condition can become false; if the loop is meant to be this long, \
             raise `loop_budget`",
        ))
    }
}

fn help_if_endless(shader: Shader, repeat: &Loop) -> Option<String> {
    let counter = unsigned_countdown(shader.module, &repeat.condition)?;
    let counter = shader.unit.quote(&counter.tokens);
    Some(format!(
        "`{counter}` is unsigned, so it is never below zero; count with an int"
    ))
}

fn ran_away(failure: &Failure, dispatch: &DispatchInfo) -> Finding {
    let budget = counted(dispatch.program.setup.loop_budget, "iteration");
    // The iteration that was refused has been counted.
    let times = thousands(failure.values[0].saturating_sub(1));
    let example = format!(
        "{}: this loop had run {times} times when it was stopped",
        failure.first()
    );
    let message = format!("an invocation ran past the loop budget of {budget}");
    Finding::new(Code::RunawayLoop, message).note(example)
}

fn cut_short(failure: &Failure) -> Finding {
    let invocations = counted(failure.count, "invocation");
    let (own, all) = (
        counted(failure.values[0], "iteration"),
        thousands(failure.values[1]),
    );
    let example = format!(
        "{}: after {own} of this loop, and {all} in all",
        failure.first()
    );
    let message =
        format!("the driver ended this loop while its condition was true, in {invocations}");
    Finding::new(Code::LoopTruncated, message).note(example)
}

/// The `i` of `i >= 0u`.
fn unsigned_countdown<'a>(module: &Module, condition: &'a Expr) -> Option<&'a Expr> {
    let (ExprKind::Binary(operator), [counter, bound]) = (&condition.kind, &condition.operands[..])
    else {
        return None;
    };
    let is_unsigned = counter.unconverted().ty.scalar() == Some(Scalar::Uint);
    let is_at_least_zero = &**operator == ">=" && constant::integer(module, bound) == Some(0);
    (is_unsigned && is_at_least_zero).then_some(counter)
}

/// Whether the loop is sure to end soon: it counts between known bounds, and so do all loops in it.
pub fn is_short(ranges: &Ranges, repeat: &Loop) -> bool {
    let mut iterations = ranges.turns(repeat);
    repeat.body.walk(&mut |inner| {
        if let StmtKind::Loop(inner) = &inner.kind {
            let both = iterations.zip(ranges.turns(inner));
            iterations = both.map(|(outer, inner)| outer.saturating_mul(inner));
        }
    });
    iterations.is_some_and(|iterations| iterations <= UNGUARDED_ITERATIONS)
}
