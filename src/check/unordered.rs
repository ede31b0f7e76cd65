//! Compares the elements of a buffer's arrays in any order.
//!
//! Each outermost array is read as a table, with a row for each element and a column for each
//! compared scalar in it. `matching` then pairs the rows of the two tables.

use std::collections::BTreeMap;

use super::matching::{self, Column, Row};
use crate::model::words::{joined, thousands, tuple};
use crate::model::{Layout, Result, Scalar, Tolerance, invalid};

/// Where an array lies in its buffer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Array {
    start: usize,
    stride: usize,
}

impl Array {
    /// The outermost array that `offset` lies in, within a `layout` that starts at `base`.
    fn around(layout: &Layout, base: usize, offset: usize) -> Option<Self> {
        match layout {
            Layout::Leaf(_) => None,
            Layout::Array { stride, .. } => Some(Self {
                start: base,
                stride: (*stride).max(1),
            }),
            Layout::Struct(fields) => {
                let earlier = fields.iter().filter(|field| base + field.offset <= offset);
                let field = earlier.max_by_key(|field| field.offset)?;
                Self::around(&field.layout, base + field.offset, offset)
            }
        }
    }

    /// The start of the element that `offset` lies in.
    fn element_start(self, offset: usize) -> usize {
        offset - (offset - self.start) % self.stride
    }
}

/// The offset and type of the compared scalars of each outermost array.
pub struct Arrays<'a> {
    layout: &'a Layout,
    scalars: BTreeMap<Array, Vec<(usize, Scalar)>>,
}

/// What is left without a partner.
#[derive(Default)]
pub struct Unmatched {
    pub scalars: u64,
    /// Lines that name the first such element of each array.
    pub details: String,
}

/// The elements of one array that are compared, and the scalars of each.
struct Table {
    starts: Vec<usize>,
    columns: Vec<Column>,
}

impl<'a> Arrays<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            scalars: BTreeMap::new(),
        }
    }

    /// Keeps the scalar for later if it lies in an array, and tells whether it does.
    pub fn take(&mut self, offset: usize, scalar: Scalar) -> bool {
        let Some(array) = Array::around(self.layout, 0, offset) else {
            return false;
        };
        self.scalars
            .entry(array)
            .or_default()
            .push((offset, scalar));
        true
    }

    pub fn compare(
        self,
        actual: &[u8],
        expected: &[u8],
        tolerance: Option<Tolerance>,
    ) -> Result<Unmatched> {
        let mut unmatched = Unmatched::default();
        for (array, scalars) in self.scalars {
            let table = Table::of(self.layout, array, scalars)?;
            let actual = matching::sorted_rows(actual, &table.starts, &table.columns);
            let expected = matching::sorted_rows(expected, &table.starts, &table.columns);
            let left = matching::leftovers(&actual, &expected, &table.columns, tolerance);
            let first_missing = left.expected.iter().min_by_key(|row| row.start);
            let first_extra = left.actual.iter().min_by_key(|row| row.start);
            let (Some(missing), Some(extra)) = (first_missing, first_extra) else {
                continue;
            };
            unmatched.scalars += (left.expected.len() * table.columns.len()) as u64;
            unmatched.details += &format!(
                "\n  = in any order, {} of {} elements have no match, such as the expected {}\
                 \n  = `{}` is {}, which no expected element is left to match",
                thousands(left.expected.len()),
                thousands(table.starts.len()),
                table.show(missing),
                table.name(self.layout, extra),
                table.show(extra),
            );
        }
        Ok(unmatched)
    }
}

impl Table {
    /// Fails unless the same scalars are compared in each element.
    fn of(layout: &Layout, array: Array, mut scalars: Vec<(usize, Scalar)>) -> Result<Self> {
        scalars.sort_unstable();
        scalars.dedup();
        let column = |&(offset, scalar): &(usize, Scalar)| Column {
            offset: offset - array.element_start(offset),
            scalar,
        };
        let mut table = Self {
            starts: Vec::new(),
            columns: Vec::new(),
        };
        let elements =
            scalars.chunk_by(|a, b| array.element_start(a.0) == array.element_start(b.0));
        for element in elements {
            let (first_offset, _) = element[0];
            let columns = element.iter().map(column);
            if table.starts.is_empty() {
                table.columns = columns.collect();
            } else if !columns.eq(table.columns.iter().copied()) {
                return Err(invalid!(
                    "with `any_order`, each element must give the same members; see `{}`",
                    layout.describe(first_offset)
                ));
            }
            table.starts.push(array.element_start(first_offset));
        }
        Ok(table)
    }

    /// The element, as in `items[3]`.
    fn name(&self, layout: &Layout, row: &Row) -> String {
        let path = layout.describe(row.start + self.columns[0].offset);
        path.split_inclusive(']').next().unwrap_or(&path).to_owned()
    }

    fn show(&self, row: &Row) -> String {
        let cells = self.columns.iter().zip(&row.bits);
        let values = cells.map(|(column, &bits)| column.scalar.decode(bits));
        match self.columns.len() {
            1 => joined(values, ""),
            _ => tuple(values),
        }
    }
}
