//! The flat form of a shader: a list of instructions on scalars, with every call inlined.
//!
//! Code lies in the order of the source, and only a loop's end jumps back. `strands` relies on
//! that to bring lanes together again after a branch.

use std::sync::Arc;

use super::group::Group;
use super::kernels::{Kernel, MOST_INPUTS};
use super::labels::Flow;
use super::lanes::Order;
use super::memory::Bank;
use super::registers::Register;
use super::sampler::Lookup;
use super::seen::{Seen, Site};
use crate::sanitize::setup::Memory;

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    pub registers: usize,
    /// The registers that always hold these bits.
    pub constants: Vec<(Register, u64)>,
    /// Those that hold a component of a built-in variable.
    pub inputs: Vec<(Register, Input, usize)>,
    /// Each shared variable, with its number of words.
    pub shared: Vec<(Memory, usize)>,
    /// The loops whose iterations are counted.
    pub loops: Vec<CountedLoop>,
    /// Whether instructions label the infinities and NaNs that they make.
    pub follows_origins: bool,
    /// Whether the order of the groups can matter, though none of them race.
    pub needs_one_thread: bool,
    pub group_order: Order,
}

/// Gives the bits of a built-in variable, for a lane and a component.
pub type Input = fn(&Group, usize, usize) -> u64;

/// Looks at the active lanes, for one observer.
pub type Watch = Box<dyn Fn(&Group, &mut Seen) + Send + Sync>;

pub struct CountedLoop {
    pub iterations: Register,
    /// The loop around it.
    pub outer: Option<usize>,
    /// That of `runaway-loop`.
    pub site: Site,
}

pub enum Instruction {
    Compute(Computation),
    Copy {
        to: Register,
        from: Register,
    },
    /// A variable comes to be with no value. It reads as zero, and has this label.
    Declare {
        register: Register,
        label: u32,
    },
    /// Reads and writes an element of a private array.
    Gather {
        to: Register,
        from: Element,
    },
    Scatter {
        to: Element,
        from: Register,
    },
    Load(Transfer),
    Store(Transfer),
    Atomic(Box<Atomic>),
    Sample {
        lookup: Arc<Lookup>,
        outputs: Vec<Register>,
        origin: u32,
    },
    Reduce(Reduction),
    /// Reads `value` in the lane of the subgroup that `source` names.
    Shuffle {
        output: Register,
        value: Register,
        source: Register,
    },
    /// Jumps forward in the lanes where `condition` is `when`.
    Branch {
        condition: Register,
        when: bool,
        to: usize,
    },
    Jump(usize),
    /// Jumps back. A loop that `waits` may go on until another invocation changes memory.
    Repeat {
        to: usize,
        waits: bool,
    },
    /// Counts an iteration of one of [`Code::loops`] against the budget.
    Iterate(usize),
    /// With its number among the barriers, and the counted loop around it.
    Barrier {
        number: u32,
        within: Option<usize>,
    },
    Watch(Watch),
    /// Copies a value that `why` may show.
    Mark(Box<Marking>),
}

pub struct Marking {
    /// Its place among the marks.
    pub number: u32,
    pub to: Vec<Register>,
    pub from: Vec<Register>,
    /// What the whole value depends on, such as the address that it is stored to.
    pub also: Vec<Register>,
}

pub struct Computation {
    pub kernel: Kernel,
    pub output: Register,
    /// Those after the first `count` only fill the array.
    pub inputs: [Register; MOST_INPUTS],
    pub count: usize,
    pub flow: Flow,
    /// The label of an infinity or a NaN that it makes.
    pub origin: u32,
}

/// The register `among[first + shift]`, which differs from lane to lane.
pub struct Element {
    pub among: Arc<[Register]>,
    pub first: usize,
    pub shift: Register,
}

impl Element {
    /// `None` where the index is out of range.
    pub fn chosen(&self, shift: u32) -> Option<Register> {
        self.among
            .get(self.first.saturating_add(shift as usize))
            .copied()
    }
}

/// A load or a store.
pub struct Transfer {
    pub bank: Bank,
    /// It counts in units of `unit` bytes: words of a block, or texels.
    pub location: Register,
    /// Whether `location` is a constant.
    pub is_uniform: bool,
    pub unit: usize,
    pub fields: Vec<Field>,

    /// The label of a NaN that it loads from a resource.
    pub origin: u32,
}

/// The bits that one register is loaded from or stored to, from the start of a location.
#[derive(Clone, Copy)]
pub struct Field {
    pub register: Register,
    pub word: usize,
    pub shift: u32,
    /// At most 32. A wide register has the whole of the next word too.
    pub bits: u32,
}

impl Field {
    pub fn whole(register: Register, word: usize) -> Self {
        Self {
            register,
            word,
            shift: 0,
            bits: 32,
        }
    }
}

pub struct Atomic {
    pub bank: Bank,
    /// The word is `word` after `location`.
    pub location: Register,
    pub word: usize,
    /// It makes the new value of the old one and the operands.
    pub kernel: Kernel,
    pub operands: Vec<Register>,
    /// Whether the new value depends on the old one.
    pub uses_old: bool,
    /// It gets the old value.
    pub output: Register,
    pub order: Order,
}

/// Combines a value across the active lanes of each subgroup, from the lowest lane up.
pub struct Reduction {
    pub kernel: Kernel,
    pub output: Register,
    pub value: Register,
    pub scope: Scope,
}

/// The lanes that go into one lane's result.
#[derive(Clone, Copy)]
pub enum Scope {
    /// All of its run of so many.
    Cluster(usize),
    Inclusive,
    /// Those below it. With none, it gets these bits.
    Exclusive(u64),
}
