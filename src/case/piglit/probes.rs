//! piglit's `probe` commands, as expectations.

use super::words::{floats, numeric, value, whole, wholes};
use crate::model::{Expect, Expected, Result, Scalar, Slot, Tolerance, invalid};

/// What `shader_runner` allows in each channel of a colour.
const COLOUR_TOLERANCE: f64 = 0.01;

/// What a probe looks at.
pub enum Target {
    Framebuffer,
    Buffer(Slot),
}

/// The probe that `words` state, with its resource still to be named. `None` if they state none.
pub fn read(words: &[&str]) -> Result<Option<(Target, Expect)>> {
    let counter = |unit| Target::Buffer(Slot::CounterUnit(unit));
    Ok(Some(match *words {
        ["atomic", "counter", index, operator, expected] => (
            counter(0),
            scalar(Scalar::Uint, 4 * whole(index)? as usize, operator, expected)?,
        ),
        [
            "atomic",
            "counter",
            "buffer",
            unit,
            offset,
            operator,
            expected,
        ] => (
            counter(whole(unit)?),
            scalar(Scalar::Uint, whole(offset)? as usize, operator, expected)?,
        ),
        ["ssbo", ty, unit, offset, operator, expected] => {
            let expect = scalar(
                numeric(ty)?.scalar,
                whole(offset)? as usize,
                operator,
                expected,
            )?;
            (Target::Buffer(Slot::StorageUnit(whole(unit)?)), expect)
        }
        ["all", channels @ ("rgb" | "rgba"), ref rest @ ..] => {
            (Target::Framebuffer, colour(channels, rest)?)
        }
        [channels @ ("rgb" | "rgba"), x, y, ref rest @ ..] => (
            Target::Framebuffer,
            colour(channels, rest)?.at(wholes([x, y])?),
        ),
        [
            "rect",
            channels @ ("rgb" | "rgba"),
            x,
            y,
            width,
            height,
            ref rest @ ..,
        ] => (
            Target::Framebuffer,
            colour(channels, rest)?.rect(wholes([x, y, width, height])?),
        ),
        _ => return Ok(None),
    }))
}

/// Numbers past the channels are ignored, as `shader_runner` ignores them.
fn colour(channels: &str, words: &[&str]) -> Result<Expect> {
    let given = words
        .get(..channels.len())
        .ok_or_else(|| invalid!("`{channels}` needs {} numbers", channels.len()))?;
    Ok(Expect::colour("", floats(given)?).tolerance(Tolerance::exact().abs(COLOUR_TOLERANCE)))
}

fn scalar(scalar: Scalar, offset: usize, operator: &str, expected: &str) -> Result<Expect> {
    let accepted = match operator {
        "==" => [false, true, false],
        "!=" => [true, false, true],
        "<" => [true, false, false],
        "<=" => [true, true, false],
        ">" => [false, false, true],
        ">=" => [false, true, true],
        _ => return Err(invalid!("the comparison `{operator}` is not understood")),
    };
    Ok(Expect::new(
        "",
        Expected::Probe {
            offset,
            scalar,
            accepted,
            value: value(scalar, expected)?,
        },
    ))
}
