//! Tells when a file is saved.
//!
//! It watches folders, because many editors save by renaming a new file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::model::{Result, invalid};

pub struct Watch {
    watcher: RecommendedWatcher,
    files: Arc<Mutex<BTreeSet<PathBuf>>>,
}

impl Watch {
    pub fn new(on_save: impl Fn() + Send + 'static) -> Result<Self> {
        let files = Arc::new(Mutex::new(BTreeSet::<PathBuf>::new()));
        let watched = files.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let Ok(event) = event else { return };
            let files = lock(&watched);
            let concerns = |changed: &PathBuf| files.iter().any(|file| file.starts_with(changed));
            if event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(concerns))
            {
                on_save();
            }
        });
        Ok(Self {
            watcher: watcher.map_err(|error| invalid!("cannot watch files: {error}"))?,
            files,
        })
    }

    /// Watches `paths` from now on, whether or not they exist yet.
    pub fn add(&mut self, paths: &[PathBuf]) -> Result<()> {
        // A link changes when it is replaced, and when what it leads to does.
        let targets = paths.iter().filter_map(|path| path.canonicalize().ok());
        let spellings = paths.iter().cloned().chain(targets);
        let (folders, files): (BTreeSet<_>, Vec<_>) =
            spellings.filter_map(|path| folder_and_file(&path)).unzip();
        lock(&self.files).extend(files);
        // Folders that are known are asked for again, as one may have been removed and made anew.
        folders.iter().try_for_each(|folder| {
            let watched = self.watcher.watch(folder, RecursiveMode::NonRecursive);
            watched.map_err(|error| invalid!("cannot watch {}: {error}", folder.display()))
        })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The nearest folder above `path` that exists, and `path` as that folder's events spell it.
fn folder_and_file(path: &Path) -> Option<(PathBuf, PathBuf)> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().skip(1).find_map(|ancestor| {
        let folder = ancestor.canonicalize().ok()?;
        let file = folder.join(path.strip_prefix(ancestor).ok()?);
        Some((folder, file))
    })
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    fn assert_noticed(watched: &Path, change: impl FnOnce()) {
        let (sender, saves) = mpsc::channel();
        let mut watch = Watch::new(move || _ = sender.send(())).unwrap();
        watch.add(&[watched.to_owned()]).unwrap();
        change();
        saves
            .recv_timeout(Duration::from_secs(60))
            .expect("the change was not noticed");
    }

    #[test]
    fn notices_writing_renaming_and_a_new_folder() {
        let folder = tempfile::tempdir().unwrap();
        let [file, draft, later] =
            ["a.comp", "a.comp~", "golden/a.png"].map(|name| folder.path().join(name));
        assert_noticed(&file, || fs::write(&file, "1").unwrap());
        fs::write(&draft, "2").unwrap();
        assert_noticed(&file, || fs::rename(&draft, &file).unwrap());
        assert_noticed(&later, || crate::files::write(&later, b"3").unwrap());
    }

    #[test]
    #[cfg(unix)]
    fn follows_a_link_into_another_folder() {
        let [here, there] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let (link, target) = (here.path().join("a.comp"), there.path().join("b.comp"));
        fs::write(&target, "1").unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();
        assert_noticed(&link, || fs::write(&target, "2").unwrap());
    }
}
