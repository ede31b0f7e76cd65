//! One source of a program, in the form that a device is given it.

use crate::glsl::Unit;
use crate::glsl::ast::Module;
use crate::glsl::usage::Usage;

/// A preprocessed source, as far as the front end understands it.
pub struct Source {
    pub unit: Unit,
    /// The reason, where there is no tree. A driver may still accept the source.
    pub tree: Result<(Module, Usage), String>,
}
