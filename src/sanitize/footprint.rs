//! The locations that one access covers, as GLSL expressions.

use super::values;
use crate::model::{Layout, Leaf, Scalar};

/// Larger arrays are walked with a loop. That spends llvmpipe's iteration cap, but its compile time is quadratic.
const UNROLLED_BYTES: usize = 64;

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
    /// What is being stored there: its bits or a hash of them, and for a scalar's first word the scalar itself.
    pub bits: &'a str,
    pub scalar: Option<(Scalar, &'a str)>,
}

impl Footprint {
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
        };
        match self {
            Self::Texel => each(Cell {
                location: start,
                bits: value.unwrap_or("0u"),
                scalar: None,
            }),
            Self::Lanes(scalar, offsets) => {
                let selector = |lane: usize| {
                    if offsets.len() > 1 {
                        format!("[{lane}]")
                    } else {
                        String::new()
                    }
                };
                let lanes = offsets
                    .iter()
                    .enumerate()
                    .map(|(lane, &offset)| (offset, part(value, &selector(lane))));
                walk.vector(*scalar, 0, &lanes.collect::<Vec<_>>())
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
}

impl Walk<'_> {
    fn cell(self, offset: usize, bits: &str, scalar: Option<(Scalar, &str)>) -> String {
        (self.each)(Cell {
            location: &format!("{} + {}u", self.start, offset / 4),
            bits,
            scalar,
        })
    }

    /// Components of the vector that starts at `first`, each with its offset and value.
    fn vector(self, scalar: Scalar, first: usize, lanes: &[(usize, Option<String>)]) -> String {
        let words = |value: &Option<String>| {
            value
                .as_ref()
                .map(|value| values::words(scalar, value))
                .unwrap_or_default()
        };
        if self.by_vector {
            return self.cell(
                first,
                &values::hash(lanes.iter().flat_map(|(_, value)| words(value))),
                None,
            );
        }
        let mut code = String::new();
        for (offset, value) in lanes {
            let words = words(value);
            for word in 0..scalar.bytes() / 4 {
                let whole = value
                    .as_deref()
                    .filter(|_| word == 0)
                    .map(|value| (scalar, value));
                code += &self.cell(
                    offset + 4 * word,
                    words.get(word).map_or("0u", String::as_str),
                    whole,
                );
            }
        }
        code
    }

    fn leaf(self, leaf: Leaf, offset: usize, value: Option<&str>) -> String {
        let lanes = leaf
            .offsets()
            .enumerate()
            .map(|(index, at)| (offset + at, part(value, &leaf.selector(index))));
        let lanes: Vec<_> = lanes.collect();
        lanes
            .chunks(leaf.ty.rows)
            .map(|column| self.vector(leaf.ty.scalar, column[0].0, column))
            .collect()
    }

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
            } if layout.end() <= UNROLLED_BYTES => (0..len.unwrap_or(0))
                .map(|index| inner(element, index * stride, format!("[{index}]")))
                .collect(),
            Layout::Array {
                element,
                len,
                stride,
            } => {
                // Each nested loop lengthens `start`, which keeps their counters apart.
                let counter = format!("glassay_i{}", self.start.len());
                let start = &format!("{} + {counter} * {}u", self.start, stride / 4);
                let body = Walk { start, ..self }.layout(
                    element,
                    offset,
                    part(value, &format!("[{counter}]")).as_deref(),
                );
                match body.is_empty() {
                    true => body,
                    false => format!(
                        "for (uint {counter} = 0u; {counter} < {}u; {counter}++) {{\n{body}}}\n",
                        len.unwrap_or(0)
                    ),
                }
            }
        }
    }
}
