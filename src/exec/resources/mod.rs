//! A session's images and buffers.
//!
//! A resource starts as what the case says of it, which may be as little as a size. It gathers
//! `hints` from the shaders that bind it, and is made on the device when it is first needed.

mod hints;
mod made;
mod making;
mod spec;
mod table;

pub use made::LastWriter;
pub use table::Resources;
