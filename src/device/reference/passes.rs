//! Runs one job's code over its resources, as often as that takes.
//!
//! A correct shader needs one pass. Another is made if groups that ran side by side met, to follow
//! a NaN or an infinity to its origin, and to log a race. Each starts from the same contents.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;

use super::lower::{Binding, Conditions};
use super::machine::code::Code;
use super::machine::group::{Logging, Surroundings};
use super::machine::memory::{Shadow, Words};
use super::machine::schedule;
use super::machine::seen::Seen;
use super::observers::MOST_GROUPS;
use super::resources::Resources;
use crate::device::job::Job;
use crate::device::shadowed::{self, Shadowed};
use crate::model::{Filter, ImageKind, Result, Role, unsupported};
use crate::plan::groups::volume;
use crate::plan::views::{Bound, View};
use crate::sanitize::setup::Memory;

/// Fewer instructions than this, over all invocations, are not worth a second thread.
const SMALL_WORK: u64 = 1 << 16;

/// What one pass left, apart from the contents of the resources.
pub struct Pass {
    pub seen: Seen,
    /// By memory.
    pub shadows: Vec<Shadow>,
}

pub struct Passes<'a> {
    pub job: &'a Job<'a>,
    pub conditions: Conditions,
    pub shadowed: Vec<Shadowed<'a>>,
    /// If there are any, no other group is run.
    pub only_groups: Option<Vec<usize>>,
    resources: &'a Resources,
    pub uniforms: Words,
    /// What the resources that the job can change held before it.
    before: OnceCell<Vec<(&'a Words, Vec<u32>)>>,
    has_run: Cell<bool>,
}

impl<'a> Passes<'a> {
    pub fn new(
        job: &'a Job<'a>,
        resources: &'a Resources,
        uniforms: Words,
        is_checked: bool,
    ) -> Result<Self> {
        let groups = volume(job.grid.groups);
        let invocations = groups.saturating_mul(volume(job.grid.local_size));
        if groups >= MOST_GROUPS || invocations >= u32::MAX.into() {
            return Err(unsupported!(
                "the reference executor does not support 2³² invocations or 2²⁷ groups in a \
                 dispatch"
            ));
        }
        let (mut setup, shadowed) =
            shadowed::describe(job, |id| resources.get(id).facts.locations());
        // No proof is relied on to leave a resource unwatched, so that this executor can test them.
        let is_watched = groups > 1 || (is_checked && setup.looks_for_races());
        for memory in &mut setup.memories {
            memory.tracks_races = is_watched;
            memory.tracks_init &= is_checked;
            memory.traced &= is_checked;
        }
        setup.coverage &= is_checked;
        let mut bindings = vec![None; setup.slots.len()];
        for bound in job.bound {
            bindings[bound.index] = binding(job, bound);
        }
        let subgroup_size = job.subgroup_size as usize;
        let conditions = Conditions {
            setup,
            bindings,
            subgroup_size,
            is_checked,
            guards_loops: is_checked,
            keeps_writers: false,
            is_marked: false,
        };
        let (only_groups, before, has_run) = Default::default();
        Ok(Self {
            job,
            conditions,
            shadowed,
            only_groups,
            resources,
            uniforms,
            before,
            has_run,
        })
    }

    pub fn reports_races(&self) -> bool {
        self.conditions.is_checked && self.conditions.setup.looks_for_races()
    }

    /// A pass whose outcome is that of running the groups in turn.
    pub fn run(&self, code: &Code) -> Pass {
        let invocations = volume(self.job.grid.invocations());
        let is_small =
            invocations * (code.instructions.len() as u64) < SMALL_WORK && code.loops.is_empty();
        let is_alone = volume(self.job.grid.groups) == 1 || self.only_groups.is_some();
        if !(is_small || is_alone || code.needs_one_thread || self.has_unwatched_change()) {
            let (seen, shadows) = self.with_surroundings(code, None, true, |around| {
                schedule::side_by_side(code, around)
            });
            if let Some(seen) = seen {
                return Pass { seen, shadows };
            }
        }
        self.run_in_turn(code, None)
    }

    pub fn run_in_turn(&self, code: &Code, logging: Option<&Logging>) -> Pass {
        let (seen, shadows) =
            self.with_surroundings(code, logging, false, |around| match &self.only_groups {
                Some(groups) => schedule::in_turn(code, around, groups.iter().copied(), &mut ()),
                None => {
                    let groups = code.group_order.of(volume(around.grid.groups) as usize);
                    schedule::in_turn(code, around, groups, &mut ())
                }
            });
        Pass { seen, shadows }
    }

    /// Whether a uniform block reads what the job changes. No shadow would tell of that.
    pub fn has_unwatched_change(&self) -> bool {
        let mut blocks = self
            .job
            .bound
            .iter()
            .filter(|it| matches!(it.variable.role, Role::Uniform(_)));
        blocks.any(|block| {
            self.job
                .changed()
                .any(|changed| changed.resource == block.resource)
        })
    }

    fn with_surroundings<T>(
        &self,
        code: &Code,
        logging: Option<&Logging>,
        is_parallel: bool,
        run: impl FnOnce(&Surroundings) -> T,
    ) -> (T, Vec<Shadow>) {
        self.restore(code);
        let (job, setup, nothing) = (self.job, &self.conditions.setup, Words::default());
        let mut slots = vec![&nothing; setup.slots.len()];
        for bound in job.bound {
            slots[bound.index] = &self.resources.get(bound.resource).words;
        }
        let shadow = |(memory, of): (&Memory, &Shadowed)| {
            let keeps_writers = self.conditions.keeps_writers;
            let tracks_races =
                memory.tracks_races && (is_parallel || keeps_writers || self.reports_races());
            let memory = Memory {
                tracks_races,
                ..*memory
            };
            let has_writers = keeps_writers && memory.access.changes();
            Shadow {
                writers: Words::filled(usize::from(has_writers) * of.locations, 0),
                ..Shadow::new(&memory, of.locations, job.written[of.resource].as_ref())
            }
        };
        let shadows: Vec<Shadow> = setup
            .memories
            .iter()
            .zip(&self.shadowed)
            .map(shadow)
            .collect();
        let result = run(&Surroundings {
            grid: job.grid,
            uniforms: &self.uniforms,
            slots: &slots,
            shadows: &shadows,
            subgroup_size: self.conditions.subgroup_size,
            loop_budget: setup.loop_budget,
            print_from: job.checks.print_from,
            is_parallel,
            keeps_suspects: self.reports_races() && logging.is_none(),
            logging,
        });
        (result, shadows)
    }

    /// Before the first pass, keeps what later ones must start from. Nothing need be kept if each
    /// pass is sure to make the same stores: none reads what is changed, and none can be cut short.
    fn restore(&self, code: &Code) {
        let before = self.before.get_or_init(|| {
            let changed: BTreeSet<_> = self.job.changed().map(|bound| bound.resource).collect();
            let is_read = |bound: &Bound| {
                bound.variable.access.observes() && changed.contains(&bound.resource)
            };
            let may_differ = !code.loops.is_empty() || self.job.bound.iter().any(is_read);
            let words = changed
                .iter()
                .filter(|_| may_differ)
                .map(|id| &self.resources.get(*id).words);
            words.map(|words| (words, words.to_vec())).collect()
        });
        if self.has_run.replace(true) {
            before
                .iter()
                .for_each(|(words, kept)| words.write_bytes(0, bytemuck::cast_slice(kept)));
        }
    }
}

/// `None` for a texture that is incomplete.
fn binding(job: &Job, bound: &Bound) -> Option<Binding> {
    let mut blank_levels = 0;
    if let View::Image {
        shape,
        seen,
        sampling,
        ..
    } = &bound.view
    {
        let (minify, magnify) = sampling.filters(seen.shape.levels);
        let is_nearest = matches!(minify, Filter::Nearest | Filter::NearestMipmapNearest);
        if seen.shape.format.is_integer()
            && seen.shape.kind != ImageKind::Buffer
            && !(is_nearest && magnify == Filter::Nearest)
        {
            return None;
        }
        if let (Some(written), Role::Sampler { .. }) =
            (&job.written[bound.resource], &bound.variable.role)
        {
            let is_blank = |level: &u32| written.count(seen.level_span(shape, *level)) == 0;
            blank_levels = (0..seen.shape.levels)
                .filter(is_blank)
                .map(|level| 1 << level)
                .sum();
        }
    }
    Some(Binding {
        view: bound.view.clone(),
        blank_levels,
    })
}
