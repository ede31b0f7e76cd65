//! Whose fault a change most likely is.

use std::path::Path;

use super::format::{Case, Finding, Manifest};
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

/// Findings after which the specification lets drivers give different results.
const UNDEFINED: [Code; 14] = [
    Code::Race,
    Code::PossibleRace,
    Code::UninitRead,
    Code::BufferBounds,
    Code::ArrayBounds,
    Code::DivergentBarrier,
    Code::DivisionByZero,
    Code::UndefinedMath,
    Code::MissingBarrier,
    Code::FormatMismatch,
    Code::LayerMismatch,
    Code::LayoutMismatch,
    Code::NanStore,
    Code::Unwritten,
];

/// A case, and the shard that holds it.
pub type Side<'a> = (&'a Manifest, &'a Case);

pub fn blame((old_part, old): Side, (new_part, new): Side) -> (Cause, String) {
    let driver_changed = old_part.driver != new_part.driver;
    let finding = |codes: &[Code]| {
        let of = |code: &Code| {
            new.findings
                .iter()
                .chain(&old.findings)
                .find(|finding| finding.code == code.name())
        };
        codes.iter().find_map(of).map(describe)
    };
    let edited = edited_files(old, new);
    if !edited.is_empty() {
        let driver = if driver_changed {
            "and the driver changed too"
        } else {
            "and the driver is the same"
        };
        (
            Cause::Edit,
            format!(
                "the shader or its case was edited ({}), {driver}",
                joined(edited, ", ")
            ),
        )
    } else if let Some(finding) = finding(&[Code::LoopTruncated]).filter(|_| driver_changed) {
        (
            Cause::Driver,
            format!("the driver is the likely cause: it cut a loop short ({finding})"),
        )
    } else if let Some(finding) = finding(&UNDEFINED) {
        (
            Cause::Shader,
            format!("the shader is the likely cause: its behaviour is undefined ({finding})"),
        )
    } else if old.status != new.status && !new.outputs.is_empty() && old.outputs == new.outputs {
        (
            Cause::Unknown,
            "the outputs are identical, so look at the goldens, the flags and the limits".into(),
        )
    } else if driver_changed {
        (
            Cause::Driver,
            "the driver is the likely cause: it changed, and the case's files did not".into(),
        )
    } else {
        (
            Cause::Unknown,
            "neither the case's files nor the driver's identity changed".into(),
        )
    }
}

fn describe(finding: &Finding) -> String {
    match finding.file.as_ref().zip(finding.line) {
        Some((file, line)) => format!("{} at {file}:{line}", finding.code),
        None => finding.code.clone(),
    }
}

/// The files that both runs read, with other contents. They are matched by name, as checkouts differ in their paths.
///
/// A file that only one read proves nothing: a crash or a driver's macro can keep it from being included.
fn edited_files<'a>(old: &Case, new: &'a Case) -> Vec<&'a String> {
    let is_edited = |&(path, hash): &(&String, &String)| {
        let namesakes = || {
            old.inputs
                .iter()
                .filter(|(old, _)| Path::new(old).file_name() == Path::new(path).file_name())
        };
        namesakes().next().is_some() && namesakes().all(|(_, old)| old != hash)
    };
    new.inputs
        .iter()
        .filter(is_edited)
        .map(|(path, _)| path)
        .collect()
}
