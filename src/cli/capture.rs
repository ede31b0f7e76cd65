//! `glassay capture`: runs an application, checks its calls, and makes cases of its dispatches.
//!
//! Standard output is the application's, so all that glassay has to say goes to standard error.
#![cfg_attr(not(capture), allow(dead_code, unused_imports))]

use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{self, Console};
use super::exit::Exit;
use super::flags::{CheckFlags, DriverFlags, ReportFlags};
use crate::files;
use crate::model::words::counted;
use crate::model::{Coverage, Finding, Result, invalid};
use crate::report::{lcov, terminal};
use crate::suite::{Application, CaseReport, Config, Report, Worker, shell_word};

const EXAMPLES: &str = "\
Examples:
  glassay capture -- ./particles --frames 100      Check every call, and make cases
  glassay capture --dispatches 40..48 -- ./fluid   One case of eight dispatches in a row
  glassay test glassay-capture                     Run the cases again

Exit status:
  0  nothing was wrong
  1  an error was found, or the program failed
  2  the program could not be started, or no dispatch was seen";

const DEFAULT_FOLDER: &str = "glassay-capture";

/// Run an application, check its GL calls, and turn its dispatches into cases
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Capture {
    /// The application, and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    /// A new or empty folder for the cases [default: glassay-capture, or the next free number]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Make one case of the dispatches from A up to but not including B, counted from 0
    #[arg(long, value_name = "A..B", value_parser = dispatches)]
    dispatches: Option<Range<u64>>,
    /// The most cases to make; 0 checks the calls alone
    #[arg(long, value_name = "N", default_value_t = 64)]
    max_cases: usize,
    /// The most that one case's inputs may take; all together may take four times that
    #[arg(long, value_name = "MIB", default_value_t = 256)]
    max_size: u32,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    drivers: DriverFlags,
    #[command(flatten)]
    reports: ReportFlags,
}

#[cfg(not(capture))]
impl Capture {
    pub fn execute(self) -> Result<Exit> {
        Err(invalid!(
            "capture is not available on this system: it needs Linux with glibc and libglvnd, on \
             x86-64 or AArch64"
        ))
    }
}

#[cfg(capture)]
impl Capture {
    pub fn execute(self) -> Result<Exit> {
        let config = Config::find()?;
        let settings = self.reports.gathering(self.checks.settings(&config))?;
        let (driver, timeout) = (self.drivers.one(&config)?, self.drivers.timeout(&config)?);
        let choice = crate::capture::Choice {
            run: self.dispatches.clone(),
            most_cases: self.max_cases,
            most_bytes: (self.max_size as usize) << 20,
        };
        let folder = Folder::reserve(self.out.as_deref())?;
        let capture = crate::capture::Capture {
            command: &self.command,
            folder: &folder.path,
            settings: &settings,
            timeout,
        };
        let mut worker = Worker::new(&driver);
        let captured = capture.run(choice, &mut worker, announce)?;

        let mut report = Report {
            cases: captured.cases,
            ..Report::default()
        };
        if !report.cases.is_empty() {
            (report.drivers).extend(worker.driver().ok().map(|it| (driver.name.clone(), it)));
        }
        let mut coverage = Coverage::new();
        let mut exit = Exit::from(&captured.application.report.outcome);
        for case in &mut report.cases {
            case.driver_name.clone_from(&driver.name);
            lcov::merge(&mut coverage, std::mem::take(&mut case.outcome.coverage));
            exit = exit.max(Exit::from(&case.outcome));
        }
        show(&captured.application, &report, &folder.path);
        exit = exit.max(captured.obstacle.as_ref().map_or(exit, console::error));
        report.application = Some(captured.application);
        Ok(exit.max(self.reports.write(&report, &coverage, None)))
    }
}

/// The folder for the cases. If it was made for them and stays empty, it is removed again.
struct Folder {
    path: PathBuf,
    is_new: bool,
}

impl Folder {
    fn reserve(chosen: Option<&Path>) -> Result<Self> {
        let is_free = |path: &Path| match fs::read_dir(path) {
            Ok(mut entries) => entries.next().is_none(),
            Err(_) => path.symlink_metadata().is_err(),
        };
        let numbered = (2..).map(|number| format!("{DEFAULT_FOLDER}-{number}").into());
        let mut defaults = [PathBuf::from(DEFAULT_FOLDER)].into_iter().chain(numbered);
        let path = match chosen {
            Some(path) if is_free(path) => path.to_owned(),
            Some(path) => {
                let path = path.display();
                return Err(invalid!(
                    "{path} is not a new or empty folder; choose another --out"
                ));
            }
            None => defaults.find(|path| is_free(path)).unwrap_or_default(),
        };
        let is_new = !path.exists();
        fs::create_dir_all(&path).map_err(|error| files::unwritable(&path, error))?;
        Ok(Self { path, is_new })
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.is_new {
            // This fails, as it should, if anything was written.
            let _ = fs::remove_dir(&self.path);
        }
    }
}

/// Replays can take a while, just when the user thinks that all is over.
fn announce(cases: usize) {
    if cases > 0 && std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        let text = format!("glassay: replaying {}", counted(cases, "case"));
        Console::Stderr.say(terminal::paint(terminal::FAINT, text));
    }
}

fn show(application: &Application, report: &Report, folder: &Path) {
    let console = Console::Stderr;
    let mut shown: Vec<&Finding> = Vec::new();
    console.say(terminal::case(&application.report));
    for (name, driver) in &report.drivers {
        console.say(terminal::driver(name.as_deref(), driver));
    }
    for case in &report.cases {
        // A shader's second dispatch mostly repeats the findings of its first.
        let mut outcome = case.outcome.clone();
        (outcome.findings).retain(|finding| !shown.iter().any(|it| it.same_site(finding)));
        let repeats = case.outcome.findings.len() - outcome.findings.len();
        if repeats > 0 {
            (outcome.notes).push(format!("{} as above", counted(repeats, "finding")));
        }
        shown.extend(&case.outcome.findings);
        console.say(terminal::case(&CaseReport {
            variant: None,
            name: case.name.clone(),
            path: case.path.clone(),
            driver_name: None,
            outcome,
            seconds: case.seconds,
        }));
    }
    let checked = format!("checked {}", counted(application.dispatches, "dispatch"));
    match report.cases.len() {
        _ if application.dispatches == 0 => {}
        0 => console.say(checked),
        count => console.say(format_args!(
            "{checked}, and wrote {}; to run them: glassay test {}",
            counted(count, "case"),
            shell_word(&folder.to_string_lossy())
        )),
    }
}

/// `A..B`, `A..=B`, or one number.
fn dispatches(text: &str) -> Result<Range<u64>> {
    let number = |text: &str| text.trim().parse::<u64>().ok();
    let through = |last: &str| number(last)?.checked_add(1);
    let (start, end) = match (text.split_once("..="), text.split_once("..")) {
        (Some((first, last)), _) => (number(first), through(last)),
        (None, Some((first, end))) => (number(first), number(end)),
        (None, None) => (number(text), through(text)),
    };
    let range = start.zip(end).map(|(start, end)| start..end);
    range.filter(|range| !range.is_empty()).ok_or_else(|| {
        invalid!("expected A..B, with A below B, such as 0..4 for the first four dispatches")
    })
}
