//! The fallback where there is no EGL device: contexts from a window that is never shown.

use std::sync::{OnceLock, mpsc};

use anyhow::{Context as _, anyhow};
use glutin::config::{Api, Config, ConfigTemplateBuilder};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::event_loop::EventLoop;
use winit::window::Window;

/// What a context is made from.
pub(super) struct Hidden {
    pub config: Config,
    pub handle: RawWindowHandle,
}

// SAFETY: the handle only names a window, which its own thread keeps alive until the process ends.
unsafe impl Send for Hidden {}
// SAFETY: as above, and nothing is written through the handle.
unsafe impl Sync for Hidden {}

/// The one window that all contexts share, as winit allows only one event loop in a process.
pub(super) fn shared() -> anyhow::Result<&'static Hidden> {
    static HIDDEN: OnceLock<Result<Hidden, String>> = OnceLock::new();
    let hidden = HIDDEN.get_or_init(create_on_own_thread);
    hidden.as_ref().map_err(|reason| anyhow!("{reason}"))
}

/// A window dies with its thread, so it gets one that never ends.
fn create_on_own_thread() -> Result<Hidden, String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || match create() {
        Ok((hidden, _window, _event_loop)) => {
            let _ = sender.send(Ok(hidden));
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

fn create() -> anyhow::Result<(Hidden, Window, EventLoop<()>)> {
    let mut builder = EventLoop::builder();
    #[cfg(windows)]
    winit::platform::windows::EventLoopBuilderExtWindows::with_any_thread(&mut builder, true);
    #[cfg(all(unix, not(target_vendor = "apple")))]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    let event_loop = builder
        .build()
        .map_err(|_| anyhow!("there is no display"))?;
    let (window, config) = glutin_winit::DisplayBuilder::new()
        .with_window_attributes(Some(Window::default_attributes().with_visible(false)))
        .build(
            &event_loop,
            ConfigTemplateBuilder::new().with_api(Api::OPENGL),
            |mut configs| {
                configs
                    .next()
                    .expect("glutin reports an error where there is no configuration")
            },
        )
        .map_err(|error| anyhow!("{error}"))?;
    let window = window.context("it could not be made")?;
    let handle = window.window_handle()?.as_raw();
    Ok((Hidden { config, handle }, window, event_loop))
}
