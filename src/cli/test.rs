//! `glassay test`: runs the cases, and with `--baseline` compares them with a recording.

use std::path::{Path, PathBuf};

use clap::Args;

use super::exit::Exit;
use super::flags::SuiteFlags;
use super::suite_run::SuiteRun;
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
        let mut run = SuiteRun::new(&self.suite, &config)?;
        if let Some(out) = &self.out {
            run.settings.artifacts.clone_from(out);
        }
        match &self.baseline {
            Some(baseline) => self.compare_with(baseline, run, &config),
            None => self.test(run, &config),
        }
    }

    fn test(&self, mut run: SuiteRun, config: &Config) -> Result<Exit> {
        run.settings.bless = self.bless || bless_requested();
        let drivers = if run.settings.bless {
            // Two drivers would overwrite each other's goldens.
            let driver = self.suite.drivers.one(config);
            vec![driver.map_err(|error| error.about("--bless"))?]
        } else {
            self.suite.drivers.all(config)?
        };
        run.test(&drivers);
        Ok(run.finish(None))
    }

    fn compare_with(&self, baseline: &Path, mut run: SuiteRun, config: &Config) -> Result<Exit> {
        let driver = self.suite.drivers.one(config);
        let driver = driver.map_err(|error| error.about("--baseline"))?;
        let old = Recording::open(baseline)?;
        let new = run.record(&driver)?;
        let mut comparison = recording::compare(&old, &new)?;
        if self.suite.is_partial() {
            // A case that was not asked for has not been removed.
            comparison
                .cases
                .retain(|case| case.difference.change != Change::Removed);
        }
        run.rule_on_changes(&mut comparison, [&old, &new]);
        run.picture_changes([&old, &new])?;
        run.raise(Exit::failure_if(comparison.fails()));
        Ok(run.finish(Some(&comparison)))
    }
}
