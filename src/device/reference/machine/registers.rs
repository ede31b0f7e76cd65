//! A group's private state: for each register, a column with one scalar for each lane.
//!
//! A result is made in a spare column, and only then given to the active lanes. So an instruction
//! may read what it writes, and a lane that is waiting elsewhere keeps what it had.

use bytemuck::{cast_slice, cast_slice_mut};

use super::lanes::Active;
use crate::glsl::number::Number;
use crate::model::Scalar;

/// A register, and the type that its bits are read as. A `bool` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub index: u32,
    pub scalar: Scalar,
}

impl Register {
    pub fn is_wide(self) -> bool {
        self.scalar.bytes() == 8
    }

    /// The same bits as another type of the same width.
    pub fn read_as(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }
}

/// It has room for 64-bit scalars. Those of 32 bits lie packed in its first half.
pub type Column = [u64];

#[inline]
pub fn get(column: &Column, is_wide: bool, lane: usize) -> u64 {
    match is_wide {
        true => column[lane],
        false => cast_slice::<u64, u32>(column)[lane].into(),
    }
}

#[inline]
pub fn set(column: &mut Column, is_wide: bool, lane: usize, bits: u64) {
    match is_wide {
        true => column[lane] = bits,
        false => cast_slice_mut::<u64, u32>(column)[lane] = bits as u32,
    }
}

pub struct Registers {
    columns: Vec<Box<Column>>,
    /// It is absent while a result is being made in it.
    spare: Box<Column>,
    pub lanes: usize,
}

impl Registers {
    pub fn new(count: usize, lanes: usize) -> Self {
        let column: Box<Column> = vec![0; lanes].into();
        Self {
            columns: vec![column.clone(); count],
            spare: column,
            lanes,
        }
    }

    #[inline]
    pub fn column(&self, register: Register) -> &Column {
        &self.columns[register.index as usize]
    }

    /// The lanes of a 32-bit register.
    #[inline]
    pub fn words(&self, register: Register) -> &[u32] {
        cast_slice(self.column(register))
    }

    pub fn words_mut(&mut self, register: Register) -> &mut [u32] {
        cast_slice_mut(&mut self.columns[register.index as usize])
    }

    #[inline]
    pub fn bits(&self, register: Register, lane: usize) -> u64 {
        get(self.column(register), register.is_wide(), lane)
    }

    /// Whether it has the same bits from the first active lane to the last.
    pub fn is_uniform(&self, register: Register, active: &Active) -> bool {
        fn is_constant<T: PartialEq>(lanes: &[T]) -> bool {
            lanes.is_empty() || lanes[1..] == lanes[..lanes.len() - 1]
        }
        match register.is_wide() {
            true => is_constant(&self.column(register)[active.span.clone()]),
            false => is_constant(&self.words(register)[active.span.clone()]),
        }
    }

    pub fn number(&self, register: Register, lane: usize) -> Number {
        Number::from_bits(register.scalar, self.bits(register, lane))
    }

    /// Its value as a double, which holds all but the largest 64-bit integers exactly.
    #[inline]
    pub fn real(&self, register: Register, lane: usize) -> f64 {
        let bits = self.bits(register, lane);
        match register.scalar {
            Scalar::Float => f32::from_bits(bits as u32).into(),
            Scalar::Double => f64::from_bits(bits),
            Scalar::Int => (bits as i32).into(),
            Scalar::Int64 => bits as i64 as f64,
            Scalar::Bool | Scalar::Uint | Scalar::Uint64 => bits as f64,
        }
    }

    #[inline]
    pub fn set(&mut self, register: Register, lane: usize, bits: u64) {
        set(
            &mut self.columns[register.index as usize],
            register.is_wide(),
            lane,
            bits,
        );
    }

    /// Gives the active lanes one value.
    pub fn fill(&mut self, register: Register, active: &Active, bits: u64) {
        self.make(register, active, |_, result| match register.is_wide() {
            true => result[active.span.clone()].fill(bits),
            false => cast_slice_mut::<u64, u32>(result)[active.span.clone()].fill(bits as u32),
        });
    }

    pub fn copy(&mut self, to: Register, from: Register, active: &Active) {
        if to.index != from.index {
            let mut target = std::mem::take(&mut self.columns[to.index as usize]);
            copy_lanes(&mut target, self.column(from), to.is_wide(), active);
            self.columns[to.index as usize] = target;
        }
    }

    /// Has `compute` fill in at least the active lanes of a column, and keeps those.
    #[inline]
    pub fn make(
        &mut self,
        register: Register,
        active: &Active,
        compute: impl FnOnce(&Self, &mut Column),
    ) {
        let mut result = std::mem::take(&mut self.spare);
        compute(self, &mut result);
        let target = &mut self.columns[register.index as usize];
        match active.list.len() == self.lanes {
            true => std::mem::swap(target, &mut result),
            false => copy_lanes(target, &result, register.is_wide(), active),
        }
        self.spare = result;
    }
}

fn copy_lanes(to: &mut Column, from: &Column, is_wide: bool, active: &Active) {
    fn copy<T: Copy>(to: &mut [T], from: &[T], active: &Active) {
        match active.has_gaps() {
            true => active.list.iter().for_each(|&lane| to[lane] = from[lane]),
            false => to[active.span.clone()].copy_from_slice(&from[active.span.clone()]),
        }
    }
    match is_wide {
        true => copy(to, from, active),
        false => copy::<u32>(cast_slice_mut(to), cast_slice(from), active),
    }
}
