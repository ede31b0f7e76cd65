//! Sanitizes one job: instruments its program, has it diagnosed, and fills in the report.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use super::diagnosis::{self, Diagnosis};
use super::obstacle::Obstacle;
use super::passes::{Passes, Surroundings};
use super::rehearsals::Rehearsals;
use super::sampling;
use super::setup;
use super::variant::Variant;
use crate::device::gl::compiler::Compiler;
use crate::device::gl::resources::{Copies, Resources, Run};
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
    /// By the program's id.
    known: HashMap<usize, Known>,
    /// The storage of the arena. It only grows.
    buffer: Option<Buffer>,
}

/// What earlier dispatches have shown of one program.
struct Known {
    /// Its shared variables that need no shadow.
    proved_shared: Vec<String>,
    stores_infinities: bool,
    /// Whether the reference executor is still to look for its races before the driver does.
    may_race_early: bool,
    /// Whether trials have failed to verify its barriers, as their number differs between runs.
    defeats_trials: bool,
}

/// One try at a dispatch.
struct Attempt<'a> {
    setup: Setup,
    shadowed: &'a [Shadowed<'a>],
    /// What the reference executor found in place of the driver.
    rehearsed: &'a [Found],
    trusts_barriers: bool,
}

impl Sanitizer {
    pub fn new(context: &Context, compiler: &Rc<Compiler>) -> Self {
        Self {
            context: context.clone(),
            compiler: Rc::clone(compiler),
            variants: HashMap::new(),
            known: HashMap::new(),
            buffer: None,
        }
    }

    pub fn run(
        &mut self,
        job: &Job,
        glsl: &Rc<Program>,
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
        glsl: &Rc<Program>,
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
        let (shader, id) = (shader_of(glsl)?, job.program.0);
        let inputs = &Copies {
            resources,
            run: Run::Sanitized,
        };
        let rehearsals = Rehearsals {
            job,
            glsl,
            shader,
            inputs,
        };
        let mut known = self.known.remove(&id).unwrap_or_else(|| Known {
            proved_shared: rehearsals.proved_shared(),
            stores_infinities: false,
            may_race_early: true,
            defeats_trials: false,
        });
        setup.unwatched_shared.clone_from(&known.proved_shared);
        let mut rehearsed = Vec::new();
        if known.may_race_early {
            self.context.barrier(Barriers::all());
            let program = &variant(&mut self.variants, job, shader, setup.clone())?.instrumented;
            rehearsed = rehearsals.early_races(program, &shadowed, &mut setup);
            known.may_race_early = !rehearsed.is_empty();
        }
        let mut trusts_barriers =
            self.context.runs_on_cpu() || (known.defeats_trials && rehearsals.clears_barriers());
        let ended = loop {
            setup.follows_infinities =
                known.stores_infinities && !setup.silenced.contains(&Code::InfiniteStore);
            let attempt = Attempt {
                setup: setup.clone(),
                shadowed: &shadowed,
                rehearsed: &rehearsed,
                trusts_barriers,
            };
            match self.diagnose(&rehearsals, resources, attempt, report) {
                Ok(Verdict::Reported) => break Ok(()),
                Ok(Verdict::MustFollowInfinities) => known.stores_infinities = true,
                // The other checks need not be lost with this one.
                Err(Obstacle::NotChecked(missed)) if setup.follows_infinities => {
                    report
                        .not_checked
                        .push(NotChecked::new(Code::InfiniteStore, missed.reason));
                    setup.silenced.push(Code::InfiniteStore);
                }
                Err(Obstacle::Unverified(_))
                    if !trusts_barriers
                        && report.findings.is_empty()
                        && rehearsals.clears_barriers() =>
                {
                    (known.defeats_trials, trusts_barriers) = (true, true);
                }
                Err(obstacle) => break Err(obstacle),
            }
        };
        self.known.insert(id, known);
        ended
    }

    /// Runs all the passes with one variant of the program.
    fn diagnose(
        &mut self,
        rehearsals: &Rehearsals,
        resources: &Resources,
        attempt: Attempt,
        report: &mut Report,
    ) -> Result<Verdict, Obstacle> {
        let Attempt {
            setup,
            shadowed,
            rehearsed,
            trusts_barriers,
        } = attempt;
        let Rehearsals { job, shader, .. } = *rehearsals;
        let variant = variant(&mut self.variants, job, shader, setup)?;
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
            rehearsals,
            trusts_barriers,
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
        diagnosis.found.extend_from_slice(rehearsed);
        fill_report(job, &surroundings.dispatch_info(), diagnosis, report)?;
        Ok(Verdict::Reported)
    }
}

/// Instruments the program, unless that has been done for this setup.
fn variant<'a>(
    variants: &'a mut HashMap<(usize, Setup), Variant>,
    job: &Job,
    shader: Shader,
    setup: Setup,
) -> Result<&'a mut Variant, Obstacle> {
    Ok(match variants.entry((job.program.0, setup)) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => {
            let instrumented = instrument(shader, &new.key().1)?;
            new.insert(Variant::new(instrumented.map_err(Obstacle::NotChecked)?))
        }
    })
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
