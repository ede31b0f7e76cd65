//! Code that records a fault is compiled in only where a run has shown one.
//!
//! Without it a probe has no branch and touches no memory, which keeps both compiling and running quick.

/// One bit of two masks: what an invocation asks to have recorded, and what the program records.
#[derive(Clone, Copy)]
pub struct Switch(usize);

impl Switch {
    /// For the loops, whose sites are chosen at run time.
    pub const LOOPS: Self = Self(0);

    pub fn of_races(memory: usize) -> Self {
        Self(1 + memory)
    }

    pub fn of_site(site: usize, memories: usize) -> Self {
        Self(1 + memories + site)
    }

    /// The words of a mask that has this switch.
    pub fn words(self) -> usize {
        self.0 / 32 + 1
    }

    /// The statement that raises the flags for what one word of the mask asks for.
    pub fn raise_flags(word: usize, memories: usize) -> String {
        let of_word = (0..memories)
            .map(Self::of_races)
            .filter(|switch| switch.0 / 32 == word);
        let races = of_word.fold(0u32, |bits, switch| bits | 1 << (switch.0 % 32));
        let flag = |bits: u32, name| {
            format!("((glassay_asks{word} & {bits}u) != 0u ? GLASSAY_{name} : 0u)")
        };
        format!(
            "glassay_flags |= {} | {};\n",
            flag(races, "SUSPECT"),
            flag(!races, "FAULT")
        )
    }

    pub fn ask_if(self, condition: &str) -> String {
        format!(
            "glassay_asks{} |= {condition} ? {}u : 0u;\n",
            self.0 / 32,
            1u32 << (self.0 % 32)
        )
    }

    /// `statements`, where the switch is on.
    pub fn guard(self, statements: &str) -> String {
        format!(
            "if ((glassay_switches{} & {}u) != 0u) {{\n{statements}\n}}\n",
            self.0 / 32,
            1u32 << (self.0 % 32)
        )
    }
}
