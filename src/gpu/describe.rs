//! Asks a new context what its driver is, and what it allows.

use std::collections::BTreeMap;

use glow::HasContext;

use crate::model::driver::version_number;
use crate::model::es::Feature;
use crate::model::{Driver, Identity};

/// Pairs each of GL's constants with its name.
macro_rules! named {
    ($($name:ident),*) => { [$((concat!("GL_", stringify!($name)), glow::$name)),*] };
}

/// # Safety
///
/// The context of `gl` must be current.
pub(super) unsafe fn describe(gl: &glow::Context) -> Driver {
    // SAFETY: `gl` is current, and each name passed below is that of a string.
    let string = |name| unsafe { gl.get_parameter_string(name) };
    // It is a number, which a vendor's own words may follow. In OpenGL ES, words come first too.
    let glsl = string(glow::SHADING_LANGUAGE_VERSION);
    let glsl_version = glsl.split(' ').find_map(version_number);
    let mut driver = Driver {
        identity: Identity {
            vendor: string(glow::VENDOR),
            renderer: string(glow::RENDERER),
            version: string(glow::VERSION),
        },
        gl_version: gl.version().major * 100 + gl.version().minor * 10,
        glsl_version: glsl_version.unwrap_or(430),
        limits: BTreeMap::new(),
        extensions: gl.supported_extensions().iter().cloned().collect(),
    };
    // SAFETY: `gl` is current.
    driver.limits = unsafe { limits(gl, &driver) };
    driver
}

/// # Safety
///
/// As for [`describe`].
unsafe fn limits(gl: &glow::Context, driver: &Driver) -> BTreeMap<String, u64> {
    let scalars = named![
        MAX_COMPUTE_WORK_GROUP_INVOCATIONS,
        MAX_COMPUTE_SHARED_MEMORY_SIZE,
        MAX_COMPUTE_IMAGE_UNIFORMS,
        MAX_COMPUTE_TEXTURE_IMAGE_UNITS,
        MAX_COMPUTE_SHADER_STORAGE_BLOCKS,
        MAX_COMPUTE_UNIFORM_BLOCKS,
        MAX_COMPUTE_UNIFORM_COMPONENTS,
        MAX_COMPUTE_ATOMIC_COUNTERS,
        MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS,
        MAX_SHADER_STORAGE_BLOCK_SIZE,
        MAX_UNIFORM_BLOCK_SIZE,
        MAX_TEXTURE_SIZE,
        MAX_3D_TEXTURE_SIZE,
        MAX_CUBE_MAP_TEXTURE_SIZE,
        MAX_RECTANGLE_TEXTURE_SIZE,
        MAX_ARRAY_TEXTURE_LAYERS,
        MAX_TEXTURE_BUFFER_SIZE,
        SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT,
        UNIFORM_BUFFER_OFFSET_ALIGNMENT
    ];
    let by_axis = named![MAX_COMPUTE_WORK_GROUP_SIZE, MAX_COMPUTE_WORK_GROUP_COUNT];
    // No limit is negative, so one that seems so has run into the sign bit.
    let unsigned = |limit: i32| u64::from(limit as u32);
    let mut limits = BTreeMap::new();
    let exists = |&(_, parameter): &(&str, u32)| match parameter {
        glow::MAX_RECTANGLE_TEXTURE_SIZE => !driver.is_es(),
        glow::MAX_TEXTURE_BUFFER_SIZE => driver.has(Feature::BufferTextures),
        _ => true,
    };
    for (name, parameter) in scalars.into_iter().filter(exists) {
        // SAFETY: `gl` is current, and the parameter is one integer.
        let limit = unsafe { gl.get_parameter_i32(parameter) };
        limits.insert(name.to_owned(), unsigned(limit));
    }
    for (name, parameter) in by_axis {
        for axis in 0..3 {
            // SAFETY: `gl` is current, and the parameter is one integer for each axis.
            let limit = unsafe { gl.get_parameter_indexed_i32(parameter, axis) };
            limits.insert(format!("{name}[{axis}]"), unsigned(limit));
        }
    }
    limits
}
