//! What a session has done with each golden, so that one result never takes another's file.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::files;
use crate::model::{Expect, Result, failed};

/// A golden, and the resource, level and layer that are held to it.
type Comparison = (PathBuf, String, u32, Option<u32>);

#[derive(Default)]
pub struct Goldens {
    /// To write, if the case ends with no error: each by its resolved path, with the user's.
    pub blessed: BTreeMap<PathBuf, (PathBuf, Vec<u8>)>,
    /// Files that hold a result of this session.
    settled: HashSet<PathBuf>,
    /// How the names of each comparison's pictures start.
    stems: Vec<(Comparison, String)>,
}

impl Goldens {
    /// Notes that a result matches the file, or is to replace it with `blessed`.
    pub fn settle(&mut self, path: &Path, blessed: Option<Vec<u8>>) -> Result<()> {
        let file = files::resolved(path);
        match (self.blessed.get(&file), blessed) {
            (Some((_, planned)), Some(bytes)) if *planned == bytes => {}
            (None, None) => _ = self.settled.insert(file),
            (None, Some(bytes)) if !self.settled.contains(&file) => {
                _ = self.blessed.insert(file, (path.to_owned(), bytes))
            }
            _ => {
                return Err(failed!(
                    "two results that differ have the golden {}; give each its own",
                    path.display()
                ));
            }
        }
        Ok(())
    }

    /// Writes what was blessed, and gives the paths.
    pub fn write(&mut self) -> Result<Vec<PathBuf>> {
        let write = |(path, bytes): (PathBuf, Vec<u8>)| {
            files::write(&path, &bytes)?;
            self.settled.insert(files::resolved(&path));
            Ok(path)
        };
        std::mem::take(&mut self.blessed)
            .into_values()
            .map(write)
            .collect()
    }

    pub fn evidence_stem(&mut self, path: &Path, expect: &Expect) -> String {
        let key = (
            path.to_owned(),
            expect.resource.clone(),
            expect.level,
            expect.layer,
        );
        if let Some((_, stem)) = self.stems.iter().find(|(known, _)| *known == key) {
            return stem.clone();
        }
        let mut stem = files::safe_name(&path.file_stem().unwrap_or_default().to_string_lossy());
        if self.stems.iter().any(|(_, taken)| *taken == stem) {
            stem += &format!("~{}", self.stems.len() + 1);
        }
        self.stems.push((key, stem.clone()));
        stem
    }
}
