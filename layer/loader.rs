//! The dynamic loader: opening libraries, and telling which file holds an address.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::{self, NonNull};
use std::sync::LazyLock;

const RTLD_LAZY: c_int = 1;
const RTLD_DL_LINKMAP: c_int = 2;

/// The public start of glibc's `struct link_map`.
#[repr(C)]
struct LinkMap {
    /// What the loader added to the addresses in the file.
    bias: usize,
    name: *const c_char,
}

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dladdr1(
        address: *const c_void,
        info: *mut [usize; 4],
        map: *mut *const LinkMap,
        flags: c_int,
    ) -> c_int;
}

/// A library that stays loaded for good.
pub struct Library(NonNull<c_void>);

impl Library {
    pub fn open(name: &[u8]) -> Option<Self> {
        let name = CString::new(name).ok()?;
        // SAFETY: the name is a C string.
        NonNull::new(unsafe { dlopen(name.as_ptr(), RTLD_LAZY) }).map(Self)
    }

    /// # Safety
    ///
    /// `F` must be the type of a pointer to that function.
    pub unsafe fn function<F>(&self, name: &CStr) -> Option<F> {
        // SAFETY: the handle is open, and the caller vouches for the type.
        unsafe { as_function(dlsym(self.0.as_ptr(), name.as_ptr())) }
    }
}

/// # Safety
///
/// `address` must be null, or that of a function to which `F` is a pointer.
pub unsafe fn as_function<F>(address: *mut c_void) -> Option<F> {
    const { assert!(size_of::<F>() == size_of::<*mut c_void>()) };
    // SAFETY: the sizes agree, and the caller vouches for the type.
    (!address.is_null()).then(|| unsafe { std::mem::transmute_copy(&address) })
}

pub struct Located {
    pub file: PathBuf,
    /// As the file's own symbols and debug information count it.
    pub address: usize,
}

pub fn locate(address: usize) -> Option<Located> {
    let mut info = [0; 4];
    let mut map = ptr::null();
    // SAFETY: `info` has the size of a `Dl_info`. The address is only compared.
    let found = unsafe { dladdr1(address as _, &raw mut info, &raw mut map, RTLD_DL_LINKMAP) };
    if found == 0 {
        return None;
    }
    // SAFETY: a link map and its name live as long as the file is loaded, which code that is on
    // the stack is.
    let (bias, name) = unsafe { ((*map).bias, CStr::from_ptr((*map).name)) };
    let file = match name.to_bytes() {
        [] => std::env::current_exe().ok()?,
        name => std::path::absolute(OsStr::from_bytes(name)).ok()?,
    };
    Some(Located {
        file,
        address: address.wrapping_sub(bias),
    })
}

/// The file that this copy of the layer was loaded from. It lies in glassay's folder for this run.
pub fn own_file() -> Option<&'static Path> {
    static FILE: LazyLock<Option<PathBuf>> =
        LazyLock::new(|| Some(locate(own_file as *const () as usize)?.file));
    FILE.as_deref()
}
