//! The fallback where there is no EGL device: contexts from a window that is never shown.

use std::sync::{OnceLock, mpsc};

use anyhow::{Context as _, anyhow};
use glutin::config::{Api, Config, ConfigTemplateBuilder};
use glutin::context::PossiblyCurrentContext;
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::event_loop::EventLoop;
use winit::window::Window;

struct Hidden {
    config: Config,
    handle: RawWindowHandle,
}

// SAFETY: the handle only names a window, which its own thread keeps alive until the process ends.
unsafe impl Send for Hidden {}
unsafe impl Sync for Hidden {}

pub(super) fn open() -> anyhow::Result<PossiblyCurrentContext> {
    // winit allows one event loop a process, so one thread makes it and every test shares its window.
    static HIDDEN: OnceLock<Result<Hidden, String>> = OnceLock::new();
    let hidden = HIDDEN.get_or_init(|| {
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
        receiver
            .recv()
            .unwrap_or_else(|_| Err("the window system offers no OpenGL".into()))
    });
    let hidden = hidden.as_ref().map_err(|reason| anyhow!("{reason}"))?;
    super::display::create(&hidden.config, Some(hidden.handle))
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
    Ok((
        Hidden {
            config,
            handle: window.window_handle()?.as_raw(),
        },
        window,
        event_loop,
    ))
}
