//! A comparison of two recordings, as a person reads it.

use super::terminal::{BAD, FAINT, GOOD, NOTABLE, paint};
use crate::model::words::{counted, joined, thousands};
use crate::recording::{CaseChange, Change, Comparison};

/// How the drivers differ, then each case that is not the same, then the totals.
pub fn render(comparison: &Comparison) -> String {
    let mut lines = driver_changes(comparison);
    for note in &comparison.notes {
        lines.push(format!("{}: {note}", paint(NOTABLE, "note")));
    }
    lines.push(String::new());
    lines.extend(comparison.cases.iter().flat_map(case_change));
    lines.push(totals(comparison));
    lines.join("\n")
}

fn driver_changes(comparison: &Comparison) -> Vec<String> {
    let mut lines = vec![
        format!("old: {}", comparison.old),
        format!("new: {}", comparison.new),
    ];
    for limit in &comparison.limits {
        let [old, new] = [limit.old, limit.new].map(|value| value.map_or("none".into(), thousands));
        lines.push(format!("limit {}: {old} -> {new}", limit.name));
    }
    let extensions = [
        ("removed", &comparison.extensions_removed),
        ("added", &comparison.extensions_added),
    ];
    for (verb, names) in extensions {
        if !names.is_empty() {
            let count = counted(names.len(), "extension");
            lines.push(format!("{count} {verb}: {}", joined(names, " ")));
        }
    }
    lines
}

/// A heading with the details below it, or nothing for a case that is as it was.
fn case_change(CaseChange { name, difference }: &CaseChange) -> Vec<String> {
    let change = difference.change;
    if change == Change::Same && !difference.slower {
        return Vec::new();
    }
    let mut heading = format!(
        "{} {name}",
        paint(style(change), format_args!("{change:<9}"))
    );
    if difference.slower {
        heading += &paint(NOTABLE, " (slower)");
    }
    let details = difference.details.iter().flat_map(|detail| detail.lines());
    let indented = details.map(|line| format!("    {line}"));
    std::iter::once(heading).chain(indented).collect()
}

fn style(change: Change) -> anstyle::Style {
    match change {
        Change::Regressed | Change::Changed => BAD,
        Change::Flaky | Change::Drift => NOTABLE,
        Change::Fixed | Change::Same => GOOD,
        Change::Added | Change::Removed => FAINT,
    }
}

fn totals(comparison: &Comparison) -> String {
    let painted = |(name, count): (&str, usize)| {
        paint(
            name.parse().map_or(NOTABLE, style),
            format_args!("{} {name}", thousands(count)),
        )
    };
    format!(
        "{} compared: {}",
        counted(comparison.cases.len(), "case"),
        joined(comparison.totals().map(painted), ", ")
    )
}
