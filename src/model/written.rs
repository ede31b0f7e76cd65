use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One bit for each texel of an image or word of a buffer: whether anything has written it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Written {
    #[serde(with = "super::output::words")]
    pub words: Vec<u32>,
    pub len: usize,
}

impl Written {
    pub fn nothing(len: usize) -> Self {
        Self { words: vec![0; len.div_ceil(32)], len }
    }

    pub fn everything(len: usize) -> Self {
        Self { words: vec![u32::MAX; len.div_ceil(32)], len }
    }

    /// Locations past the end count as written, since no check is about them.
    pub fn get(&self, index: usize) -> bool {
        index >= self.len || self.words[index / 32] >> (index % 32) & 1 == 1
    }

    pub fn set(&mut self, range: Range<usize>, written: bool) {
        for (word, mask) in masks(range.start..range.end.min(self.len)) {
            self.words[word] = if written { self.words[word] | mask } else { self.words[word] & !mask };
        }
    }

    /// How many of `range` are written.
    pub fn count(&self, range: Range<usize>) -> usize {
        masks(range).map(|(word, mask)| (self.words[word] & mask).count_ones() as usize).sum()
    }

    pub fn is_complete(&self) -> bool {
        let whole = self.len / 32;
        self.words[..whole].iter().fold(u32::MAX, |all, word| all & word) == u32::MAX
            && self.count(whole * 32..self.len) == self.len % 32
    }
}

/// Each word that `range` touches, with the bits of it that lie within.
fn masks(range: Range<usize>) -> impl Iterator<Item = (usize, u32)> {
    (range.start / 32..range.end.div_ceil(32)).map(move |word| {
        let below = |bit: usize| 1u32.unbounded_shl(bit.saturating_sub(word * 32).min(32) as u32).wrapping_sub(1);
        (word, below(range.end) & !below(range.start))
    })
}
