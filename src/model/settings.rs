//! How a case is run, as opposed to what it says. A worker is sent these with each case.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Profile;
use super::error::{Result, invalid};
use super::question::Question;

/// How to run a case, as flags and callers choose it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// `None` leaves it to the kind of case.
    pub sanitize: Option<bool>,
    pub bless: bool,
    /// Goldens that another case blesses, each with its name.
    pub borrowed_goldens: Vec<(PathBuf, String)>,
    pub deny_warnings: bool,
    pub limits: Option<Profile>,
    pub coverage: bool,
    /// The only invocation whose `GLASSAY_PRINTF` is shown.
    pub print_from: Option<[u32; 3]>,
    /// Where a failed golden's pictures go.
    pub artifacts: PathBuf,
    /// The command that accepts a failed golden.
    pub bless_command: String,
    /// The name that `--driver` chose.
    pub driver_name: Option<String>,
    pub keep_mismatches: bool,
    pub keep_outputs: bool,
    /// Whether each image that was changed must be written whole, as `run` saves them all.
    pub saves_images: bool,
    pub measure_time: bool,
    /// Records who wrote each texel, for the preview.
    pub trace: bool,
    /// Stops after so many steps, and then checks no expectation.
    pub stop_after: Option<u64>,
    /// How many invocations a subgroup has on the reference executor.
    pub subgroup_size: u32,
    /// Whether to try the case under other behaviours that the specification allows.
    pub portable: bool,
    /// Whether glassay runs the case for its own purposes, so that a failure leaves no pictures.
    pub is_trial: bool,
    /// The command that explains a wrong value, if there is one.
    pub why_command: Option<WhyCommand>,
    pub question: Option<Question>,
}

/// How the user can ask about a failed expectation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum WhyCommand {
    /// The arguments of `glassay why`, quoted for the shell.
    Shell(String),
    Library,
}

impl WhyCommand {
    /// `number` counts the failed expectations from 1.
    pub fn for_failure(&self, number: usize) -> String {
        match self {
            Self::Shell(arguments) if number == 1 => format!("glassay why {arguments}"),
            Self::Shell(arguments) => format!("glassay why --failure {number} {arguments}"),
            Self::Library => "println!(\"{}\", gpu.why()?)".into(),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sanitize: None,
            bless: false,
            borrowed_goldens: Vec::new(),
            deny_warnings: false,
            limits: None,
            coverage: false,
            print_from: None,
            artifacts: "glassay-out".into(),
            bless_command: "GLASSAY_BLESS=1 cargo test".into(),
            driver_name: None,
            keep_mismatches: false,
            keep_outputs: false,
            saves_images: false,
            measure_time: false,
            trace: false,
            stop_after: None,
            subgroup_size: 32,
            portable: false,
            is_trial: false,
            why_command: None,
            question: None,
        }
    }
}

impl Settings {
    /// For a run of glassay's own on the reference executor, with no checks.
    pub fn for_trial(&self) -> Self {
        Self {
            sanitize: Some(false),
            is_trial: true,
            subgroup_size: self.subgroup_size,
            ..Self::default()
        }
    }
}

/// Whether `GLASSAY_BLESS=1` is set.
pub fn bless_requested() -> bool {
    std::env::var_os("GLASSAY_BLESS").is_some_and(|value| value == "1")
}

/// A subgroup's size, if the reference executor can have it.
pub fn subgroup_size(size: u32) -> Result<u32> {
    match size.is_power_of_two() && size <= 128 {
        true => Ok(size),
        false => Err(invalid!(
            "a subgroup's size is a power of two from 1 to 128, not {size}"
        )),
    }
}
