use std::borrow::Cow;
use std::ops::Range;

use glow::HasContext;

use super::Context;
use crate::model::{BlockTarget, Phase, Result, failed};

impl BlockTarget {
    pub(super) fn gl(self) -> u32 {
        match self {
            Self::Storage => glow::SHADER_STORAGE_BUFFER,
            Self::Uniform => glow::UNIFORM_BUFFER,
            Self::Counters => glow::ATOMIC_COUNTER_BUFFER,
        }
    }
}

/// Drivers round a block's size up to this, and may touch that much.
const PADDING: usize = 16;

/// A buffer in device memory. GL checks every range against its size.
pub struct Buffer {
    context: Context,
    pub(super) name: glow::Buffer,
    len: usize,
}

impl Buffer {
    /// A buffer whose contents are undefined.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        let name = unsafe { context.gl().create_buffer() }.map_err(|error| failed!("{error}"))?;
        let buffer = Self {
            context: context.clone(),
            name,
            len,
        };
        let target = buffer.bound(glow::COPY_WRITE_BUFFER);
        unsafe {
            (context.extra().buffer_data)(
                target,
                buffer.capacity() as isize,
                std::ptr::null(),
                glow::STATIC_DRAW,
            )
        };
        context.check()?;
        Ok(buffer)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn capacity(&self) -> usize {
        self.len.max(1).next_multiple_of(PADDING)
    }

    pub(super) fn bound(&self, target: u32) -> u32 {
        unsafe { self.context.gl().bind_buffer(target, Some(self.name)) };
        target
    }

    pub fn write(&self, offset: usize, bytes: &[u8]) {
        unsafe {
            self.context.gl().buffer_sub_data_u8_slice(
                self.bound(glow::COPY_WRITE_BUFFER),
                offset as i32,
                bytes,
            )
        }
    }

    /// Repeats `word` over a range of whole words.
    pub fn fill(&self, range: Range<usize>, word: u32) {
        let (target, word) = (self.bound(glow::COPY_WRITE_BUFFER), word.to_le_bytes());
        let (offset, size) = (range.start as isize, range.len() as isize);
        // SAFETY: one R32UI element is the four bytes of `word`.
        unsafe {
            (self.context.extra().clear_buffer)(
                target,
                glow::R32UI,
                offset,
                size,
                glow::RED_INTEGER,
                glow::UNSIGNED_INT,
                word.as_ptr(),
            )
        }
    }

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
        self.context.finish()?;
        self.context.enter(Phase::Readback);
        let (target, len) = (self.bound(glow::COPY_READ_BUFFER), count * size_of::<T>());
        let copy = || unsafe {
            self.context.gl().copy_buffer_sub_data(
                target,
                glow::PIXEL_PACK_BUFFER,
                offset as i32,
                0,
                len as i32,
            )
        };
        if let Some(bytes) = self
            .context
            .staging()
            .borrow_mut()
            .read(&self.context, len, copy)?
        {
            // GL aligns a mapping to at least 64 bytes.
            return Ok(look(bytemuck::cast_slice(&bytes).into()));
        }
        let mut items = vec![T::zeroed(); count];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut items);
        // SAFETY: GL writes no more than the length that it is given.
        unsafe {
            (self.context.extra().get_buffer)(
                target,
                offset as isize,
                bytes.len() as isize,
                bytes.as_mut_ptr(),
            )
        };
        self.context.check()?;
        Ok(look(items.into()))
    }

    /// Copies as much as both hold.
    pub fn copy_from(&self, source: &Self) {
        let (from, to) = (
            source.bound(glow::COPY_READ_BUFFER),
            self.bound(glow::COPY_WRITE_BUFFER),
        );
        unsafe {
            self.context
                .gl()
                .copy_buffer_sub_data(from, to, 0, 0, self.len.min(source.len) as i32)
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        unsafe { self.context.gl().delete_buffer(self.name) }
    }
}
