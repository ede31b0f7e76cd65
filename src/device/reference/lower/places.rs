//! Works out which part of which variable an expression names.
//!
//! Every kind of variable has a layout, so that one set of rules selects from all. A private one's
//! is tight, over its registers.

use super::lowerer::{Home, Lowerer, Place, Purpose, Value};
use crate::device::reference::machine::memory::NOWHERE;
use crate::device::reference::machine::registers::Register;
use crate::device::reference::observers::events::Indexing;
use crate::glsl::addressing::Addresses;
use crate::glsl::ast::{Expr, ExprKind, Storage, VarId};
use crate::glsl::declared::tight;
use crate::glsl::types::{Len, Type};
use crate::model::{Layout, Leaf, Numeric, Role, Scalar};
use crate::sanitize::events::Use;
use crate::sanitize::instrumented::SharedVariable;
use crate::sanitize::setup::Memory;

impl Lowerer<'_> {
    /// Evaluates and checks the indices on the way.
    pub fn place(&mut self, expr: &Expr) -> Place {
        let (root, selections) = expr.chain();
        let mut place = match root.kind {
            ExprKind::Variable(id) => self.variable(id),
            _ => {
                let value = self.expression(root, Purpose::Copy);
                self.place_of_value(&value, &root.ty)
            }
        };
        for selection in selections {
            match &selection.kind {
                ExprKind::Member(member) => {
                    self.member(&mut place, &selection.operands[0].ty, *member)
                }
                ExprKind::Swizzle(picks) => swizzle(&mut place, picks),
                _ => self.index(&mut place, selection),
            }
        }
        place
    }

    pub fn variable(&mut self, id: VarId) -> Place {
        let variable = &self.module.variables[id];
        if variable.storage == Storage::BuiltIn && variable.name.to_lowercase().contains("subgroup")
        {
            self.note_subgroup_use(&variable.name);
        }
        if let Some(place) = self.variables.get(&id) {
            return place.clone();
        }
        let mut place = match (&variable.value, variable.storage) {
            (Some(numbers), _) => {
                let value: Value = numbers.iter().map(|number| self.number(*number)).collect();
                self.place_of_value(&value, &variable.ty)
            }
            (None, Storage::Shared) => self.shared(id),
            (None, Storage::Uniform) if variable.ty.is_counter() => self.counter(id),
            (None, Storage::Uniform) => {
                let offset = self.request.uniforms.offset_of(&variable.name);
                Place {
                    offset,
                    ..self.whole_place(Home::Uniforms, tight(&variable.ty))
                }
            }
            (None, storage @ (Storage::Buffer | Storage::UniformBlock)) => {
                let slot = self.slots.get(&(id, 0));
                let layout =
                    slot.and_then(|&slot| self.watches.tables.setup.slots[slot].layout.clone());
                let is_storage = storage == Storage::Buffer;
                self.whole_place(
                    Home::Block {
                        is_storage,
                        is_entered: false,
                    },
                    layout,
                )
            }
            (None, Storage::BuiltIn | Storage::Private | Storage::Parameter) => {
                let value = self.built_in_variable(&variable.name, &variable.ty);
                self.place_of_value(&value, &variable.ty)
            }
        };
        if (variable.is_block() || variable.ty.holds_opaque()) && !variable.ty.is_counter() {
            place.handle = Some((id, self.uint(0)));
        }
        place.coherent = variable.qualifiers.is_coherent();
        self.variables.insert(id, place.clone());
        place
    }

    fn shared(&mut self, id: VarId) -> Place {
        let (variable, usage) = (&self.module.variables[id], self.shader.usage);
        let layout = tight(&variable.ty).unwrap_or(Layout::Struct(Vec::new()));
        let shared = SharedVariable {
            name: variable.name.to_string(),
            layout: layout.clone(),
        };
        let words = shared.locations();
        let addresses = self
            .known
            .addresses
            .get_or_insert_with(|| Addresses::of(self.module, usage));
        let by_vector = addresses.of_variable(id).whole_vectors;
        let tables = &mut self.watches.tables;
        let memory = tables.add_shared(shared, usage.access((id, 0)), by_vector);
        if !self.request.conditions.is_checked {
            let unwatched = Memory {
                tracks_init: false,
                tracks_races: false,
                ..tables.memories[memory]
            };
            tables.memories[memory] = unwatched;
        }
        self.code.shared.push((tables.memories[memory], words));
        self.whole_place(Home::Shared(memory), Some(layout))
    }

    fn counter(&mut self, id: VarId) -> Place {
        let name = &self.module.variables[id].name;
        let mut slots = self.request.interface.variables.iter().enumerate();
        let found = slots.find_map(|(slot, variable)| match &variable.role {
            Role::Counters(layout) => Some((slot, layout.field(name)?)),
            _ => None,
        });
        let (slot, field) = found.unzip();
        let layout = field.map(|field| field.layout.clone());
        let offset = field.map_or(0, |field| field.offset);
        Place {
            offset,
            ..self.whole_place(Home::Counters(slot), layout)
        }
    }

    fn member(&mut self, place: &mut Place, of: &Type, index: usize) {
        let member = &of.members()[index];
        let field = place
            .layout
            .as_ref()
            .and_then(|layout| layout.field(&member.name));
        place.offset += field.map_or(0, |field| field.offset);
        place.layout = field.map(|field| field.layout.clone());
        place.coherent |= member.qualifiers.is_coherent();
        if let Home::Block { is_entered, .. } = &mut place.home {
            *is_entered = true;
        } else if let Some((_, handle)) = &mut place.handle {
            let [before, one] = [of.handles_before(index), 1].map(|value| self.uint(value));
            *handle = self.element(*handle, before, NOWHERE as usize, one);
        }
    }

    fn index(&mut self, place: &mut Place, selection: &Expr) {
        let (array, given) = (&selection.operands[0], &selection.operands[1]);
        let value = self.expression(given, Purpose::Compute);
        self.note_use(&given.tokens, &value, Use::Index);
        let index = self.convert(value[0], Scalar::Uint);
        let in_storage_block = matches!(
            place.home,
            Home::Block {
                is_storage: true,
                is_entered: true
            }
        );
        let mut indexing = Indexing {
            expr: selection,
            so_far: place.shift,
            index,
            len: 0,
            in_storage_block,
            slot: None,
        };

        let Len::Known(len) = array.ty.indexed().1 else {
            let stride = step_in(place);
            let stride = self.uint(stride / 4);
            place.shift = self.per_slot(place, &[Scalar::Uint], &mut |lowerer, slot| {
                let len = lowerer.tail_len(slot);
                lowerer.check_index(&Indexing {
                    len,
                    slot: Some(slot),
                    ..indexing
                });
                vec![lowerer.element(indexing.so_far, index, len as usize, stride)]
            })[0];
            return;
        };
        indexing.len = len as u32;
        self.check_index(&indexing);
        let is_in_block = matches!(
            place.home,
            Home::Block {
                is_entered: true,
                ..
            }
        );
        if let (Some((_, handle)), false) = (&mut place.handle, is_in_block) {
            let stride = self.uint(selection.ty.handles());
            *handle = self.element(*handle, index, len, stride);
        }
        if place.layout.is_some()
            && !matches!(
                place.home,
                Home::Block {
                    is_entered: false,
                    ..
                }
            )
        {
            self.index_data(place, index, len);
        }
    }

    fn index_data(&mut self, place: &mut Place, index: Register, len: usize) {
        let constant = self
            .allocator
            .bits_of(index)
            .map(|bits| bits as usize)
            .filter(|at| *at < len);
        let picks = place.picks.take();
        let stride = step_in(place);
        match (constant, picks) {
            (Some(index), Some(picks)) => place.offset += picks[index],
            (Some(index), None) => place.offset += index * stride,
            (None, None) => {
                let stride = self.uint(stride / 4);
                place.shift = self.element(place.shift, index, len, stride);
            }
            // The components of a swizzle are not evenly spaced.
            (None, Some(picks)) => {
                let words: Value = picks.iter().map(|offset| self.uint(offset / 4)).collect();
                let [zero, one] = [0, 1].map(|value| self.uint(value));
                let checked = self.element(place.shift, index, len, zero);
                let word = self.gather(&words, index);
                place.shift = self.element(checked, word, NOWHERE as usize, one);
            }
        }
    }

    fn check_index(&mut self, indexing: &Indexing) {
        let constant = self.allocator.bits_of(indexing.index);
        if constant.is_none_or(|index| index >= indexing.len.into()) {
            self.notify(|observer, watches| observer.index(indexing, watches));
        }
    }

    /// `start + index * stride`, or `NOWHERE` if the index is out of range.
    pub fn element(
        &mut self,
        start: Register,
        index: Register,
        len: usize,
        stride: Register,
    ) -> Register {
        let len = self.uint(len);
        self.compute("element", &[start, index, len, stride], Scalar::Uint)
    }

    /// The length of the unsized array of the block in a slot.
    pub fn tail_len(&self, slot: usize) -> u32 {
        let role = &self.request.interface.variables[slot].role;
        self.binding(slot)
            .and_then(|binding| binding.view.size(role))
            .map_or(0, |size| size[0])
    }

    /// Lowers `work` for each slot that a place may be in, and runs it for the one that it is in.
    /// The result is zero if nothing is bound there.
    pub fn per_slot(
        &mut self,
        place: &Place,
        result: &[Scalar],
        work: &mut dyn FnMut(&mut Self, usize) -> Value,
    ) -> Value {
        let zeros = self.zeros(result);
        let Some((variable, handle)) = place.handle else {
            return match place.home {
                Home::Counters(Some(slot)) if self.binding(slot).is_some() => work(self, slot),
                _ => zeros,
            };
        };
        let chosen = self.allocator.bits_of(handle);
        let all = 0..self.module.variables[variable].ty.handles();
        let possible = all.filter(|element| chosen.is_none_or(|chosen| chosen == *element as u64));
        let slots =
            possible.filter_map(|element| Some((element, *self.slots.get(&(variable, element))?)));
        let slots: Vec<_> = slots
            .filter(|(_, slot)| self.binding(*slot).is_some())
            .collect();
        if chosen.is_some() {
            return slots.first().map_or(zeros, |&(_, slot)| work(self, slot));
        }
        let value = self.fresh(result);
        self.copy(&value, &zeros);
        for (element, slot) in slots {
            self.scoped(|lowerer| {
                let element = lowerer.uint(element);
                let is_chosen = lowerer.compute("==", &[handle, element], Scalar::Bool);
                let skip = lowerer.branch(is_chosen, false);
                let of_slot = work(lowerer, slot);
                lowerer.copy(&value, &of_slot);
                lowerer.land([skip]);
            });
        }
        value
    }
}

fn swizzle(place: &mut Place, picks: &[usize]) {
    let Some(Layout::Leaf(leaf)) = &place.layout else {
        return;
    };
    let offsets = place
        .picks
        .take()
        .unwrap_or_else(|| leaf.offsets().collect());
    place.picks = Some(picks.iter().map(|&pick| offsets[pick]).collect());
}

/// Makes the layout that of an element, and gives the bytes from one element to the next.
fn step_in(place: &mut Place) -> usize {
    let (layout, stride) = match place.layout.take() {
        Some(Layout::Array {
            element, stride, ..
        }) => (*element, stride),
        Some(Layout::Leaf(leaf)) if leaf.ty.is_matrix() => {
            let column = Numeric::vector(leaf.ty.scalar, leaf.ty.rows);
            (
                Layout::Leaf(Leaf {
                    ty: column,
                    column_stride: 0,
                    ..leaf
                }),
                leaf.column_stride,
            )
        }
        Some(Layout::Leaf(leaf)) => (
            Layout::Leaf(Leaf::tight(leaf.ty.scalar.into())),
            leaf.row_stride,
        ),
        _ => return 0,
    };
    place.layout = Some(layout);
    stride
}
