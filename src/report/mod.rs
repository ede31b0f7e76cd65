//! A run's results, written for people and for programs.

pub mod changes;
pub mod html;
pub mod json;
pub mod junit;
pub mod lcov;
pub mod terminal;
