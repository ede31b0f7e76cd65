//! What piglit's `shader_runner` can and cannot be told.

use crate::model::interface::root_of;
use crate::model::{Error, Interface, failed};
use crate::plan::bindings;

pub fn cannot(what: &str) -> Error {
    failed!("piglit's format cannot express {what}")
}

/// Whether a `uniform` command may name `path`. `shader_runner` refuses one that the driver has
/// optimised out.
pub fn is_active(interface: &Interface, path: &str) -> bool {
    let mut uniforms = interface.uniforms.iter();
    uniforms.any(|uniform| uniform.active && uniform.name == root_of(path))
        || bindings::opaque_named(interface, path).is_some_and(|variable| variable.active)
}
