//! The log of accesses to suspect locations, as the shader writes it.

use std::collections::{BTreeMap, HashMap};

use crate::plan::groups::volume;
use crate::sanitize::Scene;
use crate::sanitize::arena::{LOG_WORDS, SUSPECT_BITS};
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

/// Keeps the first `count` suspects, and each access's lowest, so that the log can hold their accesses.
pub fn thin(suspects: &mut [u32], lowest: &[u32], mut count: u32) {
    for word in suspects.iter_mut() {
        while word.count_ones() > count {
            *word &= !(1 << word.ilog2());
        }
        count -= word.count_ones();
    }
    lowest
        .iter()
        .filter(|word| **word != 0)
        .map(|word| !word as usize % SUSPECT_BITS)
        .for_each(|key| suspects[key / 32] |= 1 << (key % 32));
}

/// The accesses by memory, group (for shared memory) and location.
pub fn read_log(scene: &Scene, log: &[u32]) -> BTreeMap<(usize, u32, u32), Vec<Entry>> {
    let (program, size) = (scene.program, volume(scene.grid.local_size) as u32);
    let (mut places, mut next_fence) = (BTreeMap::<_, Vec<Entry>>::new(), HashMap::new());
    // Backwards, so that each write finds the fence that follows it.
    for words in log.rchunks_exact(LOG_WORDS) {
        let (site, fenced, [location, who, epoch, value]) = (
            words[0] & 0x3FFF_FFFF,
            words[0] >> 30,
            [words[1], words[2], words[3], words[4]],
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
