//! Hands out registers. Those of a scope are free again once it ends.

use std::collections::HashMap;

use crate::device::reference::machine::registers::Register;
use crate::model::Scalar;

#[derive(Default)]
pub struct Allocator {
    pub count: u32,
    /// In the order in which they were handed out.
    in_use: Vec<Register>,
    /// Narrow and wide ones apart. Their lanes lie differently, so a register that changed its
    /// width would spoil the lanes that wait elsewhere.
    free: [Vec<u32>; 2],
    constants: HashMap<(bool, u64), u32>,
    bits: HashMap<u32, u64>,
}

impl Allocator {
    /// A register that no scope frees.
    pub fn lasting(&mut self, scalar: Scalar) -> Register {
        self.count += 1;
        Register {
            index: self.count - 1,
            scalar,
        }
    }

    pub fn fresh(&mut self, scalar: Scalar) -> Register {
        let register = match self.free[usize::from(scalar.bytes() == 8)].pop() {
            Some(index) => Register { index, scalar },
            None => self.lasting(scalar),
        };
        self.in_use.push(register);
        register
    }

    pub fn begin_scope(&self) -> usize {
        self.in_use.len()
    }

    pub fn end_scope(&mut self, start: usize) {
        for register in self.in_use.drain(start..) {
            self.free[usize::from(register.is_wide())].push(register.index);
        }
    }

    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Register {
        let key = (scalar.bytes() == 8, bits);
        if let Some(&index) = self.constants.get(&key) {
            return Register { index, scalar };
        }
        let register = self.lasting(scalar);
        self.constants.insert(key, register.index);
        self.bits.insert(register.index, bits);
        register
    }

    /// The value of a register, if it is a constant.
    pub fn bits_of(&self, register: Register) -> Option<u64> {
        self.bits.get(&register.index).copied()
    }

    pub fn constants(&self) -> Vec<(Register, u64)> {
        let constant = |(&(is_wide, bits), &index): (&(bool, u64), &u32)| {
            let scalar = if is_wide {
                Scalar::Uint64
            } else {
                Scalar::Uint
            };
            (Register { index, scalar }, bits)
        };
        self.constants.iter().map(constant).collect()
    }
}
