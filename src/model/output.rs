//! The contents of resources after a run, for recordings and the preview.

use serde::{Deserialize, Serialize};

use super::{Bytes, Layout, Origin, Pixels, Place, Tolerance, Value, Written};

/// What was read back from a resource.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Contents {
    Image(Pixels),
    Buffer { layout: Layout, bytes: Bytes },
}

/// One level of an image, or a buffer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    pub name: String,
    pub level: u32,
    pub contents: Contents,
    /// Whether any step changed it.
    pub changed: bool,
    /// How the case's own expectation compares it, with the next two fields.
    pub tolerance: Option<Tolerance>,
    pub max_pixels: u64,
    pub any_order: bool,
    pub origin: Origin,
}

/// Who last stored to each texel of an image, through all its levels.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TracedImage {
    pub name: String,
    /// [`Self::WORDS`] a texel: flags, a [`Store`]'s index plus one, the invocation, the value.
    #[serde(with = "super::bytes::word_list")]
    pub texels: Vec<u32>,
    pub stores: Vec<Store>,
    /// Which texels anything has written, or `None` if all have been.
    pub written: Option<Written>,
}

impl TracedImage {
    /// Words of `texels` for each texel.
    pub const WORDS: usize = 7;
    /// The word of a texel that names its store.
    pub(crate) const STORE: usize = 1;
    /// A flag: the stored value lay outside the format's range.
    pub const CLAMPED: u32 = 1;
    /// A flag: the stored value held a NaN.
    pub const NAN: u32 = 2;
    /// A flag: invocations raced on the texel.
    pub const RACED: u32 = 4;
}

/// One `imageStore` in one dispatch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Store {
    pub place: Place,
    pub scalar: super::Scalar,
    pub local_size: [u32; 3],
    /// The invocations of the whole dispatch along each axis.
    pub threads: [u32; 3],
}

/// What the preview shows beyond the outputs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trace {
    pub images: Vec<TracedImage>,
    /// Each image's golden, by name and level, at the size of the whole level.
    pub goldens: Vec<(String, u32, Pixels)>,
    /// Each active uniform's name, layout and first value.
    pub uniforms: Vec<(String, Layout, Value)>,
    /// How many steps the whole case has, with repeats multiplied out and expectations left out.
    pub steps: u64,
}
