//! Sanitizes one job: instruments its program, has it diagnosed, and fills in the report.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::diagnosis::{self, Diagnosis};
use super::obstacle::Obstacle;
use super::passes::{Passes, Surroundings};
use super::sampling;
use super::setup;
use super::variant::Variant;
use crate::device::gl::compiler::Compiler;
use crate::device::gl::resources::Resources;
use crate::device::job::Job;
use crate::device::report::{Report, StoredTexels};
use crate::device::shadowed::Shadowed;
use crate::glsl::Program;
use crate::gpu::{Buffer, Context};
use crate::model::{Barriers, Code, NotChecked, Result, Store};
use crate::plan::groups::volume;
use crate::sanitize::arena::Arena;
use crate::sanitize::setup::Setup;
use crate::sanitize::{DispatchInfo, Found, Instrumented, Shader, collate, instrument};

/// How the sanitized run ended.
pub enum Sanitized {
    /// The sanitized copies of the resources hold the dispatch's results.
    Ran,
    /// It could not be checked, and the copies are as they were.
    Skipped,
    /// It must not be run in any form.
    Refused,
}

/// How the passes with one variant ended.
enum Verdict {
    Reported,
    MustFollowInfinities,
}

/// What is kept from one dispatch of a case to the next.
pub struct Sanitizer {
    context: Context,
    compiler: Rc<Compiler>,
    /// By the program's id, and the way that it was instrumented.
    variants: HashMap<(usize, Setup), Variant>,
    /// The programs that have been seen to store an infinity.
    store_infinities: HashSet<usize>,
    /// The storage of the arena. It only grows.
    buffer: Option<Buffer>,
}

impl Sanitizer {
    pub fn new(context: &Context, compiler: &Rc<Compiler>) -> Self {
        Self {
            context: context.clone(),
            compiler: Rc::clone(compiler),
            variants: HashMap::new(),
            store_infinities: HashSet::new(),
            buffer: None,
        }
    }

    pub fn run(
        &mut self,
        job: &Job,
        glsl: &Program,
        resources: &Resources,
        report: &mut Report,
    ) -> Result<Sanitized> {
        let Err(obstacle) = self.try_run(job, glsl, resources, report) else {
            return Ok(Sanitized::Ran);
        };
        forget_writes(job, report);
        match obstacle {
            Obstacle::Error(error) => Err(error),
            Obstacle::NotChecked(reason) => {
                report.not_checked.push(reason);
                Ok(Sanitized::Skipped)
            }
            Obstacle::Unverified(reason) => {
                report.unverified_barriers = Some(reason);
                Ok(Sanitized::Refused)
            }
        }
    }

    fn try_run(
        &mut self,
        job: &Job,
        glsl: &Program,
        resources: &Resources,
        report: &mut Report,
    ) -> Result<(), Obstacle> {
        // The shader numbers invocations in one word.
        let invocations = volume(job.grid.groups).saturating_mul(volume(job.grid.local_size));
        if invocations >= u32::MAX.into() {
            return Err(Obstacle::not_checked(
                "the dispatch has 2³² invocations or more",
            ));
        }
        let (mut setup, shadowed) = setup::choose(&self.context, job, resources, report);
        let shader = shader_of(glsl)?;
        loop {
            setup.follows_infinities = self.store_infinities.contains(&job.program.0)
                && !setup.silenced.contains(&Code::InfiniteStore);
            match self.diagnose(job, shader, resources, setup.clone(), &shadowed, report) {
                Ok(Verdict::Reported) => return Ok(()),
                Ok(Verdict::MustFollowInfinities) => {
                    _ = self.store_infinities.insert(job.program.0)
                }
                // The other checks need not be lost with this one.
                Err(Obstacle::NotChecked(missed)) if setup.follows_infinities => {
                    report
                        .not_checked
                        .push(NotChecked::new(Code::InfiniteStore, missed.reason));
                    setup.silenced.push(Code::InfiniteStore);
                }
                Err(obstacle) => return Err(obstacle),
            }
        }
    }

    /// Runs all the passes with one variant of the program.
    fn diagnose(
        &mut self,
        job: &Job,
        shader: Shader,
        resources: &Resources,
        setup: Setup,
        shadowed: &[Shadowed],
        report: &mut Report,
    ) -> Result<Verdict, Obstacle> {
        let variant = match self.variants.entry((job.program.0, setup)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let instrumented = instrument(shader, &new.key().1)?;
                new.insert(Variant::new(instrumented.map_err(Obstacle::NotChecked)?))
            }
        };
        let program = &variant.instrumented;
        let locations: Vec<usize> = shadowed.iter().map(|memory| memory.locations).collect();
        let arena = Arena::new(program, &locations, job.grid, job.limits.group_count);
        let surroundings = Surroundings {
            context: &self.context,
            compiler: &self.compiler,
            job,
            shader,
            resources,
            shadowed,
            program,
            arena: &arena,
            buffer: arena_buffer(&self.context, &mut self.buffer, arena.words())?,
        };

        let mut passes = Passes::new(surroundings, &mut variant.compiled)?;
        let mut diagnosis = diagnosis::diagnose(&mut passes).inspect_err(|_| passes.restore())?;
        if diagnosis.obstacle.is_some() || diagnosis.must_follow_infinities {
            passes.restore();
        }
        self.context.barrier(Barriers::all());

        if diagnosis.must_follow_infinities {
            return Ok(Verdict::MustFollowInfinities);
        }

        let unseen = sampling::unseen_reads(job, program);
        let known_beforehand = program.not_checked.iter().cloned().chain(unseen);
        diagnosis.not_checked.splice(0..0, known_beforehand);
        diagnosis.stores = stores(job, program);
        fill_report(job, &surroundings.dispatch_info(), diagnosis, report)?;
        Ok(Verdict::Reported)
    }
}

fn shader_of(glsl: &Program) -> Result<Shader<'_>, Obstacle> {
    let (module, usage) = glsl.tree.as_ref().map_err(Obstacle::not_checked)?;
    let unit = glsl.unit();
    Ok(Shader {
        unit,
        module,
        usage,
    })
}

/// The kept buffer, or a new one if that has fewer than `words`.
fn arena_buffer<'a>(
    context: &Context,
    kept: &'a mut Option<Buffer>,
    words: usize,
) -> Result<&'a Buffer, Obstacle> {
    if words > setup::arena_capacity(context) {
        let reason = "its shadow does not fit in a storage block of this device";
        return Err(Obstacle::not_checked(reason));
    }
    // A buffer that is too small is freed here, before the next is made.
    let buffer = match kept.take().filter(|buffer| buffer.len() >= words * 4) {
        Some(buffer) => buffer,
        None => Buffer::new(context, words * 4)?,
    };
    Ok(kept.insert(buffer))
}

fn stores(job: &Job, program: &Instrumented) -> Vec<Store> {
    let stores = program.stores.iter().map(|(place, scalar)| Store {
        place: place.clone(),
        scalar: *scalar,
        local_size: job.grid.local_size,
        threads: job.grid.invocations(),
    });
    stores.collect()
}

fn fill_report(
    job: &Job,
    dispatch: &DispatchInfo,
    mut diagnosis: Diagnosis,
    report: &mut Report,
) -> Result<(), Obstacle> {
    if let Some(obstacle) = diagnosis.obstacle {
        // Only races can be trusted, and one that steers the barriers is the usual cause.
        diagnosis
            .found
            .retain(|found| found.finding.code == Code::Race);
        add_findings(dispatch, diagnosis.found, report);
        return Err(obstacle);
    }
    report.not_checked.extend(diagnosis.not_checked);
    report.prints = diagnosis.prints;
    report.coverage = diagnosis.coverage;
    report.written = diagnosis.written;
    for (image, texels) in diagnosis.stored_texels {
        let stores = diagnosis.stores.clone();
        report.stored_texels.push(StoredTexels {
            image,
            texels,
            stores,
        });
    }
    if diagnosis.is_incomplete {
        forget_writes(job, report);
    }
    add_findings(dispatch, diagnosis.found, report);
    Ok(())
}

fn add_findings(dispatch: &DispatchInfo, found: Vec<Found>, report: &mut Report) {
    let unsafe_to_run = found.iter().filter(|found| found.makes_plain_run_unsafe);
    let first = unsafe_to_run.min_by_key(|found| &found.finding.place);
    report.plain_run_withheld = first.map(|found| found.finding.code);
    report.findings = collate(dispatch, found);
}

/// What the dispatch wrote is unknown, so nothing that it could write may be called unwritten.
fn forget_writes(job: &Job, report: &mut Report) {
    report.written = job.changed().map(|bound| (bound.resource, None)).collect();
}
