//! Shows one finding for one cause.
//!
//! A finding that has its cause in another is kept whole, for the JSON and for `[[expect]]`. Only
//! when findings are shown is it folded into a line beneath that other.

use super::words::counted;
use super::{Cause, Finding, Relation};

/// Lines that are shown beneath one finding. The rest are counted.
const MOST_BENEATH: usize = 8;

impl Finding {
    /// What stands for it as a cause. If it is itself beneath another, that is the one.
    pub(crate) fn as_cause(&self, relation: Relation) -> Cause {
        match &self.cause {
            Some(cause) => Cause {
                relation: relation.max(cause.relation),
                ..cause.clone()
            },
            None => Cause {
                code: self.code,
                place: self.place.clone(),
                relation,
            },
        }
    }

    /// An effect's own help would mend the wrong thing, so it points to the cause instead.
    pub(crate) fn put_beneath(&mut self, cause: Cause) {
        if let (Relation::Follows, Some(place)) = (cause.relation, &cause.place) {
            let code = cause.code;
            self.help = Some(format!(
                "this follows from the `{code}` at {place}; mend that first"
            ));
        }
        self.cause = Some(cause);
    }

    fn is_beneath(&self, other: &Self) -> bool {
        let cause = self.cause.as_ref().filter(|_| other.cause.is_none());
        cause.is_some_and(|cause| cause.code == other.code && cause.place == other.place)
    }
}

/// The findings to show, each with a note for every one that is folded beneath it. One whose cause
/// was allowed is shown itself.
pub fn folded(findings: &[Finding]) -> Vec<Finding> {
    let is_shown = |finding: &&Finding| !findings.iter().any(|other| finding.is_beneath(other));
    let with_notes = |leader: &Finding| {
        let beneath = findings.iter().filter(|it| it.is_beneath(leader));
        let mut lines: Vec<String> = beneath.map(line).collect();
        // Several places on one line of the shader read the same.
        lines.dedup();
        let mut shown = leader.clone();
        shown.notes.extend(lines.iter().take(MOST_BENEATH).cloned());
        if lines.len() > MOST_BENEATH {
            let more = counted(lines.len() - MOST_BENEATH, "more finding");
            shown
                .notes
                .push(format!("and {more} with this cause, which `--json` lists"));
        }
        shown
    };
    findings.iter().filter(is_shown).map(with_notes).collect()
}

fn line(finding: &Finding) -> String {
    let Finding {
        level,
        code,
        message,
        ..
    } = finding;
    let lead = match finding.cause.as_ref().map(|cause| cause.relation) {
        Some(Relation::Follows) => "it leads to",
        _ => "likewise",
    };
    let mut at = finding
        .place
        .as_ref()
        .map_or(String::new(), |place| format!(" at {place}"));
    for call in &finding.callers {
        at += &format!(", called from {call}");
    }
    format!("{lead} {level}[{code}]{at}: {message}")
}
