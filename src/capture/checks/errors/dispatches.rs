//! Why GL refused a dispatch.

use crate::capture::protocol::Groups;
use crate::capture::state::containers::Pipeline;
use crate::capture::state::context::Context;
use crate::capture::state::failure::Reason;
use crate::capture::state::given::{self, Given};
use crate::capture::state::program::Executable;
use crate::model::Role;
use crate::model::words::{counted, joined, thousands};

/// Why GL refused a dispatch that keeps within the limits.
pub fn of_dispatch(context: &Context, groups: Groups) -> Option<Reason> {
    let program = context.program_of(Pipeline::COMPUTE).map(|it| it.borrow());
    let Some(executable) = program.as_ref().and_then(|it| it.executable.as_ref()) else {
        return Reason::some(
            "no compute program is current",
            "call glUseProgram with the compute program first",
        );
    };
    if executable.sources.is_none() {
        return Reason::some(
            "the current program has no compute shader",
            "call glUseProgram with the compute program first",
        );
    }
    let is_fixed = executable.reflection.local_size.is_some();
    match groups {
        Groups::Sized { .. } if is_fixed => {
            Reason::some("the shader has a fixed local size", "use glDispatchCompute")
        }
        Groups::Sized { .. } => Reason::some(
            "the group size is zero or over the limits",
            "keep within GL_MAX_COMPUTE_VARIABLE_GROUP_SIZE_ARB and …_INVOCATIONS_ARB",
        ),
        _ if !is_fixed => Reason::some(
            "the shader's local size is variable",
            "use glDispatchComputeGroupSizeARB",
        ),
        Groups::Indirect { offset } => {
            of_arguments(context, offset).or_else(|| of_bindings(context, executable))
        }
        Groups::Count { .. } => of_bindings(context, executable),
    }
}

fn of_arguments(context: &Context, offset: isize) -> Option<Reason> {
    let Some(buffer) = context.bound_buffer(glow::DISPATCH_INDIRECT_BUFFER) else {
        return Reason::some(
            "no buffer is bound to GL_DISPATCH_INDIRECT_BUFFER",
            "bind the buffer of group counts there with glBindBuffer",
        );
    };
    let buffer = buffer.borrow();
    let title = &buffer.title;
    if offset < 0 || offset % 4 != 0 {
        let why = format!("the offset {offset} is negative or no multiple of 4");
        Reason::some(why, "give the offset in bytes")
    } else if offset as usize + 12 > buffer.size {
        let (offset, size) = (thousands(offset), counted(buffer.size, "byte"));
        let why = format!("three counts at offset {offset} lie beyond the {size} of `{title}`");
        Reason::some(
            why,
            "the argument is an offset into the buffer, not a pointer",
        )
    } else {
        Reason::some(format!("`{title}` is mapped"), "unmap it first")
            .filter(|_| buffer.is_locked())
    }
}

fn of_bindings(context: &Context, executable: &Executable) -> Option<Reason> {
    let connections = given::connections(context, executable, executable.analysed.get()?);
    for (at, one) in connections.iter().enumerate() {
        if matches!(one.given, Given::Buffer(range) if range.buffer.borrow().is_locked()) {
            return Reason::some(
                format!("`{}` is mapped", one.given.title()),
                "unmap it first",
            );
        }
        let is_sampler = matches!(one.variable.role, Role::Sampler { .. });
        let clash = connections[..at].iter().find(|other| {
            is_sampler && other.point == one.point && other.variable.role != one.variable.role
        });
        if let Some(other) = clash {
            let names = joined([&other.variable.name, &one.variable.name], "` and `");
            let unit = one.unit.index;
            return Reason::some(
                format!("the samplers `{names}` differ in type, but are both on unit {unit}"),
                "give each its own unit, with `layout(binding = …)` or glUniform1i",
            );
        }
    }
    None
}
