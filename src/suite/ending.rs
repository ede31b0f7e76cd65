//! Names what ended a worker: a signal, or on Windows an exception.

use std::process::ExitStatus;

/// The name of the signal that ended a process.
#[cfg(unix)]
pub fn signal_name(status: ExitStatus) -> Option<String> {
    use rustix::process::Signal;

    macro_rules! named {
        ($($name:ident),*) => { [$((Signal::$name, concat!("SIG", stringify!($name)))),*] };
    }
    let number = std::os::unix::process::ExitStatusExt::signal(&status)?;
    let known = named![
        HUP, INT, QUIT, ILL, TRAP, BUS, FPE, KILL, SEGV, PIPE, TERM, XCPU, XFSZ, SYS
    ];
    let name = known
        .into_iter()
        .chain([(Signal::ABORT, "SIGABRT")])
        .find(|(signal, _)| signal.as_raw() == number);
    Some(name.map_or_else(|| format!("signal {number}"), |(_, name)| name.to_owned()))
}

/// Windows ends a process with the code of its unhandled exception. The two highest bits of such a
/// code are its severity, and an ordinary exit status has neither.
#[cfg(windows)]
pub fn signal_name(status: ExitStatus) -> Option<String> {
    let code = status.code()? as u32;
    let name = match code {
        0x8000_0002 => "DATATYPE_MISALIGNMENT",
        0x8000_0003 => "BREAKPOINT",
        0xC000_0005 => "ACCESS_VIOLATION",
        0xC000_0006 => "IN_PAGE_ERROR",
        0xC000_0017 => "NO_MEMORY",
        0xC000_001D => "ILLEGAL_INSTRUCTION",
        0xC000_0094 => "INTEGER_DIVIDE_BY_ZERO",
        0xC000_0096 => "PRIVILEGED_INSTRUCTION",
        0xC000_00FD => "STACK_OVERFLOW",
        0xC000_0135 => "DLL_NOT_FOUND",
        0xC000_013A => "CONTROL_C_EXIT",
        0xC000_0374 => "HEAP_CORRUPTION",
        // `abort` ends a process with this one too.
        0xC000_0409 => "STACK_BUFFER_OVERRUN",
        _ if code >> 30 == 0 || code == u32::MAX => return None,
        _ => return Some(format!("exception {code:#010X}")),
    };
    Some(format!("STATUS_{name} ({code:#010X})"))
}
