//! `image-bounds`.

use super::events::{Observer, TexelAccess};
use super::watches::{Watches, packed};
use crate::device::reference::machine::memory::NOWHERE;
use crate::model::Code;
use crate::sanitize::checks::image_bounds::wording;

pub struct ImageBounds;

impl Observer for ImageBounds {
    fn texel(&self, access: &TexelAccess, watches: &mut Watches) {
        let &TexelAccess {
            call,
            slot,
            at,
            level,
            size,
            location,
        } = access;
        let wording = wording(call, slot, at.len());
        let Some(site) = watches.site(Code::ImageBounds, &call.tokens, slot, wording) else {
            return;
        };
        let (at, size) = (at.to_vec(), size.to_vec());
        watches.add(move |group, seen| {
            let locations = group.registers.words(location);
            if !locations[group.active.span.clone()].contains(&NOWHERE) {
                return;
            }
            for &lane in &group.active.list {
                if locations[lane] == NOWHERE && group.was_asked_for(lane) {
                    let [x, y, z, _] = packed(group, lane, &at);
                    let level = group.registers.words(level)[lane];
                    seen.fail(
                        site,
                        group,
                        lane,
                        [[x, y, z, level], packed(group, lane, &size)],
                    );
                }
            }
        });
    }
}
