//! A sampler's parameters, in the terms of a case.

use super::parameters::Parameters;
use crate::model::{Compare, Filter, Sampling, Swizzle, Wrap};

/// `sampler` may be the texture's own parameters. `stored` is how its stand-in holds its channels.
pub fn sampling(
    sampler: &Parameters,
    texture: &Parameters,
    stored: Swizzle,
    seamless: bool,
) -> Sampling {
    let (least, most) = (filter(sampler.min_filter), filter(sampler.mag_filter));
    let channel = |source| match source {
        glow::RED..=glow::ALPHA => stored.0[(source - glow::RED) as usize],
        glow::ZERO => 4,
        _ => 5,
    };
    Sampling {
        filter: Some(least),
        mag_filter: (most != least).then_some(most),
        wrap: sampler.wrap.map(wrap),
        border: sampler.border,
        compare: sampler.compares.then(|| compare(sampler.compare_function)),
        lod: sampler.lod,
        lod_bias: sampler.lod_bias,
        anisotropy: sampler.anisotropy,
        seamless: seamless || sampler.is_seamless,
        swizzle: Swizzle(texture.swizzle.map(channel)),
    }
}

fn wrap(mode: u32) -> Wrap {
    match mode {
        glow::REPEAT => Wrap::Repeat,
        glow::MIRRORED_REPEAT => Wrap::MirroredRepeat,
        glow::CLAMP_TO_BORDER => Wrap::ClampToBorder,
        glow::MIRROR_CLAMP_TO_EDGE => Wrap::MirrorClampToEdge,
        _ => Wrap::ClampToEdge,
    }
}

pub fn filter(filter: u32) -> Filter {
    match filter {
        glow::LINEAR => Filter::Linear,
        glow::NEAREST_MIPMAP_NEAREST => Filter::NearestMipmapNearest,
        glow::LINEAR_MIPMAP_NEAREST => Filter::LinearMipmapNearest,
        glow::NEAREST_MIPMAP_LINEAR => Filter::NearestMipmapLinear,
        glow::LINEAR_MIPMAP_LINEAR => Filter::LinearMipmapLinear,
        _ => Filter::Nearest,
    }
}

fn compare(function: u32) -> Compare {
    match function {
        glow::NEVER => Compare::Never,
        glow::LESS => Compare::Less,
        glow::EQUAL => Compare::Equal,
        glow::GREATER => Compare::Greater,
        glow::NOTEQUAL => Compare::NotEqual,
        glow::GEQUAL => Compare::GreaterEqual,
        glow::ALWAYS => Compare::Always,
        _ => Compare::LessEqual,
    }
}
