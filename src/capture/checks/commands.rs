//! What each call other than a dispatch touches, and the barrier bit that it needs for that
//! (section 7.12.2).
//!
//! Where a call's reach is not known, as with indexed vertices, it is taken to touch only what it
//! surely does, and to fill all that it might. Neither can raise a false alarm.

use std::rc::Rc;

use super::barriers::{self, Touch};
use super::faults::Faults;
use crate::capture::kernel::Analysed;
use crate::capture::protocol::{Call, Draw, Origin, SiteId, Span, Vertices, Which, WhichTexture};
use crate::capture::state::containers::{Attachment, Pipeline};
use crate::capture::state::context::{Context, Selection};
use crate::capture::state::formats;
use crate::capture::state::given::{self, Connection};
use crate::capture::state::memory::{Actor, Part, Shared};
use crate::capture::state::program::Program;
use crate::model::{Barriers, Role};
use crate::plan::uses::Use;

const DRAW: Which = Which::Bound {
    target: glow::DRAW_FRAMEBUFFER,
};
pub const READ: Which = Which::Bound {
    target: glow::READ_FRAMEBUFFER,
};

/// Judges a call that succeeded, once the state has followed it, and notes what it fills.
pub fn check(context: &mut Context, call: &Call, site: SiteId, faults: &mut Faults) {
    let mut command = Command {
        by: Actor {
            site,
            dispatch: None,
        },
        touches: Vec::new(),
    };
    command.of_buffers(context, call);
    command.of_textures(context, call);
    command.of_framebuffers(context, call);
    barriers::order(context, &command.touches, faults);
}

/// The accesses of one call, as they are gathered.
pub struct Command<'a> {
    pub by: Actor,
    pub touches: Vec<Touch<'a>>,
}

fn reading(needs: Barriers, verb: &'static str) -> Use {
    Use::by_command(0, needs, verb)
}

fn writing(needs: Barriers, verb: &'static str) -> Use {
    Use {
        observes: false,
        ..reading(needs, verb)
    }
}

fn span(offset: usize, size: usize) -> Option<Span> {
    Some(Span {
        offset: offset as isize,
        size: size.min(isize::MAX as usize) as isize,
    })
}

/// So many bytes of the buffer on a target.
pub fn bound_bytes(context: &Context, target: u32, offset: usize, size: usize) -> Option<Part> {
    Some((context.bound_buffer(target)?.borrow()).part(span(offset, size)))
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
            through: None,
        }));
    }

    fn fill(&mut self, part: Option<Part>, access: Use) {
        part.iter().for_each(Part::fill);
        self.touch(part, access);
    }

    fn of_buffers(&mut self, context: &Context, call: &Call) {
        let part = |which, span| Some(context.buffer(which)?.borrow().part(span));
        let update = Barriers::BUFFER_UPDATE;
        match *call {
            Call::WriteBuffer { buffer, span } => {
                self.fill(
                    part(buffer, span),
                    writing(update, "overwritten").overwriting(),
                );
            }
            Call::ReadBuffer { buffer, span } => {
                self.touch(part(buffer, Some(span)), reading(update, "read back"));
            }
            Call::CopyBuffer {
                from,
                to,
                source,
                offset,
            } => {
                self.touch(part(from, Some(source)), reading(update, "copied"));
                let target = part(to, Some(Span { offset, ..source }));
                self.fill(target, writing(update, "overwritten").overwriting());
            }
            Call::MapBuffer {
                buffer,
                span,
                access,
            } => self.map(part(buffer, span), access),
            Call::StoreQuery { buffer, offset } => {
                part(buffer, Some(Span { offset, size: 8 })).inspect(|part| part.fill());
                let result = part(buffer, Some(Span { offset, size: 4 }));
                self.touch(
                    result,
                    writing(Barriers::QUERY_BUFFER, "given a query's result"),
                );
            }
            Call::BeginFeedback => {
                let access = writing(Barriers::TRANSFORM_FEEDBACK, "used for transform feedback");
                for ((target, _), range) in &context.ranges {
                    if *target == glow::TRANSFORM_FEEDBACK_BUFFER {
                        self.touch(Some(range.part()), access.clone());
                    }
                }
            }
            _ => {}
        }
    }

    fn map(&mut self, part: Option<Part>, access: u32) {
        let has = |bits: u32| access & bits != 0;
        if has(glow::MAP_WRITE_BIT) {
            part.iter().for_each(Part::fill);
        }
        let needs = match has(glow::MAP_PERSISTENT_BIT) {
            true => Barriers::BUFFER_UPDATE | Barriers::CLIENT_MAPPED_BUFFER,
            false => Barriers::BUFFER_UPDATE,
        };
        // With these the program gives up the old contents, or orders its accesses itself.
        if !has(glow::MAP_UNSYNCHRONIZED_BIT | glow::MAP_INVALIDATE_BUFFER_BIT) {
            let observes = has(glow::MAP_READ_BIT);
            let access = reading(needs, "mapped");
            self.touch(part, Use { observes, ..access });
        }
    }

    fn of_textures(&mut self, context: &mut Context, call: &Call) {
        let update = Barriers::TEXTURE_UPDATE;
        match *call {
            Call::DefineLevel { texels, origin, .. } => {
                let has_buffer = context.bound_buffer(glow::PIXEL_UNPACK_BUFFER).is_some();
                if origin != (Origin::Pixels { pointer: 0 }) || has_buffer {
                    self.read_origin(context, origin);
                    self.write_texels(context.select(texels));
                }
            }
            Call::WriteTexture { texels, origin } => {
                self.read_origin(context, origin);
                self.write_texels(context.select(texels));
            }
            Call::ReadTexture { texels, pointer } => {
                self.touch(around(context.select(texels)), reading(update, "read back"));
                self.pack(context, pointer);
            }
            Call::CopyTexture { from, to } => {
                let from = from.and_then(|from| context.select(from));
                self.touch(around(from), reading(update, "copied"));
                let to = to.and_then(|to| context.select(to));
                // Between a compressed format and another, the size counts the source's texels.
                let level = |to: &Selection| to.texture.borrow().layer(to.level, None);
                let format = |to: &Selection| to.texture.borrow().level(to.level);
                let is_image = to
                    .as_ref()
                    .and_then(format)
                    .is_some_and(|level| formats::of_image(level.format).is_some());
                if !is_image {
                    to.as_ref().and_then(level).inspect(|level| level.fill());
                }
                self.write_texels(to);
            }
            Call::GenerateMipmaps { texture } => self.generate_mipmaps(context, texture),
            _ => {}
        }
    }

    fn write_texels(&mut self, texels: Option<Selection>) {
        let Some(texels) = texels else {
            return;
        };
        texels.texture.borrow().fill(texels.level, texels.region);
        let count = texels.region.count();
        let part = around(Some(texels));
        let access = writing(Barriers::TEXTURE_UPDATE, "overwritten");
        match part.as_ref().is_some_and(|part| part.span.len() == count) {
            true => self.touch(part, access.overwriting()),
            false => self.touch(part, access),
        }
    }

    fn read_origin(&mut self, context: &Context, origin: Origin) {
        match origin {
            Origin::Pixels { pointer } => self.touch(
                bound_bytes(context, glow::PIXEL_UNPACK_BUFFER, pointer, 1),
                reading(Barriers::PIXEL_BUFFER, "unpacked as pixels"),
            ),
            Origin::Framebuffer => self.read_colour(context, READ),
            Origin::Constant => {}
        }
    }

    fn pack(&mut self, context: &Context, offset: usize) {
        let bytes = |size| bound_bytes(context, glow::PIXEL_PACK_BUFFER, offset, size);
        bytes(usize::MAX).inspect(|rest| rest.fill());
        self.touch(bytes(1), writing(Barriers::PIXEL_BUFFER, "given pixels"));
    }

    fn generate_mipmaps(&mut self, context: &mut Context, which: WhichTexture) {
        let Some((texture, _)) = context.texture(which) else {
            return;
        };
        let texture = texture.borrow();
        let mut levels = (texture.mipmap_levels()).map(|level| texture.layer(level, None));
        self.touch(levels.next().flatten(), Use::by_mipmapping(0));
        levels.flatten().for_each(|level| level.fill());
    }

    fn of_framebuffers(&mut self, context: &mut Context, call: &Call) {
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

    fn read_colour(&mut self, context: &Context, from: Which) {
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

pub fn indirect_arguments() -> Use {
    reading(Barriers::COMMAND, "read as indirect arguments").lingering()
}

pub fn is_colour(pixel_format: u32) -> bool {
    !matches!(
        pixel_format,
        glow::DEPTH_COMPONENT | glow::DEPTH_STENCIL | glow::STENCIL_INDEX
    )
}

fn around(texels: Option<Selection>) -> Option<Part> {
    let texels = texels?;
    texels.texture.borrow().around(texels.level, texels.region)
}
