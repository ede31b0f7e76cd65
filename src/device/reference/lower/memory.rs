//! Reads and writes a place, wherever it is.

use std::collections::HashSet;
use std::sync::Arc;

use super::lowerer::{Home, Lowerer, Place, Purpose, Value};
use crate::device::reference::machine::code::{Element, Field, Instruction, Transfer};
use crate::device::reference::machine::memory::{Bank, NOWHERE};
use crate::device::reference::machine::registers::Register;
use crate::device::reference::observers::events::{Details, MemoryAccess, Reach, Used, Vector};
use crate::glsl::ast::{Expr, Tokens};
use crate::model::{Access, Layout, Scalar};
use crate::plan::views::View;
use crate::sanitize::dependence::{Dependence, Through};
use crate::sanitize::events::Use;

/// Where an access to a block or a shared variable goes.
#[derive(Clone, Copy)]
pub struct Target {
    pub bank: Bank,
    /// The word that the place's offset counts from.
    pub location: Register,
    /// `None` for what no observer follows: uniforms, uniform blocks and counters.
    pub memory: Option<usize>,
    pub slot: Option<usize>,
}

/// The first word of a vector, and the word and the type of each scalar that is picked of it.
type Picked = (usize, Vec<(usize, Scalar)>);

fn vectors(place: &Place) -> Vec<Picked> {
    let mut all = Vec::new();
    match (&place.layout, &place.picks) {
        (Some(Layout::Leaf(leaf)), Some(picks)) => {
            let scalars = picks
                .iter()
                .map(|pick| ((place.offset + pick) / 4, leaf.ty.scalar));
            all.push((place.offset / 4, scalars.collect()));
        }
        (Some(layout), _) => add_vectors(layout, place.offset, &mut all),
        (None, _) => {}
    }
    all
}

fn add_vectors(layout: &Layout, start: usize, all: &mut Vec<Picked>) {
    match layout {
        Layout::Leaf(leaf) => {
            let scalars = leaf
                .offsets()
                .map(|offset| ((start + offset) / 4, leaf.ty.scalar));
            let scalars: Vec<_> = scalars.collect();
            all.extend(
                scalars
                    .chunks(leaf.ty.rows)
                    .map(|column| (column[0].0, column.to_vec())),
            );
        }
        Layout::Array {
            element,
            len,
            stride,
        } => {
            (0..len.unwrap_or(0))
                .for_each(|index| add_vectors(element, start + index * stride, all));
        }
        Layout::Struct(fields) => {
            fields
                .iter()
                .for_each(|field| add_vectors(&field.layout, start + field.offset, all));
        }
    }
}

/// The word and the type of each scalar of a place.
pub fn words(place: &Place) -> Vec<(usize, Scalar)> {
    vectors(place)
        .into_iter()
        .flat_map(|(_, scalars)| scalars)
        .collect()
}

pub fn reach(place: &Place, target: Target, value: &[Register]) -> Reach {
    let mut value = value.iter().copied();
    let vector = |(first_word, scalars): Picked| Vector {
        first_word: first_word as u32,
        scalars: scalars
            .iter()
            .map(|(word, _)| *word as u32)
            .zip(&mut value)
            .collect(),
    };
    Reach::Words(
        target.location,
        vectors(place).into_iter().map(vector).collect(),
    )
}

impl Lowerer<'_> {
    /// The value may be in the very registers of a variable.
    pub fn read(&mut self, place: &Place, tokens: &Tokens, purpose: Purpose) -> Value {
        let words = words(place);
        if let Home::Registers(among) = &place.home {
            let scalar = |&(word, _): &(usize, _)| self.read_register(among, word, place.shift);
            return words.iter().map(scalar).collect();
        }
        let scalars: Vec<Scalar> = words.iter().map(|(_, scalar)| *scalar).collect();
        let loaded = self.per_target(place, &scalars, &mut |lowerer, target| {
            let value = lowerer.fresh(&scalars);
            let fields = words
                .iter()
                .zip(&value)
                .map(|(&(word, _), &to)| Field::whole(to, word));
            let load = lowerer.transfer(target, 4, fields.collect());
            lowerer.emit(Instruction::Load(load));
            let details = Details {
                copies: purpose != Purpose::Compute,
                ..Details::default()
            };
            let reach = reach(place, target, &value);
            lowerer.note_access(
                tokens,
                Access::READ,
                (target, place.coherent),
                reach,
                details,
            );
            value
        });
        // In memory, any word but zero is true.
        let as_bool = |word: Register| match word.scalar {
            Scalar::Bool => self.compute("to bool", &[word], Scalar::Bool),
            _ => word,
        };
        loaded.into_iter().map(as_bool).collect()
    }

    /// Gives the value, in registers that the write has not changed.
    pub fn write(&mut self, place: &Place, target: &Expr, value: Value) -> Value {
        let words = words(place);
        if let Home::Registers(among) = &place.home {
            return self.write_registers(among, &words, place.shift, value);
        }
        let tokens = &target.tokens;
        let is_struct = !target.ty.innermost().members().is_empty();
        self.per_target(place, &[], &mut |lowerer, target| {
            let fields = words
                .iter()
                .zip(&value)
                .map(|(&(word, _), &from)| Field::whole(from, word));
            let store = lowerer.transfer(target, 4, fields.collect());

            lowerer.emit(Instruction::Store(store));
            lowerer.note_stored(tokens, &value, target, is_struct);
            let (reach, details) = (reach(place, target, &value), Details::default());
            lowerer.note_access(
                tokens,
                Access::WRITE,
                (target, place.coherent),
                reach,
                details,
            );
            Vec::new()
        });
        value
    }

    fn read_register(
        &mut self,
        among: &Arc<[Register]>,
        first: usize,
        shift: Register,
    ) -> Register {
        let from = Element {
            among: Arc::clone(among),
            first,
            shift,
        };
        let scalar = among
            .get(first)
            .map_or(Scalar::Uint, |register| register.scalar);
        if let Some(shift) = self.allocator.bits_of(shift) {
            return from
                .chosen(shift as u32)
                .unwrap_or_else(|| self.zeros(&[scalar])[0]);
        }
        let to = self.allocator.fresh(scalar);
        self.emit(Instruction::Gather { to, from });
        to
    }

    /// `table[index]`, or zero beyond its end. Its entries are of 32 bits.
    pub fn gather(&mut self, table: &[Register], index: Register) -> Register {
        self.read_register(&table.into(), 0, index)
    }

    fn write_registers(
        &mut self,
        among: &Arc<[Register]>,
        words: &[(usize, Scalar)],
        shift: Register,
        mut value: Value,
    ) -> Value {
        // As in `v = v.yx`, a later scalar may be read from where an earlier one is written.
        let own: HashSet<u32> = match value.len() {
            1 => HashSet::new(),
            _ => among.iter().map(|register| register.index).collect(),
        };
        if value.iter().any(|scalar| own.contains(&scalar.index)) {
            value = self.copied(&value);
        }
        for (&(first, _), &from) in words.iter().zip(&value) {
            let to = Element {
                among: Arc::clone(among),
                first,
                shift,
            };
            match self.allocator.bits_of(shift) {
                Some(shift) => self.copy(to.chosen(shift as u32).as_slice(), &[from]),
                None => _ = self.emit(Instruction::Scatter { to, from }),
            }
        }
        value
    }

    /// Lowers `work` for each memory that a place may be in, as [`Self::per_slot`] does.
    pub fn per_target(
        &mut self,
        place: &Place,
        result: &[Scalar],
        work: &mut dyn FnMut(&mut Self, Target) -> Value,
    ) -> Value {
        let resources = self.watches.tables.setup.memories.len();
        let (location, slot) = (place.shift, None);
        match place.home {
            Home::Shared(memory) => {
                let bank = Bank::Shared(memory - resources);
                work(
                    self,
                    Target {
                        bank,
                        location,
                        memory: Some(memory),
                        slot,
                    },
                )
            }
            Home::Uniforms | Home::Registers(_) => work(
                self,
                Target {
                    bank: Bank::Uniforms,
                    location,
                    memory: None,
                    slot,
                },
            ),
            Home::Block { .. } | Home::Counters(_) => {
                self.per_slot(place, result, &mut |lowerer, slot| {
                    let location = match lowerer.binding(slot).map(|binding| &binding.view) {
                        Some(View::Buffer(range)) if range.start > 0 => {
                            let [start, one] =
                                [range.start / 4, 1].map(|value| lowerer.uint(value));
                            lowerer.element(location, start, NOWHERE as usize, one)
                        }
                        _ => location,
                    };
                    let target = lowerer.target_in(slot, location);
                    work(lowerer, target)
                })
            }
        }
    }

    pub fn target_in(&self, slot: usize, location: Register) -> Target {
        let memory = self.watches.tables.setup.slots[slot].memory;
        Target {
            bank: Bank::Slot(slot),
            location,
            memory,
            slot: Some(slot),
        }
    }

    pub fn transfer(&mut self, target: Target, unit: usize, fields: Vec<Field>) -> Transfer {
        let has_floats = fields.iter().any(|field| field.register.scalar.is_float());
        Transfer {
            bank: target.bank,
            location: target.location,
            is_uniform: self.allocator.bits_of(target.location).is_some(),
            unit,
            fields,

            origin: if has_floats {
                self.origin(Scalar::Float)
            } else {
                0
            },
        }
    }

    pub fn note_stored(
        &mut self,
        tokens: &Tokens,
        value: &[Register],
        to: Target,
        is_struct: bool,
    ) {
        if let Some(memory) = to.memory {
            let purpose = Use::Store {
                memory,
                slot: to.slot,
                is_struct,
            };
            let used = Used {
                tokens,
                value,
                purpose,
                location: Some(to.location),
            };
            self.notify(|observer, watches| observer.used(&used, watches));
        }
    }

    pub fn note_access(
        &mut self,
        tokens: &Tokens,
        kind: Access,
        (target, coherent): (Target, bool),
        reach: Reach,
        details: Details,
    ) {
        if kind == Access::ATOMIC || (kind == Access::READ && coherent) {
            self.note_possible_wait(tokens, target);
        }
        if let Some(memory) = target.memory {
            let slot = target.slot;
            let access = MemoryAccess {
                tokens,
                kind,
                memory,
                slot,
                coherent,
                reach,
                details,
            };
            self.notify(|observer, watches| observer.access(&access, watches));
        }
    }

    /// A loop may be waiting for another invocation, if what it reads here decides a branch.
    fn note_possible_wait(&mut self, tokens: &Tokens, target: Target) {
        if !self.breakables.iter().any(|around| around.is_loop) {
            return;
        }
        let decides = self
            .known
            .decides_a_branch
            .entry(tokens.clone())
            .or_insert_with(|| {
                Dependence::on_expression(self.shader, Through::Conditions, tokens)
                    .decides_a_branch()
            });
        if *decides {
            self.breakables
                .iter_mut()
                .for_each(|around| around.waits = true);
            self.code.needs_one_thread |= target.slot.is_some();
        }
    }
}
