//! How a sampler reads a texture: its filters, its wrap modes, depth comparison and the swizzle.
//!
//! A texture has this state of its own. A binding may replace it, as a sampler object does in GL.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::words::named_enum;
use super::{Error, Result, invalid};

/// Without this extension, one switch decides whether all cubes are seamless, and it is on.
pub const SEAMLESS_PER_TEXTURE: &str = "GL_ARB_seamless_cubemap_per_texture";
pub const ANISOTROPY: &str = "GL_EXT_texture_filter_anisotropic";

named_enum! {
    /// How a sampler filters, within a level and between levels.
    #[derive(Default)]
    Filter as "filter" {
        #[default]
        Nearest = "nearest",
        Linear = "linear",
        NearestMipmapNearest = "nearest_mipmap_nearest",
        LinearMipmapNearest = "linear_mipmap_nearest",
        NearestMipmapLinear = "nearest_mipmap_linear",
        LinearMipmapLinear = "linear_mipmap_linear",
    }
}

impl Filter {
    /// What it does within one level.
    pub(crate) fn within_level(self) -> Self {
        match self {
            Self::Nearest | Self::NearestMipmapNearest | Self::NearestMipmapLinear => Self::Nearest,
            Self::Linear | Self::LinearMipmapNearest | Self::LinearMipmapLinear => Self::Linear,
        }
    }

    /// Whether it ever reads another level than the first.
    pub(crate) fn uses_mipmaps(self) -> bool {
        self != self.within_level()
    }

    pub(crate) fn blends_levels(self) -> bool {
        matches!(self, Self::NearestMipmapLinear | Self::LinearMipmapLinear)
    }
}

named_enum! {
    /// What a sampler reads beyond the edge.
    #[derive(Default)]
    Wrap as "wrap mode" {
        #[default]
        ClampToEdge = "clamp_to_edge",
        ClampToBorder = "clamp_to_border",
        Repeat = "repeat",
        MirroredRepeat = "mirrored_repeat",
        MirrorClampToEdge = "mirror_clamp_to_edge",
    }
}

named_enum! {
    /// When a shadow sampler gives 1. The shader's reference is on the left, the texel on the
    /// right.
    Compare as "comparison" {
        Never = "never",
        Less = "less",
        Equal = "equal",
        LessEqual = "lequal",
        Greater = "greater",
        NotEqual = "notequal",
        GreaterEqual = "gequal",
        Always = "always",
    }
}

/// Where each channel of a sample comes from. It parses from four of `rgba01`, such as `"rrr1"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Swizzle(pub(crate) [usize; 4]);

impl Swizzle {
    /// What the four numbers of a swizzle are indices into.
    const SOURCES: [char; 6] = ['r', 'g', 'b', 'a', '0', '1'];
}

impl Default for Swizzle {
    fn default() -> Self {
        Self([0, 1, 2, 3])
    }
}

impl FromStr for Swizzle {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let source = |letter| Self::SOURCES.iter().position(|&known| known == letter);
        let sources: Option<Vec<usize>> = text.chars().map(source).collect();
        match sources.and_then(|sources| sources.try_into().ok()) {
            Some(sources) => Ok(Self(sources)),
            None => Err(invalid!(
                "a swizzle is four of r, g, b, a, 0 and 1, not `{text}`"
            )),
        }
    }
}

impl fmt::Display for Swizzle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&String::from_iter(
            self.0.map(|source| Self::SOURCES[source]),
        ))
    }
}

/// The state that a sampler obeys.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Sampling {
    /// If unsaid, the nearest texel of the nearest level.
    pub(crate) filter: Option<Filter>,
    /// If unsaid, what `filter` does within a level.
    pub(crate) mag_filter: Option<Filter>,
    pub(crate) wrap: [Wrap; 3],
    pub(crate) border: [f32; 4],
    pub(crate) compare: Option<Compare>,
    /// The least and the greatest level of detail.
    pub(crate) lod: [f32; 2],
    pub(crate) lod_bias: f32,
    pub(crate) anisotropy: f32,
    /// Whether a cube's filter reaches across the edges of its faces.
    pub(crate) seamless: bool,
    /// In GL this belongs to the texture alone, so a binding's sampler does not replace it.
    pub(crate) swizzle: Swizzle,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            filter: None,
            mag_filter: None,
            wrap: Default::default(),
            border: [0.0; 4],
            compare: None,
            lod: [-1000.0, 1000.0],
            lod_bias: 0.0,
            anisotropy: 1.0,
            seamless: true,
            swizzle: Swizzle::default(),
        }
    }
}

impl Sampling {
    /// The nearest texel, clamped to the edge.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the filter.
    pub fn filter(mut self, filter: Filter) -> Self {
        self.filter = Some(filter);
        self
    }

    /// Sets another filter for magnification: [`Filter::Nearest`] or [`Filter::Linear`].
    pub fn mag_filter(mut self, filter: Filter) -> Self {
        self.mag_filter = Some(filter);
        self
    }

    /// Sets the wrap mode of each axis.
    pub fn wrap(self, wrap: [Wrap; 3]) -> Self {
        Self { wrap, ..self }
    }

    /// Sets the colour that [`Wrap::ClampToBorder`] gives.
    pub fn border(self, border: [f32; 4]) -> Self {
        Self { border, ..self }
    }

    /// Compares depths, as a shadow sampler needs.
    pub fn compare(mut self, compare: Compare) -> Self {
        self.compare = Some(compare);
        self
    }

    /// Clamps the level of detail.
    pub fn lod(mut self, least: f32, greatest: f32) -> Self {
        self.lod = [least, greatest];
        self
    }

    /// Adds to the level of detail.
    pub fn lod_bias(self, lod_bias: f32) -> Self {
        Self { lod_bias, ..self }
    }

    /// Sets the greatest degree of anisotropy, from 1 up.
    pub fn anisotropy(self, anisotropy: f32) -> Self {
        Self { anisotropy, ..self }
    }

    /// Says whether a cube's filter reaches across the edges of its faces. By default it does.
    pub fn seamless(self, seamless: bool) -> Self {
        Self { seamless, ..self }
    }

    /// How many of a texture's levels a filtered sample can read.
    pub(crate) fn reachable_levels(&self, levels: u32) -> u32 {
        let (minify, _) = self.filters(levels);
        if minify.uses_mipmaps() { levels } else { 1 }
    }

    /// The minification and the magnification filter, for a texture with so many levels.
    pub(crate) fn filters(&self, levels: u32) -> (Filter, Filter) {
        let minify = self.filter.unwrap_or(match levels {
            1 => Filter::Nearest,
            _ => Filter::NearestMipmapNearest,
        });
        (minify, self.mag_filter.unwrap_or(minify).within_level())
    }
}
