//! Writes piglit's `.shader_test`, which a driver's developers can run without glassay.
//!
//! A case that came from such a file is [`rewritten`] line by line. A case file is [`translated`],
//! where piglit's commands can say the same.

mod rewrite;
mod script;
mod support;
mod translate;

pub use rewrite::rewritten;
pub use translate::translated;
