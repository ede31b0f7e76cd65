//! Names of files: joining them, comparing them, and making them from a user's words.

use std::fs;
use std::path::{Component, Path, PathBuf};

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

/// `relative` as seen from the folder of `file`, without needless `..`.
pub fn beside(file: &Path, relative: impl AsRef<Path>) -> PathBuf {
    let joined = file.parent().unwrap_or(Path::new("")).join(relative);
    let mut path = PathBuf::new();
    for part in joined.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if ends_in_real_folder(&path) => drop(path.pop()),
            part => path.push(part),
        }
    }
    path
}

/// The reverse of [`beside`]: how a file in the place of `file` names `path`. It has forward
/// slashes, which work on every system, unless it is on another drive.
#[cfg(feature = "cli")]
pub fn relative_to(file: &Path, path: &Path) -> String {
    let folder_of = |path: &Path| resolved(&Path::new(".").join(path.parent().unwrap_or(path)));
    // A file that is a link keeps its own name.
    let to = path
        .file_name()
        .map_or_else(|| resolved(path), |name| folder_of(path).join(name));
    let from = folder_of(file);
    let shared = from
        .components()
        .zip(to.components())
        .take_while(|(a, b)| a == b)
        .count();
    if shared == 0 {
        return to.display().to_string();
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(to.components().skip(shared));
    let parts: Vec<_> = parts
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    if parts.is_empty() {
        ".".into()
    } else {
        parts.join("/")
    }
}

/// Only then does `..` undo the last part. After a link it leads somewhere else.
fn ends_in_real_folder(path: &Path) -> bool {
    path.file_name().is_some() && fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}

/// A name as one path component. Different names stay different, and none leaves its folder.
pub fn safe_name(name: &str) -> String {
    if name.is_empty() {
        return "%".into();
    }
    let mut safe = String::new();
    for (at, letter) in name.char_indices() {
        let is_plain =
            letter.is_alphanumeric() || "-_ []".contains(letter) || (letter == '.' && at > 0);
        if is_plain && !(cfg!(windows) && misleads_windows(name, at)) {
            safe.push(letter);
        } else {
            safe.extend(
                letter
                    .to_string()
                    .bytes()
                    .map(|byte| format!("%{byte:02X}")),
            );
        }
    }
    safe
}

/// Whether the letter at `at` starts the name of a device, or is a last one that Windows drops.
fn misleads_windows(name: &str, at: usize) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    let is_device = matches!(
        stem.trim_end().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    (at == 0 && is_device) || matches!(&name[at..], "." | " ")
}

/// The file's ending, in lower case.
pub fn extension(path: &Path) -> String {
    let ending = path.extension().unwrap_or_default();
    ending.to_string_lossy().to_lowercase()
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
