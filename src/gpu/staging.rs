//! Readback through a persistently mapped pixel buffer, which spares a GPU's driver a slow copy.
//!
//! The mapped memory itself is lent out as [`Bytes`], which may go to any thread and outlive
//! everything here. Each holds a share of one [`Lease`]. While any does, the buffer is neither
//! written nor deleted, and the context that owns it is not destroyed.

use std::sync::{Arc, Mutex, PoisonError};

use glow::HasContext;

use super::current::{Closed, Current};
use super::display;
use crate::model::{Bytes, Result, failed};

/// Mapping is slow, so small reads share one buffer of this size.
const LEAST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Staging {
    mapping: Option<Mapping>,
    lease: Arc<Lease>,
}

#[derive(Clone, Copy)]
struct Mapping {
    buffer: glow::Buffer,
    start: *const u8,
    len: usize,
}

/// Holds the context once it is closed, for its last holder to destroy.
#[derive(Default)]
struct Lease(Mutex<Option<Closed>>);

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some(context) = self
            .0
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
        {
            let _lifecycle = display::lifecycle();
            drop(context);
        }
    }
}

/// The start of the mapped memory, on loan.
struct View {
    start: *const u8,
    len: usize,
    _lease: Arc<Lease>,
}

// SAFETY: a mapping belongs to the process, not to the thread that made it.
unsafe impl Send for View {}
// SAFETY: the memory is only read while a view of it lives.
unsafe impl Sync for View {}

impl AsRef<[u8]> for View {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: at least `len` bytes are mapped at `start`, GL had finished writing them when the
        // view was made, and the lease keeps them mapped and unchanged.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl Staging {
    /// The `len` bytes that `pack` writes to the pixel pack buffer. `None`, without calling it, if
    /// the memory is still on loan or the length cannot be mapped.
    pub fn read(&mut self, gl: &Current, len: usize, pack: impl FnOnce()) -> Result<Option<Bytes>> {
        let is_lent = Arc::get_mut(&mut self.lease).is_none();
        if is_lent || !(1..=i32::MAX as usize).contains(&len) {
            return Ok(None);
        }
        let mapping = match self.mapping {
            Some(mapping) if mapping.len >= len => mapping,
            _ => self.map(gl, len.max(LEAST_BYTES))?,
        };
        // SAFETY: `gl` is current.
        unsafe { gl.bind_buffer(glow::PIXEL_PACK_BUFFER, Some(mapping.buffer)) };
        pack();
        // SAFETY: `gl` is current.
        unsafe {
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            // The mapping is coherent, so what GL wrote shows as soon as it has finished.
            gl.finish();
        }
        let view = View {
            start: mapping.start,
            len,
            _lease: Arc::clone(&self.lease),
        };
        Ok(Some(Bytes(Arc::new(view))))
    }

    /// Puts off destroying the context until no view is left.
    pub fn keep_while_lent(&mut self, context: Option<Closed>) {
        *self.lease.0.lock().unwrap_or_else(PoisonError::into_inner) = context;
    }

    /// Replaces the buffer, which must not be on loan, by one of `len` bytes.
    fn map(&mut self, gl: &Current, len: usize) -> Result<Mapping> {
        const TARGET: u32 = glow::PIXEL_PACK_BUFFER;
        const ACCESS: u32 = glow::MAP_READ_BIT | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
        // SAFETY: `gl` is current, and no view of the old buffer is left.
        unsafe {
            if let Some(old) = self.mapping.take() {
                gl.delete_buffer(old.buffer);
            }
            let buffer = gl.create_buffer().map_err(|error| failed!("{error}"))?;
            gl.bind_buffer(TARGET, Some(buffer));
            gl.buffer_storage(TARGET, len as i32, None, ACCESS | glow::CLIENT_STORAGE_BIT);
            let start = gl.map_buffer_range(TARGET, 0, len as i32, ACCESS);
            gl.bind_buffer(TARGET, None);
            if start.is_null() {
                gl.delete_buffer(buffer);
                return Err(failed!("the driver has no memory to read results back"));
            }
            Ok(*self.mapping.insert(Mapping { buffer, start, len }))
        }
    }
}
