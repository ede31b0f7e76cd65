//! What each call other than a dispatch touches, and the barrier bit that it needs for that
//! (section 7.12.2).
//!
//! Where a call's reach is not known, as with indexed vertices, it is taken to touch only what it
//! surely does, and to fill all that it might. Neither can raise a false alarm.

use super::accesses::{Command, bound_bytes, reading, writing};
use super::barriers;
use super::draws::READ;
use super::faults::{Fault, Faults};
use crate::capture::protocol::{Call, Origin, SiteId, Span, WhichTexture};
use crate::capture::state::context::{Context, Selection};
use crate::capture::state::formats;
use crate::capture::state::memory::{Actor, Part};
use crate::model::words::tuple;
use crate::model::{Barriers, Code, Finding};
use crate::plan::uses::Use;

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
    let reads_back = matches!(
        call,
        Call::ReadBuffer { .. } | Call::ReadTexture { .. } | Call::ReadPixels { .. }
    );
    if let Some(read) = command.touches.first().filter(|_| reads_back) {
        never_written(&read.part, site, faults);
    }
}

/// The program reads back what only a dispatch of no groups was to write.
fn never_written(part: &Part, site: SiteId, faults: &mut Faults) {
    let memory = part.memory.borrow();
    let is_empty = memory.filled.is_empty() && memory.writers.is_empty();
    let Some((dispatch, groups)) = memory
        .idle_writer
        .filter(|_| is_empty && !part.span.is_empty())
    else {
        return;
    };
    faults.report(Code::Unwritten, site, (), || {
        let message = format!("`{}` is read back, but was never written", part.title);
        let finding = Finding::new(Code::Unwritten, message)
            .note(format!(
                "the group count was {}, so no invocation ran",
                tuple(groups)
            ))
            .help("round each division up, and give 1 for an axis that is not used");
        Some(
            Fault::new(finding)
                .call(site, "read back here")
                .call(dispatch, "dispatched here"),
        )
    });
}

impl Command<'_> {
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

    fn generate_mipmaps(&mut self, context: &mut Context, which: WhichTexture) {
        let Some((texture, _)) = context.texture(which) else {
            return;
        };
        let texture = texture.borrow();
        let base = texture.layer(*texture.mipmap_levels().start(), None);
        self.touch(base, Use::by_mipmapping(0));
    }
}

fn around(texels: Option<Selection>) -> Option<Part> {
    let texels = texels?;
    texels.texture.borrow().around(texels.level, texels.region)
}
