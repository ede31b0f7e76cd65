//! Writes the reduced case.
//!
//! It goes to a temporary folder first, and is run from there. Only files that have been seen to
//! show the symptom are moved to the folder that the user named.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::judge::Judge;
use super::shader_test;
use crate::model::{Result, failed, invalid};
use crate::{case, files};

pub struct Written {
    pub case: PathBuf,
    /// For a case file, its translation for piglit or why there is none.
    pub shader_test: Option<Result<PathBuf>>,
}

pub fn check_empty(out: &Path) -> Result<()> {
    if !out.exists() {
        return Ok(());
    }
    let mut entries = fs::read_dir(out).map_err(|error| files::unwritable(out, error))?;
    match entries.next() {
        None => Ok(()),
        Some(_) => Err(invalid!(
            "{} is not empty; give --out a new folder, so that nothing is overwritten",
            out.display()
        )),
    }
}

/// The reduced case has the name and the format of `original`.
pub fn write(original: &Path, draft: &Draft, judge: &mut Judge, out: &Path) -> Result<Written> {
    let temporary = temporary_beside(out).map_err(|error| files::unwritable(out, error))?;
    let folder = temporary.path();
    let stem = files::safe_name(&case::name(original));
    let test_name = format!("{stem}.shader_test");
    let comment = judge.comment()?;

    let is_piglit = draft.case.rules.lenient;
    let (name, shader_test) = if is_piglit {
        let text = shader_test::rewritten(original, draft, judge.worker())?;
        write_shader_test(&folder.join(&test_name), &comment, &text)?;
        (test_name, None)
    } else {
        let finished = judge.finished(draft)?;
        let name = format!("{stem}.case.toml");
        case::write(&finished.runnable(), &comment, &folder.join(&name))?;
        let translated = write_translation(&finished, judge, &comment, &folder.join(&test_name));
        (name, Some(translated.map(|()| out.join(test_name))))
    };
    if !judge.shows_symptom(&case::read(&folder.join(&name), None)?)? {
        return Err(failed!(
            "the reduced case did not show the symptom when it was run again, so it may be flaky"
        ));
    }
    move_contents(folder, out).map_err(|error| files::unwritable(out, error))?;
    Ok(Written {
        case: out.join(name),
        shader_test,
    })
}

fn write_shader_test(path: &Path, comment: &str, text: &str) -> Result<()> {
    files::write(path, (case::comment_lines(comment) + text).as_bytes())
}

/// Leaves no file if the translation does not end as the case does.
fn write_translation(draft: &Draft, judge: &mut Judge, comment: &str, path: &Path) -> Result<()> {
    write_shader_test(path, comment, &shader_test::translated(draft, judge)?)?;
    let confirmed = judge.confirm_translation(path);
    if confirmed.is_err() {
        fs::remove_file(path).map_err(|error| files::unwritable(path, error))?;
    }
    confirmed
}

/// On the same file system as `out`, so that files can be renamed into that.
fn temporary_beside(out: &Path) -> io::Result<tempfile::TempDir> {
    let parent = std::path::absolute(out)?.with_file_name("");
    fs::create_dir_all(&parent)?;
    tempfile::tempdir_in(parent)
}

fn move_contents(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        fs::rename(entry.path(), to.join(entry.file_name()))?;
    }
    Ok(())
}
