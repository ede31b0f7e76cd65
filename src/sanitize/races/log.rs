//! The log of accesses to suspect locations, as the shader writes it.

use std::collections::{BTreeMap, HashMap};

use crate::plan::groups::volume;
use crate::sanitize::instrumented::DispatchInfo;
use crate::sanitize::records::LogEntry;
use crate::sanitize::setup::Space;

/// The bit by which fences name what they cover.
pub fn space_bit(space: Space) -> u32 {
    match space {
        Space::Buffer => 1,
        Space::Image => 2,
        Space::Shared => 0,
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub site: usize,
    pub group: u32,
    pub local: u32,
    pub epoch: u32,
    pub value: u32,
    pub fenced_before: bool,
    /// The epoch of the invocation's next fence.
    pub fenced_in: Option<u32>,
}

/// The accesses by memory, group (for shared memory) and location.
pub fn read_log(
    dispatch: &DispatchInfo,
    log: &[LogEntry],
) -> BTreeMap<(usize, u32, u32), Vec<Entry>> {
    let (program, size) = (dispatch.program, volume(dispatch.grid.local_size) as u32);
    let (mut places, mut next_fence) = (BTreeMap::<_, Vec<Entry>>::new(), HashMap::new());
    // Backwards, so that each write finds the fence that follows it.
    for &LogEntry {
        site,
        location,
        invocation: who,
        epoch,
        value,
    } in log.iter().rev()
    {
        let (site, fenced) = (
            site % (1 << LogEntry::FENCED_SHIFT),
            site >> LogEntry::FENCED_SHIFT,
        );
        let Some((site, access)) = site
            .checked_sub(1)
            .and_then(|site| Some((site as usize, program.accesses.get(site as usize)?)))
        else {
            next_fence.extend(
                [1, 2]
                    .into_iter()
                    .filter(|bit| location & bit != 0)
                    .map(|bit| ((who, bit), epoch)),
            );
            continue;
        };
        let bit = space_bit(program.memories[access.memory].space);
        let entry = Entry {
            site,
            group: who / size,
            local: who % size,
            epoch,
            value,
            fenced_before: fenced & bit != 0,
            fenced_in: next_fence.get(&(who, bit)).copied(),
        };
        places
            .entry((
                access.memory,
                if bit == 0 { entry.group } else { 0 },
                location,
            ))
            .or_default()
            .push(entry);
    }
    for entries in places.values_mut() {
        entries.reverse();
        entries.sort_by_key(|entry| (entry.group, entry.epoch, entry.local));
    }
    places
}
