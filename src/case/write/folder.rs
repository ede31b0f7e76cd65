//! The files beside a case file that is being written.
//!
//! Each function here puts one file in place, and returns the quoted path by which the case file
//! names it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::case::names::free_name;
use crate::case::toml_text::quoted;
use crate::files;
use crate::model::words::joined;
use crate::model::{Result, Source};

/// The folder for data, below that of the case file.
const INPUTS: &str = "inputs";

pub struct Folder {
    root: PathBuf,
}

impl Folder {
    pub fn of(case_file: &Path) -> Self {
        let parent = Path::new(".").join(case_file.parent().unwrap_or(case_file));
        Self { root: parent }
    }

    /// Writes a source that is held as text. One that is a file is only named.
    pub fn shader(&mut self, source: &Source) -> Result<String> {
        match source {
            Source::File(path) => Ok(self.in_place(path)),
            Source::Text { name, text, .. } => self.add("", name, "comp", text.as_bytes()),
        }
    }

    /// Names a file or a folder where it lies.
    pub fn in_place(&self, path: &Path) -> String {
        self.inside(path)
            .unwrap_or_else(|| quoted(files::resolved(path).display()))
    }

    /// Copies an input or a golden into the folder, unless it is there already.
    pub fn copy(&mut self, path: &Path) -> Result<String> {
        if let Some(relative) = self.inside(path) {
            return Ok(relative);
        }
        let extension = files::safe_name(&files::extension(path));
        if path.exists() {
            return self.add(INPUTS, path, &extension, &files::read(path)?);
        }
        // A golden that is missing stays so, and must not take on the name of another file.
        let inputs = self.root.join(INPUTS);
        let name = free_name(path, &extension, |name| inputs.join(name).exists());
        Ok(quoted(format!("{INPUTS}/{}", name.display())))
    }

    /// Writes data that is held in memory, to a file that is named after `resource`.
    pub fn data(&mut self, resource: &str, extension: &str, bytes: &[u8]) -> Result<String> {
        // Without this, a resource called `a/b` would be taken for a path.
        let stem = resource.replace(['/', '\\'], "-");
        let wanted = PathBuf::from(format!("{stem}.{extension}"));
        self.add(INPUTS, &wanted, extension, bytes)
    }

    /// A file that already holds these very bytes is shared, and any other is left alone.
    fn add(&self, below: &str, wanted: &Path, extension: &str, bytes: &[u8]) -> Result<String> {
        let folder = self.root.join(below);
        let is_taken = |name: &Path| {
            let path = folder.join(name);
            path.symlink_metadata().is_ok() && !fs::read(&path).is_ok_and(|held| held == bytes)
        };
        let name = free_name(wanted, extension, is_taken);
        if !folder.join(&name).exists() {
            files::write(&folder.join(&name), bytes)?;
        }
        Ok(with_slashes(&Path::new(below).join(name)))
    }

    fn inside(&self, path: &Path) -> Option<String> {
        let path = files::resolved(path);
        let relative = path.strip_prefix(files::resolved(&self.root)).ok()?;
        Some(with_slashes(relative))
    }
}

/// Forward slashes work on every system that the case may be moved to.
fn with_slashes(relative: &Path) -> String {
    quoted(joined(relative.iter().map(|part| part.display()), "/"))
}
