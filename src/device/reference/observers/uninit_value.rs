//! `uninit-value`.

use super::events::{Observer, Used};
use super::watches::Watches;
use crate::model::Code;
use crate::sanitize::checks::uninit_value::wording;
use crate::sanitize::events::Use;
use crate::sanitize::labels::origins::FIRST_UNSET;

pub struct UninitValue;

impl Observer for UninitValue {
    fn used(&self, used: &Used, watches: &mut Watches) {
        let (variant, may_be_partial) = match used.purpose {
            // A struct is often copied through shared memory with members that no one needs.
            Use::Store {
                memory,
                slot,
                is_struct,
            } => (memory + 1, slot.is_none() && is_struct),
            _ => (0, false),
        };
        let wording = wording(used.purpose);
        let Some(site) = watches.site(Code::UninitValue, used.tokens, variant, wording) else {
            return;
        };
        used.watch_labelled(watches, move |group, seen, lane, value| {
            let labels = || value.iter().map(|scalar| group.labels.get(*scalar, lane));
            let (lowest, highest) = (labels().min().unwrap_or(0), labels().max().unwrap_or(0));
            if (if may_be_partial { lowest } else { highest }) >= FIRST_UNSET {
                seen.fail(site, group, lane, [[highest, 0, 0, 0], [0; 4]]);
            }
        });
    }
}
