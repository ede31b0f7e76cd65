//! `undefined-math`, by the table of rules in `sanitize::checks::math`.

use super::events::{Observer, Operation, component};
use super::watches::{Watches, packed};
use crate::model::Code;
use crate::sanitize::checks::math::{rule, wording};

pub struct Math;

impl Observer for Math {
    fn operation(&self, operation: &Operation, watches: &mut Watches) {
        if !matches!(operation.name, "uint" | "uint64_t") {
            return check(operation, 0, 4, watches);
        }
        // A constructor converts each of its arguments, and only as many components as it needs.
        let mut needed = operation.expr.ty.scalars().unwrap_or(4);
        for (index, operands) in operation.operands.chunks(1).enumerate() {
            check(
                &Operation {
                    operands,
                    ..*operation
                },
                index,
                needed.max(1),
                watches,
            );
            needed = needed.saturating_sub(operands[0].len());
        }
    }
}

fn check(operation: &Operation, variant: usize, most_components: usize, watches: &mut Watches) {
    let (
        &Operation {
            expr,
            name,
            operands,
        },
        types,
    ) = (operation, operation.types());
    let Some(rule) = rule(name, &types) else {
        return;
    };
    let wording = wording(
        expr,
        name,
        rule,
        rule.operands.iter().map(|&at| types[at]).collect(),
    );
    let Some(site) = watches.site(Code::UndefinedMath, &expr.tokens, variant, wording) else {
        return;
    };
    let [a, b] = [0, rule.operands.len() - 1].map(|at| operands[rule.operands[at]].clone());
    let components = a.len().max(b.len()).min(most_components);
    let (fails, bits) = (rule.fails, (8 * types[0].scalar.bytes()) as f64);
    watches.add(move |group, seen| {
        let (registers, active) = (&group.registers, &group.active);
        let fails_in = |lane: &&usize| {
            let real = |operand, index| registers.real(component(operand, index), **lane);
            (0..components).any(|index| fails(real(&a, index), real(&b, index), bits))
        };
        // Bounds and shifts are often the same in every lane, and then one lane answers for all.
        let is_uniform = a
            .iter()
            .chain(&b)
            .all(|at| registers.is_uniform(*at, active));
        if is_uniform && active.list.first().filter(fails_in).is_none() {
            return;
        }
        for &lane in active.list.iter().filter(fails_in) {
            seen.fail(
                site,
                group,
                lane,
                [packed(group, lane, &a), packed(group, lane, &b)],
            );
        }
    });
}
