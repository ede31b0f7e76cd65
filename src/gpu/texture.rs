//! A texture with immutable storage.
//!
//! Texels move in the format of the [`Shape`], with no padding, so the size of every transfer
//! follows from that. A buffer texture has no storage of its own, and hands each transfer to its
//! buffer. A view is a second texture on the same storage, with its own sampler state.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use glow::{CompressedPixelUnpackData, HasContext, PixelUnpackData};

use super::buffer::Buffer;
use super::context::Context;
use super::current::Current;
use super::{enums, es_readback, es_uploads, sampler_state};
use crate::model::es::Feature;
use crate::model::{
    Bytes, ImageKind, Phase, Pixels, Region, Result, Sampling, SettledView, Shape, failed,
};

/// Staged pixels hold the staging buffer for as long as they live, which small ones are not worth.
const LEAST_STAGED_BYTES: usize = 1 << 20;

/// More than one dispatch can bind, so that none is deleted while it is needed.
const KEPT_VIEWS: usize = 512;

pub struct Texture {
    context: Context,
    name: glow::Texture,
    shape: Shape,
    /// The store of a buffer texture.
    store: Option<Buffer>,
    sampling: Sampling,
    /// The views that were made of it. The one used last comes last.
    views: RefCell<Vec<(SettledView, Rc<Texture>)>>,
}

impl Texture {
    /// A texture whose contents are undefined.
    pub fn new(context: &Context, shape: Shape, sampling: Sampling) -> Result<Self> {
        let gl = context.gl()?;
        let store = match shape.kind {
            ImageKind::Buffer => Some(Buffer::new(context, shape.texels() * stored_bytes(&shape))?),
            _ => None,
        };
        // SAFETY: `gl` is current.
        let name = unsafe { gl.create_texture() }.map_err(|error| failed!("{error}"))?;
        let texture = Self {
            context: context.clone(),
            name,
            shape,
            store,
            sampling,
            views: RefCell::default(),
        };
        texture.allocate(&gl);
        if texture.store.is_none() {
            sampler_state::set(&gl, context.driver(), &shape, &sampling);
        }
        context.check()?;
        Ok(texture)
    }

    /// The texture to bind for this part and this sampler state. `None` if it serves itself.
    pub fn view(&self, part: &SettledView, sampling: &Sampling) -> Option<Rc<Self>> {
        if *part == SettledView::whole(self.shape) && *sampling == self.sampling {
            return None;
        }
        let mut views = self.views.borrow_mut();
        let is_it = |(known, view): &(_, Rc<Self>)| known == part && view.sampling == *sampling;
        let view = match views.iter().position(is_it) {
            Some(index) => views.remove(index).1,
            None => Rc::new(self.new_view(part, *sampling)?),
        };
        if views.len() == KEPT_VIEWS {
            views.remove(0);
        }
        views.push((*part, view.clone()));
        Some(view)
    }

    fn new_view(&self, view: &SettledView, sampling: Sampling) -> Option<Self> {
        let gl = self.context.gl().ok()?;
        // SAFETY: `gl` is current.
        let name = unsafe { gl.create_texture() }.ok()?;
        let shape = view.shape;
        let (context, views) = (self.context.clone(), RefCell::default());
        let texture = Self {
            context,
            name,
            shape,
            store: None,
            sampling,
            views,
        };
        // SAFETY: `gl` is current, the parameter is one integer, and GL 4.3 has the function.
        unsafe {
            // Views are made while a dispatch is being bound, so use a unit that no sampler has.
            let units = gl.get_parameter_i32(glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS) as u32;
            gl.active_texture(glow::TEXTURE0 + units - 1);
            (gl.extra().texture_view)(
                name.0.get(),
                enums::target(shape.kind),
                self.name.0.get(),
                enums::storage_format(&shape),
                view.level,
                shape.levels,
                view.layer,
                view.layers(),
            );
        }
        texture.bind(&gl);
        sampler_state::set(&gl, self.context.driver(), &shape, &sampling);
        Some(texture)
    }

    /// It leaves the texture bound.
    fn allocate(&self, gl: &Current) {
        let target = self.bind(gl);
        let format = enums::storage_format(&self.shape);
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
        self.write_region(level, Region::whole(self.shape.level_size(level)), bytes);
    }

    /// Replaces a box of texels. GL refuses one that lies outside the level.
    pub fn write_region(&self, level: u32, region: Region, bytes: &[u8]) {
        let texel_bytes = self.shape.format.texel_bytes();
        assert!(region.count() > 0 && bytes.len() == region.count() * texel_bytes);
        if let Some(store) = &self.store {
            let stored = stored_bytes(&self.shape);
            let start = region.start[0] as usize * stored;
            return store.write(start, &resized_texels(bytes, texel_bytes, stored, &[]));
        }
        let Ok(gl) = self.context.gl() else { return };
        let is_es = self.context.driver().is_es();
        let converted = is_es.then(|| es_uploads::converted(&self.shape, bytes));
        let ((format, ty), bytes) = match &converted {
            Some(Some((transfer, converted))) => (*transfer, &converted[..]),
            _ => (enums::texture_transfer(&self.shape), bytes),
        };
        let [x, y, z] = region.start.map(|at| at as i32);
        let [width, height, depth] = region.size.map(|side| side as i32);
        let level = level as i32;
        for (target, part) in self.parts(&gl, region, bytes) {
            let (start, data) = (part.as_ptr(), PixelUnpackData::Slice(Some(part)));
            // SAFETY: `gl` is current. It reads as many texels as the sides that it is given make,
            // with no padding. `part` holds the whole region, or one face of it for a 2D call.
            unsafe {
                match self.call_axes() {
                    1 => (gl.extra().texture_row)(target, level, x, width, format, ty, start),
                    2 => gl.tex_sub_image_2d(target, level, x, y, width, height, format, ty, data),
                    _ => gl.tex_sub_image_3d(
                        target, level, x, y, z, width, height, depth, format, ty, data,
                    ),
                }
            }
        }
    }

    /// Replaces a whole level of a compressed texture.
    pub fn write_blocks(&self, level: u32, blocks: &[u8]) {
        assert_eq!(Some(blocks.len()), self.shape.compressed_bytes(level));
        let Ok(gl) = self.context.gl() else { return };
        let format = enums::storage_format(&self.shape);
        let whole = Region::whole(self.shape.level_size(level));
        let [width, height, depth] = self.level_sides(level);
        let level = level as i32;
        for (target, part) in self.parts(&gl, whole, blocks) {
            let data = CompressedPixelUnpackData::Slice(part);
            // SAFETY: `gl` is current. It is told the length of `part`, and reads no more.
            unsafe {
                match self.call_axes() {
                    3 => gl.compressed_tex_sub_image_3d(
                        target, level, 0, 0, 0, width, height, depth, format, data,
                    ),
                    _ => gl.compressed_tex_sub_image_2d(
                        target, level, 0, 0, width, height, format, data,
                    ),
                }
            }
        }
    }

    /// Binds it, and gives each target that `region` is written through, with its share of `bytes`.
    fn parts<'a>(
        &self,
        gl: &Current,
        region: Region,
        bytes: &'a [u8],
    ) -> impl Iterator<Item = (u32, &'a [u8])> {
        let (first, count) = match self.shape.kind {
            ImageKind::Cube => (region.start[2] as usize, region.size[2] as usize),
            _ => (0, 1),
        };
        let targets = self.bind_for_transfer(gl).skip(first);
        targets.zip(bytes.chunks(bytes.len() / count))
    }

    /// Sets every texel of a level.
    pub fn fill(&self, level: u32, texel: &[u8]) {
        assert_eq!(
            texel.len(),
            self.shape.format.texel_bytes(),
            "GL reads one texel"
        );
        let is_plain = self.store.is_none() && self.shape.sampled.is_none();
        if !is_plain || !self.context.driver().meets("GL_ARB_clear_texture") {
            return self.write(level, &texel.repeat(self.level_bytes(level) / texel.len()));
        }
        let Ok(gl) = self.context.gl() else { return };
        let (format, ty) = enums::texture_transfer(&self.shape);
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
            Some(store) => {
                let stored = stored_bytes(&self.shape);
                let bytes = store.read::<u8>(0, self.shape.texels() * stored)?;
                let opaque = self.shape.format.texel([0.0, 0.0, 0.0, 1.0]);
                let texels = resized_texels(&bytes, stored, opaque.len(), &opaque);
                texels.into_owned().into()
            }
            None if self.context.driver().is_es() => self.read_by_sampling(&gl, level)?.into(),
            None => self.read_level(&gl, level)?,
        };
        Ok(Pixels {
            format: self.shape.format,
            size: self.shape.level_size(level),
            bytes,
        })
    }

    /// Its own filters, swizzle and comparison are set aside meanwhile.
    fn read_by_sampling(&self, gl: &Current, level: u32) -> Result<Vec<u8>> {
        let sample_with = |sampling| {
            self.bind(gl);
            sampler_state::set(gl, self.context.driver(), &self.shape, sampling);
        };
        let plain = Sampling::default();
        sample_with(&plain);
        let bytes = es_readback::read(&self.context, self.name, &self.shape, level);
        sample_with(&self.sampling);
        bytes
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
        let (format, ty) = enums::texture_transfer(&self.shape);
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
        let (format, ty) = enums::texture_transfer(&self.shape);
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
        let levels = 0..self.shape.levels.min(source.shape.levels);
        // `plan` then allows only a copy between like, uncompressed formats.
        if !self.context.driver().has(Feature::CopyImage) {
            for level in levels {
                match source.read(level) {
                    Ok(pixels) => self.write(level, &pixels.bytes),
                    Err(error) => self.context.fail_next_check(&error),
                }
            }
            return;
        }
        let (from, from_target) = (
            source.name_in(&self.context),
            enums::target(source.shape.kind),
        );
        let (to, to_target) = (self.name, enums::target(self.shape.kind));
        let Ok(gl) = self.context.gl() else { return };
        for level in levels {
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

/// The bytes of a texel in a buffer texture's store. Its only sampled formats are 32-bit RGB.
fn stored_bytes(shape: &Shape) -> usize {
    shape.sampled.map_or(shape.format.texel_bytes(), |_| 12)
}

/// Texels of `from` bytes as texels of `to`: cut short, or completed from `filler`.
fn resized_texels<'a>(bytes: &'a [u8], from: usize, to: usize, filler: &[u8]) -> Cow<'a, [u8]> {
    if from == to {
        return bytes.into();
    }
    let mut resized = Vec::with_capacity(bytes.len() / from * to);
    for texel in bytes.chunks(from) {
        resized.extend(&texel[..from.min(to)]);
        resized.extend(filler.iter().skip(from));
    }
    resized.into()
}

impl Drop for Texture {
    fn drop(&mut self) {
        let Ok(gl) = self.context.gl() else { return };
        // SAFETY: `gl` is current.
        unsafe { gl.delete_texture(self.name) }
    }
}
