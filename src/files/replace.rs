//! Replaces a file whole or not at all, and leaves nothing behind if the process is killed.
//!
//! On Linux the new contents go into a file with no name, which gets one only once it is complete.
//! Elsewhere, and on file systems that lack such files, they go into a hidden file. Its writer
//! holds a lock on it, so a later run can tell that it was abandoned, and removes it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::{Builder, NamedTempFile};

const PREFIX: &str = ".glassay-";
const SUFFIX: &str = ".partial";
/// After so many seconds, even an empty file is taken to have had its lock.
const SECONDS_TO_LOCK: u64 = 60;

/// `target` is an absolute path, and no link.
pub fn replace(target: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = target.parent().unwrap_or(target);
    fs::create_dir_all(folder)?;
    remove_abandoned(folder);
    write_and_name(folder, target, bytes)?;
    // This makes the name last through a power cut, where the system lets a folder be opened.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

fn write_and_name(folder: &Path, target: &Path, bytes: &[u8]) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if let Some(mut file) = unnamed::create(folder) {
        fill(&mut file, target, bytes)?;
        // Only a file that is not there yet can be given its name at once.
        if unnamed::link(&file, target).is_ok() {
            return Ok(());
        }
        if let Ok(hidden) = names().make_in(folder, |path| unnamed::link(&file, path)) {
            hidden.persist(target)?;
            return Ok(());
        }
    }
    let mut hidden = create_hidden(folder)?;
    fill(hidden.as_file_mut(), target, bytes)?;
    hidden.persist(target)?;
    Ok(())
}

fn names() -> Builder<'static, 'static> {
    let mut names = Builder::new();
    names.prefix(PREFIX).suffix(SUFFIX);
    names
}

/// It has the permissions of any new file, and is removed when it is dropped.
fn create_hidden(folder: &Path) -> io::Result<NamedTempFile> {
    names().make_in(folder, |path| File::create_new(path))
}

/// The file takes on the permissions and the owner of the one that it is to replace.
fn fill(file: &mut File, target: &Path, bytes: &[u8]) -> io::Result<()> {
    // Where there are no locks, nothing is removed as abandoned either.
    let _ = file.try_lock();
    file.write_all(bytes)?;
    #[cfg(unix)]
    if let Ok(old) = fs::metadata(target) {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and some file systems have no permissions.
        let _ = fchown(&*file, Some(old.uid()), Some(old.gid()));
        let _ = file.set_permissions(old.permissions());
    }
    #[cfg(not(unix))]
    let _ = target;
    file.sync_all()
}

/// Removes the hidden files of writers that were killed. A process looks into each folder once.
pub fn remove_abandoned(folder: &Path) {
    static SEEN: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !SEEN
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(folder.to_owned())
    {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let is_own = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
        if name.to_str().is_some_and(is_own) && is_abandoned(&entry) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A writer locks its file before it writes to it, so only a new and empty one is in doubt.
fn is_abandoned(entry: &fs::DirEntry) -> bool {
    let Ok(metadata) = entry.metadata() else {
        return false;
    };
    let age = metadata
        .modified()
        .ok()
        .and_then(|time| time.elapsed().ok());
    let was_locked = metadata.len() > 0 || age.is_some_and(|age| age.as_secs() > SECONDS_TO_LOCK);
    metadata.is_file()
        && was_locked
        && File::open(entry.path()).is_ok_and(|file| file.try_lock_shared().is_ok())
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        open(folder, flags, Mode::from_raw_mode(0o666))
            .ok()
            .map(File::from)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let source = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(linkat(CWD, source, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_file_of_a_writer_that_is_gone_is_removed() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, target) = (folder.path(), folder.path().join("a.png"));
        let [mut live, mut killed] = [(); 2].map(|()| create_hidden(folder).unwrap());
        for hidden in [&mut live, &mut killed] {
            fill(hidden.as_file_mut(), &target, b"half").unwrap();
        }
        let (file, killed) = killed.keep().unwrap();
        // A process that another test is starting may share the file for a moment.
        file.unlock().unwrap();
        let users = folder.join(".a.png.backup");
        fs::write(&users, b"mine").unwrap();

        for contents in ["new", "newer"] {
            replace(&target, contents.as_bytes()).unwrap();
            assert_eq!(fs::read_to_string(&target).unwrap(), contents);
        }
        assert!(live.path().exists() && users.exists() && !killed.exists());
        assert_eq!(fs::read_dir(folder).unwrap().count(), 3);
    }
}
