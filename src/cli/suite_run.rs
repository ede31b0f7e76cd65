//! One run of many cases, as `test` and `record` share it.
//!
//! A [`SuiteRun`] is made from the flags, runs the cases on one driver after another, and prints
//! each result as it comes. [`SuiteRun::finish`] then prints the totals and writes the reports.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::console::{self, Console};
use super::evidence::{Chains, Pictures};
use super::exit::Exit;
use super::flags::{ReportFlags, SuiteFlags, flags_for};
use super::rulings;
use super::shared_goldens::SharedGoldens;
use crate::files;
use crate::model::settings::WhyCommand;
use crate::model::{Coverage, Result, Settings};
use crate::recording::{Comparison, Conditions, Recorder, Recording};
use crate::report::{changes, lcov, terminal};
use crate::suite::pool::{self, Progress};
use crate::suite::{CaseReport, Config, DriverChoice, Found, Report, Worker, shell_word};

/// Each worker holds a context and a case's resources, so more seldom pay.
const MOST_DEFAULT_JOBS: usize = 8;

pub struct SuiteRun<'a> {
    flags: &'a SuiteFlags,
    cases: Vec<Found>,
    pub settings: Settings,
    timeout: Duration,
    jobs: Option<NonZeroUsize>,
    reports: ReportFlags,
    pub console: Console,
    start: Instant,
    results: Results,
}

#[derive(Default)]
struct Results {
    report: Report,
    coverage: Coverage,
    pictures: Pictures,
    exit: Exit,
}

impl Results {
    fn add(&mut self, mut case: CaseReport) {
        self.exit = self.exit.max(Exit::from(&case.outcome));
        lcov::merge(
            &mut self.coverage,
            std::mem::take(&mut case.outcome.coverage),
        );
        self.pictures.admit(&mut case.outcome);
        self.report.cases.push(case);
    }
}

impl<'a> SuiteRun<'a> {
    pub fn new(flags: &'a SuiteFlags, config: &Config) -> Result<Self> {
        let reports = flags.reports.or_configured(config);
        Ok(Self {
            flags,
            start: Instant::now(),
            cases: flags.cases(config)?,
            settings: reports.gathering(flags.checks.settings(config))?,
            timeout: flags.drivers.timeout(config)?,
            jobs: flags.jobs.or(config.jobs),
            console: reports.console(),
            reports,
            results: Results::default(),
        })
    }

    /// Runs every case on each driver. A driver that cannot start does not stop the others.
    pub fn test(&mut self, drivers: &[DriverChoice]) {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        for driver in drivers {
            if let Err(error) = self.run(driver, cores.min(MOST_DEFAULT_JOBS), None) {
                self.raise(console::error(&error));
            }
        }
        self.add_chains(drivers);
        rulings::between_drivers(
            &mut self.results.report,
            drivers,
            &self.settings,
            self.timeout,
        );
    }

    fn add_chains(&mut self, drivers: &[DriverChoice]) {
        let mut chains = Chains::new(&self.settings);
        let runs = &mut self.results.report.cases;
        runs.sort_by(|a, b| a.name.cmp(&b.name));
        for driver in drivers {
            let mut worker = Worker::new(driver);
            for run in runs.iter_mut().filter(|run| run.driver_name == driver.name) {
                let Ok(index) = self
                    .cases
                    .binary_search_by_key(&&run.name, |case| &case.name)
                else {
                    continue;
                };
                let case = &self.cases[index];
                let (job, settings) = (case.job(), settings_for(case, driver, &self.settings));
                chains.add(&mut run.outcome, &mut worker, &job, &settings);
            }
        }
    }

    /// Adds a picture of each image that has changed, if a report will show it.
    pub fn picture_changes(&mut self, recordings: [&Recording; 2]) -> Result<()> {
        let Results {
            report, pictures, ..
        } = &mut self.results;
        report.cases.sort_by(|a, b| a.name.cmp(&b.name));
        match self.settings.keep_mismatches {
            true => pictures.add_changes(&mut report.cases, recordings),
            false => Ok(()),
        }
    }

    /// Adds the reference executor's ruling to each case whose result has changed.
    pub fn rule_on_changes(&mut self, comparison: &mut Comparison, recordings: [&Recording; 2]) {
        rulings::on_changes(
            &mut self.results.report,
            comparison,
            recordings,
            &self.settings,
            self.timeout,
        );
    }

    /// Runs every case several times on one driver, and keeps what they did.
    pub fn record(&mut self, driver: &DriverChoice) -> Result<Recording> {
        let recorder = Recorder::new(self.flags.runs)?;
        // Workers that share a device disturb each other's times.
        self.run(driver, 1, Some(&recorder))?;
        self.add_chains(std::slice::from_ref(driver));
        let driver = self.results.report.drivers[0].1.clone();
        Ok(recorder.finish(Conditions {
            driver,
            shard: self.flags.shard,
            flags: flags_for(&self.settings),
        }))
    }

    /// Makes the exit status at least `exit`.
    pub fn raise(&mut self, exit: Exit) {
        self.results.exit = self.results.exit.max(exit);
    }

    fn run(
        &mut self,
        driver: &DriverChoice,
        default_jobs: usize,
        recorder: Option<&Recorder>,
    ) -> Result<()> {
        let shared = if self.settings.bless {
            SharedGoldens::among(&self.cases)
        } else {
            SharedGoldens::default()
        };
        // One worker keeps the order, so a shared golden is written before others are held to it.
        let jobs = if shared.is_empty() {
            self.jobs.map_or(default_jobs, NonZeroUsize::get)
        } else {
            1
        };
        let work = |worker: &mut Worker, case: &Found| {
            let mut settings = settings_for(case, driver, &self.settings);
            settings.borrowed_goldens = shared.borrowed_by(case);
            let job = case.job();
            let start = Instant::now();
            let mut run = |settings: &Settings| worker.run(&job, settings, self.timeout);
            let outcome = match recorder {
                Some(recorder) => recorder.record(case, &settings, run)?,
                None => run(&settings)?,
            };
            Ok(CaseReport {
                name: case.name.clone(),
                path: case.path.clone(),
                variant: case.variant.clone(),
                driver_name: driver.name.clone(),
                outcome,
                seconds: start.elapsed().as_secs_f64(),
            })
        };
        let bar = progress_bar(self.cases.len());
        let say = |text: String| bar.suspend(|| self.console.say(text));
        let tell = |progress: Progress<CaseReport>| match progress {
            Progress::Started(found) => {
                say(terminal::driver(driver.name.as_deref(), &found));
                self.results
                    .report
                    .drivers
                    .push((driver.name.clone(), found));
            }
            Progress::Finished(case) => {
                if !self.flags.quiet || terminal::is_notable(&case.outcome) {
                    say(terminal::case(&case));
                }
                bar.inc(1);
                self.results.add(case);
            }
        };
        let result = pool::for_each(driver, jobs, &self.cases, work, tell);
        bar.finish_and_clear();
        result
    }

    /// Prints the totals and writes the reports.
    pub fn finish(self, baseline: Option<&Comparison>) -> Exit {
        let Results {
            mut report,
            coverage,
            exit,
            ..
        } = self.results;
        report.cases.sort_by(|a, b| a.name.cmp(&b.name));
        let paragraph = |text: String| self.console.say(format_args!("\n{text}"));
        if report.drivers.len() > 1 {
            paragraph(terminal::table(&report));
            terminal::rulings(&report).into_iter().for_each(paragraph);
        }
        if !report.drivers.is_empty() {
            paragraph(terminal::summary(
                &report,
                self.start.elapsed().as_secs_f64(),
            ));
        }
        if let Some(comparison) = baseline {
            paragraph(changes::render(comparison));
        }
        exit.max(self.reports.write(&report, &coverage, baseline))
    }
}

/// Gives each case, on each driver, a folder of its own for the pictures of failed goldens.
fn settings_for(case: &Found, driver: &DriverChoice, settings: &Settings) -> Settings {
    let mut root = settings.artifacts.clone();
    if let Some(name) = &driver.name {
        root.push(files::safe_name(name));
    }
    let arguments = same_run(&case.path, case.variant.as_deref(), driver, settings);
    Settings {
        artifacts: case.folder_in(&root),
        bless_command: format!("glassay test --bless {arguments}"),
        why_command: Some(WhyCommand::Shell(arguments)),
        ..settings.clone()
    }
}

/// The arguments with which another command runs this one case in the same way.
pub fn same_run(
    path: &Path,
    variant: Option<&str>,
    driver: &DriverChoice,
    settings: &Settings,
) -> String {
    let mut words = flags_for(settings);
    if let Some(name) = &driver.name {
        words.push(format!("--driver={}", shell_word(name)));
    }
    if let Some(device) = driver.device {
        words.push(format!("--device={device}"));
    }
    if let Some(api) = driver.api {
        words.push(format!("--api={api}"));
    }
    words.extend(variant.map(|label| format!("--sweep={}", shell_word(label))));
    let path = path.to_string_lossy();
    if path.starts_with('-') {
        words.push("--".to_owned());
    }
    words.push(shell_word(&path));
    words.join(" ")
}

/// Drawn on stderr, and only if that is a terminal.
fn progress_bar(cases: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:40}] {pos}/{len} {elapsed}")
        .expect("the template is valid");
    let bar = ProgressBar::new(cases as u64).with_style(style.progress_chars("=> "));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(500));
    }
    bar
}
