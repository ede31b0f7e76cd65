//! A context as the window system has it, before any GL function is loaded.

use anyhow::anyhow;
use glutin::config::Config;
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Robustness, Version,
};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, WindowSurface};
use raw_window_handle::RawWindowHandle;

use crate::model::Api;

pub(super) struct Native {
    pub context: PossiblyCurrentContext,
    /// Only on Windows, where not every driver makes a context current without one.
    surface: Option<Surface<WindowSurface>>,
}

impl Native {
    /// It is not yet current.
    ///
    /// # Safety
    ///
    /// A `window` must live as long as the process.
    pub unsafe fn create(
        config: &Config,
        window: Option<RawWindowHandle>,
        api: Api,
    ) -> anyhow::Result<Self> {
        let display = config.display();
        // SAFETY: the caller vouches for the window.
        let create = |kind: ContextAttributesBuilder| unsafe {
            display.create_context(config, &kind.build(window)).ok()
        };
        let context = kinds(api).find_map(create).ok_or_else(|| match api {
            Api::Gl => anyhow!("it has no core context of version 4.3 or later"),
            Api::Gles => anyhow!("it has no OpenGL ES context of version 3.1 or later"),
        })?;
        let surface = window.filter(|_| cfg!(windows)).map(|window| {
            let side = std::num::NonZeroU32::MIN;
            let attributes =
                SurfaceAttributesBuilder::<WindowSurface>::new().build(window, side, side);
            // SAFETY: as above.
            unsafe { display.create_window_surface(config, &attributes) }
        });
        Ok(Self {
            context: context.treat_as_possibly_current(),
            surface: surface.transpose()?,
        })
    }

    pub fn make_current(&self) -> glutin::error::Result<()> {
        match (&self.surface, &self.context) {
            (Some(surface), context) => context.make_current(surface),
            #[cfg(not(target_vendor = "apple"))]
            (None, PossiblyCurrentContext::Egl(context)) => context.make_current_surfaceless(),
            #[cfg(all(feature = "window", unix, not(target_vendor = "apple")))]
            (None, PossiblyCurrentContext::Glx(context)) => context.make_current_surfaceless(),
            #[cfg(all(feature = "window", windows))]
            (None, PossiblyCurrentContext::Wgl(context)) => context.make_current_surfaceless(),
            #[cfg(target_vendor = "apple")]
            (None, PossiblyCurrentContext::Cgl(context)) => context.make_current_surfaceless(),
        }
    }
}

/// The contexts that will do, the best first. NVIDIA gives exactly the version that is asked for.
fn kinds(api: Api) -> impl Iterator<Item = ContextAttributesBuilder> {
    let (major, minors) = match api {
        Api::Gl => (4, 3..=6),
        Api::Gles => (3, 1..=2),
    };
    minors.rev().flat_map(move |minor| {
        let (any, version) = (ContextAttributesBuilder::new(), Version::new(major, minor));
        let kind = match api {
            Api::Gl => any
                .with_profile(GlProfile::Core)
                .with_context_api(ContextApi::OpenGl(Some(version))),
            Api::Gles => any.with_context_api(ContextApi::Gles(Some(version))),
        };
        // Robustness tells of a reset, and keeps a stray access from faulting the GPU.
        [Robustness::RobustLoseContextOnReset, Robustness::NotRobust]
            .map(|robustness| kind.clone().with_robustness(robustness))
    })
}

/// What a configuration must offer for contexts of this API.
#[cfg(not(target_vendor = "apple"))]
pub(super) fn config_api(api: Api) -> glutin::config::Api {
    match api {
        Api::Gl => glutin::config::Api::OPENGL,
        Api::Gles => glutin::config::Api::GLES3,
    }
}
