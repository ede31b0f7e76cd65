use glow::HasContext;

use super::Context;
use crate::model::{Result, failed};

/// Measures the time that work takes on the device.
pub struct Timer {
    context: Context,
    query: glow::Query,
}

impl Timer {
    pub fn new(context: &Context) -> Result<Self> {
        let query = unsafe { context.gl().create_query() }.map_err(|error| failed!("{error}"))?;
        Ok(Self {
            context: context.clone(),
            query,
        })
    }

    /// Nanoseconds that the device spent on what `work` issued.
    pub fn time(&self, work: impl FnOnce()) -> Result<u64> {
        let gl = self.context.gl();
        // llvmpipe's queries time only its rasteriser, but its device is this CPU.
        if self.context.driver().identity.is_llvmpipe() {
            let start = std::time::Instant::now();
            work();
            return self
                .context
                .finish()
                .map(|()| start.elapsed().as_nanos() as u64);
        }
        let mut nanoseconds = 0;
        unsafe {
            gl.begin_query(glow::TIME_ELAPSED, self.query);
            work();
            gl.end_query(glow::TIME_ELAPSED);
            // SAFETY: the result is one 64-bit number.
            (self.context.extra().get_query)(
                self.query.0.get(),
                glow::QUERY_RESULT,
                &raw mut nanoseconds,
            );
        }
        self.context.check().map(|()| nanoseconds)
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        unsafe { self.context.gl().delete_query(self.query) }
    }
}
