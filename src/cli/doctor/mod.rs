mod probes;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde::Serialize;

use self::probes::{Check, Health};
use super::Exit;
use super::console::{self, Console, write_report};
use super::flags::DriverFlags;
use crate::model::words::{counted, thousands};
use crate::model::{Driver, Result};
use crate::report::json;
use crate::report::terminal::{BAD, GOOD, NOTABLE, paint};
use crate::suite::{Config, DriverChoice, Worker};

/// List devices and their limits, and check id mapping, clamping and the loop cap
#[derive(Args)]
#[command(
    after_help = "Examples:\n  glassay doctor\n  glassay doctor --driver mesa-next --json doctor.json"
)]
pub struct Doctor {
    /// Write the devices, with their extensions, as JSON; `-` is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    drivers: DriverFlags,
}

#[derive(Default, Serialize)]
struct Examination {
    devices: Vec<Device>,
}

#[derive(Serialize)]
struct Device {
    device: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    driver: Option<String>,
    #[serde(flatten)]
    found: Driver,
    checks: Vec<Check>,
}

impl Doctor {
    pub fn execute(self) -> Result<Exit> {
        let config = Config::find()?;
        let (console, timeout) = (Console::beside(&self.json), self.drivers.timeout(&config)?);
        let mut examination = Examination::default();
        let mut exit = Exit::Success;
        for choice in self.drivers.all(&config)? {
            let examined = examination.add(&choice, timeout, console);
            exit =
                exit.max(examined.map_or_else(|error| console::error(&error), |()| Exit::Success));
        }
        if let Some(path) = &self.json {
            write_report(path, &json::document(&examination))?;
        }
        let mut checks = examination.devices.iter().flat_map(|device| &device.checks);
        Ok(exit.max(Exit::failure_if(
            checks.any(|check| check.result == Health::Wrong),
        )))
    }
}

impl Examination {
    /// Examines the chosen device, or each. One that is unusable is no error while another works.
    fn add(&mut self, choice: &DriverChoice, timeout: Duration, console: Console) -> Result<()> {
        let count = Worker::new(choice).device_count()?;
        for index in choice
            .device
            .map_or(0..count.max(1), |chosen| chosen..chosen + 1)
        {
            let mut worker = Worker::new(&DriverChoice {
                device: Some(index),
                ..choice.clone()
            });
            match worker.driver() {
                Ok(found) => {
                    let checks = probes::run(&mut worker, timeout)?;
                    let device = Device {
                        device: index,
                        driver: choice.name.clone(),
                        found,
                        checks,
                    };
                    console.say(describe(&device));
                    self.devices.push(device);
                }
                Err(error) => console.say(format_args!("device {index}: {error}\n")),
            }
        }
        Ok(())
    }
}

fn describe(
    Device {
        device,
        driver,
        found,
        checks,
    }: &Device,
) -> String {
    let of = driver
        .as_ref()
        .map(|name| format!(" of driver {name}"))
        .unwrap_or_default();
    let mut text = format!("device {device}{of}: {}\n", found.identity);
    text += &format!(
        "  GLSL {}, {}\n",
        found.glsl_version,
        counted(found.extensions.len(), "extension")
    );
    for (name, &limit) in &found.limits {
        text += &format!("  {name:<44}{:>14}\n", thousands(limit));
    }
    for Check {
        name,
        result,
        message,
    } in checks
    {
        let style = match result {
            Health::Ok => GOOD,
            Health::Limited => NOTABLE,
            Health::Wrong => BAD,
        };
        text += &format!(
            "  {} {name}: {message}\n",
            paint(style, format_args!("{result:<7}"))
        );
    }
    text
}
