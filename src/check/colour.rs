//! Compares texels with one colour.

use super::texels::{Comparison, Pair};
use crate::model::format::{CHANNEL_NAMES, complete};
use crate::model::words::{allowance, tuple};
use crate::model::{
    Class, Expect, Expected, Format, Pixels, Region, Result, Tolerance, Value, failed, invalid,
};

/// The channels that `value` gives. A lone number stands for each channel that the format has.
pub fn channels(value: &Value, format: Format) -> Result<Vec<f64>> {
    let mut colour = value
        .colour()
        .ok_or_else(|| invalid!("{value} is not a colour: give one to four numbers"))?;
    if value.number().is_some() {
        colour.truncate(format.channels());
    }
    Ok(colour)
}

/// The colour that is stored as `bytes`.
pub fn of_bytes(bytes: [u8; 4], format: Format) -> Result<Vec<f64>> {
    if format.bits()[0] != 8 {
        return Err(invalid!(
            "`rgba8` needs 8-bit channels, but the image is {format}; use `value`"
        ));
    }
    Ok(bytes
        .iter()
        .map(|&byte| format.channel(0).load(byte.into()))
        .collect())
}

/// Whether channel `c` of a texel can load as `value`, give or take its rounding.
fn holds(format: Format, c: usize, value: f64) -> bool {
    if c >= format.channels() {
        return value == complete(&[])[c];
    }
    let (channel, (low, high)) = (format.channel(c), format.channel(c).range());
    match format.class() {
        Class::Float => !value.is_finite() || (low..=high).contains(&f64::from(value as f32)),
        Class::Uint | Class::Sint => value.fract() == 0.0 && (low..=high).contains(&value),
        Class::Unorm | Class::Snorm => {
            (value - value.clamp(low, high)).abs() <= 0.5 / channel.scale()
        }
    }
}

pub fn is_held(colour: &[f64], format: Format) -> bool {
    colour
        .iter()
        .enumerate()
        .all(|(c, &value)| holds(format, c, value))
}

/// Refuses a colour that no texel can equal. Clamping it would hide the very fault looked for.
pub fn check_held(colour: &[f64], format: Format) -> Result<()> {
    let Some(c) = (0..colour.len()).find(|&c| !holds(format, c, colour[c])) else {
        return Ok(());
    };
    let reason = if c >= format.channels() {
        format!(
            "it has no {} channel, which loads as {}",
            CHANNEL_NAMES[c],
            complete(&[])[c]
        )
    } else {
        let (low, high) = format.channel(c).range();
        let numbers = if format.is_integer() {
            "whole numbers"
        } else {
            "values"
        };
        format!(
            "as a shader loads it, {} holds {numbers} from {low} to {high}",
            CHANNEL_NAMES[c]
        )
    };
    Err(failed!(
        "no texel of {format} can equal {}: {reason}",
        tuple(colour)
    ))
}

/// The colour that `expect` gives and how near to it a texel must be, unless it gives no colour.
pub fn of(expect: &Expect, format: Format) -> Result<Option<(Vec<f64>, Option<Tolerance>)>> {
    Ok(match &expect.expected {
        Expected::Colour(value) => Some((channels(value, format)?, expect.tolerance)),
        Expected::Rgba8(bytes) => Some((
            of_bytes(*bytes, format)?,
            expect.tolerance.or(Some(Tolerance::exact())),
        )),
        _ => None,
    })
}

/// The texels of `region`, beside as many of `colour`.
pub fn pair(level: &Pixels, region: Region, colour: &[f64], tolerance: Option<Tolerance>) -> Pair {
    let (format, actual) = (level.format, level.crop(region));
    let expected = Pixels {
        bytes: format.texel(complete(colour)).repeat(region.count()).into(),
        ..actual
    };
    let comparison = Comparison {
        channels: colour.len().min(format.channels()),
        ..Comparison::new(format, tolerance)
    };
    Pair {
        actual,
        expected,
        comparison,
    }
}

/// Passes if at most `max_pixels` texels differ from `colour`. `start` is where they lie.
pub fn check(pair: &Pair, start: [u32; 3], colour: &[f64], max_pixels: u64) -> Result<()> {
    let Pair {
        actual,
        expected,
        comparison,
    } = pair;
    let format = actual.format;
    check_held(colour, format)?;
    let Some(found) = comparison.beyond(max_pixels, actual, expected) else {
        return Ok(());
    };
    Err(failed!(
        "{} differ from the expected colour ({format}, tolerance {}){}{}",
        found.share(actual),
        comparison.tolerance,
        allowance(max_pixels),
        found.details(actual, expected, start)
    ))
}
