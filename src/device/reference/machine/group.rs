//! The state of one work group as it runs, and what all the groups of a dispatch have in common.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use super::labels::Labels;
use super::lanes::Active;
use super::memory::{Bank, Shadow, Words};
use super::registers::Registers;
use crate::model::region::linear;
use crate::plan::extent::Grid;
use crate::sanitize::records::Fences;

/// One run of a dispatch, as every thread sees it.
pub struct Surroundings<'a> {
    pub grid: &'a Grid,
    pub uniforms: &'a Words,
    /// By slot. One with nothing bound has no words.
    pub slots: &'a [&'a Words],
    /// Those of the resources, by memory.
    pub shadows: &'a [Shadow],
    pub subgroup_size: usize,
    pub loop_budget: u32,
    pub print_from: Option<[u32; 3]>,
    /// Whether groups run side by side.
    pub is_parallel: bool,
    /// Whether anyone will look at the suspect locations.
    pub keeps_suspects: bool,
    pub logging: Option<&'a Logging>,
}

impl<'a> Surroundings<'a> {
    /// For code that has no observers.
    pub fn unobserved(
        grid: &'a Grid,
        uniforms: &'a Words,
        slots: &'a [&'a Words],
        subgroup_size: usize,
        loop_budget: u32,
    ) -> Self {
        Self {
            grid,
            uniforms,
            slots,
            shadows: &[],
            subgroup_size,
            loop_budget,
            print_from: None,
            is_parallel: false,
            keeps_suspects: false,
            logging: None,
        }
    }
}

/// What a run is to put in the race log.
pub struct Logging {
    pub locations: HashSet<Location>,
    pub atomics: bool,
    pub most_entries: usize,
}

/// A word or a texel of one memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// For shared memory, its group. Otherwise zero.
    pub group: u32,
    pub memory: u32,
    pub index: u32,
}

pub struct Group<'a> {
    pub around: &'a Surroundings<'a>,
    /// `gl_WorkGroupID`, and its place among all the groups.
    pub id: [u32; 3],
    pub index: u32,
    /// By lane.
    pub local_ids: Vec<[u32; 3]>,
    pub registers: Registers,
    pub labels: Labels,
    pub active: Active,
    /// Each shared variable, with its shadow.
    pub shared: Vec<(Words, Shadow)>,
    /// How many barriers it has passed.
    pub epoch: u32,
    /// Whether it has changed any memory since the scheduler last asked.
    pub has_changed_memory: bool,
    /// False after a divergent barrier, when nothing more that it does means anything.
    pub is_observed: bool,
    pub notes: Notes,
}

/// What observers remember while one group runs.
#[derive(Default)]
pub struct Notes {
    /// By lane.
    pub invocations: Vec<InvocationNotes>,
    /// Whether an invocation has come to a barrier with a coherent write unfenced.
    pub lacks_fence: Cell<bool>,
    /// The unsigned subtractions that have wrapped.
    pub wraps: RefCell<Wraps>,
    pub subgroup_visits: RefCell<HashMap<Location, SubgroupVisit>>,
}

/// For a location that one subgroup alone has touched in an epoch: the epoch, that subgroup, and
/// how many subgroup barriers it had passed.
type SubgroupVisit = (u32, Option<usize>, u32);

/// By a subtraction's tokens and by lane: each pair of operands with which it last wrapped.
type Wraps = HashMap<((usize, usize), usize), Vec<[u64; 2]>>;

#[derive(Clone, Default)]
pub struct InvocationNotes {
    /// As [`crate::sanitize::records::Example::failed_before`].
    pub failed: Cell<[u32; 2]>,
    /// The fences that a coherent write still needs, and those that a logged change does.
    pub awaited: Cell<Fences>,
    pub awaited_by_log: Cell<Fences>,
    /// The fences that it has run, and those since its last barrier.
    pub fenced: Cell<Fences>,
    pub fenced_in_epoch: Cell<Fences>,
    /// The tag, location and epoch of its last entry in the log.
    pub last_logged: Cell<[u32; 3]>,
    pub subgroup_barriers: Cell<u32>,
}

impl Group<'_> {
    #[inline]
    pub fn bank(&self, bank: Bank) -> &Words {
        match bank {
            Bank::Uniforms => self.around.uniforms,
            Bank::Shared(variable) => &self.shared[variable].0,
            Bank::Slot(slot) => self.around.slots[slot],
        }
    }

    /// The resources' memories come first, and then the shared variables'.
    pub fn shadow(&self, memory: usize) -> &Shadow {
        match memory.checked_sub(self.around.shadows.len()) {
            Some(variable) => &self.shared[variable].1,
            None => &self.around.shadows[memory],
        }
    }

    pub fn location(&self, memory: usize, index: u32) -> Location {
        let is_shared = memory >= self.around.shadows.len();
        Location {
            group: if is_shared { self.index } else { 0 },
            memory: memory as u32,
            index,
        }
    }

    #[inline]
    pub fn global_id(&self, lane: usize) -> [u32; 3] {
        let (size, local) = (self.around.grid.local_size, self.local_ids[lane]);
        [0, 1, 2].map(|axis| self.id[axis] * size[axis] + local[axis])
    }

    /// A lane's index in the whole dispatch.
    pub fn invocation(&self, lane: usize) -> u32 {
        linear(self.around.grid.invocations(), self.global_id(lane)) as u32
    }

    /// False for an invocation that only rounds the dispatch up to whole groups.
    pub fn was_asked_for(&self, lane: usize) -> bool {
        let id = self.global_id(lane);
        let threads = self.around.grid.threads;
        threads.is_none_or(|threads| (0..3).all(|axis| id[axis] < threads[axis]))
    }
}
