//! Finds a driver and makes a context on it, with no surface.

use std::collections::BTreeMap;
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

const ADVICE: &str = "On Debian or Ubuntu, `sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri` installs Mesa, \
    whose llvmpipe needs no GPU. If GALLIUM_DRIVER is set, unset it.";

/// One configuration a device, never dropped: drivers crash when displays end, above all off the main thread.
static CONFIGS: Mutex<BTreeMap<usize, Config>> = Mutex::new(BTreeMap::new());

/// Held while a context starts or ends, which drivers do not all do safely in parallel.
pub(super) fn lifecycle() -> MutexGuard<'static, BTreeMap<usize, Config>> {
    CONFIGS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn devices() -> Vec<egl::device::Device> {
    egl::device::Device::query_devices()
        .map(Iterator::collect)
        .unwrap_or_default()
}

pub fn device_count() -> usize {
    let _guard = lifecycle();
    devices().len()
}

/// A context on the chosen device, or on the first that has GL 4.3. It is not yet current.
pub(super) fn open(
    chosen: Option<usize>,
    configs: &mut BTreeMap<usize, Config>,
) -> Result<PossiblyCurrentContext> {
    let devices = devices();
    if let Some(index) = chosen.filter(|index| *index >= devices.len() && !devices.is_empty()) {
        let found = words::counted(devices.len(), "device");
        return Err(invalid!(
            "there is no device {index}: found {found}, numbered from 0; `glassay doctor` lists them"
        ));
    }
    let mut reasons = Vec::new();
    for (index, device) in devices
        .iter()
        .enumerate()
        .filter(|(index, _)| chosen.is_none_or(|chosen| chosen == *index))
    {
        let config = configs
            .get(&index)
            .cloned()
            .map_or_else(|| device_config(device), Ok);
        match config.and_then(|config| create(configs.entry(index).or_insert(config), None)) {
            Ok(context) => return Ok(context),
            Err(error) => reasons.push(format!("EGL device {index}: {error:#}")),
        }
    }
    if devices.is_empty() {
        reasons.push("no EGL device was found, or libEGL is missing".into());
        #[cfg(feature = "window")]
        match super::hidden_window::open() {
            Ok(context) => return Ok(context),
            Err(error) => reasons.push(format!("a hidden window: {error:#}")),
        }
    }
    Err(Error::new(
        ErrorKind::NoDriver,
        format!(
            "no usable OpenGL 4.3 driver ({}).\n{ADVICE}",
            reasons.join("; ")
        ),
    ))
}

fn device_config(device: &egl::device::Device) -> anyhow::Result<Config> {
    // SAFETY: no native display is passed, and the template names no window.
    let display = Display::Egl(unsafe { egl::display::Display::with_device(device, None) }?);
    std::mem::forget(display.clone());
    let template = ConfigTemplateBuilder::new()
        .with_api(Api::OPENGL)
        .with_surface_type(ConfigSurfaceTypes::empty());
    unsafe { display.find_configs(template.build()) }?
        .next()
        .context("it offers no desktop OpenGL")
}

/// Asks for the highest version first, as NVIDIA gives exactly the one asked for.
pub(super) fn create(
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
            // SAFETY: a window that is passed lives as long as the process.
            if let Ok(context) = unsafe { config.display().create_context(config, &attributes) } {
                return Ok(context.treat_as_possibly_current());
            }
        }
    }
    Err(anyhow!("it has no core context of version 4.3 or later"))
}

pub(super) fn make_current(context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
    match context {
        PossiblyCurrentContext::Egl(context) => context.make_current_surfaceless(),
        #[cfg(all(feature = "window", unix, not(target_vendor = "apple")))]
        PossiblyCurrentContext::Glx(context) => context.make_current_surfaceless(),
        #[cfg(all(feature = "window", windows))]
        PossiblyCurrentContext::Wgl(context) => context.make_current_surfaceless(),
    }
}
