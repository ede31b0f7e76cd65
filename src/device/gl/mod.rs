//! A GL driver as a device.
//!
//! A driver cannot be watched while it runs a shader, so each dispatch runs twice. The *sanitized*
//! run is an instrumented shader that reports faults. The *plain* run is the shader as written,
//! and outputs are judged from it. Each has its own copy of every resource, so that neither can
//! disturb the other.

mod compiler;
mod device;
mod launch;
mod object;
mod plain;
mod resources;
mod sanitized;

pub use device::GlDevice;

pub use crate::gpu::device_count;
