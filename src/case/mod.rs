//! Reading and writing cases. Nothing here touches GL.
//!
//! A case comes from one of three places, and is a [`Case`] from then on: a `.case.toml` file
//! ([`mod@file`]), one of piglit's `.shader_test` files ([`piglit`]), or a shader that has no case
//! ([`bare`]). `write` turns a [`Case`] back into a case file, and `template` makes the commented
//! one of `glassay new`.

mod bare;
mod file;
mod names;
mod piglit;
#[cfg(feature = "cli")]
mod template;
#[cfg(feature = "cli")]
mod toml_text;
#[cfg(feature = "cli")]
mod write;

use std::path::Path;

pub use bare::BareShader;
pub use names::{is_case, name, with_variant};
#[cfg(feature = "cli")]
pub use {
    file::{parse_value, schema},
    names::free_name,
    template::{example, is_updated_in_place, template},
    write::{comment_lines, write},
};

use self::names::{CASE_ENDING, PIGLIT_ENDING};
use crate::files;
use crate::model::{Case, Result, bounds, invalid};

/// The label of each case that a file's sweep makes. A file with no sweep has none.
pub fn variants(path: &Path) -> Result<Vec<String>> {
    // What is read from a pipe here would be missing when the case runs.
    if names::is_piglit(path) || !path.is_file() {
        return Ok(Vec::new());
    }
    file::variants(path, &files::read_text(path, bounds::CASE_BYTES)?)
}

/// Reads a case file or a `.shader_test`, as its name says. Its shaders and data are not opened.
/// `variant` is one of [`variants`], if the file has any.
pub fn read(path: &Path, variant: Option<&str>) -> Result<Case> {
    if !is_case(path) {
        return Err(invalid!(
            "{} is not a case: its name must end in {CASE_ENDING} or {PIGLIT_ENDING}",
            path.display()
        ));
    }
    let text = files::read_text(path, bounds::CASE_BYTES)?;
    if names::is_piglit(path) {
        piglit::parse(path, &text)
    } else {
        file::parse(path, &text, variant)
    }
}
