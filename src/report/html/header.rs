//! The top of the page: what ran, when and where, and the totals, which are also the filters.

use std::collections::BTreeMap;
use std::time::SystemTime;

use chrono::DateTime;
use maud::{Markup, html};

use super::entry::Entry;
use crate::model::words::{joined, thousands};
use crate::recording::{Change, Comparison};
use crate::report::label::Label;
use crate::suite::Report;

pub struct Header<'a> {
    pub report: &'a Report,
    pub baseline: Option<&'a Comparison>,
    pub entries: &'a [Entry<'a>],
}

impl Header<'_> {
    /// It starts with what went wrong, since a browser's tab shows little else.
    pub fn title(&self) -> String {
        let changes = self.baseline.iter().flat_map(|all| all.totals());
        let failing = changes.filter(|(word, _)| word.parse().is_ok_and(Change::fails));
        let totals = failing.map(|(word, count)| format!("{} {word}", thousands(count)));
        let totals = joined(
            totals.chain(self.totals().into_iter().map(|(_, text)| text)),
            ", ",
        );
        match totals.is_empty() {
            true => heading(),
            false => format!("{totals} · {}", heading()),
        }
    }

    fn totals(&self) -> Vec<(Label, String)> {
        let mut totals = Label::totals(self.entries.iter().filter_map(Entry::outcome));
        totals.sort_by_key(|(label, _)| !label.went_wrong());
        totals
    }

    pub fn render(&self) -> Markup {
        html! {
            header {
                h1 { (heading()) }
                p.quiet { (now()) "glassay " (env!("CARGO_PKG_VERSION")) }
                @for (name, driver) in &self.report.drivers {
                    p.driver {
                        "Driver" @if let Some(name) = name { " " b { (name) } } ": "
                        (driver.identity)
                    }
                }
                @if let Some(baseline) = self.baseline {
                    p.driver { "Baseline: " (baseline.old) }
                    @for note in &baseline.notes { p.warning { (note) } }
                }
                (self.filters())
            }
        }
    }

    fn filters(&self) -> Markup {
        let mut codes = BTreeMap::<&str, usize>::new();
        for code in self.entries.iter().flat_map(Entry::codes) {
            *codes.entry(code.name()).or_default() += 1;
        }
        html! {
            form #filters role="search" autocomplete="off" {
                p.row {
                    @for (label, text) in self.totals() { (total("status", label.word(), &text)) }
                }
                @if let Some(baseline) = self.baseline {
                    p.row {
                        @for (word, count) in baseline.totals() {
                            (total("change", word, &format!("{} {word}", thousands(count))))
                        }
                    }
                }
                p.row.scripted {
                    input type="search" name="words" aria-label="Search"
                        placeholder="Search names, files and messages";
                    select name="finding" aria-label="Finding" {
                        option value="" { "Any finding, or none" }
                        @for (code, count) in codes {
                            option value=(code) { (code) " (" (thousands(count)) ")" }
                        }
                    }
                    button type="reset" { "Show all" }
                    span #shown .quiet role="status" {}
                }
            }
        }
    }
}

/// A count, which can be ticked to show only those cases.
fn total(group: &str, word: &str, text: &str) -> Markup {
    html! {
        label class={ "status " (word) } {
            input.scripted type="checkbox" name=(group) value=(word); (text)
        }
    }
}

/// The working folder stands for the project.
fn heading() -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    match folder.file_name() {
        Some(name) => format!("glassay report for {}", name.display()),
        None => "glassay report".to_owned(),
    }
}

fn now() -> Markup {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().ok();
    let now = elapsed.and_then(|elapsed| DateTime::from_timestamp(elapsed.as_secs() as i64, 0));
    html! {
        @if let Some(now) = now {
            time datetime={ (now.date_naive()) "T" (now.time()) "Z" } { (now) } " · "
        }
    }
}
