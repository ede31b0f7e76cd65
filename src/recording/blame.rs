//! Whose fault a change most likely is.
//!
//! The causes are tried in order. An edit explains any change. Undefined behaviour comes before the
//! driver, since a shader that has it may rightly give other results on another.

use std::path::Path;

use super::contents::Recorded;
use super::format::{Case, Finding};
use crate::model::Code;
use crate::model::words::{joined, named_enum};

named_enum! {
    /// The likely cause of a change.
    Cause as "cause" {
        Edit = "edit",
        Shader = "shader",
        Driver = "driver",
        Unknown = "unknown",
    }
}

pub struct Blame {
    pub cause: Cause,
    /// The same as a sentence, with its evidence.
    pub reason: String,
}

pub fn blame(before: Recorded, after: Recorded) -> Blame {
    let because = |cause, reason: &str| Blame {
        cause,
        reason: reason.to_owned(),
    };
    let (old, new) = (before.case, after.case);
    let driver_changed = before.shard.driver != after.shard.driver;

    let edited = edited_files(old, new);
    if !edited.is_empty() {
        let files = joined(edited, ", ");
        let driver = if driver_changed {
            "changed too"
        } else {
            "is the same"
        };
        let reason =
            format!("the shader or its case was edited ({files}), and the driver {driver}");
        return because(Cause::Edit, &reason);
    }
    if driver_changed && let Some(finding) = first_finding(&[Code::LoopTruncated], old, new) {
        let reason = format!("the driver is the likely cause: it cut a loop short ({finding})");
        return because(Cause::Driver, &reason);
    }
    let mut undefined: Vec<Code> = Code::NAMED.iter().map(|(_, code)| *code).collect();
    undefined.retain(|code| code.lets_drivers_differ());
    // A race explains the most, and these two are often only effects.
    undefined.sort_by_key(|code| {
        (
            *code != Code::Race,
            matches!(code, Code::NanStore | Code::Unwritten),
        )
    });
    if let Some(finding) = first_finding(&undefined, old, new) {
        let reason =
            format!("the shader is the likely cause: its behaviour is undefined ({finding})");
        return because(Cause::Shader, &reason);
    }
    if old.status != new.status && !new.outputs.is_empty() && old.outputs == new.outputs {
        let reason = "the outputs are identical, so look at the goldens, the flags and the limits";
        return because(Cause::Unknown, reason);
    }
    if driver_changed {
        let reason = "the driver is the likely cause: it changed, and the case's files did not";
        return because(Cause::Driver, reason);
    }
    let reason = "neither the case's files nor the driver's identity changed";
    because(Cause::Unknown, reason)
}

/// Describes a finding of either run, with the first of `codes` that one has.
fn first_finding(codes: &[Code], old: &Case, new: &Case) -> Option<String> {
    let with_code = |code: &Code| {
        let mut findings = new.findings.iter().chain(&old.findings);
        findings.find(|finding| finding.code == code.name())
    };
    codes.iter().find_map(with_code).map(describe)
}

fn describe(finding: &Finding) -> String {
    match finding.file.as_ref().zip(finding.line) {
        Some((file, line)) => format!("{} at {file}:{line}", finding.code),
        None => finding.code.clone(),
    }
}

/// The files that both runs read, with other contents. They are matched by name, as checkouts
/// differ in their paths.
///
/// A file that only one read proves nothing: a crash or a driver's macro can keep it from being
/// included.
fn edited_files<'a>(old: &Case, new: &'a Case) -> Vec<&'a String> {
    let mut edited = Vec::new();
    for (path, hash) in &new.inputs {
        let name = Path::new(path).file_name();
        let same_name = old
            .inputs
            .iter()
            .filter(|(old_path, _)| Path::new(old_path).file_name() == name);
        let old_hashes: Vec<&String> = same_name.map(|(_, hash)| hash).collect();
        if !old_hashes.is_empty() && !old_hashes.contains(&hash) {
            edited.push(path);
        }
    }
    edited
}
