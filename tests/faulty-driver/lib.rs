//! Mesa with faults added: a libglvnd vendor library that passes every call on, unless a test asks
//! otherwise.
//!
//! A shader that names `crash_compiler` aborts the compiler. A dispatch's group count in x picks
//! one of the faults below. tests/it/support/faulty.rs builds this file with rustc.

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, mem, process, slice};

const SEGFAULT: u32 = 101;
const RESET: u32 = 102;
const CHATTER: u32 = 103;
const SEGFAULT_ONCE: u32 = 104;
const EXIT: u32 = 105;
/// Runs as it is, once the file `busy` holds the process's id.
const ANNOUNCE: u32 = 65_535;

const RTLD_NOW: i32 = 2;
const SIGSEGV: i32 = 11;
const GL_GUILTY_CONTEXT_RESET: u32 = 0x8253;

type Pointer = *mut c_void;
type Lookup = unsafe extern "C" fn(*const c_char) -> Pointer;

/// The start of `__EGLapiImports`.
#[repr(C)]
struct Imports {
    others: [Pointer; 3],
    get_proc_address: Lookup,
}

unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: i32) -> Pointer;
    fn dlsym(library: Pointer, name: *const c_char) -> Pointer;
    fn raise(signal: i32) -> i32;
}

static MESA: OnceLock<Lookup> = OnceLock::new();
static IS_RESET: AtomicBool = AtomicBool::new(false);

#[unsafe(no_mangle)]
unsafe extern "C" fn __egl_Main(
    version: u32,
    exports: Pointer,
    vendor: Pointer,
    imports: *mut Imports,
) -> u32 {
    type Main = unsafe extern "C" fn(u32, Pointer, Pointer, *mut Imports) -> u32;
    unsafe {
        let mesa = dlopen(c"libEGL_mesa.so.0".as_ptr(), RTLD_NOW);
        assert!(!mesa.is_null(), "Mesa's EGL is not installed");
        let started = mem::transmute::<Pointer, Main>(dlsym(mesa, c"__egl_Main".as_ptr()))(
            version, exports, vendor, imports,
        );
        MESA.get_or_init(|| mem::replace(&mut (*imports).get_proc_address, lookup));
        started
    }
}

unsafe fn real<F>(name: &CStr) -> F {
    unsafe { mem::transmute_copy(&MESA.wait()(name.as_ptr())) }
}

unsafe extern "C" fn lookup(name: *const c_char) -> Pointer {
    let name = unsafe { CStr::from_ptr(name) };
    match name.to_bytes() {
        b"glShaderSource" => shader_source as Pointer,
        b"glDispatchCompute" => dispatch as Pointer,
        b"glGetGraphicsResetStatus" => reset_status as Pointer,
        _ => unsafe { real(name) },
    }
}

unsafe extern "C" fn shader_source(
    shader: u32,
    count: i32,
    texts: *const *const u8,
    lengths: *const i32,
) {
    let text = String::from_utf8_lossy(unsafe { slice::from_raw_parts(*texts, *lengths as usize) });
    if text.contains("crash_compiler") {
        eprintln!("assertion `<node> & 1` failed\x07");
        process::abort();
    }
    type Real = unsafe extern "C" fn(u32, i32, *const *const u8, *const i32);
    unsafe { real::<Real>(c"glShaderSource")(shader, count, texts, lengths) }
}

unsafe extern "C" fn dispatch(x: u32, y: u32, z: u32) {
    match x {
        SEGFAULT => {
            println!("{}the last words", "earlier output\n".repeat(10_000));
            unsafe { raise(SIGSEGV) };
        }
        SEGFAULT_ONCE if fs::File::create_new("crashed-once").is_ok() => {
            drop(unsafe { raise(SIGSEGV) })
        }
        RESET => IS_RESET.store(true, Ordering::Relaxed),
        CHATTER => println!("{}", "chatter ".repeat(100_000)),
        EXIT => process::exit(0),
        ANNOUNCE => fs::write("busy", format!("{}\n", process::id())).unwrap(),
        _ => {}
    }
    unsafe { real::<unsafe extern "C" fn(u32, u32, u32)>(c"glDispatchCompute")(x, y, z) }
}

extern "C" fn reset_status() -> u32 {
    if IS_RESET.load(Ordering::Relaxed) {
        GL_GUILTY_CONTEXT_RESET
    } else {
        0
    }
}
