//! The flags of the commands that run many cases: which cases, and on how many workers.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;

use super::checks::CheckFlags;
use super::driver::DriverFlags;
use super::reports::ReportFlags;
use crate::model::{Result, invalid};
use crate::suite::{self, Config, Found, Shard};

#[derive(Args)]
pub struct SuiteFlags {
    /// Case files, or folders to search for them [default: glsl]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the cases with this in their name; may be repeated
    #[arg(long = "filter", value_name = "TEXT")]
    filters: Vec<String>,
    /// Run only the cases of sweeps that have these values, as in size=65x33
    #[arg(long, value_name = "NAME=VALUE,…")]
    sweep: Option<String>,
    /// Run only the I-th of N equal parts, from 1/N to N/N
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE, hide_default_value = true)]
    pub shard: Shard,
    /// How many workers run at once [default: one a core, up to 8; 1 where times are recorded]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// How often `record` and --baseline run each case
    #[arg(long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..))]
    pub runs: u32,
    /// Leave out the lines of cases that pass or skip with nothing to report
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    pub checks: CheckFlags,
    #[command(flatten)]
    pub drivers: DriverFlags,
    #[command(flatten)]
    pub reports: ReportFlags,
}

impl SuiteFlags {
    /// The cases that the paths, the filters and the shard leave.
    pub fn cases(&self, config: &Config) -> Result<Vec<Found>> {
        let mut cases = find_cases(&self.paths, config)?;
        if let Some(values) = &self.sweep {
            cases = suite::with_values(cases, values)?;
        }
        suite::select(cases, &self.filters, self.shard)
    }

    /// Whether cases were left out on purpose.
    pub fn is_partial(&self) -> bool {
        !self.filters.is_empty()
            || self.sweep.is_some()
            || self.shard != Shard::WHOLE
            || self.paths.iter().any(|path| path.is_file())
    }
}

/// The cases in `paths`, else in those of `glassay.toml`, else in `glsl`.
pub fn find_cases(paths: &[PathBuf], config: &Config) -> Result<Vec<Found>> {
    if !paths.is_empty() {
        suite::discover(paths)
    } else if !config.paths.is_empty() {
        suite::discover(&config.paths)
    } else if Path::new("glsl").exists() {
        suite::discover(&["glsl".into()])
    } else {
        Err(invalid!(
            "there is no glsl folder here; name the case files or their folder, such as `.`"
        ))
    }
}
