//! No check, but an observer like them: records who stored each texel, for the preview.

use super::events::{ImageStore, Observer};
use super::watches::{Watches, packed};
use crate::device::reference::machine::group::Group;
use crate::model::TracedImage;

pub struct Trace;

impl Observer for Trace {
    fn image_store(&self, store: &ImageStore, watches: &mut Watches) {
        let &ImageStore {
            call,
            memory,
            colour,
            ..
        } = store;
        if !watches.tables.memories[memory].traced {
            return;
        }
        let place = watches.shader.unit.place(&call.tokens);
        watches.tables.stores.push((place, colour[0].scalar));
        let number = watches.tables.stores.len() as u32;
        store.watch(watches, move |group, _, lane, location| {
            let head = [0, number, group.invocation(lane)];
            let words = head.into_iter().chain(packed(group, lane, &colour));
            for (index, word) in (location as usize * TracedImage::WORDS..).zip(words) {
                group.shadow(memory).trace.set(index, word);
            }
        });
    }
}

/// Marks the texel that was just stored, if its image is traced.
pub fn flag(group: &Group, memory: usize, location: u32, flag: u32) {
    let first = location as usize * TracedImage::WORDS;
    group
        .shadow(memory)
        .trace
        .update(first, |flags| flags | flag);
}
