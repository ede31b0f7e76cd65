//! Measures the time that work takes on the device.

use std::time::Instant;

use glow::HasContext;

use super::context::Context;
use crate::model::{Result, failed};

pub struct Timer {
    context: Context,
    query: glow::Query,
}

impl Timer {
    pub fn new(context: &Context) -> Result<Self> {
        let gl = context.gl()?;
        // SAFETY: `gl` is current.
        let query = unsafe { gl.create_query() }.map_err(|error| failed!("{error}"))?;
        Ok(Self {
            context: context.clone(),
            query,
        })
    }

    /// Nanoseconds that the device spent on what `work` issued.
    pub fn time(&self, work: impl FnOnce()) -> Result<u64> {
        // llvmpipe's queries time only its rasteriser, but its device is this CPU. OpenGL ES has
        // no such queries.
        let driver = self.context.driver();
        if driver.identity.is_llvmpipe() || driver.is_es() {
            if !driver.identity.is_llvmpipe() {
                // A GPU may still be busy with earlier work.
                self.context.finish()?;
            }
            let start = Instant::now();
            work();
            self.context.finish()?;
            return Ok(start.elapsed().as_nanos() as u64);
        }
        self.begin()?;
        work();
        self.end()
    }

    fn begin(&self) -> Result<()> {
        let gl = self.context.gl()?;
        // SAFETY: `gl` is current.
        unsafe { gl.begin_query(glow::TIME_ELAPSED, self.query) };
        Ok(())
    }

    fn end(&self) -> Result<u64> {
        let gl = self.context.gl()?;
        let mut nanoseconds = 0;
        // SAFETY: `gl` is current, and the result is one 64-bit number.
        unsafe {
            gl.end_query(glow::TIME_ELAPSED);
            (gl.extra().get_query)(self.query.0.get(), glow::QUERY_RESULT, &raw mut nanoseconds);
        }
        self.context.check().map(|()| nanoseconds)
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        let Ok(gl) = self.context.gl() else { return };
        // SAFETY: `gl` is current.
        unsafe { gl.delete_query(self.query) }
    }
}
