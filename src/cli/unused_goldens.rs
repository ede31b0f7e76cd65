//! `glassay unused-goldens`: the pictures and arrays that no case names.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use walkdir::WalkDir;

use super::console::Console;
use super::exit::Exit;
use super::flags::find_cases;
use crate::model::Result;
use crate::suite::Config;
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
            let case = case::read(&found.path, found.variant.as_deref())?;
            let goldens = || case.goldens().map(|(_, path)| path);
            usual.extend(goldens().filter_map(Path::parent).map(Path::to_owned));
            used.extend(
                goldens()
                    .chain(case.data_files())
                    .filter_map(|path| fs::canonicalize(path).ok()),
            );
        }
        let mut folders = self.folders;
        if folders.is_empty() {
            folders.extend(usual.into_iter().filter(|folder| folder.is_dir()));
        }
        for folder in folders {
            list_unused(&folder, &mut used)?;
        }
        Ok(Exit::Success)
    }
}

/// Each file that is listed is added to `used`, so that it is listed once where folders overlap.
fn list_unused(folder: &Path, used: &mut HashSet<PathBuf>) -> Result<()> {
    for entry in WalkDir::new(folder).sort_by(|a, b| a.file_name().cmp(b.file_name())) {
        let entry = entry.map_err(|error| files::unreadable(folder, error))?;
        let path = entry.path();
        let could_be_golden = ENDINGS.contains(&&*files::extension(path));
        if could_be_golden && fs::canonicalize(path).is_ok_and(|real| used.insert(real)) {
            Console::Stdout.say(path.display());
        }
    }
    Ok(())
}
