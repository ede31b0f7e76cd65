//! `glassay preview`: turns the flags into what [`crate::preview`] shows.

use std::path::PathBuf;

use clap::Args;

use super::exit::Exit;
use super::flags::{CheckFlags, DriverFlags, ShaderFlags};
use crate::files;
use crate::model::{Result, Settings};
use crate::preview::{self, Subject};
use crate::suite::{Config, Job, Worker};

const EXAMPLES: &str = "\
Examples:
  glassay preview glsl/gradient.case.toml
  glassay preview blur.comp --input source=photo.png --uniform radius=4

Press ? in the window for its keys.";

/// Show a case or a shader in a window, and run it again whenever one of its files is saved
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Preview {
    /// A case, or a compute shader
    #[arg(value_name = "CASE|SHADER")]
    path: PathBuf,
    /// Where saved pictures go [default: glassay-out]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    flags: ShaderFlags,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    drivers: DriverFlags,
}

impl Preview {
    pub fn execute(self) -> Result<Exit> {
        let config = Config::find()?;
        // Once the window is open, a missing file is only waited for.
        self.path
            .metadata()
            .map_err(|error| files::unreadable(&self.path, error))?;
        let subject = match self.flags.job(&self.path)? {
            Job::Bare(bare) => Subject::Shader(bare),
            Job::File(path, variant) => Subject::Case(path, variant),
            Job::Case(_) => unreachable!("flags name a file"),
        };
        let settings = Settings {
            bless_command: "Ctrl+B".into(),
            ..self.checks.settings(&config)
        };
        let out = self.out.unwrap_or_else(|| settings.artifacts.clone());
        let driver = self.drivers.one(&config)?;
        let preview = preview::Preview {
            subject,
            worker: Worker::new(&driver),
            settings,
            timeout: self.drivers.timeout(&config)?,
        };
        preview::show(preview, Worker::new(&driver), out)?;
        Ok(Exit::Success)
    }
}
