//! The user's files: text, pictures and arrays, read with clear refusals and written atomically.

mod disk;
mod exr;
pub mod npy;
pub mod npy_image;
mod paths;
pub mod picture;
pub mod png_digest;
mod replace;

pub use disk::{is_lfs_pointer, read, read_text, unreadable, write};
pub use paths::{beside, extension, find_same, resolved, safe_name};
#[cfg(feature = "cli")]
pub use {
    disk::{MOST_BYTES, check_writable, unwritable},
    paths::relative_to,
    replace::remove_abandoned,
};
