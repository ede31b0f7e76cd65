//! Makes a crash in the driver end the worker, so that it is reported as one.

/// Lets every SIGSEGV and SIGBUS end the process. Rust's own handler swallows the first that is
/// raised or sent.
#[cfg(unix)]
pub fn die_of_faults() {
    for signal in [libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: the default action runs none of our code.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Lets an unhandled exception end the process with its code. Windows would otherwise keep it
/// alive behind a dialog, and the crash would pass for a hang.
#[cfg(windows)]
pub fn die_of_faults() {
    use windows_sys::Win32::System::Diagnostics::Debug::{
        EXCEPTION_EXECUTE_HANDLER, EXCEPTION_POINTERS, SEM_FAILCRITICALERRORS,
        SEM_NOGPFAULTERRORBOX, SetErrorMode, SetUnhandledExceptionFilter,
    };
    /// Wine 8 starts its debugger whatever the error mode is, unless a filter answers first.
    extern "system" fn end_process(_: *const EXCEPTION_POINTERS) -> i32 {
        EXCEPTION_EXECUTE_HANDLER
    }
    // SAFETY: both only change settings of this process, and the filter touches nothing.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        SetUnhandledExceptionFilter(Some(end_process));
    }
}

/// Ends the process at once. An orderly exit would wait for the driver, which may be what hangs.
pub fn die() -> ! {
    #[cfg(unix)]
    {
        use rustix::process::{Signal, getpid, kill_process};
        let _ = kill_process(getpid(), Signal::KILL);
    }
    #[cfg(windows)]
    {
        use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};
        // SAFETY: neither call takes a pointer.
        unsafe { TerminateProcess(GetCurrentProcess(), 1) };
    }
    std::process::abort()
}
