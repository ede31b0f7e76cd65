//! Judges a case's steps by the rules in [`super::ordering`], which running cannot check.

use std::collections::HashMap;

use super::ordering::{Earlier, History, Timeline};
#[allow(unused_imports, reason = "the executor may name it")]
pub use super::uses::{MIPMAPS, Use};
use crate::model::words::joined;
use crate::model::{Barriers, Code, Finding, Level, Place};

/// What steps have touched, and the barriers issued since.
#[derive(Default)]
pub struct Hazards {
    timeline: Timeline,
    /// By resource, with the number of each step.
    histories: HashMap<usize, History<usize>>,
}

impl Hazards {
    pub fn issue(&mut self, barriers: Barriers) {
        self.timeline.issue(barriers);
    }

    pub fn record(&mut self, access: Use, step: usize) {
        let history = self.histories.entry(access.resource).or_default();
        history.record(&access, step, &self.timeline);
    }

    fn unordered(&self, access: &Use) -> Option<&Earlier<usize>> {
        let history = self.histories.get(&access.resource)?;
        let conflicts = history.unordered(access, &self.timeline);
        conflicts.max_by_key(|earlier| earlier.writes)
    }

    /// The bits to issue before `access`.
    pub fn needed(&self, access: &Use) -> Barriers {
        match self.unordered(access) {
            Some(_) => access.needs,
            None => Barriers::empty(),
        }
    }

    /// The finding, if the application's barriers leave `access` unordered.
    pub fn judge(&self, access: &Use, name: &str, place: Option<&Place>) -> Option<Finding> {
        let earlier = self.unordered(access)?;
        let step = format!("step {}", earlier.by);
        let bit = match access.is_unspecified() {
            true => "all".to_owned(),
            false => access.needs.names().swap_remove(0),
        };
        let finding = missing_barrier(
            access,
            name,
            earlier,
            &step,
            &self.timeline,
            Barriers::names,
        );
        Some(finding.at(place).help(format!(
            "put `barrier = [\"{bit}\"]` before this step, and that glMemoryBarrier in the \
             application"
        )))
    }
}

/// Words a conflict, for a case or an application. `who` names the earlier party, and `spell`
/// writes bits as the reader does.
pub fn missing_barrier<Who>(
    access: &Use,
    name: &str,
    earlier: &Earlier<Who>,
    who: &str,
    timeline: &Timeline,
    spell: fn(Barriers) -> Vec<String>,
) -> Finding {
    let (verb, did) = match earlier.writes {
        true => (access.verb, "wrote"),
        false => ("written", "read"),
    };
    let bits = access.needs.gl_names();
    let message = format!("`{name}` is {verb} after {who} {did} it, with no {bits} between them");
    let mut finding = Finding::new(Code::MissingBarrier, message);
    let issued = timeline.issued_since(earlier.moment);
    if !issued.is_empty() {
        finding = finding.note(format!(
            "issued since: {}; a bit names the later use, not the earlier one",
            joined(spell(issued), ", ")
        ));
    }
    if access.is_unspecified() {
        finding.level = Level::Warning;
        finding = finding.note("the specification names no bit for glGenerateMipmap");
    }
    if timeline.has_finished(earlier.moment) {
        finding.level = Level::Warning;
        finding = finding.note(
            "a wait between them lets the shader finish, but the specification makes a shader's \
             stores visible only with the bit",
        );
    }
    finding
}
