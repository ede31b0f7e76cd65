//! Writes a case as a case file, with the shaders and data that it needs beside it.
//!
//! This is the reverse of [`super::file`]: reading what was written gives a case that runs the
//! same. Keys that would only repeat a default are left out.

mod folder;
mod resources;
mod steps;
#[cfg(test)]
mod tests;

use std::path::Path;

use self::folder::Folder;
use self::steps::StepWriter;
use super::toml_text::{Table, key, quoted, quoted_list, unless};
use crate::files;
use crate::model::{Action, Case, Result, Rules};

/// Writes `case` to `path`, headed by the lines of `comment`.
///
/// Shaders given as text go beside the file. Data held in memory, and data files from elsewhere,
/// go into `inputs`. A data file that is already in the folder stays where it is. Nothing but
/// `path` is ever replaced, so several cases can share a folder.
///
/// A shader given as a file is named where it lies, since it may include others. For a case that
/// can be moved, give each shader as text.
pub fn write(case: &Case, comment: &str, path: &Path) -> Result<()> {
    let mut folder = Folder::of(path);
    let mut text = top_level(case).lines();
    for (name, image) in &case.images {
        let table = resources::image(name, image, &mut folder)?;
        text += &table.section(&format!("images.{}", key(name)));
    }
    for (name, buffer) in &case.buffers {
        let table = resources::buffer(name, buffer, &mut folder)?;
        text += &table.section(&format!("buffers.{}", key(name)));
    }
    text += &steps_and_expectations(case, &mut folder)?;
    let whole = comment_lines(comment) + text.trim_start();
    files::write(path, whole.as_bytes())
}

/// `text` as comments, and an empty line. Case files and piglit's both start a comment with `#`.
pub fn comment_lines(text: &str) -> String {
    let mut comment = String::new();
    for line in text.lines() {
        // TOML allows no control characters in a comment.
        comment += format!("# {}", line.replace(char::is_control, " ")).trim_end();
        comment.push('\n');
    }
    if !comment.is_empty() {
        comment.push('\n');
    }
    comment
}

fn top_level(case: &Case) -> Table {
    let rules = &case.rules;
    let default = Rules::default();
    Table::default()
        .maybe("api", case.api.map(quoted))
        .maybe("requires", quoted_list(&case.requires))
        .maybe("allow", quoted_list(&rules.allow))
        .maybe("origin", unless(default.origin, rules.origin).map(quoted))
        .maybe("barriers", rules.manual_barriers.then(|| quoted("manual")))
        .maybe(
            "loop_budget",
            unless(default.loop_budget, rules.loop_budget),
        )
        .maybe("timeout", case.timeout)
}

/// Expectations that follow all the work become `[[expect]]`, and earlier ones stay steps.
fn steps_and_expectations(case: &Case, folder: &mut Folder) -> Result<String> {
    let mut writer = StepWriter { case, folder };
    let last_work = case
        .steps
        .iter()
        .rposition(|step| !matches!(step.action, Action::Expect(_)));
    let mut text = String::new();
    for (index, step) in case.steps.iter().enumerate() {
        text += &match &step.action {
            Action::Expect(expect) if Some(index) > last_work => {
                writer.expectation(expect)?.list_section("expect")
            }
            _ => writer.step(step)?.list_section("step"),
        };
    }
    for (code, line) in &case.rules.expected_findings {
        let table = Table::default().with("finding", quoted(code));
        text += &table.maybe("line", *line).list_section("expect");
    }
    Ok(text)
}
