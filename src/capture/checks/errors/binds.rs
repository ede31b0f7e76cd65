//! Why a bind, an allocation or an upload failed.

use crate::capture::protocol::{BufferRange, Call, ImageUnit, Span};
use crate::capture::state::buffer::Buffer;
use crate::capture::state::context::{Context, Point};
use crate::capture::state::failure::{Failure, Reason};
use crate::capture::state::formats;
use crate::capture::state::texture::Texture;
use crate::model::words::counted;

/// No more failed binds than this are kept for one context.
const MOST_KEPT: usize = 1024;

/// Keeps the failure of a bind or an allocation with what it was meant for.
pub fn keep(
    context: &mut Context,
    call: &Call,
    function: &str,
    failure: impl Fn(Option<Reason>) -> Failure,
) -> Option<()> {
    let many = |first: u32, count: usize| (first..=u32::MAX).take(count);
    let one_of_many = Reason::some(
        "one of its objects does not exist, has no storage or cannot be bound so",
        "check each name in the list; a name from glGen… is no object until it is first bound",
    );
    let (points, reason): (Vec<Point>, _) = match *call {
        Call::BindBufferRange {
            target,
            index,
            range,
        } => (
            vec![Point::Buffer { target, index }],
            of_range(target, range),
        ),
        Call::BindBufferRanges {
            target,
            first,
            ref ranges,
        } => {
            let points = many(first, ranges.len()).map(|index| Point::Buffer { target, index });
            (points.collect(), one_of_many)
        }
        Call::BindImage { unit, image } => (vec![Point::Image { unit }], of_image(context, image)),
        Call::BindImages {
            first,
            ref textures,
        } => {
            let points = many(first, textures.len()).map(|unit| Point::Image { unit });
            (points.collect(), one_of_many)
        }
        Call::BindTexture { unit, texture, .. } => {
            let unit = unit.unwrap_or(context.units.active);
            (vec![Point::Texture { unit }], of_texture(context, texture))
        }
        Call::BindTextureUnit { unit, texture } => {
            let reason = no_texture(context, texture);
            (vec![Point::Texture { unit }], reason)
        }
        Call::BindTextureUnits {
            first,
            ref textures,
        } => {
            let points = many(first, textures.len()).map(|unit| Point::Texture { unit });
            (points.collect(), one_of_many)
        }
        Call::AllocateBuffer { buffer, .. } => {
            context.buffer(buffer)?.borrow_mut().failure = Some(failure(None));
            return None;
        }
        Call::WriteBuffer { buffer, span } => {
            let buffer = context.buffer(buffer)?;
            let mut buffer = buffer.borrow_mut();
            buffer.failure = Some(failure(of_upload(&buffer, span, function)));
            return None;
        }
        Call::AllocateTexture {
            texture, format, ..
        } => {
            let (texture, _) = context.texture(texture)?;
            let mut texture = texture.borrow_mut();
            let not_sized = Reason::some(
                format!("{} is not a sized internal format", format_name(format)),
                "give a sized format, such as GL_RGBA8 or GL_RGBA32F",
            );
            let reason =
                immutable(&texture).or(not_sized.filter(|_| formats::named(format).is_none()));
            texture.failure = Some(failure(reason));
            return None;
        }
        Call::DefineLevel { texels, .. } | Call::WriteTexture { texels, .. } => {
            let (texture, _) = context.texture(texels.texture)?;
            let mut texture = texture.borrow_mut();
            let reason = immutable(&texture).filter(|_| matches!(call, Call::DefineLevel { .. }));
            texture.failure = Some(failure(reason));
            return None;
        }
        _ => return None,
    };
    for point in points
        .into_iter()
        .take(MOST_KEPT - context.failed_binds.len())
    {
        context.failed_binds.insert(point, failure(reason.clone()));
    }
    Some(())
}

fn of_upload(buffer: &Buffer, span: Option<Span>, function: &str) -> Option<Reason> {
    let title = &buffer.title;
    let Span { offset, size } = span.filter(|span| span.offset >= 0 && span.size >= 0)?;
    if offset.saturating_add(size) > buffer.size as isize {
        let size = counted(buffer.size, "byte");
        Reason::some(
            format!("the range goes beyond the {size} of `{title}`"),
            "allocate more, or upload less; the offset and the size are in bytes",
        )
    } else if buffer.is_locked() {
        Reason::some(format!("`{title}` is mapped"), "unmap it first")
    } else {
        // An upload can fail in no other way (section 6.2), but a clear can.
        let reason = Reason::some(
            format!("`{title}` has immutable storage without GL_DYNAMIC_STORAGE_BIT"),
            "add that bit to the flags of glBufferStorage",
        );
        reason.filter(|_| !function.starts_with("glClear"))
    }
}

fn immutable(texture: &Texture) -> Option<Reason> {
    let reason = Reason::some(
        format!("`{}` already has immutable storage", texture.title),
        "to resize it, delete it and make a new texture",
    );
    reason.filter(|_| texture.is_immutable)
}

fn format_name(format: u32) -> String {
    formats::name(format).unwrap_or_else(|| format!("{format:#06X}"))
}

fn of_range(target: u32, range: BufferRange) -> Option<Reason> {
    let indexed = [
        glow::SHADER_STORAGE_BUFFER,
        glow::UNIFORM_BUFFER,
        glow::ATOMIC_COUNTER_BUFFER,
        glow::TRANSFORM_FEEDBACK_BUFFER,
    ];
    match range.span {
        _ if !indexed.contains(&target) => Reason::some(
            format!("the target {target:#06X} has no binding points"),
            "a `buffer` block takes GL_SHADER_STORAGE_BUFFER",
        ),
        Some(Span { size: ..=0, .. }) => {
            Reason::some("the size is not positive", "give the range's size in bytes")
        }
        // No driver may ask for more than 256.
        Some(Span { offset, .. }) if offset % 256 != 0 => Reason::some(
            format!("the offset {offset} is not a multiple of the driver's alignment"),
            match target {
                glow::UNIFORM_BUFFER => "round it up to GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT",
                glow::SHADER_STORAGE_BUFFER => {
                    "round it up to GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT"
                }
                _ => "round it up to a multiple of 4",
            },
        ),
        _ => Reason::some(
            format!(
                "{} is no buffer, or the index is over the limit",
                range.buffer
            ),
            "the arguments are the target, the binding's index, and then the buffer",
        ),
    }
}

fn no_texture(context: &Context, name: u32) -> Option<Reason> {
    let is_unknown = name != 0 && context.named_texture(name).is_none();
    let reason = Reason::some(
        format!("{name} is no texture"),
        "a name from glGenTextures is no texture until glBindTexture first binds it, and a \
         deleted one is none any more",
    );
    reason.filter(|_| is_unknown)
}

fn of_texture(context: &Context, name: u32) -> Option<Reason> {
    let Some(texture) = context.named_texture(name) else {
        return no_texture(context, name);
    };
    let texture = texture.borrow();
    Reason::some(
        format!(
            "`{}` is a {} texture, which this target is not",
            texture.title, texture.kind?
        ),
        "a texture keeps the target that it was first given",
    )
}

fn of_image(context: &Context, image: ImageUnit) -> Option<Reason> {
    let texture = context.named_texture(image.texture);
    let texture = texture.as_ref().map(|texture| texture.borrow());
    let own_format = texture.as_ref().and_then(|texture| texture.level(0));
    let own_format = own_format.and_then(|level| formats::of_image(level.format));
    if formats::of_image(image.format).is_none() {
        let example = own_format.map_or("GL_RGBA8".into(), formats::gl_name);
        Reason::some(
            format!("{} is not an image format", format_name(image.format)),
            format!("give the sized format of the shader's layout qualifier, such as {example}"),
        )
    } else if !(glow::READ_ONLY..=glow::READ_WRITE).contains(&image.access) {
        Reason::some(
            format!("{:#06X} is no kind of access", image.access),
            "give GL_READ_ONLY, GL_WRITE_ONLY or GL_READ_WRITE",
        )
    } else if image.level < 0 || image.layer.is_some_and(|layer| layer < 0) {
        Reason::some("the level or the layer is negative", "count both from 0")
    } else if texture.is_none() {
        no_texture(context, image.texture)
    } else if texture.is_some_and(|texture| !texture.is_immutable) {
        Reason::some(
            "in OpenGL ES an image must be immutable; elsewhere, the unit is over the limit",
            "allocate the texture with glTexStorage, and count units from 0",
        )
    } else {
        Reason::some(
            "the unit is not below GL_MAX_IMAGE_UNITS, or this context lacks the format",
            "an image unit is a number from 0, not GL_TEXTURE0 and on",
        )
    }
}
