//! Which parts of a resource anything has written.
//!
//! The bitmap has the form that the instrumented shader keeps on the device: bit `i % 32` of word
//! `i / 32` stands for location `i`.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One bit for each texel of an image or word of a buffer: whether anything has written it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Written {
    /// Empty until something is written.
    #[serde(with = "super::bytes::word_list")]
    pub words: Vec<u32>,
    pub len: usize,
}

impl Written {
    pub fn nothing(len: usize) -> Self {
        Self {
            words: Vec::new(),
            len,
        }
    }

    pub fn everything(len: usize) -> Self {
        Self {
            words: vec![u32::MAX; len.div_ceil(32)],
            len,
        }
    }

    /// The union of bitmaps that follow each other in `words`, or `None` if it is all written.
    pub fn union(words: &[u32], len: usize) -> Option<Self> {
        let mut bitmaps = words.chunks_exact(len.div_ceil(32).max(1));
        let first = bitmaps.next()?;
        // The common case needs no copy.
        if is_full(first, len) {
            return None;
        }
        let mut words = first.to_vec();
        for bitmap in bitmaps {
            for (word, more) in words.iter_mut().zip(bitmap) {
                *word |= more;
            }
        }
        (!is_full(&words, len)).then_some(Self { words, len })
    }

    fn word(&self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(0)
    }

    /// Locations past the end count as written, since no check is about them.
    pub fn get(&self, index: usize) -> bool {
        index >= self.len || self.word(index / 32) >> (index % 32) & 1 == 1
    }

    pub fn set(&mut self, range: Range<usize>, written: bool) {
        for (word, mask) in masks(range.start..range.end.min(self.len)) {
            self.words.resize(self.len.div_ceil(32), 0);
            self.words[word] = if written {
                self.words[word] | mask
            } else {
                self.words[word] & !mask
            };
        }
    }

    /// How many of `range` are written.
    pub fn count(&self, range: Range<usize>) -> usize {
        masks(range)
            .map(|(word, mask)| (self.word(word) & mask).count_ones() as usize)
            .sum()
    }

    pub fn is_complete(&self) -> bool {
        self.words.len() == self.len.div_ceil(32) && is_full(&self.words, self.len)
    }
}

/// Whether the first `len` bits are all set.
fn is_full(words: &[u32], len: usize) -> bool {
    let whole = len / 32;
    // Without an early exit, this loop is vectorised.
    let common_bits = words[..whole].iter().fold(u32::MAX, |all, word| all & word);
    let mut rest = masks(whole * 32..len);
    common_bits == u32::MAX && rest.all(|(word, mask)| words[word] & mask == mask)
}

/// Each word that `range` touches, with the bits of it that lie within.
fn masks(range: Range<usize>) -> impl Iterator<Item = (usize, u32)> {
    (range.start / 32..range.end.div_ceil(32)).map(move |word| {
        // The bits of this word that stand for locations before `location`.
        let below = |location: usize| {
            let count = location.saturating_sub(word * 32).min(32) as u32;
            1u32.unbounded_shl(count).wrapping_sub(1)
        };
        (word, below(range.end) & !below(range.start))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_is_complete_only_with_every_bit_of_its_length() {
        assert!(
            Written::union(&[u32::MAX, 0b11], 34).is_none()
                && Written::union(&[0b01, 0b10], 2).is_none()
        );
        assert_eq!(
            Written::union(&[u32::MAX, 0b01], 34).unwrap().count(0..34),
            33
        );
        assert_eq!(Written::union(&[0b001, 0b100], 3).unwrap().words, [0b101]);
        assert!(!Written::nothing(1).is_complete() && Written::nothing(0).is_complete());
    }
}
