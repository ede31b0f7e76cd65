use glow::{HasContext, PixelUnpackData};

use super::{Buffer, Context, enums};
use crate::model::{Bytes, ImageKind, Phase, Pixels, Region, Result, Sampling, Shape, failed};

/// Staged pixels hold the staging buffer for as long as they live, which small ones are not worth.
const LEAST_STAGED_BYTES: usize = 1 << 20;

/// A texture with immutable storage.
pub struct Texture {
    context: Context,
    pub(super) name: glow::Texture,
    shape: Shape,
    /// The store of a buffer texture.
    store: Option<Buffer>,
}

impl Texture {
    /// A texture whose contents are undefined.
    pub fn new(context: &Context, shape: Shape, sampling: Sampling) -> Result<Self> {
        let gl = context.gl();
        let is_buffer = shape.kind == ImageKind::Buffer;
        let store = is_buffer
            .then(|| Buffer::new(context, shape.texels() * shape.format.texel_bytes()))
            .transpose()?;
        let name = unsafe { gl.create_texture() }.map_err(|error| failed!("{error}"))?;
        let texture = Self {
            context: context.clone(),
            name,
            shape,
            store,
        };
        let (target, format, levels) = (
            texture.bound(),
            enums::internal_format(shape.format),
            shape.levels as i32,
        );
        let [width, height, depth] = shape.size.map(|side| side as i32);
        unsafe {
            match (&texture.store, texture.call_axes()) {
                (Some(store), _) => (context.extra().texture_buffer)(
                    target,
                    format,
                    store.name.0.get(),
                    0,
                    store.len() as isize,
                ),
                (None, 1) => gl.tex_storage_1d(target, levels, format, width),
                (None, 2) => gl.tex_storage_2d(target, levels, format, width, height),
                (None, _) => gl.tex_storage_3d(target, levels, format, width, height, depth),
            }
            if !is_buffer {
                let (minify, magnify) = enums::filters(sampling.filter, shape.levels);
                gl.tex_parameter_i32(target, glow::TEXTURE_MIN_FILTER, minify as i32);
                gl.tex_parameter_i32(target, glow::TEXTURE_MAG_FILTER, magnify as i32);
                for (axis, wrap) in [
                    glow::TEXTURE_WRAP_S,
                    glow::TEXTURE_WRAP_T,
                    glow::TEXTURE_WRAP_R,
                ]
                .into_iter()
                .zip(sampling.wrap)
                {
                    gl.tex_parameter_i32(target, axis, enums::wrap(wrap) as i32);
                }
                match shape.format.is_integer() {
                    true => (context.extra().texture_integers)(
                        target,
                        glow::TEXTURE_BORDER_COLOR,
                        sampling.border.map(|c| c as i32).as_ptr(),
                    ),
                    false => gl.tex_parameter_f32_slice(
                        target,
                        glow::TEXTURE_BORDER_COLOR,
                        &sampling.border,
                    ),
                }
            }
        }
        context.check()?;
        Ok(texture)
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub(super) fn bound(&self) -> u32 {
        let target = enums::target(self.shape.kind);
        unsafe { self.context.gl().bind_texture(target, Some(self.name)) };
        target
    }

    /// Whether the 1D, 2D or 3D calls serve it. A cube is six 2D faces.
    fn call_axes(&self) -> usize {
        if self.shape.kind == ImageKind::Cube {
            2
        } else {
            self.shape.kind.axes()
        }
    }

    /// Binds it, and gives the targets that one level is transferred through.
    fn transfer_targets(&self) -> std::ops::Range<u32> {
        match self.bound() {
            glow::TEXTURE_CUBE_MAP => {
                glow::TEXTURE_CUBE_MAP_POSITIVE_X..glow::TEXTURE_CUBE_MAP_NEGATIVE_Z + 1
            }
            target => target..target + 1,
        }
    }

    fn level_bytes(&self, level: u32) -> usize {
        Region::whole(self.shape.level_size(level)).count() * self.shape.format.texel_bytes()
    }

    pub fn write(&self, level: u32, bytes: &[u8]) {
        assert_eq!(
            bytes.len(),
            self.level_bytes(level),
            "GL reads a whole level"
        );
        if let Some(store) = &self.store {
            return store.write(0, bytes);
        }
        let (gl, (format, component)) = (self.context.gl(), enums::transfer(self.shape.format));
        let ([width, height, depth], level) = (
            self.shape.level_size(level).map(|side| side as i32),
            level as i32,
        );
        let targets = self.transfer_targets();
        for (part, target) in bytes.chunks(bytes.len() / targets.len()).zip(targets) {
            let data = PixelUnpackData::Slice(Some(part));
            // SAFETY: `part` is the whole of this target's level, and rows are unpadded.
            unsafe {
                match self.call_axes() {
                    1 => (self.context.extra().texture_row)(
                        target,
                        level,
                        0,
                        width,
                        format,
                        component,
                        part.as_ptr(),
                    ),
                    2 => gl.tex_sub_image_2d(
                        target, level, 0, 0, width, height, format, component, data,
                    ),
                    _ => gl.tex_sub_image_3d(
                        target, level, 0, 0, 0, width, height, depth, format, component, data,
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
        let driver = self.context.driver();
        if self.store.is_some() || !driver.meets("GL_ARB_clear_texture") {
            return self.write(level, &texel.repeat(self.level_bytes(level) / texel.len()));
        }
        let (format, component) = enums::transfer(self.shape.format);
        unsafe {
            (self.context.extra().clear_texture)(
                self.name.0.get(),
                level as i32,
                format,
                component,
                texel.as_ptr(),
            )
        }
    }

    pub fn read(&self, level: u32) -> Result<Pixels> {
        assert!(
            level < self.shape.levels,
            "the level's size is the size of the allocation"
        );
        self.context.finish()?;
        self.context.enter(Phase::Readback);
        let (len, (format, component)) =
            (self.level_bytes(level), enums::transfer(self.shape.format));
        let pack = |start: *mut u8| {
            let targets = self.transfer_targets();
            let part = len / targets.len();
            for (index, target) in targets.enumerate() {
                // SAFETY: `start` has room for the whole level, and rows are unpadded.
                unsafe {
                    (self.context.extra().get_texture)(
                        target,
                        level as i32,
                        format,
                        component,
                        start.wrapping_add(index * part),
                    )
                }
            }
        };
        let bytes = match &self.store {
            Some(store) => store.read::<u8>(0, len)?.into(),
            None => self.packed(len, pack)?,
        };
        Ok(Pixels {
            format: self.shape.format,
            size: self.shape.level_size(level),
            bytes,
        })
    }

    /// The `len` bytes that `pack` writes through the pointer that it is given.
    fn packed(&self, len: usize, pack: impl Fn(*mut u8)) -> Result<Bytes> {
        // With a pack buffer bound, the pointer is an offset into it.
        let staged = || {
            self.context
                .staging()
                .borrow_mut()
                .read(&self.context, len, || pack(std::ptr::null_mut()))
        };
        if len >= LEAST_STAGED_BYTES
            && let Some(bytes) = staged()?
        {
            return Ok(bytes);
        }
        let mut bytes = vec![0; len];
        pack(bytes.as_mut_ptr());
        self.context.check().map(|()| bytes.into())
    }

    /// Copies the levels that both have, from a texture of the same size.
    pub fn copy_from(&self, source: &Self) {
        if let (Some(to), Some(from)) = (&self.store, &source.store) {
            return to.copy_from(from);
        }
        let (from, to) = (
            enums::target(source.shape.kind),
            enums::target(self.shape.kind),
        );
        for level in 0..self.shape.levels.min(source.shape.levels) {
            let [width, mut height, mut depth] =
                self.shape.level_size(level).map(|side| side as i32);
            if self.shape.kind == ImageKind::D1Array {
                (height, depth) = (1, height);
            }
            let (gl, level) = (self.context.gl(), level as i32);
            unsafe {
                gl.copy_image_sub_data(
                    source.name,
                    from,
                    level,
                    0,
                    0,
                    0,
                    self.name,
                    to,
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

    pub fn generate_mipmaps(&self) {
        unsafe { self.context.gl().generate_mipmap(self.bound()) }
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        unsafe { self.context.gl().delete_texture(self.name) }
    }
}
