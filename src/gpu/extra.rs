//! The GL functions that glow lacks, or wraps unsafely.

use std::ffi::{CStr, c_void};

macro_rules! functions {
    ($($field:ident = $name:literal fn($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct Extra {
            $(pub $field: unsafe extern "system" fn($($argument),*) $(-> $result)?,)*
            /// By scalar, then by rows.
            pub uniform_vector: [[SetVector; 4]; 6],
            /// Float or double, then by columns and rows, from two.
            pub uniform_matrix: [[[SetMatrix; 3]; 3]; 2],
            pub get_uniform: [GetUniform; 6],
        }

        impl Extra {
            /// A function may be called only if the context's version or extensions have it.
            pub fn load(address: impl Fn(&CStr) -> *const c_void) -> Self {
                let find = |name: &str| {
                    let found = std::ffi::CString::new(name).map_or(std::ptr::null(), |name| address(&name));
                    if found.is_null() { missing as *const c_void } else { found }
                };
                let matrix = |d: usize, columns: usize, rows: usize| match columns == rows {
                    true => format!("glUniformMatrix{}{}", columns + 2, ["fv", "dv"][d]),
                    false => format!("glUniformMatrix{}x{}{}", columns + 2, rows + 2, ["fv", "dv"][d]),
                };
                use std::array::from_fn;
                // SAFETY: each signature is the one in the GL registry, and no address is null.
                unsafe {
                    Self {
                        $($field: cast(find($name)),)*
                        uniform_vector: SUFFIXES.map(|suffix| from_fn(|i| cast(find(&format!("glUniform{}{suffix}", i + 1))))),
                        uniform_matrix: from_fn(|d| from_fn(|c| from_fn(|r| cast(find(&matrix(d, c, r)))))),
                        get_uniform: SUFFIXES.map(|suffix| cast(find(&format!("glGetUniform{suffix}")))),
                    }
                }
            }
        }
    };
}

type SetVector = unsafe extern "system" fn(i32, i32, *const c_void);
type SetMatrix = unsafe extern "system" fn(i32, i32, u8, *const c_void);
type GetUniform = unsafe extern "system" fn(u32, i32, *mut c_void);

/// In the order of `Scalar`, from `Int` on.
const SUFFIXES: [&str; 6] = ["iv", "uiv", "i64vARB", "ui64vARB", "fv", "dv"];

functions! {
    get_program = "glGetProgramiv" fn(u32, u32, *mut i32);
    get_interface = "glGetProgramInterfaceiv" fn(u32, u32, u32, *mut i32);
    get_resource = "glGetProgramResourceiv" fn(u32, u32, u32, i32, *const u32, i32, *mut i32, *mut i32);
    get_resource_name = "glGetProgramResourceName" fn(u32, u32, u32, i32, *mut i32, *mut u8);
    clear_buffer = "glClearBufferSubData" fn(u32, u32, isize, isize, u32, u32, *const u8);
    clear_texture = "glClearTexImage" fn(u32, i32, u32, u32, *const u8);
    get_texture = "glGetTexImage" fn(u32, i32, u32, u32, *mut u8);
    texture_row = "glTexSubImage1D" fn(u32, i32, i32, i32, u32, u32, *const u8);
    texture_buffer = "glTexBufferRange" fn(u32, u32, u32, isize, isize);
    texture_integers = "glTexParameterIiv" fn(u32, u32, *const i32);
    buffer_data = "glBufferData" fn(u32, isize, *const u8, u32);
    get_buffer = "glGetBufferSubData" fn(u32, isize, isize, *mut u8);
    get_query = "glGetQueryObjectui64v" fn(u32, u32, *mut u64);
    reset_status = "glGetGraphicsResetStatus" fn() -> u32;
    dispatch_group_size = "glDispatchComputeGroupSizeARB" fn(u32, u32, u32, u32, u32, u32);
}

unsafe fn cast<F: Copy>(address: *const c_void) -> F {
    unsafe { std::mem::transmute_copy(&address) }
}

extern "system" fn missing() {
    eprintln!("glassay: the driver lacks a function that its version promises");
    std::process::abort();
}
