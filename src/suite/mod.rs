//! Finds cases and runs them in worker processes, so that a driver's crash or hang costs one case.
//!
//! A worker is this same executable, started again with a hidden flag. [`serve`] is its side, and
//! [`protocol`] what the two say. In the parent, [`process`] owns the pipes, [`worker`] turns a
//! death or a silence into an outcome, and `pool` shares cases among several.

#[cfg(feature = "cli")]
mod arbiter;
mod config;
mod discover;
mod ending;
#[cfg(feature = "cli")]
pub mod pool;
mod process;
mod protocol;
mod results;
#[cfg(feature = "cli")]
mod select;
mod serve;
mod shell;
mod worker;

#[cfg(feature = "cli")]
pub use arbiter::Arbiter;
#[cfg(feature = "cli")]
pub use config::timeout_from_seconds;
pub use config::{Config, DriverChoice, REFERENCE_DRIVER};
pub use discover::{Found, discover};
#[cfg(feature = "cli")]
pub use protocol::Job;
pub use results::Verdict;
#[cfg(feature = "cli")]
pub use results::{Application, CaseReport, Report};
#[cfg(feature = "cli")]
pub use select::{Shard, choose_variant, select, with_values};
pub use serve::serve_if_asked;
pub use shell::{cargo_test_with, shell_word};
#[cfg(feature = "preview")]
pub use worker::Canceller;
pub use worker::Worker;
