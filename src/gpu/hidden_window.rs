//! The fallback where there is no EGL device: contexts from a window that is never shown.

use std::sync::{OnceLock, mpsc};

use anyhow::{Context as _, anyhow, ensure};
use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::display::{Display, GetDisplayExtensions, GetGlDisplay};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use super::native::{Native, config_api};
use crate::model::Api;

/// What a context is made from.
struct Hidden {
    config: Config,
    handle: RawWindowHandle,
}

// SAFETY: the handle only names a window, which its own thread keeps alive until the process ends.
unsafe impl Send for Hidden {}
// SAFETY: as above, and nothing is written through the handle.
unsafe impl Sync for Hidden {}

/// A context on the one window that all share, as winit allows only one event loop in a process.
pub(super) fn open(api: Api) -> anyhow::Result<Native> {
    static HIDDEN: OnceLock<Result<Hidden, String>> = OnceLock::new();
    let hidden = HIDDEN.get_or_init(create_on_own_thread);
    let hidden = hidden.as_ref().map_err(|reason| anyhow!("{reason}"))?;
    ensure!(
        offers_versions(&hidden.config.display()),
        "it has only contexts from before OpenGL 3.0"
    );
    // SAFETY: the window lives as long as the process.
    unsafe { Native::create(&hidden.config, Some(hidden.handle), api) }
}

/// Without these extensions, glutin ignores the version that is asked for, and gives any context.
fn offers_versions(display: &Display) -> bool {
    match display {
        Display::Egl(_) => true,
        #[cfg(unix)]
        Display::Glx(display) => display.extensions().contains("GLX_ARB_create_context"),
        #[cfg(windows)]
        Display::Wgl(display) => display.extensions().contains("WGL_ARB_create_context"),
    }
}

/// A window dies with its thread, so it gets one that never ends.
fn create_on_own_thread() -> Result<Hidden, String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || match create() {
        Ok((hidden, _window, event_loop)) => {
            let _ = sender.send(Ok(hidden));
            // Windows makes a driver, and any other program, wait for its messages to be taken.
            if cfg!(windows) {
                let _ = event_loop.run_app(&mut IgnoreEvents);
            }
            loop {
                std::thread::park();
            }
        }
        Err(error) => drop(sender.send(Err(format!("{error:#}")))),
    });
    // The thread says nothing only if winit or glutin panicked.
    receiver
        .recv()
        .unwrap_or_else(|_| Err("the window system offers no OpenGL".into()))
}

struct IgnoreEvents;

impl ApplicationHandler for IgnoreEvents {
    fn resumed(&mut self, _: &ActiveEventLoop) {}

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

fn create() -> anyhow::Result<(Hidden, Window, EventLoop<()>)> {
    let mut builder = EventLoop::builder();
    #[cfg(windows)]
    winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
    #[cfg(unix)]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    let event_loop = builder
        .build()
        .map_err(|_| anyhow!("there is no display"))?;
    // GLX and WGL make contexts of either API from a configuration for desktop GL.
    let template = ConfigTemplateBuilder::new().with_api(config_api(Api::Gl));
    let (window, config) = glutin_winit::DisplayBuilder::new()
        .with_window_attributes(Some(Window::default_attributes().with_visible(false)))
        .build(&event_loop, template, |mut configs| {
            let first = configs.next();
            first.expect("glutin reports an error where there is no configuration")
        })
        .map_err(|error| anyhow!("{error}"))?;
    let window = window.context("it could not be made")?;
    let handle = window.window_handle()?.as_raw();
    Ok((Hidden { config, handle }, window, event_loop))
}
