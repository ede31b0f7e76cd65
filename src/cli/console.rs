//! Standard output and error, and reports that may go there.
//!
//! A reader that goes away, as `head` does, only loses the text. The command goes on, so its files
//! and its exit status stay right.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::exit::Exit;
use crate::files;
use crate::model::{Error, Result, invalid};
use crate::report::terminal::{BAD, paint};

/// Where the text for people goes.
#[derive(Clone, Copy, Default)]
pub enum Console {
    #[default]
    Stdout,
    Stderr,
}

impl Console {
    /// Leaves stdout to a report that asks for it.
    pub fn beside<'a>(reports: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        if reports.into_iter().any(|path| is_stdout(path)) {
            Self::Stderr
        } else {
            Self::Stdout
        }
    }

    pub fn say(self, text: impl Display) {
        let line = format!("{text}\n");
        let _ = match self {
            Self::Stdout => anstream::stdout().write_all(line.as_bytes()),
            Self::Stderr => anstream::stderr().write_all(line.as_bytes()),
        };
    }
}

/// Prints an error, and gives the exit status that it calls for.
pub fn error(error: &Error) -> Exit {
    Console::Stderr.say(format_args!("{}: {error}", paint(BAD, "error")));
    error.into()
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Writes bytes for a program to read. Unlike text for people, losing them is an error.
pub fn print_data(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(files::unwritable(Path::new("stdout"), error))
        }
        _ => Ok(()),
    }
}

/// Refuses to put a report in place of a case, a shader or a golden. A user who takes `--json` for
/// a switch types `--json a.case.toml`.
pub fn check_report_path(path: &Path) -> Result<()> {
    const ENDINGS: [&str; 11] = [
        "toml",
        "shader_test",
        "comp",
        "glsl",
        "cs",
        "png",
        "jpg",
        "jpeg",
        "exr",
        "hdr",
        "npy",
    ];
    if ENDINGS.contains(&&*files::extension(path)) && path.exists() {
        Err(would_replace(path))
    } else {
        Ok(())
    }
}

pub fn would_replace(input: &Path) -> Error {
    invalid!(
        "a report would replace {}; give the report a file of its own, or `-` for stdout",
        input.display()
    )
}

/// Writes a report to its file, or for `-` to stdout.
pub fn write_report(path: &Path, text: &str) -> Result<()> {
    check_report_path(path)?;
    if is_stdout(path) {
        print_data(text.as_bytes())
    } else {
        files::write(path, text.as_bytes())
    }
}
