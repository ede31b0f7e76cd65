//! A folder of cases as the tests of one `cargo test` target.
//!
//! libtest runs tests on several threads. Each takes an idle worker or starts one, and puts it
//! back.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::model::settings::{WhyCommand, bless_requested};
use crate::model::{Result, Settings};
use crate::suite::{self, Config, DriverChoice, Found, Verdict, Worker};

/// Runs each case file below `folder` as one test, under `cargo test` or `cargo nextest`, and
/// exits.
///
/// Call it first thing in the `main` of a test target that has `harness = false`:
///
/// ```no_run
/// fn main() {
///     glassay::harness("glsl")
/// }
/// ```
///
/// Cases run in worker processes, so a crash or a hang fails one test. A skipped case and a known
/// failure show as ignored. `GLASSAY_BLESS=1` accepts new goldens, and `GLASSAY_DRIVER` names a
/// driver from `glassay.toml`, or `reference`.
#[allow(clippy::needless_doctest_main)]
pub fn harness(folder: impl AsRef<Path>) -> ! {
    suite::serve_if_asked();
    let arguments = Arguments::from_args();
    let remarks = Arc::default();
    let trials = trials(folder.as_ref(), &remarks).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        std::process::exit(2)
    });
    let conclusion = libtest_mimic::run(&arguments, trials);
    for remark in lock(&remarks).iter() {
        eprintln!("{remark}\n");
    }
    conclusion.exit()
}

struct Runner {
    driver: DriverChoice,
    settings: Settings,
    timeout: Duration,
    idle: Mutex<Vec<Worker>>,
    /// The warnings and prints of cases that passed, for which libtest's output has no place.
    remarks: Arc<Mutex<Vec<String>>>,
}

fn trials(folder: &Path, remarks: &Arc<Mutex<Vec<String>>>) -> Result<Vec<Trial>> {
    let config = Config::find()?;
    let named = Config::named_by_environment();
    let runner = Arc::new(Runner {
        driver: config.drivers(named.as_slice())?.swap_remove(0),
        settings: Settings {
            bless: bless_requested(),
            ..config.settings()
        },
        timeout: config.timeout()?,
        idle: Mutex::default(),
        remarks: Arc::clone(remarks),
    });
    let trial = |case: Found| {
        let runner = Arc::clone(&runner);
        Trial::ignorable_test(case.name.clone(), move || runner.run(&case))
    };
    Ok(suite::discover(&[folder.to_owned()])?
        .into_iter()
        .map(trial)
        .collect())
}

impl Runner {
    fn bless_command(&self, case: &Found) -> String {
        let driver = self.driver.name.as_deref();
        let mut variables = Vec::from_iter(driver.map(|name| ("GLASSAY_DRIVER", name)));
        variables.push(("GLASSAY_BLESS", "1"));
        let test = suite::shell_word(&case.name);
        format!("{} -- --exact {test}", suite::cargo_test_with(&variables))
    }

    fn why_command(&self, case: &Found) -> WhyCommand {
        let driver = self
            .driver
            .name
            .iter()
            .map(|name| format!("--driver={} ", suite::shell_word(name)));
        let sweep = case
            .variant
            .iter()
            .map(|label| format!("--sweep={} ", suite::shell_word(label)));
        WhyCommand::Shell(
            driver
                .chain(sweep)
                .chain([suite::shell_word(&case.path.to_string_lossy())])
                .collect(),
        )
    }

    fn run(&self, case: &Found) -> Result<Completion, Failed> {
        let settings = Settings {
            artifacts: case.folder_in(&self.settings.artifacts),
            bless_command: self.bless_command(case),
            why_command: Some(self.why_command(case)),
            ..self.settings.clone()
        };
        let mut worker = lock(&self.idle)
            .pop()
            .unwrap_or_else(|| Worker::new(&self.driver));
        let outcome = worker.run(&case.job(), &settings, self.timeout)?;
        lock(&self.idle).push(worker);

        let verdict = Verdict::of(&outcome);
        let mut details = outcome.details();
        details.extend(verdict.remark());
        let details = details.join("\n");
        match verdict {
            Verdict::Failed | Verdict::Malformed => Err(details.into()),
            Verdict::Skipped => Ok(Completion::ignored_with(details)),
            Verdict::KnownFailure { .. } => Ok(Completion::ignored_with(
                verdict.remark().unwrap_or_default(),
            )),
            Verdict::Passed | Verdict::UnexpectedPass { .. } => {
                if !details.is_empty() {
                    lock(&self.remarks).push(format!("---- {} ----\n{details}", case.name));
                }
                Ok(Completion::Completed)
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
