//! A project in a temporary folder, and the real `glassay` run in it.

pub mod cases;
pub mod faulty;
pub mod reference;
pub mod sanitized;
pub mod single;
pub mod x_server;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    folder: TempDir,
    /// Whether its command is the glassay.exe in its folder.
    is_under_wine: bool,
}

#[derive(Debug)]
pub struct Run {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
            is_under_wine: false,
        }
    }

    /// The same project, with the Windows build that `make test-windows` makes.
    pub fn under_wine(self) -> Self {
        let built = std::env::var("WINDOWS_GLASSAY").unwrap();
        fs::copy(built, self.path("glassay.exe")).unwrap();
        Self {
            is_under_wine: true,
            ..self
        }
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn command(&self) -> Command {
        if !self.is_under_wine {
            return self.command_of(env!("CARGO_BIN_EXE_glassay"));
        }
        let mut wine = self.command_of("wine");
        wine.arg("./glassay.exe");
        wine
    }

    fn command_of(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env_remove("GLASSAY_BLESS")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs a shell script here, in which `$GLASSAY` is the command.
    pub fn shell(&self, script: &str) -> Run {
        let mut shell = Command::new("sh");
        Run::of(
            shell
                .args(["-c", script])
                .current_dir(self.folder.path())
                .env("GLASSAY", env!("CARGO_BIN_EXE_glassay")),
        )
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.command().args(arguments))
    }

    /// Runs with `--json`, and parses the report.
    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> (Run, Value) {
        let file = self.path(".report.json");
        let run = Run::of(self.command().args(arguments).arg("--json").arg(&file));
        let Ok(text) = fs::read_to_string(&file) else {
            panic!("no report was written: {run:#?}")
        };
        fs::remove_file(file).unwrap();
        (run, serde_json::from_str(&text).unwrap())
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        Self::from_output(command.output().unwrap())
    }

    pub fn from_output(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }
}
