//! `nan-store`. The NaN's label tells where it arose, once the run follows origins.

use super::events::{ImageStore, MemoryAccess, Observer, Reach};
use super::trace;
use super::watches::{Watches, packed};
use crate::device::reference::machine::group::Group;
use crate::device::reference::machine::memory::NOWHERE;
use crate::device::reference::machine::registers::Register;
use crate::model::{Access, Code, Scalar, TracedImage};
use crate::sanitize::checks::nan::{LABEL, member_wording, texel_wording};

pub struct Nan;

impl Observer for Nan {
    fn image_store(&self, store: &ImageStore, watches: &mut Watches) {
        let &ImageStore {
            slot,
            memory,
            format,
            colour,
            ..
        } = store;
        if colour[0].scalar != Scalar::Float {
            return;
        }
        let wording = texel_wording(memory, slot);
        let Some(site) = watches.site(Code::NanStore, store.colour_tokens(), slot, wording) else {
            return;
        };
        let channels = format.channels();
        store.watch(watches, move |group, seen, lane, location| {
            if let Some(&nan) = colour[..channels]
                .iter()
                .find(|at| is_nan(group, lane, **at))
            {
                trace::flag(group, memory, location, TracedImage::NAN);
                seen.stored_non_finite = true;
                let values = [packed(group, lane, &colour), [location, 0, 0, 0]];
                seen.fail(
                    site,
                    group,
                    lane,
                    with_label(values, group.labels.get(nan, lane)),
                );
            }
        });
    }

    fn access(&self, access: &MemoryAccess, watches: &mut Watches) {
        let (Some(slot), Reach::Words(start, vectors)) = (access.slot, &access.reach) else {
            return;
        };
        let scalars = vectors.iter().flat_map(|vector| &vector.scalars).copied();
        let floats: Vec<_> = scalars
            .filter(|(_, value)| value.scalar.is_float())
            .collect();
        if access.kind == Access::READ || floats.is_empty() {
            return;
        }
        let (start, wording) = (*start, member_wording(access.memory, slot));
        let Some(site) = watches.site(Code::NanStore, access.tokens, slot, wording) else {
            return;
        };
        watches.each_lane(move |group, seen, lane| {
            let start = group.registers.words(start)[lane];
            let nans = floats
                .iter()
                .filter(|(_, value)| is_nan(group, lane, *value));
            if let (Some(&(word, nan)), true) =
                (nans.min_by_key(|(word, _)| word), start != NOWHERE)
            {
                seen.stored_non_finite = true;
                let values = [[start + word, 0, 0, 0], [0; 4]];
                seen.fail(
                    site,
                    group,
                    lane,
                    with_label(values, group.labels.get(nan, lane)),
                );
            }
        });
    }
}

fn is_nan(group: &Group, lane: usize, value: Register) -> bool {
    group.registers.real(value, lane).is_nan()
}

fn with_label(mut values: [[u32; 4]; 2], label: u32) -> [[u32; 4]; 2] {
    values.as_flattened_mut()[LABEL] = label;
    values
}
