//! Finds case files, and gives each a name that no other has.
//!
//! A name is as short as it can be: the path below the folder that was searched. Cases that would
//! share one get their whole path, and then its ending too.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::protocol::Job;
use crate::model::words::joined;
use crate::model::{Result, invalid};
use crate::{case, files};

#[derive(Clone, Debug)]
pub struct Found {
    /// The path below the folder that was searched, without the file's ending.
    pub name: String,
    pub path: PathBuf,
    /// Which case of the file's sweep it is. The name then ends with this, in brackets.
    pub variant: Option<String>,
}

impl Found {
    pub fn job(&self) -> Job {
        Job::File(self.path.clone(), self.variant.clone())
    }

    /// One for each case of its sweep. A file that cannot be read stays one, and says why when it
    /// runs.
    fn swept(self) -> Vec<Self> {
        let labels = case::variants(&self.path).unwrap_or_default();
        if labels.is_empty() {
            return vec![self];
        }
        let variant = |label: String| Self {
            name: case::with_variant(&self.name, Some(&label)),
            path: self.path.clone(),
            variant: Some(label),
        };
        labels.into_iter().map(variant).collect()
    }

    /// The case's own folder below `root`.
    pub fn folder_in(&self, root: &Path) -> PathBuf {
        // These two would be escaped, which is hard to read.
        let name = match self.variant {
            Some(_) => self.name.replace('=', "-").replace(',', "_"),
            None => self.name.clone(),
        };
        name.split('/').fold(root.to_owned(), |folder, part| {
            folder.join(files::safe_name(part))
        })
    }
}

/// The cases that `paths` name or hold, each once, in order of name. Finding none is an error.
pub fn discover(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut seen = HashSet::new();
    let mut cases = Vec::new();
    for root in paths {
        for path in case_files(root)? {
            if seen.insert(identity(&path)) {
                let name = match path.strip_prefix(root) {
                    Ok(below) if below.file_name().is_some() => without_ending(below),
                    // The root is the case file itself.
                    _ => case::name(&path),
                };
                cases.push(Found {
                    name,
                    path,
                    variant: None,
                });
            }
        }
    }
    if cases.is_empty() {
        let searched = joined(paths.iter().map(|path| path.display()), ", ");
        return Err(invalid!(
            "no .case.toml or .shader_test file in {searched}; `glassay new SHADER` writes a case"
        ));
    }
    rename_clashes(&mut cases, without_ending);
    while rename_clashes(&mut cases, with_slashes) {}
    let mut cases: Vec<Found> = cases.into_iter().flat_map(Found::swept).collect();
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}

fn case_files(root: &Path) -> Result<Vec<PathBuf>> {
    let metadata = fs::metadata(root).map_err(|error| files::unreadable(root, error))?;
    if metadata.is_dir() {
        cases_below(root)
    } else if case::is_case(root) {
        Ok(vec![root.to_owned()])
    } else {
        Err(invalid!(
            "{} is not a .case.toml or .shader_test file; \
             `glassay run` runs a shader without a case",
            root.display()
        ))
    }
}

/// Follows links, and leaves out hidden files and folders.
fn cases_below(root: &Path) -> Result<Vec<PathBuf>> {
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(root)
        .follow_links(true)
        .sort_by(|a, b| a.file_name().cmp(b.file_name()));
    let mut paths = Vec::new();
    for entry in walk
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry))
    {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => paths.push(entry.into_path()),
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => match error.path() {
                // A link that leads nowhere matters only if it is a case, which then says so when
                // it runs.
                Some(link) if link.is_symlink() && !link.exists() => paths.push(link.to_owned()),
                _ => return Err(files::unreadable(root, error)),
            },
        }
    }
    paths.retain(|path| case::is_case(path));
    Ok(paths)
}

/// The same for every way to reach a file. A link to a case is another case, as its paths start
/// from elsewhere.
fn identity(path: &Path) -> PathBuf {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    fs::canonicalize(&folder)
        .unwrap_or(folder)
        .join(path.file_name().unwrap_or_default())
}

/// The same on every system, since names are stored in recordings.
fn with_slashes(path: &Path) -> String {
    let parts = path.components().filter_map(|part| match part {
        Component::CurDir => None,
        // After a drive, the separator that joins the parts stands for it.
        Component::RootDir if cfg!(windows) && path.is_absolute() => None,
        Component::RootDir => Some("".into()),
        _ => Some(part.as_os_str().to_string_lossy()),
    });
    joined(parts, "/")
}

fn without_ending(path: &Path) -> String {
    with_slashes(&path.with_file_name(case::name(path)))
}

/// Gives longer names to the cases that share one, and says whether any name changed.
fn rename_clashes(cases: &mut [Found], longer: fn(&Path) -> String) -> bool {
    let mut uses = HashMap::<String, usize>::new();
    for case in cases.iter() {
        *uses.entry(case.name.clone()).or_default() += 1;
    }
    let mut changed = false;
    for case in cases.iter_mut().filter(|case| uses[&case.name] > 1) {
        let name = longer(&case.path);
        changed |= name != case.name;
        case.name = name;
    }
    changed
}
