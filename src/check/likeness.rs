//! How the outputs of two runs compare, as after a change of driver.

use super::buffer_golden::Census;
use super::scalars::number;
use super::texels::Comparison;
use super::wanted::Wanted;
use crate::model::words::{counted, dimensions};
use crate::model::{Contents, Layout, Output, Pixels, Result, Tolerance};

#[derive(Clone, Debug, PartialEq)]
pub enum Likeness {
    Same,
    /// They differ as described, but the case's own tolerance accepts it.
    Within(String),
    Beyond(String),
}

/// Compares by the tolerance that `new` was recorded with.
pub fn outputs(old: &Output, new: &Output) -> Likeness {
    match (&old.contents, &new.contents) {
        (Contents::Image(before), Contents::Image(after)) => images(before, after, new),
        (
            Contents::Buffer {
                layout: old_layout,
                bytes: before,
            },
            Contents::Buffer {
                layout,
                bytes: after,
            },
        ) => buffers((old_layout, before), (layout, after), new)
            .unwrap_or_else(|error| Likeness::Beyond(format!("its layout changed: {error}"))),
        (Contents::Image(_), _) => Likeness::Beyond("it was an image, and is now a buffer".into()),
        (Contents::Buffer { .. }, _) => {
            Likeness::Beyond("it was a buffer, and is now an image".into())
        }
    }
}

/// The most that any one number differs between two outputs, in the values that a shader sees.
pub fn distance(first: &Output, second: &Output) -> f64 {
    let numbers = |output: &Output| -> Vec<f64> {
        match &output.contents {
            Contents::Image(pixels) => {
                let (format, texels) = (
                    pixels.format,
                    pixels.bytes.chunks(pixels.format.texel_bytes()),
                );
                texels
                    .flat_map(|texel| format.load(texel).into_iter().take(format.channels()))
                    .collect()
            }
            Contents::Buffer { layout, bytes } => {
                let mut all = Vec::new();
                layout.for_each_scalar(0, bytes.len(), &mut |offset, scalar| {
                    all.extend(scalar.read(bytes, offset).map(|bits| number(scalar, bits)));
                });
                all
            }
        }
    };
    let apart = |(a, b): (f64, f64)| match (a - b).abs() {
        _ if a == b || (a.is_nan() && b.is_nan()) => 0.0,
        apart if apart.is_nan() => f64::INFINITY,
        apart => apart,
    };
    numbers(first)
        .into_iter()
        .zip(numbers(second))
        .map(apart)
        .fold(0.0, f64::max)
}

fn images(old: &Pixels, new: &Pixels, rules: &Output) -> Likeness {
    if (old.format, old.size) != (new.format, new.size) {
        let [old, new] =
            [old, new].map(|pixels| format!("{} {}", dimensions(pixels.size), pixels.format));
        return Likeness::Beyond(format!("it was {old}, and is now {new}"));
    }
    let Some(any) = Comparison::new(new.format, Some(Tolerance::exact())).run(new, old) else {
        return Likeness::Same;
    };
    let comparison = Comparison::new(new.format, rules.tolerance);
    match comparison.beyond(rules.max_pixels, new, old) {
        None => Likeness::Within(format!(
            "{} differ, by at most {}",
            any.share(new),
            any.show_distance(new.format)
        )),
        Some(found) => Likeness::Beyond(format!(
            "{} differ ({}, tolerance {}){}",
            found.share(new),
            new.format,
            comparison.tolerance,
            found.details(new, old, [0; 3])
        )),
    }
}

fn buffers(
    (old_layout, old): (&Layout, &[u8]),
    (layout, new): (&Layout, &[u8]),
    rules: &Output,
) -> Result<Likeness> {
    let wanted = if old_layout == layout && old.len() == new.len() {
        Wanted::all(layout, old.to_vec())
    } else {
        // Drivers may lay out one block differently, so it is compared member by member.
        let [before, after] = [
            Census::of(old_layout, old.len()).count,
            Census::of(layout, new.len()).count,
        ];
        if before != after {
            let [before, after] = [before, after].map(|count| counted(count, "value"));
            return Ok(Likeness::Beyond(format!(
                "it had {before}, and now has {after}"
            )));
        }
        Wanted::members(layout, &old_layout.unpack(old, 0), new.len())?
    };
    let Some(any) = wanted.compare(new, Some(Tolerance::exact()), rules.any_order)? else {
        return Ok(Likeness::Same);
    };
    Ok(
        match wanted.compare(new, rules.tolerance, rules.any_order)? {
            Some(found) if found.count > rules.max_pixels => {
                Likeness::Beyond(format!("{} differ{}", found.share(), found.details))
            }
            _ => Likeness::Within(format!("{} differ within the tolerance", any.share())),
        },
    )
}
