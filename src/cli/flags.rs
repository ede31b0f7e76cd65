//! Groups of flags that several commands share. Each falls back on `glassay.toml`.

use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::model::{Profile, Result, Settings, invalid};
use crate::suite::{Config, DriverChoice, timeout_from_seconds};

#[derive(Args)]
#[command(next_help_heading = "Driver")]
pub struct DriverFlags {
    /// A driver from glassay.toml, or `default` for the system's
    #[arg(long = "driver", value_name = "NAME")]
    drivers: Vec<String>,
    /// The device's number, as `glassay doctor` lists it
    #[arg(long, value_name = "N")]
    device: Option<usize>,
    /// How long a case may take, unless it has a `timeout` of its own [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl DriverFlags {
    /// Every driver that was chosen, and at least one.
    pub fn all(&self, config: &Config) -> Result<Vec<DriverChoice>> {
        let on_device = |choice: DriverChoice| DriverChoice {
            device: self.device.or(choice.device),
            ..choice
        };
        Ok(config
            .drivers(&self.drivers)?
            .into_iter()
            .map(on_device)
            .collect())
    }

    /// The driver of a command that takes one. Of several in `glassay.toml`, that is the first.
    pub fn one(&self, config: &Config) -> Result<DriverChoice> {
        if self.drivers.len() > 1 {
            return Err(invalid!(
                "this takes one --driver, not {}",
                self.drivers.len()
            ));
        }
        Ok(self.all(config)?.swap_remove(0))
    }

    pub fn timeout(&self, config: &Config) -> Result<Duration> {
        self.timeout.map_or_else(|| config.timeout(), Ok)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Checks")]
pub struct CheckFlags {
    /// Run shaders only as they are written, with no run-time checks
    #[arg(long, overrides_with = "sanitize")]
    no_sanitize: bool,
    /// Sanitize .shader_test files too
    #[arg(long, overrides_with = "no_sanitize")]
    sanitize: bool,
    /// Fail on warnings, on checks that could not be made, and on unexpected passes
    #[arg(long)]
    deny_warnings: bool,
    /// Hold dispatches to the least that a specification guarantees
    #[arg(long, value_name = "SET", value_parser = profiles())]
    limits: Option<Profile>,
    /// Show GLASSAY_PRINTF from this invocation only
    #[arg(long, value_name = "X,Y,Z", value_parser = invocation)]
    print_from: Option<[u32; 3]>,
}

impl CheckFlags {
    pub fn settings(&self, config: &Config) -> Settings {
        let defaults = config.settings();
        Settings {
            sanitize: (self.sanitize || self.no_sanitize)
                .then_some(self.sanitize)
                .or(defaults.sanitize),
            deny_warnings: self.deny_warnings || defaults.deny_warnings,
            limits: self.limits.or(defaults.limits),
            print_from: self.print_from,
            ..defaults
        }
    }
}

/// The flags that give these settings, as far as they can change a case's status.
pub fn spelled(settings: &Settings) -> Vec<String> {
    let sanitize = settings
        .sanitize
        .map(|on| if on { "--sanitize" } else { "--no-sanitize" });
    let switches = sanitize
        .into_iter()
        .chain(settings.deny_warnings.then_some("--deny-warnings"));
    switches
        .map(Into::into)
        .chain(settings.limits.map(|limits| format!("--limits={limits}")))
        .collect()
}

fn profiles() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::NAMED.iter().map(|(name, _)| *name))
        .try_map(|name| name.parse::<Profile>())
}

fn seconds(text: &str) -> Result<Duration> {
    timeout_from_seconds(
        text.parse()
            .map_err(|_| invalid!("expected a number of seconds"))?,
    )
}

/// One to three whole numbers, between commas or `x`.
pub fn numbers(text: &str) -> Result<Vec<u32>> {
    let numbers: Option<Vec<u32>> = text
        .split([',', 'x', 'X'])
        .map(|part| part.trim().parse().ok())
        .collect();
    numbers
        .filter(|numbers| numbers.len() <= 3)
        .ok_or_else(|| invalid!("expected one to three whole numbers"))
}

fn invocation(text: &str) -> Result<[u32; 3]> {
    numbers(text).map(|numbers| std::array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(0)))
}
