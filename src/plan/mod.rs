//! The rules of GL, and the choices that a dispatch needs, as pure functions.
//!
//! Nothing here touches a device or keeps a resource's contents. Each rule stands once, and takes
//! plain data, so that it judges a case and a real application's state alike.

pub mod aliasing;
pub mod bindings;
pub mod completeness;
pub mod es;
pub mod es_units;
pub mod extent;
pub mod groups;
pub mod hazards;
pub mod interface;
pub mod mismatches;
pub mod ordering;
pub mod packing;
mod reflected_layout;
pub mod resource_limits;
pub mod sampled_bindings;
pub mod samplers;
pub mod shape;
pub mod texture_views;
pub mod uniforms;
#[cfg(capture)]
pub mod units;
pub mod uses;
pub mod views;
