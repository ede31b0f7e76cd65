//! `division-by-zero`.

use crate::model::words::counted;
use crate::model::{Code, Finding};
use crate::sanitize::events::{Check, Operation};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{Operand, show};

pub struct Division;

impl Check for Division {
    fn operation(
        &self,
        &Operation {
            expr,
            name,
            operands,
        }: &Operation,
        probes: &mut Probes,
    ) {
        let ("/" | "%", [dividend, divisor]) = (name, operands) else {
            return;
        };
        if !dividend.ty.scalar.is_integer() || !divisor.ty.scalar.is_integer() {
            return;
        }
        let is_zero = Operand::any(divisor.ty.rows, |i| {
            format!("{} == {}(0)", divisor.component(i), divisor.ty.scalar)
        });
        let (text, operator, types) = (
            probes.unit.quote(&expr.operands[1].tokens),
            name.to_owned(),
            [dividend.ty, divisor.ty],
        );
        probes.check(Code::DivisionByZero, &expr.tokens, &is_zero, &[dividend.packed(), divisor.packed()], move |failure, _| {
            Finding::new(Code::DivisionByZero, format!("the divisor `{text}` was zero {}", counted(failure.count, "time")))
                .note(format!("{}: {} {operator} {}", failure.first(), show(types[0], &failure.values), show(types[1], &failure.values[4..])))
                .help("the result is undefined and differs between drivers; test the divisor first, or give it a floor with max()")
        });
    }
}
