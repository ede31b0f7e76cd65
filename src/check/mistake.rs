//! The usual ways to get every texel right and the picture wrong: what each does to a picture, and
//! how it is put to the user.

use crate::model::format::CHANNEL_NAMES;
use crate::model::words::{counted, joined};

/// One change to a whole picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mistake {
    Reoriented(Orientation),
    /// Moved by so many texels in x and y.
    Shifted([i32; 2]),
    /// The same colour is added everywhere. It is only named as the other reading of a shift, from
    /// which it cannot be told on a gradient.
    Offset,
    /// For each channel, the one that it was taken from.
    Swizzled([usize; 4]),
    SrgbEncoded,
    SrgbDecoded,
}

/// Mirroring, transposing and turning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orientation {
    /// Whether x and y are exchanged, which happens first.
    pub transposed: bool,
    pub mirrored: [bool; 3],
}

impl Orientation {
    /// Every one that changes something.
    pub fn all() -> impl Iterator<Item = Self> {
        (1..16).map(|bits| Self {
            transposed: bits & 8 != 0,
            mirrored: [1, 2, 4].map(|bit| bits & bit != 0),
        })
    }

    /// How many things must have gone wrong for it.
    pub fn steps(self) -> usize {
        usize::from(self.transposed) + self.mirrored.iter().filter(|&&axis| axis).count()
    }

    /// The size that a picture has afterwards.
    pub fn size(self, [width, height, depth]: [u32; 3]) -> [u32; 3] {
        if self.transposed {
            [height, width, depth]
        } else {
            [width, height, depth]
        }
    }

    /// Where the texel at `at` in a result of `size` came from.
    pub fn source(self, size: [u32; 3], at: [u32; 3]) -> [u32; 3] {
        let [x, y, z] = std::array::from_fn(|axis| match self.mirrored[axis] {
            true => size[axis] - 1 - at[axis],
            false => at[axis],
        });
        if self.transposed {
            [y, x, z]
        } else {
            [x, y, z]
        }
    }

    fn describe(self) -> String {
        let [x, y, z] = self.mirrored;
        let in_plane = match (self.transposed, x, y) {
            (false, false, false) => None,
            (false, true, false) => Some("mirrored left to right"),
            (false, false, true) => Some("mirrored top to bottom (flipped in y)"),
            (false, true, true) => Some("turned by 180 degrees (mirrored in x and in y)"),
            (true, false, false) => Some("transposed (x and y exchanged)"),
            (true, true, false) => Some("turned by 90 degrees (transposed, then mirrored in x)"),
            (true, false, true) => Some("turned by 90 degrees (transposed, then mirrored in y)"),
            (true, true, true) => Some("transposed, then mirrored in x and in y"),
        };
        let in_depth = z.then_some("with its slices in reverse order");
        joined(in_plane.into_iter().chain(in_depth), ", ")
    }
}

impl Mistake {
    /// Completes "the image is the golden …".
    pub fn describe(self) -> String {
        match self {
            Self::Reoriented(orientation) => orientation.describe(),
            Self::Shifted(distances) => {
                let moved = distances
                    .into_iter()
                    .zip(["x", "y"])
                    .filter(|(by, _)| *by != 0);
                let parts = moved.map(|(by, axis)| {
                    let sign = if by > 0 { '+' } else { '-' };
                    format!(
                        "{} towards {sign}{axis}",
                        counted(by.unsigned_abs(), "texel")
                    )
                });
                format!("shifted by {}", joined(parts, " and "))
            }
            Self::Offset => "with one colour added to every texel".to_owned(),
            Self::Swizzled(sources) => match moved_channels(sources)[..] {
                [first, second] => {
                    let [first, second] = [first, second].map(|channel| CHANNEL_NAMES[channel]);
                    format!("with its {first} and {second} channels swapped")
                }
                _ => {
                    let order = sources.map(|channel| &CHANNEL_NAMES[channel][..1]).concat();
                    format!("with its channels swapped into the order {order}")
                }
            },
            Self::SrgbEncoded => "encoded as sRGB, and so brighter".to_owned(),
            Self::SrgbDecoded => "decoded from sRGB, and so darker".to_owned(),
        }
    }

    /// Where to look. `has_origin` tells whether the case's `origin` applies to the golden.
    pub fn help(self, has_origin: bool) -> &'static str {
        match self {
            Self::Reoriented(Orientation {
                transposed: true, ..
            }) => "look for x and y exchanged in a position, or width and height in an index",
            Self::Reoriented(Orientation {
                mirrored: [false, true, _],
                ..
            }) if has_origin => {
                "if the golden's rows run the other way, change the case's `origin` \
                 (\"top-left\" or \"bottom-left\"); otherwise look for a reversed y"
            }
            Self::Reoriented(_) => "look for a coordinate that is subtracted from the size",
            Self::Shifted(_) => "look at the offsets in the positions that are loaded and stored",
            Self::Offset => "look for a term that is added to the colour",
            Self::Swizzled(_) => "look at the swizzles, and at the order of channels in the inputs",
            Self::SrgbEncoded | Self::SrgbDecoded => {
                "files are taken as stored, with no colour conversion; look for a gamma step that \
                 only one of the two has had"
            }
        }
    }
}

/// The channels that are not where they were.
pub fn moved_channels(sources: [usize; 4]) -> Vec<usize> {
    (0..4)
        .filter(|&channel| sources[channel] != channel)
        .collect()
}

/// The linear colour of one that is encoded as sRGB. Alpha is never encoded.
pub fn srgb_decoded([red, green, blue, alpha]: [f64; 4]) -> [f64; 4] {
    let decode = |value: f64| match value <= 0.04045 {
        true => value / 12.92,
        false => ((value + 0.055) / 1.055).powf(2.4),
    };
    [decode(red), decode(green), decode(blue), alpha]
}
