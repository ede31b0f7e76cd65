//! `infinite-store`: an infinity that the shader made from finite operands is stored.
//!
//! A constant infinity is deliberate, and one that was read is an input. To tell these from an
//! overflow, every float must be followed, which is dear. So at first a store of any infinity only
//! raises a flag, and the dispatch is then checked again with `labels` following them.

use crate::glsl::ast::Tokens;
use crate::model::words::counted;
use crate::model::{Class, Code, Finding, Format, Numeric, Party, Scalar};
use crate::sanitize::events::{Check, ImageStore, LabelledUse, MemoryAccess, Use};
use crate::sanitize::footprint::Footprint;
use crate::sanitize::instrumented::{DispatchInfo, Explain, Failure};
use crate::sanitize::labels::origins::{DELIBERATE, FIRST_UNSET};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{any, is_infinite, show, uvec4};

/// The least value that rounds to infinity in a 16-bit float.
pub const HALF_OVERFLOW: f32 = 65520.0;

pub struct Infinity;

impl Check for Infinity {
    fn image_store(&self, store: &ImageStore, probes: &mut Probes) {
        // A normalised format holds no infinity, and `clamped-store` speaks for it.
        if store.format.class() != Class::Float || store.value.ty.scalar != Scalar::Float {
            return;
        }
        let channels = store.format.channels();
        let infinite =
            |c| is_infinite(Scalar::Float, &store.value.component(c)).unwrap_or_default();
        if is_unfollowed(store.value_tokens(), probes) {
            probes.add(raise_flag(&format!(
                "{} && ({})",
                store.when,
                any(channels, infinite)
            )));
        }
        // The 11- and 10-bit floats saturate instead.
        if store.format.bits()[0] != 16 {
            return;
        }
        let overflows = any(channels, |c| {
            format!(
                "abs({}) >= {HALF_OVERFLOW:?} && !({})",
                store.value.component(c),
                infinite(c)
            )
        });
        let explain = half_overflow_wording(store.slot, store.format);
        let condition = format!("{} && ({overflows})", store.when);
        let values = [store.value.packed(), uvec4(&[store.location])];
        probes.check(
            Code::InfiniteStore,
            store.value_tokens(),
            &condition,
            &values,
            explain,
        );
    }

    fn access(&self, access: &MemoryAccess, probes: &mut Probes) {
        let is_buffer = access.slot.is_some() && !matches!(access.footprint, Footprint::Texel);
        if is_buffer && is_unfollowed(access.tokens, probes) {
            probes.add(access.for_each_cell(false, &|cell| {
                let test = cell
                    .scalar
                    .and_then(|(scalar, value)| is_infinite(scalar, value));
                test.map_or(String::new(), |test| {
                    raise_flag(&format!("{} && {test}", access.when))
                })
            }));
        }
    }

    fn labelled_use(&self, used: &LabelledUse, probes: &mut Probes) {
        let &LabelledUse {
            tokens,
            when,
            highest,
            ..
        } = used;
        let Use::Store {
            slot: Some(slot), ..
        } = used.purpose
        else {
            return;
        };
        let setup = &probes.program.setup;
        let holds_infinity = setup.slots[slot]
            .format
            .is_none_or(|of| of.class() == Class::Float);
        if !setup.follows_infinities || !holds_infinity {
            return;
        }
        let arose = format!("{when} && {highest} > {DELIBERATE}u && {highest} < {FIRST_UNSET}u");
        probes.check(
            Code::InfiniteStore,
            tokens,
            &arose,
            &[uvec4(&[highest])],
            overflow_wording(slot),
        );
    }
}

fn is_unfollowed(tokens: &Tokens, probes: &Probes) -> bool {
    !probes.program.setup.follows_infinities && probes.wants(Code::InfiniteStore, tokens)
}

fn raise_flag(condition: &str) -> String {
    format!("glassay_flags |= {condition} ? GLASSAY_INFINITY : 0u;\n")
}

/// Its values are the colour, and then the location.
pub fn half_overflow_wording(slot: usize, format: Format) -> impl Explain {
    move |failure: &Failure, dispatch: &DispatchInfo| {
        let (name, times) = (dispatch.resource(slot), counted(failure.count, "time"));
        let message = format!("a finite value became infinite in `{name}` ({format}) {times}");
        let mut finding = Finding::new(Code::InfiniteStore, message).about(name);
        finding.texel = dispatch.texel(slot, failure.values[4]);
        let colour = show(Numeric::vector(Scalar::Float, 4), &failure.values);
        finding
            .note(format!("{}: {colour}", failure.first()))
            .help("a 16-bit float holds at most 65504; use a 32-bit format, or clamp the value")
    }
}

/// Its value is the label.
pub fn overflow_wording(slot: usize) -> impl Explain {
    move |failure: &Failure, dispatch: &DispatchInfo| explain_overflow(slot, failure, dispatch)
}

fn explain_overflow(slot: usize, failure: &Failure, dispatch: &DispatchInfo) -> Finding {
    let (name, times) = (dispatch.resource(slot), counted(failure.count, "time"));
    let message = format!("an infinity was stored to `{name}` {times}");
    let finding = Finding::new(Code::InfiniteStore, message).about(name).help(
        "that operation overflowed, or divided by zero; limit its operands, or rewrite the formula \
         so that it stays in range",
    );
    let Some(operation) = dispatch.program.origins.operation(failure.values[0]) else {
        return finding;
    };
    let unit = dispatch.shader.unit;
    let (text, place) = (unit.quote(operation), unit.place(operation));
    let note = format!(
        "{}: `{text}` at {place} made it from finite operands",
        failure.first()
    );
    let mut finding = finding
        .note(note)
        .labelled("it is stored here", "it arises here");
    finding.other = Some(Party {
        place,
        invocation: None,
    });
    finding
}
