//! An image that is not what it should be, cut down to what a report can hold.
//!
//! The image is taken as one picture, with its slices stacked. A small one is kept whole. Of a
//! large one there is an overview, and tiles of exact texels around those that are wrong.

use serde::{Deserialize, Serialize};

use super::{Bytes, Origin, Pixels, Region};

/// How one texel stands to the one that it was compared with. report/html/pictures.js has the same
/// numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Grade {
    Same = 0,
    Within = 1,
    Beyond = 2,
    Uncompared = 3,
}

/// What the image was compared with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Against {
    /// Nothing texel by texel, as when a golden is missing.
    Nothing,
    /// One colour, as it is stored.
    Colour(String),
    /// Something that holds of each texel or not, such as a range.
    Property,
    /// A file, or another image.
    Golden(Pixels),
    Baseline(Pixels),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mismatch {
    pub image: String,
    pub level: u32,
    pub origin: Origin,
    /// The part of the level that is pictured.
    pub shown: Region,
    pub compared: Region,
    /// How many texels lie beyond the tolerance, whether they are kept or not.
    pub wrong: u64,
    /// The first of those, or else the first that was compared.
    pub first: [u32; 3],
    pub kept: Kept,
    /// The kept texels, in one row. Those of `against` and `grades` are in the same order.
    pub actual: Pixels,
    pub against: Against,
    pub grades: Bytes,
}

/// Which texels are kept: the overview row by row, and then each tile row by row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    /// The side of the square that each texel of the overview stands for. With 1, it is the whole.
    pub step: u32,
    pub overview: [u32; 2],
    pub tile: [u32; 2],
    /// The column and row of each tile, counted in tiles.
    pub tiles: Vec<[u32; 2]>,
}

#[cfg(feature = "cli")]
impl Mismatch {
    pub fn expected(&self) -> Option<&Pixels> {
        match &self.against {
            Against::Golden(texels) | Against::Baseline(texels) => Some(texels),
            Against::Nothing | Against::Colour(_) | Against::Property => None,
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        let expected = self.expected().map_or(0, |texels| texels.bytes.len());
        self.actual.bytes.len() + expected + self.grades.len()
    }
}
