//! `glassay new`: a case file to start from, made from the shader's interface.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::Console;
use super::exit::Exit;
use super::flags::DriverFlags;
use crate::model::{Error, Result, Shader, invalid};
use crate::suite::{Config, Worker, shell_word};
use crate::{case, files};

/// Write a commented case file beside a shader
#[derive(Args)]
#[command(after_help = "Example:\n  glassay new glsl/blur.comp   Writes glsl/blur.case.toml")]
pub struct New {
    /// A compute shader
    shader: PathBuf,
    #[command(flatten)]
    drivers: DriverFlags,
}

impl New {
    pub fn execute(self) -> Result<Exit> {
        let path = self.shader.with_extension("case.toml");
        if path.symlink_metadata().is_ok() {
            return Err(exists(&path));
        }
        let mut worker = Worker::new(&self.drivers.one(&Config::find()?)?);
        let interface = worker.interface(&Shader::file(&self.shader).auto_local_size())?;
        create(&path, &case::template(&self.shader, &interface))?;
        let word = shell_word(&path.to_string_lossy());
        let console = Console::Stdout;
        console.say(format_args!("wrote {}", path.display()));
        for variable in interface
            .variables
            .iter()
            .filter(|found| case::is_updated_in_place(found))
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
