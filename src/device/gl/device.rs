//! [`Device`] and [`Workspace`] for GL, and the order of a dispatch's two runs.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use super::compiler::Compiler;
use super::plain::PlainProgram;
use super::resources::{Copies, Resources, Run};
use super::sanitized::{Sanitized, Sanitizer};
use crate::device::job::{Job, ProgramId, ResourceId};
use crate::device::reference;
use crate::device::report::Report;
use crate::device::traits::{Change, Device, Refusal, Workspace};
use crate::glsl::{Program, Unit};
use crate::gpu::{Context, Timer};
use crate::model::{
    Api, Barriers, BuildLog, Code, Contents, Driver, Finding, Limits, Numeric, Phase, Place,
    Reflection, Result, RunKind,
};
use crate::plan::views::Facts;

#[derive(Clone)]
pub struct GlDevice {
    context: Context,
    compiler: Rc<Compiler>,
    /// The run whose results a workspace starts by reading back.
    judged: Run,
    /// The same hardware through the other API, once a case has asked for that.
    sibling: Rc<OnceCell<Result<GlDevice>>>,
    /// It is kept for the sibling.
    on_phase: RefCell<Rc<dyn Fn(Phase)>>,
    /// The sibling shares it.
    on_run: Rc<OnceCell<RunListener>>,
}

type RunListener = Rc<dyn Fn(RunKind)>;

impl GlDevice {
    /// Opens the EGL device with this index, or else the first that is usable.
    pub fn open(index: Option<usize>, api: Api) -> Result<Self> {
        let context = Context::open(index, api)?;
        let compiler = Rc::new(Compiler::new(&context));
        Ok(Self {
            context,
            compiler,
            judged: Run::Plain,
            sibling: Rc::default(),
            on_phase: RefCell::new(Rc::new(drop)),
            on_run: Rc::default(),
        })
    }

    fn open_sibling(&self, api: Api) -> Result<Self> {
        self.context.enter(Phase::Setup);
        let sibling = Self::open(self.context.device(), api)?;
        let listener = Rc::clone(&self.on_phase.borrow());
        sibling.on_phase(Box::new(move |phase| listener(phase)));
        Ok(Self {
            judged: self.judged,
            on_run: Rc::clone(&self.on_run),
            ..sibling
        })
    }

    /// For tests that hold the results of the two runs against each other.
    #[cfg(test)]
    pub fn judging_sanitized_runs(self) -> Self {
        Self {
            judged: Run::Sanitized,
            ..self
        }
    }
}

impl Device for GlDevice {
    fn driver(&self) -> &Driver {
        self.context.driver()
    }

    fn limits(&self) -> &Limits {
        self.context.limits()
    }

    fn for_api(&self, api: Api) -> Result<Option<&dyn Device>> {
        if api == self.driver().identity.api() {
            return Ok(None);
        }
        match self.sibling.get_or_init(|| self.open_sibling(api)) {
            Ok(sibling) => Ok(Some(sibling)),
            Err(error) => Err(error.clone()),
        }
    }

    fn defines_macro(&self, version: &str, name: &str) -> bool {
        self.compiler.defines_macro(version, name)
    }

    fn compiles(&self, unit: &Unit) -> Result<bool> {
        self.compiler.compiles(&unit.render_written().text)
    }

    fn workspace(&self, sanitize: bool) -> Box<dyn Workspace> {
        self.context.enter(Phase::Setup);
        Box::new(GlWorkspace {
            device: self.clone(),
            programs: Vec::new(),
            resources: Resources::new(&self.context, sanitize),
            sanitizer: sanitize.then(|| Sanitizer::new(&self.context, &self.compiler)),
            traced_nans: BTreeSet::new(),
            run: Cell::new(None),
            judged: self.judged,
        })
    }

    fn on_phase(&self, listener: Box<dyn Fn(Phase)>) {
        let listener = Rc::<dyn Fn(Phase)>::from(listener);
        self.on_phase.replace(Rc::clone(&listener));
        self.context.on_phase(move |phase| listener(phase));
    }

    fn on_run(&self, listener: RunListener) {
        _ = self.on_run.set(listener);
    }

    fn is_lost(&self) -> bool {
        let sibling = self.sibling.get().and_then(|opened| opened.as_ref().ok());
        self.context.is_lost() || sibling.is_some_and(Self::is_lost)
    }
}

struct GlWorkspace {
    device: GlDevice,
    /// By [`ProgramId`].
    programs: Vec<PlainProgram>,
    resources: Resources,
    sanitizer: Option<Sanitizer>,
    /// The places of the `nan-store` findings whose origins have been looked for.
    traced_nans: BTreeSet<Option<Place>>,
    /// The run whose results are read back. It is the plain one until that is withheld.
    judged: Run,
    /// The run that the driver was last given work for.
    run: Cell<Option<RunKind>>,
}

impl GlWorkspace {
    /// Says that the work from here on belongs to `run`, so that a hang is put down to that.
    fn begin(&self, run: RunKind) -> Result<()> {
        let earlier = self.run.replace(Some(run));
        let Some(listener) = self.device.on_run.get().filter(|_| earlier != Some(run)) else {
            return Ok(());
        };
        // Nothing else waits for a plain run, which a GPU may still be busy with.
        if earlier == Some(RunKind::Plain) {
            self.device.context.finish()?;
        }
        listener(run);
        Ok(())
    }
}

impl Workspace for GlWorkspace {
    fn device(&self) -> &dyn Device {
        &self.device
    }

    fn build(&mut self, glsl: Rc<Program>) -> Result<Result<ProgramId, Refusal>> {
        let built = PlainProgram::build(&self.device.compiler, glsl)?;
        Ok(built.map(|program| {
            self.programs.push(program);
            ProgramId(self.programs.len() - 1)
        }))
    }

    fn logs(&self, program: ProgramId) -> &[BuildLog] {
        &self.programs[program.0].logs
    }

    fn reflection(&self, program: ProgramId) -> &Reflection {
        self.programs[program.0].whole.reflection()
    }

    fn initial_value(&self, program: ProgramId, uniform: &str, ty: Numeric) -> Vec<u64> {
        self.programs[program.0].whole.initial_value(uniform, ty)
    }

    fn make(&mut self, resource: ResourceId, facts: &Facts) -> Result<()> {
        self.resources.make(resource, facts)
    }

    fn change(&mut self, resource: ResourceId, change: Change) {
        self.resources.change(resource, change);
    }

    fn barrier(&mut self, barriers: Barriers) {
        self.device.context.barrier(barriers);
    }

    fn dispatch(&mut self, job: &Job, report: &mut Report) -> Result<()> {
        if self.sanitizer.is_some() {
            self.begin(RunKind::Sanitized)?;
        }
        let GlDevice {
            context, compiler, ..
        } = &self.device;
        let (program, resources) = (&mut self.programs[job.program.0], &self.resources);

        // The sanitized run goes first, since it tells whether the plain one is safe.
        if let Some(sanitizer) = &mut self.sanitizer {
            match sanitizer.run(job, &program.glsl, resources, report)? {
                Sanitized::Ran => {}
                Sanitized::Refused => return Ok(()),
                // Later dispatches are still checked, so they need this one's results.
                Sanitized::Skipped => {
                    program.prepare(compiler, job)?;
                    program.run(job, resources, Run::Sanitized);
                    context.barrier(Barriers::all());
                }
            }
        }
        // The plain copies still hold the dispatch's inputs. Each place is traced only once.
        let is_new_nan = |finding: &&mut Finding| {
            finding.code == Code::NanStore && self.traced_nans.insert(finding.place.clone())
        };
        let nans: Vec<_> = report.findings.iter_mut().filter(is_new_nan).collect();
        if !nans.is_empty() && self.judged == Run::Plain {
            context.barrier(Barriers::all());
            reference::add_nan_origins(
                job,
                &program.glsl,
                &Copies {
                    resources,
                    run: Run::Plain,
                },
                nans,
            );
        }
        // The plain copies then lack this dispatch's results, so no later plain run is made either.
        if report.plain_run_withheld.is_some() {
            self.judged = Run::Sanitized;
        }
        if self.judged == Run::Plain {
            self.begin(RunKind::Plain)?;
            let program = &mut self.programs[job.program.0];
            program.prepare(compiler, job)?;
            let run = || program.run(job, resources, Run::Plain);
            if job.measures_time {
                report.nanoseconds = Some(Timer::new(context)?.time(run)?);
            } else {
                run();
            }
        }
        Ok(())
    }

    fn read(&mut self, resource: ResourceId, level: u32) -> Result<Contents> {
        let resource = self.resources.get(resource);
        resource.copy(self.judged).read(&resource.facts, level)
    }

    fn read_sanitized(&mut self, resource: ResourceId, level: u32) -> Result<Option<Contents>> {
        let resource = self.resources.get(resource);
        let read = || resource.copy(Run::Sanitized).read(&resource.facts, level);
        self.sanitizer.is_some().then(read).transpose()
    }

    fn read_group_counts(&mut self, buffer: ResourceId, offset: usize) -> Result<[u32; 3]> {
        let Some(buffer) = self.resources.get(buffer).copy(self.judged).buffer() else {
            return Ok([0; 3]);
        };
        let words = buffer.read(offset, 3)?;
        Ok([words[0], words[1], words[2]])
    }

    fn hold(&self) -> Option<Box<dyn Any>> {
        Some(Box::new(self.device.context.hold().ok()?))
    }

    fn check(&mut self) -> Result<()> {
        self.device.context.check()
    }

    fn finish(&mut self) -> Result<()> {
        self.device.context.finish()
    }
}
