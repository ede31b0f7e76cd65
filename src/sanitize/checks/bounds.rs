//! `array-bounds` and `buffer-bounds`.

use crate::model::words::{counted, thousands};
use crate::model::{Code, Finding, Scalar};
use crate::sanitize::events::{Check, Indexing};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::uvec4;

pub struct Bounds;

impl Check for Bounds {
    fn index(
        &self,
        &Indexing {
            expr,
            when,
            index,
            len,
            in_storage_block,
            slot,
        }: &Indexing,
        probes: &mut Probes,
    ) {
        let code = if in_storage_block {
            Code::BufferBounds
        } else {
            Code::ArrayBounds
        };
        let (array, signed) = (
            probes.unit.quote(&expr.operands[0].tokens),
            expr.operands[1].ty.scalar() == Some(Scalar::Int),
        );
        let (outside, highest) = (format!("{when} && {index} >= {len}"), probes.statistics(1));
        probes.measure(&format!(
            "glassay_keep_highest({outside} && int({index}) >= 0, {highest}u, {index});\n"
        ));
        let values = uvec4(&[index.into(), len.into(), "uint(glassay_asked_for())".into()]);
        probes.check(code, &expr.tokens, &outside, &[values], move |failure, dispatch| {
            let [index, len, asked_for, ..] = failure.values;
            let shown = if signed { i64::from(index as i32) } else { index.into() };
            let mut finding = Finding::new(
                code,
                format!(
                    "`{array}` has {}, but was indexed out of range {}",
                    counted(len, "element"),
                    counted(failure.count, "time")
                ),
            )
            .note(format!("{}: the index was {shown}", failure.first()));
            finding.notes.extend(
                (failure.statistics[highest] > index)
                    .then(|| format!("the highest index was {}", thousands(failure.statistics[highest]))),
            );
            finding.notes.extend(dispatch.grid.inference_note().filter(|_| slot.is_some()));
            finding.help(match slot {
                _ if (index as i32) < 0 && signed => {
                    "the index is negative; clamp it, or skip the access at the edge".to_owned()
                }
                _ if (index as i32) < 0 => {
                    format!("an unsigned index of {} wrapped around; test before subtracting", index as i32)
                }
                _ if asked_for == 0 => format!(
                    "the last work group is only partly needed, so guard the access with `if (i < {array}.length())`"
                ),
                Some(slot) => format!(
                    "give `{}` room for {}, or guard the access with `{array}.length()`",
                    dispatch.resource(slot),
                    counted(u64::from(failure.statistics[highest]) + 1, "element")
                ),
                None => format!(
                    "its indices run from 0 to {}; check the index's arithmetic and the loop's bounds",
                    len.saturating_sub(1)
                ),
            })
        });
    }
}
