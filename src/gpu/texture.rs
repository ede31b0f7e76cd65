//! A texture with immutable storage.
//!
//! Texels always move a whole level at a time, in their stored format and with no padding, so the
//! size of every transfer follows from the [`Shape`]. A buffer texture has no storage of its own,
//! and hands each transfer to its buffer.

use std::ops::Range;

use glow::{HasContext, PixelUnpackData};

use super::buffer::Buffer;
use super::context::Context;
use super::current::Current;
use super::enums;
use crate::model::{Bytes, ImageKind, Phase, Pixels, Region, Result, Sampling, Shape, failed};

/// Staged pixels hold the staging buffer for as long as they live, which small ones are not worth.
const LEAST_STAGED_BYTES: usize = 1 << 20;

pub struct Texture {
    context: Context,
    name: glow::Texture,
    shape: Shape,
    /// The store of a buffer texture.
    store: Option<Buffer>,
}

impl Texture {
    /// A texture whose contents are undefined.
    pub fn new(context: &Context, shape: Shape, sampling: Sampling) -> Result<Self> {
        let gl = context.gl()?;
        let store = match shape.kind {
            ImageKind::Buffer => Some(Buffer::new(
                context,
                shape.texels() * shape.format.texel_bytes(),
            )?),
            _ => None,
        };
        // SAFETY: `gl` is current.
        let name = unsafe { gl.create_texture() }.map_err(|error| failed!("{error}"))?;
        let texture = Self {
            context: context.clone(),
            name,
            shape,
            store,
        };
        texture.allocate(&gl);
        if texture.store.is_none() {
            texture.set_sampling(&gl, sampling);
        }
        context.check()?;
        Ok(texture)
    }

    fn allocate(&self, gl: &Current) {
        let target = self.bind(gl);
        let format = enums::internal_format(self.shape.format);
        let levels = self.shape.levels as i32;
        let [width, height, depth] = self.level_sides(0);
        // SAFETY: `gl` is current.
        unsafe {
            match (&self.store, self.call_axes()) {
                (Some(store), _) => {
                    let buffer = store.name_in(&self.context).0.get();
                    (gl.extra().texture_buffer)(target, format, buffer, 0, store.len() as isize);
                }
                (None, 1) => gl.tex_storage_1d(target, levels, format, width),
                (None, 2) => gl.tex_storage_2d(target, levels, format, width, height),
                (None, _) => gl.tex_storage_3d(target, levels, format, width, height, depth),
            }
        }
    }

    fn set_sampling(&self, gl: &Current, sampling: Sampling) {
        let target = self.bind(gl);
        let (minify, magnify) = enums::filters(sampling.filter, self.shape.levels);
        let [wrap_s, wrap_t, wrap_r] = sampling.wrap.map(enums::wrap);
        let parameters = [
            (glow::TEXTURE_MIN_FILTER, minify),
            (glow::TEXTURE_MAG_FILTER, magnify),
            (glow::TEXTURE_WRAP_S, wrap_s),
            (glow::TEXTURE_WRAP_T, wrap_t),
            (glow::TEXTURE_WRAP_R, wrap_r),
        ];
        // SAFETY: `gl` is current, and a border colour is four numbers, as both arrays are.
        unsafe {
            for (parameter, value) in parameters {
                gl.tex_parameter_i32(target, parameter, value as i32);
            }
            if self.shape.format.is_integer() {
                let border = sampling.border.map(|channel| channel as i32);
                (gl.extra().texture_integers)(target, glow::TEXTURE_BORDER_COLOR, border.as_ptr());
            } else {
                gl.tex_parameter_f32_slice(target, glow::TEXTURE_BORDER_COLOR, &sampling.border);
            }
        }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Its name, for a call that is made on `context`.
    pub(super) fn name_in(&self, context: &Context) -> glow::Texture {
        self.context.assert_same(context);
        self.name
    }

    /// Binds it to the active unit, and gives the target.
    fn bind(&self, gl: &Current) -> u32 {
        let target = enums::target(self.shape.kind);
        // SAFETY: `gl` is current.
        unsafe { gl.bind_texture(target, Some(self.name)) };
        target
    }

    /// Binds it, and gives the targets that one level is transferred through, in equal parts.
    fn bind_for_transfer(&self, gl: &Current) -> Range<u32> {
        match self.bind(gl) {
            glow::TEXTURE_CUBE_MAP => {
                glow::TEXTURE_CUBE_MAP_POSITIVE_X..glow::TEXTURE_CUBE_MAP_NEGATIVE_Z + 1
            }
            target => target..target + 1,
        }
    }

    /// Whether the 1D, 2D or 3D calls serve it. A cube is six 2D faces.
    fn call_axes(&self) -> usize {
        match self.shape.kind {
            ImageKind::Cube => 2,
            kind => kind.axes(),
        }
    }

    fn level_sides(&self, level: u32) -> [i32; 3] {
        self.shape.level_size(level).map(|side| side as i32)
    }

    fn level_bytes(&self, level: u32) -> usize {
        Region::whole(self.shape.level_size(level)).count() * self.shape.format.texel_bytes()
    }

    /// Replaces a whole level.
    pub fn write(&self, level: u32, bytes: &[u8]) {
        assert_eq!(
            bytes.len(),
            self.level_bytes(level),
            "GL reads a whole level"
        );
        if let Some(store) = &self.store {
            return store.write(0, bytes);
        }
        let Ok(gl) = self.context.gl() else { return };
        let (format, ty) = enums::transfer(self.shape.format);
        let [width, height, depth] = self.level_sides(level);
        let level = level as i32;
        let targets = self.bind_for_transfer(&gl);
        let parts = bytes.chunks(bytes.len() / targets.len());
        for (target, part) in targets.zip(parts) {
            let (start, data) = (part.as_ptr(), PixelUnpackData::Slice(Some(part)));
            let axes = self.call_axes();
            let sides_given = [width, height, depth][..axes]
                .iter()
                .map(|&side| side as usize)
                .product::<usize>();
            assert!(
                sides_given * self.shape.format.texel_bytes() <= part.len(),
                "a cube has six faces"
            );
            // SAFETY: `gl` is current. It reads as many texels as the sides that it is given make,
            // with no padding, and `part` holds them.
            unsafe {
                match axes {
                    1 => (gl.extra().texture_row)(target, level, 0, width, format, ty, start),
                    2 => gl.tex_sub_image_2d(target, level, 0, 0, width, height, format, ty, data),
                    _ => gl.tex_sub_image_3d(
                        target, level, 0, 0, 0, width, height, depth, format, ty, data,
                    ),
                }
            }
        }
    }

    /// Sets every texel of a level.
    pub fn fill(&self, level: u32, texel: &[u8]) {
        assert_eq!(
            texel.len(),
            self.shape.format.texel_bytes(),
            "GL reads one texel"
        );
        if self.store.is_some() || !self.context.driver().meets("GL_ARB_clear_texture") {
            return self.write(level, &texel.repeat(self.level_bytes(level) / texel.len()));
        }
        let Ok(gl) = self.context.gl() else { return };
        let (format, ty) = enums::transfer(self.shape.format);
        let name = self.name.0.get();
        // SAFETY: `gl` is current, and reads one texel.
        unsafe { (gl.extra().clear_texture)(name, level as i32, format, ty, texel.as_ptr()) }
    }

    /// One level, once all earlier work is done.
    pub fn read(&self, level: u32) -> Result<Pixels> {
        let gl = self.context.gl()?;
        self.context.finish()?;
        self.context.enter(Phase::Readback);
        let bytes = match &self.store {
            Some(store) => store.read::<u8>(0, self.level_bytes(level))?.into(),
            None => self.read_level(&gl, level)?,
        };
        Ok(Pixels {
            format: self.shape.format,
            size: self.shape.level_size(level),
            bytes,
        })
    }

    /// Takes the fastest way that gives GL a bound. `glGetTexImage` into memory has none.
    fn read_level(&self, gl: &Current, level: u32) -> Result<Bytes> {
        let len = self.level_bytes(level);
        if len >= LEAST_STAGED_BYTES
            && let Some(bytes) = self.context.read_staged(len, || self.pack(gl, level))?
        {
            return Ok(bytes);
        }
        let driver = self.context.driver();
        let can_bound = driver.gl_version >= 450 || driver.meets("GL_ARB_direct_state_access");
        let bytes = match i32::try_from(len) {
            Ok(room) if can_bound => self.read_directly(gl, level, room)?,
            _ => self.read_through_buffer(gl, level)?,
        };
        Ok(bytes.into())
    }

    fn read_directly(&self, gl: &Current, level: u32, room: i32) -> Result<Vec<u8>> {
        let (format, ty) = enums::transfer(self.shape.format);
        let mut bytes = vec![0; room as usize];
        let (name, start) = (self.name.0.get(), bytes.as_mut_ptr());
        // SAFETY: `gl` is current, and refuses to write more than the room that it is told of.
        unsafe { (gl.extra().get_texture)(name, level as i32, format, ty, room, start) };
        self.context.check().map(|()| bytes)
    }

    pub(super) fn read_through_buffer(&self, gl: &Current, level: u32) -> Result<Vec<u8>> {
        let buffer = Buffer::new(&self.context, self.level_bytes(level))?;
        buffer.bind(gl, glow::PIXEL_PACK_BUFFER);
        self.pack(gl, level);
        // SAFETY: `gl` is current.
        unsafe { gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None) };
        buffer.read(0, buffer.len())
    }

    /// Writes a level to the start of the pixel pack buffer, which must be bound.
    fn pack(&self, gl: &Current, level: u32) {
        // SAFETY: `gl` is current, and the parameter is one integer.
        let buffer = unsafe { gl.get_parameter_i32(glow::PIXEL_PACK_BUFFER_BINDING) };
        if buffer == 0 {
            // Binding it failed, and has left an error for the next check.
            return;
        }
        let (format, ty) = enums::transfer(self.shape.format);
        let targets = self.bind_for_transfer(gl);
        let part = self.level_bytes(level) / targets.len();
        for (index, target) in targets.enumerate() {
            let offset = std::ptr::without_provenance_mut(index * part);
            // SAFETY: `gl` is current. With a pack buffer bound, the pointer is an offset into that
            // buffer, and GL refuses to write past its end.
            unsafe { (gl.extra().pack_texture)(target, level as i32, format, ty, offset) }
        }
    }

    /// Copies the levels that both have, from a texture of the same size.
    pub fn copy_from(&self, source: &Self) {
        if let (Some(to), Some(from)) = (&self.store, &source.store) {
            return to.copy_from(from);
        }
        let (from, from_target) = (
            source.name_in(&self.context),
            enums::target(source.shape.kind),
        );
        let (to, to_target) = (self.name, enums::target(self.shape.kind));
        let Ok(gl) = self.context.gl() else { return };
        for level in 0..self.shape.levels.min(source.shape.levels) {
            let [width, height, depth] = match (self.shape.kind, self.level_sides(level)) {
                // This call alone counts the layers of a 1D array as depth.
                (ImageKind::D1Array, [width, layers, _]) => [width, 1, layers],
                (_, sides) => sides,
            };
            let level = level as i32;
            // SAFETY: `gl` is current.
            unsafe {
                gl.copy_image_sub_data(
                    from,
                    from_target,
                    level,
                    0,
                    0,
                    0,
                    to,
                    to_target,
                    level,
                    0,
                    0,
                    0,
                    width,
                    height,
                    depth,
                )
            }
        }
    }

    /// Fills the other levels from level 0.
    pub fn generate_mipmaps(&self) {
        let Ok(gl) = self.context.gl() else { return };
        // SAFETY: `gl` is current.
        unsafe { gl.generate_mipmap(self.bind(&gl)) }
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        let Ok(gl) = self.context.gl() else { return };
        // SAFETY: `gl` is current.
        unsafe { gl.delete_texture(self.name) }
    }
}
