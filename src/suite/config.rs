//! `glassay.toml`: defaults for flags, and named drivers.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use crate::files;
use crate::model::settings::subgroup_size;
use crate::model::words::suggestion;
use crate::model::{Api, Place, Profile, Result, Settings, bounds, invalid};

const FILE_NAME: &str = "glassay.toml";
/// The name of the driver that the environment gives, unless the file defines another by that name.
const SYSTEM_DRIVER: &str = "default";
/// The name of the reference executor, unless the file defines a driver by that name.
pub const REFERENCE_DRIVER: &str = "reference";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const LONGEST_TIMEOUT_SECONDS: f64 = 1e8;

/// How to start a worker on one driver.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DriverChoice {
    #[serde(skip)]
    pub name: Option<String>,
    #[serde(skip)]
    pub is_reference: bool,
    pub env: BTreeMap<String, String>,
    pub device: Option<usize>,
    pub api: Option<Api>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Names {
    One(String),
    Many(Vec<String>),
}

/// The file's keys. Each stands for the flag of its name.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub paths: Vec<PathBuf>,
    pub jobs: Option<NonZeroUsize>,
    pub json: Option<PathBuf>,
    pub junit: Option<PathBuf>,
    pub html: Option<PathBuf>,
    pub lcov: Option<PathBuf>,
    out: Option<PathBuf>,
    timeout: Option<f64>,
    sanitize: Option<bool>,
    #[serde(alias = "no-sanitize")]
    no_sanitize: bool,
    #[serde(alias = "deny-warnings")]
    deny_warnings: bool,
    limits: Option<Profile>,
    portable: bool,
    #[serde(alias = "subgroup-size")]
    subgroup_size: Option<u32>,
    device: Option<usize>,
    api: Option<Api>,
    driver: Option<Names>,
    drivers: BTreeMap<String, DriverChoice>,
}

impl Config {
    /// The nearest file in the working folder or above it, or the defaults if there is none.
    pub fn find() -> Result<Self> {
        let working =
            std::env::current_dir().map_err(|error| files::unreadable(Path::new("."), error))?;
        let height = working
            .ancestors()
            .position(|folder| folder.join(FILE_NAME).is_file());
        let Some(height) = height else {
            return Ok(Self::default());
        };
        // Paths in the file start from its folder. They stay relative, to keep messages short.
        let folder: PathBuf = std::iter::repeat_n("..", height).collect();
        let path = folder.join(FILE_NAME);
        let mut config = Self::parse(&files::read_text(&path, bounds::CASE_BYTES)?, &path)?;
        let outputs = [
            &mut config.json,
            &mut config.junit,
            &mut config.html,
            &mut config.lcov,
            &mut config.out,
        ];
        for path in outputs.into_iter().flatten().chain(&mut config.paths) {
            *path = folder.join(&path);
        }
        Ok(config)
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        let config: Self = toml::from_str(text).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = 1 + before.filter(|&byte| byte == b'\n').count() as u32;
            invalid!("{}", error.message()).at(&Place::new(path, line))
        })?;
        config
            .timeout()
            .map_err(|error| error.about(path.display()))?;
        let size = config.subgroup_size.map(subgroup_size).transpose();
        size.map_err(|error| error.about(path.display()))?;
        Ok(config)
    }

    pub fn settings(&self) -> Settings {
        let defaults = Settings::default();
        Settings {
            sanitize: if self.no_sanitize {
                Some(false)
            } else {
                self.sanitize
            },
            deny_warnings: self.deny_warnings,
            limits: self.limits,
            portable: self.portable,
            subgroup_size: self.subgroup_size.unwrap_or(defaults.subgroup_size),
            artifacts: self.out.clone().unwrap_or(defaults.artifacts),
            ..defaults
        }
    }

    /// How long a case may take if it does not say so itself.
    pub fn timeout(&self) -> Result<Duration> {
        self.timeout
            .map_or(Ok(DEFAULT_TIMEOUT), timeout_from_seconds)
    }

    /// The drivers with these names, else those that the file chooses, else the system's. Never
    /// empty.
    pub fn drivers(&self, names: &[String]) -> Result<Vec<DriverChoice>> {
        let names = match (names, &self.driver) {
            ([], Some(Names::One(name))) => std::slice::from_ref(name),
            ([], Some(Names::Many(names))) => names,
            _ => names,
        };
        if names.is_empty() {
            return Ok(vec![DriverChoice {
                device: self.device,
                api: self.api,
                ..DriverChoice::default()
            }]);
        }
        let distinct = names
            .iter()
            .enumerate()
            .filter(|(index, name)| !names[..*index].contains(name));
        distinct.map(|(_, name)| self.driver(name)).collect()
    }

    /// The driver that `GLASSAY_DRIVER` names under `cargo test`, if it names one.
    pub fn named_by_environment() -> Option<String> {
        std::env::var("GLASSAY_DRIVER")
            .ok()
            .filter(|name| !name.is_empty())
    }

    pub fn driver(&self, name: &str) -> Result<DriverChoice> {
        let choice = match self.drivers.get(name) {
            Some(defined) => defined.clone(),
            None if name == SYSTEM_DRIVER => DriverChoice::default(),
            None if name == REFERENCE_DRIVER => DriverChoice {
                is_reference: true,
                ..DriverChoice::default()
            },
            None => {
                let defined = self.drivers.keys().map(String::as_str);
                let nearest = suggestion(name, defined.chain([SYSTEM_DRIVER, REFERENCE_DRIVER]));
                return Err(invalid!(
                    "no {FILE_NAME} here or above defines the driver `{name}`{nearest}"
                ));
            }
        };
        Ok(DriverChoice {
            name: Some(name.to_owned()),
            device: choice.device.or(self.device),
            api: choice.api.or(self.api),
            ..choice
        })
    }
}

/// A huge timeout is shortened, so that adding it to the time cannot overflow.
pub fn timeout_from_seconds(seconds: f64) -> Result<Duration> {
    if seconds > 0.0 {
        Ok(Duration::from_secs_f64(
            seconds.min(LONGEST_TIMEOUT_SECONDS),
        ))
    } else {
        Err(invalid!(
            "a timeout must be more than 0 seconds, not {seconds}"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Config> {
        Config::parse(text, Path::new(FILE_NAME))
    }

    #[test]
    fn an_unknown_key_is_refused_at_its_line() {
        let message = parse("jobs = 2\ntimout = 3\n").unwrap_err().to_string();
        assert!(
            message.starts_with("glassay.toml:2: unknown field `timout`"),
            "{message}"
        );
    }

    #[test]
    fn flags_replace_the_files_drivers_and_each_runs_once() {
        let config =
            parse("driver = 'next'\ndevice = 1\n[drivers.next]\nenv = { A = 'b' }\ndevice = 2")
                .unwrap();
        let devices = |names: &[&str]| {
            let names: Vec<String> = names.iter().map(ToString::to_string).collect();
            config.drivers(&names).map(|drivers| {
                drivers
                    .iter()
                    .filter_map(|driver| driver.device)
                    .collect::<Vec<_>>()
            })
        };
        assert_eq!(devices(&[]).unwrap(), [2]);
        assert_eq!(devices(&["default", "next", "default"]).unwrap(), [1, 2]);
        assert!(
            devices(&["nxet"])
                .unwrap_err()
                .to_string()
                .ends_with("did you mean `next`?")
        );
    }

    #[test]
    fn timeouts_are_positive_and_never_overflow() {
        assert!(
            [0.0, -1.0, f64::NAN]
                .into_iter()
                .all(|seconds| timeout_from_seconds(seconds).is_err())
        );
        assert_eq!(
            timeout_from_seconds(f64::INFINITY).unwrap().as_secs_f64(),
            LONGEST_TIMEOUT_SECONDS
        );
    }
}
