//! What each recorded dispatch left written, as its replay showed.

use foldhash::HashMap;

use crate::capture::protocol::SiteId;
use crate::capture::record::cells::{Grid, runs};
use crate::capture::state::memory::Writers;
use crate::model::{Bytes, Region, Written};

pub struct Footprint {
    pub grid: Grid,
    /// The cells that had a value afterwards.
    pub written: Written,
    /// The same by whole elements, and with all that a reader may rightly find unwritten: padding,
    /// and the end of a list that invocations append to.
    pub accounted: Written,
    /// The box around what the dispatch itself filled or changed.
    pub changed: Option<Region>,
    /// The application's contents afterwards.
    pub after: Bytes,
    pub site: SiteId,
    pub groups: [u32; 3],
    pub local_size: [u32; 3],
    /// The texels or the elements that there are to write.
    pub extent: [u32; 3],
}

/// By the dispatch's number and the memory.
#[derive(Default)]
pub struct Footprints(pub HashMap<(u64, usize), Vec<Footprint>>);

impl Footprints {
    /// The footprint of each of the recorded `writers`, if all are known.
    pub fn of(&self, writers: &Writers, memory: usize) -> Option<Vec<&Footprint>> {
        let of_one = |number: &u64| {
            let mut all = self.0.get(&(*number, memory))?.iter();
            all.find(|it| !it.grid.cells(&writers.span).is_empty())
        };
        writers.recorded.iter().map(of_one).collect()
    }

    /// The box that each dispatch changed, by its number and the memory.
    pub fn changes(&self) -> impl Iterator<Item = ((u64, usize), (Grid, Region))> {
        (self.0.iter()).filter_map(|(key, all)| match &all[..] {
            [only] => Some((*key, (only.grid, only.changed?))),
            _ => None,
        })
    }

    /// Adds to `filled` what `writers` have written, or may have.
    pub fn complete(&self, grid: Grid, mut filled: Written, writers: &[Writers]) -> Written {
        for writers in writers {
            match self
                .of(writers, grid.memory)
                .filter(|_| !writers.has_unrecorded)
            {
                Some(known) => {
                    (known.iter()).for_each(|it| add(&mut filled, grid, it.grid, &it.written))
                }
                None => filled.set(grid.cells(&writers.span), true),
            }
        }
        filled
    }
}

/// Sets the cells of `grid` that lie where those of `more`, in another grid, do.
pub fn add(cells: &mut Written, grid: Grid, other: Grid, more: &Written) {
    for run in runs(more, 0..other.len()) {
        cells.set(grid.cells(&other.locations(&run)), true);
    }
}
