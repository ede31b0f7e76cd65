//! One dispatch: checked, then sanitized, then run plain.

use std::rc::Rc;
use std::sync::Arc;

use super::Session;
use super::build::{self, Built};
use super::object::Object;
use crate::glsl::unit::{FIRST_GROUP, GROUP_COUNT};
use crate::gpu::{Launch, Program, Timer, UniformValue};
use crate::model::words::{thousands, tuple};
use crate::model::{
    Barriers, Binding, Code, Dispatch, Extent, Finding, Interface, Limits, Place, Region, Result, Shader, bounds,
    invalid,
};
use crate::plan::extent::{self, Grid};
use crate::plan::hazards::Use;
use crate::plan::views::{self, Bound, Facts};
use crate::plan::{bindings, groups, uniforms};

/// What stays the same however often a step is repeated.
pub struct Prepared {
    pub built: Rc<Built>,
    bindings: Vec<Option<Binding>>,
    pub uniforms: Vec<UniformValue>,
    findings: Vec<Finding>,
}

/// A dispatch with everything decided.
pub struct Planned<'a> {
    pub prepared: &'a Prepared,
    pub bound: Vec<Bound<'a>>,
    pub grid: Grid,
    pub limits: Limits,
}

impl Planned<'_> {
    /// Runs one box of groups, with each resource's object chosen by `object`.
    pub fn launch<'o>(
        &self,
        program: &Program,
        piece: Region,
        more: &[UniformValue],
        object: impl Fn(usize) -> &'o Object,
    ) {
        let shift =
            [UniformValue::uints(FIRST_GROUP, &piece.start), UniformValue::uints(GROUP_COUNT, &self.grid.groups)];
        self.select(program, shift.iter().chain(more), object);
        program.launch(Launch::Groups(piece.size, self.grid.local_size));
    }

    fn select<'v, 'o>(
        &'v self,
        program: &Program,
        more: impl Iterator<Item = &'v UniformValue>,
        object: impl Fn(usize) -> &'o Object,
    ) {
        program.select(self.prepared.uniforms.iter().chain(more));
        let variables = self.prepared.built.interface.variables.iter().zip(&self.prepared.bindings);
        variables.filter(|(_, binding)| binding.is_none()).for_each(|(variable, _)| program.unbind(&variable.name));
        self.bound.iter().for_each(|bound| object(bound.resource).bind(program, bound));
    }
}

impl Session {
    /// `axes` is that of the dispatch, where it does not follow from the shader.
    pub(super) fn build(&mut self, shader: &Arc<Shader>, axes: Option<usize>) -> Result<Rc<Built>> {
        let key = (Arc::clone(shader), axes.filter(|_| shader.auto_local_size));
        if let Some(built) = self.programs.get(&key) {
            return Ok(Rc::clone(built));
        }
        let sources = build::analyse(self.device.preprocess_noting(shader, &mut self.resources.inputs)?)?;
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
        let bindings = bindings::choose(interface, dispatch, &self.resources.names(), self.rules.lenient)?;
        for (variable, binding) in interface.variables.iter().zip(&bindings) {
            binding.iter().try_for_each(|binding| self.resources.learn(variable, binding))?;
        }
        let mut findings = match &built.program {
            Ok(_) => groups::check_program(interface, &self.limits()),
            Err(findings) => findings.clone(),
        };
        findings.extend(uniforms::unset(interface, dispatch));
        Ok(Prepared { uniforms: uniforms::values(interface, dispatch, self.rules.lenient)?, bindings, findings, built })
    }

    fn limits(&self) -> Limits {
        self.device.context.limits().within(self.settings.limits)
    }

    pub(super) fn dispatch(&mut self, dispatch: &Dispatch, prepared: &Prepared, place: Option<&Place>) -> Result<()> {
        let built = &*prepared.built;
        let mut findings = prepared.findings.clone();
        let bound = self.bind(&built.interface, &prepared.bindings, &mut findings)?;
        let grid = self.grid(dispatch, &built.interface, &bound, &mut findings, place)?;
        let too_many = groups::check_count(grid.groups, self.device.context.limits(), "", None).is_some()
            && grid.threads.is_none();
        let impossible =
            too_many || bound.iter().any(|bound| views::is_short(bound) && bindings::is_needed(bound.variable));
        // A mismatched image is undefined enough to fault a GPU, so it runs only at the user's word.
        let undefined = |finding: &Finding| {
            let accepted = self.rules.allow.contains(&finding.code) || built.allows(finding) || self.rules.lenient;
            matches!(finding.code, Code::FormatMismatch | Code::LayerMismatch) && !accepted
        };
        let runs = built.program.as_ref().ok().filter(|_| !impossible && !findings.iter().any(undefined));
        findings.into_iter().filter(|finding| !built.allows(finding)).for_each(|finding| self.report(finding));
        let Some(program) = runs else {
            return self.refuse("the application's mistake leaves it undefined");
        };
        let uses =
            bound.iter().flat_map(|bound| Use::by_shader(bound).into_iter().map(|access| (Some(bound.name), access)));
        self.order(uses.collect(), place);
        let planned = Planned { prepared, bound, grid, limits: self.limits() };
        for bound in planned.bound.iter().filter(|bound| bound.variable.access.changes()) {
            let live = self.resources.live_mut(bound.resource);
            live.changed = true;
            if live.written.is_some() {
                live.last_writer = Some((planned.grid.clone(), bound.variable.place.clone(), self.ledger.step));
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
        let message = format!("step {} was not run, nor any after it: {reason}", self.ledger.step);
        if self.rules.lenient
            || self.ledger.outcome.findings.iter().all(|finding| finding.level != crate::model::Level::Error)
        {
            return Err(crate::model::failed!("{message}"));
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
            let Some(binding) = binding.as_ref().filter(|_| variable.active || variable.named) else { continue };
            let resource = self.resources.make(&binding.resource)?;
            let facts = &self.resources.live(resource).facts;
            let view = views::view(variable, binding, facts, self.device.driver())
                .map_err(|error| error.at(&binding.place))?;
            let bound = Bound { index, variable, name: &binding.resource, resource, view };
            if variable.named {
                findings.extend(views::mismatches(&bound, facts));
            }
            all.push(bound);
        }
        Ok(all)
    }

    fn grid(
        &mut self,
        dispatch: &Dispatch,
        interface: &Interface,
        bound: &[Bound],
        findings: &mut Vec<Finding>,
        place: Option<&Place>,
    ) -> Result<Grid> {
        let local_size = interface
            .local_size
            .or(dispatch.variable_size)
            .ok_or_else(|| invalid!("the shader has no fixed local size"))?;
        let limits = self.limits();
        let mut own = |groups, source: &str| {
            findings.extend(groups::check_count(groups, &limits, source, place));
            Ok(Grid { local_size, groups, threads: None, inferred_from: None })
        };
        let (threads, inferred_from) = match &dispatch.extent {
            Extent::Groups(groups) => return own(*groups, "the dispatch"),
            Extent::Indirect { buffer, offset } => {
                return own(
                    self.indirect_arguments(buffer, *offset, place)?,
                    &format!("the indirect buffer `{buffer}`"),
                );
            }
            Extent::Threads(threads) => (*threads, None),
            Extent::Over(name) => {
                let id = self.resources.make(name)?;
                (extent::over(name, id, &self.resources.live(id).facts, bound)?, None)
            }
            Extent::Inferred => {
                extent::inferred(bound, local_size).map(|(name, threads)| (threads, Some(name.to_owned())))?
            }
        };
        let groups = groups::covering(threads, local_size);
        if groups::volume(groups::covering(groups, limits.group_count)) > bounds::PIECES {
            return Err(invalid!(
                "{} invocations need more than the limit of {} dispatches",
                tuple(threads),
                thousands(bounds::PIECES)
            ));
        }
        Ok(Grid { local_size, groups, threads: Some(threads), inferred_from })
    }

    /// Reads them back, since a count past the limit is undefined and can hang a GPU.
    fn indirect_arguments(&mut self, name: &str, offset: usize, place: Option<&Place>) -> Result<[u32; 3]> {
        let id = self.resources.make(name)?;
        let part = offset..offset.saturating_add(12);
        if !offset.is_multiple_of(4)
            || !matches!(self.resources.live(id).facts, Facts::Buffer { len, .. } if part.end <= len)
        {
            return Err(invalid!("`{name}` is not a buffer with three aligned words at byte {offset}"));
        }
        let as_command =
            Use { part: part.clone(), ..Use::by_command(id, Barriers::COMMAND, "read as indirect arguments") };
        self.order(
            vec![(Some(name), as_command), (None, Use::by_command(id, Barriers::BUFFER_UPDATE, "read back"))],
            place,
        );
        let written = self.resources.live(id).written.as_ref();
        if let Some(word) = (0..3).find(|word| written.is_some_and(|written| !written.get(offset / 4 + word))) {
            let message = format!(
                "the dispatch reads its {} group count from `{name}`, where nothing has written it",
                &"xyz"[word..=word]
            );
            self.report(
                Finding::new(Code::UninitRead, message)
                    .at(place)
                    .help("write all three counts; the unused ones must be 1"),
            );
        }
        let words = self.judged(id).buffer().map_or(Ok(vec![0; 3]), |buffer| buffer.read(offset, 3))?;
        Ok([words[0], words[1], words[2]])
    }

    /// `on_twins` keeps the second copies up to date where the sanitizer could not run.
    fn run_plain(&mut self, program: &Program, planned: &Planned, extent: &Extent, on_twins: bool) -> Result<()> {
        let Planned { grid, limits, .. } = planned;
        let fits = grid.threads.is_none() || (0..3).all(|i| grid.groups[i] <= limits.group_count[i]);
        let split =
            if fits { None } else { Some(planned.prepared.built.split_program(&self.device, grid.local_size)?) };
        let object = |id| if on_twins { self.resources.live(id).sanitized() } else { &self.resources.live(id).plain };
        let arguments = match extent {
            Extent::Indirect { buffer, offset } => {
                object(self.resources.id(buffer)?).buffer().map(|buffer| Launch::Indirect(buffer, *offset))
            }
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
            *self.ledger.outcome.gpu_nanoseconds.get_or_insert(0) += Timer::new(&self.device.context)?.time(work)?;
        } else {
            work();
        }
        self.device.context.check()
    }
}
