//! Finds a driver and makes a context on it, with no surface.
//!
//! EGL's devices need no display server, so they come first. Only where there are none, as on
//! Windows, does a hidden window stand in.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, anyhow};
use glutin::api::egl;
use glutin::config::{Api, Config, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Robustness, Version,
};
use glutin::display::{Display, GetGlDisplay};
use glutin::prelude::*;

use crate::model::{Error, ErrorKind, Result, invalid, words};

const ADVICE: &str = "On Debian or Ubuntu, \
    `sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri` installs Mesa, \
    whose llvmpipe needs no GPU. If GALLIUM_DRIVER is set, unset it.";

/// The configuration of each device that has been opened, by its index.
type Configs = BTreeMap<usize, Config>;

/// Never dropped: drivers crash when displays end, above all off the main thread.
static CONFIGS: Mutex<Configs> = Mutex::new(BTreeMap::new());

/// Held while a context starts or ends, which drivers do not all do safely in parallel.
pub(super) fn lifecycle() -> MutexGuard<'static, Configs> {
    CONFIGS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn devices() -> Vec<egl::device::Device> {
    egl::device::Device::query_devices()
        .map(Iterator::collect)
        .unwrap_or_default()
}

/// How many devices `--device` can choose from.
pub fn device_count() -> usize {
    let _guard = lifecycle();
    devices().len()
}

/// A context on the chosen device, or on the first that has GL 4.3. It is not yet current.
pub(super) fn open(chosen: Option<usize>, configs: &mut Configs) -> Result<PossiblyCurrentContext> {
    let devices = devices();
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
        match open_device(device, configs.entry(index)) {
            Ok(context) => return Ok(context),
            Err(error) => reasons.push(format!("EGL device {index}: {error:#}")),
        }
    }
    if devices.is_empty() {
        reasons.push("no EGL device was found, or libEGL is missing".into());
        #[cfg(feature = "window")]
        match open_hidden_window() {
            Ok(context) => return Ok(context),
            Err(error) => reasons.push(format!("a hidden window: {error:#}")),
        }
    }
    let message = format!(
        "no usable OpenGL 4.3 driver ({}).\n{ADVICE}",
        reasons.join("; ")
    );
    Err(Error::new(ErrorKind::NoDriver, message))
}

fn open_device(
    device: &egl::device::Device,
    config: Entry<usize, Config>,
) -> anyhow::Result<PossiblyCurrentContext> {
    let config = match config {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(room) => room.insert(device_config(device)?),
    };
    create(config, None)
}

#[cfg(feature = "window")]
fn open_hidden_window() -> anyhow::Result<PossiblyCurrentContext> {
    let window = super::hidden_window::shared()?;
    create(&window.config, Some(window.handle))
}

fn device_config(device: &egl::device::Device) -> anyhow::Result<Config> {
    // SAFETY: no native display is passed.
    let display = Display::Egl(unsafe { egl::display::Display::with_device(device, None) }?);
    // Even a display with no configuration to keep it alive must never end.
    std::mem::forget(display.clone());
    let template = ConfigTemplateBuilder::new()
        .with_api(Api::OPENGL)
        .with_surface_type(ConfigSurfaceTypes::empty());
    // SAFETY: the template names no window.
    let mut configs = unsafe { display.find_configs(template.build()) }?;
    configs.next().context("it offers no desktop OpenGL")
}

/// Asks for the highest version first, as NVIDIA gives exactly the one asked for.
fn create(
    config: &Config,
    window: Option<raw_window_handle::RawWindowHandle>,
) -> anyhow::Result<PossiblyCurrentContext> {
    let attributes = ContextAttributesBuilder::new().with_profile(GlProfile::Core);
    for minor in (3..=6).rev() {
        // Robustness tells of a reset, and keeps a stray access from faulting the GPU.
        for robustness in [Robustness::RobustLoseContextOnReset, Robustness::NotRobust] {
            let api = ContextApi::OpenGl(Some(Version::new(4, minor)));
            let attributes = attributes
                .clone()
                .with_context_api(api)
                .with_robustness(robustness)
                .build(window);
            // SAFETY: the only window that is passed is the hidden one, which lives
            // as long as the process.
            if let Ok(context) = unsafe { config.display().create_context(config, &attributes) } {
                return Ok(context.treat_as_possibly_current());
            }
        }
    }
    Err(anyhow!("it has no core context of version 4.3 or later"))
}
