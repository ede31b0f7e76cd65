//! Finds goldens that several cases name.
//!
//! Under `--bless`, each would overwrite what the last wrote, and all would seem to pass. So the
//! first case by name owns the file, and the others only borrow it: they must match it.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::suite::Found;
use crate::{case, files};

#[derive(Default)]
pub struct SharedGoldens {
    /// By the name of a case: each golden that it borrows, with the name of the owner.
    borrowed: HashMap<String, Vec<(PathBuf, String)>>,
}

impl SharedGoldens {
    pub fn among(cases: &[Found]) -> Self {
        let mut shared = Self::default();
        let mut owners: HashMap<PathBuf, &String> = HashMap::new();
        let mut named = Vec::new();
        for Found {
            name,
            path,
            variant,
        } in cases
        {
            // A case that cannot be read blesses nothing, and says why when it runs.
            let Ok(case) = case::read(path, variant.as_deref()) else {
                continue;
            };
            named.extend(case.goldens().map(|(_, golden)| (name, golden.to_owned())));
            // No case may write what another holds to be the independent answer.
            owners.extend(
                case.references()
                    .map(|reference| (files::resolved(reference), name)),
            );
        }
        for (name, golden) in named {
            let owner = *owners.entry(files::resolved(&golden)).or_insert(name);
            if owner != name {
                let borrowed = shared.borrowed.entry(name.clone()).or_default();
                borrowed.push((golden, owner.clone()));
            }
        }
        shared
    }

    pub fn is_empty(&self) -> bool {
        self.borrowed.is_empty()
    }

    pub fn borrowed_by(&self, case: &Found) -> Vec<(PathBuf, String)> {
        self.borrowed.get(&case.name).cloned().unwrap_or_default()
    }
}
