//! `division-by-zero`. This is the smallest observer, and the one to copy for a new one.

use super::events::{Observer, Operation};
use super::watches::{Watches, packed};
use crate::model::Code;
use crate::sanitize::checks::division::wording;

pub struct Division;

impl Observer for Division {
    fn operation(&self, operation: &Operation, watches: &mut Watches) {
        let &Operation {
            expr,
            name: name @ ("/" | "%"),
            operands: [dividend, divisor],
        } = operation
        else {
            return;
        };
        if !divisor[0].scalar.is_integer() {
            return;
        }
        let types = operation.types();
        let wording = wording(watches.shader.unit, expr, name, [types[0], types[1]]);
        let Some(site) = watches.site(Code::DivisionByZero, &expr.tokens, 0, wording) else {
            return;
        };
        let (dividend, divisor) = (dividend.clone(), divisor.clone());
        watches.each_lane(move |group, seen, lane| {
            if divisor
                .iter()
                .any(|component| group.registers.bits(*component, lane) == 0)
            {
                let values = [
                    packed(group, lane, &dividend),
                    packed(group, lane, &divisor),
                ];
                seen.fail(site, group, lane, values);
            }
        });
    }
}
