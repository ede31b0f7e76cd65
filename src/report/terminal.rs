//! A run as a person reads it. The text holds colours, which the console strips where they are unwanted.

use std::fmt::Display;

use annotate_snippets::Renderer;
use anstyle::{AnsiColor, Style};

use crate::model::words::{counted, joined, thousands};
use crate::model::{Detail, Driver, Finding, NotChecked, Outcome, Status};
use crate::suite::{CaseReport, Report, Verdict};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn driver(name: Option<&str>, driver: &Driver) -> String {
    let name = name.map(|name| format!(" {name}")).unwrap_or_default();
    paint(FAINT, format_args!("driver{name}: {}", driver.identity))
}

fn label(outcome: &Outcome) -> (Style, &'static str) {
    match Verdict::of(outcome) {
        Verdict::Passed => (GOOD, "pass"),
        Verdict::Skipped => (FAINT, "skip"),
        Verdict::KnownFailure { .. } => (NOTABLE, "xfail"),
        Verdict::UnexpectedPass { .. } => (NOTABLE, "xpass"),
        Verdict::Failed | Verdict::Malformed => (BAD, outcome.status.name()),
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
        Detail::Finding(found) => finding(found),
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
    let (style, word) = label(&case.outcome);
    let time = paint(FAINT, format_args!("({:.2} s)", case.seconds));
    let line = format!(
        "{} {} {time}",
        paint(style, format_args!("{word:<7}")),
        case.name
    );
    match (details(&case.outcome).join("\n"), case.outcome.status) {
        (details, _) if details.is_empty() => line,
        (details, Status::Skip) => format!("{line}: {details}"),
        (details, _) => format!("{line}\n{details}\n"),
    }
}

/// A row for each case, and a column for each driver.
pub fn table(report: &Report) -> String {
    let first = report
        .cases
        .iter()
        .map(|case| case.name.chars().count())
        .max()
        .unwrap_or(0)
        .max("case".len());
    let names: Vec<&str> = report
        .drivers
        .iter()
        .map(|(name, _)| name.as_deref().unwrap_or_default())
        .collect();
    let cell = |text: &str, driver: &str| {
        format!("{text:<0$}", driver.chars().count().max("timeout".len()))
    };
    let heading = format!(
        "{:<first$}  {}",
        "case",
        joined(names.iter().map(|name| cell(name, name)), "  ")
    );
    let rows = report.cases.chunk_by(|a, b| a.name == b.name).map(|row| {
        let cells = names.iter().map(|&name| {
            let case = row
                .iter()
                .find(|case| case.driver_name.as_deref() == Some(name));
            let (style, word) = case.map_or((FAINT, "-"), |case| label(&case.outcome));
            paint(style, cell(word, name))
        });
        format!("{:<first$}  {}", row[0].name, joined(cells, "  "))
    });
    joined(std::iter::once(heading).chain(rows), "\n")
}

/// The cases that went wrong, and then the totals.
pub fn summary(report: &Report, seconds: f64) -> String {
    const WORDS: [(&str, &str); 8] = [
        ("pass", "passed"),
        ("fail", "failed"),
        ("crash", "crashed"),
        ("timeout", "timed out"),
        ("error", "malformed"),
        ("xfail", "failed as known"),
        ("xpass", "passed unexpectedly"),
        ("skip", "skipped"),
    ];
    let mut lines = Vec::new();
    for case in report
        .cases
        .iter()
        .filter(|case| report.cases.len() > 1 && label(&case.outcome).0 == BAD)
    {
        let on = case
            .driver_name
            .as_ref()
            .map(|name| format!(" on {name}"))
            .unwrap_or_default();
        lines.push(format!(
            "{} {}{on}",
            paint(BAD, format_args!("{:<7}", case.outcome.status)),
            case.path.display()
        ));
    }
    let totals = WORDS.iter().filter_map(|(word, past)| {
        let mut labels = report
            .cases
            .iter()
            .map(|case| label(&case.outcome))
            .filter(|label| label.1 == *word);
        let (style, _) = labels.next()?;
        Some(paint(
            style,
            format_args!("{} {past}", thousands(1 + labels.count())),
        ))
    });
    let totals = if report.cases.is_empty() {
        "nothing to run".to_owned()
    } else {
        joined(totals, ", ")
    };
    lines.push(format!(
        "{} in {seconds:.2} s: {totals}",
        counted(report.cases.len(), "case")
    ));
    lines.join("\n")
}

/// Whether there is more to say than that it passed or was skipped.
pub fn is_notable(outcome: &Outcome) -> bool {
    outcome.status != Status::Skip
        && (outcome.status != Status::Pass || !details(outcome).is_empty())
}
