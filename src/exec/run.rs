//! Runs a whole case.

use std::collections::HashMap;

use super::outputs::note_uniforms;
use super::planned::Prepared;
use super::{Executor, Session};
use crate::check::ReadAhead;
use crate::model::words::thousands;
use crate::model::{
    Action, Case, ErrorKind, Outcome, Phase, Result, Settings, Status, Step, Trace, bounds, invalid,
};

impl Executor {
    pub fn run(&self, case: &Case, settings: &Settings) -> Outcome {
        self.context.enter(Phase::Setup);
        if let Some(reason) = self.reason_to_skip(case, settings) {
            return Outcome::ended(Status::Skip, reason);
        }
        let mut runner = Runner {
            session: Session::new(self, case.rules.clone(), settings.clone()),
            prepared: HashMap::new(),
            done: 0,
        };
        let ran = runner.set_up(case).and_then(|()| runner.run(case));
        let Runner { mut session, .. } = runner;
        if let Err(error) = &ran {
            session.ledger.fail(error);
            // Whatever the driver objected to must not be blamed on the next case.
            let _ = self.context.finish();
        }
        let mut outcome = session.ledger.close(
            &case.rules,
            settings,
            ran.is_ok() && settings.stop_after.is_none(),
        );
        outcome.inputs = session.resources.inputs;
        outcome.inputs.push(case.path.clone());
        outcome.inputs.retain(|path| !path.as_os_str().is_empty());
        outcome.inputs.sort();
        outcome.inputs.dedup();
        outcome
    }

    fn reason_to_skip(&self, case: &Case, settings: &Settings) -> Option<String> {
        let unmet = case
            .requires
            .iter()
            .find(|requirement| !self.driver().meets(requirement));
        let mut expected = case.rules.expected_findings.iter().map(|(code, _)| code);
        let unfindable =
            expected.find(|code| code.needs_sanitizer() && settings.sanitize == Some(false));
        let unmet = unmet.map(|requirement| format!("requires {requirement}"));
        case.unsupported
            .clone()
            .or(unmet)
            .or(unfindable.map(|code| format!("expects `{code}`, which needs the sanitizer")))
    }
}

struct Runner {
    session: Session,
    /// By the address of the step.
    prepared: HashMap<*const Step, Prepared>,
    /// Steps done, expectations apart.
    done: u64,
}

impl Runner {
    /// Builds every program and makes every resource, so that a malformed case fails before it runs.
    fn set_up(&mut self, case: &Case) -> Result<()> {
        if Step::count(&case.steps) > bounds::STEPS {
            return Err(invalid!(
                "{}: it has more than the limit of {} steps",
                case.path.display(),
                thousands(bounds::STEPS)
            ));
        }
        let session = &mut self.session;
        session.ahead = ReadAhead::start(case);
        session.ledger.outcome.trace = session.settings.trace.then(|| Trace {
            steps: count_work(&case.steps),
            ..Trace::default()
        });
        case.images
            .iter()
            .try_for_each(|(name, image)| session.add_image(name, image.clone()))?;
        case.buffers
            .iter()
            .try_for_each(|(name, buffer)| session.add_buffer(name, buffer.clone()))?;
        let leaves = Step::leaves(&case.steps);
        for &step in &leaves {
            if let Action::Dispatch(dispatch) = &step.action {
                let prepared = session.prepare(dispatch).map_err(|error| {
                    if error.kind() == ErrorKind::Invalid {
                        error.at(&step.place)
                    } else {
                        error
                    }
                })?;
                if session.settings.trace {
                    note_uniforms(session, &prepared);
                }
                self.prepared.insert(step, prepared);
            }
        }
        // Forwards and back, so that what one resource knows reaches both ends of a chain.
        for step in leaves.iter().chain(leaves.iter().rev()) {
            if let Action::Swap(first, second)
            | Action::Copy {
                from: first,
                to: second,
            } = &step.action
            {
                session
                    .resources
                    .liken(first, second)
                    .map_err(|error| error.at(&step.place))?;
            }
        }
        session.resources.check_total()?;
        let mut names = case
            .images
            .iter()
            .map(|(name, _)| name)
            .chain(case.buffers.iter().map(|(name, _)| name));
        names.try_for_each(|name| session.resources.make(name).map(drop))
    }

    fn run(&mut self, case: &Case) -> Result<()> {
        for (index, step) in case.steps.iter().enumerate() {
            self.session.ledger.step = index;
            self.step(step, None)?;
        }
        self.session.device.context.finish()?;
        if self.session.settings.keep_outputs && !self.session.stopped {
            self.session.keep_outputs(case)?;
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.session.stopped
            || self
                .session
                .settings
                .stop_after
                .is_some_and(|last| self.done >= last)
    }

    /// `iteration` counts through all the groups around the step.
    fn step(&mut self, step: &Step, iteration: Option<u64>) -> Result<()> {
        let within = |count: u64, index: u64| Some(iteration.unwrap_or(0) * count + index);
        if self.is_over() {
            return Ok(());
        }
        self.session.ledger.iteration = iteration;
        let result = match &step.action {
            Action::Repeat { times, steps } => {
                let iteration = |index| {
                    if *times > 1 {
                        within(*times, index)
                    } else {
                        iteration
                    }
                };
                return (0..*times).try_for_each(|index| {
                    steps
                        .iter()
                        .try_for_each(|step| self.step(step, iteration(index)))
                });
            }
            Action::Each(steps) => {
                return (0..).zip(steps).try_for_each(|(index, step)| {
                    self.step(step, within(steps.len() as u64, index))
                });
            }
            Action::Dispatch(dispatch) => self.session.dispatch(
                dispatch,
                &self.prepared[&std::ptr::from_ref(step)],
                step.place.as_ref(),
            ),
            action => self.session.act(action, step.place.as_ref()),
        };
        let is_expectation = matches!(step.action, Action::Expect(_));
        self.done += u64::from(!is_expectation);
        match result.map_err(|error| error.at(&step.place)) {
            Err(error) if is_expectation && !self.session.device.is_lost() => {
                self.session.ledger.fail(&error);
                Ok(())
            }
            result => result,
        }
    }
}

fn count_work(steps: &[Step]) -> u64 {
    let of = |step: &Step| match &step.action {
        Action::Repeat { times, steps } => times * count_work(steps),
        Action::Each(steps) => count_work(steps),
        action => u64::from(!matches!(action, Action::Expect(_))),
    };
    steps.iter().map(of).sum()
}
