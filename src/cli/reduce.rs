//! `glassay reduce`: drives [`crate::reduce`], shows its progress, and says what it wrote.

use std::path::PathBuf;

use clap::Args;
use indicatif::ProgressBar;

use super::console::Console;
use super::exit::Exit;
use super::flags::{CheckFlags, DriverFlags};
use crate::model::Result;
use crate::model::words::counted;
use crate::reduce::{self, Drivers, NamedWorker, Progress};
use crate::suite::{Config, DriverChoice, Worker, choose_variant};

const EXAMPLES: &str = "\
Examples:
  glassay reduce glsl/blur.case.toml --out bug
      Keep its crash, hang or failure
  glassay reduce glsl/blur.case.toml --driver default --driver mesa-next --out bug
      Keep how the two differ";

/// Shrink a case that crashes, hangs, fails or differs between drivers to a small one that still
/// does
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Reduce {
    /// A case file or a .shader_test
    case: PathBuf,
    /// A new or empty folder for the reduced case
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Which case of the file's sweep to reduce, as in size=65x33
    #[arg(long, value_name = "NAME=VALUE,…")]
    sweep: Option<String>,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    drivers: DriverFlags,
}

impl Reduce {
    pub fn execute(self) -> Result<Exit> {
        let config = Config::find()?;
        let named = |choice: &DriverChoice| NamedWorker {
            name: choice.name.clone().unwrap_or("default".into()),
            worker: Worker::new(choice),
        };
        let workers = self.drivers.all(&config)?.iter().map(named).collect();
        let drivers = Drivers {
            workers,
            settings: self.checks.settings(&config),
            timeout: self.drivers.timeout(&config)?,
        };
        let variant = choose_variant(&self.case, self.sweep.as_deref())?;
        let spinner = ProgressBar::new_spinner();

        let show = |progress| spinner.set_message(describe(progress));
        let reduced = reduce::reduce(&self.case, variant.as_deref(), &self.out, drivers, &show);
        spinner.finish_and_clear();

        let reduced = reduced?;
        let console = Console::Stdout;
        console.say(format_args!("kept: {}", reduced.symptom));
        if let Some(ruling) = &reduced.ruling {
            console.say(ruling);
        }
        console.say(format_args!(
            "reduced from {} to {}",
            reduced.lines_before,
            describe(reduced.progress)
        ));
        console.say(format_args!("wrote {}", reduced.files.case.display()));
        match reduced.files.shader_test {
            Some(Ok(path)) => console.say(format_args!("wrote {}", path.display())),
            Some(Err(reason)) => console.say(format_args!("wrote no .shader_test: {reason}")),
            None => {}
        }
        Ok(Exit::Success)
    }
}

fn describe(progress: Progress) -> String {
    let lines = counted(progress.lines, "line");
    format!("{lines} after {}", counted(progress.trials, "trial"))
}
