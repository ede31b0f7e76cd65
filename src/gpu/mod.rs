//! Every GL call and all `unsafe` code, behind types that own their objects.
//!
//! A GL call is unsafe for two reasons:
//!
//! - It goes to whichever context is current on the thread. The functions can be reached only
//!   through a [`current::Current`], which proves that their own context is. An object keeps its
//!   context alive, and a call that takes two objects asserts that they share one.
//! - Some calls take pointers. Each such call says why GL stays within the memory behind them.
//!
//! Any other wrong argument is a GL error, not undefined behaviour. Most methods do not return it:
//! [`Context::check`] does, for all the calls since the last check.
//!
//! What a shader does with memory is beyond this module. A robust context contains it where the
//! driver offers one, and the sanitizer withholds a run that it has seen go out of bounds.
#![allow(unsafe_code)]
#![warn(clippy::undocumented_unsafe_blocks)]

mod buffer;
mod context;
mod current;
mod describe;
mod display;
mod egl;
pub mod enums;
mod es_names;
mod es_readback;
mod es_uploads;
mod extra;
mod faults;
#[cfg(all(feature = "window", not(target_vendor = "apple")))]
mod hidden_window;
mod native;
mod program;
mod program_queries;
mod reflect;
#[cfg(windows)]
pub mod reply_pipe;
pub mod sampled_formats;
mod sampler_state;
mod staging;
#[cfg(test)]
mod tests;
mod texture;
mod timer;
mod uniforms;
#[cfg(feature = "preview")]
mod window;

pub use buffer::Buffer;
pub use context::Context;
pub use display::device_count;
pub use faults::{die, die_of_faults};
pub use program::{Launch, Program};
#[cfg(capture)]
pub use reflect::{ProgramResources, reflect};
pub use texture::Texture;
pub use timer::Timer;
#[cfg(feature = "preview")]
pub use window::show_window;
