//! The current context, and keeping the layer's work out of its error flag and debug log.
//!
//! To learn whether a call failed, the layer must read GL's error flag, which clears it. So it
//! keeps what it read, and the hook on `glGetError` hands that to the program. Like the flag
//! itself, it keeps the first error and drops later ones.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::driver::{self, glDisable, glEnable};

const DEBUG_OUTPUT: u32 = 0x92E0;

#[derive(Clone, Copy)]
struct Current {
    context: usize,
    error: u32,
}

thread_local! {
    static CURRENT: Cell<Current> = const { Cell::new(Current { context: 0, error: 0 }) };
}

/// The kept errors of contexts that are not current. Such a context may move to another thread.
static PARKED: Mutex<BTreeMap<usize, u32>> = Mutex::new(BTreeMap::new());

#[inline]
pub fn current() -> usize {
    CURRENT.get().context
}

pub fn switch_to(context: usize) {
    let mut parked = PARKED.lock().unwrap_or_else(PoisonError::into_inner);
    let old = CURRENT.get();
    if old.error != 0 {
        parked.insert(old.context, old.error);
    }
    let error = parked.remove(&context).unwrap_or(0);
    CURRENT.set(Current { context, error });
}

/// A new context may get the handle of one that was destroyed with an error unread.
pub fn forget(context: usize) {
    let mut parked = PARKED.lock().unwrap_or_else(PoisonError::into_inner);
    parked.remove(&context);
}

/// Reads the error flag, and keeps it for the program.
#[inline]
pub fn keep_error() -> u32 {
    let error = driver::take_error();
    if error != 0 && CURRENT.get().error == 0 {
        let context = current();
        CURRENT.set(Current { context, error });
    }
    error
}

/// What `glGetError` would have given without the layer, where the driver gave `latest`.
pub fn error_for_program(latest: u32) -> u32 {
    let current = CURRENT.get();
    if current.error == 0 {
        return latest;
    }
    CURRENT.set(Current {
        error: 0,
        ..current
    });
    current.error
}

/// Makes the layer's own calls, so that the program sees no error or message of theirs.
pub fn unnoticed<T>(calls: impl FnOnce() -> T) -> T {
    keep_error();
    let logs = driver::is_enabled(DEBUG_OUTPUT);
    if logs {
        // SAFETY: it takes no pointer.
        unsafe { glDisable(DEBUG_OUTPUT) };
    }
    driver::take_error();
    let result = calls();
    driver::take_error();
    if logs {
        // SAFETY: it takes no pointer.
        unsafe { glEnable(DEBUG_OUTPUT) };
    }
    result
}
