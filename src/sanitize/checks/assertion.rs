//! `assert-failed`.

use crate::model::words::counted;
use crate::model::{Code, Finding, Scalar};
use crate::sanitize::events::{Check, Operation};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{Operand, show};

pub struct Assertion;

impl Check for Assertion {
    fn operation(
        &self,
        &Operation {
            expr,
            name,
            operands,
        }: &Operation,
        probes: &mut Probes,
    ) {
        let ("GLASSAY_ASSERT", [condition, sides @ ..]) = (name, operands) else {
            return;
        };
        let asserted = &expr.operands[0];
        let holds = Operand {
            name: condition.name.clone(),
            ty: condition.ty.of(Scalar::Bool),
        };
        let fails = Operand::any(holds.ty.rows, |i| format!("!bool({})", holds.component(i)));
        // For a comparison, the rewriter also hands over its two sides.
        let named = asserted.operands.iter().zip(sides).map(|(side, operand)| {
            (!side.is_constant).then(|| (probes.unit.quote(&side.tokens), operand.ty))
        });
        let (named, text): (Vec<_>, _) = (named.collect(), probes.unit.quote(&asserted.tokens));
        let values: Vec<String> = sides.iter().map(Operand::packed).collect();
        probes.check(
            Code::AssertFailed,
            &expr.tokens,
            &fails,
            &values,
            move |failure, _| {
                let sides =
                    named
                        .iter()
                        .zip(failure.values.chunks(4))
                        .filter_map(|(side, words)| {
                            side.as_ref()
                                .map(|(text, ty)| format!(", `{text}` was {}", show(*ty, words)))
                        });
                Finding::new(
                    Code::AssertFailed,
                    format!("`{text}` was false {}", counted(failure.count, "time")),
                )
                .note(format!("{}{}", failure.first(), sides.collect::<String>()))
                .help("GLASSAY_PRINTF with `--print-from` shows more of that invocation")
            },
        );
    }
}
