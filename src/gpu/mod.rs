//! Every GL call and all `unsafe` code, behind types that own their objects.
//!
//! GL calls are unsafe for two reasons: they need a current context, and some take pointers.
//! [`Context::gl`] sees to the first. Comments at the calls explain the second.
#![allow(unsafe_code)]

mod buffer;
mod context;
mod display;
mod enums;
mod extra;
mod faults;
#[cfg(feature = "window")]
mod hidden_window;
mod program;
mod query;
mod reflect;
mod staging;
mod texture;
mod uniforms;
#[cfg(feature = "preview")]
mod window;

pub use buffer::Buffer;
pub use context::Context;
pub use display::device_count;
pub use faults::die_of_faults;
pub use program::{Launch, Program};
pub use query::Timer;
pub use texture::Texture;
#[cfg(feature = "preview")]
pub use window::show_window;
