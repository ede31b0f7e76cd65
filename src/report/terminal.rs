//! A run as a person reads it.
//!
//! The text always holds colours. The console strips them where they are unwanted.

use std::fmt::Display;

use annotate_snippets::Renderer;
use anstyle::{AnsiColor, Style};

use super::label::Label;
use crate::model::words::{counted, joined};
use crate::model::{Detail, Driver, Finding, NotChecked, Outcome, Status};
use crate::suite::{CaseReport, Report, Verdict};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// The line that says which driver the cases below it ran on.
pub fn driver(name: Option<&str>, driver: &Driver) -> String {
    let name = name.map(|name| format!(" {name}")).unwrap_or_default();
    paint(FAINT, format_args!("driver{name}: {}", driver.identity))
}

impl Label {
    /// The length of the longest word.
    const WIDTH: usize = "timeout".len();

    fn style(self) -> Style {
        match self {
            Self::Plain(Status::Pass) => GOOD,
            Self::Plain(Status::Skip) => FAINT,
            Self::Plain(_) => BAD,
            Self::KnownFailure | Self::UnexpectedPass => NOTABLE,
        }
    }

    /// The word in its colour, padded to `width`.
    fn painted(self, width: usize) -> String {
        let word = self.word();
        paint(self.style(), format_args!("{word:<width$}"))
    }
}

/// Prints, findings and messages, with each finding in the colour of its level.
pub fn details(outcome: &Outcome) -> Vec<String> {
    let verdict = Verdict::of(outcome);
    let parts = match verdict {
        Verdict::KnownFailure { .. } => Vec::new(),
        _ => outcome.parts(),
    };
    let coloured = parts.into_iter().map(|part| match part {
        Detail::Finding(found) => finding(&found),
        Detail::NotChecked(NotChecked { check, reason }) => {
            let heading = paint(NOTABLE, format_args!("not checked[{check}]"));
            format!("{heading}: {reason}")
        }
        Detail::Print(_) | Detail::Note(_) | Detail::Message(_) => part.to_string(),
    });
    coloured.chain(verdict.remark()).collect()
}

/// A finding, in the colour of its level.
pub fn finding(finding: &Finding) -> String {
    const COLOURED: Renderer = Renderer::styled().error(BAD).warning(NOTABLE);
    finding.diagnostic().draw(&COLOURED)
}

/// One line, and below it whatever there is to tell.
pub fn case(case: &CaseReport) -> String {
    let label = Label::of(&case.outcome).painted(Label::WIDTH);
    let time = paint(FAINT, format_args!("({:.2} s)", case.seconds));
    let line = format!("{label} {} {time}", case.name);
    match (details(&case.outcome).join("\n"), case.outcome.status) {
        (details, _) if details.is_empty() => line,
        (details, Status::Skip) => format!("{line}: {details}"),
        (details, _) => format!("{line}\n{details}\n"),
    }
}

/// A row for each case, and a column for each driver.
pub fn table(report: &Report) -> String {
    let name_lengths = report.cases.iter().map(|case| case.name.chars().count());
    let name_width = name_lengths.fold("case".len(), usize::max);
    let drivers: Vec<&str> = report
        .drivers
        .iter()
        .map(|(name, _)| name.as_deref().unwrap_or_default())
        .collect();
    let width_of = |driver: &str| driver.chars().count().max(Label::WIDTH);

    let mut text = format!("{:<name_width$}", "case");
    for driver in &drivers {
        text += &format!("  {driver:<0$}", width_of(driver));
    }
    // The runs of one case follow each other.
    for runs in report.cases.chunk_by(|a, b| a.name == b.name) {
        text += &format!("\n{:<name_width$}", runs[0].name);
        for &driver in &drivers {
            let width = width_of(driver);
            let run = runs
                .iter()
                .find(|run| run.driver_name.as_deref() == Some(driver));
            text += "  ";
            text += &match run {
                Some(run) => Label::of(&run.outcome).painted(width),
                None => paint(FAINT, format_args!("{:<width$}", "-")),
            };
        }
    }
    text
}

/// A line for each case that drivers disagree about, if there are any.
pub fn rulings(report: &Report) -> Option<String> {
    let firsts = report
        .cases
        .chunk_by(|a, b| a.name == b.name)
        .map(|runs| &runs[0]);
    let lines =
        firsts.filter_map(|case| Some(format!("{}: {}", case.name, case.outcome.ruling.as_ref()?)));
    Some(joined(lines, "\n")).filter(|text| !text.is_empty())
}

/// The cases that went wrong, and then the totals.
pub fn summary(report: &Report, seconds: f64) -> String {
    let mut lines = Vec::new();
    // A lone case has only just been shown.
    if report.cases.len() > 1 {
        lines.extend(report.cases.iter().filter_map(failure_line));
    }
    let cases = counted(report.cases.len(), "case");
    lines.push(format!("{cases} in {seconds:.2} s: {}", totals(report)));
    lines.join("\n")
}

fn failure_line(case: &CaseReport) -> Option<String> {
    let label = Label::of(&case.outcome);
    if !label.went_wrong() {
        return None;
    }
    let line = format!("{} {}", label.painted(Label::WIDTH), case.path.display());
    Some(match &case.driver_name {
        Some(driver) => format!("{line} on {driver}"),
        None => line,
    })
}

/// As in `12 passed, 1 failed`.
fn totals(report: &Report) -> String {
    if report.cases.is_empty() {
        return "nothing to run".to_owned();
    }
    let totals = Label::totals(report.cases.iter().map(|case| &case.outcome));
    joined(
        totals
            .iter()
            .map(|(label, text)| paint(label.style(), text)),
        ", ",
    )
}

/// Whether there is more to say than that it passed or was skipped.
pub fn is_notable(outcome: &Outcome) -> bool {
    outcome.status != Status::Skip
        && (outcome.status != Status::Pass || !details(outcome).is_empty())
}
