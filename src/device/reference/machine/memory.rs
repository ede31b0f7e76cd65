//! Memory that invocations share: resources, shared variables, and what is kept beside them.
//!
//! Threads run groups side by side on one copy of each resource, so its words are atomics. Their
//! order does not matter, since a run in which groups meet is thrown away.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::model::{TracedImage, Written};
use crate::sanitize::setup::Memory;

/// The location of an access that is out of range. It reads as zero, and is not written.
pub const NOWHERE: u32 = u32::MAX;

#[derive(Default)]
pub struct Words(Vec<AtomicU32>);

impl Clone for Words {
    fn clone(&self) -> Self {
        Self(
            self.0
                .iter()
                .map(|word| word.load(Relaxed).into())
                .collect(),
        )
    }
}

impl Words {
    pub fn filled(len: usize, word: u32) -> Self {
        Self((0..len).map(|_| AtomicU32::new(word)).collect())
    }

    pub fn to_vec(&self) -> Vec<u32> {
        self.0.iter().map(|word| word.load(Relaxed)).collect()
    }

    pub fn fill(&self, word: u32) {
        self.0.iter().for_each(|cell| cell.store(word, Relaxed));
    }

    /// Zero beyond the end.
    #[inline]
    pub fn get(&self, index: usize) -> u32 {
        match self.0.get(index) {
            Some(word) => word.load(Relaxed),
            None => 0,
        }
    }

    /// For each location, the word that lies `word` after its start. Texels smaller than a word
    /// share one, and each is shifted down to the lowest bits.
    pub fn gather(&self, locations: &[u32], unit: usize, word: usize, result: &mut [u32]) {
        let words = self.0.get(word..).unwrap_or_default();
        let get = |index: usize| words.get(index).map_or(0, |word| word.load(Relaxed));
        let lanes = result.iter_mut().zip(locations);
        if unit == 4 {
            return lanes.for_each(|(result, &location)| *result = get(location as usize));
        }
        for (result, &location) in lanes {
            let byte = (location as usize).saturating_mul(unit);
            *result = get(byte / 4) >> (byte % 4 * 8);
        }
    }

    /// Tells whether that changed it. Beyond the end it does nothing.
    #[inline]
    pub fn set(&self, index: usize, new: u32) -> bool {
        let Some(word) = self.0.get(index) else {
            return false;
        };
        let is_new = word.load(Relaxed) != new;
        word.store(new, Relaxed);
        is_new
    }

    /// Changes a word in one step, and gives what it held.
    #[inline]
    pub fn update(&self, index: usize, change: impl Fn(u32) -> u32) -> u32 {
        self.0
            .get(index)
            .map_or(0, |word| word.update(Relaxed, Relaxed, change))
    }

    #[inline]
    pub fn bit(&self, index: usize) -> bool {
        self.get(index / 32) >> (index % 32) & 1 != 0
    }

    #[inline]
    pub fn set_bit(&self, index: usize) {
        if !self.bit(index) {
            self.update(index / 32, |word| word | 1 << (index % 32));
        }
    }

    /// Fills `bytes` from the byte at `start` on.
    pub fn read_bytes(&self, start: usize, bytes: &mut [u8]) {
        for (at, byte) in (start..).zip(bytes) {
            *byte = self.get(at / 4).to_le_bytes()[at % 4];
        }
    }

    pub fn bytes(&self, start: usize, len: usize) -> Vec<u8> {
        let words = (start / 4..(start + len).div_ceil(4)).map(|index| self.get(index).to_le());
        let words: Vec<u32> = words.collect();
        bytemuck::cast_slice(&words)[start % 4..][..len].to_vec()
    }

    pub fn write_bytes(&self, start: usize, bytes: &[u8]) {
        let write_byte = |at: usize, byte: u8| {
            let mut word = self.get(at / 4).to_le_bytes();
            word[at % 4] = byte;
            self.set(at / 4, u32::from_le_bytes(word));
        };
        let (head, rest) = bytes.split_at(bytes.len().min(start.next_multiple_of(4) - start));
        let (words, tail) = rest.as_chunks();
        (start..)
            .zip(head)
            .for_each(|(at, byte)| write_byte(at, *byte));
        for (index, word) in (start.div_ceil(4)..).zip(words) {
            self.set(index, u32::from_le_bytes(*word));
        }
        let tail_start = start + bytes.len() - tail.len();
        (tail_start..)
            .zip(tail)
            .for_each(|(at, byte)| write_byte(at, *byte));
    }
}

/// What an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    /// The uniforms that are in no block.
    Uniforms,
    /// By its place among the shared variables.
    Shared(usize),
    /// What is bound to this variable of the interface.
    Slot(usize),
}

/// What observers keep for each location of one memory. A part that is not needed is empty.
#[derive(Default)]
pub struct Shadow {
    /// A bit for each location that a plain store has written, and for each that an atomic has.
    pub written: Words,
    pub updated: Words,
    /// Who has touched each location. `observers::meetings` gives the form.
    pub visitors: Vec<AtomicU64>,
    /// As [`TracedImage::texels`].
    pub trace: Words,
    /// For shared memory, the label of each infinity and NaN in it.
    pub labels: Words,
    /// For `why`, the group that last changed each location, plus one.
    pub writers: Words,
}

impl Shadow {
    pub fn new(memory: &Memory, locations: usize, written: Option<&Written>) -> Self {
        let bitmap = |count| {
            let is_kept = memory.written_bitmaps() >= count;
            Words::filled(if is_kept { locations.div_ceil(32) } else { 0 }, 0)
        };
        let is_contested = memory.tracks_races && memory.access.changes();
        let visitors = if is_contested { locations } else { 0 };
        let shadow = Self {
            written: bitmap(1),
            updated: bitmap(2),
            visitors: (0..visitors).map(|_| AtomicU64::new(0)).collect(),
            trace: Words::filled(
                usize::from(memory.traced) * locations * TracedImage::WORDS,
                0,
            ),
            labels: Words::default(),
            writers: Words::default(),
        };
        for (index, word) in written
            .iter()
            .flat_map(|written| &written.words)
            .enumerate()
        {
            shadow.written.set(index, *word);
        }
        shadow
    }

    /// Makes a shared variable's shadow ready for another group.
    pub fn clear(&self) {
        self.written.fill(0);
        self.updated.fill(0);
        self.visitors.iter().for_each(|cell| cell.store(0, Relaxed));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn bytes_go_where_a_slice_would_put_them(
            start in 0usize..12,
            bytes in proptest::collection::vec(any::<u8>(), 0..20),
        ) {
            let (words, mut plain) = (Words::filled(8, 0x0101_0101), vec![1u8; 32]);
            words.write_bytes(start, &bytes);
            plain[start..][..bytes.len()].copy_from_slice(&bytes);
            prop_assert_eq!(words.bytes(0, 32), plain);
            prop_assert_eq!(words.bytes(start, bytes.len()), bytes);
        }
    }
}
