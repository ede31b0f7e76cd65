//! The GL functions that glow lacks, or wraps with sizes and offsets too narrow for us.
//!
//! A function may be called only if the context's version or extensions have it. If a driver then
//! lacks it all the same, the call ends the process with a message, in place of jumping to null.

use std::array::from_fn;
use std::ffi::{CStr, CString, c_void};

use crate::model::Scalar;

/// Finds a function by name, as a pointer with the given signature.
macro_rules! load {
    ($address:expr, $name:expr, fn($($argument:ty),*) $(-> $result:ty)?) => {{
        type Function = unsafe extern "system" fn($($argument),*) $(-> $result)?;
        extern "system" fn missing($(_: $argument),*) $(-> $result)? {
            eprintln!("glassay: the driver lacks a function that its version promises");
            std::process::abort();
        }
        let found = CString::new($name).map_or(std::ptr::null(), |name| $address(&name));
        // SAFETY: the address is null or that function's, and the signature is the GL registry's.
        let found = unsafe { std::mem::transmute::<*const c_void, Option<Function>>(found) };
        found.unwrap_or(missing)
    }};
}

macro_rules! functions {
    ($($field:ident = $name:literal fn($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct Extra {
            $(pub $field: unsafe extern "system" fn($($argument),*) $(-> $result)?,)*
            pub uniforms: UniformFunctions,
        }

        impl Extra {
            /// # Safety
            ///
            /// `address` must give null, or the GL function of the name that it is given.
            pub unsafe fn load(address: impl Fn(&CStr) -> *const c_void) -> Self {
                Self {
                    $($field: load!(address, $name, fn($($argument),*) $(-> $result)?),)*
                    uniforms: UniformFunctions::load(&address),
                }
            }
        }
    };
}

functions! {
    get_program = "glGetProgramiv" fn(u32, u32, *mut i32);
    get_interface = "glGetProgramInterfaceiv" fn(u32, u32, u32, *mut i32);
    get_resource = "glGetProgramResourceiv"
        fn(u32, u32, u32, i32, *const u32, i32, *mut i32, *mut i32);
    get_resource_name = "glGetProgramResourceName" fn(u32, u32, u32, i32, *mut i32, *mut u8);
    get_shader = "glGetShaderiv" fn(u32, u32, *mut i32);
    get_shader_log = "glGetShaderInfoLog" fn(u32, i32, *mut i32, *mut u8);
    get_program_log = "glGetProgramInfoLog" fn(u32, i32, *mut i32, *mut u8);
    clear_buffer = "glClearBufferSubData" fn(u32, u32, isize, isize, u32, u32, *const u8);
    copy_buffer = "glCopyBufferSubData" fn(u32, u32, isize, isize, isize);
    clear_texture = "glClearTexImage" fn(u32, i32, u32, u32, *const u8);
    pack_texture = "glGetTexImage" fn(u32, i32, u32, u32, *mut u8);
    get_texture = "glGetTextureImage" fn(u32, i32, u32, u32, i32, *mut u8);
    texture_row = "glTexSubImage1D" fn(u32, i32, i32, i32, u32, u32, *const u8);
    texture_view = "glTextureView" fn(u32, u32, u32, u32, u32, u32, u32, u32);
    texture_buffer = "glTexBufferRange" fn(u32, u32, u32, isize, isize);
    texture_integers = "glTexParameterIiv" fn(u32, u32, *const i32);
    buffer_data = "glBufferData" fn(u32, isize, *const u8, u32);
    get_buffer = "glGetBufferSubData" fn(u32, isize, isize, *mut u8);
    map_buffer = "glMapBufferRange" fn(u32, isize, isize, u32) -> *const u8;
    get_query = "glGetQueryObjectui64v" fn(u32, u32, *mut u64);
    reset_status = "glGetGraphicsResetStatus" fn() -> u32;
    dispatch_group_size = "glDispatchComputeGroupSizeARB" fn(u32, u32, u32, u32, u32, u32);
}

type GetUniform = unsafe extern "system" fn(u32, i32, *mut c_void);
type SetVector = unsafe extern "system" fn(i32, i32, *const c_void);
type SetMatrix = unsafe extern "system" fn(i32, i32, u8, *const c_void);

/// `glGetUniform*` and `glUniform*` for one type of scalar.
pub(super) struct ScalarFunctions {
    pub get: GetUniform,
    /// By rows, from one.
    pub set_vector: [SetVector; 4],
}

/// `glUniformMatrix*` by columns and then rows, each from two.
type MatrixFunctions = [[SetMatrix; 3]; 3];

pub(super) struct UniformFunctions {
    int: ScalarFunctions,
    uint: ScalarFunctions,
    int64: ScalarFunctions,
    uint64: ScalarFunctions,
    float: ScalarFunctions,
    double: ScalarFunctions,
    float_matrix: MatrixFunctions,
    double_matrix: MatrixFunctions,
}

impl UniformFunctions {
    fn load(address: &impl Fn(&CStr) -> *const c_void) -> Self {
        let get = |name: String| load!(address, name, fn(u32, i32, *mut c_void));
        let set_vector = |name: String| load!(address, name, fn(i32, i32, *const c_void));
        let set_matrix = |name: String| load!(address, name, fn(i32, i32, u8, *const c_void));
        let scalar = |suffix: &str| ScalarFunctions {
            get: get(format!("glGetUniform{suffix}")),
            set_vector: [1, 2, 3, 4].map(|rows| set_vector(format!("glUniform{rows}{suffix}"))),
        };
        let matrix = |suffix: &str| {
            let name = |columns: usize, rows: usize| match columns == rows {
                true => format!("glUniformMatrix{columns}{suffix}"),
                false => format!("glUniformMatrix{columns}x{rows}{suffix}"),
            };
            from_fn(|column| from_fn(|row| set_matrix(name(column + 2, row + 2))))
        };
        Self {
            int: scalar("iv"),
            uint: scalar("uiv"),
            int64: scalar("i64vARB"),
            uint64: scalar("ui64vARB"),
            float: scalar("fv"),
            double: scalar("dv"),
            float_matrix: matrix("fv"),
            double_matrix: matrix("dv"),
        }
    }

    pub fn of(&self, scalar: Scalar) -> &ScalarFunctions {
        match scalar {
            // GL has no functions for booleans, and takes them as integers.
            Scalar::Bool | Scalar::Int => &self.int,
            Scalar::Uint => &self.uint,
            Scalar::Int64 => &self.int64,
            Scalar::Uint64 => &self.uint64,
            Scalar::Float => &self.float,
            Scalar::Double => &self.double,
        }
    }

    pub fn set_matrix(&self, scalar: Scalar, columns: usize, rows: usize) -> SetMatrix {
        let functions = match scalar {
            Scalar::Double => &self.double_matrix,
            _ => &self.float_matrix,
        };
        functions[columns - 2][rows - 2]
    }
}
