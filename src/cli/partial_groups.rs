//! The second run of `glassay run`, at a size that leaves partial work groups.
//!
//! Every usual local size divides the default size, so no invocation there lies beyond an edge,
//! and a missing guard does no harm. The shader is run once more, slightly larger, for its
//! findings alone. They are warnings, since the application may never use such a size.

use std::time::Duration;

use crate::case::BareShader;
use crate::model::words::{counted, joined};
use crate::model::{Level, Outcome, Result, Settings, Status, failed};
use crate::suite::{Job, Worker};

/// Adds to `outcome` whatever the second run finds that the first did not.
pub fn check(
    bare: &BareShader,
    worker: &mut Worker,
    settings: &Settings,
    timeout: Duration,
    outcome: &mut Outcome,
) -> Result<()> {
    // Unless the sanitizer sees all of the shader, an access beyond an edge could fault a GPU.
    let is_safe = settings.sanitize != Some(false) && outcome.not_checked.is_empty();
    if !is_safe || outcome.status != Status::Pass || !bare.has_default_size() {
        return Ok(());
    }
    let interface = worker.interface(&bare.dispatch.shader)?;
    let Some(size) = bare.uneven_size(&interface) else {
        return Ok(());
    };
    let shown = joined(&size, "x");
    let job = Job::Bare(Box::new(BareShader {
        size: Some(size),
        ..bare.clone()
    }));
    let findings_only = Settings {
        keep_outputs: false,
        saves_images: false,
        coverage: false,
        ..settings.clone()
    };
    let second = worker.run(&job, &findings_only, timeout)?;
    if matches!(second.status, Status::Crash | Status::Timeout) {
        let status = second.status;
        outcome.notes.push(format!(
            "a second run, with `--size {shown}`, ended in a {status}"
        ));
    }

    let mut fresh = second.findings;
    fresh.retain(|finding| {
        !outcome
            .findings
            .iter()
            .any(|known| known.same_site(finding))
    });
    if settings.deny_warnings && !fresh.is_empty() {
        outcome.fail(&failed!("found {}", counted(fresh.len(), "denied warning")));
    }
    for mut finding in fresh {
        finding.level = Level::Warning;
        // The texel is of a larger image than the one that is saved.
        finding.texel = None;
        outcome.findings.push(finding.note(format!(
            "this is from a second run, with `--size {shown}`, where the last work groups are \
             partial"
        )));
    }
    Ok(())
}
