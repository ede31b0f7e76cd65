//! `clamped-store`: a value lies outside what the image's format can hold.
//!
//! How far each channel went is kept too, since that tells the cause: values up to the image's
//! size are coordinates, and values up to 255 are bytes.

use crate::model::format::{CHANNEL_NAMES, Channel};
use crate::model::pixels::show_stored;
use crate::model::words::{counted, joined, thousands};
use crate::model::{Class, Code, Finding, Format, Numeric, Scalar, TracedImage, Value};
use crate::sanitize::events::{Check, ImageStore};
use crate::sanitize::instrumented::{DispatchInfo, Failure};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{self, any, number, uvec4};

pub struct Clamped;

/// One end of one channel's range.
#[derive(Clone, Copy)]
pub struct Limit {
    pub channel: usize,
    pub is_upper: bool,
}

impl Limit {
    pub fn all(format: Format) -> Vec<Self> {
        let both = |channel| [false, true].map(|is_upper| Self { channel, is_upper });
        (0..format.channels()).flat_map(both).collect()
    }

    /// A statistic can only rise. A float's bits rise with its distance from zero, but those of a
    /// negative integer fall, and so are inverted.
    pub fn inverts(self, scalar: Scalar) -> bool {
        !self.is_upper && scalar != Scalar::Float
    }

    pub fn bound(self, format: Format) -> f64 {
        widened_range(format.channel(self.channel))[usize::from(self.is_upper)]
    }

    /// Small floats do hold infinity, but the unsigned ones only the positive.
    pub fn holds_infinity(self, format: Format) -> bool {
        format.class() == Class::Float && (self.is_upper || format.bits()[0] == 16)
    }

    fn is_passed(self, store: &ImageStore) -> String {
        let (format, bound) = (store.format, self.bound(store.format));
        let value = store.value.component(self.channel);
        let operator = if self.is_upper { ">" } else { "<" };
        match format.class() {
            Class::Uint => format!("{value} {operator} {bound}u"),
            Class::Sint => format!("{value} {operator} {bound}"),
            _ if self.holds_infinity(format) => {
                format!("{value} {operator} {bound:e} && !isinf({value})")
            }
            _ => format!("{value} {operator} {bound:e}"),
        }
    }
}

impl Check for Clamped {
    fn image_store(&self, store: &ImageStore, probes: &mut Probes) {
        let &ImageStore {
            when,
            slot,
            format,
            value,
            ..
        } = store;
        let can_clamp = format.bits()[0] < 32 && format.scalar() == value.ty.scalar;
        if !can_clamp || !probes.wants(Code::ClampedStore, store.value_tokens()) {
            return;
        }
        let limits = Limit::all(format);
        let site = Site {
            slot,
            format,
            stores: probes.statistics(1),
            furthest: probes.statistics(limits.len()),
        };
        probes.count(when, site.stores);
        for (statistic, limit) in (site.furthest..).zip(&limits) {
            let bits = values::words(value.ty.scalar, &value.component(limit.channel)).remove(0);
            let not = if limit.inverts(value.ty.scalar) {
                "~"
            } else {
                ""
            };
            let passed = format!("{when} && {}", limit.is_passed(store));
            probes.keep_highest(&passed, statistic, &format!("{not}{bits}"));
        }

        let any_passed = any(limits.len(), |index| limits[index].is_passed(store));
        let is_outside = format!("{when} && ({any_passed})");
        super::trace::flag(store, &is_outside, TracedImage::CLAMPED, probes);
        let values = [value.packed(), uvec4(&[store.location])];
        let explain =
            move |failure: &Failure, dispatch: &DispatchInfo| site.explain(failure, dispatch);
        probes.check(
            Code::ClampedStore,
            store.value_tokens(),
            &is_outside,
            &values,
            explain,
        );
    }
}

/// The range, widened by half a step.
fn widened_range(channel: Channel) -> [f64; 2] {
    let (low, high) = channel.range();
    match (channel.class, channel.bits) {
        (Class::Uint | Class::Sint, _) => [low, high],
        (Class::Float, 16) => [low - 16.0, high + 16.0],
        (Class::Float, bits) => [-(0.5f64.powi(10 + bits as i32)), (high + 65536.0) / 2.0],
        _ => [low - 0.5 / channel.scale(), high + 0.5 / channel.scale()],
    }
}

/// Its values are the colour, and then the location.
pub struct Site {
    pub slot: usize,
    pub format: Format,
    /// The statistic that counts all stores, and the first of one for each [`Limit`].
    pub stores: usize,
    pub furthest: usize,
}

impl Site {
    pub fn explain(&self, failure: &Failure, dispatch: &DispatchInfo) -> Finding {
        let (format, scalar) = (self.format, self.format.scalar());
        let extremes = self.extremes(failure);
        let (low, high) = format
            .channel(extremes.first().map_or(0, |(c, _)| *c))
            .range();
        let name = dispatch.resource(self.slot);
        let message = format!(
            "{} of {} to `{name}` ({format}) {} outside {low}..{high}",
            thousands(failure.count),
            counted(failure.statistics[self.stores], "store"),
            if failure.count == 1 { "was" } else { "were" },
        );

        let given = values::show(Numeric::vector(scalar, 4), &failure.values);
        let channel = |c: usize| number(scalar, failure.values[c]).number().unwrap_or(0.0);
        let outcome = match format.class() {
            Class::Float => format!("does not fit {format}"),
            _ => {
                let stored = show_stored(format, &format.texel(std::array::from_fn(channel)));
                format!("was stored as {stored}")
            }
        };
        let reached = extremes
            .iter()
            .enumerate()
            .map(|(index, (channel, value))| {
                let verb = if index == 0 { "reached " } else { "" };
                format!("{} {verb}{value}", CHANNEL_NAMES[*channel])
            });

        let mut finding = Finding::new(Code::ClampedStore, message).about(name);
        finding.texel = dispatch.texel(self.slot, failure.values[4]);
        finding
            .note(format!("{}: {given} {outcome}", failure.first()))
            .note(joined(reached, " and "))
            .help(self.help(&extremes, dispatch))
    }

    /// For each limit that was passed, its channel and the furthest value.
    fn extremes(&self, failure: &Failure) -> Vec<(usize, Value)> {
        let scalar = self.format.scalar();
        let limits = Limit::all(self.format)
            .into_iter()
            .zip(&failure.statistics[self.furthest..]);
        let extreme = |(limit, &word): (Limit, &u32)| {
            (
                limit.channel,
                number(scalar, if limit.inverts(scalar) { !word } else { word }),
            )
        };
        limits
            .filter(|(_, word)| **word != 0)
            .map(extreme)
            .collect()
    }

    fn help(&self, extremes: &[(usize, Value)], dispatch: &DispatchInfo) -> &'static str {
        let bound = dispatch.bound(self.slot);
        let size = bound
            .and_then(|bound| bound.view.size(&bound.variable.role))
            .unwrap_or_default();
        let all = |test: &dyn Fn(usize, f64) -> bool| {
            extremes
                .iter()
                .all(|(channel, value)| test(*channel, value.number().unwrap_or(0.0)))
        };
        let is_a_side =
            |c: usize, value| c < 3 && value > 1.0 && f64::abs(value - f64::from(size[c])) <= 1.0;
        match self.format.class() {
            Class::Uint | Class::Sint | Class::Float => {
                "use a wider format, or clamp the value if saturating is meant"
            }
            _ if all(&is_a_side) => "these look like texel coordinates; divide by the image's size",
            _ if all(&|_, value| (128.0..=255.0).contains(&value)) => {
                "these look like bytes; divide by 255.0"
            }
            Class::Unorm if all(&|_, value| (-1.0..0.0).contains(&value)) => {
                "these look like signed values; store `value * 0.5 + 0.5`, or use an snorm or \
                 float format"
            }
            _ => {
                "scale the value into range or use a float format; if saturating is meant, say so \
                 with clamp()"
            }
        }
    }
}
