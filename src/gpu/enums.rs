//! The model's types as GL's numbers, and back.

use super::sampled_formats::sampled_number;
use crate::model::{BlockTarget, Class, Format, ImageKind, Numeric, Role, Scalar, Shape};

/// The sized internal format, as `glTexStorage2D` and `glBindImageTexture` take it.
pub fn internal_format(format: Format) -> u32 {
    match format {
        Format::Rgba32f => glow::RGBA32F,
        Format::Rgba16f => glow::RGBA16F,
        Format::Rg32f => glow::RG32F,
        Format::Rg16f => glow::RG16F,
        Format::R11fG11fB10f => glow::R11F_G11F_B10F,
        Format::R32f => glow::R32F,
        Format::R16f => glow::R16F,
        Format::Rgba16 => glow::RGBA16,
        Format::Rgb10A2 => glow::RGB10_A2,
        Format::Rgba8 => glow::RGBA8,
        Format::Rg16 => glow::RG16,
        Format::Rg8 => glow::RG8,
        Format::R16 => glow::R16,
        Format::R8 => glow::R8,
        Format::Rgba16Snorm => glow::RGBA16_SNORM,
        Format::Rgba8Snorm => glow::RGBA8_SNORM,
        Format::Rg16Snorm => glow::RG16_SNORM,
        Format::Rg8Snorm => glow::RG8_SNORM,
        Format::R16Snorm => glow::R16_SNORM,
        Format::R8Snorm => glow::R8_SNORM,
        Format::Rgba32i => glow::RGBA32I,
        Format::Rgba16i => glow::RGBA16I,
        Format::Rgba8i => glow::RGBA8I,
        Format::Rg32i => glow::RG32I,
        Format::Rg16i => glow::RG16I,
        Format::Rg8i => glow::RG8I,
        Format::R32i => glow::R32I,
        Format::R16i => glow::R16I,
        Format::R8i => glow::R8I,
        Format::Rgba32ui => glow::RGBA32UI,
        Format::Rgba16ui => glow::RGBA16UI,
        Format::Rgb10A2ui => glow::RGB10_A2UI,
        Format::Rgba8ui => glow::RGBA8UI,
        Format::Rg32ui => glow::RG32UI,
        Format::Rg16ui => glow::RG16UI,
        Format::Rg8ui => glow::RG8UI,
        Format::R32ui => glow::R32UI,
        Format::R16ui => glow::R16UI,
        Format::R8ui => glow::R8UI,
    }
}

/// The sized internal format of a texture.
pub(super) fn storage_format(shape: &Shape) -> u32 {
    shape
        .sampled
        .map_or(internal_format(shape.format), sampled_number)
}

/// The pixel format and type in which a texture's texels are given and read back.
pub(super) fn texture_transfer(shape: &Shape) -> (u32, u32) {
    match shape.sampled {
        Some(format) if format.is_depth() => (glow::DEPTH_COMPONENT, glow::FLOAT),
        _ => transfer(shape.format),
    }
}

/// The pixel format and type that transfer a texel unchanged.
pub fn transfer(format: Format) -> (u32, u32) {
    let channels = match format.is_integer() {
        true => [
            glow::RED_INTEGER,
            glow::RG_INTEGER,
            glow::RGB_INTEGER,
            glow::RGBA_INTEGER,
        ],
        false => [glow::RED, glow::RG, glow::RGB, glow::RGBA],
    };
    let component = match (format.class(), format.bits()[0]) {
        (_, 10) => glow::UNSIGNED_INT_2_10_10_10_REV,
        (_, 11) => glow::UNSIGNED_INT_10F_11F_11F_REV,
        (Class::Float, 16) => glow::HALF_FLOAT,
        (Class::Float, _) => glow::FLOAT,
        (Class::Unorm | Class::Uint, 8) => glow::UNSIGNED_BYTE,
        (Class::Unorm | Class::Uint, 16) => glow::UNSIGNED_SHORT,
        (Class::Unorm | Class::Uint, _) => glow::UNSIGNED_INT,
        (_, 8) => glow::BYTE,
        (_, 16) => glow::SHORT,
        _ => glow::INT,
    };
    (channels[format.channels() - 1], component)
}

/// The binding target of a texture.
pub fn target(kind: ImageKind) -> u32 {
    match kind {
        ImageKind::D1 => glow::TEXTURE_1D,
        ImageKind::D2 => glow::TEXTURE_2D,
        ImageKind::D3 => glow::TEXTURE_3D,
        ImageKind::D1Array => glow::TEXTURE_1D_ARRAY,
        ImageKind::D2Array => glow::TEXTURE_2D_ARRAY,
        ImageKind::Cube => glow::TEXTURE_CUBE_MAP,
        ImageKind::CubeArray => glow::TEXTURE_CUBE_MAP_ARRAY,
        ImageKind::Rectangle => glow::TEXTURE_RECTANGLE,
        ImageKind::Buffer => glow::TEXTURE_BUFFER,
    }
}

/// The binding target of a block's buffer.
pub fn block_target(target: BlockTarget) -> u32 {
    match target {
        BlockTarget::Storage => glow::SHADER_STORAGE_BUFFER,
        BlockTarget::Uniform => glow::UNIFORM_BUFFER,
        BlockTarget::Counters => glow::ATOMIC_COUNTER_BUFFER,
    }
}

/// The types of `image`, `iimage` and `uimage`.
fn image_types(kind: ImageKind) -> [u32; 3] {
    use glow::*;
    match kind {
        ImageKind::D1 => [IMAGE_1D, INT_IMAGE_1D, UNSIGNED_INT_IMAGE_1D],
        ImageKind::D2 => [IMAGE_2D, INT_IMAGE_2D, UNSIGNED_INT_IMAGE_2D],
        ImageKind::D3 => [IMAGE_3D, INT_IMAGE_3D, UNSIGNED_INT_IMAGE_3D],
        ImageKind::D1Array => [
            IMAGE_1D_ARRAY,
            INT_IMAGE_1D_ARRAY,
            UNSIGNED_INT_IMAGE_1D_ARRAY,
        ],
        ImageKind::D2Array => [
            IMAGE_2D_ARRAY,
            INT_IMAGE_2D_ARRAY,
            UNSIGNED_INT_IMAGE_2D_ARRAY,
        ],
        ImageKind::Cube => [IMAGE_CUBE, INT_IMAGE_CUBE, UNSIGNED_INT_IMAGE_CUBE],
        ImageKind::CubeArray => [
            IMAGE_CUBE_MAP_ARRAY,
            INT_IMAGE_CUBE_MAP_ARRAY,
            UNSIGNED_INT_IMAGE_CUBE_MAP_ARRAY,
        ],
        ImageKind::Rectangle => [IMAGE_2D_RECT, INT_IMAGE_2D_RECT, UNSIGNED_INT_IMAGE_2D_RECT],
        ImageKind::Buffer => [IMAGE_BUFFER, INT_IMAGE_BUFFER, UNSIGNED_INT_IMAGE_BUFFER],
    }
}

/// The types of `sampler`, `isampler` and `usampler`.
fn sampler_types(kind: ImageKind) -> [u32; 3] {
    use glow::*;
    match kind {
        ImageKind::D1 => [SAMPLER_1D, INT_SAMPLER_1D, UNSIGNED_INT_SAMPLER_1D],
        ImageKind::D2 => [SAMPLER_2D, INT_SAMPLER_2D, UNSIGNED_INT_SAMPLER_2D],
        ImageKind::D3 => [SAMPLER_3D, INT_SAMPLER_3D, UNSIGNED_INT_SAMPLER_3D],
        ImageKind::D1Array => [
            SAMPLER_1D_ARRAY,
            INT_SAMPLER_1D_ARRAY,
            UNSIGNED_INT_SAMPLER_1D_ARRAY,
        ],
        ImageKind::D2Array => [
            SAMPLER_2D_ARRAY,
            INT_SAMPLER_2D_ARRAY,
            UNSIGNED_INT_SAMPLER_2D_ARRAY,
        ],
        ImageKind::Cube => [SAMPLER_CUBE, INT_SAMPLER_CUBE, UNSIGNED_INT_SAMPLER_CUBE],
        ImageKind::CubeArray => [
            SAMPLER_CUBE_MAP_ARRAY,
            INT_SAMPLER_CUBE_MAP_ARRAY,
            UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY,
        ],
        ImageKind::Rectangle => [
            SAMPLER_2D_RECT,
            INT_SAMPLER_2D_RECT,
            UNSIGNED_INT_SAMPLER_2D_RECT,
        ],
        ImageKind::Buffer => [
            SAMPLER_BUFFER,
            INT_SAMPLER_BUFFER,
            UNSIGNED_INT_SAMPLER_BUFFER,
        ],
    }
}

fn shadow_type(kind: ImageKind) -> Option<u32> {
    Some(match kind {
        ImageKind::D1 => glow::SAMPLER_1D_SHADOW,
        ImageKind::D2 => glow::SAMPLER_2D_SHADOW,
        ImageKind::D1Array => glow::SAMPLER_1D_ARRAY_SHADOW,
        ImageKind::D2Array => glow::SAMPLER_2D_ARRAY_SHADOW,
        ImageKind::Cube => glow::SAMPLER_CUBE_SHADOW,
        ImageKind::CubeArray => glow::SAMPLER_CUBE_MAP_ARRAY_SHADOW,
        ImageKind::Rectangle => glow::SAMPLER_2D_RECT_SHADOW,
        ImageKind::D3 | ImageKind::Buffer => return None,
    })
}

/// The image or sampler that a uniform's type stands for. Reflection does not tell its format.
pub fn opaque_role(gl_type: u32) -> Option<Role> {
    let scalar_among = |[float, int, uint]: [u32; 3]| {
        let scalars = [
            (float, Scalar::Float),
            (int, Scalar::Int),
            (uint, Scalar::Uint),
        ];
        scalars
            .into_iter()
            .find_map(|(known, scalar)| (known == gl_type).then_some(scalar))
    };
    ImageKind::NAMED.iter().find_map(|&(_, kind)| {
        if let Some(scalar) = scalar_among(image_types(kind)) {
            return Some(Role::Image {
                kind,
                scalar,
                format: None,
            });
        }
        let shadow = shadow_type(kind) == Some(gl_type);
        let scalar = scalar_among(sampler_types(kind)).or(shadow.then_some(Scalar::Float))?;
        Some(Role::Sampler {
            kind,
            scalar,
            shadow,
        })
    })
}

/// The scalar, vector or matrix that a uniform's type stands for.
pub fn numeric(gl_type: u32) -> Option<Numeric> {
    vector(gl_type).or_else(|| matrix(gl_type))
}

fn vector(gl_type: u32) -> Option<Numeric> {
    use glow::*;
    let by_rows = [
        (Scalar::Bool, [BOOL, BOOL_VEC2, BOOL_VEC3, BOOL_VEC4]),
        (Scalar::Int, [INT, INT_VEC2, INT_VEC3, INT_VEC4]),
        (
            Scalar::Uint,
            [
                UNSIGNED_INT,
                UNSIGNED_INT_VEC2,
                UNSIGNED_INT_VEC3,
                UNSIGNED_INT_VEC4,
            ],
        ),
        (Scalar::Float, [FLOAT, FLOAT_VEC2, FLOAT_VEC3, FLOAT_VEC4]),
        (
            Scalar::Double,
            [DOUBLE, DOUBLE_VEC2, DOUBLE_VEC3, DOUBLE_VEC4],
        ),
        // From ARB_gpu_shader_int64, which glow has no names for.
        (Scalar::Int64, [0x140E, 0x8FE9, 0x8FEA, 0x8FEB]),
        (Scalar::Uint64, [0x140F, 0x8FF5, 0x8FF6, 0x8FF7]),
    ];
    by_rows.into_iter().find_map(|(scalar, types)| {
        let index = types.iter().position(|&known| known == gl_type)?;
        Some(Numeric::vector(scalar, index + 1))
    })
}

fn matrix(gl_type: u32) -> Option<Numeric> {
    use glow::*;
    let floats = [
        [FLOAT_MAT2, FLOAT_MAT2x3, FLOAT_MAT2x4],
        [FLOAT_MAT3x2, FLOAT_MAT3, FLOAT_MAT3x4],
        [FLOAT_MAT4x2, FLOAT_MAT4x3, FLOAT_MAT4],
    ];
    let doubles = [
        [DOUBLE_MAT2, DOUBLE_MAT2x3, DOUBLE_MAT2x4],
        [DOUBLE_MAT3x2, DOUBLE_MAT3, DOUBLE_MAT3x4],
        [DOUBLE_MAT4x2, DOUBLE_MAT4x3, DOUBLE_MAT4],
    ];
    for (scalar, by_columns) in [(Scalar::Float, floats), (Scalar::Double, doubles)] {
        for (columns, by_rows) in (2..).zip(by_columns) {
            if let Some(index) = by_rows.iter().position(|&known| known == gl_type) {
                return Some(Numeric {
                    scalar,
                    columns,
                    rows: index + 2,
                });
            }
        }
    }
    None
}
