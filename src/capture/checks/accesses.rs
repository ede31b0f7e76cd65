//! Gathers the accesses of one call, before they are judged together.

use super::barriers::Touch;
use crate::capture::protocol::Span;
use crate::capture::state::context::Context;
use crate::capture::state::given::Connection;
use crate::capture::state::memory::{Actor, Part};
use crate::model::{Barriers, Role};
use crate::plan::uses::Use;

/// The accesses of one call, as they are gathered.
pub struct Command<'a> {
    pub by: Actor,
    pub touches: Vec<Touch<'a>>,
}

pub fn reading(needs: Barriers, verb: &'static str) -> Use {
    Use::by_command(0, needs, verb)
}

pub fn writing(needs: Barriers, verb: &'static str) -> Use {
    Use {
        observes: false,
        ..reading(needs, verb)
    }
}

pub fn span(offset: usize, size: usize) -> Option<Span> {
    Some(Span {
        offset: offset as isize,
        size: size.min(isize::MAX as usize) as isize,
    })
}

/// So many bytes of the buffer on a target.
pub fn bound_bytes(context: &Context, target: u32, offset: usize, size: usize) -> Option<Part> {
    Some((context.bound_buffer(target)?.borrow()).part(span(offset, size)))
}

pub fn indirect_arguments() -> Use {
    reading(Barriers::COMMAND, "read as indirect arguments").lingering()
}

impl Command<'_> {
    pub fn touch(&mut self, part: Option<Part>, access: Use) {
        self.touches.extend(part.map(|part| Touch {
            access: Use {
                part: part.span.clone(),
                ..access
            },
            part,
            by: self.by,
            is_sure: true,
            through: None,
        }));
    }

    pub fn fill(&mut self, part: Option<Part>, access: Use) {
        part.iter().for_each(Part::fill);
        self.touch(part, access);
    }

    pub fn pack(&mut self, context: &Context, offset: usize) {
        let bytes = |size| bound_bytes(context, glow::PIXEL_PACK_BUFFER, offset, size);
        bytes(usize::MAX).inspect(|rest| rest.fill());
        self.touch(bytes(1), writing(Barriers::PIXEL_BUFFER, "given pixels"));
    }

    /// A variable of a shader whose source glassay has not read. It needs its bit whether it loads
    /// or stores, and it may store.
    pub fn run_unread(&mut self, connection: &Connection) {
        let variable = connection.variable;
        let may_store = !matches!(variable.role, Role::Sampler { .. } | Role::Uniform(_));
        connection.given.for_each_part(|part, has_levels| {
            if may_store {
                part.fill();
            }
            for access in Use::by_variable(variable, 0, part.span.clone(), has_levels) {
                let writes = false;
                self.touch(Some(part.clone()), Use { writes, ..access });
            }
        });
    }
}
