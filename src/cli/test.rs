use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::session::{Session, SuiteFlags};
use crate::model::Result;
use crate::model::settings::bless_requested;
use crate::recording::{self, Change, Recording};
use crate::suite::Config;

const EXAMPLES: &str = "\
Examples:
  glassay test                                      Every case below glsl/
  glassay test --filter blur --bless                Accept the goldens of some
  glassay test --driver default --driver mesa-next  A table of cases by driver
  glassay test --shard 1/4 --junit results.xml      A quarter of them, in CI";

/// Run case files and .shader_test files
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Test {
    /// Write each golden that is missing or differs, unless its case has an error
    #[arg(long, conflicts_with = "baseline")]
    bless: bool,
    /// Also compare the results with a recording
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
    /// Where the pictures of failed goldens go [default: glassay-out]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    suite: SuiteFlags,
}

impl Test {
    pub fn execute(self) -> Result<Exit> {
        let config = Config::find()?;
        let mut session = Session::new(&self.suite, &config)?;
        if let Some(out) = &self.out {
            session.settings.artifacts.clone_from(out);
        }
        let Some(baseline) = &self.baseline else {
            session.settings.bless = self.bless || bless_requested();
            // Two drivers would overwrite each other's goldens.
            let drivers = match session.settings.bless {
                true => vec![
                    self.suite
                        .drivers
                        .one(&config)
                        .map_err(|error| error.about("--bless"))?,
                ],
                false => self.suite.drivers.all(&config)?,
            };
            session.test(&drivers);
            return Ok(session.finish(None));
        };
        let driver = self
            .suite
            .drivers
            .one(&config)
            .map_err(|error| error.about("--baseline"))?;
        let old = Recording::open(baseline)?;
        let mut comparison = recording::compare(&old, &session.record(&driver)?)?;
        if self.suite.is_partial() {
            comparison
                .cases
                .retain(|case| case.difference.change != Change::Removed);
        }
        session.raise(Exit::failure_if(comparison.fails()));
        Ok(session.finish(Some(&comparison)))
    }
}
