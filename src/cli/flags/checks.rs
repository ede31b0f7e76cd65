//! The flags that say what is checked, and how strictly.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::numbers::coordinates;
use crate::model::settings::subgroup_size;
use crate::model::{Profile, Result, Settings, invalid};
use crate::suite::Config;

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
    #[arg(long, value_name = "X,Y,Z", value_parser = coordinates)]
    print_from: Option<[u32; 3]>,
    /// Also try other behaviours that the specification allows, on the reference executor
    #[arg(long)]
    portable: bool,
    /// The invocations in a subgroup of the reference executor, from 1 to 128 [default: 32]
    #[arg(long, value_name = "N", value_parser = width)]
    subgroup_size: Option<u32>,
}

impl CheckFlags {
    pub fn settings(&self, config: &Config) -> Settings {
        let defaults = config.settings();
        let sanitize = match (self.sanitize, self.no_sanitize) {
            (true, _) => Some(true),
            (_, true) => Some(false),
            _ => defaults.sanitize,
        };
        Settings {
            sanitize,
            deny_warnings: self.deny_warnings || defaults.deny_warnings,
            limits: self.limits.or(defaults.limits),
            print_from: self.print_from,
            portable: self.portable || defaults.portable,
            subgroup_size: self.subgroup_size.unwrap_or(defaults.subgroup_size),
            ..defaults
        }
    }
}

/// The flags that give these settings, as far as they can change a case's status.
pub fn flags_for(settings: &Settings) -> Vec<String> {
    let mut flags = Vec::new();
    match settings.sanitize {
        Some(true) => flags.push("--sanitize".to_owned()),
        Some(false) => flags.push("--no-sanitize".to_owned()),
        None => {}
    }
    if settings.deny_warnings {
        flags.push("--deny-warnings".to_owned());
    }
    if let Some(limits) = settings.limits {
        flags.push(format!("--limits={limits}"));
    }
    if settings.portable {
        flags.push("--portable".to_owned());
    }
    if settings.subgroup_size != Settings::default().subgroup_size {
        flags.push(format!("--subgroup-size={}", settings.subgroup_size));
    }
    flags
}

fn profiles() -> impl TypedValueParser<Value = Profile> {
    PossibleValuesParser::new(Profile::NAMED.iter().map(|(name, _)| *name))
        .try_map(|name| name.parse::<Profile>())
}

fn width(text: &str) -> Result<u32> {
    subgroup_size(
        text.parse()
            .map_err(|_| invalid!("expected a number of invocations"))?,
    )
}
