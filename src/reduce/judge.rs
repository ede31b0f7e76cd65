//! Runs proposals on the drivers, and says whether each still shows the symptom and nothing else.
//!
//! The second half matters as much as the first. An edit easily brings in a race or a bad index,
//! and two drivers may then rightly differ. So each run is held against the same driver's first
//! one.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::{Duration, Instant};

use super::difference::telling_expectation;
use super::draft::Draft;
use super::drivers::{Drivers, NamedWorker};
use super::symptom::{self, Kind, Symptom};
use crate::model::ruling::{Ruling, Side, Standing};
use crate::model::{Action, Case, Level, Outcome, Result, Settings, Status, failed, invalid};
use crate::suite::{Arbiter, Job, Worker};

/// A trial may take so many times as long as the unreduced case, and this much more.
const TRIAL_SLOWDOWN: u32 = 10;
const TRIAL_ALLOWANCE: Duration = Duration::from_secs(5);

pub struct Judge<'a> {
    drivers: &'a mut Drivers,
    pub symptom: Symptom,
    /// Which driver is right about the unreduced case, where they give different values.
    pub ruling: Option<Ruling>,
    /// Each driver's run of the case as it was before any shrinking.
    baseline: Vec<Outcome>,
    /// An edit can make a loop endless, and such a trial is not worth the whole timeout.
    trial_timeout: Duration,
    /// The hash of each case that was refused. Each round proposes many of them again.
    refused: HashSet<u64>,
    hasher: RandomState,
    pub trials: usize,
    /// Takes the pictures of failed goldens, which nobody will look at.
    _scratch: tempfile::TempDir,
}

impl<'a> Judge<'a> {
    /// Runs the case as the user gave it, to learn what its symptom is.
    pub fn new(drivers: &'a mut Drivers, original: &Case) -> Result<Self> {
        let scratch = tempfile::tempdir()
            .map_err(|error| invalid!("cannot make a temporary folder: {error}"))?;
        let settings = &mut drivers.settings;
        settings.sanitize.get_or_insert(true);
        settings.bless = false;
        settings.keep_outputs = true;
        settings.artifacts = scratch.path().into();
        if let Some(Ok(own)) = original.timeout.map(Duration::try_from_secs_f64) {
            drivers.timeout = own;
        }
        let original = Case {
            known_failures: Vec::new(),
            ..original.clone()
        };
        let baseline = drivers.run_on_each(&original)?;
        let mut symptom = find_symptom(drivers, &original, &baseline)?;
        let ruling = arbitrate(drivers, &original, &baseline, &mut symptom);
        Ok(Self {
            ruling,
            trial_timeout: drivers.timeout,
            drivers,
            symptom,
            baseline,
            refused: HashSet::new(),
            hasher: RandomState::new(),
            trials: 0,
            _scratch: scratch,
        })
    }

    /// Takes the baseline afresh from the first draft. That has no comments, so it may have
    /// findings which a `glassay: allow` silenced in the original.
    pub fn start_from(&mut self, draft: &Draft) -> Result<()> {
        let case = draft.runnable();
        let start = Instant::now();
        self.baseline = self.drivers.run_on_each(&case)?;
        if !matches!(self.symptom.kind, Kind::Timeout { .. }) {
            let enough = TRIAL_SLOWDOWN * start.elapsed() + TRIAL_ALLOWANCE;
            self.trial_timeout = self.drivers.timeout.min(enough);
        }
        if !self.shows_symptom(&case)? {
            return Err(failed!(
                "{} is not seen again once includes and macros are expanded; it may be flaky, \
                 or depend on a macro that only one driver defines",
                self.describe()
            ));
        }
        Ok(())
    }

    /// Tries one proposal.
    pub fn accepts(&mut self, draft: &Draft) -> Result<bool> {
        let mut case = draft.runnable();
        let encoded = rmp_serde::to_vec(&case).unwrap_or_default();
        let hash = self.hasher.hash_one(encoded);
        if self.refused.contains(&hash) || case.steps.is_empty() {
            return Ok(false);
        }
        self.trials += 1;
        case.timeout = Some(self.trial_timeout.as_secs_f64());
        let is_accepted = self.shows_symptom(&case)?;
        if !is_accepted {
            self.refused.insert(hash);
        }
        Ok(is_accepted)
    }

    pub fn shows_symptom(&mut self, case: &Case) -> Result<bool> {
        let suspect = self.symptom.suspect;
        let on_suspect = self.drivers.run(suspect, case)?;
        if !self.symptom.fits(case, &on_suspect)
            || symptom::has_new_finding(&self.baseline[suspect], &on_suspect)
        {
            return Ok(false);
        }
        for (driver, then) in self.baseline.iter().enumerate() {
            if driver == suspect {
                continue;
            }
            let now = self.drivers.run(driver, case)?;
            let fails_anew = now.status != Status::Pass && now.status != then.status;
            if fails_anew || symptom::has_new_finding(then, &now) {
                return Ok(false);
            }
            if let Kind::Difference { reference, rules } = &self.symptom.kind
                && *reference == driver
                && !symptom::differ(&now, &on_suspect, rules)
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
        &mut self.drivers.workers[reference].worker
    }

    /// The draft's resources before its first step.
    pub fn before_steps(&mut self, draft: &Draft) -> Result<Outcome> {
        let settings = Settings {
            stop_after: Some(0),
            ..self.drivers.settings.clone()
        };
        let timeout = self.drivers.timeout;
        let job = Job::Case(Box::new(draft.runnable()));
        self.worker().run(&job, &settings, timeout)
    }

    /// The draft with what makes `glassay test` show the symptom: the timeout, or the other
    /// driver's result.
    pub fn finished(&mut self, draft: &Draft) -> Result<Draft> {
        let mut case = draft.case.clone();
        match &self.symptom.kind {
            Kind::Timeout { .. } => case.timeout = Some(self.drivers.timeout.as_secs_f64()),
            Kind::Difference { reference, rules } => {
                let outcomes = self.drivers.run_on_each(&draft.runnable())?;
                if let Some(right) = symptom::output(&outcomes[*reference], rules)
                    && let Some(wrong) = symptom::output(&outcomes[self.symptom.suspect], rules)
                    && let Some(expect) =
                        telling_expectation(&right.contents, &wrong.contents, rules)
                {
                    case.steps.push(Action::Expect(expect).into());
                }
                // The expectation fails on the others, with `unwritten` if they leave that part
                // out.
                let expecting = draft.with_case(case.clone()).runnable();
                for driver in (0..self.baseline.len()).filter(|driver| driver != reference) {
                    self.baseline[driver] = self.drivers.run(driver, &expecting)?;
                }
            }
            _ => {}
        }
        Ok(draft.with_case(case))
    }

    /// Checks that a `.shader_test` ends as the case does: badly on the suspect, and well on a
    /// driver that it passes on.
    pub fn confirm_translation(&mut self, path: &Path) -> Result<()> {
        let settings = Settings {
            sanitize: Some(false),
            ..self.drivers.settings.clone()
        };
        for (driver, then) in self.baseline.iter().enumerate() {
            let NamedWorker { name, worker } = &mut self.drivers.workers[driver];
            let now = worker.run(
                &Job::File(path.into(), None),
                &settings,
                self.drivers.timeout,
            )?;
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
        self.symptom.describe(&self.drivers.names())
    }

    /// What heads each file that is written.
    pub fn comment(&mut self) -> Result<String> {
        let mut text = format!("Reduced by glassay, keeping this: {}.\n", self.describe());
        text.extend(
            self.ruling
                .iter()
                .map(|ruling| format!("Before it was reduced, {ruling}.\n")),
        );
        for NamedWorker { name, worker } in &mut self.drivers.workers {
            text += &format!("{name}: {}\n", worker.driver()?.identity);
        }
        Ok(text)
    }
}

/// Asks the reference executor about a symptom that is a value. If the driver that was taken for
/// right is the one that departs from the specification, the two change places.
fn arbitrate(
    drivers: &Drivers,
    case: &Case,
    baseline: &[Outcome],
    symptom: &mut Symptom,
) -> Option<Ruling> {
    if !matches!(symptom.kind, Kind::Difference { .. } | Kind::WrongResult(_)) {
        return None;
    }
    let side = |(name, outcome): (&str, &Outcome)| Side {
        name: format!("`{name}`"),
        outputs: outcome.outputs.clone(),
    };
    let sides = drivers
        .names()
        .into_iter()
        .zip(baseline)
        .map(side)
        .collect();
    let job = Job::Case(Box::new(case.clone()));
    let ruling = Arbiter::new(&drivers.settings, drivers.timeout).rule(&job, sides);
    let departs = |driver: usize| ruling.sides[driver].standing == Standing::Departs;
    if let Kind::Difference { reference, .. } = &mut symptom.kind
        && departs(*reference)
        && !departs(symptom.suspect)
    {
        std::mem::swap(reference, &mut symptom.suspect);
    }
    Some(ruling)
}

/// Refuses a case that has no symptom, or none that could be kept.
fn find_symptom(drivers: &mut Drivers, case: &Case, baseline: &[Outcome]) -> Result<Symptom> {
    let path = case.path.display();
    for outcome in baseline {
        if matches!(outcome.status, Status::Error | Status::Skip) {
            let reason = outcome.message.as_deref().unwrap_or_default();
            return Err(invalid!("{path} cannot be run: {reason}"));
        }
    }
    let failing = if drivers.settings.deny_warnings {
        Level::Warning
    } else {
        Level::Error
    };
    let Some(symptom) = Symptom::find(baseline, failing) else {
        return Err(match baseline.len() {
            1 => invalid!(
                "{path} passes, so there is nothing to keep; \
                 to look for a difference, give --driver twice"
            ),
            _ => invalid!(
                "{path} passes on each driver with the same outputs, so there is nothing to keep"
            ),
        });
    };
    if let Kind::Difference { rules, .. } = &symptom.kind {
        for (first, again) in baseline.iter().zip(drivers.run_on_each(case)?) {
            if symptom::differ(first, &again, rules) {
                return Err(failed!(
                    "`{}` differs from run to run on one driver, \
                     so {path} cannot be reduced to a difference between two",
                    rules.name
                ));
            }
        }
    }
    Ok(symptom)
}
