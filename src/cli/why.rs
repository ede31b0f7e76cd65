//! `glassay why`: traces one value of a case back to the lines that made it.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::console::{self, Console};
use super::exit::Exit;
use super::flags::{CheckFlags, DriverFlags, ShaderFlags, coordinates};
use crate::files;
use crate::model::chain::{DEFAULT_DEPTH, Subject};
use crate::model::chain_text::Unfolding;
use crate::model::{Answer, Question, Result, Settings};
use crate::report;
use crate::suite::{Config, Worker};

const EXAMPLES: &str = "\
Examples:
  glassay why glsl/blur.case.toml                   The first wrong value
  glassay why glsl/blur.case.toml --at 17,40        One texel, wrong or not
  glassay why scan.comp --member 'sums[3]' --input In=numbers.npy";

/// Trace a wrong value back to the line that made it wrong
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Why {
    /// A case, or a compute shader to run as `run` does
    case: PathBuf,
    /// The image to look at, if the case changes several
    #[arg(long, value_name = "NAME", requires = "at")]
    image: Option<String>,
    /// The texel to explain [default: the first that an expectation finds wrong]
    #[arg(long, value_name = "X,Y[,Z]", value_parser = coordinates)]
    at: Option<[u32; 3]>,
    /// The mip level of that texel
    #[arg(long, value_name = "N", requires = "at", default_value_t = 0)]
    level: u32,
    /// The buffer to look at, if the case changes several
    #[arg(long, value_name = "NAME", requires = "member")]
    buffer: Option<String>,
    /// The member to explain, such as `items[3].position`
    #[arg(long, value_name = "PATH", conflicts_with = "at")]
    member: Option<String>,
    /// Explain the Nth expectation that finds a wrong value
    #[arg(long, value_name = "N", default_value = "1", conflicts_with_all = ["at", "member"])]
    failure: NonZeroUsize,
    /// Look at the value after so many steps, with repeats multiplied out
    #[arg(long, value_name = "N")]
    steps: Option<u64>,
    /// How many dispatches the chain may go back through
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DEPTH)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    depth: u32,
    /// Show what is otherwise folded
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    unfold: Vec<Folded>,
    /// Write the whole chain as JSON, or to standard output with `-`
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    flags: ShaderFlags,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    drivers: DriverFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Folded {
    /// Each run of a line, in each invocation
    Loops,
    /// The lines of library functions
    Calls,
}

impl Why {
    pub fn execute(self) -> Result<Exit> {
        let config = Config::find()?;
        self.json
            .as_deref()
            .map(console::check_report_path)
            .transpose()?;
        let (job, driver) = (self.flags.job(&self.case)?, self.drivers.one(&config)?);
        let settings = Settings {
            question: Some(Question::Why {
                subject: self.subject(),
                depth: self.depth,
            }),
            stop_after: self.steps,
            ..self.checks.settings(&config)
        };
        let outcome = Worker::new(&driver).run(&job, &settings, self.drivers.timeout(&config)?)?;
        let Some(Answer::Chain(chain)) = &outcome.answer else {
            eprintln!("error: {}", outcome.details().join("\n"));
            return Ok(Exit::from(&outcome).max(Exit::Failure));
        };
        let unfolding = Unfolding {
            loops: self.unfold.contains(&Folded::Loops),
            calls: self.unfold.contains(&Folded::Calls),
        };
        Console::beside(&self.json).say(chain.text(unfolding));
        if let Some(path) = &self.json {
            if let Some(input) = files::find_same(path, &outcome.inputs) {
                return Err(console::would_replace(input));
            }
            console::write_report(path, &report::chain::json(chain))?;
        }
        Ok(Exit::Success)
    }

    fn subject(&self) -> Subject {
        match (self.at, self.member.clone()) {
            (Some(at), _) => Subject::Texel {
                image: self.image.clone(),
                level: self.level,
                at,
            },
            (_, Some(path)) => Subject::Member {
                buffer: self.buffer.clone(),
                path,
            },
            _ => Subject::Failure(self.failure.get() - 1),
        }
    }
}
