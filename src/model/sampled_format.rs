//! The formats that GL can sample but cannot bind as an image: RGB, sRGB, depth and compressed.
//!
//! Each has an image [`Format`] that stands in for it on the CPU. Its texels are given, read back,
//! compared and shown in that one, and the driver converts on the way. So only the device and the
//! rules for binding need to know of these formats.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::words::{named_enum, suggestion};
use super::{Error, Format, Result, invalid};

/// What keeps a format from being an image's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// Three channels, of so many bits in all.
    Rgb(u32),
    /// Channels of odd widths, or with a shared exponent.
    Packed,
    /// So many bits in all.
    Srgb(u32),
    Depth,
    /// Blocks of so many bytes.
    Compressed(usize),
}

macro_rules! sampled_formats {
    ($($variant:ident $text:literal $texels:ident $family:expr;)*) => {
        named_enum! {
            /// A texture format that a sampler can read, but that no image can have.
            SampledFormat as "format" { $($variant = $text,)* }
        }

        impl SampledFormat {
            /// The format in which its texels are given and read back. sRGB texels stay encoded.
            pub fn texels(self) -> Format {
                match self { $(Self::$variant => Format::$texels,)* }
            }

            fn family(self) -> Family {
                use Family::*;
                match self { $(Self::$variant => $family,)* }
            }
        }
    };
}

sampled_formats! {
    Rgb8 "rgb8" Rgba8 Rgb(24);
    Rgb8Snorm "rgb8_snorm" Rgba8Snorm Rgb(24);
    Rgb8i "rgb8i" Rgba8i Rgb(24);
    Rgb8ui "rgb8ui" Rgba8ui Rgb(24);
    Rgb16 "rgb16" Rgba16 Rgb(48);
    Rgb16Snorm "rgb16_snorm" Rgba16Snorm Rgb(48);
    Rgb16f "rgb16f" Rgba16f Rgb(48);
    Rgb16i "rgb16i" Rgba16i Rgb(48);
    Rgb16ui "rgb16ui" Rgba16ui Rgb(48);
    Rgb32f "rgb32f" Rgba32f Rgb(96);
    Rgb32i "rgb32i" Rgba32i Rgb(96);
    Rgb32ui "rgb32ui" Rgba32ui Rgb(96);
    Rgb565 "rgb565" Rgba8 Packed;
    Rgba4 "rgba4" Rgba8 Packed;
    Rgb5A1 "rgb5_a1" Rgba8 Packed;
    Rgb9E5 "rgb9_e5" Rgba32f Packed;
    Srgb8 "srgb8" Rgba8 Srgb(24);
    Srgb8Alpha8 "srgb8_alpha8" Rgba8 Srgb(32);
    Depth16 "depth16" R32f Depth;
    Depth24 "depth24" R32f Depth;
    Depth32f "depth32f" R32f Depth;
    Depth24Stencil8 "depth24_stencil8" R32f Depth;
    Depth32fStencil8 "depth32f_stencil8" R32f Depth;
    Bc1Rgb "bc1_rgb" Rgba8 Compressed(8);
    Bc1RgbSrgb "bc1_rgb_srgb" Rgba8 Compressed(8);
    Bc1 "bc1" Rgba8 Compressed(8);
    Bc1Srgb "bc1_srgb" Rgba8 Compressed(8);
    Bc2 "bc2" Rgba8 Compressed(16);
    Bc2Srgb "bc2_srgb" Rgba8 Compressed(16);
    Bc3 "bc3" Rgba8 Compressed(16);
    Bc3Srgb "bc3_srgb" Rgba8 Compressed(16);
    Bc4 "bc4" R8 Compressed(8);
    Bc4Snorm "bc4_snorm" R8Snorm Compressed(8);
    Bc5 "bc5" Rg8 Compressed(16);
    Bc5Snorm "bc5_snorm" Rg8Snorm Compressed(16);
    Bc6h "bc6h" Rgba16f Compressed(16);
    Bc6hSigned "bc6h_signed" Rgba16f Compressed(16);
    Bc7 "bc7" Rgba8 Compressed(16);
    Bc7Srgb "bc7_srgb" Rgba8 Compressed(16);
    Etc2Rgb8 "etc2_rgb8" Rgba8 Compressed(8);
    Etc2Rgb8Srgb "etc2_rgb8_srgb" Rgba8 Compressed(8);
    Etc2Rgb8A1 "etc2_rgb8_a1" Rgba8 Compressed(8);
    Etc2Rgb8A1Srgb "etc2_rgb8_a1_srgb" Rgba8 Compressed(8);
    Etc2Rgba8 "etc2_rgba8" Rgba8 Compressed(16);
    Etc2Rgba8Srgb "etc2_rgba8_srgb" Rgba8 Compressed(16);
    EacR11 "eac_r11" R16 Compressed(8);
    EacR11Snorm "eac_r11_snorm" R16Snorm Compressed(8);
    EacRg11 "eac_rg11" Rg16 Compressed(16);
    EacRg11Snorm "eac_rg11_snorm" Rg16Snorm Compressed(16);
}

/// Other names that people know these formats by: GL's own, and those of other APIs.
const ALIASES: &[(&str, SampledFormat)] = &[
    ("rgb", SampledFormat::Rgb8),
    ("srgb", SampledFormat::Srgb8),
    ("srgba", SampledFormat::Srgb8Alpha8),
    ("srgba8", SampledFormat::Srgb8Alpha8),
    ("srgb_alpha", SampledFormat::Srgb8Alpha8),
    ("rgba8_srgb", SampledFormat::Srgb8Alpha8),
    ("depth_component16", SampledFormat::Depth16),
    ("depth_component24", SampledFormat::Depth24),
    ("depth_component32f", SampledFormat::Depth32f),
    ("dxt1", SampledFormat::Bc1),
    ("dxt3", SampledFormat::Bc2),
    ("dxt5", SampledFormat::Bc3),
];

/// The width and the height of a block, in every compressed format here.
pub const BLOCK_SIDE: u32 = 4;

impl SampledFormat {
    /// Every name and alias.
    pub(crate) fn spellings() -> impl Iterator<Item = (&'static str, Self)> {
        Self::NAMED.iter().chain(ALIASES).copied()
    }

    /// The format with this name or alias.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::spellings().find_map(|(known, format)| (known == name).then_some(format))
    }

    pub(crate) fn is_depth(self) -> bool {
        self.family() == Family::Depth
    }

    pub(crate) fn is_srgb(self) -> bool {
        matches!(self.family(), Family::Srgb(_)) || self.without_srgb().is_some()
    }

    /// Whether it is uncompressed, and has red, green and blue but no alpha.
    pub(crate) fn has_three_channels(self) -> bool {
        matches!(self.family(), Family::Rgb(_))
            || matches!(self, Self::Rgb565 | Self::Rgb9E5 | Self::Srgb8)
    }

    pub(crate) fn is_fixed_depth(self) -> bool {
        matches!(self, Self::Depth16 | Self::Depth24 | Self::Depth24Stencil8)
    }

    /// Whether its stand-in has an alpha channel that it has not, for one that is not lossy.
    pub(crate) fn lacks_alpha(self) -> bool {
        matches!(self.family(), Family::Rgb(_) | Family::Srgb(24))
    }

    /// Whether a driver keeps less of a texel than the stand-in holds, in a way of its own.
    pub(crate) fn is_lossy(self) -> bool {
        matches!(self.family(), Family::Packed | Family::Compressed(_))
    }

    /// The bytes of one block, if it is compressed.
    pub(crate) fn block_bytes(self) -> Option<usize> {
        match self.family() {
            Family::Compressed(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The same compression without sRGB decoding, if it is a compressed sRGB format.
    fn without_srgb(self) -> Option<Self> {
        Some(match self {
            Self::Bc1RgbSrgb => Self::Bc1Rgb,
            Self::Bc1Srgb => Self::Bc1,
            Self::Bc2Srgb => Self::Bc2,
            Self::Bc3Srgb => Self::Bc3,
            Self::Bc7Srgb => Self::Bc7,
            Self::Etc2Rgb8Srgb => Self::Etc2Rgb8,
            Self::Etc2Rgb8A1Srgb => Self::Etc2Rgb8A1,
            Self::Etc2Rgba8Srgb => Self::Etc2Rgba8,
            _ => return None,
        })
    }

    /// The extension that a driver needs for it, unless it is in GL 4.3.
    pub(crate) fn extension(self) -> Option<&'static str> {
        let linear = self.without_srgb().unwrap_or(self);
        matches!(linear, Self::Bc1Rgb | Self::Bc1 | Self::Bc2 | Self::Bc3)
            .then_some("GL_EXT_texture_compression_s3tc")
    }

    /// Why no image has this format, and what to do in its place.
    pub(crate) fn why_not_an_image(self) -> String {
        let stand_in = self.texels();
        let reason = match self.family() {
            Family::Rgb(_) => format!("GL has no three-channel image formats, so use {stand_in}"),
            Family::Packed => format!("GL cannot load or store its packing, so use {stand_in}"),
            Family::Srgb(_) => format!(
                "image loads and stores do no sRGB conversion, so use {stand_in} and convert in \
                 the shader"
            ),
            Family::Depth => format!("GL has no depth image formats, so use {stand_in}"),
            Family::Compressed(_) => {
                format!("GL cannot load or store compressed texels, so use {stand_in}")
            }
        };
        format!("{self} can be sampled, but cannot be an image: {reason}")
    }
}

/// Any format that a texture can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum InternalFormat {
    /// One that an image can have too.
    Image(Format),
    /// One that can only be sampled.
    Sampled(SampledFormat),
}

/// Formats of one class can be views of each other (OpenGL 4.6, table 8.22).
#[derive(PartialEq)]
enum ViewClass {
    Bits(u32),
    Of(SampledFormat),
}

impl InternalFormat {
    /// The format in which its texels are given and read back.
    pub(crate) fn texels(self) -> Format {
        match self {
            Self::Image(format) => format,
            Self::Sampled(format) => format.texels(),
        }
    }

    pub(crate) fn sampled(self) -> Option<SampledFormat> {
        match self {
            Self::Image(_) => None,
            Self::Sampled(format) => Some(format),
        }
    }

    /// Whether `glTextureView` can see a texture of this format as `other`.
    pub(crate) fn can_be_viewed_as(self, other: Self) -> bool {
        self.view_class() == other.view_class()
    }

    fn view_class(self) -> ViewClass {
        use SampledFormat::*;
        let format = match self {
            Self::Image(format) => return ViewClass::Bits(8 * format.texel_bytes() as u32),
            Self::Sampled(format) => format,
        };
        match (format.family(), format) {
            (Family::Rgb(bits) | Family::Srgb(bits), _) => ViewClass::Bits(bits),
            (_, Rgb9E5) => ViewClass::Bits(32),
            (_, Bc4Snorm) => ViewClass::Of(Bc4),
            (_, Bc5Snorm) => ViewClass::Of(Bc5),
            (_, Bc6hSigned) => ViewClass::Of(Bc6h),
            // Desktop GL gives the ETC2 formats no classes.
            (_, Etc2Rgb8Srgb | Etc2Rgb8A1Srgb | Etc2Rgba8Srgb) => ViewClass::Of(format),
            _ => ViewClass::Of(format.without_srgb().unwrap_or(format)),
        }
    }
}

impl From<Format> for InternalFormat {
    fn from(format: Format) -> Self {
        Self::Image(format)
    }
}

impl From<SampledFormat> for InternalFormat {
    fn from(format: SampledFormat) -> Self {
        Self::Sampled(format)
    }
}

impl FromStr for InternalFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if let Some(sampled) = SampledFormat::from_name(name) {
            return Ok(sampled.into());
        }
        name.parse().map(Self::Image).map_err(|_| {
            let images = Format::NAMED.iter().map(|(name, _)| name);
            let known = images.chain(SampledFormat::NAMED.iter().map(|(name, _)| name));
            invalid!("unknown format `{name}`{}", suggestion(name, known))
        })
    }
}

impl fmt::Display for InternalFormat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Image(format) => format.fmt(f),
            Self::Sampled(format) => format.fmt(f),
        }
    }
}

/// Reads the name of a format where only an image's will do.
pub fn image_format(name: &str) -> Result<Format> {
    match SampledFormat::from_name(name) {
        Some(sampled) => Err(invalid!("{}", sampled.why_not_an_image())),
        None => name.parse(),
    }
}
