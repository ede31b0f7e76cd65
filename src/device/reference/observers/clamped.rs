//! `clamped-store`.

use super::events::{ImageStore, Observer};
use super::trace;
use super::watches::{Identity, Watches, packed};
use crate::model::{Code, Scalar, TracedImage};
use crate::sanitize::DispatchInfo;
use crate::sanitize::checks::clamped::{Limit, Site};
use crate::sanitize::instrumented::Failure;

pub struct Clamped;

impl Observer for Clamped {
    fn image_store(&self, store: &ImageStore, watches: &mut Watches) {
        let &ImageStore {
            slot,
            memory,
            format,
            colour,
            ..
        } = store;
        let scalar = colour[0].scalar;
        if format.bits()[0] == 32 || format.scalar() != scalar {
            return;
        }
        let limits = Limit::all(format).into_iter().map(|limit| {
            // A shader would compare with the nearest float.
            let bound = limit.bound(format);
            let bound = if scalar == Scalar::Float {
                f64::from(bound as f32)
            } else {
                bound
            };
            (limit, bound, limit.holds_infinity(format))
        });
        let limits: Vec<_> = limits.collect();
        let word = |stores: usize| {
            let site = Site {
                slot,
                format,
                stores,
                furthest: stores + 1,
            };
            move |failure: &Failure, dispatch: &DispatchInfo| site.explain(failure, dispatch)
        };
        let tokens = store.colour_tokens();
        let identity = Identity {
            code: Code::ClampedStore,
            tokens,
            variant: slot,
        };
        let Some(site) = watches.site_with_statistics(identity, 1 + limits.len(), word) else {
            return;
        };
        store.watch(watches, move |group, seen, lane, location| {
            seen.count(site.statistics, 1);
            let mut is_outside = false;
            for (statistic, &(limit, bound, holds_infinity)) in (site.statistics + 1..).zip(&limits)
            {
                let value = group.registers.real(colour[limit.channel], lane);
                let is_passed = if limit.is_upper {
                    value > bound
                } else {
                    value < bound
                };
                if is_passed && !(holds_infinity && value.is_infinite()) {
                    let bits = group.registers.words(colour[limit.channel])[lane];
                    seen.keep_highest(statistic, if limit.inverts(scalar) { !bits } else { bits });
                    is_outside = true;
                }
            }
            if is_outside {
                trace::flag(group, memory, location, TracedImage::CLAMPED);
                seen.fail(
                    site,
                    group,
                    lane,
                    [packed(group, lane, &colour), [location, 0, 0, 0]],
                );
            }
        });
    }
}
