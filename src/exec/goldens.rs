//! What a session has done with each golden, so that one result never takes another's file.
//!
//! A blessed golden is held back until the case is known to have no error.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::files;
use crate::model::{Expect, Result, failed};

/// A golden, and the part of a resource that is held to it.
#[derive(PartialEq)]
struct Comparison {
    golden: PathBuf,
    resource: String,
    level: u32,
    layer: Option<u32>,
}

struct Blessed {
    /// As the user wrote it.
    path: PathBuf,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Goldens {
    /// Still to be written, by resolved path.
    blessed: BTreeMap<PathBuf, Blessed>,
    /// Resolved paths of the files that hold a result of this session.
    settled: HashSet<PathBuf>,
    /// How the names of each comparison's pictures start.
    stems: Vec<(Comparison, String)>,
}

impl Goldens {
    /// Notes that a result matches the file, or is to replace it with `blessed`.
    pub fn settle(&mut self, path: &Path, blessed: Option<Vec<u8>>) -> Result<()> {
        let file = files::resolved(path);
        match (self.blessed.get(&file), blessed) {
            (Some(earlier), Some(bytes)) if earlier.bytes == bytes => {}
            (None, None) => {
                self.settled.insert(file);
            }
            (None, Some(bytes)) if !self.settled.contains(&file) => {
                self.blessed.insert(
                    file,
                    Blessed {
                        path: path.to_owned(),
                        bytes,
                    },
                );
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

    /// Forgets what was blessed, and tells whether there was anything.
    pub fn discard_blessed(&mut self) -> bool {
        !std::mem::take(&mut self.blessed).is_empty()
    }

    /// Writes what was blessed, and gives the paths.
    pub fn write(&mut self) -> Result<Vec<PathBuf>> {
        let mut written = Vec::new();
        for Blessed { path, bytes } in std::mem::take(&mut self.blessed).into_values() {
            files::write(&path, &bytes)?;
            self.settled.insert(files::resolved(&path));
            written.push(path);
        }
        Ok(written)
    }

    /// How the names of a failed comparison's pictures start. No two comparisons share one.
    pub fn evidence_stem(&mut self, golden: &Path, expect: &Expect) -> String {
        let comparison = Comparison {
            golden: golden.to_owned(),
            resource: expect.resource.clone(),
            level: expect.level,
            layer: expect.layer,
        };
        if let Some((_, stem)) = self.stems.iter().find(|(known, _)| *known == comparison) {
            return stem.clone();
        }
        let mut stem = files::safe_name(&golden.file_stem().unwrap_or_default().to_string_lossy());
        if self.stems.iter().any(|(_, taken)| *taken == stem) {
            stem += &format!("~{}", self.stems.len() + 1);
        }
        self.stems.push((comparison, stem.clone()));
        stem
    }
}
