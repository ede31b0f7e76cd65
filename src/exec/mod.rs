//! The only orchestrator: a case and a device in, an outcome out.

mod build;
mod contents;
mod device;
mod dispatch;
mod expectations;
mod goldens;
mod grid;
mod ledger;
mod object;
mod outputs;
mod planned;
mod resources;
mod run;
mod sanitized;
mod session;
mod transfers;
mod unwritten;

pub use device::Executor;
pub use session::Session;

pub use crate::gpu::device_count;
