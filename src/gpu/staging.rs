//! Readback through a persistently mapped pixel buffer, which spares a GPU's driver a slow copy.

use std::sync::Arc;

use glow::HasContext;

use super::Context;
use crate::model::{Bytes, Result, failed};

/// Mapping is slow, so small reads share one buffer of this size.
const LEAST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Staging {
    buffer: Option<(glow::Buffer, *const u8, usize)>,
    /// Shared with every view of the mapped memory.
    lease: Arc<()>,
}

struct View {
    start: *const u8,
    len: usize,
    _lease: Arc<()>,
}

// SAFETY: while a view lives, the memory is neither written, unmapped nor freed.
unsafe impl Send for View {}
unsafe impl Sync for View {}

impl AsRef<[u8]> for View {
    fn as_ref(&self) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl Staging {
    pub fn is_lent(&mut self) -> bool {
        Arc::get_mut(&mut self.lease).is_none()
    }

    /// The `len` bytes that `pack` writes to the pixel pack buffer, or `None` where a plain read must do.
    pub fn read(
        &mut self,
        context: &Context,
        len: usize,
        pack: impl FnOnce(),
    ) -> Result<Option<Bytes>> {
        let driver = context.driver();
        let pays = (1..=i32::MAX as usize).contains(&len) && !context.runs_on_cpu();
        if !pays || !driver.meets("GL_ARB_buffer_storage") || self.is_lent() {
            return Ok(None);
        }
        let gl = context.gl();
        let (buffer, start, _) = match self.buffer {
            Some(mapped @ (_, _, capacity)) if capacity >= len => mapped,
            _ => self.map(gl, len.max(LEAST_BYTES))?,
        };
        unsafe {
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(buffer));
            pack();
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
        }
        context.finish()?;
        Ok(Some(Bytes(Arc::new(View {
            start,
            len,
            _lease: Arc::clone(&self.lease),
        }))))
    }

    fn map(&mut self, gl: &glow::Context, len: usize) -> Result<(glow::Buffer, *const u8, usize)> {
        let flags = glow::MAP_READ_BIT | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
        // SAFETY: no view of the old buffer is left.
        unsafe {
            if let Some((old, ..)) = self.buffer.take() {
                gl.delete_buffer(old);
            }
            let buffer = gl.create_buffer().map_err(|error| failed!("{error}"))?;
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(buffer));
            gl.buffer_storage(
                glow::PIXEL_PACK_BUFFER,
                len as i32,
                None,
                flags | glow::CLIENT_STORAGE_BIT,
            );
            let start = gl.map_buffer_range(glow::PIXEL_PACK_BUFFER, 0, len as i32, flags);
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            if start.is_null() {
                gl.delete_buffer(buffer);
                return Err(failed!("the driver has no memory to read results back"));
            }
            Ok(*self.buffer.insert((buffer, start, len)))
        }
    }
}
