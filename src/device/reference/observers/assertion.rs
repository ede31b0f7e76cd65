//! `assert-failed`.

use super::events::{Observer, Operation};
use super::watches::{Watches, packed};
use crate::model::Code;
use crate::sanitize::checks::assertion::wording;

pub struct Assertion;

impl Observer for Assertion {
    fn operation(&self, operation: &Operation, watches: &mut Watches) {
        // For a comparison, its two sides follow the condition.
        let ("GLASSAY_ASSERT", [condition, sides @ ..]) = (operation.name, operation.operands)
        else {
            return;
        };
        let call = operation.expr;
        let wording = wording(watches.shader.unit, call, &operation.types()[1..]);
        let Some(site) = watches.site(Code::AssertFailed, &call.tokens, 0, wording) else {
            return;
        };
        let condition = condition.clone();
        let sides = [0, 1].map(|index| sides.get(index).cloned().unwrap_or_default());
        watches.each_lane(move |group, seen, lane| {
            if condition
                .iter()
                .any(|holds| group.registers.real(*holds, lane) == 0.0)
            {
                seen.fail(
                    site,
                    group,
                    lane,
                    sides.each_ref().map(|side| packed(group, lane, side)),
                );
            }
        });
    }
}
