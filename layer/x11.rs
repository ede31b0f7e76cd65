//! Which GLX vendor the program would have had.
//!
//! libglvnd asks the X server, but not once it is told to load the layer, and it does not pass its
//! connection on. So the layer asks the same server over a connection of its own.

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use crate::loader::Library;

const GLX_VENDOR_NAMES_EXT: u32 = 0x20F6;

type Handle = *mut c_void;

unsafe extern "C" {
    fn free(memory: Handle);
}

/// The names to try, best first.
pub fn vendor_names() -> Vec<Vec<u8>> {
    // XCB's GLX library comes with Mesa. Without it, the driver can only be NVIDIA's.
    let Some(xcb) = Library::open(b"libxcb-glx.so.0") else {
        return vec![b"nvidia".to_vec()];
    };
    let names = ask_server(&xcb).unwrap_or_default();
    let names = names.split(|&byte| byte == b' ' || byte == 0);
    names
        .filter(|name| !name.is_empty())
        .map(Vec::from)
        .collect()
}

fn ask_server(xcb: &Library) -> Option<Vec<u8>> {
    type Connect = unsafe extern "C" fn(*const c_char, *mut c_int) -> Handle;
    type Query = unsafe extern "C" fn(Handle, c_int, u32) -> u32;
    type Reply = unsafe extern "C" fn(Handle, u32, *mut Handle) -> Handle;
    type Text = unsafe extern "C" fn(Handle) -> *const u8;
    type Length = unsafe extern "C" fn(Handle) -> c_int;
    type Disconnect = unsafe extern "C" fn(Handle);

    // SAFETY: the types are those of `xcb.h` and `glx.h`. On a connection that failed, XCB's calls
    // do nothing and the reply is null. The text is copied before the reply is freed.
    unsafe {
        let connect: Connect = xcb.function(c"xcb_connect")?;
        let query: Query = xcb.function(c"xcb_glx_query_server_string")?;
        let await_reply: Reply = xcb.function(c"xcb_glx_query_server_string_reply")?;
        let text: Text = xcb.function(c"xcb_glx_query_server_string_string")?;
        let length: Length = xcb.function(c"xcb_glx_query_server_string_string_length")?;
        let disconnect: Disconnect = xcb.function(c"xcb_disconnect")?;

        let mut screen = 0;
        let connection = connect(ptr::null(), &raw mut screen);
        let cookie = query(connection, screen, GLX_VENDOR_NAMES_EXT);
        let reply = await_reply(connection, cookie, ptr::null_mut());
        let names = (!reply.is_null())
            .then(|| std::slice::from_raw_parts(text(reply), length(reply) as usize).to_vec());
        free(reply);
        disconnect(connection);
        names
    }
}
