//! `glassay reduce`: the smallest case that still shows a crash, a timeout, a difference or a failure.
//!
//! [`symptom`] says what must stay, [`edits`] and [`steps`] propose what may go, and [`oracle`] tries each proposal.

mod definedness;
mod draft;
mod edits;
mod oracle;
mod shader_test;
mod steps;
mod symptom;
mod witness;

use std::fs;
use std::path::{Path, PathBuf};

use self::draft::Draft;
use self::oracle::Oracle;
pub use self::oracle::{Bench, NamedWorker};
use crate::model::{Result, failed, invalid};
use crate::{case, files};

/// How far a reduction has come.
#[derive(Clone, Copy)]
pub struct Progress {
    pub lines: usize,
    pub trials: usize,
}

pub struct Reduced {
    pub symptom: String,
    /// Lines of the shaders with their includes, laid out as the reduced ones are.
    pub lines_before: usize,
    pub progress: Progress,
    pub case: PathBuf,
    /// For a case file, its translation for piglit or why there is none.
    pub shader_test: Option<Result<PathBuf>>,
}

/// Writes the reduced case into `out`, which must be new or empty.
pub fn reduce(
    path: &Path,
    out: &Path,
    mut bench: Bench,
    report: &dyn Fn(Progress),
) -> Result<Reduced> {
    if out.exists()
        && fs::read_dir(out)
            .map_err(|error| files::unwritable(out, error))?
            .next()
            .is_some()
    {
        return Err(invalid!(
            "{} is not empty; give --out a new folder, so that nothing is overwritten",
            out.display()
        ));
    }
    let original = case::read(path)?;
    let mut oracle = Oracle::new(&mut bench, &original)?;
    let mut draft = Draft::new(&original, oracle.worker())?;
    let lines_before = draft.lines();
    oracle.start_from(&draft)?;
    shrink(&mut draft, &mut oracle, report)?;

    // The folder gets its name only once its case has been seen to work.
    let parent = std::path::absolute(out)
        .map_err(|error| files::unwritable(out, error))?
        .with_file_name("");
    let staging = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(&parent));
    let staging = staging.map_err(|error| files::unwritable(out, error))?;
    let folder = staging.path().join("reduced");
    let (case, shader_test) = write(path, &folder, &draft, &mut oracle)?;
    fs::create_dir_all(out).map_err(|error| files::unwritable(out, error))?;
    for entry in fs::read_dir(&folder)
        .map_err(|error| files::unreadable(&folder, error))?
        .flatten()
    {
        fs::rename(entry.path(), out.join(entry.file_name()))
            .map_err(|error| files::unwritable(out, error))?;
    }
    Ok(Reduced {
        symptom: oracle.describe(),
        lines_before,
        progress: Progress {
            lines: draft.lines(),
            trials: oracle.trials,
        },
        case: out.join(case),
        shader_test: shader_test.map(|written| written.map(|name| out.join(name))),
    })
}

/// Takes every proposal that keeps the symptom, until a whole round finds none.
fn shrink(draft: &mut Draft, oracle: &mut Oracle, report: &dyn Fn(Progress)) -> Result<()> {
    let may_resize = oracle.may_resize();
    let mut attempt = |draft: &mut Draft, proposal: Draft| -> Result<bool> {
        let keeps = oracle.accepts(&proposal)?;
        if keeps {
            *draft = proposal;
        }
        report(Progress {
            lines: draft.lines(),
            trials: oracle.trials,
        });
        Ok(keeps)
    };
    for source in 0..draft.sources.len() {
        if let Some(initialised) = definedness::initialised(&draft.sources[source]) {
            attempt(draft, draft.with_source(source, initialised))?;
        }
    }
    let mut shrank = true;
    while std::mem::take(&mut shrank) {
        let mut index = 0;
        while let Some(case) = steps::simplified(&draft.case, index, may_resize) {
            match attempt(draft, draft.with_case(case))? {
                true => shrank = true,
                false => index += 1,
            }
        }
        for (propose, source) in edits::PASSES
            .into_iter()
            .flat_map(|pass| (0..draft.sources.len()).map(move |source| (pass, source)))
            .collect::<Vec<_>>()
        {
            let (mut proposals, mut index) = (propose(&draft.sources[source]), 0);
            while let Some(edit) = proposals.get(index).filter(|_| draft.uses(source)) {
                match draft.sources[source].edited(edit) {
                    Some(edited) if attempt(draft, draft.with_source(source, edited.clone()))? => {
                        (proposals, shrank) = (propose(&edited), true);
                    }
                    _ => index += 1,
                }
            }
        }
    }
    Ok(())
}

/// Writes the files and runs them. Returns the names of the case and of its translation for piglit.
fn write(
    original: &Path,
    folder: &Path,
    draft: &Draft,
    oracle: &mut Oracle,
) -> Result<(String, Option<Result<String>>)> {
    let stem = files::safe_name(&case::name(original));
    let (test_name, comment) = (
        format!("{stem}.shader_test"),
        case::comment_lines(&oracle.comment()?),
    );
    let (name, translation) = if draft.case.rules.lenient {
        let text = shader_test::rewritten(original, draft, oracle.worker())?;
        files::write(&folder.join(&test_name), (comment + &text).as_bytes())?;
        (test_name, None)
    } else {
        let finished = oracle.finished(draft)?;
        let name = format!("{stem}.case.toml");
        case::write(
            &finished.runnable(),
            &oracle.comment()?,
            &folder.join(&name),
        )?;
        let translated = shader_test::translated(&finished, oracle).and_then(|text| {
            let path = folder.with_file_name(&test_name);
            files::write(&path, (comment + &text).as_bytes())?;
            oracle.confirm_translation(&path)?;
            fs::rename(&path, folder.join(&test_name))
                .map_err(|error| files::unwritable(&path, error))
        });
        (name, Some(translated.map(|()| test_name)))
    };
    if !oracle.shows_symptom(&case::read(&folder.join(&name))?)? {
        return Err(failed!(
            "the reduced case did not show the symptom when it was run again, so it may be flaky"
        ));
    }
    Ok((name, translation))
}
