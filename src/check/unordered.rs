//! Compares the elements of arrays as multisets.
//!
//! With a tolerance, sorting is not enough: near values may sort either way, and a greedy pairing
//! may take the one partner that another element needs. So sorting gives a first pairing, and
//! augmenting paths make it the largest there is.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::ops::Range;

use super::scalars::{Wanted, accepts, rank};
use crate::model::words::{joined, thousands, tuple};
use crate::model::{Layout, Result, Scalar, Tolerance, invalid};

/// The compared scalars of each outermost array, by the array's offset and stride.
#[derive(Default)]
pub struct Arrays(BTreeMap<(usize, usize), Vec<(usize, Scalar)>>);

fn outermost_array(layout: &Layout, base: usize, offset: usize) -> Option<(usize, usize)> {
    match layout {
        Layout::Leaf(_) => None,
        Layout::Array { stride, .. } => Some((base, (*stride).max(1))),
        Layout::Struct(fields) => {
            let field = fields
                .iter()
                .filter(|field| base + field.offset <= offset)
                .max_by_key(|field| field.offset)?;
            outermost_array(&field.layout, base + field.offset, offset)
        }
    }
}

impl Arrays {
    /// Keeps the scalar for later, if it lies in an array.
    pub fn take(&mut self, layout: &Layout, offset: usize, scalar: Scalar) -> bool {
        let array = outermost_array(layout, 0, offset);
        array
            .map(|array| self.0.entry(array).or_default().push((offset, scalar)))
            .is_some()
    }

    /// How many scalars lie in elements without a partner, and lines that name the first of each array.
    pub fn compare(
        self,
        wanted: &Wanted,
        actual: &[u8],
        tolerance: Option<Tolerance>,
    ) -> Result<(u64, String)> {
        let (mut count, mut details) = (0, String::new());
        for ((base, stride), mut scalars) in self.0 {
            scalars.sort_unstable();
            scalars.dedup();
            let start = |offset: usize| offset - (offset - base) % stride;
            let within = |&(offset, scalar): &(usize, Scalar)| (offset - start(offset), scalar);
            let elements: Vec<_> = scalars.chunk_by(|a, b| start(a.0) == start(b.0)).collect();
            let columns: Vec<_> = elements[0].iter().map(within).collect();
            let name = |offset: usize| {
                let path = wanted.layout.describe(offset + columns[0].0);
                path.split_inclusive(']').next().unwrap_or(&path).to_owned()
            };
            if let Some(odd) = elements
                .iter()
                .find(|element| !element.iter().map(within).eq(columns.iter().copied()))
            {
                let odd = wanted.layout.describe(odd[0].0);
                return Err(invalid!(
                    "with `any_order`, each element must give the same members; see `{odd}`"
                ));
            }
            let starts: Vec<usize> = elements.iter().map(|element| start(element[0].0)).collect();
            let [actual, expected] =
                [actual, &wanted.bytes].map(|bytes| sorted_rows(bytes, &starts, &columns));
            let types: Vec<Scalar> = columns.iter().map(|(_, scalar)| *scalar).collect();
            let (missing, extra) = Pairing::new(&actual, &expected, &types, tolerance).leftovers();
            let earliest = |rows: &[Row], left: &[usize]| {
                let row = left
                    .iter()
                    .map(|&index| &rows[index])
                    .min_by_key(|row| row.start)?;
                let values = types
                    .iter()
                    .zip(&row.bits)
                    .map(|(scalar, &bits)| scalar.decode(bits));
                Some((
                    name(row.start),
                    if types.len() == 1 {
                        joined(values, "")
                    } else {
                        tuple(values)
                    },
                ))
            };
            if let Some(((_, lacking), (name, surplus))) =
                earliest(&expected, &missing).zip(earliest(&actual, &extra))
            {
                count += (missing.len() * columns.len()) as u64;
                let (unmatched, all) = (thousands(missing.len()), thousands(starts.len()));
                details += &format!(
                    "\n  = in any order, {unmatched} of {all} elements have no match, such as the expected {lacking}"
                );
                details += &format!(
                    "\n  = `{name}` is {surplus}, which no expected element is left to match"
                );
            }
        }
        Ok((count, details))
    }
}

/// One element of an array.
struct Row {
    start: usize,
    bits: Vec<u64>,
    ranks: Vec<i128>,
}

fn sorted_rows(bytes: &[u8], starts: &[usize], columns: &[(usize, Scalar)]) -> Vec<Row> {
    let row = |&start: &usize| {
        let bits: Vec<u64> = columns
            .iter()
            .map(|(at, scalar)| scalar.read(bytes, start + at).unwrap_or(0))
            .collect();
        let ranks = columns
            .iter()
            .zip(&bits)
            .map(|((_, scalar), &bits)| rank(*scalar, bits))
            .collect();
        Row { start, bits, ranks }
    };
    let mut rows: Vec<Row> = starts.iter().map(row).collect();
    rows.sort_by(|a, b| a.ranks.cmp(&b.ranks));
    rows
}

/// A matching between two sorted lists of rows.
struct Pairing<'a> {
    actual: &'a [Row],
    expected: &'a [Row],
    types: &'a [Scalar],
    tolerance: Option<Tolerance>,
    /// For each actual row, the expected row that it is paired with.
    partners: Vec<Option<usize>>,
}

/// The actual rows in the order of the column that tells them apart best.
struct Index {
    column: usize,
    order: Vec<usize>,
    /// Positions in `order` without a partner, and those with one that a search may still reach.
    free: BTreeSet<usize>,
    taken: BTreeSet<usize>,
}

impl<'a> Pairing<'a> {
    fn new(
        actual: &'a [Row],
        expected: &'a [Row],
        types: &'a [Scalar],
        tolerance: Option<Tolerance>,
    ) -> Self {
        Self {
            actual,
            expected,
            types,
            tolerance,
            partners: vec![None; actual.len()],
        }
    }

    fn agree(&self, actual: usize, expected: usize, column: usize) -> bool {
        let (actual, expected) = (
            self.actual[actual].bits[column],
            self.expected[expected].bits[column],
        );
        accepts(self.tolerance, self.types[column], actual, expected)
    }

    fn fit(&self, actual: usize, expected: usize) -> bool {
        (0..self.types.len()).all(|column| self.agree(actual, expected, column))
    }

    /// The expected and the actual rows that the largest matching leaves over.
    fn leftovers(mut self) -> (Vec<usize>, Vec<usize>) {
        let mut missing = self.pair_in_order();
        let is_exact =
            |&scalar| self.tolerance.unwrap_or(Tolerance::of_scalar(scalar)) == Tolerance::exact();
        if !missing.is_empty() && !self.types.iter().all(is_exact) {
            let mut index = self.index();
            missing.retain(|&expected| !self.augment(expected, &mut index));
        }
        (
            missing,
            (0..self.actual.len())
                .filter(|&actual| self.partners[actual].is_none())
                .collect(),
        )
    }

    fn pair_in_order(&mut self) -> Vec<usize> {
        let (mut missing, mut actual) = (Vec::new(), 0);
        for (expected, row) in self.expected.iter().enumerate() {
            while actual < self.actual.len()
                && !self.fit(actual, expected)
                && self.actual[actual].ranks < row.ranks
            {
                actual += 1;
            }
            if actual < self.actual.len() && self.fit(actual, expected) {
                self.partners[actual] = Some(expected);
                actual += 1;
            } else {
                missing.push(expected);
            }
        }
        missing
    }

    fn index(&self) -> Index {
        // A float's low bits are dropped, so that noise within the tolerance is no variety.
        let coarse = |row: &Row, c: usize| {
            row.ranks[c]
                >> if self.types[c].is_float() {
                    2 * self.types[c].bytes()
                } else {
                    0
                }
        };
        let variety = |&c: &usize| {
            self.actual
                .iter()
                .map(|row| coarse(row, c))
                .collect::<BTreeSet<_>>()
                .len()
        };
        let column = (0..self.types.len()).max_by_key(variety).unwrap_or(0);
        let mut order: Vec<usize> = (0..self.actual.len()).collect();
        order.sort_by_key(|&actual| self.actual[actual].ranks[column]);
        let (free, taken) = (0..order.len()).partition(|&at| self.partners[order[at]].is_none());
        Index {
            column,
            order,
            free,
            taken,
        }
    }

    /// The positions whose indexed column agrees with an expected row's.
    fn window(&self, expected: usize, Index { column, order, .. }: &Index) -> Range<usize> {
        let is_below = |actual: usize| {
            self.actual[actual].ranks[*column] < self.expected[expected].ranks[*column]
        };
        let start = order
            .partition_point(|&actual| is_below(actual) && !self.agree(actual, expected, *column));
        start
            ..order.partition_point(|&actual| {
                is_below(actual) || self.agree(actual, expected, *column)
            })
    }

    /// Finds a partner for `root`, moving others to new partners if that helps.
    fn augment(&mut self, root: usize, index: &mut Index) -> bool {
        // For each expected row reached: the position that it holds, and the row that wants it.
        let mut reached: HashMap<usize, (usize, usize)> = HashMap::new();
        let mut queue = VecDeque::from([root]);
        while let Some(expected) = queue.pop_front() {
            let window = self.window(expected, index);
            let fits = |at: &usize| self.fit(index.order[*at], expected);
            if let Some(free) = index.free.range(window.clone()).copied().find(fits) {
                index.free.remove(&free);
                index
                    .taken
                    .extend(reached.values().map(|(at, _)| *at).chain([free]));
                let mut next = Some((free, expected));
                while let Some((at, expected)) = next {
                    self.partners[index.order[at]] = Some(expected);
                    next = reached.get(&expected).copied();
                }
                return true;
            }
            // What a failed search has reached leads nowhere later either, so it stays out of `taken`.
            for at in index
                .taken
                .range(window)
                .copied()
                .filter(fits)
                .collect::<Vec<_>>()
            {
                index.taken.remove(&at);
                if let Some(holder) = self.partners[index.order[at]] {
                    reached.insert(holder, (at, expected));
                    queue.push_back(holder);
                }
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The size of the largest matching, by trying them all.
    fn most_pairs(expected: &[[u32; 2]], actual: &[[u32; 2]]) -> usize {
        let Some((first, rest)) = expected.split_first() else {
            return 0;
        };
        let near = |&at: &usize| (0..2).all(|c| actual[at][c].abs_diff(first[c]) <= 1);
        let with = |at: usize| 1 + most_pairs(rest, &[&actual[..at], &actual[at + 1..]].concat());
        (0..actual.len())
            .filter(near)
            .map(with)
            .fold(most_pairs(rest, actual), usize::max)
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn the_matching_is_the_largest_there_is(rows in prop::collection::vec([0..5u32, 0..5], 12)) {
            let (actual, expected) = rows.split_at(6);
            let (starts, columns) = ([0, 8, 16, 24, 32, 40], [(0, Scalar::Uint), (4, Scalar::Uint)]);
            let [a, e] = [actual, expected].map(|rows| sorted_rows(bytemuck::cast_slice(rows), &starts, &columns));
            let (missing, extra) = Pairing::new(&a, &e, &[Scalar::Uint; 2], Some(Tolerance::steps(1.0))).leftovers();
            prop_assert_eq!([missing.len(), extra.len()], [6 - most_pairs(expected, actual); 2]);
        }
    }
}
