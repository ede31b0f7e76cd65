//! Reads and writes whole files. Every error names its file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use super::paths::resolved;
use super::replace;
use crate::model::{Error, Result, bounds, invalid};

/// How the small text file starts that a clone without Git LFS has in place of a large one.
const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// The largest resource, and room for its file's header.
pub const MOST_BYTES: u64 = bounds::RESOURCE_BYTES + (1 << 20);

pub fn unreadable(path: &Path, error: impl std::fmt::Display) -> Error {
    invalid!("cannot read {}: {error}", path.display())
}

pub fn unwritable(path: &Path, error: impl std::fmt::Display) -> Error {
    invalid!("cannot write {}: {error}", path.display())
}

/// Whether the file only stands in for one that Git LFS has not fetched.
pub fn is_lfs_pointer(path: &Path) -> bool {
    let mut start = [0; LFS_POINTER.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == LFS_POINTER
}

fn read_up_to(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let shown = path.display();
    let too_large = || match limit {
        bounds::RESOURCE_BYTES.. => invalid!(
            "{shown} is larger than the limit of {} GiB for one resource",
            limit >> 30
        ),
        _ => invalid!("{shown} is larger than the limit of {} MiB", limit >> 20),
    };
    let file = File::open(path).map_err(|error| unreadable(path, error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > limit {
        return Err(too_large());
    }
    // A pipe or a device does not tell its size, so the reading is bounded too.
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(size as usize)
        .map_err(|_| unreadable(path, "it does not fit in memory"))?;
    let read = file.take(limit + 1).read_to_end(&mut bytes);
    read.map_err(|error| unreadable(path, error))?;
    if bytes.starts_with(LFS_POINTER) {
        return Err(invalid!(
            "{shown} is a Git LFS pointer, not the file itself; run `git lfs pull`"
        ));
    }
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

/// A file that holds a resource's contents.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, MOST_BYTES)
}

/// A file that holds a resource's bytes, and no header.
pub fn read_raw(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, bounds::RESOURCE_BYTES)
}

/// UTF-8 text of at most `limit` bytes, without its byte-order mark.
pub fn read_text(path: &Path, limit: usize) -> Result<String> {
    let bytes = read_up_to(path, limit as u64)?;
    let refusal = |at: usize| {
        let line = 1 + bytes[..at].iter().filter(|&&byte| byte == b'\n').count();
        invalid!(
            "{}:{line}: this is not UTF-8 text; save the file with the UTF-8 encoding",
            path.display()
        )
    };
    let text = str::from_utf8(&bytes).map_err(|error| refusal(error.valid_up_to()))?;
    // UTF-16 with no byte-order mark is valid UTF-8, with a zero after each letter.
    match text.find('\0') {
        Some(at) => Err(refusal(at)),
        None => Ok(text.trim_start_matches('\u{feff}').to_owned()),
    }
}

/// Replaces the file whole or not at all, and makes its folder.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    try_write(path, bytes).map_err(|error| unwritable(path, error))
}

/// Fails unless files could be made in the folder, which need not exist yet. It leaves nothing.
#[cfg(feature = "cli")]
pub fn check_writable(folder: &Path) -> Result<()> {
    let whole = resolved(folder);
    let nearest = whole
        .ancestors()
        .find(|above| above.exists())
        .unwrap_or(&whole);
    if !nearest.is_dir() {
        return Err(unwritable(
            folder,
            format_args!("{} is not a folder", nearest.display()),
        ));
    }
    tempfile::tempfile_in(nearest)
        .map(drop)
        .map_err(|error| unwritable(folder, error.kind()))
}

fn try_write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device such as /dev/stdout is written to, not replaced.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    if let Some(file) = path.ancestors().skip(1).find(|above| above.is_file()) {
        return Err(io::Error::other(format!(
            "{} is not a folder",
            file.display()
        )));
    }
    // A link is followed, so that it stays a link.
    replace::replace(&resolved(path), bytes)
}
