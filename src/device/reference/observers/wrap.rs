//! `unsigned-wrap`.
//!
//! A subtraction that can reach a comparison remembers its operands when it wraps, and the
//! comparison looks for that very result.

use std::collections::BTreeMap;

use super::events::{Observer, Operation, component};
use super::watches::Watches;
use crate::device::reference::machine::registers::Register;
use crate::glsl::ast::{Expr, Tokens};
use crate::glsl::number::Number;
use crate::model::{Code, Numeric};
use crate::sanitize::Shader;
use crate::sanitize::checks::wrap::flows::{Flows, Key, key};
use crate::sanitize::checks::wrap::{compared_subtractions, compares, wording};

pub struct Wrap {
    flows: Flows,
    subtractions: BTreeMap<Key, Numeric>,
}

impl Wrap {
    pub fn new(shader: Shader) -> Self {
        let flows = Flows::of(shader.module, shader.usage);
        Self {
            subtractions: compared_subtractions(shader, &flows),
            flows,
        }
    }
}

impl Observer for Wrap {
    fn operation(&self, operation: &Operation, watches: &mut Watches) {
        let &Operation { expr, operands, .. } = operation;
        if let (Some(ty), [left, right]) = (self.subtractions.get(&key(expr)), operands) {
            remember(key(expr), ty.rows, [left.clone(), right.clone()], watches);
        }
        if !compares(expr) {
            return;
        }
        for (index, (side, value)) in expr.operands.iter().zip(operands).enumerate() {
            for (start, end) in self.flows.sources(side.unconverted()) {
                if let Some(&ty) = self.subtractions.get(&(start, end))
                    && Some(ty.scalar) == side.unconverted().ty.scalar()
                {
                    look_for(&(start..end), ty, (expr, index), value.clone(), watches);
                }
            }
        }
    }
}

fn remember(subtraction: Key, rows: usize, operands: [Vec<Register>; 2], watches: &mut Watches) {
    watches.each_lane(move |group, _, lane| {
        let pair = |row| {
            operands
                .each_ref()
                .map(|of| group.registers.bits(component(of, row), lane))
        };
        if (0..rows).map(pair).any(|[left, right]| left < right) {
            let pairs = (0..rows).map(pair).collect();
            group
                .notes
                .wraps
                .borrow_mut()
                .insert((subtraction, lane), pairs);
        }
    });
}

fn look_for(
    subtraction: &Tokens,
    ty: Numeric,
    (comparison, side): (&Expr, usize),
    value: Vec<Register>,
    watches: &mut Watches,
) {
    let wording = wording(watches.shader.unit, subtraction, comparison, ty);
    let variant = comparison.operands[side].tokens.start;
    let Some(site) = watches.site(Code::UnsignedWrap, subtraction, variant, wording) else {
        return;
    };
    let key = (subtraction.start, subtraction.end);
    watches.add(move |group, seen| {
        let wraps = group.notes.wraps.borrow();
        for &lane in group.active.list.iter().take_while(|_| !wraps.is_empty()) {
            let Some(pairs) = wraps.get(&(key, lane)) else {
                continue;
            };
            // A swizzle may have moved any component to any other.
            let is_compared = |&[left, right]: &[u64; 2]| {
                let result = Number::from_bits(ty.scalar, left.wrapping_sub(right));
                let is_it =
                    |at: &Register| group.registers.number(*at, lane) == result.to(at.scalar);
                left < right && value.iter().any(is_it)
            };
            if pairs.iter().any(is_compared) {
                let word = |bits: u64| match ty.scalar.bytes() {
                    8 => (bits as f32).to_bits(),
                    _ => bits as u32,
                };
                let operand = |at: usize| {
                    [0, 1, 2, 3].map(|row| pairs.get(row).map_or(0, |pair| word(pair[at])))
                };
                seen.fail(site, group, lane, [operand(0), operand(1)]);
            }
        }
    });
}
