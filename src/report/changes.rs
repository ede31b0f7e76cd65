//! A comparison of two recordings, as a person reads it.

use super::terminal::{BAD, FAINT, GOOD, NOTABLE, paint};
use crate::model::words::{counted, joined, thousands};
use crate::recording::{CaseChange, Change, Comparison};

pub fn render(comparison: &Comparison) -> String {
    let mut lines = vec![
        format!("old: {}", comparison.old),
        format!("new: {}", comparison.new),
    ];
    for limit in &comparison.limits {
        let [old, new] = [limit.old, limit.new].map(|value| value.map_or("none".into(), thousands));
        lines.push(format!("limit {}: {old} -> {new}", limit.name));
    }
    for (verb, names) in [
        ("removed", &comparison.extensions_removed),
        ("added", &comparison.extensions_added),
    ] {
        if !names.is_empty() {
            lines.push(format!(
                "{} {verb}: {}",
                counted(names.len(), "extension"),
                joined(names, " ")
            ));
        }
    }
    lines.extend(
        comparison
            .notes
            .iter()
            .map(|note| format!("{}: {note}", paint(NOTABLE, "note"))),
    );
    lines.push(String::new());
    let notable =
        |case: &&CaseChange| case.difference.change != Change::Same || case.difference.slower;
    for CaseChange { name, difference } in comparison.cases.iter().filter(notable) {
        let slower = if difference.slower {
            paint(NOTABLE, " (slower)")
        } else {
            String::new()
        };
        lines.push(format!(
            "{} {name}{slower}",
            paint(
                style(difference.change),
                format_args!("{:<9}", difference.change)
            )
        ));
        lines.extend(
            difference
                .details
                .iter()
                .flat_map(|detail| detail.lines())
                .map(|line| format!("    {line}")),
        );
    }
    lines.push(totals(comparison));
    lines.join("\n")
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
