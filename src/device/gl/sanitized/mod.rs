//! The sanitized run of one dispatch. docs/sanitizer.md follows a shader through it.
//!
//! `sanitize` writes the instrumented shader and reads its results, but makes no GL call. This
//! module runs it: `setup` decides what to shadow, `passes` runs the shader once, and `diagnosis`
//! decides which passes are needed, with `barriers` and `races` for those two searches.
//! `rehearsals` has the reference executor spare the driver some of that.

mod barriers;
mod diagnosis;
mod obstacle;
mod passes;
mod races;
mod rehearsals;
mod sampling;
mod sanitizer;
mod setup;
mod variant;

pub use sanitizer::{Sanitized, Sanitizer};
