//! `nan-store`: NaN is stored to an image or a buffer.

use crate::model::words::counted;
use crate::model::{Code, Finding, Scalar, TracedImage};
use crate::sanitize::events::{Check, ImageStore, MemoryAccess};
use crate::sanitize::footprint::Footprint;
use crate::sanitize::instrumented::{DispatchInfo, Failure};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{NO_LOCATION, any, is_nan, show, uvec4};

pub struct Nan;

impl Check for Nan {
    fn image_store(&self, store: &ImageStore, probes: &mut Probes) {
        let &ImageStore {
            when,
            slot,
            memory,
            format,
            value,
            location,
            ..
        } = store;
        if value.ty.scalar != Scalar::Float {
            return;
        }
        let test = |c| is_nan(Scalar::Float, &value.component(c)).unwrap_or_default();
        let condition = format!("{when} && ({})", any(format.channels(), test));
        super::trace::flag(store, &condition, TracedImage::NAN, probes);

        let ty = value.ty;
        let explain = move |failure: &Failure, dispatch: &DispatchInfo| {
            let (colour, location) = (show(ty, &failure.values), failure.values[4]);
            let texel = dispatch.describe(memory, Some(slot), location);
            let mut finding = finding(slot, failure, dispatch);
            finding.texel = dispatch.texel(slot, location);
            finding.note(format!("{}: {colour} to {texel}", failure.first()))
        };
        let values = [value.packed(), uvec4(&[location])];
        probes.check(
            Code::NanStore,
            store.value_tokens(),
            &condition,
            &values,
            explain,
        );
    }

    fn access(&self, access: &MemoryAccess, probes: &mut Probes) {
        let &MemoryAccess {
            tokens,
            when,
            memory,
            slot: Some(slot),
            ..
        } = access
        else {
            return;
        };
        if matches!(access.footprint, Footprint::Texel) || !probes.wants(Code::NanStore, tokens) {
            return;
        }
        // These leave the first location that gets a NaN in `glassay_first`.
        let tests = access.for_each_cell(false, &|cell| {
            let Some(test) = cell
                .scalar
                .and_then(|(scalar, value)| is_nan(scalar, value))
            else {
                return String::new();
            };
            let location = cell.location;
            format!("glassay_first = {test} ? min(glassay_first, {location}) : glassay_first;\n")
        });
        if tests.is_empty() {
            return;
        }
        let site = probes.site(tokens, move |failure, dispatch| {
            let member = dispatch.describe(memory, Some(slot), failure.values[0]);
            finding(slot, failure, dispatch).note(format!("{}: to {member}", failure.first()))
        });
        let condition = format!("{when} && glassay_first != {NO_LOCATION}");
        let report = probes.report(site, &condition, &[uvec4(&["glassay_first"])]);
        probes.add(format!(
            "{{\nuint glassay_first = {NO_LOCATION};\n{tests}{report}}}\n"
        ));
    }
}

fn finding(slot: usize, failure: &Failure, dispatch: &DispatchInfo) -> Finding {
    let mut help = String::from(
        "look for 0.0 / 0.0, normalize() of a zero vector, or sqrt, pow, log or acos out of range; \
         drivers store NaN differently",
    );
    let unit = dispatch.shader.unit;
    if unit.mentions("uintBitsToFloat") || unit.mentions("intBitsToFloat") {
        help += ", so keep packed bits in an integer";
    }
    let (name, times) = (dispatch.resource(slot), counted(failure.count, "time"));
    let message = format!("NaN was stored to `{name}` {times}");
    Finding::new(Code::NanStore, message).about(name).help(help)
}
