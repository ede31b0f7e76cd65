//! `assert-failed`: a `GLASSAY_ASSERT` whose condition is false.

use crate::glsl::Unit;
use crate::glsl::ast::Expr;
use crate::model::words::counted;
use crate::model::{Code, Finding, Numeric};
use crate::sanitize::events::{Check, Operation};
use crate::sanitize::instrumented::{DispatchInfo, Explain, Failure};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{Operand, any, show, types_of};

pub struct Assertion;

impl Check for Assertion {
    fn operation(&self, operation: &Operation, probes: &mut Probes) {
        // For a comparison, the rewriter also hands over its two sides.
        let ("GLASSAY_ASSERT", [condition, sides @ ..]) = (operation.name, operation.operands)
        else {
            return;
        };
        let fails = any(condition.ty.rows, |i| {
            format!("!bool({})", condition.component(i))
        });
        let values: Vec<String> = sides.iter().map(Operand::packed).collect();

        let explain = wording(probes.shader.unit, operation.expr, &types_of(sides));
        probes.check(
            Code::AssertFailed,
            &operation.expr.tokens,
            &fails,
            &values,
            explain,
        );
    }
}

/// Its values are the two sides of a comparison, if they are of these types.
pub fn wording(unit: &Unit, call: &Expr, sides: &[Numeric]) -> impl Explain + use<> {
    let asserted = &call.operands[0];
    let text = unit.quote(&asserted.tokens);
    // A constant's value would tell nothing.
    let mut shown = Vec::new();
    for (index, (side, &ty)) in asserted.operands.iter().zip(sides).enumerate() {
        if !side.is_constant {
            shown.push((unit.quote(&side.tokens), ty, 4 * index));
        }
    }
    move |failure: &Failure, _: &DispatchInfo| {
        let mut example = failure.first();
        for (side, ty, first_word) in &shown {
            example += &format!(
                ", `{side}` was {}",
                show(*ty, &failure.values[*first_word..])
            );
        }
        let times = counted(failure.count, "time");
        Finding::new(Code::AssertFailed, format!("`{text}` was false {times}"))
            .note(example)
            .help("GLASSAY_PRINTF with `--print-from` shows more of that invocation")
    }
}
