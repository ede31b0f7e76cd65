//! The state that steps are run on, one step at a time.
//!
//! A session holds the parts and does no work of its own: it lends them to the code for each kind
//! of step. A case's runner drives it, and so does the library's `Gpu`.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use super::cross_check::{CrossCheck, PlainResult};
use super::dispatch::{DispatchOptions, Dispatcher, Flow};
use super::expectations::Expectations;
use super::outputs;
use super::prepare::{PreparedDispatch, prepare};
use super::programs::{self, Programs};
use super::queue::Queue;
use super::resources::Resources;
use super::results::Results;
use super::transfers::Transfers;
use super::unwritten::Gaps;
use crate::check::ReadAhead;
use crate::device::{Checks, Device};
use crate::model::words::joined;
use crate::model::{
    Action, Buffer, Case, Code, Contents, Detail, Dispatch, ErrorKind, Image, Outcome, Place,
    Result, Rules, Settings, Shader, failed,
};
use crate::plan::uniforms;

/// A loop of library calls seldom has more different dispatches than this.
const RECENT_DISPATCHES: usize = 8;

pub struct Session {
    pub(super) rules: Rules,
    pub(super) settings: Settings,
    pub(super) programs: Programs,
    pub(super) resources: Resources,
    pub(super) queue: Queue,
    pub(super) results: Results,
    pub(super) ahead: Option<ReadAhead>,
    cross_check: CrossCheck,
    options: DispatchOptions,
    /// The latest dispatches that came as single calls, so that a repeated one is prepared once.
    /// What they bind depends on which resources there are.
    recent: VecDeque<Rc<PreparedDispatch<'static>>>,
}

impl Session {
    pub(super) fn new(device: &dyn Device, rules: Rules, settings: Settings) -> Self {
        let sanitize = settings.sanitize.unwrap_or(!rules.lenient);
        let options = dispatch_options(device, &rules, &settings);
        Self {
            programs: Programs::default(),
            resources: Resources::new(sanitize, rules.origin),
            queue: Queue::new(device.workspace(sanitize), rules.manual_barriers),
            results: Results::new(rules.clone(), settings.deny_warnings),
            ahead: None,
            cross_check: CrossCheck::new(sanitize, &options.checks),
            options,
            recent: VecDeque::new(),
            rules,
            settings,
        }
    }

    pub fn add_image(&mut self, name: &str, image: Image) -> Result<()> {
        self.recent.clear();
        self.resources.add_image(name, image)
    }

    pub fn add_buffer(&mut self, name: &str, buffer: Buffer) -> Result<()> {
        self.recent.clear();
        self.resources.add_buffer(name, buffer)
    }

    pub fn outcome(&self) -> &Outcome {
        &self.results.outcome
    }

    /// Runs one step on its own, and fails on whatever would fail a case.
    pub fn perform(&mut self, action: &Action) -> Result<()> {
        let reaches_device = !matches!(action, Action::Swap(..));
        let _held = reaches_device.then(|| self.queue.workspace.hold());
        let earlier = self.results.begin_call();
        let done = self.act(action, None);
        let has_run = matches!(done, Ok(Flow::Continue))
            && !matches!(action, Action::Expect(_) | Action::Build { .. });
        self.results.steps_done += u64::from(has_run);
        let judged = self.results.end_call(earlier, done.map(drop));
        self.results.step.index += 1;
        judged
    }

    /// Fails if part of a level of an image was never written.
    pub fn require_written(&mut self, name: &str, level: u32) -> Result<()> {
        let earlier = self.results.begin_call();
        let done = self.report_gaps(name, level);
        self.results.end_call(earlier, done)
    }

    /// glassay's own readback, which is not judged as an access.
    pub fn read(&mut self, name: &str, level: u32) -> Result<Contents> {
        let id = self.resources.make(name, &mut *self.queue.workspace)?;
        let contents = self.queue.read_back(id, self.resources.facts(id), level)?;
        let plain = PlainResult {
            name,
            id,
            level,
            contents: &contents,
            expect: None,
        };
        let earlier_notes = self.results.outcome.notes.len();
        self.cross_check
            .compare(plain, &mut self.queue, &mut self.results)?;
        for note in &self.results.outcome.notes[earlier_notes..] {
            eprintln!("{}", Detail::Note(note));
        }
        Ok(contents)
    }

    /// Compares the two runs wherever no expectation has.
    pub(super) fn finish_cross_check(&mut self) -> Result<()> {
        self.cross_check
            .compare_pending(&mut self.queue, &self.resources, &mut self.results)
    }

    fn prepare_once(&mut self, dispatch: &Dispatch) -> Result<Rc<PreparedDispatch<'static>>> {
        if let Some(known) = self.recent.iter().find(|it| *it.dispatch == *dispatch) {
            return Ok(Rc::clone(known));
        }
        let prepared = Rc::new(self.prepare(Cow::Owned(dispatch.clone()))?);
        self.recent.truncate(RECENT_DISPATCHES - 1);
        self.recent.push_front(Rc::clone(&prepared));
        Ok(prepared)
    }

    pub(super) fn prepare<'a>(
        &mut self,
        dispatch: Cow<'a, Dispatch>,
    ) -> Result<PreparedDispatch<'a>> {
        let prepared = prepare(
            dispatch,
            &mut *self.queue.workspace,
            &mut self.programs,
            &mut self.resources,
            &self.options.limits,
            self.rules.lenient,
        )?;
        if !self.rules.lenient {
            for note in uniforms::inactive(&prepared.built.interface, &prepared.dispatch) {
                self.results.note(note);
            }
        }
        Ok(prepared)
    }

    pub(super) fn dispatch(
        &mut self,
        prepared: &PreparedDispatch,
        place: Option<&Place>,
    ) -> Result<Flow> {
        let Self {
            queue,
            resources,
            results,
            cross_check,
            options,
            ..
        } = self;
        Dispatcher {
            queue,
            resources,
            results,
            cross_check,
            options,
        }
        .dispatch(prepared, place)
    }

    /// Does one step that is no group.
    pub(super) fn act(&mut self, action: &Action, place: Option<&Place>) -> Result<Flow> {
        let Self {
            queue,
            resources,
            results,
            programs,
            rules,
            settings,
            ..
        } = self;
        let mut transfers = Transfers {
            queue,
            resources,
            results,
            place,
        };
        match action {
            Action::Dispatch(dispatch) => {
                let prepared = self.prepare_once(dispatch)?;
                return self.dispatch(&prepared, place);
            }
            // It does not reach the device, so there is nothing to check.
            Action::Swap(first, second) => {
                return resources.swap(first, second).map(|()| Flow::Continue);
            }
            Action::Barrier(barriers) => queue.note(|record| record.issue(*barriers)),
            Action::Fence(name) => queue.note(|record| record.fence(name)),
            Action::Wait(name) => queue.note(|record| record.wait(name)),
            Action::Finish => queue.note(|record| record.finish()),
            Action::Read(name) => transfers.read(name)?,
            Action::Clear { resource, value } => transfers.clear(resource, value)?,
            Action::Copy { from, to } => transfers.copy(from, to)?,
            Action::Upload(upload) => transfers.upload(upload)?,
            Action::ReadMapped { buffer, coherent } => transfers.read_mapped(buffer, *coherent)?,
            Action::Draw(uses) => transfers.draw(uses)?,
            Action::Mipmaps(image) => transfers.mipmaps(image, programs)?,
            Action::Expect(expect) => {
                let ahead = self.ahead.as_ref();
                Expectations {
                    queue,
                    resources,
                    results,
                    cross_check: &mut self.cross_check,
                    programs,
                    rules,
                    settings,
                    ahead,
                }
                .check(expect, place)?;
            }
            Action::Build { shader, succeeds } => self.build(shader, *succeeds)?,
            Action::Repeat { .. } | Action::Each(_) => unreachable!("the runner opens groups"),
        }
        self.queue.workspace.check().map(|()| Flow::Continue)
    }

    /// Builds a program that is expected to link, or else to compile and then fail to link.
    fn build(&mut self, shader: &Arc<Shader>, should_link: bool) -> Result<()> {
        let workspace = &mut *self.queue.workspace;
        match self.programs.build(workspace, shader, None) {
            Ok(built) => match (&built.program, should_link) {
                (Ok(_), false) => Err(failed!("the program was expected not to link, but it did")),
                (Err(findings), true) => Err(failed!("{}", joined(findings, "\n"))),
                (Ok(_), true) | (Err(_), false) => {
                    for warning in built.warnings.iter().filter(|found| !built.allows(found)) {
                        self.results.report(warning.clone());
                    }
                    Ok(())
                }
            },
            Err(error) => {
                let is_as_expected = !should_link
                    && error.kind() == ErrorKind::Failed
                    && programs::compiles(workspace.device(), shader)?;
                if is_as_expected { Ok(()) } else { Err(error) }
            }
        }
    }

    fn report_gaps(&mut self, name: &str, level: u32) -> Result<()> {
        let id = self.resources.make(name, &mut *self.queue.workspace)?;
        Gaps::of(name, id, &self.resources).require_level(level, &self.programs, &mut self.results)
    }

    /// Keeps the contents of every resource in the outcome.
    pub(super) fn keep_outputs(&mut self, case: &Case) -> Result<()> {
        let names: Vec<String> = self
            .resources
            .names()
            .into_iter()
            .map(String::from)
            .collect();
        for name in &names {
            if self.settings.saves_images && self.resources.made(self.resources.id(name)?).changed {
                self.report_gaps(name, 0)?;
            }
            let outcome = &mut self.results.outcome;
            outputs::keep(name, case, &mut self.queue, &mut self.resources, outcome)?;
        }
        Ok(())
    }
}

fn dispatch_options(device: &dyn Device, rules: &Rules, settings: &Settings) -> DispatchOptions {
    // A finding that is both allowed and expected must still be looked for.
    let is_expected = |code: &Code| {
        rules
            .expected_findings
            .iter()
            .any(|(known, _)| known == code)
    };
    let mut silenced = rules.allow.clone();
    silenced.retain(|code| !is_expected(code));
    DispatchOptions {
        limits: device.limits().within(settings.limits),
        checks: Checks {
            silenced,
            loop_budget: rules.loop_budget,
            coverage: settings.coverage,
            traces_stores: settings.trace,
            print_from: settings.print_from,
        },
        lenient: rules.lenient,
        measures_time: settings.measure_time,
        subgroup_size: settings.subgroup_size,
    }
}
