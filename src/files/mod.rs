//! The user's files: text, pictures and arrays, read with clear refusals and written atomically.

pub mod npy;
pub mod picture;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::model::{Error, Result, bounds, invalid};

pub const LFS_POINTER: &str = "is a Git LFS pointer, not the file itself; run `git lfs pull`";

pub fn unreadable(path: &Path, error: impl std::fmt::Display) -> Error {
    invalid!("cannot read {}: {error}", path.display())
}

pub fn unwritable(path: &Path, error: impl std::fmt::Display) -> Error {
    invalid!("cannot write {}: {error}", path.display())
}

fn read_up_to(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let too_large = || {
        invalid!(
            "{} is larger than the limit of {} MiB",
            path.display(),
            limit >> 20
        )
    };
    let file = File::open(path).map_err(|error| unreadable(path, error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(path, error))?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(invalid!("{} {LFS_POINTER}", path.display()));
    }
    if bytes.len() as u64 > limit {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, bounds::RESOURCE_BYTES + (1 << 20))
}

/// UTF-8 text, without its byte-order mark.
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
    match text.find('\0') {
        Some(at) => Err(refusal(at)),
        None => Ok(text.trim_start_matches('\u{feff}').to_owned()),
    }
}

/// The same for every way to name one file, which need not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .unwrap_or_else(|_| path.to_owned())
}

/// The one of `paths` that names the same file as `path`.
pub fn find_same<'a>(
    path: &Path,
    paths: impl IntoIterator<Item = &'a PathBuf>,
) -> Option<&'a PathBuf> {
    let wanted = resolved(path);
    paths.into_iter().find(|other| resolved(other) == wanted)
}

/// Replaces the file whole or not at all, and makes its folder.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || -> io::Result<()> {
        // A link is followed, and a device such as /dev/stdout is written to, not replaced.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return fs::write(path, bytes);
        }
        if let Some(file) = path.ancestors().skip(1).find(|above| above.is_file()) {
            return Err(io::Error::other(format!(
                "{} is not a folder",
                file.display()
            )));
        }
        let target = resolved(path);
        fs::create_dir_all(target.parent().unwrap_or(&target))?;
        let mut file = AtomicWriteFile::open(&target)?;
        file.write_all(bytes)?;
        file.commit()
    };
    attempt().map_err(|error| unwritable(path, error))
}

/// `relative` as seen from the folder of `file`, without needless `..`.
pub fn beside(file: &Path, relative: impl AsRef<Path>) -> PathBuf {
    let mut path = PathBuf::new();
    for part in file
        .parent()
        .unwrap_or(Path::new(""))
        .join(relative)
        .components()
    {
        // `..` after a link leads somewhere else than the link's own folder.
        let is_real_folder = || {
            path.file_name().is_some()
                && fs::symlink_metadata(&path).is_ok_and(|found| found.is_dir())
        };
        match part {
            Component::CurDir => {}
            Component::ParentDir if is_real_folder() => drop(path.pop()),
            part => path.push(part),
        }
    }
    path
}

/// A name as one path component. Different names stay different, and none leaves its folder.
pub fn safe_name(name: &str) -> String {
    let escape = |(at, c): (usize, char)| match c {
        '.' if at > 0 => c.to_string(),
        '-' | '_' | ' ' | '[' | ']' => c.to_string(),
        _ if c.is_alphanumeric() => c.to_string(),
        _ => c
            .to_string()
            .bytes()
            .map(|byte| format!("%{byte:02X}"))
            .collect(),
    };
    if name.is_empty() {
        "%".into()
    } else {
        name.char_indices().map(escape).collect()
    }
}

/// The file's ending, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_cannot_leave_their_folder() {
        assert_eq!(
            ["../up", "/etc/x", "..", "a\\b", "", "图.a"].map(safe_name),
            ["%2E.%2Fup", "%2Fetc%2Fx", "%2E.", "a%5Cb", "%", "图.a"]
        );
    }
}
