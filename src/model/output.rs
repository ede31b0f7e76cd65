//! The contents of resources after a run, for recordings and the preview.

use serde::{Deserialize, Serialize};

use super::{Bytes, Layout, Origin, Pixels, Place, Tolerance, Value, Written};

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
    /// How the case's own expectation compares it.
    pub tolerance: Option<Tolerance>,
    pub max_pixels: u64,
    pub any_order: bool,
    pub origin: Origin,
}

/// Who last stored to each texel of an image, through all its levels.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TracedImage {
    pub name: String,
    /// [`Self::WORDS`] a texel: flags, the index of a [`Store`] plus one, the invocation, the value.
    #[serde(with = "words")]
    pub texels: Vec<u32>,
    pub stores: Vec<Store>,
    pub written: Option<Written>,
}

impl TracedImage {
    pub const WORDS: usize = 7;
    pub const CLAMPED: u32 = 1;
    pub const NAN: u32 = 2;
    pub const RACED: u32 = 4;
}

/// One `imageStore` in one dispatch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Store {
    pub place: Place,
    pub scalar: super::Scalar,
    pub local_size: [u32; 3],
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

/// Serialises words as one run of bytes, which is far quicker than a list of numbers.
pub(super) mod words {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(words: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(words))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
        serde_bytes::ByteBuf::deserialize(deserializer)
            .map(|bytes| bytemuck::pod_collect_to_vec(&bytes))
    }
}
