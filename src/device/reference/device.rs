//! [`Device`] and [`Workspace`] for the reference executor.

use std::cell::{OnceCell, RefCell, RefMut};
use std::rc::Rc;
use std::time::Instant;

use super::behaviour::{Behaviour, Freedom};
use super::history::{History, Run};
use super::lower::{self, Conditions, Lowered, Request};
use super::passes::Passes;
use super::program::{self, Program};
use super::resources::Resources;
use super::{describe, findings};
use crate::device::job::{Job, ProgramId, ResourceId};
use crate::device::report::Report;
use crate::device::traits::{Change, Device, Refusal, Workspace};
use crate::glsl::{self, Unit};
use crate::model::{
    Api, Barriers, BuildLog, Contents, Driver, Limits, Moment, Numeric, Phase, Reflection, Result,
    failed,
};
use crate::plan::groups::volume;
use crate::plan::views::Facts;
use crate::sanitize::Found;

/// Forms of one program that are kept, each for other bindings.
const KEPT_FORMS: usize = 8;

/// Is told of each new kind of work.
type Listener = Box<dyn Fn(Phase)>;

#[derive(Clone)]
pub struct ReferenceDevice {
    driver: Rc<Driver>,
    limits: Limits,
    behaviour: Rc<Behaviour>,
    /// With the last phase that it was told of.
    listener: Rc<RefCell<Option<(Listener, Phase)>>>,
    /// The same through the other API, once a case has asked for that.
    sibling: Rc<OnceCell<ReferenceDevice>>,
    history: Option<Rc<RefCell<History>>>,
}

impl ReferenceDevice {
    pub fn new(api: Api, behaviour: Rc<Behaviour>) -> Self {
        let driver = describe::driver(api);
        let (listener, sibling) = Default::default();
        Self {
            limits: driver.dispatch_limits(),
            driver: Rc::new(driver),
            behaviour,
            listener,
            sibling,
            history: None,
        }
    }

    /// One that notes in `history` all that happens to its resources.
    pub fn keeping(api: Api, history: Rc<RefCell<History>>) -> Self {
        Self {
            history: Some(history),
            ..Self::new(api, Rc::default())
        }
    }

    fn history(&self) -> Option<RefMut<'_, History>> {
        self.history.as_ref().map(|history| history.borrow_mut())
    }

    fn enter(&self, phase: Phase) {
        if let Some((listener, last)) = &mut *self.listener.borrow_mut()
            && std::mem::replace(last, phase) != phase
        {
            listener(phase);
        }
    }

    pub(super) fn own_workspace(&self, is_checked: bool) -> ReferenceWorkspace {
        let (programs, resources, only_groups, found) = Default::default();
        ReferenceWorkspace {
            device: self.clone(),
            is_checked,
            programs,
            resources,
            only_groups,
            found,
        }
    }
}

impl Device for ReferenceDevice {
    fn driver(&self) -> &Driver {
        &self.driver
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn for_api(&self, api: Api) -> Result<Option<&dyn Device>> {
        let other = || Self {
            listener: Rc::clone(&self.listener),
            ..Self::new(api, Rc::clone(&self.behaviour))
        };
        let is_other = api != self.driver.identity.api();
        Ok(is_other.then(|| self.sibling.get_or_init(other) as &dyn Device))
    }

    fn defines_macro(&self, version: &str, name: &str) -> bool {
        describe::defines_macro(version, name)
    }

    fn compiles(&self, unit: &Unit) -> Result<bool> {
        program::compiles(unit)
    }

    fn workspace(&self, sanitize: bool) -> Box<dyn Workspace> {
        self.enter(Phase::Setup);
        Box::new(self.own_workspace(sanitize))
    }

    fn on_phase(&self, listener: Box<dyn Fn(Phase)>) {
        self.listener.replace(Some((listener, Phase::Setup)));
    }

    fn is_lost(&self) -> bool {
        false
    }
}

pub(super) struct ReferenceWorkspace {
    device: ReferenceDevice,
    is_checked: bool,
    /// By [`ProgramId`].
    programs: Vec<Built>,
    resources: Resources,
    /// For a rehearsal: the only groups that a dispatch runs, and what the last one found.
    pub only_groups: Option<Vec<usize>>,
    pub found: Vec<Found>,
}

struct Built {
    program: Rc<Program>,
    /// The latest is last.
    forms: Vec<(Conditions, Rc<Lowered>)>,
    /// Whether it has been seen to store a NaN or an infinity.
    stores_non_finite: bool,
}

impl Built {
    fn lowered(&mut self, passes: &Passes, behaviour: &Behaviour) -> Result<Rc<Lowered>> {
        let mut conditions = passes.conditions.clone();
        conditions.setup.follows_infinities = self.stores_non_finite;
        if let Some((_, known)) = self.forms.iter().rfind(|(known, _)| *known == conditions) {
            return Ok(Rc::clone(known));
        }
        let lowered = Rc::new(lower::lower(Request {
            shader: self.program.shader(),
            interface: passes.job.interface,
            uniforms: &self.program.uniforms,
            conditions: &conditions,
            behaviour,
        })?);
        if self.forms.len() == KEPT_FORMS {
            self.forms.remove(0);
        }
        self.forms.push((conditions, Rc::clone(&lowered)));
        Ok(lowered)
    }
}

impl Workspace for ReferenceWorkspace {
    fn device(&self) -> &dyn Device {
        &self.device
    }

    fn build(&mut self, glsl: Rc<glsl::Program>) -> Result<Result<ProgramId, Refusal>> {
        self.device.enter(Phase::Compile);
        Ok(Program::build(glsl)?.map(|program| {
            self.programs.push(Built {
                program: program.into(),
                forms: Vec::new(),
                stores_non_finite: false,
            });
            ProgramId(self.programs.len() - 1)
        }))
    }

    fn logs(&self, _: ProgramId) -> &[BuildLog] {
        &[]
    }

    fn reflection(&self, program: ProgramId) -> &Reflection {
        &self.programs[program.0].program.reflection
    }

    fn initial_value(&self, program: ProgramId, uniform: &str, ty: Numeric) -> Vec<u64> {
        self.programs[program.0]
            .program
            .uniforms
            .initial_value(uniform, ty)
    }

    fn make(&mut self, resource: ResourceId, facts: &Facts) -> Result<()> {
        if let Some(mut history) = self.device.history() {
            history.made(resource, facts);
        }
        self.resources.make(resource, facts)
    }

    fn change(&mut self, resource: ResourceId, change: Change) {
        if let Some(mut history) = self.device.history() {
            history.changed(resource, change);
        }
        self.resources.change(resource, change);
    }

    fn begin_step(&mut self, moment: Moment) {
        if let Some(mut history) = self.device.history() {
            history.moment = Some(moment);
        }
    }

    /// Each step is complete before the next begins. `exec` has judged the application's barriers.
    fn barrier(&mut self, _: Barriers) {}

    fn dispatch(&mut self, job: &Job, report: &mut Report) -> Result<()> {
        self.device.enter(Phase::Dispatch);
        let (built, behaviour) = (&mut self.programs[job.program.0], &*self.device.behaviour);
        let uniforms = built.program.uniforms.with(job.uniforms);
        let mut passes = Passes::new(job, &self.resources, uniforms, self.is_checked)?;
        passes.only_groups = self
            .only_groups
            .clone()
            .filter(|some| some.len() as u64 != volume(job.grid.groups));
        if let Some(size) = behaviour.way_of(Freedom::SubgroupSize) {
            passes.conditions.subgroup_size = size as usize;
        }
        // Another behaviour may keep a loop from ending, which the user never asked to wait for.
        let history = self.device.history();
        passes.conditions.guards_loops |= !behaviour.is_plain() || history.is_some();
        passes.conditions.keeps_writers = history.is_some();
        let inputs = history
            .as_ref()
            .map(|history| history.inputs(&passes, &self.resources));

        let mut lowered = built.lowered(&passes, behaviour)?;
        let start = Instant::now();
        let mut pass = passes.run(&lowered.code);
        report.nanoseconds = job.measures_time.then(|| start.elapsed().as_nanos() as u64);
        if pass.seen.stored_non_finite && !built.stores_non_finite {
            built.stores_non_finite = true;
            lowered = built.lowered(&passes, behaviour)?;
            pass = passes.run(&lowered.code);
        }
        if let (Some(mut history), Some(inputs)) = (history, inputs) {
            let are_tied = lowered.code.needs_one_thread
                || pass.seen.groups_met
                || passes.has_unwatched_change();
            let run = Run {
                moment: history.moment.unwrap_or_default(),
                program: Rc::clone(&built.program),
                interface: job.interface.clone(),
                conditions: passes.conditions.clone(),
                grid: job.grid.clone(),
                uniforms: passes.uniforms.clone(),
                inputs,
                has_independent_groups: !are_tied,
            };
            let ran_away = pass.seen.ran_away;
            history.dispatched(run, &passes, pass);
            if ran_away {
                return Err(failed!("a loop ran past the loop budget"));
            }
        } else if self.is_checked {
            self.found =
                findings::fill_report(&passes, built.program.shader(), &lowered, &pass, report);
        } else if pass.seen.ran_away {
            return Err(failed!("a loop ran past the loop budget"));
        }
        Ok(())
    }

    fn read(&mut self, resource: ResourceId, level: u32) -> Result<Contents> {
        self.resources.get(resource).read(level)
    }

    fn read_group_counts(&mut self, buffer: ResourceId, offset: usize) -> Result<[u32; 3]> {
        let words = &self.resources.get(buffer).words;
        Ok([0, 1, 2].map(|axis| words.get(offset / 4 + axis)))
    }

    fn check(&mut self) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
