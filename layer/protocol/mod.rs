//! What the layer and glassay say to each other. Both are compiled with these files.
//!
//! The layer appends [`Message`]s to a spool: a file that it has mapped, so that nothing is lost
//! if the program crashes. When the spool is full, or the layer pauses the program, it connects to
//! glassay's socket and sends a [`Greeting`]. glassay then empties the spool. If the greeting holds
//! a pause, glassay sends [`Request`]s until it lets the program resume.
//!
//! No connection stays open, since a program may close descriptors that it does not know.

mod calls;
mod messages;
pub mod wire;

pub use calls::*;
pub use messages::*;

/// The name of glassay's socket, in the folder that holds the layer.
pub const SOCKET: &str = "socket";

/// Beside each copy of the layer, a file with this ending names the vendor that the copy wraps.
pub const VENDOR_ENDING: &str = "vendor";

/// A spool starts with the number of bytes that follow, as a little-endian `u64`.
pub const SPOOL_HEADER: usize = 8;
pub const SPOOL_BYTES: usize = 256 << 10;
