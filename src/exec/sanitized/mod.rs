//! The sanitized run of one dispatch, on the resources' second copies.

mod diagnosis;
mod passes;
mod setup;
mod unprobed;

use std::cell::RefCell;
use std::rc::Rc;

use self::diagnosis::Diagnosis;
use self::passes::Passes;
use super::Session;
use super::planned::Planned;
use crate::gpu::{Buffer, Program};
use crate::model::{Barriers, Code, Error, Finding, NotChecked, Result, Store, TracedImage};
use crate::plan::groups::volume;
use crate::sanitize::arena::Arena;
use crate::sanitize::setup::Setup;
use crate::sanitize::{Instrumented, collate, instrument};

/// One way of instrumenting a program.
pub struct Variant {
    instrumented: Instrumented,
    /// The switches that are on. They stay so, as the next dispatch will probably need them too.
    switches: RefCell<Vec<u32>>,
    /// Compiled with those, on demand.
    program: RefCell<Option<Rc<Program>>>,
}

/// Why a dispatch was not sanitized.
enum Obstacle {
    Gap(NotChecked),
    /// Its barriers could not all be verified, so neither run is safe.
    Unverified(NotChecked),
    Error(Error),
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

fn gap(reason: impl Into<String>) -> Obstacle {
    Obstacle::Gap(NotChecked::new("all", reason))
}

impl Session {
    /// Whether the second copies now hold the dispatch's results. If not, the plain shader must run on them.
    pub(super) fn sanitize(&mut self, planned: &Planned) -> Result<bool> {
        let obstacle = match self.try_sanitize(planned) {
            Ok(()) => return Ok(true),
            Err(obstacle) => obstacle,
        };
        self.forget_writes(planned);
        match obstacle {
            Obstacle::Error(error) => Err(error),
            Obstacle::Gap(gap) => {
                self.ledger.not_checked(gap, &self.rules);
                Ok(false)
            }
            Obstacle::Unverified(gap) => {
                self.ledger.not_checked(gap, &Default::default());
                self.refuse("an unverified barrier() could hang the GPU; `--no-sanitize` runs it regardless")
                    .map(|()| true)
            }
        }
    }

    /// What a dispatch wrote is unknown, so nothing may be called unwritten.
    fn forget_writes(&mut self, planned: &Planned) {
        planned
            .bound
            .iter()
            .filter(|bound| bound.variable.access.changes())
            .for_each(|bound| self.resources.live_mut(bound.resource).written = None);
    }

    fn variant(&mut self, planned: &Planned, setup: Setup) -> Result<Rc<Variant>, Obstacle> {
        let built = &planned.prepared.built;
        let [source] = &built.sources[..] else {
            return Err(gap("the program is linked from several sources"));
        };
        let (module, usage) = source.tree.as_ref().map_err(gap)?;
        if let Some(variant) = built.variants.borrow().get(&setup) {
            return Ok(Rc::clone(variant));
        }
        let instrumented =
            instrument(&source.unit, module, usage, &setup)?.map_err(Obstacle::Gap)?;
        let switches = vec![0; instrumented.switch_words()].into();
        let variant = Rc::new(Variant {
            instrumented,
            switches,
            program: RefCell::default(),
        });
        built
            .variants
            .borrow_mut()
            .insert(setup, Rc::clone(&variant));
        Ok(variant)
    }

    fn try_sanitize(&mut self, planned: &Planned) -> Result<(), Obstacle> {
        if volume(planned.grid.groups).saturating_mul(volume(planned.grid.local_size))
            >= u32::MAX.into()
        {
            return Err(gap("the dispatch has 2³² invocations or more"));
        }
        let (setup, resources) = self.setup(planned);
        let variant = self.variant(planned, setup)?;
        let program = &variant.instrumented;
        let locations: Vec<usize> = resources
            .iter()
            .map(|&id| self.resources.live(id).locations())
            .collect();
        let arena = Arena::new(
            program,
            &locations,
            &planned.grid,
            planned.limits.group_count,
        );
        if arena.prints.end > self.arena_capacity() {
            return Err(gap(
                "its shadow does not fit in a storage block of this device",
            ));
        }
        if self
            .arena
            .as_ref()
            .is_none_or(|buffer| buffer.len() < arena.prints.end * 4)
        {
            self.arena = None;
            self.arena = Some(Buffer::new(&self.device.context, arena.prints.end * 4)?);
        }
        let mut gaps = [
            program.gaps.clone(),
            self.sampling_gaps(planned, program, &resources),
        ]
        .concat();
        let mut passes = Passes::new(self, planned, &variant, &arena, &resources)?;
        let mut diagnosis = Diagnosis::of(&mut passes).inspect_err(|_| passes.restore())?;
        if let Some(obstacle) = diagnosis.obstacle.take() {
            passes.restore();
            // A race that steers the barriers is the usual cause.
            diagnosis
                .findings
                .retain(|finding| finding.code == Code::Race);
            self.report_all(planned, diagnosis.findings);
            return Err(obstacle);
        }
        self.device.context.barrier(Barriers::all());
        gaps.extend(diagnosis.gaps.iter().cloned());
        gaps.into_iter()
            .for_each(|gap| self.ledger.not_checked(gap, &self.rules));
        self.absorb(planned, program, &resources, diagnosis);
        Ok(())
    }

    fn absorb(
        &mut self,
        planned: &Planned,
        program: &Instrumented,
        resources: &[usize],
        diagnosis: Diagnosis,
    ) {
        let Diagnosis {
            findings,
            prints,
            coverage,
            written,
            traces,
            derailed,
            ..
        } = diagnosis;
        for ((&id, written), trace) in resources.iter().zip(written).zip(traces) {
            let live = self.resources.live_mut(id);
            if let Some(written) = written {
                live.written = written;
            }
            trace.into_iter().for_each(|trace| {
                merge_trace(
                    live.traced.get_or_insert_default(),
                    &trace,
                    program,
                    planned,
                )
            });
        }
        if derailed {
            self.forget_writes(planned);
        }
        let outcome = &mut self.ledger.outcome;
        for (bit, line) in program.lines.iter().enumerate() {
            *outcome
                .coverage
                .entry(line.file.clone())
                .or_default()
                .entry(line.line)
                .or_default() += u64::from(coverage[bit / 32] >> (bit % 32) & 1);
        }
        self.ledger.print(prints);
        self.report_all(planned, findings);
    }

    fn report_all(&mut self, planned: &Planned, findings: Vec<Finding>) {
        let findings = collate(findings);
        if let Some(Finding { code, .. }) = findings
            .iter()
            .find(|finding| finding.code.makes_plain_run_unsafe())
        {
            self.withhold(*code);
        }
        findings
            .into_iter()
            .filter(|finding| !planned.prepared.built.allows(finding))
            .for_each(|finding| self.report(finding));
    }

    fn withhold(&mut self, code: Code) {
        if !std::mem::replace(&mut self.ledger.outcome.plain_run_withheld, true) {
            self.ledger.note(format!(
                "the plain run was withheld, as `{code}` makes it unsafe; outputs are judged from the sanitized run"
            ));
        }
    }
}

/// Takes over the texels that this dispatch stored.
fn merge_trace(kept: &mut TracedImage, fresh: &[u32], program: &Instrumented, planned: &Planned) {
    let (first, grid) = (kept.stores.len() as u32, &planned.grid);
    kept.stores
        .extend(program.stores.iter().map(|(place, scalar)| Store {
            place: place.clone(),
            scalar: *scalar,
            local_size: grid.local_size,
            threads: grid.invocations(),
        }));
    kept.texels.resize(fresh.len(), 0);
    for (kept, fresh) in kept
        .texels
        .chunks_exact_mut(TracedImage::WORDS)
        .zip(fresh.chunks_exact(TracedImage::WORDS))
        .filter(|(_, fresh)| fresh[1] != 0)
    {
        kept.copy_from_slice(fresh);
        kept[1] += first;
    }
}
