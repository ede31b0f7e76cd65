//! Where cases come from: case files, piglit's tests, and a bare shader. Nothing here touches GL.

mod bare;
mod file;
mod piglit;
#[cfg(feature = "cli")]
pub mod spelling;
#[cfg(feature = "cli")]
mod template;

use std::path::Path;

pub use bare::Bare;
#[cfg(feature = "cli")]
pub use {file::parse_value, template::template};

use crate::files;
use crate::model::{Case, Result, bounds, invalid};

const CASE_ENDING: &str = ".case.toml";
const PIGLIT_ENDING: &str = ".shader_test";

fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The file's name without `ending`, if it has that in any case.
fn stem(path: &Path, ending: &str) -> Option<String> {
    let name = file_name(path);
    name.to_ascii_lowercase()
        .strip_suffix(ending)
        .map(|stem| name[..stem.len()].to_owned())
}

pub fn is_case(path: &Path) -> bool {
    [CASE_ENDING, PIGLIT_ENDING]
        .iter()
        .any(|ending| stem(path, ending).is_some())
}

/// The file's name without the ending that makes it a case.
pub fn name(path: &Path) -> String {
    stem(path, CASE_ENDING)
        .or_else(|| stem(path, PIGLIT_ENDING))
        .unwrap_or_else(|| file_name(path))
}

pub fn read(path: &Path) -> Result<Case> {
    if !is_case(path) {
        return Err(invalid!(
            "{} is not a case: its name must end in {CASE_ENDING} or {PIGLIT_ENDING}",
            path.display()
        ));
    }
    let text = files::read_text(path, bounds::CASE_BYTES)?;
    if stem(path, PIGLIT_ENDING).is_some() {
        piglit::parse(path, &text)
    } else {
        file::parse(path, &text)
    }
}
