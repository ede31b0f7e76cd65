//! The locations at which invocations met, as the bitmap that the shader keeps.

use crate::sanitize::arena::SUSPECT_BITS;

pub struct Suspects(Vec<u32>);

impl Suspects {
    pub fn new(words: Vec<u32>) -> Self {
        Self(words)
    }

    pub fn all() -> Self {
        Self(vec![u32::MAX; SUSPECT_BITS / 32])
    }

    pub fn into_words(self) -> Vec<u32> {
        self.0
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn contains(&self, index: usize) -> bool {
        let index = index % SUSPECT_BITS;
        self.0[index / 32] >> (index % 32) & 1 != 0
    }

    /// The first `count` of them, so that the log can hold their accesses. Each access's lowest
    /// is kept as well, so that no racing line goes unnamed.
    pub fn thinned(&self, mut count: u32, lowest_of_each_access: &[u32]) -> Self {
        let mut words = self.0.clone();
        for word in &mut words {
            while word.count_ones() > count {
                *word &= !(1 << word.ilog2());
            }
            count -= word.count_ones();
        }
        for complement in lowest_of_each_access.iter().filter(|word| **word != 0) {
            let index = !complement as usize % SUSPECT_BITS;
            words[index / 32] |= 1 << (index % 32);
        }
        Self(words)
    }
}
