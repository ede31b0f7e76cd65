//! The drivers that a case is reduced on. Elsewhere, each is known by its position among these.

use std::time::Duration;

use crate::model::{Case, Outcome, Result, Settings};
use crate::suite::{Job, Worker};

pub struct NamedWorker {
    pub name: String,
    pub worker: Worker,
}

pub struct Drivers {
    /// In the order of `--driver`. Never empty.
    pub workers: Vec<NamedWorker>,
    pub settings: Settings,
    pub timeout: Duration,
}

impl Drivers {
    pub(super) fn run(&mut self, driver: usize, case: &Case) -> Result<Outcome> {
        let job = Job::Case(Box::new(case.clone()));
        let worker = &mut self.workers[driver].worker;
        worker.run(&job, &self.settings, self.timeout)
    }

    pub(super) fn run_on_each(&mut self, case: &Case) -> Result<Vec<Outcome>> {
        let drivers = 0..self.workers.len();
        drivers.map(|driver| self.run(driver, case)).collect()
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.workers.iter().map(|named| &*named.name).collect()
    }
}
