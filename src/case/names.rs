//! The names of case files, and of the files beside them.

use std::path::Path;

pub const CASE_ENDING: &str = ".case.toml";
pub const PIGLIT_ENDING: &str = ".shader_test";

pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// The file's name without `ending`, if it has that in upper or lower case.
fn stem(path: &Path, ending: &str) -> Option<String> {
    let name = file_name(path);
    let stem_len = name.to_ascii_lowercase().strip_suffix(ending)?.len();
    Some(name[..stem_len].to_owned())
}

pub fn is_piglit(path: &Path) -> bool {
    stem(path, PIGLIT_ENDING).is_some()
}

pub fn is_case(path: &Path) -> bool {
    stem(path, CASE_ENDING).is_some() || is_piglit(path)
}

/// The file's name without the ending that makes it a case.
pub fn name(path: &Path) -> String {
    stem(path, CASE_ENDING)
        .or_else(|| stem(path, PIGLIT_ENDING))
        .unwrap_or_else(|| file_name(path))
}

/// The name of one case of a sweep, as in `blur[size=65x33]`.
pub fn with_variant(name: &str, variant: Option<&str>) -> String {
    variant.map_or_else(|| name.to_owned(), |label| format!("{name}[{label}]"))
}

/// The first of `stem.extension`, `stem-2.extension` and so on that is not taken.
#[cfg(feature = "cli")]
pub fn free_name(
    wanted: &Path,
    extension: &str,
    is_taken: impl Fn(&Path) -> bool,
) -> std::path::PathBuf {
    let stem = crate::files::safe_name(&wanted.file_stem().unwrap_or_default().to_string_lossy());
    let mut name = format!("{stem}.{extension}");
    let mut number = 1;
    while is_taken(Path::new(&name)) {
        number += 1;
        name = format!("{stem}-{number}.{extension}");
    }
    name.into()
}
