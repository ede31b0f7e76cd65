//! Pauses the calling thread, so that glassay can look at buffers, textures and uniforms.
//!
//! A pause costs tens of microseconds. So glassay says, as it ends each one, which dispatches need
//! none, and soon the program runs without any.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::protocol::wire::{self, Blob};
use crate::protocol::{Event, Message, Request, Resume, Skip};
use crate::{context, driver, inspect, readback, stream};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ProgramInContext {
    program: u32,
    context: usize,
}

static SKIPPED_PROGRAMS: Mutex<BTreeSet<ProgramInContext>> = Mutex::new(BTreeSet::new());
static SKIPPED_DISPATCHES: AtomicU64 = AtomicU64::new(0);
static AT_READS: AtomicBool = AtomicBool::new(false);

fn skipped_programs() -> MutexGuard<'static, BTreeSet<ProgramInContext>> {
    SKIPPED_PROGRAMS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
}

/// The name now stands for other code, or for none.
pub fn forget_program(program: u32) {
    skipped_programs().retain(|skipped| skipped.program != program);
}

pub fn is_wanted_at_reads() -> bool {
    AT_READS.load(Ordering::Relaxed)
}

pub fn before_read(event: Event) {
    pause(&Message::Before { event });
}

/// Whether glassay wants a pause after the dispatch too.
pub fn before_dispatch(event: impl FnOnce() -> Event) -> bool {
    let count_down = |left: u64| left.checked_sub(1);
    if SKIPPED_DISPATCHES
        .fetch_update(Ordering::Relaxed, Ordering::Relaxed, count_down)
        .is_ok()
    {
        return false;
    }
    let current = ProgramInContext {
        program: inspect::compute_program(),
        context: context::current(),
    };
    if skipped_programs().contains(&current) {
        return false;
    }
    let resume = pause(&Message::Before { event: event() });
    match resume.skip {
        Skip::None => {}
        Skip::ThisProgram => drop(skipped_programs().insert(current)),
        Skip::Next { count } => SKIPPED_DISPATCHES.store(count, Ordering::Relaxed),
    }
    resume.pause_after
}

pub fn after_dispatch() {
    let context = context::current();
    pause(&Message::After { context });
}

fn pause(message: &Message) -> Resume {
    let served = stream::deliver(message)
        .and_then(|mut connection| context::unnoticed(|| serve(&mut connection)).ok());
    let resume = served.unwrap_or_default();
    AT_READS.store(resume.pause_at_reads, Ordering::Relaxed);
    resume
}

fn serve(connection: &mut UnixStream) -> io::Result<Resume> {
    loop {
        let bytes = match wire::receive(connection)? {
            Request::Resume { resume } => return Ok(resume),
            Request::ReadBuffer { buffer, span } => readback::buffer(buffer, span),
            Request::ReadLevel { read } => readback::level(&read),
            Request::ReadUniforms { program, uniforms } => readback::uniforms(program, &uniforms),
            Request::ReadSubroutine {
                program,
                uniform,
                functions,
            } => readback::subroutine(program, &uniform, &functions),
            Request::IsEnabled { capability } => Some(vec![driver::is_enabled(capability).into()]),
        };
        let succeeded = driver::take_error() == 0;
        wire::send(connection, &bytes.filter(|_| succeeded).map(Blob))?;
    }
}
