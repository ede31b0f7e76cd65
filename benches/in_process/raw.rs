//! The peer: GL called directly, as an application does.

use anyhow::{Context as _, Result, anyhow, ensure};
use glow::HasContext;
use glutin::api::egl::{device::Device, display::Display};
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, Version};
use glutin::prelude::*;

pub struct Raw(glow::Context);

/// Runs `work` on the first device that has GL 4.3, as glassay chooses. It gets a thread of its
/// own, so that its context never displaces glassay's.
pub fn with<T: Send>(work: impl FnOnce(&Raw) -> Result<T> + Send) -> Result<T> {
    let run = || {
        let (display, context) = Device::query_devices()?
            .find_map(|device| open(&device).ok())
            .context("no GL 4.3")?;
        let raw = Raw(unsafe {
            glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name))
        });
        let result = work(&raw);
        ensure!(
            unsafe { raw.0.get_error() } == glow::NO_ERROR,
            "the peer made a GL error"
        );
        context.make_not_current()?;
        result
    };
    std::thread::scope(|scope| scope.spawn(run).join()).map_err(|_| anyhow!("the peer panicked"))?
}

fn open(device: &Device) -> Result<(Display, glutin::api::egl::context::PossiblyCurrentContext)> {
    let display = unsafe { Display::with_device(device, None) }?;
    // glassay uses the same EGL display, so it must never be terminated.
    std::mem::forget(display.clone());
    let template = ConfigTemplateBuilder::new()
        .with_api(Api::OPENGL)
        .with_surface_type(ConfigSurfaceTypes::empty());
    let config = unsafe { display.find_configs(template.build()) }?
        .next()
        .context("no desktop GL")?;
    let attributes = ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(4, 3))));
    let context = unsafe { display.create_context(&config, &attributes.build(None)) }?
        .make_current_surfaceless()?;
    Ok((display, context))
}

/// A square texture of four bytes a texel.
#[derive(Clone, Copy)]
pub struct Texture {
    name: glow::Texture,
    format: u32,
}

impl Texture {
    fn transfer(self) -> (u32, u32) {
        if self.format == glow::R32UI {
            (glow::RED_INTEGER, glow::UNSIGNED_INT)
        } else {
            (glow::RGBA, glow::UNSIGNED_BYTE)
        }
    }
}

impl Raw {
    pub fn use_shader(&self, source: &str) -> Result<()> {
        let gl = &self.0;
        unsafe {
            let program = gl.create_program().map_err(anyhow::Error::msg)?;
            let shader = gl
                .create_shader(glow::COMPUTE_SHADER)
                .map_err(anyhow::Error::msg)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
            gl.link_program(program);
            ensure!(
                gl.get_program_link_status(program),
                "{}",
                gl.get_program_info_log(program)
            );
            gl.use_program(Some(program));
        }
        Ok(())
    }

    pub fn zeroed_texture(&self, side: u32, format: u32) -> Result<Texture> {
        let texture = Texture {
            name: unsafe { self.0.create_texture() }.map_err(anyhow::Error::msg)?,
            format,
        };
        let ((channels, ty), zeros, side) = (
            texture.transfer(),
            vec![0; 4 * (side * side) as usize],
            side as i32,
        );
        unsafe {
            self.0.bind_texture(glow::TEXTURE_2D, Some(texture.name));
            self.0
                .tex_storage_2d(glow::TEXTURE_2D, 1, format, side, side);
            self.0.tex_parameter_i32(
                glow::TEXTURE_2D,
                glow::TEXTURE_MIN_FILTER,
                glow::NEAREST as i32,
            );
            self.0.tex_parameter_i32(
                glow::TEXTURE_2D,
                glow::TEXTURE_MAG_FILTER,
                glow::NEAREST as i32,
            );
            let data = glow::PixelUnpackData::Slice(Some(&zeros));
            self.0
                .tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, side, side, channels, ty, data);
        }
        Ok(texture)
    }

    /// Runs groups of 16x16 over `side`, with `images` on units 0 and up.
    pub fn dispatch(&self, side: u32, images: &[Texture]) {
        unsafe {
            for (unit, image) in (0..).zip(images) {
                self.0.bind_image_texture(
                    unit,
                    Some(image.name),
                    0,
                    false,
                    0,
                    glow::READ_WRITE,
                    image.format,
                );
            }
            self.0
                .dispatch_compute(side.div_ceil(16), side.div_ceil(16), 1);
            self.0.memory_barrier(glow::SHADER_IMAGE_ACCESS_BARRIER_BIT);
        }
    }

    pub fn finish(&self) {
        unsafe { self.0.finish() }
    }

    /// `bytes` must be as large as the texture.
    pub fn read(&self, texture: Texture, bytes: &mut [u8]) {
        let (channels, ty) = texture.transfer();
        unsafe {
            self.0.memory_barrier(glow::TEXTURE_UPDATE_BARRIER_BIT);
            self.0.bind_texture(glow::TEXTURE_2D, Some(texture.name));
            self.0.get_tex_image(
                glow::TEXTURE_2D,
                0,
                channels,
                ty,
                glow::PixelPackData::Slice(Some(bytes)),
            );
        }
    }
}
