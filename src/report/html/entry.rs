//! What the page lists, in what order, and under which address.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::model::{Code, Outcome, Status};
use crate::recording::{Change, Comparison, Difference};
use crate::report::label::Label;
use crate::suite::{Application, CaseReport, Report};

/// A case on one driver, a captured application, or a case that only the baseline has.
pub struct Entry<'a> {
    pub name: &'a str,
    pub run: Option<&'a CaseReport>,
    pub application: Option<&'a Application>,
    pub difference: Option<&'a Difference>,
}

/// The order of the page.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Failure,
    UnexpectedPass,
    /// A warning, a missed check, or a change that fails nothing.
    Remark,
    KnownFailure,
    Pass,
    Skip,
}

pub fn all<'a>(report: &'a Report, baseline: Option<&'a Comparison>) -> Vec<Entry<'a>> {
    let of_run = |run: &'a CaseReport| Entry {
        name: &run.name,
        run: Some(run),
        application: None,
        difference: baseline.and_then(|all| Some(&all.case(&run.name)?.difference)),
    };
    let changes = baseline.iter().flat_map(|all| &all.cases);
    let removed = changes.filter(|case| case.difference.change == Change::Removed);
    let removed = removed.map(|case| Entry {
        name: &case.name,
        run: None,
        application: None,
        difference: Some(&case.difference),
    });
    let application = report.application.iter().map(|application| Entry {
        application: Some(application),
        ..of_run(&application.report)
    });
    let mut entries: Vec<Entry> = application
        .chain(report.cases.iter().map(of_run))
        .chain(removed)
        .collect();
    entries.sort_by_key(Entry::urgency);
    entries
}

impl Entry<'_> {
    pub fn outcome(&self) -> Option<&Outcome> {
        self.run.map(|run| &run.outcome)
    }

    pub fn label(&self) -> Option<Label> {
        self.outcome().map(Label::of)
    }

    /// How it differs from the baseline, in the words of [`Comparison::totals`].
    pub fn changes(&self) -> impl Iterator<Item = &'static str> {
        let slower = self.difference.filter(|it| it.slower).map(|_| "slower");
        self.difference
            .map(|it| it.change.name())
            .into_iter()
            .chain(slower)
    }

    pub fn codes(&self) -> BTreeSet<Code> {
        let findings = self
            .outcome()
            .into_iter()
            .flat_map(|outcome| &outcome.findings);
        findings.map(|finding| finding.code).collect()
    }

    pub fn deserves_unfolding(&self) -> bool {
        self.urgency() <= Urgency::UnexpectedPass
    }

    /// What follows `#` in a link to it. It is the same in every run.
    pub fn address(&self) -> String {
        let driver = self.run.and_then(|run| run.driver_name.as_deref());
        match (self.application, driver) {
            (Some(_), _) => "application".to_owned(),
            (None, Some(driver)) => format!("case-{}@{}", escaped(self.name), escaped(driver)),
            (None, None) => format!("case-{}", escaped(self.name)),
        }
    }

    fn urgency(&self) -> Urgency {
        let has_warning = |outcome: &Outcome| {
            !outcome.not_checked.is_empty() || outcome.findings.iter().any(|it| !it.expected)
        };
        let has_changed = self.changes().any(|word| word != Change::Same.name());
        match self.label() {
            _ if self.difference.is_some_and(|it| it.change.fails()) => Urgency::Failure,
            Some(label) if label.went_wrong() => Urgency::Failure,
            Some(Label::UnexpectedPass) => Urgency::UnexpectedPass,
            Some(Label::KnownFailure) => Urgency::KnownFailure,
            _ if has_changed || self.outcome().is_some_and(has_warning) => Urgency::Remark,
            Some(Label::Plain(Status::Skip)) => Urgency::Skip,
            Some(Label::Plain(_)) | None => Urgency::Pass,
        }
    }
}

/// A name in characters that no browser or chat program changes. No two names give the same.
fn escaped(name: &str) -> String {
    let mut text = String::new();
    for byte in name.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_./=".contains(&byte) {
            text.push(byte.into());
        } else {
            let _ = write!(text, "~{byte:02x}");
        }
    }
    text
}
