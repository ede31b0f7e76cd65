//! The flags that choose a driver, and say how long to wait for it.

use std::time::Duration;

use clap::Args;

use crate::model::{Api, Result, invalid};
use crate::suite::{Config, DriverChoice, timeout_from_seconds};

#[derive(Args)]
#[command(next_help_heading = "Driver")]
pub struct DriverFlags {
    /// A driver from glassay.toml, `default` for the system's, or `reference` to run on the CPU
    #[arg(long = "driver", value_name = "NAME")]
    drivers: Vec<String>,
    /// The device's number, as `glassay doctor` lists it
    #[arg(long, value_name = "N")]
    device: Option<usize>,
    /// `gl` for desktop OpenGL or `gles` for OpenGL ES, unless a case has an `api` [default: gl]
    #[arg(long, value_name = "API")]
    api: Option<Api>,
    /// How long a case may take, unless it has a `timeout` of its own [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

impl DriverFlags {
    /// Every driver that was chosen, and at least one.
    pub fn all(&self, config: &Config) -> Result<Vec<DriverChoice>> {
        let mut drivers = config.drivers(&self.drivers)?;
        for driver in &mut drivers {
            driver.device = self.device.or(driver.device);
            driver.api = self.api.or(driver.api);
        }
        Ok(drivers)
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

fn seconds(text: &str) -> Result<Duration> {
    let seconds = text
        .parse()
        .map_err(|_| invalid!("expected a number of seconds"))?;
    timeout_from_seconds(seconds)
}
