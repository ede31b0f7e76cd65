//! The entry points by which libglvnd takes the layer for a vendor's driver.
//!
//! Each lets the real vendor fill in libglvnd's table, and then replaces one entry: the function
//! that libglvnd asks for the address of every other. glassay makes one copy of the layer for each
//! vendor, so a copy's statics are about one driver only.

use std::ffi::{CStr, c_char, c_void};
use std::ops::Range;

use crate::loader::{self, Library, as_function};
use crate::protocol::VENDOR_ENDING;
use crate::{driver, hooks, x11};

/// libglvnd's tables of imports are structs of nothing but function pointers.
type Imports = *mut *mut c_void;
type Main = unsafe extern "C" fn(u32, *const c_void, *mut c_void, Imports) -> u32;

/// What differs between libglvnd's `libeglabi.h` and `libglxabi.h`.
struct Abi {
    main: &'static CStr,
    major_version: u32,
    get_proc_address: usize,
    /// The callbacks by which a vendor writes its own code over libglvnd's entry points.
    patching: Range<usize>,
}

const EGL: Abi = Abi {
    main: c"__egl_Main",
    major_version: 0,
    get_proc_address: 3,
    patching: 6..10,
};

const GLX: Abi = Abi {
    main: c"__glx_Main",
    major_version: 1,
    get_proc_address: 1,
    patching: 5..9,
};

/// # Safety
///
/// Only libglvnd may call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __egl_Main(
    version: u32,
    exports: *const c_void,
    vendor: *mut c_void,
    imports: Imports,
) -> u32 {
    let real = named_vendor().and_then(|file| Library::open(&file));
    // SAFETY: the arguments are libglvnd's.
    let wrapped =
        real.is_some_and(|real| unsafe { wrap(&EGL, &real, version, exports, vendor, imports) });
    wrapped.into()
}

/// # Safety
///
/// Only libglvnd may call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __glx_Main(
    version: u32,
    exports: *const c_void,
    vendor: *mut c_void,
    imports: Imports,
) -> u32 {
    // In libglvnd's own order. If none serves, it goes on without the layer.
    let names = named_vendor().into_iter().chain(x11::vendor_names());
    names
        .filter_map(|name| Library::open(&[b"libGLX_", &name[..], b".so.0"].concat()))
        // SAFETY: the arguments are libglvnd's.
        .any(|real| unsafe { wrap(&GLX, &real, version, exports, vendor, imports) })
        .into()
}

/// The vendor that glassay wrote beside this copy of the layer.
fn named_vendor() -> Option<Vec<u8>> {
    std::fs::read(loader::own_file()?.with_added_extension(VENDOR_ENDING)).ok()
}

/// # Safety
///
/// The last four arguments must be those that libglvnd gave to `abi.main`.
unsafe fn wrap(
    abi: &Abi,
    real: &Library,
    version: u32,
    exports: *const c_void,
    vendor: *mut c_void,
    imports: Imports,
) -> bool {
    // SAFETY: the types and the places in the table are those of this major version of the ABI.
    unsafe {
        let main = real.function::<Main>(abi.main);
        if main.is_none_or(|main| main(version, exports, vendor, imports) == 0) {
            return false;
        }
        if version >> 16 == abi.major_version
            && let Some(lookup) = as_function(*imports.add(abi.get_proc_address))
        {
            driver::set_lookup(lookup);
            *imports.add(abi.get_proc_address) = get_proc_address as *mut c_void;
            for callback in abi.patching.clone() {
                *imports.add(callback) = std::ptr::null_mut();
            }
        }
    }
    true
}

unsafe extern "C" fn get_proc_address(name: *const c_char) -> *mut c_void {
    // SAFETY: libglvnd passes a C string.
    let name = unsafe { CStr::from_ptr(name) };
    let real = driver::address(name);
    match name.to_str() {
        Ok(name) if !real.is_null() => hooks::install(name, real).unwrap_or(real),
        _ => real,
    }
}
