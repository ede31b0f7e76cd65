//! Makes a crash in the driver end the worker, so that it is reported as one.

/// Lets every SIGSEGV and SIGBUS end the process. Rust's own handler swallows the first that is
/// raised or sent.
pub fn die_of_faults() {
    #[cfg(unix)]
    for signal in [libc::SIGSEGV, libc::SIGBUS] {
        // SAFETY: the default action runs none of our code.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}
