//! `glassay record`: runs the cases on one driver, and stores what they did.

use std::path::PathBuf;

use clap::Args;

use super::exit::Exit;
use super::flags::SuiteFlags;
use super::suite_run::SuiteRun;
use crate::model::Result;
use crate::recording;
use crate::suite::Config;

const EXAMPLES: &str = "\
Examples:
  glassay record --out before
  glassay record --out after --driver mesa-next
  glassay compare before after

The recording is written even if cases fail, and the exit status is that of `glassay test`.";

/// Store each case's status, findings, outputs and GPU time, with the driver's identity
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Record {
    /// A new folder, or a recording to replace
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    suite: SuiteFlags,
}

impl Record {
    pub fn execute(self) -> Result<Exit> {
        let config = Config::find()?;
        let mut run = SuiteRun::new(&self.suite, &config)?;
        // Asked first, so that a refusal does not come after the whole suite has run.
        recording::check_destination(&self.out, self.suite.shard)?;
        let driver = self.suite.drivers.one(&config)?;
        run.record(&driver)?.save(&self.out)?;
        run.console
            .say(format_args!("recorded in {}", self.out.display()));
        Ok(run.finish(None))
    }
}
