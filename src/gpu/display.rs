//! Finds a driver and makes a context on it.
//!
//! EGL's devices need no display server, so they come first. Only where there are none, as on
//! Windows, does a hidden window stand in.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Mutex, MutexGuard, PoisonError};

use glutin::config::Config;

use super::egl;
use super::native::Native;
use crate::model::{Api, Result, invalid, words};

const ADVICE: &str = if cfg!(windows) {
    "Install the graphics driver from the maker of the GPU: the one that comes with Windows, as in \
     many virtual machines and remote sessions, has only OpenGL 1.1. With no GPU, pass \
     `--driver reference`, or put the opengl32.dll of Mesa's llvmpipe beside the program."
} else {
    "On Debian or Ubuntu, `sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri` installs \
     Mesa, whose llvmpipe needs no GPU. If GALLIUM_DRIVER is set, unset it."
};

const ON_MACOS: &str = "the OpenGL of macOS has no compute shaders.\n\
    `--driver reference` runs them on the CPU.";

/// The configuration of each device that has been opened, by its index and the API.
type Configs = BTreeMap<(usize, Api), Config>;

/// Never dropped: drivers crash when displays end, above all off the main thread.
static CONFIGS: Mutex<Configs> = Mutex::new(BTreeMap::new());

/// Held while a context starts or ends, which drivers do not all do safely in parallel.
pub(super) fn lifecycle() -> MutexGuard<'static, Configs> {
    CONFIGS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many devices `--device` can choose from.
pub fn device_count() -> usize {
    let _guard = lifecycle();
    egl::devices().len()
}

/// A context on the chosen device, or on the first that has compute shaders in `api`, and the index
/// of that device. The context is not yet current.
pub(super) fn open(
    chosen: Option<usize>,
    api: Api,
    configs: &mut Configs,
) -> Result<(Native, Option<usize>)> {
    if cfg!(target_vendor = "apple") {
        return Err(api.no_driver(ON_MACOS));
    }
    let devices = egl::devices();
    if let Some(index) = chosen.filter(|index| *index >= devices.len() && !devices.is_empty()) {
        let found = words::counted(devices.len(), "device");
        return Err(invalid!(
            "there is no device {index}: found {found}, numbered from 0; \
             `glassay doctor` lists them"
        ));
    }
    let mut reasons = Vec::new();
    for (index, device) in devices.iter().enumerate() {
        if chosen.is_some_and(|chosen| chosen != index) {
            continue;
        }
        match open_device(device, api, configs.entry((index, api))) {
            Ok(context) => return Ok((context, Some(index))),
            Err(error) => reasons.push(format!("EGL device {index}: {error:#}")),
        }
    }
    // On Windows, EGL is at most a library that another program left on the path.
    if devices.is_empty() && !cfg!(all(windows, feature = "window")) {
        reasons.push("no EGL device was found, or libEGL is missing".into());
    }
    #[cfg(all(feature = "window", not(target_vendor = "apple")))]
    if devices.is_empty() || cfg!(windows) {
        match super::hidden_window::open(api) {
            Ok(context) => return Ok((context, None)),
            Err(error) => reasons.push(format!("a hidden window: {error:#}")),
        }
    }
    let reasons = reasons.join("; ");
    Err(api.no_driver(format_args!("{reasons}.\n{ADVICE}")))
}

fn open_device(
    device: &egl::Device,
    api: Api,
    config: Entry<(usize, Api), Config>,
) -> anyhow::Result<Native> {
    let config = match config {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(room) => room.insert(egl::config(device, api)?),
    };
    // SAFETY: no window is passed.
    unsafe { Native::create(config, None, api) }
}
