//! One dispatch: bound, judged by GL's rules, given to the device, and its report taken in.

use std::collections::BTreeMap;

use super::aftermath::{self, Aftermath};
use super::cross_check::CrossCheck;
use super::grid::GridChoice;
use super::prepare::PreparedDispatch;
use super::programs::Built;
use super::queue::Queue;
use super::resources::{LastWriter, Resources};
use super::results::Results;
use super::unwritten;
use crate::device::{Checks, Job, Report};
use crate::model::{Code, Extent, Finding, Limits, Place, Result, failed};
use crate::plan::extent::Grid;
use crate::plan::hazards::Use;
use crate::plan::views::{self, Bound};
use crate::plan::{aliasing, bindings, es_units, groups, mismatches, packing, sampled_bindings};

/// Whether the steps after this one should run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Continue,
    /// A dispatch was refused, which makes the later steps meaningless.
    Stop,
}

/// How a session runs each of its dispatches.
pub struct DispatchOptions {
    pub limits: Limits,
    pub checks: Checks,
    /// As piglit runs: see [`crate::model::Rules::lenient`].
    pub lenient: bool,
    pub measures_time: bool,
    pub subgroup_size: u32,
}

pub struct Dispatcher<'a> {
    pub queue: &'a mut Queue,
    pub resources: &'a mut Resources,
    pub results: &'a mut Results,
    pub cross_check: &'a mut CrossCheck,
    pub options: &'a DispatchOptions,
}

impl Dispatcher<'_> {
    /// `place` is that of the step.
    pub fn dispatch(&mut self, prepared: &PreparedDispatch, place: Option<&Place>) -> Result<Flow> {
        let built = &*prepared.built;
        let mut findings = prepared.findings.clone();
        let bound = self.bind(prepared, &mut findings)?;
        let grid = GridChoice {
            queue: self.queue,
            resources: self.resources,
            results: self.results,
            limits: &self.options.limits,
            place,
        }
        .choose(prepared, &bound, &mut findings)?;

        findings.retain(|finding| !built.allows(finding));
        let shared_unit = es_units::shared_unit(&bound, self.queue.workspace.device().driver());
        let is_undefined = shared_unit.is_some() || self.is_undefined(&bound, &grid, &findings);
        findings.extend(shared_unit);
        for finding in findings {
            self.results.report(finding);
        }
        let (Ok(program), false) = (&built.program, is_undefined) else {
            return self.refuse("the application's mistake leaves it undefined");
        };

        self.cross_check
            .before_dispatch(built, self.queue, self.resources, self.results)?;
        self.order_accesses(&bound, &grid, place);
        if grid.groups.contains(&0) {
            return Ok(Flow::Continue);
        }
        unwritten::check_unprobed(&bound, built, self.resources, self.results);
        let indirect = match &prepared.dispatch.extent {
            Extent::Indirect { buffer, offset } => Some((self.resources.id(buffer)?, *offset)),
            _ => None,
        };
        let job = Job {
            program: *program,
            interface: &built.interface,
            uniforms: &prepared.uniforms,
            bound: &bound,
            grid: &grid,
            indirect,
            limits: self.options.limits,
            checks: &self.options.checks,
            written: &self.resources.written,
            measures_time: self.options.measures_time,
            subgroup_size: self.options.subgroup_size,
        };
        let mut report = Report::default();
        let dispatched = self.queue.workspace.dispatch(&job, &mut report);
        let changed = job.changed().map(|bound| bound.resource);
        self.cross_check
            .after_dispatch(&report, changed.map(|id| (id, self.resources.facts(id))));
        self.relate_to_earlier(&bound, &mut report.findings);
        let flow = self.take_in(report, built);
        dispatched?;
        self.queue.workspace.check().and(flow)
    }

    /// Makes each resource that is bound, and works out what its variable sees of it.
    fn bind<'p>(
        &mut self,
        prepared: &'p PreparedDispatch,
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<Bound<'p>>> {
        let workspace = &mut *self.queue.workspace;
        let mut all = Vec::with_capacity(prepared.bindings.len());
        for (index, variable) in prepared.built.interface.variables.iter().enumerate() {
            let is_used = variable.active || variable.named;
            let (Some(binding), true) = (&prepared.bindings[index], is_used) else {
                continue;
            };
            let name = &binding.resource;
            let resource = self.resources.make(name, workspace)?;
            let facts = self.resources.facts(resource);
            let view = views::view(variable, binding, facts, workspace.device().driver())
                .map_err(|error| error.at(&binding.place))?;
            let bound = Bound {
                index,
                variable,
                name,
                resource,
                view,
                holds_raw_bytes: self.resources.made(resource).holds_raw_bytes,
            };
            if variable.named {
                let found = mismatches::find(&bound, facts);
                findings.extend(found.map(|finding| finding.about(name)));
                findings.extend(sampled_bindings::find(&bound, workspace.device().driver()));
            }
            if bound.holds_raw_bytes && bindings::is_needed(variable) {
                findings.extend(packing::unspecified(variable, name));
            }
            all.push(bound);
        }
        findings.extend(aliasing::find(&all));
        Ok(all)
    }

    /// Whether GL would refuse the dispatch, or it could fault a GPU.
    fn is_undefined(&self, bound: &[Bound], grid: &Grid, findings: &[Finding]) -> bool {
        // The device's real limits count here, and not those of `--limits`.
        let limits = self.queue.workspace.device().limits();
        let has_too_many_groups = grid.threads.is_none() && !groups::fit(grid.groups, limits);
        let is_short =
            |bound: &Bound| mismatches::is_short(bound) && bindings::is_needed(bound.variable);
        // A mismatched image often works, so it runs at the user's word.
        let is_mismatch = |finding: &Finding| {
            matches!(
                finding.code,
                Code::FormatMismatch | Code::LayerMismatch | Code::IncompleteTexture
            ) && !self.results.allows(finding.code)
                && !self.options.lenient
        };
        has_too_many_groups || bound.iter().any(is_short) || findings.iter().any(is_mismatch)
    }

    /// Issues the barriers that the dispatch needs, and notes what it may change.
    fn order_accesses(&mut self, bound: &[Bound], grid: &Grid, place: Option<&Place>) {
        let mut uses = Vec::new();
        for bound in bound {
            uses.extend(
                Use::by_shader(bound)
                    .into_iter()
                    .map(|access| (bound.name, access)),
            );
            if !bound.variable.access.changes() {
                continue;
            }
            let may_have_gaps = self.resources.written[bound.resource].is_some();
            let made = self.resources.made_mut(bound.resource);
            made.changed = true;
            made.last_writer = may_have_gaps.then(|| LastWriter {
                grid: grid.clone(),
                declaration: bound.variable.place.clone(),
                step: self.results.step,
            });
        }
        self.queue.before_step(uses, place, self.results);
    }

    /// Gives findings their causes in earlier dispatches, and leaves the same for later ones.
    fn relate_to_earlier(&mut self, bound: &[Bound], findings: &mut [Finding]) {
        for finding in findings.iter_mut() {
            aftermath::explain_by_layout(&self.results.outcome.findings, finding);
        }
        for read in bound
            .iter()
            .filter(|bound| bound.variable.access.observes())
        {
            for finding in findings.iter_mut() {
                self.resources
                    .made(read.resource)
                    .aftermath
                    .explain(read, finding);
            }
        }
        for changed in bound.iter().filter(|bound| bound.variable.access.changes()) {
            self.resources.made_mut(changed.resource).aftermath = Aftermath::of(changed, findings);
        }
    }

    fn take_in(&mut self, report: Report, built: &Built) -> Result<Flow> {
        let results = &mut *self.results;
        for (id, written) in report.written {
            self.resources.written[id] = written;
        }
        for stored in report.stored_texels {
            self.resources.made_mut(stored.image).add_stores(stored);
        }
        let mut lines = BTreeMap::<_, bool>::new();
        for (place, ran) in report.coverage {
            if built.stores().contains(&place) {
                *results.stores.entry(place.clone()).or_default() |= ran;
            }
            *lines.entry((place.file, place.line)).or_default() |= ran;
        }
        for ((file, line), ran) in lines {
            let counts = results.outcome.coverage.entry(file).or_default();
            *counts.entry(line).or_default() += u64::from(ran);
        }
        if let Some(nanoseconds) = report.nanoseconds {
            *results.outcome.gpu_nanoseconds.get_or_insert(0) += nanoseconds;
        }
        for missed in report.not_checked {
            results.not_checked(missed);
        }
        results.print(report.prints);
        if let Some(code) = report.plain_run_withheld
            && !results.outcome.plain_run_withheld
        {
            results.outcome.plain_run_withheld = true;
            results.note(format!(
                "the plain run was withheld, as `{code}` makes it unsafe; outputs are judged from \
                 the sanitized run"
            ));
        }
        for finding in report.findings {
            if !built.allows(&finding) {
                results.report(finding);
            }
        }
        let Some(reason) = report.unverified_barriers else {
            return Ok(Flow::Continue);
        };
        results.not_checked_even_if_allowed(reason);
        self.refuse(
            "an unverified barrier() could hang the GPU; `--no-sanitize` runs it regardless",
        )
    }

    /// Ends the run here. That is a failure of its own, unless a finding already says why.
    fn refuse(&mut self, reason: &str) -> Result<Flow> {
        let Results {
            step, iteration, ..
        } = self.results;
        let turn = iteration.map_or(String::new(), |turn| format!(" in iteration {turn}"));
        let message = format!("{step} was not run{turn}, nor any after it: {reason}");
        if self.options.lenient || !self.results.has_errors() {
            return Err(failed!("{message}"));
        }
        self.results.note(message);
        Ok(Flow::Stop)
    }
}
