//! Gives a worker on Windows a pipe that its driver cannot print into.
//!
//! Stdout will not do, even if it is redirected: each C runtime in the process keeps its own copy
//! of the handle. So the parent puts another handle into the worker, and sends its number first.

use std::io::{self, PipeWriter, Read};
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::process::Child;

use windows_sys::Win32::Foundation::{DUPLICATE_SAME_ACCESS, DuplicateHandle};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

/// Moves the pipe into the worker, and gives the bytes that must come first on its stdin.
pub fn hand_over(pipe: PipeWriter, worker: &Child) -> io::Result<impl AsRef<[u8]> + use<>> {
    let (mut handle, is_inherited) = (std::ptr::null_mut(), 0);
    // SAFETY: both handles are open, and the result is one handle.
    let is_done = unsafe {
        DuplicateHandle(
            GetCurrentProcess(),
            pipe.as_raw_handle(),
            worker.as_raw_handle(),
            &raw mut handle,
            0,
            is_inherited,
            DUPLICATE_SAME_ACCESS,
        )
    };
    match is_done {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(handle.addr().to_le_bytes()),
    }
}

/// The worker's end. It must be the first to read stdin.
pub fn receive() -> io::Result<PipeWriter> {
    let mut number = [0; size_of::<usize>()];
    io::stdin().read_exact(&mut number)?;
    let handle = std::ptr::without_provenance_mut(usize::from_le_bytes(number));
    // SAFETY: only `hand_over` starts a worker's stdin, and nothing else here knows that handle.
    Ok(unsafe { PipeWriter::from_raw_handle(handle) })
}
