//! GLSL's front end: includes, macros, a typed syntax tree, and the way back to the user's lines.

pub mod addressing;
pub mod ast;
pub mod builtins;
mod condition;
pub mod constant;
pub mod declared;
pub mod layouts;
mod listing;
pub mod log;
mod macros;
mod parse;
mod preprocess;
pub mod sources;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
pub mod token;
pub mod types;
mod typing;
pub mod unit;
pub mod usage;

pub use parse::parse;
pub use preprocess::preprocess;
pub use unit::Unit;

/// Runs `work` on a stack that holds the deepest nesting allowed, whatever thread this is.
pub fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(32 << 20, 64 << 20, work)
}
