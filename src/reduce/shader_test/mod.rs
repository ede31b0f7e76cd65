//! Writes piglit's `.shader_test`, which a driver's developers can run without glassay.

mod script;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::model::interface::root_of;
use crate::model::{Case, Error, Interface, Result, Source, Step, bounds, failed};
use crate::plan::bindings;
use crate::reduce::draft::Draft;
use crate::reduce::oracle::Oracle;
use crate::suite::Worker;
use crate::{case, files};

/// The user's own `.shader_test`, with the reduced shaders and without the commands that went.
pub fn rewritten(path: &Path, draft: &Draft, worker: &mut Worker) -> Result<String> {
    let lines_of = |case: &Case| -> HashSet<u32> {
        Step::leaves(&case.steps)
            .iter()
            .filter_map(|step| Some(step.place.as_ref()?.line))
            .collect()
    };
    let dropped = &lines_of(&case::read(path)?) - &lines_of(&draft.case);
    let mut replaced = HashMap::new();
    for listing in &draft.sources {
        if let Source::Text {
            first_line, text, ..
        } = &listing.original
        {
            replaced.extend(
                (*first_line..)
                    .take(text.lines().count())
                    .map(|line| (line, String::new())),
            );
            replaced.insert(*first_line, listing.unit.plain_listing() + "\n");
        }
    }
    // `shader_runner` refuses to set a uniform that the program no longer has.
    let shader = draft.case.shaders().next();
    let interface = shader.and_then(|shader| worker.interface(&draft.runnable_shader(shader)).ok());
    let is_needed =
        |line: &str| match (&line.split_whitespace().collect::<Vec<_>>()[..], &interface) {
            (["uniform", _, name, ..], Some(interface)) => is_active(interface, name),
            _ => true,
        };
    let text = files::read_text(path, bounds::CASE_BYTES)?;
    let kept = (1..)
        .zip(text.lines())
        .filter(|(number, _)| !dropped.contains(number));
    let written = |(number, line): (u32, &str)| {
        replaced
            .remove(&number)
            .or_else(|| is_needed(line).then(|| format!("{line}\n")))
    };
    Ok(kept.filter_map(written).collect())
}

fn is_active(interface: &Interface, path: &str) -> bool {
    interface
        .uniforms
        .iter()
        .any(|uniform| uniform.active && uniform.name == root_of(path))
        || bindings::opaque_named(interface, path).is_some_and(|variable| variable.active)
}

fn cannot(what: &str) -> Error {
    failed!("piglit's format cannot express {what}")
}

/// A case file's draft in piglit's terms, or why it has none.
pub fn translated(draft: &Draft, oracle: &mut Oracle) -> Result<String> {
    let shaders: HashSet<_> = draft.case.shaders().collect();
    let ([shader], [listing]) = (
        &shaders.into_iter().collect::<Vec<_>>()[..],
        &draft.used_sources().collect::<Vec<_>>()[..],
    ) else {
        return Err(cannot("more than one shader"));
    };
    let (mut unit, mut commands) = (listing.unit.clone(), vec!["link success".to_owned()]);
    // A shader that does not build needs no more than that.
    if let Ok(interface) = oracle.worker().interface(&draft.runnable_shader(shader)) {
        if let (Some(size), None) = (interface.local_size, &listing.module.local_size_at) {
            unit.declare_local_size(size);
        }
        commands = script::commands(
            &draft.case.steps,
            &interface,
            &oracle.before_steps(draft)?.outputs,
        )?;
    }
    let version = unit.version_number();
    let requires = draft
        .case
        .requires
        .iter()
        .map(|requirement| requirement.replacen(' ', " >= ", 1) + "\n");
    Ok(format!(
        "[require]\nGL >= 4.3\nGLSL >= {}.{:02}\n{}\n[compute shader]\n{}\n[test]\n{}\n",
        version / 100,
        version % 100,
        requires.collect::<String>(),
        unit.plain_listing(),
        commands.join("\n")
    ))
}
