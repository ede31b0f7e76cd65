//! Loops that count: `for (int i = A; i < B; i += C)`, where nothing else changes `i`.

use super::range::Range;
use crate::glsl::ast::{Expr, ExprKind, Loop, Module, StmtKind, VarId};
use crate::model::Scalar;

/// Turns after which a loop no longer counts as having a known length.
const MOST_TURNS: usize = 4096;

pub struct Counter {
    pub variable: VarId,
    /// Within the loop's body.
    pub range: Range,
    /// The most turns that the loop can take, if those are few.
    pub turns: Option<usize>,
}

/// `range_of` gives the range of a scalar expression.
pub fn counter(
    module: &Module,
    repeat: &Loop,
    range_of: &dyn Fn(&Expr) -> Range,
) -> Option<Counter> {
    let StmtKind::Declare(declared) = &repeat.start.as_ref()?.kind else {
        return None;
    };
    let [(variable, Some(first))] = &declared[..] else {
        return None;
    };
    let ty = module.variables[*variable].ty.numeric()?;
    let (condition, step) = (&repeat.condition, repeat.step.as_ref()?);
    let (ExprKind::Binary(comparison), [tested, bound]) =
        (&condition.kind, &condition.operands[..])
    else {
        return None;
    };
    let (operator, amount) = match (&step.kind, &step.operands[..]) {
        (ExprKind::Step { operator, .. }, _) => (*operator, 1),
        (ExprKind::Assign(Some(operator)), [_, amount]) => {
            (&**operator, range_of(amount).constant()?)
        }
        _ => return None,
    };
    let is_counter = |expr: &Expr| expr.kind == ExprKind::Variable(*variable);
    let is_integer = ty.components() == 1 && matches!(ty.scalar, Scalar::Int | Scalar::Uint);
    if !is_integer
        || !is_counter(tested)
        || !is_counter(&step.operands[0])
        || is_changed(module, repeat, *variable)
    {
        return None;
    }

    let (first, bound) = (range_of(first), range_of(bound));
    let beside = |by: i64| bound.apply("+", Range::between(by, by));
    let (range, start) = match (&**comparison, operator) {
        ("<" | "<=", "+" | "*" | "<<") => {
            let last = beside(-i64::from(&**comparison == "<"));
            (
                Range {
                    least: first.least,
                    ..last
                },
                first.least,
            )
        }
        (">" | ">=", "-" | "/" | ">>") => {
            let last = beside(i64::from(&**comparison == ">"));
            (
                Range {
                    least: last.least,
                    ..first
                },
                first.most,
            )
        }
        _ => return None,
    };
    // Each step must move the counter towards the bound, and must not wrap.
    let moves = match operator {
        "+" | "-" => amount > 0,
        "*" | "/" => amount > 1 && range.least > 0,
        _ => amount > 0 && range.least > 0,
    };
    let stepped = |from: Range| from.apply(operator, Range::between(amount, amount));
    let whole = Range::whole(ty.scalar);
    if !moves || range.least > range.most || !stepped(range).is_within(whole.least, whole.most) {
        return None;
    }
    let values = std::iter::successors(Some(start), |&value| {
        stepped(Range::between(value, value)).constant()
    });
    let turns = values
        .take_while(|value| (range.least..=range.most).contains(value))
        .take(MOST_TURNS + 1)
        .count();
    Some(Counter {
        variable: *variable,
        range,
        turns: (turns <= MOST_TURNS).then_some(turns),
    })
}

/// By anything but the loop's step itself.
fn is_changed(module: &Module, repeat: &Loop, variable: VarId) -> bool {
    let changes = |expr: &Expr| {
        let mut operands = expr.operands.iter().enumerate();
        operands.any(|(index, operand)| {
            operand.root_variable() == Some(variable)
                && module.operand_access(expr, index).changes()
        })
    };
    let mut in_step = repeat.step.iter().flat_map(|step| &step.operands);
    let mut is_changed =
        repeat.condition.any(&changes) || in_step.any(|operand| operand.any(&changes));
    repeat
        .body
        .walk_roots(&mut |root| is_changed |= root.any(&changes));
    is_changed
}
