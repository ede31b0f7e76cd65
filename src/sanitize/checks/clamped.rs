//! `clamped-store`.

use crate::model::format::{CHANNEL_NAMES, Channel};
use crate::model::pixels::show_stored;
use crate::model::words::{counted, joined, thousands};
use crate::model::{Class, Code, Finding, Format, Numeric, Scalar, TracedImage};
use crate::sanitize::events::{Check, ImageStore};
use crate::sanitize::instrumented::DispatchInfo;
use crate::sanitize::instrumented::Failure;
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{self, Operand, number, uvec4};

pub struct Clamped;

impl Check for Clamped {
    fn image_store(&self, store: &ImageStore, probes: &mut Probes) {
        let &ImageStore {
            call,
            when,
            slot,
            format,
            value,
            ..
        } = store;
        let tokens = &call.operands[call.operands.len() - 1].tokens;
        if format.bits()[0] == 32
            || format.scalar() != value.ty.scalar
            || !probes.wants(Code::ClampedStore, tokens)
        {
            return;
        }
        let test = |c: usize, above: bool| {
            let (bound, component) = (
                bounds(format.channel(c))[usize::from(above)],
                value.component(c),
            );
            let operator = if above { ">" } else { "<" };
            match format.class() {
                Class::Uint => format!("{component} {operator} {bound}u"),
                Class::Sint => format!("{component} {operator} {bound}"),
                // Small floats do hold infinity, but the unsigned ones only the positive.
                Class::Float if above || format.bits()[0] == 16 => {
                    format!("{component} {operator} {bound:e} && !isinf({component})")
                }
                _ => format!("{component} {operator} {bound:e}"),
            }
        };
        let outside = format!(
            "{when} && ({})",
            Operand::any(2 * format.channels(), |i| test(i / 2, i % 2 == 1))
        );
        // The number of stores, then how far each channel went below and above.
        let statistics = probes.statistics(9);
        probes.measure(&format!("glassay_count({when}, {statistics}u);\n"));
        for (c, above) in (0..format.channels()).flat_map(|c| [(c, false), (c, true)]) {
            let bits = values::words(value.ty.scalar, &value.component(c)).remove(0);
            let distance = if above || value.ty.scalar == Scalar::Float {
                bits
            } else {
                format!("~{bits}")
            };
            probes.measure(&format!(
                "glassay_keep_highest({when} && {}, {}u, {distance});\n",
                test(c, above),
                statistics + 1 + 2 * c + usize::from(above)
            ));
        }
        super::trace::flag(store, &outside, TracedImage::CLAMPED, probes);
        let sent = [value.packed(), uvec4(&[store.location.into()])];
        probes.check(
            Code::ClampedStore,
            tokens,
            &outside,
            &sent,
            move |failure, dispatch| {
                explain(
                    failure,
                    dispatch,
                    slot,
                    format,
                    &failure.statistics[statistics..][..9],
                )
            },
        );
    }
}

/// The range, widened by half a step.
fn bounds(channel: Channel) -> [f64; 2] {
    let (low, high) = channel.range();
    match (channel.class, channel.bits) {
        (Class::Uint | Class::Sint, _) => [low, high],
        (Class::Float, 16) => [low - 16.0, high + 16.0],
        (Class::Float, bits) => [-(0.5f64.powi(10 + bits as i32)), (high + 65536.0) / 2.0],
        _ => [low - 0.5 / channel.scale(), high + 0.5 / channel.scale()],
    }
}

fn explain(
    failure: &Failure,
    dispatch: &DispatchInfo,
    slot: usize,
    format: Format,
    statistics: &[u32],
) -> Finding {
    let scalar = format.scalar();
    let decode = |word| number(scalar, word).number().unwrap_or(0.0);
    let furthest = |c: usize, above: bool| {
        let word = Some(statistics[1 + 2 * c + usize::from(above)]).filter(|word| *word != 0)?;
        Some((
            c,
            number(
                scalar,
                if above || scalar == Scalar::Float {
                    word
                } else {
                    !word
                },
            ),
        ))
    };
    let extremes: Vec<_> = (0..format.channels())
        .flat_map(|c| [furthest(c, false), furthest(c, true)])
        .flatten()
        .collect();
    let (low, high) = format
        .channel(extremes.first().map_or(0, |(c, _)| *c))
        .range();
    let (stores, verb) = (
        counted(statistics[0], "store"),
        if failure.count == 1 { "was" } else { "were" },
    );
    let message = format!(
        "{} of {stores} to `{}` ({format}) {verb} outside {low}..{high}",
        thousands(failure.count),
        dispatch.resource(slot)
    );
    let stored = show_stored(
        format,
        &format.texel(std::array::from_fn(|c| decode(failure.values[c]))),
    );
    let given = values::show(Numeric::vector(scalar, 4), &failure.values);
    let reached = extremes.iter().enumerate().map(|(i, (c, value))| {
        format!(
            "{} {}{value}",
            CHANNEL_NAMES[*c],
            if i == 0 { "reached " } else { "" }
        )
    });
    let size = dispatch
        .bound(slot)
        .and_then(|bound| bound.view.size(&bound.variable.role))
        .unwrap_or_default();
    let numbers = || {
        extremes
            .iter()
            .map(|(c, value)| (*c, value.number().unwrap_or(0.0)))
    };
    let help = match format.class() {
        Class::Uint | Class::Sint | Class::Float => {
            "use a wider format, or clamp the value if saturating is meant"
        }
        _ if numbers().all(|(c, value)| {
            c < 3 && value > 1.0 && (value - f64::from(size[c])).abs() <= 1.0
        }) =>
        {
            "these look like texel coordinates; divide by the image's size"
        }
        _ if numbers().all(|(_, value)| (128.0..=255.0).contains(&value)) => {
            "these look like bytes; divide by 255.0"
        }
        Class::Unorm if numbers().all(|(_, value)| (-1.0..0.0).contains(&value)) => {
            "these look like signed values; store `value * 0.5 + 0.5`, or use an snorm or float format"
        }
        _ => {
            "scale the value into range or use a float format; if saturating is meant, say so with clamp()"
        }
    };
    let mut finding = Finding::new(Code::ClampedStore, message);
    finding.texel = dispatch.texel(slot, failure.values[4]);
    let outcome = if format.class() == Class::Float {
        format!("does not fit {format}")
    } else {
        format!("was stored as {stored}")
    };
    finding
        .note(format!("{}: {given} {outcome}", failure.first()))
        .note(joined(reached, " and "))
        .help(help)
}
