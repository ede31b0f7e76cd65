//! `nan-store`: NaN is stored to an image or a buffer.

use crate::model::words::counted;
use crate::model::{Code, Finding, Numeric, Party, Place, Scalar, TracedImage};
use crate::sanitize::events::{Check, ImageStore, MemoryAccess};
use crate::sanitize::footprint::Footprint;
use crate::sanitize::instrumented::{DispatchInfo, Explain, Failure};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{NO_LOCATION, any, is_nan, show, uvec4};

/// Which of a failure's values is the label of the NaN. Only the reference executor knows it.
pub const LABEL: usize = 5;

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

        let explain = texel_wording(memory, slot);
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
        let site = probes.site(tokens, member_wording(memory, slot));
        let condition = format!("{when} && glassay_first != {NO_LOCATION}");
        let report = probes.report(site, &condition, &[uvec4(&["glassay_first"])]);
        probes.add(format!(
            "{{\nuint glassay_first = {NO_LOCATION};\n{tests}{report}}}\n"
        ));
    }
}

/// Its values are the colour, and then the location.
pub fn texel_wording(memory: usize, slot: usize) -> impl Explain {
    move |failure: &Failure, dispatch: &DispatchInfo| {
        let colour = show(Numeric::vector(Scalar::Float, 4), &failure.values);
        let location = failure.values[4];
        let texel = dispatch.describe(memory, Some(slot), location);
        let mut finding = finding(slot, failure, dispatch);
        finding.texel = dispatch.texel(slot, location);
        let finding = finding.note(format!("{}: {colour} to {texel}", failure.first()));
        with_label(finding, failure, dispatch)
    }
}

/// Its first value is the location.
pub fn member_wording(memory: usize, slot: usize) -> impl Explain {
    move |failure: &Failure, dispatch: &DispatchInfo| {
        let member = dispatch.describe(memory, Some(slot), failure.values[0]);
        let note = format!("{}: to {member}", failure.first());
        with_label(
            finding(slot, failure, dispatch).note(note),
            failure,
            dispatch,
        )
    }
}

fn with_label(mut finding: Finding, failure: &Failure, dispatch: &DispatchInfo) -> Finding {
    if let Some(operation) = dispatch.program.origins.operation(failure.values[LABEL]) {
        add_origin(&mut finding, dispatch.shader.unit.place(operation));
    }
    finding
}

/// Names the operation at which the NaN of a `nan-store` arose.
pub fn add_origin(finding: &mut Finding, place: Place) {
    let text = place.excerpt.as_ref().map_or("", |excerpt| &excerpt.marked);
    finding
        .notes
        .push(format!("the NaN first appears in `{text}` at {place}"));
    if finding.place.as_ref() != Some(&place) {
        finding.label = Some("it is stored here".into());
        finding.other_label = Some("it arises here".into());
    }
    finding.other = Some(Party {
        place,
        invocation: None,
    });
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
