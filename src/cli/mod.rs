//! The `glassay` command.
//!
//! Each subcommand has a file, with a struct of its flags and an `execute` method. None touches GL:
//! they hand jobs to worker processes (see [`crate::suite`]), and print what comes back. An `Err`
//! means that the command could not do its work; a case that fails is an `Ok` with a failing
//! [`Exit`].

mod capture;
mod compare;
mod console;
mod doctor;
mod evidence;
mod exit;
mod flags;
mod new;
mod partial_groups;
#[cfg(feature = "preview")]
mod preview;
mod record;
mod reduce;
mod rulings;
mod run;
mod shared_goldens;
mod suite_run;
mod test;
mod unused_goldens;
mod why;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::exit::Exit;
use crate::model::Result;
use crate::suite;

const EXAMPLES: &str = "\
Examples:
  glassay capture -- ./my-app                      Check an application, and make cases of it
  glassay run blur.comp --input source=photo.png   Run one shader and save what it wrote
  glassay new glsl/blur.comp                       Write a case file for it
  glassay test --bless                             Accept the goldens of the cases in glsl/
  glassay record --out before                      Record them before a driver update
  glassay test --baseline before                   See what the update changed

Exit status:
  0  all passed or skipped
  1  something failed, crashed, timed out or regressed
  2  bad usage, no case found, or a malformed case
  3  no usable OpenGL 4.3 or OpenGL ES 3.1 driver";

/// A test harness and sanitizer for OpenGL compute shaders
#[derive(Parser)]
#[command(name = "glassay", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Capture(capture::Capture),
    Run(run::Run),
    New(new::New),
    Test(test::Test),
    Why(why::Why),
    Record(record::Record),
    Compare(compare::Compare),
    Reduce(reduce::Reduce),
    #[cfg(feature = "preview")]
    Preview(preview::Preview),
    Doctor(doctor::Doctor),
    UnusedGoldens(unused_goldens::UnusedGoldens),
    /// Print a script that completes glassay's commands and flags in a shell
    #[command(after_help = "Example:\n  source <(glassay completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// The whole of the `glassay` executable. It is no part of the library's API.
#[doc(hidden)]
pub fn command_line() -> ExitCode {
    suite::serve_if_asked();
    let exit = execute(Cli::parse().command).unwrap_or_else(|error| console::error(&error));
    ExitCode::from(exit as u8)
}

fn execute(command: Command) -> Result<Exit> {
    match command {
        Command::Capture(capture) => capture.execute(),
        Command::Run(run) => run.execute(),
        Command::New(new) => new.execute(),
        Command::Test(test) => test.execute(),
        Command::Why(why) => why.execute(),
        Command::Record(record) => record.execute(),
        Command::Compare(compare) => compare.execute(),
        Command::Reduce(reduce) => reduce.execute(),
        #[cfg(feature = "preview")]
        Command::Preview(preview) => preview.execute(),
        Command::Doctor(doctor) => doctor.execute(),
        Command::UnusedGoldens(goldens) => goldens.execute(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "glassay", &mut script);
            console::print_data(&script).map(|()| Exit::Success)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }
}
