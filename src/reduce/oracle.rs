//! Runs proposals on the drivers, and says whether each still shows the symptom and nothing else.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::{Duration, Instant};

use super::draft::Draft;
use super::symptom::{self, Kind, Symptom};
use super::witness::witness;
use crate::model::{Action, Case, Level, Outcome, Result, Settings, Status, Step, failed, invalid};
use crate::suite::{Job, Worker};

/// A driver to reduce on.
pub struct NamedWorker {
    pub name: String,
    pub worker: Worker,
}

pub struct Bench {
    pub drivers: Vec<NamedWorker>,
    pub settings: Settings,
    pub timeout: Duration,
}

pub struct Oracle<'a> {
    bench: &'a mut Bench,
    pub symptom: Symptom,
    /// Each driver's run of the case as it was before any shrinking.
    baseline: Vec<Outcome>,
    /// An edit can make a loop endless, and such a trial is not worth the whole timeout.
    trial_timeout: Duration,
    refused: HashSet<u64>,
    hasher: RandomState,
    pub trials: usize,
    /// Takes the pictures of failed goldens, which nobody will look at.
    _scratch: tempfile::TempDir,
}

impl Bench {
    fn run(&mut self, driver: usize, job: &Job) -> Result<Outcome> {
        self.drivers[driver]
            .worker
            .run(job, &self.settings, self.timeout)
    }

    fn run_all(&mut self, job: &Job) -> Result<Vec<Outcome>> {
        (0..self.drivers.len())
            .map(|driver| self.run(driver, job))
            .collect()
    }
}

fn job(case: Case) -> Job {
    Job::Case(case.into())
}

impl<'a> Oracle<'a> {
    pub fn new(bench: &'a mut Bench, original: &Case) -> Result<Self> {
        let scratch = tempfile::tempdir()
            .map_err(|error| invalid!("cannot make a temporary folder: {error}"))?;
        bench.settings = Settings {
            sanitize: bench.settings.sanitize.or(Some(true)),
            bless: false,
            keep_outputs: true,
            artifacts: scratch.path().into(),
            ..bench.settings.clone()
        };
        bench.timeout = original
            .timeout
            .and_then(|limit| Duration::try_from_secs_f64(limit).ok())
            .unwrap_or(bench.timeout);
        let (path, original) = (
            original.path.display(),
            job(Case {
                known_failures: Vec::new(),
                ..original.clone()
            }),
        );
        let baseline = bench.run_all(&original)?;
        if let Some(unrun) = baseline
            .iter()
            .find(|outcome| matches!(outcome.status, Status::Error | Status::Skip))
        {
            return Err(invalid!(
                "{path} cannot be run: {}",
                unrun.message.as_deref().unwrap_or_default()
            ));
        }
        let failing = if bench.settings.deny_warnings {
            Level::Warning
        } else {
            Level::Error
        };
        let symptom = Symptom::find(&baseline, failing).ok_or_else(|| match bench.drivers.len() {
            1 => invalid!("{path} passes, so there is nothing to keep; to look for a difference, give --driver twice"),
            _ => invalid!("{path} passes on each driver with the same outputs, so there is nothing to keep"),
        })?;
        if let Kind::Difference { rules, .. } = &symptom.kind
            && bench
                .run_all(&original)?
                .iter()
                .zip(&baseline)
                .any(|(again, first)| symptom::differ(first, again, rules))
        {
            return Err(failed!(
                "`{}` differs from run to run on one driver, so {path} cannot be reduced to a difference between two",
                rules.name
            ));
        }
        let (refused, hasher, trials) = Default::default();
        Ok(Self {
            trial_timeout: bench.timeout,
            bench,
            symptom,
            baseline,
            refused,
            hasher,
            trials,
            _scratch: scratch,
        })
    }

    /// Takes the findings that are allowed from the first draft, whose comments no longer silence any.
    pub fn start_from(&mut self, draft: &Draft) -> Result<()> {
        let (started, case) = (Instant::now(), draft.runnable());
        self.baseline = self.bench.run_all(&job(case.clone()))?;
        if !matches!(self.symptom.kind, Kind::Timeout { .. }) {
            self.trial_timeout = self
                .bench
                .timeout
                .min(Duration::from_secs(5) + 10 * started.elapsed());
        }
        match self.shows_symptom(&case)? {
            true => Ok(()),
            false => Err(failed!(
                "{} is not seen again once includes and macros are expanded; it may be flaky, or depend on a macro that only one driver defines",
                self.describe()
            )),
        }
    }

    pub fn accepts(&mut self, draft: &Draft) -> Result<bool> {
        let case = draft.runnable();
        let key = self
            .hasher
            .hash_one(rmp_serde::to_vec(&case).unwrap_or_default());
        if self.refused.contains(&key) || case.steps.is_empty() {
            return Ok(false);
        }
        self.trials += 1;
        let accepted = self.shows_symptom(&Case {
            timeout: Some(self.trial_timeout.as_secs_f64()),
            ..case
        })?;
        self.refused.extend((!accepted).then_some(key));
        Ok(accepted)
    }

    pub fn shows_symptom(&mut self, case: &Case) -> Result<bool> {
        let job = &job(case.clone());
        let suspect = self.bench.run(self.symptom.suspect, job)?;
        if !self.symptom.fits(case, &suspect)
            || symptom::has_new_doubt(&self.baseline[self.symptom.suspect], &suspect)
        {
            return Ok(false);
        }
        for driver in (0..self.baseline.len()).filter(|driver| *driver != self.symptom.suspect) {
            let (then, now) = (&self.baseline[driver], self.bench.run(driver, job)?);
            let lost_difference = matches!(&self.symptom.kind, Kind::Difference { reference, rules } if *reference == driver && !symptom::differ(&now, &suspect, rules));
            if lost_difference
                || symptom::has_new_doubt(then, &now)
                || ![Status::Pass, then.status].contains(&now.status)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Less work would turn a hang into a run that only just times out.
    pub fn may_resize(&self) -> bool {
        !matches!(self.symptom.kind, Kind::Timeout { .. })
    }

    /// The driver that is least likely to crash or hang when asked about a shader.
    fn reference(&self) -> usize {
        match self.symptom.kind {
            Kind::Difference { reference, .. } => reference,
            _ => (self.symptom.suspect + 1) % self.baseline.len(),
        }
    }

    pub fn worker(&mut self) -> &mut Worker {
        let reference = self.reference();
        &mut self.bench.drivers[reference].worker
    }

    /// The draft's resources before its first step.
    pub fn before_steps(&mut self, draft: &Draft) -> Result<Outcome> {
        let (settings, timeout) = (
            Settings {
                stop_after: Some(0),
                ..self.bench.settings.clone()
            },
            self.bench.timeout,
        );
        self.worker()
            .run(&job(draft.runnable()), &settings, timeout)
    }

    /// The draft with what makes `glassay test` show the symptom: the timeout, or the other driver's result.
    pub fn finished(&mut self, draft: &Draft) -> Result<Draft> {
        let mut case = draft.case.clone();
        match &self.symptom.kind {
            Kind::Timeout { .. } => case.timeout = Some(self.bench.timeout.as_secs_f64()),
            Kind::Difference { reference, rules } => {
                let outcomes = self.bench.run_all(&job(draft.runnable()))?;
                let [right, wrong] = [*reference, self.symptom.suspect]
                    .map(|driver| symptom::output(&outcomes[driver], rules));
                let expect = right
                    .zip(wrong)
                    .and_then(|(right, wrong)| witness(&right.contents, &wrong.contents, rules));
                case.steps
                    .extend(expect.map(|expect| Step::from(Action::Expect(expect))));
                // The expectation fails on the others, with `unwritten` if they leave that part out.
                let expecting = job(draft.with_case(case.clone()).runnable());
                for driver in (0..self.baseline.len()).filter(|driver| driver != reference) {
                    self.baseline[driver] = self.bench.run(driver, &expecting)?;
                }
            }
            _ => {}
        }
        Ok(draft.with_case(case))
    }

    /// Checks that a `.shader_test` ends as the case does: badly on the suspect, and well on a driver that it passes on.
    pub fn confirm_translation(&mut self, path: &Path) -> Result<()> {
        let settings = Settings {
            sanitize: Some(false),
            ..self.bench.settings.clone()
        };
        for (driver, then) in self.baseline.iter().enumerate() {
            let NamedWorker { name, worker } = &mut self.bench.drivers[driver];
            let now = worker.run(&Job::File(path.into()), &settings, self.bench.timeout)?;
            let wanted = match self.symptom.kind {
                _ if driver == self.symptom.suspect => then.status.max(Status::Fail),
                Kind::Difference { reference, .. } if reference == driver => Status::Pass,
                _ if then.status == Status::Pass => Status::Pass,
                _ => continue,
            };
            if now.status != wanted {
                let why = now
                    .message
                    .map(|message| format!(": {message}"))
                    .unwrap_or_default();
                return Err(failed!(
                    "as one, its status on {name} is {}, not {wanted}{why}",
                    now.status
                ));
            }
        }
        Ok(())
    }

    pub fn describe(&self) -> String {
        self.symptom.describe(
            &self
                .bench
                .drivers
                .iter()
                .map(|driver| &*driver.name)
                .collect::<Vec<_>>(),
        )
    }

    /// The lines that head each file written. Both formats start a comment with `#`.
    pub fn comment(&mut self) -> Result<String> {
        let mut text = format!("Reduced by glassay, keeping this: {}.\n", self.describe());
        for NamedWorker { name, worker } in &mut self.bench.drivers {
            text += &format!("{name}: {}\n", worker.driver()?.identity);
        }
        Ok(text)
    }
}
