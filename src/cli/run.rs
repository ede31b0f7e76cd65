//! `glassay run`: runs one shader or case, prints its findings, and saves what it wrote.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;

use super::console::{self, Console};
use super::evidence::Chains;
use super::exit::Exit;
use super::flags::{CheckFlags, DriverFlags, ReportFlags, ShaderFlags};
use super::made_up::BareRun;
use super::partial_groups;
use super::suite_run::same_run;
use crate::model::settings::WhyCommand;
use crate::model::{Output, Result, Settings, invalid};
use crate::report::terminal;
use crate::suite::{CaseReport, Config, DriverChoice, Job, Report, Worker, shell_word};
use crate::{case, check, files};

const EXAMPLES: &str = "\
Examples:
  glassay run gradient.comp --size 256x256
  glassay run blur.comp --input source=photo.png --uniform radius=4 --define WRAP
  glassay run scan.comp --input In=numbers.npy --threads 4096 --print-from 17,0,0";

/// Run one shader with no case file, print its findings and save what it wrote
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// A compute shader, or a case whose outputs to save
    shader: PathBuf,
    /// Where the images and buffers that it wrote go [default: glassay-out]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    flags: ShaderFlags,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    drivers: DriverFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Run {
    pub fn execute(self) -> Result<Exit> {
        let config = Config::find()?;
        let job = self.flags.job(&self.shader)?;
        let driver = self.drivers.one(&config)?;
        let settings = self.settings(&job, &driver, &config)?;
        let timeout = self.drivers.timeout(&config)?;
        let console = self.reports.console();

        let mut worker = Worker::new(&driver);
        let found = worker.driver()?;
        console.say(terminal::driver(driver.name.as_deref(), &found));
        let start = Instant::now();
        let mut outcome = worker.run(&job, &settings, timeout)?;
        if let Job::Bare(bare) = &job {
            BareRun {
                bare,
                worker: &mut worker,
                settings: &settings,
                timeout,
            }
            .qualify(&mut outcome)?;
            partial_groups::check(bare, &mut worker, &settings, timeout, &mut outcome)?;
        }
        let outputs = std::mem::take(&mut outcome.outputs);
        let coverage = std::mem::take(&mut outcome.coverage);
        let seconds = start.elapsed().as_secs_f64();
        Chains::new(&settings).add(&mut outcome, &mut worker, &job, &settings);
        let case = CaseReport {
            name: self.case_name(&job),
            path: self.shader,
            variant: job.variant().map(String::from),
            driver_name: driver.name.clone(),
            outcome,
            seconds,
        };
        console.say(terminal::case(&case));

        let ran = Exit::from(&case.outcome);
        let saved = save_all(&outputs, &settings.artifacts, &case.outcome.inputs, console);
        let report = Report {
            drivers: vec![(driver.name, found)],
            cases: vec![case],
            application: None,
        };
        let reported = self.reports.write(&report, &coverage, None);
        Ok(ran.max(saved).max(reported))
    }

    fn settings(&self, job: &Job, driver: &DriverChoice, config: &Config) -> Result<Settings> {
        let defaults = self.reports.gathering(self.checks.settings(config))?;
        let is_bare = matches!(job, Job::Bare(_));
        let variant = job.variant();
        let sweep = variant.map(|label| format!("--sweep={} ", shell_word(label)));
        let path = sweep.unwrap_or_default() + &shell_word(&self.shader.to_string_lossy());
        let why_command = Some(WhyCommand::Shell(same_run(
            &self.shader,
            variant,
            driver,
            &defaults,
        )));
        Ok(Settings {
            keep_outputs: true,
            saves_images: is_bare,
            // It tells which stores the made-up inputs never reach.
            coverage: defaults.coverage || is_bare,
            artifacts: self.out.clone().unwrap_or(defaults.artifacts),
            bless_command: format!("glassay test --bless {path}"),
            why_command,
            ..defaults
        })
    }

    fn case_name(&self, job: &Job) -> String {
        if let Job::File(path, variant) = job {
            return case::with_variant(&case::name(path), variant.as_deref());
        }
        let stem = self.shader.file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }
}

/// Saves each output that a step changed, also after one has failed.
fn save_all(outputs: &[Output], folder: &Path, inputs: &[PathBuf], console: Console) -> Exit {
    let mut exit = Exit::Success;
    for output in outputs.iter().filter(|output| output.changed) {
        match save(output, folder, inputs) {
            Ok(paths) => {
                for path in paths {
                    console.say(format_args!("wrote {}", path.display()));
                }
            }
            Err(error) => exit = exit.max(console::error(&error)),
        }
    }
    exit
}

/// Saves an output, unless that could replace a file that the run read.
fn save(output: &Output, folder: &Path, inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    for ending in ["png", "npy"] {
        let target = folder.join(format!("{}.{ending}", files::safe_name(&output.name)));
        if let Some(input) = files::find_same(&target, inputs) {
            return Err(invalid!(
                "`{}` would replace the input {}; choose another --out",
                output.name,
                input.display()
            ));
        }
    }
    check::save(output, folder)
}
