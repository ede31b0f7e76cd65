//! A buffer in device memory.
//!
//! Transfers go through GL's two copy targets, which no shader sees, so they disturb no binding.
//! GL checks every range against the buffer's size.

use std::borrow::Cow;
use std::ops::Range;

use glow::{COPY_READ_BUFFER, COPY_WRITE_BUFFER, HasContext, PIXEL_PACK_BUFFER};

use super::context::Context;
use super::current::Current;
use crate::model::{Phase, Result, failed};

/// Drivers round a block's size up to this, and may touch that much.
const PADDING: usize = 16;

/// How much is uploaded at a time where GL cannot fill a buffer itself.
const FILL_BYTES: usize = 1 << 20;

pub struct Buffer {
    context: Context,
    name: glow::Buffer,
    len: usize,
}

impl Buffer {
    /// A buffer whose contents are undefined.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        let gl = context.gl()?;
        // SAFETY: `gl` is current.
        let name = unsafe { gl.create_buffer() }.map_err(|error| failed!("{error}"))?;
        let buffer = Self {
            context: context.clone(),
            name,
            len,
        };
        buffer.bind(&gl, COPY_WRITE_BUFFER);
        let (size, no_data) = (buffer.capacity() as isize, std::ptr::null());
        // SAFETY: `gl` is current, and a null pointer asks only for room.
        unsafe { (gl.extra().buffer_data)(COPY_WRITE_BUFFER, size, no_data, glow::STATIC_DRAW) };
        context.check()?;
        Ok(buffer)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Its true size, with padding.
    pub fn capacity(&self) -> usize {
        self.len.max(1).next_multiple_of(PADDING)
    }

    /// Its name, for a call that is made on `context`.
    pub(super) fn name_in(&self, context: &Context) -> glow::Buffer {
        self.context.assert_same(context);
        self.name
    }

    /// `gl` is its own context's.
    pub(super) fn bind(&self, gl: &Current, target: u32) {
        // SAFETY: `gl` is current.
        unsafe { gl.bind_buffer(target, Some(self.name)) };
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) {
        let Ok(gl) = self.context.gl() else { return };
        self.bind(&gl, COPY_WRITE_BUFFER);
        // SAFETY: `gl` is current, and is told the slice's own length.
        unsafe { gl.buffer_sub_data_u8_slice(COPY_WRITE_BUFFER, offset as i32, bytes) }
    }

    /// Repeats `word` over a range of whole words.
    pub fn fill(&self, range: Range<usize>, word: u32) {
        let Ok(gl) = self.context.gl() else { return };
        let word = word.to_le_bytes();
        if self.context.driver().is_es() {
            let words = word.repeat(range.len().min(FILL_BYTES) / 4);
            for start in range.clone().step_by(FILL_BYTES) {
                self.write(start, &words[..FILL_BYTES.min(range.end - start)]);
            }
            return;
        }
        self.bind(&gl, COPY_WRITE_BUFFER);
        // SAFETY: `gl` is current, and one R32UI element is the four bytes of `word`.
        unsafe {
            (gl.extra().clear_buffer)(
                COPY_WRITE_BUFFER,
                glow::R32UI,
                range.start as isize,
                range.len() as isize,
                glow::RED_INTEGER,
                glow::UNSIGNED_INT,
                word.as_ptr(),
            )
        }
    }

    /// `count` items from `offset` bytes on, once all earlier work is done.
    pub fn read<T: bytemuck::Pod>(&self, offset: usize, count: usize) -> Result<Vec<T>> {
        self.inspect(offset, count, |items| items.into_owned())
    }

    /// Shows `count` items to `look`, without copying them out of the staging buffer.
    pub fn inspect<T: bytemuck::Pod, R>(
        &self,
        offset: usize,
        count: usize,
        look: impl FnOnce(Cow<[T]>) -> R,
    ) -> Result<R> {
        let gl = self.context.gl()?;
        self.context.finish()?;
        self.context.enter(Phase::Readback);
        self.bind(&gl, COPY_READ_BUFFER);
        let (offset, len) = (offset as isize, count * size_of::<T>());
        // SAFETY: `gl` is current.
        let pack = || unsafe {
            (gl.extra().copy_buffer)(COPY_READ_BUFFER, PIXEL_PACK_BUFFER, offset, 0, len as isize)
        };
        if let Some(bytes) = self.context.read_staged(len, pack)? {
            drop(gl);
            // GL aligns a mapping to at least 64 bytes.
            return Ok(look(bytemuck::cast_slice(&bytes).into()));
        }

        let mut items = vec![T::zeroed(); count];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut items);
        if self.context.driver().is_es() {
            copy_mapped(&gl, offset, bytes);
        } else {
            let (len, start) = (bytes.len() as isize, bytes.as_mut_ptr());
            // SAFETY: `gl` is current, and writes no more than the length that it is given.
            unsafe { (gl.extra().get_buffer)(COPY_READ_BUFFER, offset, len, start) };
        }
        self.context.check()?;
        drop(gl);
        Ok(look(items.into()))
    }

    /// Copies as much as both hold.
    pub fn copy_from(&self, source: &Self) {
        self.context.assert_same(&source.context);
        let Ok(gl) = self.context.gl() else { return };
        source.bind(&gl, COPY_READ_BUFFER);
        self.bind(&gl, COPY_WRITE_BUFFER);
        let len = self.len.min(source.len) as isize;
        // SAFETY: `gl` is current.
        unsafe { (gl.extra().copy_buffer)(COPY_READ_BUFFER, COPY_WRITE_BUFFER, 0, 0, len) }
    }
}

/// Stands in for `glGetBufferSubData`, which OpenGL ES lacks. A failure leaves a GL error.
fn copy_mapped(gl: &Current, offset: isize, bytes: &mut [u8]) {
    // GL refuses to map nothing.
    if bytes.is_empty() {
        return;
    }
    let len = bytes.len() as isize;
    // SAFETY: `gl` is current. A pointer that is not null leads to `len` bytes until the unmapping.
    unsafe {
        let start = (gl.extra().map_buffer)(COPY_READ_BUFFER, offset, len, glow::MAP_READ_BIT);
        if !start.is_null() {
            bytes.copy_from_slice(std::slice::from_raw_parts(start, bytes.len()));
            gl.unmap_buffer(COPY_READ_BUFFER);
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let Ok(gl) = self.context.gl() else { return };
        // SAFETY: `gl` is current.
        unsafe { gl.delete_buffer(self.name) }
    }
}
