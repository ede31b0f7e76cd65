//! A run's results, written for people and for programs.
//!
//! Each format is a function of a finished [`Report`](crate::suite::Report). None of them judges
//! anything: whether a case counts as failed comes from its `Verdict`.

pub mod chain;
pub mod changes;
pub mod html;
pub mod json;
pub mod junit;
mod label;
pub mod lcov;
pub mod terminal;
