//! `glassay compare`: what changed between two recordings.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, write_report};
use super::exit::Exit;
use crate::model::Result;
use crate::recording::{self, Recording};
use crate::report::{changes, json};

const EXAMPLES: &str = "\
Example:
  glassay compare before after --json changes.json

The exit status is 1 if a case has regressed or changed.";

/// Say what changed between two recordings, and why; needs no GL
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Compare {
    /// A recording, or a folder that holds its shards
    old: PathBuf,
    /// The same, made later
    new: PathBuf,
    /// Write the comparison as JSON; `-` is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

impl Compare {
    pub fn execute(self) -> Result<Exit> {
        let old = Recording::open(&self.old)?;
        let new = Recording::open(&self.new)?;
        let comparison = recording::compare(&old, &new)?;
        Console::beside(&self.json).say(changes::render(&comparison));
        if let Some(path) = &self.json {
            write_report(path, &json::document(&comparison))?;
        }
        Ok(Exit::failure_if(comparison.fails()))
    }
}
