//! What checks can observe. Every string is a GLSL expression with no side effects.

use super::footprint::{Cell, Footprint};
use super::probes::Probes;
use super::setup::Memory;
use super::values::Operand;
use crate::glsl::ast::{Expr, Tokens};
use crate::model::{Access, Format};

/// One kind of fault. It answers each event that concerns it with code.
pub trait Check {
    /// Functions that its probes call, for one memory.
    fn functions(&self, _id: usize, _memory: &Memory) -> String {
        String::new()
    }
    fn index(&self, _: &Indexing, _: &mut Probes) {}
    fn texel(&self, _: &TexelAccess, _: &mut Probes) {}
    fn sample(&self, _: &Sample, _: &mut Probes) {}
    fn access(&self, _: &MemoryAccess, _: &mut Probes) {}
    fn image_store(&self, _: &ImageStore, _: &mut Probes) {}
    fn operation(&self, _: &Operation, _: &mut Probes) {}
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
    /// An `ivec3`, a `uvec3`, an `int`, and whether they agree.
    pub at: &'a str,
    pub size: &'a str,
    pub level: &'a str,
    pub inside: &'a str,
}

/// A texture that may be partly unwritten is about to be sampled by position.
pub struct Sample<'a> {
    pub call: &'a Expr,
    pub when: &'a str,
    pub slot: usize,
    pub memory: usize,
    /// A `float`, and whether nothing is written of a level that it selects.
    pub lod: &'a str,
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
    pub start: &'a str,
    pub footprint: &'a Footprint,
    /// What is being stored. For a texel, a hash of it.
    pub value: Option<&'a str>,
    /// Whether the value that is read is only passed on, not computed with.
    pub copies: bool,
    /// Whether it is an atomic that replaces the value and ignores the old one.
    pub overwrites: bool,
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

/// An operator, a built-in function or a constructor is about to be applied.
pub struct Operation<'a> {
    pub expr: &'a Expr,
    /// The operator or function. A constructor has its scalar's name.
    pub name: &'a str,
    pub operands: &'a [Operand],
}

impl MemoryAccess<'_> {
    /// The statements that `each` gives for every word, or with `by_vector` for the first of every vector.
    pub fn for_each_cell(&self, by_vector: bool, each: &dyn Fn(Cell) -> String) -> String {
        self.footprint
            .cells(self.start, self.value, by_vector, each)
    }
}
