//! The tables that give a checked run's numbers their meaning, and an instrumented shader.
//!
//! A run reports only numbers: this site, that location. Preparing it leaves a table for each kind
//! of number, and for each check a closure that words its finding. The reference executor fills in
//! the same tables, so a finding is worded by the same code wherever the shader ran.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::ops::{Deref, DerefMut};

use super::call_paths::CallPaths;
use super::ids::IdUses;
use super::labels::origins::Origins;
use super::printf::Print;
use super::recorders::{Recorder, Recorders};
use super::setup::{Memory, Setup, Space};
use super::shader::Shader;
use super::tallies::Measure;
use crate::glsl::Unit;
use crate::glsl::ast::Tokens;
use crate::model::words::tuple;
use crate::model::{Access, Code, Finding, Layout, NotChecked, Place, Scalar};
use crate::plan::extent::Grid;
use crate::plan::views::Bound;

#[derive(Default)]
pub struct Tables {
    pub setup: Setup,
    /// The setup's memories, and then one for each of `shared`.
    pub memories: Vec<Memory>,
    pub shared: Vec<SharedVariable>,
    pub sites: Vec<Site>,
    /// How many words the checks keep statistics in.
    pub statistics: usize,
    /// The accesses that the race check watches.
    pub accesses: Vec<AccessSite>,
    pub atomics: Vec<AtomicSite>,
    pub origins: Origins,
    pub call_paths: CallPaths,
    /// Each `barrier()`, if they could not all be proved uniform.
    pub barriers: Vec<Tokens>,
    pub prints: Vec<Print>,
    /// Each `imageStore`, if any image is traced.
    pub stores: Vec<(Place, Scalar)>,
    /// The line of each coverage bit.
    pub lines: Vec<Place>,
    /// Worked out when the first finding asks.
    pub(super) id_uses: OnceCell<IdUses>,
}

/// A shader that checks itself. It dereferences to its tables.
#[derive(Default)]
pub struct Instrumented {
    pub tables: Tables,
    pub not_checked: Vec<NotChecked>,
    /// The slots that are sampled by position.
    pub sampled: Vec<(usize, SampleDetail)>,
    pub has_barriers: bool,
    /// Whether any loop has a guard that can stop it.
    pub has_guarded_loops: bool,
    /// By memory: how many times the race check's code is compiled for it, with calls inlined.
    pub race_watches: BTreeMap<usize, usize>,
    pub(super) measures: Vec<Measure>,
    /// By memory: the shared variables that are filled with poison.
    pub(super) screens: BTreeMap<usize, Screen>,
    /// `#version` and its like.
    pub(super) header: String,
    /// Declarations that checks need.
    pub(super) functions: String,
    /// The user's code, with its probes.
    pub(super) body: String,
}

pub(super) struct Screen {
    /// The statements that fill it.
    pub fill: String,
    /// The sites of its reads. It has a bitmap once one of their recorders is enabled.
    pub reads: Vec<usize>,
}

impl Deref for Instrumented {
    type Target = Tables;

    fn deref(&self) -> &Tables {
        &self.tables
    }
}

impl DerefMut for Instrumented {
    fn deref_mut(&mut self) -> &mut Tables {
        &mut self.tables
    }
}

impl Instrumented {
    pub(super) fn recorder(&self, site: usize) -> Recorder {
        Recorder::of_site(site, self.memories.len())
    }

    /// The places of the sites among these recorders. `None` if there is any other recorder.
    pub fn places_of(&self, recorders: &Recorders) -> Option<HashSet<Tokens>> {
        let sites = self
            .sites
            .iter()
            .enumerate()
            .filter(|(site, _)| recorders.has(self.recorder(*site)));
        let mut others = Recorder::up_to(self.recorder(0));
        (!others.any(|other| recorders.has(other)))
            .then(|| sites.map(|(_, site)| site.tokens.clone()).collect())
    }

    /// The words of a mask with a bit for each recorder.
    pub fn recorder_words(&self) -> usize {
        self.recorder(self.sites.len()).word() + 1
    }

    pub(super) fn coverage_words(&self) -> usize {
        self.lines.len().div_ceil(32)
    }
}

impl Tables {
    pub fn new(shader: Shader, setup: &Setup) -> Self {
        Self {
            setup: setup.clone(),
            memories: setup.memories.clone(),
            call_paths: CallPaths::of(shader),
            ..Self::default()
        }
    }

    /// Gives the memory of a shared variable.
    pub fn add_shared(
        &mut self,
        variable: SharedVariable,
        access: Access,
        by_vector: bool,
    ) -> usize {
        let is_watched = !self.setup.unwatched_shared.contains(&variable.name);
        self.shared.push(variable);
        self.memories.push(Memory {
            space: Space::Shared,
            access,
            tracks_init: is_watched,
            tracks_races: is_watched && self.setup.looks_for_races(),
            reads_can_race: true,
            by_vector,
            traced: false,
        });
        self.memories.len() - 1
    }

    /// Whether a finding here would be shown. Those that make the plain run unsafe must be known
    /// of even when they are not.
    pub fn wants(&self, unit: &Unit, code: Code, tokens: &Tokens) -> bool {
        let sources = &unit.sources;
        let is_silenced = self.setup.silenced.contains(&code)
            || sources.allows(code, &sources.line(unit.span(tokens)));
        !is_silenced || code.makes_plain_run_unsafe()
    }

    pub fn shared_variable(&self, memory: usize) -> Option<&SharedVariable> {
        self.shared
            .get(memory.checked_sub(self.setup.memories.len())?)
    }
}

/// One check at one place in the shader.
pub struct Site {
    pub tokens: Tokens,
    pub explain: Box<dyn Explain>,
    /// Whether a failure here makes the plain run unsafe, though its code does not always.
    pub makes_plain_run_unsafe: bool,
}

/// Words the finding of a site. Its place, count and invocation are added afterwards.
pub trait Explain: Fn(&Failure, &DispatchInfo) -> Finding + 'static {}

impl<F: Fn(&Failure, &DispatchInfo) -> Finding + 'static> Explain for F {}

/// What a site recorded of its failures in one dispatch.
pub struct Failure<'a> {
    pub count: u64,
    /// The lowest invocation that it failed for, and the two `uvec4`s which that one sent.
    pub invocation: [u32; 3],
    pub values: [u32; 8],
    /// Those of all sites.
    pub statistics: &'a [u32],
}

impl Failure<'_> {
    /// How a note about the example begins.
    pub fn first(&self) -> String {
        let first = if self.count > 1 { "first " } else { "" };
        format!("{first}at invocation {}", tuple(self.invocation))
    }
}

/// The dispatch that findings are worded for. `naming` has its methods.
pub struct DispatchInfo<'a> {
    pub shader: Shader<'a>,
    pub program: &'a Tables,
    pub bound: &'a [Bound<'a>],
    pub grid: &'a Grid,
}

/// A place where memory is accessed, as the race log numbers them.
pub struct AccessSite {
    pub tokens: Tokens,
    pub kind: Access,
    pub memory: usize,
    /// The variable, unless it is shared.
    pub slot: Option<usize>,
    /// Whether it is declared `coherent` or `volatile`.
    pub coherent: bool,
    /// Whether it only reads the first guess of a compare-and-swap loop.
    pub is_first_guess: bool,
    /// For an atomic, its index among the program's atomics.
    pub atomic: Option<usize>,
}

impl AccessSite {
    pub fn kind_for_races(&self) -> Access {
        if self.is_first_guess {
            Access::ATOMIC
        } else {
            self.kind
        }
    }

    pub fn is_shared(&self) -> bool {
        self.slot.is_none()
    }

    /// Shared memory and atomics are coherent without being declared so.
    pub fn is_coherent(&self) -> bool {
        self.coherent || self.is_shared() || self.kind == Access::ATOMIC
    }
}

/// An atomic function's call, which may be the signal of a hand-off.
pub struct AtomicSite {
    pub tokens: Tokens,
    /// `None` for an atomic counter.
    pub memory: Option<usize>,
    pub change: Change,
    /// Whether its entry in the log has the count that it found.
    pub logs_count: bool,
}

/// What an access does to a signal.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    None,
    /// It adds a small constant.
    Counts,
    Sets,
}

pub struct SharedVariable {
    pub name: String,
    pub layout: Layout,
}

impl SharedVariable {
    /// Rounded up, so that each group has whole words of a bitmap.
    pub fn locations(&self) -> usize {
        (self.layout.end() / 4).next_multiple_of(32)
    }
}

/// How much a probe knows of what a sample reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SampleDetail {
    Nothing,
    Level,
    /// The level, and the texel under the sample point.
    CentralTexel,
}
