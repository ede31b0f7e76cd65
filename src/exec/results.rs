//! Gathers what happens in a session, and gives the verdict.
//!
//! The case's policy is applied here and nowhere else: which findings are allowed or expected,
//! and what fails a run.

use std::collections::BTreeMap;

use super::goldens::Goldens;
use crate::model::words::counted;
use crate::model::{
    Code, Error, ErrorKind, Finding, Level, NotChecked, Outcome, Place, Result, Rules, Status,
    StepName, failed,
};

/// Failed expectations that are spelt out. The rest are counted.
const SHOWN_FAILURES: usize = 8;

const KEPT_PRINTS: usize = 10_000;

pub struct Results {
    pub outcome: Outcome,
    /// The step that is running, and the iteration of the groups around it.
    pub step: StepName,
    pub iteration: Option<u64>,
    /// How many steps have run, expectations apart.
    pub steps_done: u64,
    pub goldens: Goldens,
    /// Each statement that stores to a resource, and whether any invocation has run it.
    pub stores: BTreeMap<Place, bool>,
    rules: Rules,
    deny_warnings: bool,
    failures: usize,
}

/// What [`Results::begin_call`] sets aside.
pub struct EarlierCalls {
    findings: Vec<Finding>,
    /// How many there were of these. Both lists only grow.
    notes: usize,
    not_checked: usize,
}

/// What is found of a whole case, once its steps have run.
#[derive(Default)]
pub struct Additions {
    pub findings: Vec<Finding>,
    pub not_checked: Option<NotChecked>,
    pub note: Option<String>,
}

impl Results {
    pub fn new(rules: Rules, deny_warnings: bool) -> Self {
        Self {
            outcome: Outcome::default(),
            step: StepName::default(),
            iteration: None,
            steps_done: 0,
            goldens: Goldens::default(),
            stores: BTreeMap::new(),
            rules,
            deny_warnings,
            failures: 0,
        }
    }

    /// Adds a finding, unless the case allows it. One that was met before only adds to its count.
    pub fn report(&mut self, mut finding: Finding) {
        let mut expected = self.rules.expected_findings.iter();
        finding.expected = expected.any(|&(code, line)| is_at(&finding, code, line));
        if self.allows(finding.code) && !finding.expected {
            return;
        }
        if finding.code == Code::NanStore && self.rules.nans_from_zeros.contains(&finding.place) {
            finding.level = Level::Warning;
        }
        let findings = &mut self.outcome.findings;
        if let Some(known) = findings.iter_mut().find(|known| known.same_site(&finding)) {
            known.later += finding.count.unwrap_or(0);
            return;
        }
        if finding.step.is_none() {
            finding.set_step(self.step);
        }
        finding.iteration = self.iteration;
        findings.push(finding);
    }

    /// The findings are of no one step.
    pub fn add(&mut self, additions: Additions) {
        let known = self.outcome.findings.len();
        additions
            .findings
            .into_iter()
            .for_each(|finding| self.report(finding));
        for finding in &mut self.outcome.findings[known..] {
            (finding.step, finding.step_line, finding.iteration) = (None, None, None);
        }
        additions
            .not_checked
            .into_iter()
            .for_each(|missed| self.not_checked(missed));
        additions.note.into_iter().for_each(|note| self.note(note));
    }

    pub fn allows(&self, code: Code) -> bool {
        self.rules.allow.contains(&code)
    }

    pub fn has_errors(&self) -> bool {
        let mut findings = self.outcome.findings.iter();
        findings.any(|finding| finding.level == Level::Error)
    }

    /// Notes a check that could not be made, unless the case allows what it looks for.
    pub fn not_checked(&mut self, missed: NotChecked) {
        if !missed.check.parse().is_ok_and(|code| self.allows(code)) {
            self.not_checked_even_if_allowed(missed);
        }
    }

    pub fn not_checked_even_if_allowed(&mut self, missed: NotChecked) {
        if !self.outcome.not_checked.contains(&missed) {
            self.outcome.not_checked.push(missed);
        }
    }

    pub fn print(&mut self, lines: Vec<String>) {
        let room = KEPT_PRINTS.saturating_sub(self.outcome.prints.len());
        if lines.len() > room {
            self.note(format!(
                "only the first {} are shown",
                counted(KEPT_PRINTS, "print")
            ));
        }
        self.outcome.prints.extend(lines.into_iter().take(room));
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

    fn unexpected(&self, level: Level) -> usize {
        let counts = |finding: &&Finding| finding.level == level && !finding.expected;
        self.outcome.findings.iter().filter(counts).count()
    }

    /// The findings and missed checks that fail a run, as in "2 errors, 1 missed check".
    fn objections(&self) -> Option<String> {
        if self.outcome.findings.is_empty() && self.outcome.not_checked.is_empty() {
            return None;
        }
        let mut counts = vec![(self.unexpected(Level::Error), "error")];
        if self.deny_warnings {
            counts.push((self.unexpected(Level::Warning), "denied warning"));
            counts.push((self.outcome.not_checked.len(), "missed check"));
        }
        counts.retain(|(count, _)| *count > 0);
        let parts: Vec<String> = counts
            .iter()
            .map(|(count, noun)| counted(*count, noun))
            .collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    fn write_goldens(&mut self) -> Result<()> {
        for path in self.goldens.write()? {
            self.note(format!("blessed {}", path.display()));
        }
        Ok(())
    }

    /// Starts one call of the library, which is judged on its own. A fault fails each call that
    /// meets it, so the earlier findings are set aside, or they would absorb it.
    pub fn begin_call(&mut self) -> EarlierCalls {
        EarlierCalls {
            findings: std::mem::take(&mut self.outcome.findings),
            notes: self.outcome.notes.len(),
            not_checked: self.outcome.not_checked.len(),
        }
    }

    /// What the current call has to tell that no earlier one has told.
    fn new_details(&self, earlier: &EarlierCalls) -> Vec<String> {
        let outcome = &self.outcome;
        let notes = &outcome.notes[earlier.notes..];
        let not_checked = &outcome.not_checked[earlier.not_checked..];
        let has_findings = !outcome.findings.is_empty();
        if !has_findings && outcome.prints.is_empty() && notes.is_empty() && not_checked.is_empty()
        {
            return Vec::new();
        }
        let new = Outcome {
            findings: outcome.findings.clone(),
            prints: outcome.prints.clone(),
            notes: notes.to_vec(),
            not_checked: not_checked.to_vec(),
            ..Outcome::default()
        };
        let told = Outcome {
            findings: earlier.findings.clone(),
            ..Outcome::default()
        }
        .details();
        let mut details = new.details();
        details.retain(|detail| !told.contains(detail));
        details
    }

    /// Fails on whatever would fail a case, and otherwise prints what is new.
    pub fn end_call(&mut self, earlier: EarlierCalls, done: Result<()>) -> Result<()> {
        let objections = self.objections();
        let details = match objections {
            Some(_) => self.outcome.details(),
            None => self.new_details(&earlier),
        };
        self.outcome.prints.clear();
        for finding in std::mem::replace(&mut self.outcome.findings, earlier.findings) {
            self.report(finding);
        }

        if let Some(objections) = objections {
            self.goldens.discard_blessed();
            return Err(failed!("found {objections}\n{}", details.join("\n")));
        }
        if self.unexpected(Level::Error) > 0 && self.goldens.discard_blessed() {
            return Err(failed!(
                "no golden was written, since an earlier step had an error"
            ));
        }
        for detail in details {
            eprintln!("{detail}");
        }
        done.and_then(|()| self.write_goldens())
    }

    /// Gives a case its verdict. `finished` tells whether every step had its chance to raise a
    /// finding.
    pub fn close(mut self, finished: bool) -> Outcome {
        if self.failures > SHOWN_FAILURES {
            let more = counted(self.failures - SHOWN_FAILURES, "more failure");
            self.outcome.fail(&failed!("and {more}"));
        }
        if finished {
            self.require_expected_findings();
            self.stores.retain(|_, ran| !*ran);
            self.outcome.idle_stores = self.stores.keys().cloned().collect();
        }
        if let Some(objections) = self.objections().filter(|_| !self.rules.lenient) {
            // The findings are the likely cause of any other failure, so they come first.
            let earlier = self.outcome.message.take();
            self.outcome
                .fail(&failed!("found {objections}").with_help(earlier));
        }
        if self.outcome.status == Status::Pass {
            if let Err(error) = self.write_goldens() {
                // Nothing is wrong with the case itself.
                self.outcome.fail(&failed!("{error}"));
                self.outcome.could_not_write = true;
            }
        } else if self.goldens.discard_blessed() {
            self.note("no golden was written, since the case fails for another reason".into());
        }
        self.outcome
    }

    fn require_expected_findings(&mut self) {
        for &(code, line) in &self.rules.expected_findings {
            let mut findings = self.outcome.findings.iter();
            if !findings.any(|finding| is_at(finding, code, line)) {
                let on_line = line.map_or(String::new(), |line| format!(" on line {line}"));
                let error =
                    failed!("the finding `{code}` was expected{on_line}, but did not occur");
                self.outcome.fail(&error);
            }
        }
    }
}

/// Whether a finding has this code, and either of its parties is on this line.
fn is_at(finding: &Finding, code: Code, line: Option<u32>) -> bool {
    let other = finding.other.as_ref().map(|other| &other.place);
    let mut places = finding.place.iter().chain(other);
    finding.code == code && line.is_none_or(|line| places.any(|place| place.line == line))
}
