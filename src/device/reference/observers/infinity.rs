//! `infinite-store`.
//!
//! A first run only notes that some infinity was stored. The dispatch is then run again with
//! origins followed, and the label tells an overflow from a constant.

use super::events::{ImageStore, Observer, Used};
use super::watches::{Watches, packed};
use crate::model::{Class, Code, Scalar};
use crate::sanitize::checks::infinity::{HALF_OVERFLOW, half_overflow_wording, overflow_wording};
use crate::sanitize::events::Use;
use crate::sanitize::labels::origins::{DELIBERATE, FIRST_UNSET};

pub struct Infinity;

impl Observer for Infinity {
    fn image_store(&self, store: &ImageStore, watches: &mut Watches) {
        let &ImageStore {
            slot,
            format,
            colour,
            ..
        } = store;
        let is_half = format.class() == Class::Float && format.bits()[0] == 16;
        if !is_half || colour[0].scalar != Scalar::Float {
            return;
        }
        // The even variants are those of `used`.
        let (tokens, wording) = (store.colour_tokens(), half_overflow_wording(slot, format));
        let Some(site) = watches.site(Code::InfiniteStore, tokens, 2 * slot + 1, wording) else {
            return;
        };
        let channels = format.channels();
        store.watch(watches, move |group, seen, lane, location| {
            let mut values = colour[..channels]
                .iter()
                .map(|at| group.registers.real(*at, lane));
            if values.any(|value| value.abs() >= HALF_OVERFLOW.into() && value.is_finite()) {
                seen.fail(
                    site,
                    group,
                    lane,
                    [packed(group, lane, &colour), [location, 0, 0, 0]],
                );
            }
        });
    }

    fn used(&self, used: &Used, watches: &mut Watches) {
        let Use::Store {
            slot: Some(slot), ..
        } = used.purpose
        else {
            return;
        };
        let setup = &watches.tables.setup;
        // A normalised format holds no infinity, and `clamped-store` speaks for it.
        let holds_infinity = setup.slots[slot]
            .format
            .is_none_or(|of| of.class() == Class::Float);
        let follows_origins = setup.follows_infinities;
        let floats = used
            .value
            .iter()
            .copied()
            .filter(|value| value.scalar.is_float());
        let floats: Vec<_> = floats.collect();
        if !holds_infinity || floats.is_empty() {
            return;
        }
        let wording = overflow_wording(slot);
        let Some(site) = watches.site(Code::InfiniteStore, used.tokens, 2 * slot, wording) else {
            return;
        };
        if !follows_origins {
            return watches.each_lane(move |group, seen, lane| {
                let mut values = floats.iter().map(|at| group.registers.real(*at, lane));
                seen.stored_non_finite |= values.any(f64::is_infinite);
            });
        }
        let used = Used {
            value: &floats,
            ..*used
        };
        used.watch_labelled(watches, move |group, seen, lane, floats| {
            let infinite = floats
                .iter()
                .filter(|at| group.registers.real(**at, lane).is_infinite());
            let highest = infinite
                .map(|at| group.labels.get(*at, lane))
                .max()
                .unwrap_or(0);
            if highest > DELIBERATE && highest < FIRST_UNSET {
                seen.fail(site, group, lane, [[highest, 0, 0, 0], [0; 4]]);
            }
        });
    }
}
