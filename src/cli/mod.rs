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
mod explain;
mod flags;
mod made_up;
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
    Explain(explain::Explain),
    Record(record::Record),
    Compare(compare::Compare),
    Reduce(reduce::Reduce),
    #[cfg(feature = "preview")]
    Preview(preview::Preview),
    Doctor(doctor::Doctor),
    UnusedGoldens(unused_goldens::UnusedGoldens),
    /// Print the JSON Schema of case files, with which editors complete and check them
    #[command(after_help = "Example:\n  glassay schema > case.schema.json")]
    Schema,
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
        Command::Explain(explain) => Ok(explain.execute()),
        Command::Record(record) => record.execute(),
        Command::Compare(compare) => compare.execute(),
        Command::Reduce(reduce) => reduce.execute(),
        #[cfg(feature = "preview")]
        Command::Preview(preview) => preview.execute(),
        Command::Doctor(doctor) => doctor.execute(),
        Command::UnusedGoldens(goldens) => goldens.execute(),
        Command::Schema => {
            console::print_data(crate::case::schema().as_bytes()).map(|()| Exit::Success)
        }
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

    fn manual() -> String {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
        let pages = root
            .join("docs")
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let pages = pages.filter(|path| crate::files::extension(path) == "md");
        pages
            .chain([root.join("README.md")])
            .map(|path| std::fs::read_to_string(path).unwrap())
            .collect()
    }

    #[test]
    #[cfg(feature = "preview")]
    fn each_command_line_in_the_manual_is_valid() {
        let manual = manual();
        let blocks = manual.split("```sh\n").skip(1);
        let lines = blocks.flat_map(|block| block.lines().take_while(|line| *line != "```"));
        let commands: Vec<&str> = lines.filter(|line| line.starts_with("glassay ")).collect();
        assert!(commands.len() > 10);
        for command in commands {
            if let Err(error) = Cli::try_parse_from(
                shlex::split(command)
                    .unwrap()
                    .iter()
                    .take_while(|it| *it != ">"),
            ) {
                panic!("{command}: {error}");
            }
        }
    }

    #[test]
    fn the_manual_names_each_command_and_flag() {
        let (manual, cli) = (manual(), Cli::command());
        let flags = cli.get_subcommands().flat_map(clap::Command::get_arguments);
        let flags = flags.filter_map(|flag| Some(format!("--{}", flag.get_long()?)));
        let commands = cli
            .get_subcommands()
            .map(|command| format!("`{}", command.get_name()));
        let missing: Vec<String> = flags
            .chain(commands)
            .filter(|name| !manual.contains(name))
            .collect();
        assert_eq!(missing, [""; 0]);
    }
}
