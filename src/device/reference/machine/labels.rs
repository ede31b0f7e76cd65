//! The label beside each private scalar: where its unset value, infinity or NaN came from.
//!
//! `sanitize::labels` says what the numbers mean. A register in which no lane has a label keeps
//! none, so code that only ever computes with good values pays one test for each instruction.

use super::lanes::Active;
use super::registers::{Register, Registers};
use crate::sanitize::labels::origins::{DELIBERATE, FIRST_UNSET};

/// Which inputs of an operation its result comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    All,
    /// The third, and whichever of the first two it selects.
    Selected,
    /// An integer is often filled field by field, so its old bits count as set.
    AllButFirst,
    /// `min` and `max` pass on the first input that has the result's value.
    Extreme,
}

pub struct Labels {
    /// By register. Each is empty, or has a label for every lane.
    columns: Vec<Vec<u32>>,
    lanes: usize,
}

impl Labels {
    pub fn new(registers: usize, lanes: usize) -> Self {
        Self {
            columns: vec![Vec::new(); registers],
            lanes,
        }
    }

    #[inline]
    pub fn has_any(&self, register: Register) -> bool {
        !self.columns[register.index as usize].is_empty()
    }

    #[inline]
    pub fn get(&self, register: Register, lane: usize) -> u32 {
        self.columns[register.index as usize]
            .get(lane)
            .copied()
            .unwrap_or(0)
    }

    pub fn set(&mut self, register: Register, lane: usize, label: u32) {
        if label != 0 || self.has_any(register) {
            let column = &mut self.columns[register.index as usize];
            column.resize(self.lanes, 0);
            column[lane] = label;
        }
    }

    #[inline]
    pub fn clear(&mut self, register: Register, active: &Active) {
        if !self.has_any(register) {
            return;
        }
        match active.list.len() == self.lanes {
            true => self.columns[register.index as usize].clear(),
            false => self.assign(register, active, |_, _| 0),
        }
    }

    /// Gives each active lane the label that `of` gives it.
    pub fn assign(&mut self, to: Register, active: &Active, of: impl Fn(&Self, usize) -> u32) {
        for &lane in &active.list {
            self.set(to, lane, of(self, lane));
        }
        let column = &mut self.columns[to.index as usize];
        if column.iter().all(|label| *label == 0) {
            column.clear();
        }
    }

    /// The label of a result. `own` is that of the operation, or zero if origins are not followed.
    pub fn of_result(&self, registers: &Registers, operation: &Operation, lane: usize) -> u32 {
        let &Operation {
            output,
            inputs,
            flow,
            own,
        } = operation;
        let selected;
        let inputs = match flow {
            Flow::All | Flow::Extreme => inputs,
            Flow::AllButFirst => &inputs[1..],
            Flow::Selected => {
                selected = [
                    inputs[registers.bits(inputs[2], lane).min(1) as usize],
                    inputs[2],
                ];
                &selected
            }
        };
        let labels = inputs.iter().map(|input| self.get(*input, lane));
        let highest = labels.max().unwrap_or(0);
        if highest >= FIRST_UNSET {
            return highest;
        }
        let result = registers.real(output, lane);
        if own == 0 || result.is_finite() {
            return 0;
        }
        // A NaN is passed on from a NaN, and an infinity from an infinity. Anything else is new.
        let chosen = inputs
            .iter()
            .position(|input| flow == Flow::Extreme && registers.real(*input, lane) == result);
        let inputs = chosen.map_or(inputs, |index| &inputs[index..=index]);
        let inherited = inputs.iter().filter_map(|&input| {
            let (value, label) = (registers.real(input, lane), self.get(input, lane));
            let is_alike = !value.is_finite() && value.is_nan() == result.is_nan();
            let of_constant = if value.is_nan() { own } else { DELIBERATE };
            is_alike.then_some(if label == 0 { of_constant } else { label })
        });
        inherited.max().unwrap_or(own)
    }
}

/// An operation whose result is in its register, and needs a label.
pub struct Operation<'a> {
    pub output: Register,
    pub inputs: &'a [Register],
    pub flow: Flow,
    pub own: u32,
}
