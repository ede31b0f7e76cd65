//! How a texel's values become a colour on the screen.
//!
//! A [`Look`] picks channels and stretches a range of values to black and white. A [`Mark`] is
//! drawn in place of that colour.

use crate::model::{Class, Format, Pixels};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Channels {
    /// With alpha, over a checkerboard.
    #[default]
    All,
    Opaque,
    One(usize),
}

/// Something that the sanitizer knows of a texel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Nan,
    Raced,
    Unwritten,
    Clamped,
}

impl Mark {
    /// Where a texel has several, the first is drawn.
    pub const ALL: [Self; 4] = [Self::Nan, Self::Raced, Self::Unwritten, Self::Clamped];

    pub fn bit(self) -> u8 {
        1 << self as u8
    }

    pub fn among(bits: u8) -> impl Iterator<Item = Self> {
        Self::ALL
            .into_iter()
            .filter(move |mark| bits & mark.bit() != 0)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Nan => "NaN",
            Self::Raced => "raced",
            Self::Unwritten => "unwritten",
            Self::Clamped => "clamped",
        }
    }

    pub fn colour(self) -> [u8; 4] {
        match self {
            Self::Nan => [255, 0, 255, 255],
            Self::Raced => [255, 48, 48, 255],
            Self::Unwritten => [0, 200, 255, 255],
            Self::Clamped => [255, 160, 0, 255],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub channels: Channels,
    /// The values shown as black and as white.
    pub range: [f64; 2],
}

impl Look {
    pub const PLAIN: Self = Self {
        channels: Channels::All,
        range: [0.0, 1.0],
    };

    /// Red, green, blue and straight alpha.
    pub fn colour(&self, format: Format, texel: &[u8]) -> [u8; 4] {
        if let (Format::Rgba8, &Self::PLAIN, Ok(stored)) = (format, self, texel.try_into()) {
            return stored;
        }
        let values = format.load(texel);
        let byte = |fraction: f64| (fraction * 255.0).round() as u8;
        let [low, high] = self.range;
        let shade = |c: usize| {
            if c < format.channels() {
                byte((values[c] - low) / (high - low))
            } else {
                0
            }
        };
        let grey = |shade| [shade, shade, shade, 255];
        match self.channels {
            Channels::One(channel) => grey(shade(channel)),
            _ if format.channels() == 1 => grey(shade(0)),
            Channels::All if !format.is_integer() => {
                [shade(0), shade(1), shade(2), byte(values[3])]
            }
            _ => [shade(0), shade(1), shade(2), 255],
        }
    }
}

/// The range that an image is first shown with. Integers seldom fill theirs.
pub fn usual_range(pixels: &Pixels) -> [f64; 2] {
    match pixels.format.class() {
        Class::Unorm | Class::Float => [0.0, 1.0],
        Class::Snorm => [-1.0, 1.0],
        Class::Uint | Class::Sint => {
            let [low, high] = fitted_range(pixels, Channels::Opaque);
            [low.min(0.0), high]
        }
    }
}

/// From the lowest to the highest finite value of the channels shown.
pub fn fitted_range(pixels: &Pixels, channels: Channels) -> [f64; 2] {
    let format = pixels.format;
    let shown = if let Channels::One(channel) = channels {
        channel..channel + 1
    } else {
        0..format.channels().min(3)
    };
    let (mut low, mut high) = (f64::MAX, f64::MIN);
    for texel in pixels.bytes.chunks(format.texel_bytes()) {
        for value in format.load(texel)[shown.clone()]
            .iter()
            .filter(|value| value.is_finite())
        {
            (low, high) = (low.min(*value), high.max(*value));
        }
    }
    match [low, high] {
        [low, high] if low < high => [low, high],
        [only, same] if only == same && only != 0.0 => [only.min(0.0), only.max(0.0)],
        _ => [0.0, 1.0],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(channels: Channels, range: [f64; 2], format: Format, values: [f64; 4]) -> [u8; 4] {
        Look { channels, range }.colour(format, &format.texel(values))
    }

    #[test]
    fn the_range_stretches_colour_but_not_alpha() {
        let values = [-10.0, 5.0, 99.0, 0.2];
        assert_eq!(
            shown(Channels::All, [0.0, 10.0], Format::Rgba32f, values),
            [0, 128, 255, 51]
        );
        assert_eq!(
            shown(Channels::Opaque, [0.0, 10.0], Format::Rgba32f, values),
            [0, 128, 255, 255]
        );
    }

    #[test]
    fn one_channel_is_grey_and_absent_ones_are_black() {
        assert_eq!(
            shown(
                Channels::One(3),
                [0.0, 1.0],
                Format::Rgba8,
                [1.0, 1.0, 1.0, 0.2]
            ),
            [51, 51, 51, 255]
        );
        assert_eq!(
            shown(Channels::All, [0.0, 4.0], Format::R32ui, [1.0; 4]),
            [64, 64, 64, 255]
        );
        assert_eq!(
            shown(Channels::All, [-1.0, 1.0], Format::Rg8Snorm, [0.0; 4]),
            [128, 128, 0, 255]
        );
    }

    #[test]
    fn a_fitted_range_ignores_what_is_not_finite_and_is_never_empty() {
        let fitted = |values: [f64; 4]| {
            fitted_range(
                &Pixels::from_fn(Format::R32f, [4], |[x, ..]| [values[x as usize]; 4]),
                Channels::All,
            )
        };
        assert_eq!(fitted([f64::NAN, -2.0, f64::INFINITY, 7.0]), [-2.0, 7.0]);
        assert_eq!(
            [[3.0; 4], [0.0; 4], [f64::NAN; 4]].map(fitted),
            [[0.0, 3.0], [0.0, 1.0], [0.0, 1.0]]
        );
    }
}
