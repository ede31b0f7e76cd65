//! Finds cases and runs them in worker processes, so that a driver's crash or hang costs one case.

mod config;
mod discover;
#[cfg(feature = "cli")]
pub mod pool;
mod process;
mod protocol;
mod results;
#[cfg(feature = "cli")]
mod select;
mod serve;
mod worker;

pub use config::{Config, DriverChoice, timeout_from_seconds};
pub use discover::{Found, discover};
pub use protocol::Job;
pub use results::Verdict;
#[cfg(feature = "cli")]
pub use results::{CaseReport, Report};
#[cfg(feature = "cli")]
pub use select::{Shard, select};
pub use serve::serve_if_asked;
#[cfg(feature = "preview")]
pub use worker::Canceller;
pub use worker::Worker;

/// A word as a POSIX shell reads it back.
pub fn shell_word(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}
