//! `nan-store`.

use crate::glsl::Unit;
use crate::model::words::counted;
use crate::model::{Code, Finding, Scalar, TracedImage};
use crate::sanitize::events::{Check, ImageStore, MemoryAccess};
use crate::sanitize::footprint::Footprint;
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{Operand, show, uvec4};

const HELP: &str = "look for 0.0 / 0.0, normalize() of a zero vector, or sqrt, pow, log or acos out of range; drivers store NaN differently";

pub struct Nan {
    help: String,
}

impl Nan {
    pub fn new(unit: &Unit) -> Self {
        let casts = unit.mentions("uintBitsToFloat") || unit.mentions("intBitsToFloat");
        let packed = if casts {
            ", so keep packed bits in an integer"
        } else {
            ""
        };
        Self {
            help: format!("{HELP}{packed}"),
        }
    }
}

/// By its bits, as a compiler may assume that `isnan` is false.
fn is_nan(scalar: Scalar, value: &str) -> Option<String> {
    match scalar {
        Scalar::Float => Some(format!(
            "(floatBitsToUint({value}) & 0x7FFFFFFFu) > 0x7F800000u"
        )),
        Scalar::Double => Some(format!(
            "((unpackDouble2x32({value}).y & 0x7FFFFFFFu) | min(unpackDouble2x32({value}).x, 1u)) > 0x7FF00000u"
        )),
        _ => None,
    }
}

impl Check for Nan {
    fn image_store(&self, store: &ImageStore, probes: &mut Probes) {
        let &ImageStore {
            call,
            when,
            slot,
            memory,
            format,
            value,
            location,
        } = store;
        if value.ty.scalar != Scalar::Float {
            return;
        }
        let any = Operand::any(format.channels(), |c| {
            is_nan(Scalar::Float, &value.component(c)).unwrap_or_default()
        });
        let (condition, ty) = (format!("{when} && ({any})"), value.ty);
        super::trace::flag(store, &condition, TracedImage::NAN, probes);
        let (tokens, help) = (
            &call.operands[call.operands.len() - 1].tokens,
            self.help.clone(),
        );
        probes.check(
            Code::NanStore,
            tokens,
            &condition,
            &[value.packed(), uvec4(&[location.into()])],
            move |failure, dispatch| {
                let mut finding = Finding::new(
                    Code::NanStore,
                    format!(
                        "NaN was stored to `{}` {}",
                        dispatch.resource(slot),
                        counted(failure.count, "time")
                    ),
                );
                finding.texel = dispatch.texel(slot, failure.values[4]);
                finding
                    .note(format!(
                        "{}: {} to {}",
                        failure.first(),
                        show(ty, &failure.values),
                        dispatch.describe(memory, Some(slot), failure.values[4])
                    ))
                    .help(&help)
            },
        );
    }

    fn access(&self, access: &MemoryAccess, probes: &mut Probes) {
        let &MemoryAccess {
            tokens,
            when,
            memory,
            slot: Some(slot),
            value: Some(_),
            ..
        } = access
        else {
            return;
        };
        let tests = access.for_each_cell(false, &|cell| {
            let test = cell
                .scalar
                .and_then(|(scalar, value)| is_nan(scalar, value));
            test.map_or(String::new(), |test| {
                format!(
                    "glassay_nan = {test} ? min(glassay_nan, {}) : glassay_nan;\n",
                    cell.location
                )
            })
        });
        if tests.is_empty()
            || matches!(access.footprint, Footprint::Texel)
            || !probes.wants(Code::NanStore, tokens)
        {
            return;
        }
        let help = self.help.clone();
        let site = probes.site(tokens, move |failure, dispatch| {
            Finding::new(
                Code::NanStore,
                format!(
                    "NaN was stored to `{}` {}",
                    dispatch.resource(slot),
                    counted(failure.count, "time")
                ),
            )
            .note(format!(
                "{}: to {}",
                failure.first(),
                dispatch.describe(memory, Some(slot), failure.values[0])
            ))
            .help(&help)
        });
        let report = probes.report(
            site,
            &format!("{when} && glassay_nan != 0xFFFFFFFFu"),
            &[uvec4(&["glassay_nan".into()])],
        );
        probes.add(format!(
            "{{\nuint glassay_nan = 0xFFFFFFFFu;\n{tests}{report}}}\n"
        ));
    }
}
