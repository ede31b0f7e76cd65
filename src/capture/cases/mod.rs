//! Turns recordings into case files, and runs them.
//!
//! Each case is replayed before its expectations are written. That one run does three jobs. The
//! sanitizer checks the shader. The poison that is left shows what the dispatch did not write,
//! which the application's own memory cannot. And an output becomes a golden only if the replay
//! agrees with it, so that no case is written that fails for glassay's own reasons.

mod build;
mod footprint;
mod goldens;
mod list;
mod replay;
mod unwritten;

pub use footprint::Footprints;
pub use replay::{Replay, Replayer, save_sources};
pub use unwritten::unwritten;
