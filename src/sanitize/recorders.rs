//! Compiles the code that records a fault only where a run has shown one.
//!
//! A *recorder* is the code that counts one site's failures and sends an example, or that marks
//! and logs the accesses to one memory. Without its recorder a check has no branch and touches no
//! memory, which keeps both compiling and running quick: when it fails, it only sets a bit to
//! *request* the recorder. The shader is then compiled again with that recorder *enabled*.

/// One bit of two masks: what an invocation requests, and what the program has enabled.
#[derive(Clone, Copy)]
pub struct Recorder(usize);

impl Recorder {
    /// One serves all loops, since the loop to blame is chosen at run time.
    pub const LOOPS: Self = Self(0);

    pub fn of_races(memory: usize) -> Self {
        Self(1 + memory)
    }

    pub fn of_site(site: usize, memories: usize) -> Self {
        Self(1 + memories + site)
    }

    pub fn word(self) -> usize {
        self.0 / 32
    }

    pub fn bit(self) -> u32 {
        1 << (self.0 % 32)
    }

    /// The statement that requests it where `condition` holds.
    pub fn request_if(self, condition: &str) -> String {
        let (word, bit) = (self.word(), self.bit());
        format!("glassay_requested{word} |= {condition} ? {bit}u : 0u;\n")
    }

    /// `statements`, which the preprocessor removes unless it is enabled.
    pub fn if_enabled(self, statements: &str) -> String {
        format!("\n#if {}\n{statements}\n#endif\n", self.macro_name())
    }

    /// The macro that is 1 where it is enabled.
    pub fn macro_name(self) -> String {
        format!("GLASSAY_ENABLED{}", self.0)
    }

    pub fn up_to(end: Self) -> impl Iterator<Item = Self> {
        (0..end.0).map(Self)
    }
}

/// A set of recorders, as a mask.
#[derive(Clone, Default)]
pub struct Recorders(Vec<u32>);

impl Recorders {
    pub fn from_words(words: &[u32]) -> Self {
        Self(words.to_vec())
    }

    pub fn all(words: usize) -> Self {
        Self(vec![u32::MAX; words])
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|word| *word == 0)
    }

    pub fn has(&self, recorder: Recorder) -> bool {
        self.word(recorder.word()) & recorder.bit() != 0
    }

    fn word(&self, index: usize) -> u32 {
        self.0.get(index).copied().unwrap_or(0)
    }

    /// Tells whether any of them is new.
    pub fn add(&mut self, more: &Self) -> bool {
        self.0.resize(self.0.len().max(more.0.len()), 0);
        let mut is_new = false;
        for (word, more) in self.0.iter_mut().zip(&more.0) {
            is_new |= more & !*word != 0;
            *word |= more;
        }
        is_new
    }
}
