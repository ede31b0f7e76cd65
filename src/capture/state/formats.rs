//! What GL's number for an internal format stands for.
//!
//! A program may give an unsized format, and leave the choice of bits to the driver. Those, and
//! the compatibility profile's, have no name in a case, so each has a stand-in that samples alike.

use super::texture::Level;
use crate::gpu::enums;
use crate::gpu::sampled_formats::sampled_number;
use crate::model::{Format, InternalFormat, SampledFormat, Swizzle};

const PLAIN: [usize; 4] = [0, 1, 2, 3];
const OPAQUE: [usize; 4] = [0, 1, 2, 5];
const LUMINANCE: [usize; 4] = [0, 0, 0, 5];
const LUMINANCE_ALPHA: [usize; 4] = [0, 0, 0, 3];
const ALPHA: [usize; 4] = [4, 4, 4, 3];

struct Unnamed {
    number: u32,
    name: &'static str,
    stand_in: InternalFormat,
    swizzle: [usize; 4],
}

macro_rules! unnamed {
    ($($number:literal $name:literal $family:ident($format:expr) $swizzle:expr;)*) => {
        const UNNAMED: &[Unnamed] = &[$(Unnamed {
            number: $number,
            name: $name,
            stand_in: InternalFormat::$family($format),
            swizzle: $swizzle,
        }),*];
    };
}

unnamed! {
    0x1908 "GL_RGBA" Image(Format::Rgba8) PLAIN;
    4 "4" Image(Format::Rgba8) PLAIN;
    0x1907 "GL_RGB" Image(Format::Rgba8) OPAQUE;
    3 "3" Image(Format::Rgba8) OPAQUE;
    0x8227 "GL_RG" Image(Format::Rg8) PLAIN;
    0x1903 "GL_RED" Image(Format::R8) PLAIN;
    0x80E1 "GL_BGRA" Image(Format::Rgba8) PLAIN;
    0x8052 "GL_RGB10" Image(Format::Rgba16) OPAQUE;
    0x8C40 "GL_SRGB" Sampled(SampledFormat::Srgb8) PLAIN;
    0x8C42 "GL_SRGB_ALPHA" Sampled(SampledFormat::Srgb8Alpha8) PLAIN;
    0x1902 "GL_DEPTH_COMPONENT" Sampled(SampledFormat::Depth24) PLAIN;
    0x81A7 "GL_DEPTH_COMPONENT32" Sampled(SampledFormat::Depth32f) PLAIN;
    0x84F9 "GL_DEPTH_STENCIL" Sampled(SampledFormat::Depth24) PLAIN;
    0x84ED "GL_COMPRESSED_RGB" Image(Format::Rgba8) OPAQUE;
    0x84EE "GL_COMPRESSED_RGBA" Image(Format::Rgba8) PLAIN;
    0x1906 "GL_ALPHA" Image(Format::Rgba8) ALPHA;
    0x803C "GL_ALPHA8" Image(Format::Rgba8) ALPHA;
    0x1909 "GL_LUMINANCE" Image(Format::R8) LUMINANCE;
    0x8040 "GL_LUMINANCE8" Image(Format::R8) LUMINANCE;
    0x8042 "GL_LUMINANCE16" Image(Format::R16) LUMINANCE;
    0x190A "GL_LUMINANCE_ALPHA" Image(Format::Rgba8) LUMINANCE_ALPHA;
    0x8045 "GL_LUMINANCE8_ALPHA8" Image(Format::Rgba8) LUMINANCE_ALPHA;
    0x8049 "GL_INTENSITY" Image(Format::R8) [0; 4];
    0x804B "GL_INTENSITY8" Image(Format::R8) [0; 4];
}

fn unnamed(number: u32) -> Option<&'static Unnamed> {
    UNNAMED.iter().find(|format| format.number == number)
}

/// The format, if a case has a name for it.
pub fn named(number: u32) -> Option<InternalFormat> {
    let mut sampled = SampledFormat::NAMED.iter().map(|(_, format)| *format);
    let image = of_image(number).map(InternalFormat::Image);
    image.or_else(|| Some(sampled.find(|it| sampled_number(*it) == number)?.into()))
}

/// The format, if an image can have it.
pub fn of_image(number: u32) -> Option<Format> {
    let mut all = Format::NAMED.iter().map(|(_, format)| *format);
    all.find(|format| enums::internal_format(*format) == number)
}

/// GL's name for an image format.
pub fn gl_name(format: Format) -> String {
    let name = format.name().to_uppercase();
    format!("GL_{name}")
}

/// What a message calls a format, if it is one that glassay knows.
pub fn name(number: u32) -> Option<String> {
    match named(number) {
        Some(InternalFormat::Image(format)) => Some(gl_name(format)),
        Some(InternalFormat::Sampled(format)) => Some(format.to_string()),
        None => unnamed(number).map(|format| format.name.to_owned()),
    }
}

/// A format that a case can give a texture, and the swizzle under which it samples as this level
/// does.
pub fn stand_in(level: &Level) -> Option<(InternalFormat, Swizzle)> {
    match named(level.format) {
        Some(format) => Some((format, Swizzle(PLAIN))),
        None => {
            let unnamed = unnamed(level.format)?;
            // In OpenGL ES the type of the pixels decides the size of an unsized format.
            let is_float = matches!(level.pixel_type, glow::FLOAT | glow::HALF_FLOAT | 0x8D61);
            let format = match unnamed.stand_in {
                InternalFormat::Image(_) if is_float => Format::Rgba32f.into(),
                format => format,
            };
            Some((format, Swizzle(unnamed.swizzle)))
        }
    }
}
