//! Runs a whole case.
//!
//! It first turns the case's steps into a tree of the same shape in which each dispatch is
//! prepared. A malformed case thus fails before anything runs, and a repeated step is prepared
//! only once.

use std::borrow::Cow;

use super::dispatch::Flow;
use super::prepare::PreparedDispatch;
use super::results::Additions;
use super::session::Session;
use super::{group_settings, outputs};
use crate::check::ReadAhead;
use crate::model::words::thousands;
use crate::model::{
    Action, Case, Error, ErrorKind, Moment, Outcome, Result, Step, StepName, Trace, bounds, invalid,
};
use crate::plan::bindings;

enum PreparedStep<'a> {
    Dispatch(&'a Step, PreparedDispatch<'a>),
    /// A step that needs no preparing.
    Other(&'a Step),
    Repeat {
        times: u64,
        steps: Vec<Self>,
    },
    Each(Vec<Self>),
}

/// `examine` is given the outcome so far, if every step ran.
pub fn run(
    mut session: Session,
    case: &Case,
    examine: impl FnOnce(&Outcome) -> Additions,
) -> Outcome {
    let ran = run_steps(&mut session, case);
    if let Err(error) = &ran {
        session.results.fail(error);
        // Whatever the driver objected to must not be blamed on the next case.
        let _ = session.queue.workspace.finish();
    }
    let finished = ran.is_ok() && session.settings.stop_after.is_none();
    if finished {
        let mut additions = examine(&session.results.outcome);
        additions
            .findings
            .retain(|finding| !session.programs.allow(finding));
        session.results.add(additions);
    }
    let mut outcome = session.results.close(finished);

    let mut inputs = [session.programs.files, session.resources.files].concat();
    inputs.push(case.path.clone());
    inputs.retain(|path| !path.as_os_str().is_empty());
    inputs.sort();
    inputs.dedup();
    outcome.inputs = inputs;
    outcome
}

/// Runs the steps, and gives no verdict.
pub fn run_steps(session: &mut Session, case: &Case) -> Result<()> {
    let _held = session.queue.workspace.hold();
    let steps = set_up(session, case)?;
    Runner {
        session,
        flow: Flow::Continue,
        is_in_group: false,
    }
    .run(case, &steps)
}

/// Builds every program and makes every resource.
fn set_up<'a>(session: &mut Session, case: &'a Case) -> Result<Vec<PreparedStep<'a>>> {
    if Step::count(&case.steps) > bounds::STEPS {
        return Err(invalid!(
            "{}: it has more than the limit of {} steps",
            case.path.display(),
            thousands(bounds::STEPS)
        ));
    }
    session.ahead = ReadAhead::start(case);
    if session.settings.trace {
        let steps = count_work(&case.steps);
        session.results.outcome.trace = Some(Trace {
            steps,
            ..Trace::default()
        });
    }
    for (name, image) in &case.images {
        session.add_image(name, image.clone())?;
    }
    for (name, buffer) in &case.buffers {
        session.add_buffer(name, buffer.clone())?;
    }
    let steps = prepare_all(session, &case.steps)?;
    group_settings::check(&dispatches(&steps))?;

    // Forwards and back, so that what one resource knows reaches both ends of a chain.
    let leaves = Step::leaves(&case.steps);
    for step in leaves.iter().chain(leaves.iter().rev()) {
        if let Action::Swap(first, second)
        | Action::Copy {
            from: first,
            to: second,
        } = &step.action
        {
            let shared = session.resources.share_hints(first, second);
            shared.map_err(|error| error.at(&step.place))?;
        }
    }
    for step in leaves {
        if let Action::Expect(expect) = &step.action {
            let prepared = session.resources.prepare_for(expect);
            prepared.map_err(|error| error.at(&step.place))?;
        }
    }
    session.resources.make_all(&mut *session.queue.workspace)?;
    Ok(steps)
}

fn dispatches<'a>(steps: &'a [PreparedStep]) -> Vec<&'a PreparedDispatch<'a>> {
    let of = |step: &'a PreparedStep| match step {
        PreparedStep::Dispatch(_, prepared) => vec![prepared],
        PreparedStep::Repeat { steps, .. } | PreparedStep::Each(steps) => dispatches(steps),
        PreparedStep::Other(_) => Vec::new(),
    };
    steps.iter().flat_map(of).collect()
}

fn prepare_all<'a>(session: &mut Session, steps: &'a [Step]) -> Result<Vec<PreparedStep<'a>>> {
    steps.iter().map(|step| prepare(session, step)).collect()
}

fn prepare<'a>(session: &mut Session, step: &'a Step) -> Result<PreparedStep<'a>> {
    Ok(match &step.action {
        Action::Repeat { times, steps } => PreparedStep::Repeat {
            times: *times,
            steps: prepare_all(session, steps)?,
        },
        Action::Each(steps) => PreparedStep::Each(prepare_all(session, steps)?),
        Action::Dispatch(dispatch) => {
            // A shader that does not compile has places of its own, and the step is not at fault.
            let placed = |error: Error| match error.kind() {
                ErrorKind::Invalid => error.at(&step.place),
                _ => error,
            };
            let mut prepared = session.prepare(Cow::Borrowed(dispatch)).map_err(placed)?;
            if session.rules.made_up {
                let shared = bindings::shared_points(&prepared.built.interface);
                prepared.findings.extend(shared);
            }
            if let Some(trace) = &mut session.results.outcome.trace {
                outputs::note_uniforms(&prepared, &*session.queue.workspace, trace);
            }
            PreparedStep::Dispatch(step, prepared)
        }
        _ => PreparedStep::Other(step),
    })
}

struct Runner<'a> {
    session: &'a mut Session,

    flow: Flow,
    /// Whether the top-level step holds several, so that its number does not name one.
    is_in_group: bool,
}

impl Runner<'_> {
    fn run(mut self, case: &Case, steps: &[PreparedStep]) -> Result<()> {
        for (index, step) in steps.iter().enumerate() {
            self.session.results.step = StepName { index, line: None };
            self.is_in_group = Step::leaves(&case.steps[index..=index]).len() > 1;
            self.step(step, None)?;
        }
        self.session.queue.workspace.finish()?;
        self.session.finish_cross_check()?;
        if self.session.settings.keep_outputs && self.flow == Flow::Continue {
            self.session.keep_outputs(case)?;
        }
        Ok(())
    }

    /// `iteration` counts through all the groups around the step, as digits do in a number.
    fn step(&mut self, step: &PreparedStep, iteration: Option<u64>) -> Result<()> {
        let (stop_after, done) = (
            self.session.settings.stop_after,
            self.session.results.steps_done,
        );
        if self.flow == Flow::Stop || stop_after.is_some_and(|last| done >= last) {
            return Ok(());
        }
        let within = |count: u64, index: u64| Some(iteration.unwrap_or(0) * count + index);
        self.session.results.iteration = iteration;
        if let PreparedStep::Dispatch(step, _) | PreparedStep::Other(step) = step {
            let place = step.place.as_ref().filter(|_| self.is_in_group);
            self.session.results.step.line = place.map(|place| place.line);
            let moment = Moment {
                step: self.session.results.step,
                iteration,
                steps_before: done,
            };
            self.session.queue.workspace.begin_step(moment);
        }
        match step {
            PreparedStep::Repeat { times, steps } => {
                for index in 0..*times {
                    let iteration = if *times > 1 {
                        within(*times, index)
                    } else {
                        iteration
                    };
                    steps
                        .iter()
                        .try_for_each(|step| self.step(step, iteration))?;
                }
                Ok(())
            }
            PreparedStep::Each(steps) => {
                for (index, step) in (0..).zip(steps) {
                    self.step(step, within(steps.len() as u64, index))?;
                }
                Ok(())
            }
            PreparedStep::Dispatch(step, prepared) => {
                let done = self.session.dispatch(prepared, step.place.as_ref());
                self.conclude(step, done)
            }
            PreparedStep::Other(step) => {
                let done = self.session.act(&step.action, step.place.as_ref());
                self.conclude(step, done)
            }
        }
    }

    /// A failed expectation is noted, and the case goes on. Any other error ends it.
    fn conclude(&mut self, step: &Step, done: Result<Flow>) -> Result<()> {
        let is_expectation = matches!(step.action, Action::Expect(_));
        self.session.results.steps_done += u64::from(!is_expectation);
        match done.map_err(|error| error.at(&step.place)) {
            Ok(flow) => self.flow = flow,
            Err(error) if is_expectation && !self.session.queue.workspace.device().is_lost() => {
                self.session.results.fail(&error);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }
}

/// How many steps the preview can stop after.
fn count_work(steps: &[Step]) -> u64 {
    let of = |step: &Step| match &step.action {
        Action::Repeat { times, steps } => times * count_work(steps),
        Action::Each(steps) => count_work(steps),
        Action::Expect(_) => 0,
        _ => 1,
    };
    steps.iter().map(of).sum()
}
