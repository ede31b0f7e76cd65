//! GLSL's front end: from a user's files to a typed tree, and from the tree back to their lines.
//!
//! [`preprocess`] turns one source into a [`Unit`] of tokens. [`Program`] joins the units of a
//! program, has them parsed into an [`ast::Module`], and gathers what `validate` finds wrong.
//! `usage`, `addressing` and `declared` then tell what the tree does to each variable.
//! docs/front-end.md says what is judged here, and what is left to the driver.

pub mod addressing;
pub mod ast;
pub mod builtins;
pub mod constant;
pub mod declared;
mod dialect;
pub mod hints;
mod layouts;
mod link;
mod listing;
pub mod log;
pub mod number;
mod overloads;
mod parse;
mod preprocess;
mod program;
mod qualifiers;
pub mod rendered;
pub mod repeatable;
pub mod sources;
mod stack;
pub mod stores;
pub mod subroutines;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod token;
pub mod types;
mod typing;
pub mod unit;
pub mod usage;
mod validate;
mod written;

pub use dialect::is_for_other_stages;
#[cfg(any(feature = "cli", test))]
pub use parse::parse;
pub use preprocess::preprocess;
pub use program::{Program, Source};
pub use stack::on_deep_stack;
pub use unit::Unit;
