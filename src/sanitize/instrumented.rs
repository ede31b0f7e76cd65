//! An instrumented shader, with the tables that give its numbers their meaning.
//!
//! The shader reports only numbers: this site, that location. Instrumenting leaves a table for
//! each kind of number, and for each check a closure that words its finding.

use std::borrow::Cow;

use super::printf::Print;
use super::recorders::Recorder;
use super::setup::{Memory, Setup};
use crate::glsl::Unit;
use crate::glsl::ast::{Module, Tokens};
use crate::glsl::builtins::unhiding_name;
use crate::glsl::usage::Usage;
use crate::model::words::tuple;
use crate::model::{Access, Finding, Layout, NotChecked, Place, Scalar};
use crate::plan::extent::Grid;
use crate::plan::views::Bound;

/// The user's shader, as the front end understands it.
#[derive(Clone, Copy)]
pub struct Shader<'a> {
    pub unit: &'a Unit,
    pub module: &'a Module,
    pub usage: &'a Usage,
}

impl<'a> Shader<'a> {
    /// One of the user's tokens, as generated code has it.
    pub fn token(&self, index: usize) -> Cow<'a, str> {
        let text = self.unit.plain_text(index);
        match self.module.hiding_names.contains(&index) {
            true => unhiding_name(text),
            false => text.into(),
        }
    }
}

#[derive(Default)]
pub struct Instrumented {
    pub setup: Setup,
    /// The setup's memories, and then one for each of `shared`.
    pub memories: Vec<Memory>,
    pub shared: Vec<SharedVariable>,
    pub sites: Vec<Site>,
    /// How many words the checks keep statistics in.
    pub statistics: usize,
    /// The accesses that the race check watches.
    pub accesses: Vec<AccessSite>,
    /// Each `barrier()`, if they could not all be proved uniform.
    pub barriers: Vec<Tokens>,
    pub prints: Vec<Print>,
    /// Each `imageStore`, if any image is traced.
    pub stores: Vec<(Place, Scalar)>,
    /// The line of each coverage bit.
    pub lines: Vec<Place>,
    pub not_checked: Vec<NotChecked>,
    /// The slots that are sampled by position.
    pub sampled: Vec<(usize, SampleDetail)>,
    pub has_barriers: bool,
    /// Whether any loop has a guard that can stop it.
    pub has_guarded_loops: bool,
    /// `#version` and its like.
    pub(super) header: String,
    /// Declarations that checks need.
    pub(super) functions: String,
    /// The user's code, with its probes.
    pub(super) body: String,
}

impl Instrumented {
    pub(super) fn recorder(&self, site: usize) -> Recorder {
        Recorder::of_site(site, self.memories.len())
    }

    /// The words of a mask with a bit for each recorder.
    pub fn recorder_words(&self) -> usize {
        self.recorder(self.sites.len()).word() + 1
    }

    pub(super) fn coverage_words(&self) -> usize {
        self.lines.len().div_ceil(32)
    }

    pub fn shared_variable(&self, memory: usize) -> Option<&SharedVariable> {
        self.shared
            .get(memory.checked_sub(self.setup.memories.len())?)
    }
}

/// One check at one place in the shader.
pub struct Site {
    pub tokens: Tokens,
    pub explain: Box<Explain>,
}

/// Words the finding of a site. Its place, count and invocation are added afterwards.
pub type Explain = dyn Fn(&Failure, &DispatchInfo) -> Finding;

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
    pub program: &'a Instrumented,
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
    pub coherent: bool,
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
