//! A dispatch with every choice made, as a device receives it.

use crate::model::{Code, Interface, Limits, UniformValue, Written};
use crate::plan::extent::Grid;
use crate::plan::views::Bound;

/// A resource of a workspace. Swapping two names does not change their resources' ids.
pub type ResourceId = usize;

/// A program that a workspace has built.
#[derive(Clone, Copy)]
pub struct ProgramId(pub(super) usize);

pub struct Job<'a> {
    pub program: ProgramId,
    pub interface: &'a Interface,
    /// Any other uniform has its initial value, whatever an earlier job gave it.
    pub uniforms: &'a [UniformValue],
    /// Any other variable has nothing bound.
    pub bound: &'a [Bound<'a>],
    pub grid: &'a Grid,
    /// The buffer and the offset that the grid's group counts were read from, if they were.
    pub indirect: Option<(ResourceId, usize)>,
    /// The limits to split the dispatch by, which may be lower than the device's own.
    pub limits: Limits,
    pub checks: &'a Checks,
    /// By resource: what is written of it so far, or `None` where all of it counts as written.
    pub written: &'a [Option<Written>],
    pub measures_time: bool,
    /// How many invocations a subgroup has, on a device that lets that be chosen.
    pub subgroup_size: u32,
}

impl Job<'_> {
    /// The bindings through which the shader may change a resource.
    pub fn changed(&self) -> impl Iterator<Item = &Bound<'_>> {
        let bound = self.bound.iter();
        bound.filter(|bound| bound.variable.access.changes())
    }
}

/// What the case asks of the run-time checks.
pub struct Checks {
    /// Findings that no one will see, so that a device need not look for them.
    pub silenced: Vec<Code>,
    /// How many loop iterations one invocation may run.
    pub loop_budget: u32,
    /// Whether to report the lines that ran.
    pub coverage: bool,
    /// Whether to report who stored each texel.
    pub traces_stores: bool,
    /// The only invocation whose `GLASSAY_PRINTF` is wanted.
    pub print_from: Option<[u32; 3]>,
}
