//! No check, but an observer like them: notes which group last changed each location, so that
//! `why` knows which one to run again.

use super::events::{MemoryAccess, Observer};
use super::watches::Watches;

pub struct Writers;

impl Observer for Writers {
    fn access(&self, access: &MemoryAccess, watches: &mut Watches) {
        if access.slot.is_none() || !access.kind.changes() {
            return;
        }
        let (cells, memory) = (access.reach.cells(false), access.memory);
        watches.each_lane(move |group, _, lane| {
            let writers = &group.shadow(memory).writers;
            cells.each(group, lane, |location, _| {
                _ = writers.set(location as usize, group.index + 1)
            });
        });
    }
}
