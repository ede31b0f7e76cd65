//! The model's types as GL's numbers, and back.

use crate::model::{Class, Filter, Format, ImageKind, Numeric, Role, Scalar, Wrap};

/// In the order of `Format`.
const INTERNAL_FORMATS: [u32; 39] = {
    use glow::*;
    [
        RGBA32F,
        RGBA16F,
        RG32F,
        RG16F,
        R11F_G11F_B10F,
        R32F,
        R16F,
        RGBA16,
        RGB10_A2,
        RGBA8,
        RG16,
        RG8,
        R16,
        R8,
        RGBA16_SNORM,
        RGBA8_SNORM,
        RG16_SNORM,
        RG8_SNORM,
        R16_SNORM,
        R8_SNORM,
        RGBA32I,
        RGBA16I,
        RGBA8I,
        RG32I,
        RG16I,
        RG8I,
        R32I,
        R16I,
        R8I,
        RGBA32UI,
        RGBA16UI,
        RGB10_A2UI,
        RGBA8UI,
        RG32UI,
        RG16UI,
        RG8UI,
        R32UI,
        R16UI,
        R8UI,
    ]
};

pub(super) fn internal_format(format: Format) -> u32 {
    INTERNAL_FORMATS[format as usize]
}

/// The pixel format and type that transfer a texel unchanged.
pub(super) fn transfer(format: Format) -> (u32, u32) {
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

macro_rules! kinds {
    ($($kind:ident $target:ident [$($image:ident)*] [$($sampler:ident)*];)*) => {
        /// Each kind with its target, and its float, int and uint image and sampler types.
        const KINDS: &[(ImageKind, u32, &[u32], &[u32])] =
            &[$((ImageKind::$kind, glow::$target, &[$(glow::$image),*], &[$(glow::$sampler),*])),*];
    };
}

kinds! {
    D1 TEXTURE_1D [IMAGE_1D INT_IMAGE_1D UNSIGNED_INT_IMAGE_1D] [SAMPLER_1D INT_SAMPLER_1D UNSIGNED_INT_SAMPLER_1D];
    D2 TEXTURE_2D [IMAGE_2D INT_IMAGE_2D UNSIGNED_INT_IMAGE_2D] [SAMPLER_2D INT_SAMPLER_2D UNSIGNED_INT_SAMPLER_2D];
    D3 TEXTURE_3D [IMAGE_3D INT_IMAGE_3D UNSIGNED_INT_IMAGE_3D] [SAMPLER_3D INT_SAMPLER_3D UNSIGNED_INT_SAMPLER_3D];
    D1Array TEXTURE_1D_ARRAY [IMAGE_1D_ARRAY INT_IMAGE_1D_ARRAY UNSIGNED_INT_IMAGE_1D_ARRAY]
        [SAMPLER_1D_ARRAY INT_SAMPLER_1D_ARRAY UNSIGNED_INT_SAMPLER_1D_ARRAY];
    D2Array TEXTURE_2D_ARRAY [IMAGE_2D_ARRAY INT_IMAGE_2D_ARRAY UNSIGNED_INT_IMAGE_2D_ARRAY]
        [SAMPLER_2D_ARRAY INT_SAMPLER_2D_ARRAY UNSIGNED_INT_SAMPLER_2D_ARRAY];
    Cube TEXTURE_CUBE_MAP [IMAGE_CUBE INT_IMAGE_CUBE UNSIGNED_INT_IMAGE_CUBE]
        [SAMPLER_CUBE INT_SAMPLER_CUBE UNSIGNED_INT_SAMPLER_CUBE];
    CubeArray TEXTURE_CUBE_MAP_ARRAY [IMAGE_CUBE_MAP_ARRAY INT_IMAGE_CUBE_MAP_ARRAY UNSIGNED_INT_IMAGE_CUBE_MAP_ARRAY]
        [SAMPLER_CUBE_MAP_ARRAY INT_SAMPLER_CUBE_MAP_ARRAY UNSIGNED_INT_SAMPLER_CUBE_MAP_ARRAY];
    Rectangle TEXTURE_RECTANGLE [IMAGE_2D_RECT INT_IMAGE_2D_RECT UNSIGNED_INT_IMAGE_2D_RECT]
        [SAMPLER_2D_RECT INT_SAMPLER_2D_RECT UNSIGNED_INT_SAMPLER_2D_RECT];
    Buffer TEXTURE_BUFFER [IMAGE_BUFFER INT_IMAGE_BUFFER UNSIGNED_INT_IMAGE_BUFFER]
        [SAMPLER_BUFFER INT_SAMPLER_BUFFER UNSIGNED_INT_SAMPLER_BUFFER];
}

pub(super) fn target(kind: ImageKind) -> u32 {
    KINDS[kind as usize].1
}

pub(super) fn opaque_role(gl_type: u32) -> Option<Role> {
    let scalar = |types: &[u32]| {
        Some([Scalar::Float, Scalar::Int, Scalar::Uint][types.iter().position(|&t| t == gl_type)?])
    };
    KINDS.iter().find_map(|&(kind, _, images, samplers)| {
        let image = scalar(images).map(|scalar| Role::Image {
            kind,
            scalar,
            format: None,
        });
        image.or(scalar(samplers).map(|scalar| Role::Sampler { kind, scalar }))
    })
}

pub(super) fn numeric(gl_type: u32) -> Option<Numeric> {
    use glow::*;
    // Each scalar with its two-component vector, which the wider ones follow.
    let vectors = [
        (Scalar::Bool, BOOL, BOOL_VEC2),
        (Scalar::Int, INT, INT_VEC2),
        (Scalar::Uint, UNSIGNED_INT, UNSIGNED_INT_VEC2),
        (Scalar::Int64, 0x140E, 0x8FE9),
        (Scalar::Uint64, 0x140F, 0x8FF5),
        (Scalar::Float, FLOAT, FLOAT_VEC2),
        (Scalar::Double, DOUBLE, DOUBLE_VEC2),
    ];
    let floats = [
        FLOAT_MAT2,
        FLOAT_MAT2x3,
        FLOAT_MAT2x4,
        FLOAT_MAT3x2,
        FLOAT_MAT3,
        FLOAT_MAT3x4,
        FLOAT_MAT4x2,
        FLOAT_MAT4x3,
        FLOAT_MAT4,
    ];
    let doubles = [
        DOUBLE_MAT2,
        DOUBLE_MAT2x3,
        DOUBLE_MAT2x4,
        DOUBLE_MAT3x2,
        DOUBLE_MAT3,
        DOUBLE_MAT3x4,
        DOUBLE_MAT4x2,
        DOUBLE_MAT4x3,
        DOUBLE_MAT4,
    ];
    let vector =
        vectors
            .into_iter()
            .find_map(|(scalar, one, two)| match gl_type.wrapping_sub(two) {
                extra @ 0..3 => Some(Numeric::vector(scalar, extra as usize + 2)),
                _ => (gl_type == one).then(|| scalar.into()),
            });
    let matrix = |scalar, types: [u32; 9]| {
        types.iter().position(|&t| t == gl_type).map(|i| Numeric {
            scalar,
            columns: i / 3 + 2,
            rows: i % 3 + 2,
        })
    };
    vector
        .or(matrix(Scalar::Float, floats))
        .or(matrix(Scalar::Double, doubles))
}

/// The minification and magnification filters.
pub(super) fn filters(filter: Filter, levels: u32) -> (u32, u32) {
    match filter {
        Filter::Nearest if levels == 1 => (glow::NEAREST, glow::NEAREST),
        Filter::Linear if levels == 1 => (glow::LINEAR, glow::LINEAR),
        Filter::Nearest | Filter::NearestMipmapNearest => {
            (glow::NEAREST_MIPMAP_NEAREST, glow::NEAREST)
        }
        Filter::NearestMipmapLinear => (glow::NEAREST_MIPMAP_LINEAR, glow::NEAREST),
        Filter::LinearMipmapNearest => (glow::LINEAR_MIPMAP_NEAREST, glow::LINEAR),
        Filter::Linear | Filter::LinearMipmapLinear => (glow::LINEAR_MIPMAP_LINEAR, glow::LINEAR),
    }
}

pub(super) fn wrap(wrap: Wrap) -> u32 {
    match wrap {
        Wrap::ClampToEdge => glow::CLAMP_TO_EDGE,
        Wrap::ClampToBorder => glow::CLAMP_TO_BORDER,
        Wrap::Repeat => glow::REPEAT,
        Wrap::MirroredRepeat => glow::MIRRORED_REPEAT,
        Wrap::MirrorClampToEdge => glow::MIRROR_CLAMP_TO_EDGE,
    }
}
