//! Runs the examples of the README and of docs/, so that they cannot go stale.
//!
//! Those in Rust are run as doctests, and src/cli/mod.rs checks every command line.

mod case_files;
mod findings;
mod links;
mod page;
mod schema;
mod transcripts;
