//! Pairs the rows of two tables one to one, so that as many as possible agree within a tolerance.
//!
//! With a tolerance, sorting is not enough: near values may sort either way, and a greedy pairing
//! may take the one partner that another row needs. So sorting gives a first pairing, and
//! augmenting paths make it the largest there is. To keep each search short, it looks only at the
//! rows that agree in one column, which it finds by bisection.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::ops::Range;

use super::scalars::{accepts, rank};
use crate::model::{Scalar, Tolerance};

/// One scalar of every element.
#[derive(Clone, Copy, PartialEq)]
pub struct Column {
    /// From the start of the element.
    pub offset: usize,
    pub scalar: Scalar,
}

/// One element of an array.
pub struct Row {
    /// Its offset in the buffer.
    pub start: usize,
    pub bits: Vec<u64>,
    ranks: Vec<i128>,
}

/// The elements that begin at `starts`, in the order of their values.
pub fn sorted_rows(bytes: &[u8], starts: &[usize], columns: &[Column]) -> Vec<Row> {
    let row = |&start: &usize| {
        let cell = |&Column { offset, scalar }: &Column| {
            let bits = scalar.read(bytes, start + offset).unwrap_or(0);
            (bits, rank(scalar, bits))
        };
        let (bits, ranks) = columns.iter().map(cell).unzip();
        Row { start, bits, ranks }
    };
    let mut rows: Vec<Row> = starts.iter().map(row).collect();
    rows.sort_by(|a, b| a.ranks.cmp(&b.ranks));
    rows
}

/// The rows that have no partner.
pub struct Leftovers<'a> {
    pub actual: Vec<&'a Row>,
    pub expected: Vec<&'a Row>,
}

/// What the largest matching leaves over. Both tables come from [`sorted_rows`].
pub fn leftovers<'a>(
    actual: &'a [Row],
    expected: &'a [Row],
    columns: &[Column],
    tolerance: Option<Tolerance>,
) -> Leftovers<'a> {
    let mut pairing = Pairing {
        actual,
        expected,
        columns,
        tolerance,
        partners: vec![None; actual.len()],
    };
    let mut missing = pairing.pair_in_order();
    let is_exact = |column: &Column| {
        tolerance.unwrap_or(Tolerance::of_scalar(column.scalar)) == Tolerance::exact()
    };
    if !missing.is_empty() && !columns.iter().all(is_exact) {
        let mut index = pairing.index();
        missing.retain(|&expected| !pairing.augment(expected, &mut index));
    }
    let with_partners = actual.iter().zip(pairing.partners);
    let unpaired = with_partners.filter(|(_, partner)| partner.is_none());
    Leftovers {
        actual: unpaired.map(|(row, _)| row).collect(),
        expected: missing.into_iter().map(|row| &expected[row]).collect(),
    }
}

/// A matching between two sorted tables. Rows go by their index.
struct Pairing<'a> {
    actual: &'a [Row],
    expected: &'a [Row],
    columns: &'a [Column],
    tolerance: Option<Tolerance>,
    /// For each actual row, the expected row that it is paired with.
    partners: Vec<Option<usize>>,
}

/// The actual rows in the order of the column that tells them apart best.
struct Index {
    column: usize,
    order: Vec<usize>,
    /// Positions in `order` that have no partner.
    free: BTreeSet<usize>,
    /// Those that have one, and that a search may still reach.
    taken: BTreeSet<usize>,
}

/// A step of an augmenting path: an expected row wants the actual row at a position of the index.
#[derive(Clone, Copy)]
struct Claim {
    expected: usize,
    position: usize,
}

impl Pairing<'_> {
    fn agree(&self, actual: usize, expected: usize, column: usize) -> bool {
        let actual = self.actual[actual].bits[column];
        let expected = self.expected[expected].bits[column];
        accepts(
            self.tolerance,
            self.columns[column].scalar,
            actual,
            expected,
        )
    }

    fn fit(&self, actual: usize, expected: usize) -> bool {
        (0..self.columns.len()).all(|column| self.agree(actual, expected, column))
    }

    /// Walks both tables side by side, and gives the expected rows that found no partner.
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

    /// How many different values a column of the actual rows has.
    fn variety(&self, column: usize) -> usize {
        // A float's low bits are dropped, so that noise within the tolerance is no variety.
        let scalar = self.columns[column].scalar;
        let noise_bits = if scalar.is_float() {
            2 * scalar.bytes()
        } else {
            0
        };
        let values = self
            .actual
            .iter()
            .map(|row| row.ranks[column] >> noise_bits);
        values.collect::<BTreeSet<_>>().len()
    }

    fn index(&self) -> Index {
        let most_varied = (0..self.columns.len()).max_by_key(|&column| self.variety(column));
        let column = most_varied.unwrap_or(0);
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
    fn window(&self, expected: usize, index: &Index) -> Range<usize> {
        let (column, order) = (index.column, &index.order);
        let wanted = self.expected[expected].ranks[column];
        let is_below = |actual: usize| self.actual[actual].ranks[column] < wanted;
        let agrees = |actual: usize| self.agree(actual, expected, column);
        let start = order.partition_point(|&actual| is_below(actual) && !agrees(actual));
        let end = order.partition_point(|&actual| is_below(actual) || agrees(actual));
        start..end
    }

    /// Finds a partner for `root`, moving others to new partners if that helps.
    fn augment(&mut self, root: usize, index: &mut Index) -> bool {
        // For each expected row that the search has reached, the claim on its present partner.
        let mut displaced: HashMap<usize, Claim> = HashMap::new();
        let mut queue = VecDeque::from([root]);
        while let Some(expected) = queue.pop_front() {
            let window = self.window(expected, index);
            let fits = |position: &usize| self.fit(index.order[*position], expected);
            if let Some(position) = index.free.range(window.clone()).copied().find(fits) {
                self.grant(Claim { expected, position }, &displaced, index);
                return true;
            }
            // What a failed search has reached leads nowhere later either, so it stays out of
            // `taken` unless this search succeeds.
            let held: Vec<usize> = index.taken.range(window).copied().filter(fits).collect();
            for position in held {
                index.taken.remove(&position);
                if let Some(holder) = self.partners[index.order[position]] {
                    displaced.insert(holder, Claim { expected, position });
                    queue.push_back(holder);
                }
            }
        }
        false
    }

    /// Grants a claim on a free row, and then each claim on the way back to the search's root.
    fn grant(&mut self, last: Claim, displaced: &HashMap<usize, Claim>, index: &mut Index) {
        index.free.remove(&last.position);
        let reached = displaced.values().chain([&last]);
        index.taken.extend(reached.map(|claim| claim.position));
        let mut next = Some(last);
        while let Some(Claim { expected, position }) = next {
            self.partners[index.order[position]] = Some(expected);
            next = displaced.get(&expected).copied();
        }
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
        fn the_matching_is_the_largest_there_is(
            rows in prop::collection::vec([0..5u32, 0..5], 12),
        ) {
            let (actual, expected) = rows.split_at(6);
            let unpaired = 6 - most_pairs(expected, actual);
            let starts = [0, 8, 16, 24, 32, 40];
            let columns = [0, 4].map(|offset| Column { offset, scalar: Scalar::Uint });
            let [actual, expected] = [actual, expected]
                .map(|rows| sorted_rows(bytemuck::cast_slice(rows), &starts, &columns));
            let left = leftovers(&actual, &expected, &columns, Some(Tolerance::steps(1.0)));
            prop_assert_eq!([left.expected.len(), left.actual.len()], [unpaired; 2]);
        }
    }
}
