//! `uninit-read`. Each write sets a bit for its location, and each read looks at it.

use std::sync::Arc;

use super::events::{MemoryAccess, Observer, Reach, each_tap};
use super::watches::Watches;
use crate::device::reference::machine::memory::NOWHERE;
use crate::device::reference::machine::sampler::Lookup;
use crate::model::{Access, Code};
use crate::sanitize::checks::uninit_read::{blank_level_wording, wording};

pub struct UninitRead;

impl Observer for UninitRead {
    fn access(&self, access: &MemoryAccess, watches: &mut Watches) {
        let memory = watches.tables.memories[access.memory];
        if !memory.tracks_init {
            return;
        }
        // Other shaders and the CPU read a resource's bitmap word by word.
        let by_vector = memory.by_vector && access.slot.is_none();
        match &access.reach {
            Reach::Taps(lookup) => test_sample(access, lookup, watches),
            _ if access.kind.observes() && !access.details.overwrites => {
                test(access, by_vector, watches);
            }
            _ => {}
        }
        if access.kind.changes() {
            mark(access, by_vector, watches);
        }
    }
}

fn test(access: &MemoryAccess, by_vector: bool, watches: &mut Watches) {
    let &MemoryAccess {
        tokens,
        kind,
        memory,
        slot,
        ..
    } = access;
    let wording = wording(watches.shader.unit.quote(tokens), kind, memory, slot);
    let Some(site) = watches.site(Code::UninitRead, tokens, 2 * memory, wording) else {
        return;
    };
    let (cells, copies) = (access.reach.cells(by_vector), access.details.copies);
    watches.each_lane(move |group, seen, lane| {
        let (shadow, mut first, mut has_written) = (group.shadow(memory), NOWHERE, false);
        cells.each(group, lane, |location, _| {
            // An atomic leaves a value to read, but does not clear the location for other atomics.
            let was_updated = || kind == Access::READ && shadow.updated.bit(location as usize);
            match shadow.written.bit(location as usize) || was_updated() {
                true => has_written = true,
                false => first = first.min(location),
            }
        });
        // Copying something that is partly written is no fault.
        if first != NOWHERE && !(copies && has_written) {
            seen.fail(site, group, lane, [[first, memory as u32, 0, 0], [0; 4]]);
        }
    });
}

/// A level of which nothing is written has other advice than a gap in one.
fn test_sample(access: &MemoryAccess, lookup: &Arc<Lookup>, watches: &mut Watches) {
    let &MemoryAccess {
        tokens,
        memory,
        slot,
        ..
    } = access;
    let text = watches.shader.unit.quote(tokens);
    let of_gap = wording(text.clone(), Access::READ, memory, slot);
    let of_level = blank_level_wording(text, lookup.slot);
    let (Some(of_gap), Some(of_level)) = (
        watches.site(Code::UninitRead, tokens, 2 * memory, of_gap),
        watches.site(Code::UninitRead, tokens, 2 * memory + 1, of_level),
    ) else {
        return;
    };
    let (lookup, blank_levels) = (Arc::clone(lookup), access.details.blank_levels);
    watches.each_lane(move |group, seen, lane| {
        let (shadow, mut first) = (group.shadow(memory), None);
        each_tap(&lookup, group, lane, |location, level| {
            if !shadow.written.bit(location as usize) && !shadow.updated.bit(location as usize) {
                first.get_or_insert((location, level));
            }
        });
        let Some((location, level)) = first else {
            return;
        };
        let last_level = (lookup.shape.levels - 1) as f32;
        let lod = lookup
            .level_of_detail(&group.registers, lane)
            .clamp(0.0, last_level);
        let site = if blank_levels >> level & 1 != 0 {
            of_level
        } else {
            of_gap
        };
        seen.fail(
            site,
            group,
            lane,
            [[location, memory as u32, lod.to_bits(), 0], [0; 4]],
        );
    });
}

fn mark(access: &MemoryAccess, by_vector: bool, watches: &mut Watches) {
    let (cells, memory) = (access.reach.cells(by_vector), access.memory);
    let is_plain = access.kind == Access::WRITE || access.details.overwrites;
    watches.each_lane(move |group, _, lane| {
        let shadow = group.shadow(memory);
        let bitmap = if is_plain {
            &shadow.written
        } else {
            &shadow.updated
        };
        cells.each(group, lane, |location, _| bitmap.set_bit(location as usize));
    });
}
