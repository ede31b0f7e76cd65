//! What checks can observe. Every string is a GLSL expression with no side effects.

use super::probes::Probes;
use super::setup::Memory;
use super::values::Operand;
use crate::glsl::ast::{Expr, Tokens};
use crate::model::{Access, Format, Layout, Scalar};

/// One kind of fault. It answers each event that concerns it with code.
pub trait Check {
    /// Functions that its probes call, for one memory.
    fn functions(&self, _id: usize, _memory: &Memory) -> String {
        String::new()
    }
    fn index(&self, _: &Indexing, _: &mut Probes) {}
    fn texel(&self, _: &TexelAccess, _: &mut Probes) {}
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

/// What one access covers.
#[derive(Clone)]
pub enum Footprint {
    Texel,
    /// Components of a vector, by their offsets in bytes.
    Lanes(Scalar, Vec<usize>),
    Whole(Layout),
}

/// One location of a footprint. A 64-bit scalar has two.
pub struct Cell<'a> {
    pub location: &'a str,
    /// What is being stored there: its bits, and for a scalar's first word the scalar itself.
    pub bits: &'a str,
    pub scalar: Option<(Scalar, &'a str)>,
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

/// Aggregates of more words are walked with a loop, which spends llvmpipe's iteration cap.
const UNROLLED_BYTES: usize = 256;

impl MemoryAccess<'_> {
    /// The statements that `each` gives for every location.
    pub fn for_each_cell(&self, each: &dyn Fn(Cell) -> String) -> String {
        let part = |selector: &str| self.value.map(|value| format!("{value}{selector}"));
        match self.footprint {
            Footprint::Texel => each(Cell { location: self.start, bits: self.value.unwrap_or("0u"), scalar: None }),
            Footprint::Lanes(scalar, offsets) => {
                let selector = |lane: usize| if offsets.len() > 1 { format!("[{lane}]") } else { String::new() };
                offsets
                    .iter()
                    .enumerate()
                    .map(|(lane, &offset)| scalar_cells(*scalar, self.start, offset, part(&selector(lane)), each))
                    .collect()
            }
            Footprint::Whole(layout) => layout_cells(layout, self.start, 0, part(""), each),
        }
    }
}

fn scalar_cells(
    scalar: Scalar,
    start: &str,
    offset: usize,
    value: Option<String>,
    each: &dyn Fn(Cell) -> String,
) -> String {
    let words = value.as_ref().map(|value| super::values::words(scalar, value));
    let cell = |word: usize| {
        let (location, bits) =
            (format!("{start} + {}u", offset / 4 + word), words.as_ref().map_or("0u", |words| &words[word]));
        each(Cell {
            location: &location,
            bits,
            scalar: value.as_deref().filter(|_| word == 0).map(|value| (scalar, value)),
        })
    };
    (0..scalar.bytes() / 4).map(cell).collect()
}

fn layout_cells(
    layout: &Layout,
    start: &str,
    offset: usize,
    value: Option<String>,
    each: &dyn Fn(Cell) -> String,
) -> String {
    let part = |selector: &str| value.as_ref().map(|value| format!("{value}{selector}"));
    match layout {
        Layout::Leaf(leaf) => leaf
            .offsets()
            .enumerate()
            .map(|(i, at)| scalar_cells(leaf.ty.scalar, start, offset + at, part(&leaf.selector(i)), each))
            .collect(),
        Layout::Struct(fields) => fields
            .iter()
            .map(|field| {
                layout_cells(&field.layout, start, offset + field.offset, part(&format!(".{}", field.name)), each)
            })
            .collect(),
        Layout::Array { element, len, stride } if layout.end() <= UNROLLED_BYTES => (0..len.unwrap_or(0))
            .map(|i| layout_cells(element, start, offset + i * stride, part(&format!("[{i}]")), each))
            .collect(),
        Layout::Array { element, len, stride } => {
            // Each nested loop lengthens `start`, which keeps their counters apart.
            let counter = format!("glassay_i{}", start.len());
            let body = layout_cells(
                element,
                &format!("{start} + {counter} * {}u", stride / 4),
                offset,
                part(&format!("[{counter}]")),
                each,
            );
            if body.is_empty() {
                body
            } else {
                format!("for (uint {counter} = 0u; {counter} < {}u; {counter}++) {{\n{body}}}\n", len.unwrap_or(0))
            }
        }
    }
}
