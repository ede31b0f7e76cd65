//! Whether texels and bytes are the expected ones, and how they differ. Nothing here touches GL.
//!
//! [`image`] and [`buffer`] judge one expectation. Whatever it gives (a colour, values or a golden)
//! is first put into the resource's own stored form. One comparison then serves them all: `texels`
//! for images, and `wanted` for buffers. [`outputs`] uses the same two to compare one run with
//! another. `properties` judges what is no comparison, such as a range or a sum.

mod ahead;
mod assertions;
mod buffer;
mod buffer_golden;
mod colour;
mod counterpart;
mod disagreement;
mod image;
mod image_golden;
mod judge;
mod likeness;
mod matching;
pub mod mismatch;
mod mistake;
mod numbers;
mod poison;
mod properties;
mod resemblance;
mod saving;
mod scalars;
mod sieve;
mod texels;
mod unordered;
mod wanted;
mod wrong;

pub use ahead::ReadAhead;
pub use buffer::{buffer, buffer_scalars, compared_part};
pub use counterpart::Counterpart;
pub use disagreement::disagreement;
pub use image::{image, image_region};
pub use judge::{Judge, Verdict};
pub use likeness::{Likeness, distance, outputs};
#[cfg(feature = "preview")]
pub use saving::difference;
#[cfg(capture)]
pub use saving::save_buffer;
#[cfg(feature = "cli")]
pub use saving::{difference_colour, save};
pub use texels::Pair;
pub use wrong::{first_wrong_scalar, first_wrong_texel};

#[cfg(feature = "cli")]
pub use {scalars::accepts as scalar_accepts, texels::Comparison};
