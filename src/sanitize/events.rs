//! What checks can observe.
//!
//! An event is raised while the shader is rewritten, once for each place in the source. Its
//! strings are GLSL expressions with no side effects, which have their values when the probe runs.
//! `when` is always the condition under which the event really happens.

use super::footprint::{Cell, Footprint};
use super::probes::Probes;
use super::setup::Memory;
use super::values::Operand;
use crate::glsl::ast::{Expr, Tokens};
use crate::model::{Access, Format};

/// One kind of fault. It answers each event that concerns it by adding code to the probe.
pub trait Check {
    /// Functions that its probes call, for one memory.
    fn functions(&self, _id: usize, _memory: &Memory) -> String {
        String::new()
    }
    fn operation(&self, _: &Operation, _: &mut Probes) {}
    fn index(&self, _: &Indexing, _: &mut Probes) {}
    fn texel(&self, _: &TexelAccess, _: &mut Probes) {}
    fn sample(&self, _: &Sample, _: &mut Probes) {}
    fn access(&self, _: &MemoryAccess, _: &mut Probes) {}
    /// A buffer or a shared variable has just been read. The details have the value.
    fn loaded(&self, _: &MemoryAccess, _: &mut Probes) {}
    fn image_store(&self, _: &ImageStore, _: &mut Probes) {}
    /// An atomic on a buffer or on shared memory has just given this result.
    fn atomic_result(&self, _call: &Expr, _result: &str, _: &mut Probes) {}
    /// An atomic counter is about to be read or changed.
    fn counter(&self, _call: &Expr, _: &mut Probes) {}
    fn labelled_use(&self, _: &LabelledUse, _: &mut Probes) {}
}

/// An operator, a built-in function or a constructor is about to be applied to scalars or vectors.
///
/// It is not raised for a constant expression, nor where an operand is a matrix. A constructor may
/// drop the last components of its last operand.
pub struct Operation<'a> {
    pub expr: &'a Expr,
    /// The operator or function. A constructor has its scalar's name, and `x /= y` has `/`.
    pub name: &'a str,
    /// After any implicit conversions.
    pub operands: &'a [Operand],
}

/// An array, vector or matrix is about to be indexed.
pub struct Indexing<'a> {
    pub expr: &'a Expr,
    pub when: &'a str,
    /// Both are `uint`.
    pub index: &'a str,
    pub len: &'a str,
    pub in_storage_block: bool,
    /// The variable whose binding gives the length, for an unsized array.
    pub slot: Option<usize>,
}

/// A texel is about to be addressed by its coordinates.
pub struct TexelAccess<'a> {
    pub call: &'a Expr,
    pub when: &'a str,
    pub slot: usize,
    pub axes: usize,
    /// An `ivec3`.
    pub at: &'a str,
    /// The `uvec3` size of the level, and its `int` number.
    pub size: &'a str,
    pub level: &'a str,
    /// Whether there is such a texel.
    pub inside: &'a str,
}

/// A texture that may be partly unwritten is about to be sampled by position.
pub struct Sample<'a> {
    pub call: &'a Expr,
    pub when: &'a str,
    pub slot: usize,
    pub memory: usize,
    /// A `float`.
    pub lod: &'a str,
    /// Whether nothing is written of a level that it selects.
    pub blank: &'a str,
}

/// Memory that other invocations can see is about to be accessed, within range.
pub struct MemoryAccess<'a> {
    pub tokens: &'a Tokens,
    pub kind: Access,
    pub when: &'a str,
    pub memory: usize,
    /// The variable, unless it is shared.
    pub slot: Option<usize>,
    pub coherent: bool,
    /// The first location, and those that are covered from there.
    pub start: &'a str,
    pub footprint: &'a Footprint,
    pub details: AccessDetails<'a>,
}

#[derive(Clone, Copy, Default)]
pub struct AccessDetails<'a> {
    /// What is being stored. For a texel, a hash of it.
    pub value: Option<&'a str>,
    /// Whether the value that is read is only passed on, not computed with.
    pub copies: bool,
    /// For an atomic: its call, and whether it replaces the value and ignores the old one.
    pub atomic: Option<&'a Expr>,
    pub overwrites: bool,
}

impl MemoryAccess<'_> {
    /// The statements that `each` gives for every word, or with `by_vector` for the first word of
    /// every vector.
    pub fn for_each_cell(&self, by_vector: bool, each: &dyn Fn(Cell) -> String) -> String {
        self.footprint
            .cells(self.start, self.details.value, by_vector, each)
    }
}

/// A colour is about to be stored, within range.
pub struct ImageStore<'a> {
    pub call: &'a Expr,
    pub when: &'a str,
    pub slot: usize,
    pub memory: usize,
    pub format: Format,
    pub location: &'a str,
    pub value: &'a Operand,
}

impl ImageStore<'_> {
    /// The argument that gives the colour.
    pub fn value_tokens(&self) -> &Tokens {
        &self.call.operands[self.call.operands.len() - 1].tokens
    }
}

/// A value that may have a label is about to be used. `labels` says what those are.
pub struct LabelledUse<'a> {
    pub tokens: &'a Tokens,
    pub when: &'a str,
    pub purpose: Use,
    /// The highest and the lowest label among its scalars.
    pub highest: &'a str,
    pub lowest: &'a str,
    pub may_be_unset: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Branch,
    Index,
    /// Of a texel or a sample.
    Coordinate,
    AtomicOperand,
    Store {
        memory: usize,
        slot: Option<usize>,
        is_struct: bool,
    },
}
