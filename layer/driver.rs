//! The real driver's functions, for the layer's own calls. None of these passes through a hook.

use std::ffi::{CStr, CString, c_char, c_void};
use std::sync::{LazyLock, OnceLock};

use crate::loader::as_function;

pub type Lookup = unsafe extern "C" fn(*const c_char) -> *mut c_void;

static LOOKUP: OnceLock<Lookup> = OnceLock::new();

/// libglvnd may load the layer again, but always for the same vendor.
pub fn set_lookup(lookup: Lookup) {
    LOOKUP.get_or_init(|| lookup);
}

/// The vendor's own function of that name, or null.
pub fn address(name: &CStr) -> *mut c_void {
    match LOOKUP.get() {
        // SAFETY: it is the vendor's `getProcAddress`, and the name is a C string.
        Some(lookup) => unsafe { lookup(name.as_ptr()) },
        None => std::ptr::null_mut(),
    }
}

/// Declares GL's functions. One that the driver lacks does nothing, and returns zero.
macro_rules! functions {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        /// # Safety
        ///
        /// Each pointer must be valid for all that GL reads or writes through it.
        #[allow(non_snake_case, clippy::too_many_arguments, reason = "the signature is GL's")]
        pub unsafe fn $name($($argument: $type),*) $(-> $result)? {
            type Function = unsafe extern "C" fn($($type),*) $(-> $result)?;
            static REAL: LazyLock<Option<Function>> = LazyLock::new(|| {
                let name = CString::new(stringify!($name)).ok()?;
                // SAFETY: the type is that of the specification.
                unsafe { as_function(address(&name)) }
            });
            // SAFETY: the caller vouches for the pointers.
            REAL.map(|real| unsafe { real($($argument),*) }).unwrap_or_default()
        }
    )*};
}

functions! {
    glGetError() -> u32;
    glIsEnabled(capability: u32) -> u8;
    glEnable(capability: u32);
    glDisable(capability: u32);
    glGetIntegerv(name: u32, value: *mut i32);
    glGetIntegeri_v(name: u32, index: u32, value: *mut i32);
    glGetString(name: u32) -> *const c_char;
    glGetStringi(name: u32, index: u32) -> *const c_char;
    glMemoryBarrier(bits: u32);

    glGetShaderiv(shader: u32, name: u32, value: *mut i32);
    glGetShaderSource(shader: u32, room: i32, len: *mut i32, text: *mut u8);
    glGetShaderInfoLog(shader: u32, room: i32, len: *mut i32, text: *mut u8);
    glGetProgramiv(program: u32, name: u32, value: *mut i32);
    glGetProgramInfoLog(program: u32, room: i32, len: *mut i32, text: *mut u8);
    glGetAttachedShaders(program: u32, room: i32, len: *mut i32, shaders: *mut u32);
    glGetProgramPipelineiv(pipeline: u32, name: u32, value: *mut i32);
    glGetProgramInterfaceiv(program: u32, interface: u32, name: u32, value: *mut i32);
    glGetProgramResourceiv(
        program: u32, interface: u32, index: u32, count: i32, properties: *const u32, room: i32,
        len: *mut i32, values: *mut i32
    );
    glGetProgramResourceName(
        program: u32, interface: u32, index: u32, room: i32, len: *mut i32, text: *mut u8
    );
    glProgramBinary(program: u32, format: u32, binary: *const u8, len: i32);
    glGetUniformfv(program: u32, location: i32, values: *mut c_void);
    glGetUniformdv(program: u32, location: i32, values: *mut c_void);
    glGetUniformiv(program: u32, location: i32, values: *mut c_void);
    glGetUniformuiv(program: u32, location: i32, values: *mut c_void);
    glGetUniformi64vARB(program: u32, location: i32, values: *mut c_void);
    glGetUniformui64vARB(program: u32, location: i32, values: *mut c_void);
    glGetSubroutineUniformLocation(program: u32, stage: u32, name: *const c_char) -> i32;
    glGetSubroutineIndex(program: u32, stage: u32, name: *const c_char) -> u32;
    glGetUniformSubroutineuiv(stage: u32, location: i32, index: *mut u32);

    glIsBuffer(buffer: u32) -> u8;
    glGenBuffers(count: i32, buffers: *mut u32);
    glDeleteBuffers(count: i32, buffers: *const u32);
    glBindBuffer(target: u32, buffer: u32);
    glBufferData(target: u32, size: isize, data: *const u8, usage: u32);
    glCopyBufferSubData(from: u32, to: u32, from_offset: isize, to_offset: isize, size: isize);
    glGetBufferSubData(target: u32, offset: isize, size: isize, data: *mut u8);
    glMapBufferRange(target: u32, offset: isize, size: isize, access: u32) -> *const u8;
    glUnmapBuffer(target: u32) -> u8;

    glIsTexture(texture: u32) -> u8;
    glBindTexture(target: u32, texture: u32);
    glPixelStorei(name: u32, value: i32);
    glGetTexLevelParameteriv(target: u32, level: i32, name: u32, value: *mut i32);
    glGetTexImage(target: u32, level: i32, format: u32, pixel_type: u32, pixels: *mut u8);
    glGetCompressedTexImage(target: u32, level: i32, blocks: *mut u8);
    glGenFramebuffers(count: i32, framebuffers: *mut u32);
    glDeleteFramebuffers(count: i32, framebuffers: *const u32);
    glBindFramebuffer(target: u32, framebuffer: u32);
    glFramebufferTexture2D(target: u32, attachment: u32, face: u32, texture: u32, level: i32);
    glFramebufferTextureLayer(target: u32, attachment: u32, texture: u32, level: i32, layer: i32);
    glReadPixels(
        x: i32, y: i32, width: i32, height: i32, format: u32, pixel_type: u32, pixels: *mut u8
    );
}

/// A piece of state that is one integer, or 0 if the context does not have it.
pub fn integer(name: u32) -> i32 {
    let mut value = 0;
    // SAFETY: callers ask only for state that is one integer.
    unsafe { glGetIntegerv(name, &raw mut value) };
    value
}

pub fn is_enabled(capability: u32) -> bool {
    // SAFETY: it takes no pointer.
    unsafe { glIsEnabled(capability) != 0 }
}

/// Reads and clears the driver's error flag.
pub fn take_error() -> u32 {
    // SAFETY: it takes no pointer.
    unsafe { glGetError() }
}

/// # Safety
///
/// `text` must be null or a C string.
pub unsafe fn text_at(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller vouches for it.
    let text = unsafe { CStr::from_ptr(text) };
    text.to_string_lossy().into_owned()
}

pub fn string(name: u32) -> String {
    // SAFETY: GL gives null or a C string.
    unsafe { text_at(glGetString(name)) }
}
