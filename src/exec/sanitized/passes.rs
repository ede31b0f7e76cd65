//! Runs the instrumented shader as often as needed, each time from the same state.

use std::ops::Range;
use std::rc::Rc;

use super::{Obstacle, Variant, gap};
use crate::exec::Session;
use crate::exec::object::Object;
use crate::exec::planned::Planned;
use crate::glsl::Unit;
use crate::gpu::{Buffer, Program};
use crate::model::region::linear;
use crate::model::{Barriers, Result, UniformValue, Written};
use crate::plan::groups;
use crate::sanitize::arena::{self, Arena, Shadow};
use crate::sanitize::{Instrumented, Scene};

/// What one pass is to do, beyond checking.
#[derive(Clone, Default)]
pub struct Pass {
    pub logs_races: bool,
    pub distrusts_fences: bool,
    /// The group whose arrivals at a barrier are recorded.
    pub focus: Option<u32>,
    /// Words to put in the arena first.
    pub preset: Vec<(usize, Vec<u32>)>,
}

pub struct Passes<'a> {
    pub session: &'a Session,
    pub planned: &'a Planned<'a>,
    pub arena: &'a Arena,
    /// The resource of each memory.
    pub resources: &'a [usize],
    variant: &'a Variant,
    buffer: &'a Buffer,
    uniforms: Vec<UniformValue>,
    /// What each resource that is both read and changed held at the start.
    saved: Vec<(usize, Object)>,
    done: usize,
}

impl<'a> Passes<'a> {
    pub fn new(
        session: &'a Session,
        planned: &'a Planned,
        variant: &'a Variant,
        arena: &'a Arena,
        resources: &'a [usize],
    ) -> Result<Self, Obstacle> {
        let context = &session.device.context;
        context.barrier(Barriers::all());
        let mut saved: Vec<(usize, Object)> = Vec::new();
        for bound in planned
            .bound
            .iter()
            .filter(|bound| bound.variable.access.changes())
        {
            let is_read = planned
                .bound
                .iter()
                .any(|other| other.resource == bound.resource && other.variable.access.observes());
            // A trial may write where the real pass would not.
            if (is_read || !variant.instrumented.barriers.is_empty())
                && saved.iter().all(|(id, _)| *id != bound.resource)
            {
                let live = session.resources.live(bound.resource);
                let copy = Object::new(context, &live.facts, live.sampling)?;
                copy.copy_from(live.sanitized());
                saved.push((bound.resource, copy));
            }
        }
        let buffer = session
            .arena
            .as_ref()
            .ok_or_else(|| gap("there is no memory for its shadow"))?;
        let mut uniforms = arena.uniforms(&variant.instrumented, &planned.bound, &planned.grid);
        uniforms.extend(session.sampling_uniforms(planned));
        Ok(Self {
            session,
            planned,
            arena,
            resources,
            variant,
            buffer,
            uniforms,
            saved,
            done: 0,
        })
    }

    pub fn program(&self) -> &'a Instrumented {
        &self.variant.instrumented
    }

    pub fn unit(&self) -> &'a Unit {
        &self.planned.prepared.built.sources[0].unit
    }

    pub fn scene(&self) -> Scene<'a> {
        Scene {
            program: self.program(),
            bound: &self.planned.bound,
            grid: &self.planned.grid,
        }
    }

    /// Runs passes until one has recorded all that it found, and gives its header.
    pub fn run_in_detail(
        &mut self,
        pass: &Pass,
        mut header: Vec<u32>,
    ) -> Result<Vec<u32>, Obstacle> {
        // Faults that differ from run to run would otherwise cost one compilation each.
        const CHOOSY_ROUNDS: usize = 3;
        for round in 0.. {
            let (mut switches, asks) = (
                self.variant.switches.borrow_mut(),
                &header[self.arena.asks.clone()],
            );
            if switches
                .iter()
                .zip(asks)
                .all(|(on, asked)| asked & !on == 0)
            {
                break;
            }
            switches.iter_mut().zip(asks).for_each(|(on, asked)| {
                *on |= if round < CHOOSY_ROUNDS {
                    *asked
                } else {
                    u32::MAX
                }
            });
            drop(switches);
            self.variant.program.take();
            header = self.run(pass)?;
        }
        Ok(header)
    }

    pub fn compile(&self, source: String) -> Result<Rc<Program>, Obstacle> {
        self.session.device.program(vec![source])?.map_err(|log| {
            let mut lines = log.text.lines().filter(|line| line.contains("error"));
            gap(format!(
                "the driver refused the instrumented shader: {}",
                lines.next().unwrap_or(&log.text).trim()
            ))
        })
    }

    /// Runs one pass, and gives the arena's header.
    pub fn run(&mut self, pass: &Pass) -> Result<Vec<u32>, Obstacle> {
        let program = match self.variant.program.take() {
            Some(program) => program,
            None => self.compile(self.program().source(&self.variant.switches.borrow()))?,
        };
        self.variant.program.replace(Some(Rc::clone(&program)));
        let invocations = self.planned.grid.invocations();
        let printer = self.session.settings.print_from.map(|at| {
            if (0..3).all(|i| at[i] < invocations[i]) {
                linear(invocations, at) as u32 + 1
            } else {
                u32::MAX
            }
        });
        let options = [
            pass.logs_races.into(),
            pass.distrusts_fences.into(),
            pass.focus.map_or(0, |group| group + 1),
            printer.unwrap_or(0),
        ];
        self.reset(&pass.preset);
        self.launch(&program, options)
    }

    pub fn restore(&self) {
        if self.done > 0 {
            self.saved.iter().for_each(|(id, copy)| {
                self.session.resources.live(*id).sanitized().copy_from(copy)
            });
        }
    }

    pub fn reset(&self, preset: &[(usize, Vec<u32>)]) {
        self.restore();
        self.clear(0..self.arena.per_batch.start);
        self.clear(self.arena.focus.clone());
        self.clear(self.arena.prints.clone());
        if self.variant.switches.borrow().iter().any(|on| *on != 0) {
            self.clear(self.arena.sites.start..self.arena.hits.start);
        }
        let bitmaps = self
            .resources
            .iter()
            .zip(&self.arena.shadows)
            .filter(|(_, shadow)| !shadow.init.is_empty());
        let bitmaps = bitmaps.filter_map(|(&id, shadow)| {
            Some((
                shadow.init.start,
                &self.session.resources.live(id).written.as_ref()?.words,
            ))
        });
        let bitmaps = bitmaps.filter(|(_, words)| !words.is_empty());
        for (start, words) in bitmaps.chain(preset.iter().map(|(start, words)| (*start, words))) {
            self.buffer.write(start * 4, bytemuck::cast_slice(words));
        }
    }

    pub fn launch(&mut self, program: &Program, options: [u32; 4]) -> Result<Vec<u32>, Obstacle> {
        let uniforms = [
            &self.uniforms[..],
            &[UniformValue::uints("glassay_pass", &options)],
        ]
        .concat();
        for piece in groups::split(self.planned.grid.groups, self.arena.batch) {
            self.clear(self.arena.per_batch.clone());
            program.bind_block(arena::BLOCK, self.buffer, 0..self.buffer.len());
            self.planned.launch(program, piece, &uniforms, |id| {
                self.session.resources.live(id).sanitized()
            });
            self.session.device.context.barrier(Barriers::all());
        }
        self.done += 1;
        Ok(self.read(0..self.arena.coverage.end)?)
    }

    fn clear(&self, words: Range<usize>) {
        if !words.is_empty() {
            self.buffer.fill(words.start * 4..words.end * 4, 0);
        }
    }

    /// What is now written of a memory, or `None` if all of it is.
    pub fn written(
        &self,
        Shadow {
            init, locations, ..
        }: &Shadow,
    ) -> Result<Option<Written>> {
        self.buffer.inspect(init.start * 4, init.len(), |words| {
            Written::union(&words, *locations)
        })
    }

    pub fn read(&self, words: Range<usize>) -> Result<Vec<u32>> {
        if words.is_empty() {
            Ok(Vec::new())
        } else {
            self.buffer.read(words.start * 4, words.len())
        }
    }
}
