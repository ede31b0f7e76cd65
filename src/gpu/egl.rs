//! EGL's devices, which need no display server. Apple's systems have no EGL, and so none.

use glutin::config::Config;

use crate::model::Api;

#[cfg(not(target_vendor = "apple"))]
pub(super) use glutin::api::egl::device::Device;

#[cfg(target_vendor = "apple")]
pub(super) enum Device {}

#[cfg(not(target_vendor = "apple"))]
pub(super) fn devices() -> Vec<Device> {
    Device::query_devices()
        .map(Iterator::collect)
        .unwrap_or_default()
}

#[cfg(target_vendor = "apple")]
pub(super) fn devices() -> Vec<Device> {
    Vec::new()
}

#[cfg(not(target_vendor = "apple"))]
pub(super) fn config(device: &Device, api: Api) -> anyhow::Result<Config> {
    use glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
    use glutin::display::{Display, GlDisplay};

    // SAFETY: no native display is passed.
    let display = unsafe { glutin::api::egl::display::Display::with_device(device, None) }?;
    let display = Display::Egl(display);
    // Even a display with no configuration to keep it alive must never end.
    std::mem::forget(display.clone());
    let template = ConfigTemplateBuilder::new()
        .with_api(super::native::config_api(api))
        .with_surface_type(ConfigSurfaceTypes::empty());
    // SAFETY: the template names no window.
    let mut configs = unsafe { display.find_configs(template.build()) }?;
    let config = configs.next();
    config.ok_or_else(|| anyhow::anyhow!("it offers no {}", api.title()))
}

#[cfg(target_vendor = "apple")]
pub(super) fn config(device: &Device, _: Api) -> anyhow::Result<Config> {
    match *device {}
}
