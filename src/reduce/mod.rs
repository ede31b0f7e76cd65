//! `glassay reduce`: the smallest case that still shows a crash, a timeout, a difference or a
//! failure.
//!
//! [`symptom`] says what must stay. [`steps`] and [`edits`] propose what may go from the case and
//! from its shaders. [`shrink`] has the [`judge`] run each proposal, and keeps those that still
//! show the symptom. [`output`] writes what is left.

mod definedness;
mod difference;
mod draft;
mod drivers;
mod edits;
mod halving;
mod judge;
mod listing;
mod output;
mod shader_test;
mod shrink;
mod steps;
mod symptom;
mod syntax;

use std::path::Path;

use self::draft::Draft;

pub use self::drivers::{Drivers, NamedWorker};
use self::judge::Judge;
use self::output::Written;
pub use self::shrink::Progress;
use crate::case;
use crate::model::Result;
use crate::model::ruling::Ruling;

pub struct Reduced {
    pub symptom: String,
    pub ruling: Option<Ruling>,
    /// Lines of the shaders with their includes, laid out as the reduced ones are.
    pub lines_before: usize,
    pub progress: Progress,
    pub files: Written,
}

/// Writes the reduced case into `out`, which must be new or empty.
pub fn reduce(
    path: &Path,
    variant: Option<&str>,
    out: &Path,
    mut drivers: Drivers,
    report: &dyn Fn(Progress),
) -> Result<Reduced> {
    output::check_empty(out)?;
    let original = case::read(path, variant)?;
    let mut judge = Judge::new(&mut drivers, &original)?;
    let draft = Draft::new(&original, judge.worker())?;
    let lines_before = draft.lines();
    judge.start_from(&draft)?;
    let draft = shrink::shrink(draft, &mut judge, report)?;
    let files = output::write(path, &draft, &mut judge, out)?;
    Ok(Reduced {
        symptom: judge.describe(),
        ruling: judge.ruling.clone(),
        lines_before,
        progress: Progress {
            lines: draft.lines(),
            trials: judge.trials,
        },
        files,
    })
}
