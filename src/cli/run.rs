use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;

use super::flags::{CheckFlags, DriverFlags};
use super::reports::ReportFlags;
use super::shader_flags::ShaderFlags;
use super::{Exit, console};
use crate::model::{Output, Result, Settings, invalid};
use crate::report::terminal;
use crate::suite::{CaseReport, Config, Job, Report, Worker, shell_word};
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
        let (job, driver) = (self.flags.job(&self.shader)?, self.drivers.one(&config)?);
        let defaults = self.reports.gathering(self.checks.settings(&config))?;
        let settings = Settings {
            keep_outputs: true,
            saves_images: matches!(job, Job::Bare(_)),
            artifacts: self.out.unwrap_or(defaults.artifacts),
            bless_command: format!(
                "glassay test --bless {}",
                shell_word(&self.shader.to_string_lossy())
            ),
            ..defaults
        };
        let (console, mut worker) = (self.reports.console(), Worker::new(&driver));
        let found = worker.driver()?;
        console.say(terminal::driver(driver.name.as_deref(), &found));

        let start = Instant::now();
        let mut outcome = worker.run(&job, &settings, self.drivers.timeout(&config)?)?;
        let seconds = start.elapsed().as_secs_f64();
        let (outputs, coverage) = (
            std::mem::take(&mut outcome.outputs),
            std::mem::take(&mut outcome.coverage),
        );
        let mut exit = Exit::from(&outcome);
        let name = match job {
            Job::File(_) => case::name(&self.shader),
            _ => self
                .shader
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
        };
        let case = CaseReport {
            name,
            path: self.shader,
            driver_name: driver.name.clone(),
            outcome,
            seconds,
        };
        console.say(terminal::case(&case));
        for output in outputs.iter().filter(|output| output.changed) {
            match save(output, &settings.artifacts, &case.outcome.inputs) {
                Ok(paths) => paths
                    .iter()
                    .for_each(|path| console.say(format_args!("wrote {}", path.display()))),
                Err(error) => exit = exit.max(console::error(&error)),
            }
        }
        let report = Report {
            drivers: vec![(driver.name, found)],
            cases: vec![case],
        };
        Ok(exit.max(self.reports.write(&report, &coverage, None)))
    }
}

/// Saves an output, unless that could replace a file that the run read.
fn save(output: &Output, folder: &Path, inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let targets = ["png", "npy"]
        .map(|ending| folder.join(format!("{}.{ending}", files::safe_name(&output.name))));
    match targets
        .iter()
        .find_map(|target| files::find_same(target, inputs))
    {
        Some(input) => Err(invalid!(
            "`{}` would replace the input {}; choose another --out",
            output.name,
            input.display()
        )),
        None => check::save(output, folder),
    }
}
