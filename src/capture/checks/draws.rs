//! What a draw, or another use of a framebuffer, touches.

use std::rc::Rc;

use super::accesses::{Command, bound_bytes, indirect_arguments, reading, span, writing};
use crate::capture::kernel::Analysed;
use crate::capture::protocol::{Call, Draw, Vertices, Which};
use crate::capture::state::containers::{Attachment, Pipeline};
use crate::capture::state::context::Context;
use crate::capture::state::given;
use crate::capture::state::memory::Shared;
use crate::capture::state::program::Program;
use crate::model::Barriers;

const DRAW: Which = Which::Bound {
    target: glow::DRAW_FRAMEBUFFER,
};

pub const READ: Which = Which::Bound {
    target: glow::READ_FRAMEBUFFER,
};

pub fn is_colour(pixel_format: u32) -> bool {
    !matches!(
        pixel_format,
        glow::DEPTH_COMPONENT | glow::DEPTH_STENCIL | glow::STENCIL_INDEX
    )
}

impl Command<'_> {
    pub fn of_framebuffers(&mut self, context: &mut Context, call: &Call) {
        match *call {
            Call::Clear {
                framebuffer,
                colour,
                only,
            } => self.render(context, framebuffer, colour, only),
            Call::Blit { from, to, colour } => {
                if colour {
                    self.read_colour(context, from);
                }
                self.render(context, to, colour, None);
            }
            Call::ReadPixels {
                format, pointer, ..
            } => {
                if is_colour(format) {
                    self.read_colour(context, READ);
                }
                self.pack(context, pointer);
            }
            Call::Draw { draw } if !context.is_in_display_list => {
                context.stray_uniform = None;
                self.draw(context, draw);
            }
            _ => {}
        }
    }

    pub fn read_colour(&mut self, context: &Context, from: Which) {
        let attachment = context.framebuffer(from).and_then(|from| from.read());
        let access = reading(Barriers::FRAMEBUFFER, "read as a framebuffer");
        self.touch(attachment.and_then(Attachment::part), access);
    }

    fn render(&mut self, context: &Context, to: Which, colour: bool, only: Option<i32>) {
        let Some(framebuffer) = context.framebuffer(to) else {
            return;
        };
        let depth = framebuffer.depth_and_stencil().filter_map(Attachment::part);
        depth.for_each(|part| part.fill());
        for attachment in framebuffer.colour(only).filter(|_| colour) {
            self.fill(
                attachment.part(),
                writing(Barriers::FRAMEBUFFER, "rendered to"),
            );
        }
    }

    fn draw(&mut self, context: &Context, draw: Draw) {
        self.render(context, DRAW, true, None);
        let mut fetch = |target, offset: Option<usize>, needs, verb| {
            let part = offset.and_then(|offset| bound_bytes(context, target, offset, 1));
            self.touch(part, reading(needs, verb).lingering());
        };
        let (indices, command) = (Barriers::ELEMENT_ARRAY, Barriers::COMMAND);
        fetch(
            glow::ELEMENT_ARRAY_BUFFER,
            draw.indices,
            indices,
            "read as indices",
        );
        fetch(
            glow::PARAMETER_BUFFER,
            draw.draw_count,
            command,
            "read as a draw count",
        );
        if let Some(offset) = draw.indirect {
            let arguments = bound_bytes(context, glow::DRAW_INDIRECT_BUFFER, offset, 16);
            self.touch(arguments, indirect_arguments());
        }
        let mut seen: Vec<&Shared<Program>> = Vec::new();
        for stage in (0..8).filter(|stage| *stage != Pipeline::COMPUTE) {
            let program = context.program_of(stage);
            let is_new = |program: &&_| !seen.iter().any(|seen| Rc::ptr_eq(seen, program));
            if let Some(program) = program.filter(is_new) {
                seen.push(program);
                let vertices = (stage == Pipeline::VERTEX).then_some(draw.vertices);
                self.run_stage(context, &program.borrow(), vertices);
            }
        }
    }

    fn run_stage(&mut self, context: &Context, program: &Program, vertices: Option<Vertices>) {
        let Some(executable) = program
            .executable
            .as_ref()
            .filter(|it| it.sources.is_none())
        else {
            return;
        };
        let analyse = || Rc::new(Analysed::new(None, &executable.reflection));
        let analysed = executable.analysed.get_or_init(analyse);
        for connection in given::connections(context, executable, analysed) {
            self.run_unread(&connection);
        }
        let (first, count) = match vertices {
            None | Some(Vertices::None | Vertices::Run { count: ..=0, .. }) => return,
            Some(Vertices::Run { first, count }) => (first.max(0) as usize, count as usize),
            Some(Vertices::From { first }) => (first.max(0) as usize, 1),
        };
        let source = |input: &u32| context.current_array()?.source(*input);
        for source in executable.inputs.iter().filter_map(source) {
            let start = source.offset + first * source.stride;
            let bytes = span(start, (count * source.stride).max(1));
            let access = reading(Barriers::VERTEX_ATTRIB_ARRAY, "read as vertices");
            self.touch(Some(source.buffer.borrow().part(bytes)), access.lingering());
        }
    }
}
