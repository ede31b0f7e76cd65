//! Gathers what happens in a session, and gives the verdict.

use super::goldens::Goldens;
use crate::model::words::counted;
use crate::model::{
    Code, Error, ErrorKind, Finding, Level, NotChecked, Outcome, Rules, Settings, Status, failed,
};

/// Failed expectations that are spelt out. The rest are counted.
const SHOWN_FAILURES: usize = 8;

const KEPT_PRINTS: usize = 10_000;

#[derive(Default)]
pub struct Ledger {
    pub outcome: Outcome,
    pub step: usize,
    pub iteration: Option<u64>,
    pub goldens: Goldens,
    failures: usize,
}

fn matches(finding: &Finding, (code, line): (Code, Option<u32>)) -> bool {
    let mut places = finding
        .place
        .iter()
        .chain(finding.other.as_ref().map(|other| &other.place));
    finding.code == code && line.is_none_or(|line| places.any(|place| place.line == line))
}

impl Ledger {
    pub fn report(&mut self, mut finding: Finding, rules: &Rules) {
        finding.expected = rules
            .expected_findings
            .iter()
            .any(|&expected| matches(&finding, expected));
        if rules.allow.contains(&finding.code) && !finding.expected {
            return;
        }
        match self
            .outcome
            .findings
            .iter_mut()
            .find(|known| known.same_site(&finding))
        {
            Some(known) => known.later += finding.count.unwrap_or(0),
            None => self.outcome.findings.push(Finding {
                step: finding.step.or(Some(self.step)),
                iteration: self.iteration,
                ..finding
            }),
        }
    }

    pub fn not_checked(&mut self, gap: NotChecked, rules: &Rules) {
        if !self.outcome.not_checked.contains(&gap)
            && !rules.allow.iter().any(|code| code.name() == gap.check)
        {
            self.outcome.not_checked.push(gap);
        }
    }

    pub fn print(&mut self, lines: Vec<String>) {
        let prints = &mut self.outcome.prints;
        let room = KEPT_PRINTS.saturating_sub(prints.len());
        let overflows = lines.len() > room;
        prints.extend(lines.into_iter().take(room));
        if overflows {
            self.note(format!(
                "only the first {} are shown",
                counted(KEPT_PRINTS, "print")
            ));
        }
    }

    pub fn note(&mut self, note: String) {
        if !self.outcome.notes.contains(&note) {
            self.outcome.notes.push(note);
        }
    }

    pub fn fail(&mut self, error: &Error) {
        self.failures += 1;
        if self.failures <= SHOWN_FAILURES || error.kind() != ErrorKind::Failed {
            self.outcome.fail(error);
        }
    }

    /// The findings and gaps that fail a run.
    pub fn objections(&self, deny_warnings: bool) -> Option<String> {
        let count = |level| {
            self.outcome
                .findings
                .iter()
                .filter(|finding| finding.level == level && !finding.expected)
                .count()
        };
        let mut parts = vec![(count(Level::Error), "error")];
        if deny_warnings {
            parts.extend([
                (count(Level::Warning), "denied warning"),
                (self.outcome.not_checked.len(), "missed check"),
            ]);
        }
        let parts: Vec<String> = parts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun))
            .collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    pub fn write_goldens(&mut self) -> Result<(), Error> {
        for path in self.goldens.write()? {
            self.note(format!("blessed {}", path.display()));
        }
        Ok(())
    }

    /// `finished` tells whether every step had its chance to raise a finding.
    pub fn close(mut self, rules: &Rules, settings: &Settings, finished: bool) -> Outcome {
        if self.failures > SHOWN_FAILURES {
            self.outcome.fail(&failed!(
                "and {}",
                counted(self.failures - SHOWN_FAILURES, "more failure")
            ));
        }
        for &(code, line) in rules.expected_findings.iter().filter(|_| finished) {
            if !self
                .outcome
                .findings
                .iter()
                .any(|finding| matches(finding, (code, line)))
            {
                self.outcome.fail(&failed!(
                    "the finding `{code}` was expected{}, but did not occur",
                    line.map_or(String::new(), |line| format!(" on line {line}"))
                ));
            }
        }
        if let Some(objections) = self
            .objections(settings.deny_warnings)
            .filter(|_| !rules.lenient)
        {
            let earlier = self
                .outcome
                .message
                .take()
                .map_or(String::new(), |message| format!("\n{message}"));
            self.outcome.fail(&failed!("found {objections}{earlier}"));
        }
        if self.outcome.status == Status::Pass {
            self.write_goldens()
                .unwrap_or_else(|error| self.outcome.fail(&error));
        } else if !self.goldens.blessed.is_empty() {
            self.note("no golden was written, since the case fails for another reason".into());
        }
        self.outcome
    }
}
