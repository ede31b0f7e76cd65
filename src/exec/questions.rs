//! Answers a [`Question`] about a case, in place of only running it.

use std::rc::Rc;

use super::{arbitration, why};
use crate::device::reference::{self, Run};
use crate::model::{Answer, Case, Outcome, Question, Result, Settings, Status, invalid};

/// `run` runs the case on its own device.
pub fn answer(
    case: &Case,
    settings: &Settings,
    question: &Question,
    run: impl FnOnce(&Settings) -> Outcome,
) -> Outcome {
    let run = || {
        run(&Settings {
            keep_outputs: true,
            is_trial: true,
            portable: false,
            ..settings.clone()
        })
    };
    let mut outcome = Outcome::default();
    let answer = match question {
        Question::Why { subject, depth } => {
            outcome = run();
            if matches!(outcome.status, Status::Skip | Status::Error) {
                return outcome;
            }
            let outputs = std::mem::take(&mut outcome.outputs);
            let mut on_driver = |name: &str, level| {
                let output = outputs
                    .iter()
                    .find(|output| output.name == name && output.level == level);
                output.map(|output| output.contents.clone())
            };
            let chain = why::explain(case, settings, (subject, *depth), &outcome, &mut on_driver);
            chain.map(|chain| Answer::Chain(chain.into()))
        }
        &Question::Walk {
            steps_before,
            invocation,
            time,
        } => {
            let dispatch = dispatch_after(case, settings, steps_before);
            dispatch
                .and_then(|dispatch| reference::walk(&dispatch, invocation, time))
                .map(Answer::Walk)
        }
        Question::Picture {
            steps_before,
            line,
            expression,
        } => {
            let dispatch = dispatch_after(case, settings, *steps_before);
            dispatch
                .and_then(|dispatch| reference::picture(&dispatch, line, expression))
                .map(Answer::Picture)
        }
        Question::Ruling(sides) => Ok(Answer::Ruling(arbitration::rule(
            case,
            settings,
            &run(),
            sides,
        ))),
    };
    match answer {
        Ok(answer) => Outcome {
            answer: Some(answer),
            ..outcome
        },
        Err(error) => error.into(),
    }
}

fn dispatch_after(case: &Case, settings: &Settings, steps: u64) -> Result<Rc<Run>> {
    let (_, history) = why::run_with_history(case, settings, Some(steps + 1), 1)?;
    let latest = history
        .borrow_mut()
        .latest
        .take()
        .filter(|run| run.moment.steps_before == steps);
    latest.ok_or_else(|| invalid!("that step is no dispatch"))
}
