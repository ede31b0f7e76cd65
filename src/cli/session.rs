//! One run of a suite, as `test` and `record` share it.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::console::{self, Console};
use super::flags::{self, CheckFlags, DriverFlags};
use super::reports::ReportFlags;
use super::{Exit, goldens};
use crate::files;
use crate::model::{Coverage, Result, Settings, invalid};
use crate::recording::{Comparison, Recorder, Recording, Take};
use crate::report::{changes, lcov, terminal};
use crate::suite::pool::{self, Progress};
use crate::suite::{
    self, CaseReport, Config, DriverChoice, Found, Job, Report, Shard, Worker, shell_word,
};

/// Each worker holds a context and a case's resources, so more seldom pay.
const MOST_DEFAULT_JOBS: usize = 8;

#[derive(Args)]
pub struct SuiteFlags {
    /// Case files, or folders to search for them [default: glsl]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the cases with this in their name; may be repeated
    #[arg(long = "filter", value_name = "TEXT")]
    filters: Vec<String>,
    /// Run only the I-th of N equal parts, from 1/N to N/N
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE, hide_default_value = true)]
    pub shard: Shard,
    /// How many workers run at once [default: one a core, up to 8; 1 where times are recorded]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How often `record` and --baseline run each case
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(2..))]
    runs: u32,
    /// Leave out the lines of cases that pass or skip with nothing to report
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    pub drivers: DriverFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl SuiteFlags {
    /// Whether cases were left out on purpose.
    pub fn is_partial(&self) -> bool {
        !self.filters.is_empty()
            || self.shard != Shard::WHOLE
            || self.paths.iter().any(|path| path.is_file())
    }
}

/// The cases in `paths`, else in those of `glassay.toml`, else in `glsl`.
pub fn find_cases(paths: &[PathBuf], config: &Config) -> Result<Vec<Found>> {
    match [paths, &config.paths]
        .into_iter()
        .find(|paths| !paths.is_empty())
    {
        Some(paths) => suite::discover(paths),
        None if Path::new("glsl").exists() => suite::discover(&["glsl".into()]),
        None => Err(invalid!(
            "there is no glsl folder here; name the case files or their folder, such as `.`"
        )),
    }
}

pub struct Session<'a> {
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
    exit: Exit,
}

impl<'a> Session<'a> {
    pub fn new(flags: &'a SuiteFlags, config: &Config) -> Result<Self> {
        let reports = flags.reports.or_configured(config);
        Ok(Self {
            flags,
            start: Instant::now(),
            cases: suite::select(
                find_cases(&flags.paths, config)?,
                &flags.filters,
                flags.shard,
            )?,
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
    }

    pub fn record(&mut self, driver: &DriverChoice) -> Result<Recording> {
        let recorder = Recorder::new(self.flags.runs)?;
        // Workers that share a device disturb each other's times.
        self.run(driver, 1, Some(&recorder))?;
        let driver = self.results.report.drivers[0].1.clone();
        Ok(recorder.finish(Take {
            driver,
            shard: self.flags.shard,
            flags: flags::spelled(&self.settings),
        }))
    }

    pub fn raise(&mut self, exit: Exit) {
        self.results.exit = self.results.exit.max(exit);
    }

    fn run(
        &mut self,
        driver: &DriverChoice,
        default_jobs: usize,
        recorder: Option<&Recorder>,
    ) -> Result<()> {
        let borrowed = if self.settings.bless {
            goldens::borrowed(&self.cases)
        } else {
            HashMap::new()
        };
        // In order, so that a shared golden is written before the other cases are held to it.
        let jobs = if borrowed.is_empty() {
            self.jobs.map_or(default_jobs, NonZeroUsize::get)
        } else {
            1
        };
        let work = |worker: &mut Worker, case: &Found| {
            let (job, mut settings) = (
                Job::File(case.path.clone()),
                settings_for(case, driver, &self.settings),
            );
            settings.borrowed_goldens = borrowed.get(&case.name).cloned().unwrap_or_default();
            let start = Instant::now();
            let mut run = |settings: &Settings| worker.run(&job, settings, self.timeout);
            let outcome = match recorder {
                Some(recorder) => recorder.record(case, &settings, run)?,
                None => run(&settings)?,
            };
            let Found { name, path } = case.clone();
            Ok(CaseReport {
                name,
                path,
                driver_name: driver.name.clone(),
                outcome,
                seconds: start.elapsed().as_secs_f64(),
            })
        };
        let bar = progress_bar(self.cases.len());
        let say = |text: String| bar.suspend(|| self.console.say(text));
        let Results {
            report,
            coverage,
            exit,
        } = &mut self.results;
        let tell = |progress| match progress {
            Progress::Started(found) => {
                say(terminal::driver(driver.name.as_deref(), &found));
                report.drivers.push((driver.name.clone(), found));
            }
            Progress::<CaseReport>::Finished(mut case) => {
                if !self.flags.quiet || terminal::is_notable(&case.outcome) {
                    say(terminal::case(&case));
                }
                bar.inc(1);
                *exit = Exit::from(&case.outcome).max(*exit);
                lcov::merge(coverage, std::mem::take(&mut case.outcome.coverage));
                report.cases.push(case);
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
        } = self.results;
        report.cases.sort_by(|a, b| a.name.cmp(&b.name));
        if report.drivers.len() > 1 {
            self.console
                .say(format_args!("\n{}", terminal::table(&report)));
        }
        if !report.drivers.is_empty() {
            self.console.say(format_args!(
                "\n{}",
                terminal::summary(&report, self.start.elapsed().as_secs_f64())
            ));
        }
        if let Some(comparison) = baseline {
            self.console
                .say(format_args!("\n{}", changes::render(comparison)));
        }
        exit.max(self.reports.write(&report, &coverage, baseline))
    }
}

fn settings_for(case: &Found, driver: &DriverChoice, settings: &Settings) -> Settings {
    let path = case.path.to_string_lossy();
    let mut command = vec!["glassay test --bless".to_owned()];
    command.extend(flags::spelled(settings));
    command.extend(
        driver
            .name
            .iter()
            .map(|name| format!("--driver={}", shell_word(name))),
    );
    command.extend(driver.device.map(|device| format!("--device={device}")));
    command.extend(path.starts_with('-').then(|| "--".to_owned()));
    command.push(shell_word(&path));
    let mut root = settings.artifacts.clone();
    root.extend(driver.name.as_deref().map(files::safe_name));
    Settings {
        artifacts: case.folder_in(&root),
        bless_command: command.join(" "),
        ..settings.clone()
    }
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
