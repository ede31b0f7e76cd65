//! Runs the instrumented shader as often as needed, each time from the same state.
//!
//! One such run is a *pass*. Before each, the arena is cleared and the resources are restored, so
//! that the last pass leaves the results of exactly one dispatch.

use std::ops::Range;

use super::obstacle::Obstacle;
use super::rehearsals::Rehearsals;
use super::sampling;
use super::variant::{self, Compiled};
use crate::device::gl::compiler::Compiler;
use crate::device::gl::launch::Launcher;
use crate::device::gl::object::Object;
use crate::device::gl::resources::{Resources, Run};
use crate::device::job::{Job, ResourceId};
use crate::device::shadowed::Shadowed;
use crate::gpu::{Buffer, Context, Program};
use crate::model::region::linear;
use crate::model::{Barriers, Result, UniformValue, Written};
use crate::plan::groups;
use crate::sanitize::arena::{self, Arena, Shadow, Summary};
use crate::sanitize::recorders::Recorders;
use crate::sanitize::records::{PassOptions, Record};
use crate::sanitize::{DispatchInfo, Instrumented, Shader};

/// What one pass is to do, beyond checking.
#[derive(Clone, Default)]
pub struct Pass {
    pub options: PassOptions,
    /// Words to put in the arena first, each run with its position.
    preset: Vec<(usize, Vec<u32>)>,
}

impl Pass {
    /// The same pass, but one part of the arena starts with these words.
    pub fn starting_with(&self, part: &Range<usize>, words: Vec<u32>) -> Self {
        let mut pass = self.clone();
        pass.preset.push((part.start, words));
        pass
    }
}

/// What stays the same through all the passes of a dispatch.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub context: &'a Context,
    pub compiler: &'a Compiler,
    pub job: &'a Job<'a>,
    pub shader: Shader<'a>,
    pub resources: &'a Resources,
    pub shadowed: &'a [Shadowed<'a>],
    pub program: &'a Instrumented,
    pub arena: &'a Arena,
    /// The storage of the arena.
    pub buffer: &'a Buffer,
    /// Whether barriers may be run before a trial has verified them.
    pub trusts_barriers: bool,
    pub rehearsals: &'a Rehearsals<'a>,
}

impl<'a> Surroundings<'a> {
    pub fn dispatch_info(&self) -> DispatchInfo<'a> {
        DispatchInfo {
            shader: self.shader,
            program: self.program,
            bound: self.job.bound,
            grid: self.job.grid,
        }
    }
}

pub struct Passes<'a> {
    pub around: Surroundings<'a>,
    compiled: &'a mut Compiled,
    uniforms: Vec<UniformValue>,
    /// What the resources that must be restored held at the start.
    saved: Vec<(ResourceId, Object)>,
    has_run: bool,
}

impl<'a> Passes<'a> {
    pub fn new(around: Surroundings<'a>, compiled: &'a mut Compiled) -> Result<Self> {
        let Surroundings { job, program, .. } = around;
        around.context.barrier(Barriers::all());
        let mut uniforms = around.arena.uniforms(job.bound, job.grid);
        uniforms.extend(sampling::uniforms(job));

        // What is only written needs no restoring, as each pass overwrites the last. But a
        // barrier trial may write where the real pass would not.
        let has_trials = !program.barriers.is_empty();
        let mut saved: Vec<(ResourceId, Object)> = Vec::new();
        for id in job.changed().map(|bound| bound.resource) {
            let mut names = job.bound.iter().filter(|bound| bound.resource == id);
            let is_read = names.any(|bound| bound.variable.access.observes());
            if (is_read || has_trials) && saved.iter().all(|(known, _)| *known != id) {
                let resource = around.resources.get(id);
                let copy = Object::new(around.context, &resource.facts)?;
                copy.copy_from(resource.copy(Run::Sanitized));
                saved.push((id, copy));
            }
        }
        Ok(Self {
            around,
            compiled,
            uniforms,
            saved,
            has_run: false,
        })
    }

    /// Compiles these recorders in for later passes. Tells whether any of them is new.
    pub fn enable(&mut self, recorders: &Recorders) -> bool {
        self.compiled.enable(recorders)
    }

    /// Whether to name faults by a replay. Recorders cost more at first, but then serve every
    /// later dispatch.
    pub fn takes_replay(&mut self) -> bool {
        const MOST_REPLAYS: usize = 3;
        self.compiled.replays += 1;
        self.compiled.replays <= MOST_REPLAYS
            && !self.compiled.has_recorders()
            && self
                .around
                .rehearsals
                .is_worth_replaying(self.around.program)
    }

    /// Runs one pass of the instrumented shader.
    pub fn run(&mut self, pass: &Pass) -> Result<Summary, Obstacle> {
        let program = self
            .compiled
            .program(self.around.compiler, self.around.program)?;
        self.run_program(&program, pass)
    }

    /// Runs another shader that writes to the arena, in the same way.
    pub fn run_source(&mut self, source: String) -> Result<Summary, Obstacle> {
        let program = variant::compile(self.around.compiler, source)?;
        self.run_program(&program, &Pass::default())
    }

    fn run_program(&mut self, program: &Program, pass: &Pass) -> Result<Summary, Obstacle> {
        let Surroundings {
            job,
            arena,
            buffer,
            resources,
            ..
        } = self.around;
        self.restore();
        self.reset_arena(pass);
        let options = PassOptions {
            printing_invocation: printing_invocation(job),
            ..pass.options
        };
        let uniforms = [self.uniforms.clone(), options.uniforms("")].concat();
        let launcher = Launcher {
            job,
            program,
            resources,
            run: Run::Sanitized,
            is_instrumented: true,
        };
        for batch in groups::split(job.grid.groups, arena.batch) {
            self.clear(&arena.per_batch);
            program.bind_block(arena::BLOCK, buffer, 0..buffer.len());
            launcher.launch_piece(batch, &uniforms);
            self.around.context.barrier(Barriers::all());
        }
        self.has_run = true;
        Ok(arena.summary(&self.read(&arena.summary_words())?))
    }

    /// Undoes what the passes so far did to the resources.
    pub fn restore(&self) {
        for (id, saved) in self.saved.iter().filter(|_| self.has_run) {
            self.around
                .resources
                .get(*id)
                .copy(Run::Sanitized)
                .copy_from(saved);
        }
    }

    fn reset_arena(&self, pass: &Pass) {
        let Surroundings {
            job,
            arena,
            shadowed,
            ..
        } = self.around;
        self.clear(&(0..arena.per_batch.start));
        self.clear(&arena.arrivals);
        self.clear(&arena.prints);
        // Infinities are followed through shared memory by a statistic.
        if self.compiled.has_recorders() || self.around.program.setup.follows_infinities {
            self.clear(&arena.recorded_words());
        }
        for (memory, shadow) in shadowed.iter().zip(&arena.shadows) {
            if let Some(written) = &job.written[memory.resource]
                && !shadow.written.is_empty()
            {
                self.write(shadow.written.start, &written.words);
            }
        }
        for (start, words) in &pass.preset {
            self.write(*start, words);
        }
    }

    fn write(&self, start: usize, words: &[u32]) {
        if !words.is_empty() {
            self.around
                .buffer
                .write(start * 4, bytemuck::cast_slice(words));
        }
    }

    fn clear(&self, part: &Range<usize>) {
        if !part.is_empty() {
            self.around.buffer.fill(part.start * 4..part.end * 4, 0);
        }
    }

    /// Part of the arena, as the last pass left it.
    pub fn read(&self, part: &Range<usize>) -> Result<Vec<u32>> {
        if part.is_empty() {
            return Ok(Vec::new());
        }
        self.around.buffer.read(part.start * 4, part.len())
    }

    /// The first `count` records of a part of the arena, or all that it holds.
    pub fn read_records<R: Record>(&self, part: &Range<usize>, count: usize) -> Result<Vec<R>> {
        let words = count.saturating_mul(R::WORDS).min(part.len());
        Ok(R::read_all(&self.read(&(part.start..part.start + words))?))
    }

    /// What is now written of a memory, or `None` if all of it is.
    pub fn written(&self, shadow: &Shadow) -> Result<Option<Written>> {
        let (start, len) = (shadow.written.start * 4, shadow.written.len());
        let buffer = self.around.buffer;
        buffer.inspect(start, len, |words| Written::union(&words, shadow.locations))
    }
}

/// The value of [`PassOptions::printing_invocation`] for a job.
fn printing_invocation(job: &Job) -> u32 {
    let invocations = job.grid.invocations();
    match job.checks.print_from {
        None => 0,
        Some(id) if (0..3).all(|axis| id[axis] < invocations[axis]) => {
            linear(invocations, id) as u32 + 1
        }
        // No invocation has this number.
        Some(_) => u32::MAX,
    }
}
