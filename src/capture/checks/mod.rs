//! Holds an application's calls to the rules in `plan`.
//!
//! These files find what a call touches and what is bound, hand that to the rule, and add the calls
//! concerned and help in the application's terms. They run for every call, so a finding is worded
//! only the first time that it occurs at a place.

mod accesses;
pub mod barriers;
mod bindings;
pub mod commands;
pub mod dispatch;
pub mod draws;
pub mod errors;
pub mod faults;
mod textures;
mod uniforms;
