//! The preview's window. It draws with egui, and only when something asks it to.
//!
//! The caller's `draw` runs between frames and may make another context current, so the window's
//! own is pinned anew for each use.

use std::num::NonZeroU32;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context as _, anyhow};
use egui_glow::EguiGlow;
use glutin::config::{Api, ConfigTemplateBuilder};
use glutin::context::{ContextAttributesBuilder, PossiblyCurrentContext};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{ApiPreference, DisplayBuilder, GlWindow};
use raw_window_handle::HasWindowHandle;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{self, ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::current::Pin;
use crate::model::{Error, ErrorKind, Result};

const SIZE: LogicalSize<u32> = LogicalSize::new(1200, 720);
/// egui's own grey is too dim for paragraphs.
const TEXT: egui::Color32 = egui::Color32::from_gray(190);

/// Opens a window and calls `draw` for each frame, until it breaks or the user closes the window.
pub fn show_window(draw: impl FnMut(&mut egui::Ui) -> ControlFlow<()>) -> Result<()> {
    let refusal = |reason: String| {
        let advice = "`glassay run SHADER` needs no window, and saves the pictures as files";
        Error::new(
            ErrorKind::NoDriver,
            format!("cannot open a window: {reason}.\n{advice}"),
        )
    };
    let events = EventLoop::with_user_event()
        .build()
        .map_err(|_| refusal("there is no display".into()))?;
    let mut handler = Handler {
        draw,
        proxy: events.create_proxy(),
        open: None,
        due: None,
        failure: None,
    };
    events
        .run_app(&mut handler)
        .map_err(|error| refusal(error.to_string()))?;
    handler
        .failure
        .map_or(Ok(()), |error| Err(refusal(format!("{error:#}"))))
}

/// Fields are dropped in order, and each needs those below it.
struct Open {
    egui: EguiGlow,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    window: Window,
}

impl Open {
    fn new(events: &ActiveEventLoop, proxy: EventLoopProxy<Instant>) -> anyhow::Result<Self> {
        let attributes = Window::default_attributes()
            .with_title("glassay")
            .with_inner_size(SIZE);
        let template = ConfigTemplateBuilder::new()
            .with_api(Api::OPENGL)
            .with_depth_size(0)
            .with_stencil_size(0);
        let (window, config) = DisplayBuilder::new()
            .with_preference(ApiPreference::PreferEgl)
            .with_window_attributes(Some(attributes))
            .build(events, template, |configs| {
                let plainest = configs.min_by_key(GlConfig::num_samples);
                plainest.expect("glutin reports an error where there is no configuration")
            })
            .map_err(|error| anyhow!("{error}"))?;
        let window = window.context("the window system made none")?;
        let display = config.display();
        let context_attributes =
            ContextAttributesBuilder::new().build(Some(window.window_handle()?.as_raw()));
        let surface_attributes = window.build_surface_attributes(Default::default())?;
        // SAFETY: the window is dropped after the surface.
        let surface = unsafe { display.create_window_surface(&config, &surface_attributes) }?;
        // SAFETY: the window is dropped after the context.
        let context = unsafe { display.create_context(&config, &context_attributes) }?;
        let context = context.treat_as_possibly_current();
        let pin = Pin::new(&context, |context| context.make_current(&surface))?;
        // Without it, frames are only drawn more often than they are shown.
        let _ = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN));
        // SAFETY: the context is pinned, here and wherever egui's painter uses these functions.
        let gl = unsafe {
            glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name))
        };

        // Dithering would change the very values that the user has come to see.
        let dithering = false;
        let egui = EguiGlow::new(
            events,
            Arc::new(gl),
            None,
            Some(window.scale_factor() as f32),
            dithering,
        );
        egui.egui_ctx.set_theme(egui::Theme::Dark);
        egui.egui_ctx
            .global_style_mut(|style| style.visuals.widgets.noninteractive.fg_stroke.color = TEXT);
        egui.egui_ctx.set_request_repaint_callback(move |request| {
            // Sending fails only once the window has closed.
            let _ = Instant::now()
                .checked_add(request.delay)
                .map(|due| proxy.send_event(due));
        });
        drop(pin);
        window.request_redraw();
        Ok(Self {
            egui,
            context,
            surface,
            window,
        })
    }

    fn paint(&mut self) -> anyhow::Result<()> {
        let _pin = Pin::new(&self.context, |context| context.make_current(&self.surface))?;
        let black = [0.0, 0.0, 0.0, 1.0];
        self.egui
            .painter
            .clear(self.window.inner_size().into(), black);
        self.egui.paint(&self.window);
        Ok(self.surface.swap_buffers(&self.context)?)
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        // Otherwise its objects simply end with the context.
        if let Ok(_pin) = Pin::new(&self.context, |context| context.make_current(&self.surface)) {
            self.egui.destroy();
        }
    }
}

/// Receives winit's events. A user event is the time at which egui wants another frame.
struct Handler<F> {
    draw: F,
    proxy: EventLoopProxy<Instant>,
    open: Option<Open>,
    /// When the next frame is wanted.
    due: Option<Instant>,
    failure: Option<anyhow::Error>,
}

impl<F> Handler<F> {
    fn fail(&mut self, events: &ActiveEventLoop, error: anyhow::Error) {
        self.failure = Some(error);
        events.exit();
    }
}

impl<F: FnMut(&mut egui::Ui) -> ControlFlow<()>> ApplicationHandler<Instant> for Handler<F> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match Open::new(events, self.proxy.clone()) {
            Ok(open) => self.open = Some(open),
            Err(error) => self.fail(events, error),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                open.egui.run(&open.window, |ui| {
                    if (self.draw)(ui).is_break() {
                        events.exit();
                    }
                });
                if let Err(error) = open.paint() {
                    self.fail(events, error);
                }
            }
            event => {
                if let WindowEvent::Resized(_) = event {
                    open.window.resize_surface(&open.surface, &open.context);
                }
                if open.egui.on_window_event(&open.window, &event).repaint {
                    open.window.request_redraw();
                }
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, due: Instant) {
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let is_due = self.due.take_if(|due| *due <= Instant::now()).is_some();
        if is_due && let Some(open) = &self.open {
            open.window.request_redraw();
        }
        events.set_control_flow(match self.due {
            Some(due) => event_loop::ControlFlow::WaitUntil(due),
            None => event_loop::ControlFlow::Wait,
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open = None;
    }
}
