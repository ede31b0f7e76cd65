//! GL errors that concern a compute shader, and why GL raised them.
//!
//! Programs raise errors on purpose, to learn what a driver supports, and in code that has nothing
//! to do with compute shaders. So a failed bind or allocation is only kept, and is reported when a
//! dispatch goes without it.

mod binds;
mod dispatches;
mod programs;
mod wording;

use self::binds::keep;
pub use self::dispatches::of_dispatch;
use self::programs::{uniform, unusable};
pub use self::wording::report;
use super::faults::Faults;
use crate::capture::protocol::{Call, Event};
use crate::capture::state::context::Context;
use crate::capture::state::failure::{Failure, Reason};

/// Takes note of a call that raised an error, and so changed nothing.
pub fn note(context: &mut Context, event: &Event, function: &str, faults: &mut Faults) {
    let failure = |reason| Failure {
        site: event.site,
        error: event.error,
        reason,
    };
    match event.call {
        Call::SetUniform {
            program,
            location,
            count,
        } => uniform(
            context,
            program,
            (location, count),
            failure,
            function,
            faults,
        ),
        Call::SetInteger {
            program, location, ..
        } => uniform(context, program, (location, 1), failure, function, faults),
        Call::UseProgram { program } | Call::UseStages { program, .. } => {
            let program = context.uniform_program(Some(program));
            if let Some(program) = program.filter(|program| program.borrow().computes()) {
                unusable(&program.borrow(), failure, function, faults);
            }
        }
        Call::BlockBinding { program, .. } | Call::Link { program, .. } => {
            let program = context.uniform_program(Some(program));
            if program.is_some_and(|program| program.borrow().computes()) {
                let is_binding = matches!(event.call, Call::BlockBinding { .. });
                let reason = Reason::some(
                    "the program has no active block of that index, or the binding is over the \
                     limit",
                    "glGetProgramResourceIndex gives GL_INVALID_INDEX for a misspelt or unused \
                     block; it takes the block's name, not its instance's",
                );
                report(&failure(reason.filter(|_| is_binding)), function, faults);
            }
        }
        Call::Barrier { bits } => {
            let reason = Reason::some(
                format!("{bits:#X} holds bits that it does not take"),
                "join only GL_…_BARRIER_BIT values, and use glMemoryBarrier after a dispatch",
            );
            report(&failure(reason), function, faults);
        }
        _ => drop(keep(context, &event.call, function, failure)),
    }
}
