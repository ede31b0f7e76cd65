//! `division-by-zero`: an integer `/` or `%` whose divisor is zero.
//!
//! This is the smallest check, and the one to copy for a new one.

use crate::glsl::Unit;
use crate::glsl::ast::Expr;
use crate::model::words::counted;
use crate::model::{Code, Finding, Numeric};
use crate::sanitize::events::{Check, Operation};
use crate::sanitize::instrumented::{DispatchInfo, Explain, Failure};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{any, show};

const HELP: &str = "the result is undefined and differs between drivers; test the divisor first, \
                    or give it a floor with max()";

pub struct Division;

impl Check for Division {
    fn operation(&self, operation: &Operation, probes: &mut Probes) {
        let ("/" | "%", [dividend, divisor]) = (operation.name, operation.operands) else {
            return;
        };
        if !dividend.ty.scalar.is_integer() || !divisor.ty.scalar.is_integer() {
            return;
        }

        if probes.ranges.of_value(&operation.expr.operands[1]).least > 0 {
            return;
        }
        // The shader's part: a GLSL condition, and the values to send when it holds.
        let zero = format!("{}(0)", divisor.ty.scalar);
        let is_zero = any(divisor.ty.rows, |i| {
            format!("{} == {zero}", divisor.component(i))
        });
        let values = [dividend.packed(), divisor.packed()];

        let explain = wording(
            probes.shader.unit,
            operation.expr,
            operation.name,
            [dividend.ty, divisor.ty],
        );
        probes.check(
            Code::DivisionByZero,
            &operation.expr.tokens,
            &is_zero,
            &values,
            explain,
        );
    }
}

/// The CPU's part. It runs later, so it takes copies of what it needs.
pub fn wording(
    unit: &Unit,
    expr: &Expr,
    operator: &str,
    types: [Numeric; 2],
) -> impl Explain + use<> {
    let (text, operator) = (unit.quote(&expr.operands[1].tokens), operator.to_owned());
    move |failure: &Failure, _: &DispatchInfo| {
        let times = counted(failure.count, "time");
        let dividend = show(types[0], &failure.values[..4]);
        let divisor = show(types[1], &failure.values[4..]);
        Finding::new(
            Code::DivisionByZero,
            format!("the divisor `{text}` was zero {times}"),
        )
        .note(format!(
            "{}: {dividend} {operator} {divisor}",
            failure.first()
        ))
        .help(HELP)
    }
}
