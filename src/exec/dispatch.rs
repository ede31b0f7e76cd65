//! One dispatch: checked, then sanitized, then run plain.

use std::rc::Rc;
use std::sync::Arc;

use super::Session;
use super::build::{self, Built};
use super::planned::{Planned, Prepared};
use crate::glsl::log;
use crate::gpu::{Launch, Program, Timer};
use crate::model::{
    Barriers, Binding, Code, Dispatch, Error, Extent, Finding, Interface, Level, Limits, Place,
    Result, Shader, failed,
};
use crate::plan::hazards::Use;
use crate::plan::views::{self, Bound};
use crate::plan::{bindings, groups, mismatches, uniforms};

impl Session {
    /// `axes` is that of the dispatch, where it does not follow from the shader.
    pub(super) fn build(&mut self, shader: &Arc<Shader>, axes: Option<usize>) -> Result<Rc<Built>> {
        let key = (Arc::clone(shader), axes.filter(|_| shader.auto_local_size));
        if let Some(built) = self.programs.get(&key) {
            return Ok(Rc::clone(built));
        }
        let sources = build::analyse(
            self.device
                .preprocess_noting(shader, &mut self.resources.inputs)?,
        )?;
        let built = Rc::new(build::build(&self.device, shader, sources, |declared| {
            axes.unwrap_or_else(|| build::natural_axes(declared))
        })?);
        self.programs.insert(key, Rc::clone(&built));
        Ok(built)
    }

    pub(super) fn prepare(&mut self, dispatch: &Dispatch) -> Result<Prepared> {
        let axes = match &dispatch.extent {
            Extent::Threads(size) | Extent::Groups(size) => Some(groups::axes(*size)),
            Extent::Over(name) => self.resources.stated_axes(name)?,
            Extent::Inferred | Extent::Indirect { .. } => None,
        };
        let built = self.build(&dispatch.shader, axes)?;
        let interface = &built.interface;
        // NVIDIA's compiler lets Vulkan's qualifiers pass, so they first show as a name that nothing matches.
        let explained = |error: Error| {
            error.with_help(
                built
                    .sources
                    .iter()
                    .find_map(|source| log::hint(&source.unit)),
            )
        };
        let bindings = bindings::choose(
            interface,
            dispatch,
            &self.resources.names(),
            self.rules.lenient,
        )
        .map_err(explained)?;
        let uniforms =
            uniforms::values(interface, dispatch, self.rules.lenient).map_err(explained)?;
        for (variable, binding) in interface.variables.iter().zip(&bindings) {
            binding
                .iter()
                .try_for_each(|binding| self.resources.learn(variable, binding))?;
        }
        let mut findings = match &built.program {
            Ok(_) => groups::check_program(interface, &self.limits()),
            Err(findings) => findings.clone(),
        };
        findings.extend(uniforms::unset(interface, dispatch));
        Ok(Prepared {
            uniforms,
            bindings,
            findings,
            built,
        })
    }

    pub(super) fn limits(&self) -> Limits {
        self.device.context.limits().within(self.settings.limits)
    }

    pub(super) fn dispatch(
        &mut self,
        dispatch: &Dispatch,
        prepared: &Prepared,
        place: Option<&Place>,
    ) -> Result<()> {
        let built = &*prepared.built;
        let mut findings = prepared.findings.clone();
        let bound = self.bind(&built.interface, &prepared.bindings, &mut findings)?;
        let grid = self.grid(dispatch, &built.interface, &bound, &mut findings, place)?;
        let too_many = groups::check_count(grid.groups, self.device.context.limits(), "", None)
            .is_some()
            && grid.threads.is_none();
        let impossible = too_many
            || bound
                .iter()
                .any(|bound| mismatches::is_short(bound) && bindings::is_needed(bound.variable));
        // A mismatched image is undefined enough to fault a GPU, so it runs only at the user's word.
        let undefined = |finding: &Finding| {
            let accepted = self.rules.allow.contains(&finding.code)
                || built.allows(finding)
                || self.rules.lenient;
            matches!(finding.code, Code::FormatMismatch | Code::LayerMismatch) && !accepted
        };
        let runs = built
            .program
            .as_ref()
            .ok()
            .filter(|_| !impossible && !findings.iter().any(undefined));
        findings
            .into_iter()
            .filter(|finding| !built.allows(finding))
            .for_each(|finding| self.report(finding));
        let Some(program) = runs else {
            return self.refuse("the application's mistake leaves it undefined");
        };
        let uses = bound.iter().flat_map(|bound| {
            Use::by_shader(bound)
                .into_iter()
                .map(|access| (Some(bound.name), access))
        });
        self.order(uses.collect(), place);
        let planned = Planned {
            prepared,
            bound,
            grid,
            limits: self.limits(),
        };
        for bound in planned
            .bound
            .iter()
            .filter(|bound| bound.variable.access.changes())
        {
            let live = self.resources.live_mut(bound.resource);
            live.changed = true;
            if live.written.is_some() {
                live.last_writer = Some((
                    planned.grid.clone(),
                    bound.variable.place.clone(),
                    self.ledger.step,
                ));
            }
        }
        if planned.grid.groups.contains(&0) {
            return Ok(());
        }
        if self.resources.sanitize {
            self.check_unprobed(&planned);
            if !self.sanitize(&planned)? {
                self.run_plain(program, &planned, &dispatch.extent, true)?;
                self.device.context.barrier(Barriers::all());
            }
        }
        if self.ledger.outcome.plain_run_withheld || self.stopped {
            return Ok(());
        }
        self.run_plain(program, &planned, &dispatch.extent, false)
    }

    /// Ends the run here. It fails unless a finding already says why.
    pub(super) fn refuse(&mut self, reason: &str) -> Result<()> {
        self.stopped = true;
        let message = format!(
            "step {} was not run, nor any after it: {reason}",
            self.ledger.step
        );
        if self.rules.lenient
            || self
                .ledger
                .outcome
                .findings
                .iter()
                .all(|finding| finding.level != Level::Error)
        {
            return Err(failed!("{message}"));
        }
        self.ledger.note(message);
        Ok(())
    }

    fn bind<'a>(
        &mut self,
        interface: &'a Interface,
        chosen: &'a [Option<Binding>],
        findings: &mut Vec<Finding>,
    ) -> Result<Vec<Bound<'a>>> {
        let mut all = Vec::with_capacity(chosen.len());
        for (index, (variable, binding)) in interface.variables.iter().zip(chosen).enumerate() {
            let Some(binding) = binding
                .as_ref()
                .filter(|_| variable.active || variable.named)
            else {
                continue;
            };
            let resource = self.resources.make(&binding.resource)?;
            let facts = &self.resources.live(resource).facts;
            let view = views::view(variable, binding, facts, self.device.driver())
                .map_err(|error| error.at(&binding.place))?;
            let bound = Bound {
                index,
                variable,
                name: &binding.resource,
                resource,
                view,
            };
            if variable.named {
                findings.extend(mismatches::find(&bound, facts));
            }
            all.push(bound);
        }
        Ok(all)
    }

    /// `on_twins` keeps the second copies up to date where the sanitizer could not run.
    fn run_plain(
        &mut self,
        program: &Program,
        planned: &Planned,
        extent: &Extent,
        on_twins: bool,
    ) -> Result<()> {
        let Planned { grid, limits, .. } = planned;
        let fits =
            grid.threads.is_none() || (0..3).all(|i| grid.groups[i] <= limits.group_count[i]);
        let split = if fits {
            None
        } else {
            Some(
                planned
                    .prepared
                    .built
                    .split_program(&self.device, grid.local_size)?,
            )
        };
        let object = |id| {
            if on_twins {
                self.resources.live(id).sanitized()
            } else {
                &self.resources.live(id).plain
            }
        };
        let arguments = match extent {
            Extent::Indirect { buffer, offset } => object(self.resources.id(buffer)?)
                .buffer()
                .map(|buffer| Launch::Indirect(buffer, *offset)),
            _ => None,
        };
        let work = || match &split {
            Some(split) => groups::split(grid.groups, limits.group_count)
                .for_each(|piece| planned.launch(split, piece, &[], object)),
            None => {
                planned.select(program, std::iter::empty(), object);
                program.launch(arguments.unwrap_or(Launch::Groups(grid.groups, grid.local_size)));
            }
        };
        if self.settings.measure_time && !on_twins {
            *self.ledger.outcome.gpu_nanoseconds.get_or_insert(0) +=
                Timer::new(&self.device.context)?.time(work)?;
        } else {
            work();
        }
        self.device.context.check()
    }
}
