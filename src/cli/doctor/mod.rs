//! `glassay doctor`: each device's identity and limits, and whether it passes the [`probes`].

mod probes;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde::Serialize;

use self::probes::{Check, Health};
use super::console::{self, Console, write_report};
use super::exit::Exit;
use super::flags::DriverFlags;
use crate::model::words::{counted, thousands};
use crate::model::{Driver, Result};
use crate::report::json;
use crate::report::terminal::{BAD, GOOD, NOTABLE, paint};
use crate::suite::{Config, DriverChoice, Worker};

const EXAMPLES: &str = "\
Examples:
  glassay doctor
  glassay doctor --driver mesa-next --json doctor.json";

/// List devices and their limits, and check id mapping, clamping and the loop cap
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Doctor {
    /// Write the devices, with their extensions, as JSON; `-` is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    drivers: DriverFlags,
}

/// This and the structs in it are also `doctor --json`.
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
        let console = Console::beside(&self.json);
        let timeout = self.drivers.timeout(&config)?;
        let mut examination = Examination::default();
        let mut exit = Exit::Success;
        for choice in self.drivers.all(&config)? {
            if let Err(error) = examination.add(&choice, timeout, console) {
                exit = exit.max(console::error(&error));
            }
        }
        if let Some(path) = &self.json {
            write_report(path, &json::document(&examination))?;
        }
        let mut checks = examination.devices.iter().flat_map(|device| &device.checks);
        let is_wrong = checks.any(|check| check.result == Health::Wrong);
        Ok(exit.max(Exit::failure_if(is_wrong)))
    }
}

impl Examination {
    /// Examines the chosen device, or each. One that is unusable is no error while another works.
    fn add(&mut self, choice: &DriverChoice, timeout: Duration, console: Console) -> Result<()> {
        let count = Worker::new(choice).device_count()?;
        let indices = match choice.device {
            Some(chosen) => chosen..chosen + 1,
            // A context from a hidden window is on no EGL device, and counts as device 0.
            None => 0..count.max(1),
        };
        let (listed, mut refusals) = (self.devices.len(), Vec::new());
        for index in indices {
            let mut worker = Worker::new(&DriverChoice {
                device: Some(index),
                ..choice.clone()
            });
            let found = worker.driver();
            match found.and_then(|found| Ok((found, probes::run(&mut worker, timeout)?))) {
                Ok((found, checks)) => {
                    let device = Device {
                        device: index,
                        driver: choice.name.clone(),
                        found,
                        checks,
                    };
                    console.say(describe(&device));
                    self.devices.push(device);
                }
                Err(error) => refusals.push(error.about(format_args!("device {index}"))),
            }
        }
        let last = refusals.pop_if(|_| self.devices.len() == listed);
        for refusal in refusals {
            console.say(format_args!("{refusal}\n"));
        }
        last.map_or(Ok(()), Err)
    }
}

fn describe(device: &Device) -> String {
    let found = &device.found;
    let mut text = format!("device {}", device.device);
    if let Some(name) = &device.driver {
        text += &format!(" of driver {name}");
    }
    text += &format!(": {}\n", found.identity);
    let extensions = counted(found.extensions.len(), "extension");
    text += &format!("  GLSL {}, {extensions}\n", found.glsl_version);
    for (name, &limit) in &found.limits {
        text += &format!("  {name:<44}{:>14}\n", thousands(limit));
    }
    for check in &device.checks {
        let style = match check.result {
            Health::Ok => GOOD,
            Health::Limited => NOTABLE,
            Health::Wrong => BAD,
        };
        let result = paint(style, format!("{:<7}", check.result));
        text += &format!("  {result} {}: {}\n", check.name, check.message);
    }
    text
}
