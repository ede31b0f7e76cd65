//! Which programs may be compute programs, so that the uniforms of the rest cost nothing.
//!
//! Setting the uniforms of programs that draw is most of what an engine asks of GL. The answer here
//! may be a wrong yes, since names are reused and share groups are not told apart, but never a
//! wrong no.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

/// A bit for each name that a compute program has had. Large names share bits with small ones.
static NAMES: [AtomicU64; 1024] = [const { AtomicU64::new(0) }; 1024];

thread_local! {
    /// What `glUseProgram` chose, or 0 where that is none or not known.
    static CURRENT: Cell<u32> = const { Cell::new(0) };
}

#[inline]
fn bit_of(program: u32) -> (&'static AtomicU64, u64) {
    (
        &NAMES[program as usize / 64 % NAMES.len()],
        1 << (program % 64),
    )
}

pub fn add(program: u32) {
    let (word, bit) = bit_of(program);
    word.fetch_or(bit, Ordering::Relaxed);
}

pub fn set_current(program: u32) {
    CURRENT.set(program);
}

/// With no `program`, the current one is meant.
#[inline]
pub fn may_compute(program: Option<u32>) -> bool {
    let program = program.unwrap_or_else(|| CURRENT.get());
    let (word, bit) = bit_of(program);
    program == 0 || word.load(Ordering::Relaxed) & bit != 0
}
