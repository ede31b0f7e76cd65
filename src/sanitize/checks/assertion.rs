//! `assert-failed`: a `GLASSAY_ASSERT` whose condition is false.

use crate::model::words::counted;
use crate::model::{Code, Finding};
use crate::sanitize::events::{Check, Operation};
use crate::sanitize::instrumented::{DispatchInfo, Failure};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{Operand, any, show};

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

        let asserted = &operation.expr.operands[0];
        let text = probes.quote(&asserted.tokens);
        // A constant's value would tell nothing.
        let mut shown = Vec::new();
        for (index, (side, operand)) in asserted.operands.iter().zip(sides).enumerate() {
            if !side.is_constant {
                shown.push((probes.quote(&side.tokens), operand.ty, 4 * index));
            }
        }
        let explain = move |failure: &Failure, _: &DispatchInfo| {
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
        };
        probes.check(
            Code::AssertFailed,
            &operation.expr.tokens,
            &fails,
            &values,
            explain,
        );
    }
}
