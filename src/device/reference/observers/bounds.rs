//! `array-bounds` and `buffer-bounds`.

use super::events::{Indexing, Observer};
use super::watches::{Identity, Watches};
use crate::device::reference::machine::memory::NOWHERE;
use crate::sanitize::checks::bounds::{Statistics, code, wording};

pub struct Bounds {
    /// The first of a statistic for each slot.
    highest_of_slots: usize,
}

impl Bounds {
    pub fn new(watches: &mut Watches) -> Self {
        let highest_of_slots = watches.tables.statistics;
        watches.tables.statistics += watches.tables.setup.slots.len();
        Self { highest_of_slots }
    }
}

impl Observer for Bounds {
    fn index(&self, indexing: &Indexing, watches: &mut Watches) {
        let &Indexing {
            expr,
            so_far,
            index,
            len,
            in_storage_block,
            slot,
        } = indexing;
        let statistics = |first: usize| Statistics {
            highest_index: first,
            last_invocation: first + 1,
            highest_of_slot: self.highest_of_slots + slot.unwrap_or(0),
        };
        let shader = watches.shader;
        let (code, variant) = (code(in_storage_block), slot.unwrap_or(0));
        let word = |first| wording(shader, expr, in_storage_block, slot, statistics(first));
        let identity = Identity {
            code,
            tokens: &expr.tokens,
            variant,
        };
        let Some(site) = watches.site_with_statistics(identity, 2, word) else {
            return;
        };
        let statistics = statistics(site.statistics);
        watches.add(move |group, seen| {
            let (indices, so_far) = (group.registers.words(index), group.registers.words(so_far));
            for &lane in &group.active.list {
                let index = indices[lane];
                if index < len || so_far[lane] == NOWHERE {
                    continue;
                }
                let (is_beyond, was_asked_for) = (index as i32 >= 0, group.was_asked_for(lane));
                if is_beyond {
                    seen.keep_highest(statistics.highest_index, index);
                }
                if slot.is_some() {
                    let wanted = if is_beyond && was_asked_for { index } else { 0 };
                    seen.keep_highest(statistics.highest_of_slot, wanted);
                    seen.keep_highest(statistics.last_invocation, group.invocation(lane));
                }
                seen.fail(
                    site,
                    group,
                    lane,
                    [[index, len, was_asked_for.into(), 0], [0; 4]],
                );
            }
        });
    }
}
