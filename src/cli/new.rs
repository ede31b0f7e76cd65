//! `glassay new`: a case file to start from, made from the shader's interface.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::Console;
use super::exit::Exit;
use super::flags::{BareFlags, DriverFlags};
use crate::model::{Error, Result, Variable, invalid};
use crate::plan::uniforms;
use crate::suite::{Config, Worker, shell_word};
use crate::{case, files};

const EXAMPLES: &str = "\
Examples:
  glassay new glsl/blur.comp   Writes glsl/blur.case.toml
  glassay new blur.comp -I shared -D RADIUS=4 --input source=photo.png --uniform gain=2

The flags are those of `glassay run`, and the case says what they say.";

/// Write a commented case file beside a shader
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct New {
    /// A compute shader
    shader: PathBuf,
    #[command(flatten)]
    flags: BareFlags,
    #[command(flatten)]
    drivers: DriverFlags,
}

impl New {
    pub fn execute(self) -> Result<Exit> {
        let path = self.shader.with_extension("case.toml");
        if path.symlink_metadata().is_ok() {
            return Err(exists(&path));
        }
        let driver = self.drivers.one(&Config::find()?)?;
        let bare = self.flags.shader(&self.shader);
        let interface = Worker::new(&driver).interface(&bare.dispatch.shader)?;
        // A misspelt `--uniform` is better refused than written down.
        uniforms::values(&interface, &bare.dispatch, false)?;
        create(&path, &case::template(&bare, &interface, driver.api)?)?;
        let word = shell_word(&path.to_string_lossy());
        let console = Console::Stdout;
        console.say(format_args!("wrote {}", path.display()));
        let is_given = |variable: &Variable| bare.input_for(variable).is_some();
        for variable in interface
            .variables
            .iter()
            .filter(|found| case::is_updated_in_place(found) && !is_given(found))
        {
            console.say(format_args!(
                "`{}` is updated in place, and starts uninitialised: give it what your \
                 application does",
                variable.name
            ));
        }
        console.say(format_args!(
            "edit it, uncomment an [[expect]], and then run: glassay test --bless {word}"
        ));
        Ok(Exit::Success)
    }
}

fn exists(path: &Path) -> Error {
    invalid!("{} exists already, and is left as it is", path.display())
}

/// Writes a file that does not exist yet, or leaves none.
fn create(path: &Path, text: &str) -> Result<()> {
    let mut file = std::fs::File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => exists(path),
        _ => files::unwritable(path, error),
    })?;
    file.write_all(text.as_bytes()).map_err(|error| {
        let _ = std::fs::remove_file(path);
        files::unwritable(path, error)
    })
}
