//! What observers are told of as a shader is lowered.
//!
//! An event is raised once for each place in the flat code. Its registers have their values by the
//! time that a watch runs.

use std::sync::Arc;

use super::watches::Watches;
use crate::device::reference::machine::group::Group;
use crate::device::reference::machine::memory::NOWHERE;
use crate::device::reference::machine::registers::Register;
use crate::device::reference::machine::sampler::{Lookup, Tap};
use crate::device::reference::machine::seen::Seen;
use crate::glsl::ast::{Expr, Tokens};
use crate::model::{Access, Format, Numeric};
use crate::sanitize::events::Use;
use crate::sanitize::records::Fences;

/// Hardware keeps 8 bits of a filter's weights, so a lighter tap may not be read at all.
const LIGHTEST_TAP: f32 = 1.0 / 256.0;

pub trait Observer {
    fn operation(&self, _: &Operation, _: &mut Watches) {}
    fn index(&self, _: &Indexing, _: &mut Watches) {}
    fn texel(&self, _: &TexelAccess, _: &mut Watches) {}
    fn access(&self, _: &MemoryAccess, _: &mut Watches) {}
    fn image_store(&self, _: &ImageStore, _: &mut Watches) {}
    fn used(&self, _: &Used, _: &mut Watches) {}
    /// An atomic counter has been read or changed. It lies at `word` of the buffer in `slot`.
    fn counter(&self, _call: &Expr, _slot: usize, _word: usize, _: &mut Watches) {}
    fn synchronise(&self, _: Synchronisation, _: &mut Watches) {}
}

/// An operator, a function or a constructor is about to be applied to scalars or vectors, in an
/// expression that is not constant.
pub struct Operation<'a> {
    pub expr: &'a Expr,
    /// A constructor has its scalar's name, and `x /= y` has `/`.
    pub name: &'a str,
    pub operands: &'a [Vec<Register>],
}

impl Operation<'_> {
    pub fn types(&self) -> Vec<Numeric> {
        let of = |operand: &Vec<Register>| Numeric::vector(operand[0].scalar, operand.len());
        self.operands.iter().map(of).collect()
    }
}

/// A scalar operand stands for every component.
pub fn component(operand: &[Register], index: usize) -> Register {
    operand[index.min(operand.len() - 1)]
}

/// An array, a vector or a matrix is about to be indexed.
pub struct Indexing<'a> {
    pub expr: &'a Expr,
    /// It is `NOWHERE` if an earlier index of the same chain was out of range.
    pub so_far: Register,
    pub index: Register,
    pub len: u32,
    pub in_storage_block: bool,
    /// The variable whose binding gives the length, for an unsized array.
    pub slot: Option<usize>,
}

/// A texel has been addressed by its coordinates.
pub struct TexelAccess<'a> {
    pub call: &'a Expr,
    pub slot: usize,
    pub at: &'a [Register],
    pub level: Register,
    pub size: &'a [Register],
    pub location: Register,
}

/// Memory that other invocations can see has just been accessed.
pub struct MemoryAccess<'a> {
    pub tokens: &'a Tokens,
    pub kind: Access,
    pub memory: usize,
    /// The variable, unless it is shared.
    pub slot: Option<usize>,
    pub coherent: bool,
    pub reach: Reach,
    pub details: Details<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct Details<'a> {
    /// Whether the value that is read is only passed on, not computed with.
    pub copies: bool,
    /// For an atomic: its call, with its result, and whether it ignores the old value.
    pub atomic: Option<(&'a Expr, Register)>,
    pub overwrites: bool,
    /// For a sample: a bit for each level of which nothing was written before the dispatch.
    pub blank_levels: u32,
}

/// The locations that an access goes to.
#[derive(Clone)]
pub enum Reach {
    /// Vectors of a block or a shared variable, from a location on.
    Words(Register, Vec<Vector>),
    /// One texel, with the channels that are stored to it.
    Texel(Register, Vec<Register>),
    Taps(Arc<Lookup>),
}

/// The scalars that are loaded or stored of one vector. Words count from the access's location.
#[derive(Clone)]
pub struct Vector {
    pub first_word: u32,
    pub scalars: Vec<(u32, Register)>,
}

/// The locations of a [`Reach`], in the form that a watch goes through.
pub enum Cells {
    /// Each with its distance from the location, and the registers that it holds.
    From(Register, Vec<(u32, Vec<Register>)>),
    Taps(Arc<Lookup>),
}

impl Reach {
    /// With `by_vector`, the first word of a vector stands for all of it.
    pub fn cells(&self, by_vector: bool) -> Cells {
        let of_vector = |Vector {
                             first_word,
                             scalars,
                         }: &Vector|
         -> Vec<_> {
            if by_vector {
                return vec![(
                    *first_word,
                    scalars.iter().map(|(_, value)| *value).collect(),
                )];
            }
            let words = |&(word, value): &(u32, Register)| {
                (word..=word + u32::from(value.is_wide())).map(move |word| (word, vec![value]))
            };
            scalars.iter().flat_map(words).collect()
        };
        match self {
            Self::Words(start, all) => {
                Cells::From(*start, all.iter().flat_map(of_vector).collect())
            }
            Self::Texel(location, stored) => Cells::From(*location, vec![(0, stored.clone())]),
            Self::Taps(lookup) => Cells::Taps(Arc::clone(lookup)),
        }
    }
}

impl Cells {
    #[inline]
    pub fn each(&self, group: &Group, lane: usize, mut visit: impl FnMut(u32, &[Register])) {
        match self {
            Self::From(start, cells) => {
                let start = group.registers.words(*start)[lane];
                if start != NOWHERE {
                    for (distance, values) in cells {
                        visit(start + distance, values);
                    }
                }
            }
            Self::Taps(lookup) => each_tap(lookup, group, lane, |location, _| visit(location, &[])),
        }
    }
}

/// Visits the location and the level of each texel that any driver would read for a sample.
pub fn each_tap(lookup: &Lookup, group: &Group, lane: usize, mut visit: impl FnMut(u32, u32)) {
    lookup.taps(
        &group.registers,
        lane,
        &mut |Tap {
                  location,
                  level,
                  weight,
                  ..
              }| {
            if let Some(location) = location.filter(|_| weight >= LIGHTEST_TAP) {
                visit(location as u32, level);
            }
        },
    );
}

/// A colour has been stored, unless its location is `NOWHERE`.
pub struct ImageStore<'a> {
    pub call: &'a Expr,
    pub slot: usize,
    pub memory: usize,
    pub format: Format,
    pub location: Register,
    pub colour: [Register; 4],
}

impl ImageStore<'_> {
    /// The argument that gives the colour.
    pub fn colour_tokens(&self) -> &Tokens {
        &self.call.operands[self.call.operands.len() - 1].tokens
    }

    /// Adds a watch on each lane whose store was within range. It is also given the location.
    pub fn watch(
        &self,
        watches: &mut Watches,
        watch: impl Fn(&Group, &mut Seen, usize, u32) + Send + Sync + 'static,
    ) {
        let location = self.location;
        watches.each_lane(move |group, seen, lane| {
            let location = group.registers.words(location)[lane];
            if location != NOWHERE {
                watch(group, seen, lane, location);
            }
        });
    }
}

/// A value decides a branch, goes into an address, or is stored.
pub struct Used<'a> {
    pub tokens: &'a Tokens,
    pub value: &'a [Register],
    pub purpose: Use,
    /// For a store, its location, which may be `NOWHERE`.
    pub location: Option<Register>,
}

impl Used<'_> {
    /// Adds a watch on each lane that really uses the value, if any part of it has a label.
    pub fn watch_labelled(
        &self,
        watches: &mut Watches,
        watch: impl Fn(&Group, &mut Seen, usize, &[Register]) + Send + Sync + 'static,
    ) {
        let (value, location) = (self.value.to_vec(), self.location);
        watches.add(move |group, seen| {
            if !value.iter().any(|register| group.labels.has_any(*register)) {
                return;
            }
            for &lane in &group.active.list {
                if location.is_none_or(|at| group.registers.words(at)[lane] != NOWHERE) {
                    watch(group, seen, lane, &value);
                }
            }
        });
    }
}

#[derive(Clone, Copy)]
pub enum Synchronisation {
    Fence(Fences),
    /// The lanes are about to wait at a `barrier()`.
    Barrier,
    SubgroupBarrier,
}
