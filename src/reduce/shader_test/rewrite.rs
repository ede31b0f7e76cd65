//! Writes a reduced `.shader_test` by editing the user's own, so that what glassay does not model
//! stays as it was.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::support::is_active;
use crate::model::{Case, Interface, Result, Source, Step, bounds};
use crate::reduce::draft::Draft;
use crate::suite::Worker;
use crate::{case, files};

/// The file at `path`, with the reduced shaders and without the commands that went.
pub fn rewritten(path: &Path, draft: &Draft, worker: &mut Worker) -> Result<String> {
    let dropped = &lines_of_steps(&case::read(path, None)?) - &lines_of_steps(&draft.case);
    let replaced = shader_lines(draft);
    let shader = draft.case.shaders().next();
    let interface = shader.and_then(|shader| worker.interface(&draft.runnable_shader(shader)).ok());

    let mut text = String::new();
    for (number, line) in (1..).zip(files::read_text(path, bounds::CASE_BYTES)?.lines()) {
        if let Some(replacement) = replaced.get(&number) {
            text += replacement;
        } else if !dropped.contains(&number) && !sets_lost_uniform(line, interface.as_ref()) {
            text += line;
            text.push('\n');
        }
    }
    Ok(text)
}

fn lines_of_steps(case: &Case) -> HashSet<u32> {
    let places = Step::leaves(&case.steps)
        .into_iter()
        .filter_map(|step| step.place.as_ref());
    places.map(|place| place.line).collect()
}

/// What stands in place of each line of the original shaders: the whole reduced source for the
/// first, and nothing for the rest.
fn shader_lines(draft: &Draft) -> HashMap<u32, String> {
    let mut replaced = HashMap::new();
    for listing in &draft.sources {
        if let Source::Text {
            first_line, text, ..
        } = &listing.original
        {
            for line in (*first_line..).take(text.lines().count()) {
                replaced.insert(line, String::new());
            }
            replaced.insert(*first_line, listing.unit.plain_listing() + "\n");
        }
    }
    replaced
}

fn sets_lost_uniform(line: &str, interface: Option<&Interface>) -> bool {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["uniform", _, name, ..] => interface.is_some_and(|found| !is_active(found, name)),
        _ => false,
    }
}
