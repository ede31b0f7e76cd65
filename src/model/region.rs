//! Positions and boxes in an image.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::words::{dimensions, joined, tuple};
use super::{Result, invalid};

/// A box of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub start: [u32; 3],
    pub size: [u32; 3],
}

impl Region {
    pub fn whole(size: [u32; 3]) -> Self {
        Self {
            start: [0; 3],
            size,
        }
    }

    pub fn texel(start: [u32; 3]) -> Self {
        Self {
            start,
            size: [1; 3],
        }
    }

    /// How many texels it holds.
    pub fn count(self) -> usize {
        self.size.iter().map(|&side| side as usize).product()
    }

    /// The least box that holds both.
    pub fn union(self, other: Self) -> Self {
        let start: [u32; 3] = std::array::from_fn(|i| self.start[i].min(other.start[i]));
        let end = |region: Self, i: usize| region.start[i] + region.size[i];
        Self {
            start,
            size: std::array::from_fn(|i| end(self, i).max(end(other, i)) - start[i]),
        }
    }

    /// Fails unless it has texels, and all lie in an image of `size`.
    pub fn check_within(self, size: [u32; 3]) -> Result<()> {
        let fits = |i: usize| {
            self.size[i] > 0 && u64::from(self.start[i]) + u64::from(self.size[i]) <= size[i].into()
        };
        match (0..3).all(fits) {
            true => Ok(()),
            false => Err(invalid!(
                "{self} is empty or lies outside the image, which is {}",
                dimensions(size)
            )),
        }
    }

    /// The first texel of row `index`, counting rows through all slices.
    pub fn row(self, index: usize) -> [u32; 3] {
        let height = self.size[1] as usize;
        [
            self.start[0],
            self.start[1] + (index % height) as u32,
            self.start[2] + (index / height) as u32,
        ]
    }

    /// Its rows, counted through all slices.
    pub fn rows(self) -> usize {
        self.size[1] as usize * self.size[2] as usize
    }
}

/// As in `x = 4..=7, y = 2`, with z only where it says something.
impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let has_depth = self.start[2] > 0 || self.size[2] > 1;
        let axes = if has_depth { "xyz" } else { "xy" };
        let spans = axes.chars().enumerate().map(|(i, axis)| {
            let start = u64::from(self.start[i]);
            match self.size[i] {
                0 | 1 => format!("{axis} = {start}"),
                size => format!("{axis} = {start}..={}", start + u64::from(size) - 1),
            }
        });
        f.write_str(&joined(spans, ", "))
    }
}

/// The position of texel `at` in an image of `size`.
pub fn linear(size: [u32; 3], at: [u32; 3]) -> usize {
    (at[2] as usize * size[1] as usize + at[1] as usize) * size[0] as usize + at[0] as usize
}

/// The inverse of [`linear`].
pub fn coordinates(size: [u32; 3], index: usize) -> [u32; 3] {
    let [width, height] = [size[0], size[1]].map(|side| side.max(1) as usize);
    [
        index % width,
        index / width % height,
        index / width / height,
    ]
    .map(|part| part as u32)
}

/// `(x, y)`, with z only in an image that has depth.
pub fn show_coordinates(size: [u32; 3], at: [u32; 3]) -> String {
    tuple(&at[..if size[2] > 1 { 3 } else { 2 }])
}

/// A size of up to three numbers, completed with ones.
pub fn padded(size: &[u32]) -> [u32; 3] {
    std::array::from_fn(|i| size.get(i).copied().unwrap_or(1))
}
