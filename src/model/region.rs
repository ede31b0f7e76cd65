//! Positions and boxes in an image.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::words::{dimensions, tuple};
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

    pub fn count(self) -> usize {
        self.size.iter().map(|&side| side as usize).product()
    }

    pub fn union(self, other: Self) -> Self {
        let start: [u32; 3] = std::array::from_fn(|i| self.start[i].min(other.start[i]));
        let end = |region: Self, i: usize| region.start[i] + region.size[i];
        Self {
            start,
            size: std::array::from_fn(|i| end(self, i).max(end(other, i)) - start[i]),
        }
    }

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

    pub fn rows(self) -> usize {
        self.size[1] as usize * self.size[2] as usize
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let axes = if self.start[2] > 0 || self.size[2] > 1 {
            3
        } else {
            2
        };
        let spans = (0..axes).map(|i| match self.size[i] {
            0 | 1 => format!("{} = {}", &"xyz"[i..=i], self.start[i]),
            size => {
                format!(
                    "{} = {}..={}",
                    &"xyz"[i..=i],
                    self.start[i],
                    u64::from(self.start[i]) + u64::from(size) - 1
                )
            }
        });
        f.write_str(&super::words::joined(spans, ", "))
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
