//! Decisions about a dispatch, as pure functions of a program's interface and the limits.

pub mod bindings;
pub mod extent;
pub mod groups;
pub mod hazards;
pub mod interface;
pub mod mismatches;
pub mod ordering;
pub mod shape;
pub mod uniforms;
pub mod uses;
pub mod views;
