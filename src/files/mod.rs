//! The user's files: text, pictures and arrays, read with clear refusals and written atomically.

mod disk;
mod exr;
pub mod npy;
pub mod npy_image;
mod paths;
pub mod picture;
mod replace;

pub use disk::{is_lfs_pointer, read_text, unreadable, write};
pub use paths::{beside, extension, find_same, resolved, safe_name};
#[cfg(feature = "cli")]
pub use {
    disk::{MOST_BYTES, check_writable, read, unwritable},
    paths::relative_to,
    replace::remove_abandoned,
};
