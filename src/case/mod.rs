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
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn is_case(path: &Path) -> bool {
    [CASE_ENDING, PIGLIT_ENDING].iter().any(|ending| file_name(path).ends_with(ending))
}

/// The file's name without the ending that makes it a case.
pub fn name(path: &Path) -> String {
    let name = file_name(path);
    name.strip_suffix(CASE_ENDING).or(name.strip_suffix(PIGLIT_ENDING)).unwrap_or(&name).to_owned()
}

pub fn read(path: &Path) -> Result<Case> {
    if !is_case(path) {
        return Err(invalid!(
            "{} is not a case: its name must end in {CASE_ENDING} or {PIGLIT_ENDING}",
            path.display()
        ));
    }
    let text = files::read_text(path, bounds::CASE_BYTES)?;
    if file_name(path).ends_with(PIGLIT_ENDING) { piglit::parse(path, &text) } else { file::parse(path, &text) }
}
