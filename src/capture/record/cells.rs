//! A buffer or one level of a texture, seen as a box of cells: 32-bit words, or texels.

use std::ops::Range;

use crate::model::region::{coordinates, linear};
use crate::model::{Region, Written};

/// Where some cells lie in an object's memory.
#[derive(Clone, Copy, PartialEq)]
pub struct Grid {
    pub memory: usize,
    /// The location of the first cell.
    pub start: usize,
    pub size: [u32; 3],
    pub cell_bytes: usize,
    /// A buffer's locations are bytes, and a texture's are texels.
    pub cell_locations: usize,
}

impl Grid {
    pub fn len(&self) -> usize {
        Region::whole(self.size).count()
    }

    /// The cells that some locations touch.
    pub fn cells(&self, locations: &Range<usize>) -> Range<usize> {
        let from_start = |location: usize| location.saturating_sub(self.start);
        let first = from_start(locations.start) / self.cell_locations;
        let end = from_start(locations.end).div_ceil(self.cell_locations);
        first.min(self.len())..end.min(self.len())
    }

    pub fn locations(&self, cells: &Range<usize>) -> Range<usize> {
        let location = |cell| self.start + cell * self.cell_locations;
        location(cells.start)..location(cells.end)
    }

    /// The bytes of some cells. The last word of a buffer may be short.
    pub fn bytes<'a>(&self, bytes: &'a [u8], cells: Range<usize>) -> &'a [u8] {
        let offset = |cell: usize| (cell * self.cell_bytes).min(bytes.len());
        &bytes[offset(cells.start)..offset(cells.end)]
    }

    /// The cells of each row of a box.
    pub fn rows(&self, region: Region) -> impl Iterator<Item = Range<usize>> {
        let size = self.size;
        (0..region.rows()).map(move |row| {
            let start = linear(size, region.row(row));
            start..start + region.size[0] as usize
        })
    }

    pub fn crop(&self, bytes: &[u8], region: Region) -> Vec<u8> {
        let rows = self.rows(region).map(|row| self.bytes(bytes, row));
        rows.collect::<Vec<_>>().concat()
    }

    /// The cells for which `is_chosen` holds.
    pub fn choose(&self, is_chosen: impl Fn(usize) -> bool) -> Written {
        let len = self.len();
        let word = |word: usize| {
            let cells = (word * 32..len.min(word * 32 + 32)).filter(|cell| is_chosen(*cell));
            cells.fold(0, |bits, cell| bits | 1 << (cell % 32))
        };
        let words = (0..len.div_ceil(32)).map(word).collect();
        Written { words, len }
    }

    /// The least box around the cells in which two copies differ.
    pub fn difference(&self, old: &[u8], new: &[u8]) -> Option<Region> {
        let differs =
            |cells: Range<usize>| self.bytes(old, cells.clone()) != self.bytes(new, cells);
        let rows = self.rows(Region::whole(self.size));
        let stretches = rows.filter(|row| differs(row.clone())).filter_map(|row| {
            let first = row.clone().find(|&cell| differs(cell..cell + 1))?;
            let last = row.clone().rfind(|&cell| differs(cell..cell + 1))?;
            Some(self.around(first..last + 1))
        });
        stretches.reduce(Region::union)
    }

    /// The least box around a run of cells.
    pub fn around(&self, cells: Range<usize>) -> Region {
        let [first, last] = [cells.start, cells.end - 1].map(|at| coordinates(self.size, at));
        let mut region = Region::texel(first).union(Region::texel(last));
        // A run that reaches into another row or slice takes in all of the axes before.
        let crossed = (0..3).rfind(|&axis| first[axis] != last[axis]).unwrap_or(0);
        for axis in 0..crossed {
            (region.start[axis], region.size[axis]) = (0, self.size[axis]);
        }
        region
    }

    /// At most `most` boxes that hold all of `cells`. They hold no others if that is possible.
    pub fn boxes(&self, cells: &Written, most: usize) -> Vec<Region> {
        let mut boxes: Vec<Region> = Vec::new();
        let rows = self.rows(Region::whole(self.size));
        for run in rows.flat_map(|row| runs(cells, row)) {
            let next = self.around(run);
            let is_below = |above: &&mut Region| {
                above.union(next).count() == above.count() + next.count()
                    && above.start[1] + above.size[1] == next.start[1]
            };
            match boxes.iter_mut().rev().take(most).find(is_below) {
                Some(above) => *above = above.union(next),
                None => boxes.push(next),
            }
        }
        boxes.dedup_by(|next, before| {
            let both = before.union(*next);
            let is_exact = both.count() == before.count() + next.count();
            *before = if is_exact { both } else { *before };
            is_exact
        });
        if boxes.len() > most {
            return boxes
                .into_iter()
                .reduce(Region::union)
                .into_iter()
                .collect();
        }
        boxes
    }
}

/// The runs of set cells within a range.
pub fn runs(cells: &Written, mut within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = within.find(|&cell| cells.get(cell))?;
        let end = within.find(|&cell| !cells.get(cell));
        Some(start..end.unwrap_or(within.end))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const GRID: Grid = Grid {
        memory: 0,
        start: 0,
        size: [4, 3, 2],
        cell_bytes: 1,
        cell_locations: 1,
    };

    fn cells_in(boxes: &[Region]) -> Vec<usize> {
        let mut cells: Vec<usize> = boxes
            .iter()
            .flat_map(|it| GRID.rows(*it))
            .flatten()
            .collect();
        cells.sort();
        cells
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn boxes_hold_each_cell_once_and_fewer_hold_at_least_those(bits in 0u32..1 << 24) {
            let set: Vec<usize> = (0..24).filter(|cell| bits >> cell & 1 == 1).collect();
            let cells = GRID.choose(|cell| set.contains(&cell));
            prop_assert_eq!(&cells_in(&GRID.boxes(&cells, 24)), &set);
            let few = GRID.boxes(&cells, 2);
            prop_assert!(few.len() <= 2 && set.iter().all(|cell| cells_in(&few).contains(cell)));
        }
    }
}
