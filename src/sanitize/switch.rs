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

    pub fn ask_if(self, condition: &str) -> String {
        format!("glassay_asks{} |= {condition} ? {}u : 0u;\n", self.0 / 32, 1u32 << (self.0 % 32))
    }

    /// `statements`, where the switch is on.
    pub fn guard(self, statements: &str) -> String {
        format!("if ((glassay_switches{} & {}u) != 0u) {{\n{statements}\n}}\n", self.0 / 32, 1u32 << (self.0 % 32))
    }
}
