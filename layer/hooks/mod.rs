//! The functions that the layer hooks, in one table for each part of GL.
//!
//! A function that is in no table reaches the driver directly, and costs nothing.

mod arguments;
mod buffers;
mod contexts;
mod draws;
mod framebuffers;
mod programs;
mod sampling;
mod table;
mod texels;
mod textures;
mod uniforms;
mod vertices;

use std::ffi::c_void;

/// The hook to call in place of `real`, if the function has one.
pub fn install(name: &str, real: *mut c_void) -> Option<*mut c_void> {
    let tables = [
        buffers::install,
        contexts::install,
        draws::install,
        framebuffers::install,
        programs::install,
        sampling::install,
        texels::install,
        textures::install,
        uniforms::install,
        vertices::install,
    ];
    tables.iter().find_map(|install| install(name, real))
}
