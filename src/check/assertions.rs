//! Assertions on pixels, for plain `#[test]`s.

use std::sync::Mutex;

use rayon::prelude::*;

use super::texels::Comparison;
use super::{colour, resemblance};
use crate::model::format::CHANNEL_NAMES;
use crate::model::region::{coordinates, linear, show_coordinates};
use crate::model::words::{counted, dimensions, thousands};
use crate::model::{Class, Format, Pixels, Region, Result, Tolerance, Value, failed, invalid};

/// Colours are given as a shader would load them. Unless a method says otherwise, the tolerance is
/// the format's: one stored step if it is normalised, none for integers, and a little for floats.
/// A failure gives the count, the bounding box, and the first and the worst texel.
///
/// ```
/// use glassay::{Format, Pixels};
///
/// let red = |x: u32| [f64::from(x) / 255.0, 0.0, 0.0, 1.0];
/// let ramp = Pixels::from_fn(Format::Rgba8, [256, 4], |[x, _, _]| red(x));
/// ramp.check_texel([255, 0], [1.0, 0.0, 0.0, 1.0])?;
/// ramp.check_rect([0, 0, 1, 4], [0.0, 0.0, 0.0, 1.0])?;
/// ramp.check_each(|x, _| red(x))?;
/// ramp.check_not_saturated(0)?;
/// # Ok::<(), glassay::Error>(())
/// ```
impl Pixels {
    /// Checks the texel at `[x, y]` or `[x, y, z]`. Only the channels given are compared.
    pub fn check_texel<const N: usize>(
        &self,
        at: [u32; N],
        colour: impl Into<Value>,
    ) -> Result<()> {
        self.check_region(
            Region::texel(std::array::from_fn(|i| at.get(i).copied().unwrap_or(0))),
            &colour.into(),
        )
    }

    /// Checks each texel in `[x, y, width, height]`, through all slices.
    pub fn check_rect(
        &self,
        [x, y, width, height]: [u32; 4],
        colour: impl Into<Value>,
    ) -> Result<()> {
        self.check_region(
            Region {
                start: [x, y, 0],
                size: [width, height, self.size[2]],
            },
            &colour.into(),
        )
    }

    /// Checks each texel against the colour that `colour(x, y)` gives.
    ///
    /// A colour that the format cannot hold fails: it is not clamped.
    pub fn check_each(&self, colour: impl Fn(u32, u32) -> [f64; 4] + Sync) -> Result<()> {
        self.check_each_within(Tolerance::of_format(self.format), |x, y, _| colour(x, y))
    }

    /// Checks each texel against the colour that `colour(x, y, z)` gives, within `tolerance`.
    pub fn check_each_within(
        &self,
        tolerance: Tolerance,
        colour: impl Fn(u32, u32, u32) -> [f64; 4] + Sync,
    ) -> Result<()> {
        self.check_function(
            "the expected colours",
            self.format.channels(),
            tolerance,
            |[x, y, z]| colour(x, y, z),
        )
    }

    /// Checks each texel against `expected`, which must have the same size and format.
    pub fn check_matches(&self, expected: &Self) -> Result<()> {
        if (self.format, self.size) != (expected.format, expected.size) {
            let [actual, expected] = [self, expected]
                .map(|pixels| format!("{} {}", dimensions(pixels.size), pixels.format));
            return Err(failed!(
                "the image is {actual}, but the expected one is {expected}"
            ));
        }
        self.check_against(
            "the expected image",
            expected,
            Comparison::new(self.format, None),
        )
    }

    /// Checks, exactly, that each texel was stored by the invocation with its coordinates.
    ///
    /// With `id = gl_GlobalInvocationID` and `index = id.x + width * (id.y + height * id.z)`, the
    /// shader stores:
    ///
    /// | format | value |
    /// | --- | --- |
    /// | integer or 32-bit float, two channels or more | `id`; alpha is not compared |
    /// | the same with one channel | `index` |
    /// | `rgba8` | `unpackUnorm4x8(index)`, which is exact at any size |
    ///
    /// A format too narrow for the image's ids is refused.
    pub fn check_id_mapping(&self) -> Result<()> {
        let (format, size) = (self.format, self.size);
        let id = |at: [u32; 3]| match (format, format.channels()) {
            (Format::Rgba8, _) => (linear(size, at) as u32)
                .to_le_bytes()
                .map(|byte| f64::from(byte) / 255.0),
            (_, 1) => [linear(size, at) as f64, 0.0, 0.0, 0.0],
            _ => [at[0], at[1], at[2], 0].map(f64::from),
        };
        let largest = match format.class() {
            _ if format == Format::Rgba8 => 1.0,
            Class::Uint | Class::Sint => format.channel(0).range().1,
            Class::Float if format.bits()[0] == 32 => f64::from(1 << 24),
            _ => -1.0,
        };
        let last = id(size.map(|side| side.saturating_sub(1)));
        if last.iter().any(|&part| part > largest) || (format.channels() == 2 && size[2] > 1) {
            let size = dimensions(size);
            return Err(invalid!(
                "{format} cannot hold the ids of a {size} image exactly; use rgba32ui or rgba8"
            ));
        }
        let channels = if format == Format::Rgba8 {
            4
        } else {
            format.channels().min(3)
        };
        self.check_function("their own invocation ids", channels, Tolerance::exact(), id)
    }

    /// Fails if most texels hold the highest value of `channel` (0 is red), or of a signed channel
    /// the lowest. That is what clamping leaves of values that were never normalised.
    pub fn check_not_saturated(&self, channel: usize) -> Result<()> {
        let format = self.format;
        if channel >= format.channels() {
            return Err(invalid!(
                "{format} has no channel {channel}: it has {}",
                counted(format.channels(), "channel")
            ));
        }
        let (low, high) = format.channel(channel).range();
        let is_saturated = |texel: &[u8]| {
            let value = format.load(texel)[channel];
            value >= high || (low < 0.0 && value <= low)
        };
        let texels = self.bytes.par_chunks(format.texel_bytes());
        let saturated = texels.positions(is_saturated).map(|index| {
            let at = coordinates(self.size, index);
            Saturated {
                count: 1,
                bounds: Region::texel(at),
                first: at,
            }
        });
        let total = Region::whole(self.size).count();
        let found = saturated.reduce_with(Saturated::followed_by);
        let Some(Saturated {
            count,
            bounds,
            first,
        }) = found.filter(|found| found.count > total / 2)
        else {
            return Ok(());
        };
        Err(failed!(
            "{} is saturated in {} of {} ({format})\
             \n  = they lie within {bounds}\
             \n  = first at {}\
             \n  = help: stores are clamped to {low}..{high}; were the values normalised?",
            CHANNEL_NAMES[channel],
            thousands(count),
            counted(total, "texel"),
            show_coordinates(self.size, first),
        ))
    }

    fn check_region(&self, region: Region, value: &Value) -> Result<()> {
        region.check_within(self.size)?;
        let colour = colour::channels(value, self.format)?;
        let pair = colour::pair(self, region, &colour, None);
        colour::check(&pair, region.start, &colour, 0)
    }

    fn check_function(
        &self,
        what: &str,
        channels: usize,
        tolerance: Tolerance,
        colour: impl Fn([u32; 3]) -> [f64; 4] + Sync,
    ) -> Result<()> {
        let format = self.format;
        let first_unheld = Mutex::new(usize::MAX);
        let expected = Self::from_fn(format, self.size, |at| {
            let colour = colour(at);
            if !colour::is_held(&colour[..channels], format)
                && let Ok(mut first) = first_unheld.lock()
            {
                *first = linear(self.size, at).min(*first);
            }
            colour
        });
        if let Ok(index @ ..usize::MAX) = first_unheld.into_inner() {
            let at = coordinates(self.size, index);
            let about = format!("at {}", show_coordinates(self.size, at));
            colour::check_held(&colour(at)[..channels], format)
                .map_err(|error| error.about(about))?;
        }
        self.check_against(
            what,
            &expected,
            Comparison {
                format,
                tolerance,
                channels,
            },
        )
    }

    fn check_against(&self, what: &str, expected: &Self, comparison: Comparison) -> Result<()> {
        let Some(found) = comparison.run(self, expected) else {
            return Ok(());
        };
        let (share, details) = (found.share(self), found.details(self, expected, [0; 3]));
        let resemblance = resemblance::find(self, expected, comparison, &found, 0);
        let cause = resemblance.map_or(String::new(), |found| {
            found.lines("the expected one", false)
        });
        let (format, tolerance) = (self.format, comparison.tolerance);
        Err(failed!(
            "{share} differ from {what} ({format}, tolerance {tolerance}){details}{cause}"
        ))
    }
}

/// The texels that hold an end of a channel's range.
struct Saturated {
    count: usize,
    bounds: Region,
    first: [u32; 3],
}

impl Saturated {
    fn followed_by(self, later: Self) -> Self {
        Self {
            count: self.count + later.count,
            bounds: self.bounds.union(later.bounds),
            first: self.first,
        }
    }
}
