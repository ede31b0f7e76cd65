//! Which cases use which goldens.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use walkdir::WalkDir;

use super::Exit;
use super::console::Console;
use super::session::find_cases;
use crate::model::{Case, Result};
use crate::suite::{Config, Found};
use crate::{case, files};

const ENDINGS: [&str; 3] = ["png", "exr", "npy"];

/// List the goldens that no case uses; deletes nothing
#[derive(Args)]
#[command(after_help = "Example:\n  glassay unused-goldens glsl --in golden")]
pub struct UnusedGoldens {
    /// Case files, or folders to search for them [default: glsl]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A folder of goldens [default: golden, and each folder that holds one of the cases' goldens]
    #[arg(long = "in", value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl UnusedGoldens {
    pub fn execute(self) -> Result<Exit> {
        let mut used = HashSet::new();
        let mut usual = BTreeSet::from([PathBuf::from("golden")]);
        for found in find_cases(&self.paths, &Config::find()?)? {
            // A case that cannot be read may use any golden, so nothing is listed then.
            let case = case::read(&found.path)?;
            let goldens = || case.goldens().map(|(_, path)| path);
            usual.extend(goldens().filter_map(Path::parent).map(Path::to_owned));
            used.extend(
                goldens()
                    .chain(case.data_files())
                    .filter_map(|path| fs::canonicalize(path).ok()),
            );
        }
        usual.retain(|folder| folder.is_dir());
        for folder in if self.folders.is_empty() {
            usual.into_iter().collect()
        } else {
            self.folders
        } {
            for entry in WalkDir::new(&folder).sort_by(|a, b| a.file_name().cmp(b.file_name())) {
                let path = entry
                    .map_err(|error| files::unreadable(&folder, error))?
                    .into_path();
                // Marking it as used lists it once, though folders may overlap.
                if ENDINGS.contains(&&*files::extension(&path))
                    && fs::canonicalize(&path).is_ok_and(|real| used.insert(real))
                {
                    Console::Stdout.say(path.display());
                }
            }
        }
        Ok(Exit::Success)
    }
}

/// By the name of a case: each of its goldens that an earlier case uses too, with that case's name.
pub fn borrowed(cases: &[Found]) -> HashMap<String, Vec<(PathBuf, String)>> {
    let (mut owners, mut borrowed) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for Found { name, path } in cases {
        // A case that cannot be read blesses nothing, and says why when it runs.
        for (_, golden) in case::read(path).iter().flat_map(Case::goldens) {
            let owner: &String = owners.entry(files::resolved(golden)).or_insert(name);
            if owner != name {
                borrowed
                    .entry(name.clone())
                    .or_default()
                    .push((golden.to_owned(), owner.clone()));
            }
        }
    }
    borrowed
}
