//! The locations that one access covers, as GLSL expressions.
//!
//! An access may be of a whole struct or array. A check is given each of its words in turn, as a
//! [`Cell`], and need know nothing of layouts.

use super::values;
use crate::model::{Layout, Leaf, Scalar};

/// Larger arrays are walked with a loop. That spends llvmpipe's iteration cap, but its compile
/// time is quadratic in the length of the code.
const UNROLLED_BYTES: usize = 64;

#[derive(Clone)]
pub enum Footprint {
    Texel,
    /// Components of a vector, by their offsets in bytes.
    Components(Scalar, Vec<usize>),
    Whole(Layout),
}

/// One location of a footprint. A 64-bit scalar has two.
pub struct Cell<'a> {
    pub location: &'a str,
    /// The bits that are being stored there, or a hash of them.
    pub bits: &'a str,
    /// At a scalar's first word, the scalar that is being stored.
    pub scalar: Option<(Scalar, &'a str)>,
}

impl Footprint {
    /// Joins the statements that `each` gives for the cells from `start` on.
    pub fn cells(
        &self,
        start: &str,
        value: Option<&str>,
        by_vector: bool,
        each: &dyn Fn(Cell) -> String,
    ) -> String {
        let walk = Walk {
            start,
            by_vector,
            each,
            depth: 0,
        };
        match self {
            Self::Texel => each(Cell {
                location: start,
                bits: value.unwrap_or("0u"),
                scalar: None,
            }),
            Self::Components(scalar, offsets) => {
                let component = |(index, &offset)| match offsets.len() {
                    1 => (offset, part(value, "")),
                    _ => (offset, part(value, &format!("[{index}]"))),
                };
                let components: Vec<_> = offsets.iter().enumerate().map(component).collect();
                walk.vector(*scalar, 0, &components)
            }
            Self::Whole(layout) => walk.layout(layout, 0, value),
        }
    }
}

fn part(value: Option<&str>, selector: &str) -> Option<String> {
    value.map(|value| format!("{value}{selector}"))
}

#[derive(Clone, Copy)]
struct Walk<'a> {
    start: &'a str,
    by_vector: bool,
    each: &'a dyn Fn(Cell) -> String,
    /// The loops around it.
    depth: usize,
}

impl Walk<'_> {
    fn layout(self, layout: &Layout, offset: usize, value: Option<&str>) -> String {
        let inner = |layout, at: usize, selector: String| {
            self.layout(layout, offset + at, part(value, &selector).as_deref())
        };
        match layout {
            Layout::Leaf(leaf) => self.leaf(*leaf, offset, value),
            Layout::Struct(fields) => fields
                .iter()
                .map(|field| inner(&field.layout, field.offset, format!(".{}", field.name)))
                .collect(),
            Layout::Array {
                element,
                len,
                stride,
            } if layout.end() <= UNROLLED_BYTES => {
                let element = |index| inner(element, index * stride, format!("[{index}]"));
                (0..len.unwrap_or(0)).map(element).collect()
            }
            Layout::Array {
                element,
                len,
                stride,
            } => {
                let (counter, len) = (format!("glassay_i{}", self.depth), len.unwrap_or(0));
                let start = &format!("{} + {counter} * {}u", self.start, stride / 4);
                let value = part(value, &format!("[{counter}]"));
                let inside = Walk {
                    start,
                    depth: self.depth + 1,
                    ..self
                };
                let body = inside.layout(element, offset, value.as_deref());
                if body.is_empty() {
                    return body;
                }
                format!("for (uint {counter} = 0u; {counter} < {len}u; {counter}++) {{\n{body}}}\n")
            }
        }
    }

    /// A scalar, a vector, or a matrix column by column.
    fn leaf(self, leaf: Leaf, offset: usize, value: Option<&str>) -> String {
        let component = |(index, at)| (offset + at, part(value, &leaf.selector(index)));
        let components: Vec<_> = leaf.offsets().enumerate().map(component).collect();
        let columns = components.chunks(leaf.ty.rows);
        columns
            .map(|column| self.vector(leaf.ty.scalar, column[0].0, column))
            .collect()
    }

    /// Components of the vector that starts at `first`, each with its offset and value.
    fn vector(
        self,
        scalar: Scalar,
        first: usize,
        components: &[(usize, Option<String>)],
    ) -> String {
        let words = |value: &Option<String>| match value {
            Some(value) => values::words(scalar, value),
            None => Vec::new(),
        };
        if self.by_vector {
            let hash = values::hash(components.iter().flat_map(|(_, value)| words(value)));
            return self.cell(first, &hash, None);
        }
        let mut code = String::new();
        for (offset, value) in components {
            let words = words(value);
            for word in 0..scalar.bytes() / 4 {
                let bits = words.get(word).map_or("0u", String::as_str);
                let whole = value.as_deref().filter(|_| word == 0);
                code += &self.cell(offset + 4 * word, bits, whole.map(|value| (scalar, value)));
            }
        }
        code
    }

    fn cell(self, offset: usize, bits: &str, scalar: Option<(Scalar, &str)>) -> String {
        let location = &format!("{} + {}u", self.start, offset / 4);
        (self.each)(Cell {
            location,
            bits,
            scalar,
        })
    }
}
