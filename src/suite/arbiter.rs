//! A worker on the reference executor, which rules on the results of drivers.

use std::time::Duration;

use super::config::DriverChoice;
use super::protocol::Job;
use super::worker::Worker;
use crate::model::ruling::{Ruling, Side};
use crate::model::{Answer, Outcome, Question, Settings};

pub struct Arbiter {
    worker: Worker,
    settings: Settings,
    timeout: Duration,
}

impl Arbiter {
    /// Its process starts only if it is asked something.
    pub fn new(settings: &Settings, timeout: Duration) -> Self {
        Self {
            worker: Worker::new(&DriverChoice {
                is_reference: true,
                ..DriverChoice::default()
            }),
            settings: Settings {
                sanitize: Some(true),
                ..settings.for_trial()
            },
            timeout,
        }
    }

    pub fn rule(&mut self, job: &Job, sides: Vec<Side>) -> Ruling {
        let settings = Settings {
            question: Some(Question::Ruling(sides.clone())),
            ..self.settings.clone()
        };
        let outcome = self
            .worker
            .run(job, &settings, self.timeout)
            .unwrap_or_else(Outcome::from);
        match outcome.answer {
            Some(Answer::Ruling(ruling)) => ruling,
            _ => Ruling::unknown(&sides, &outcome.message.unwrap_or_default()),
        }
    }
}
