//! One page that needs no other file: failures first, with their pictures and findings.
//!
//! maud escapes everything in the page except the style and the script, which are ours.

mod finding;
mod pictures;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use crate::files;
use crate::model::folding::folded;
use crate::model::words::{joined, thousands};
use crate::model::{Outcome, Result, Status};
use crate::recording::{Comparison, Difference};
use crate::suite::{CaseReport, Report, Verdict};

const SCRIPT: &str = include_str!("report.js");
const STYLE: &str = include_str!("report.css");

/// Writes `index.html` in `folder`.
pub fn write(report: &Report, baseline: Option<&Comparison>, folder: &Path) -> Result<()> {
    files::write(
        &folder.join("index.html"),
        page(report, baseline)?.into_string().as_bytes(),
    )
}

fn page(report: &Report, baseline: Option<&Comparison>) -> Result<Markup> {
    let change = |case: &CaseReport| Some(&baseline?.case(&case.name)?.difference);
    let mut cases: Vec<&CaseReport> = report.cases.iter().collect();
    // Failures, then known failures, then warnings, then the rest.
    cases.sort_by_key(|case| {
        let outcome = &case.outcome;
        let fails = is_failure(outcome, change(case));
        (!fails, outcome.status.is_ok(), outcome.findings.is_empty())
    });
    if let Some(application) = &report.application {
        cases.insert(0, &application.report);
    }
    // The page may load nothing and run no other script, whatever a shader's text holds.
    let policy = format!(
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{}'",
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT.replace("\r\n", "\n")))
    );
    Ok(html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(policy);
                title { "glassay report" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (header(report, baseline))
                main { @for case in &cases { (section(case, change(case))?) } }
                script type="module" { (PreEscaped(SCRIPT)) }
            }
        }
    })
}

/// The totals, the drivers, and the baseline with its own totals.
fn header(report: &Report, baseline: Option<&Comparison>) -> Markup {
    let count = |status| {
        let application = report.application.as_ref().map(|ran| &ran.report);
        let statuses = report
            .cases
            .iter()
            .chain(application)
            .map(|case| case.outcome.status);
        statuses.filter(|found| *found == status).count()
    };
    let total = |name: &str, count: usize| {
        html! { span class={ "status " (name) } { (thousands(count)) " " (name) } " " }
    };
    html! {
        header {
            h1 { "glassay report" }
            p {
                @for &(name, status) in Status::NAMED.iter().rev() {
                    @if count(status) > 0 { (total(name, count(status))) }
                }
            }
            @for (name, driver) in &report.drivers {
                p.quiet { @if let Some(name) = name { b { (name) } ": " } (driver.identity) }
            }
            @if let Some(baseline) = baseline {
                p.quiet { "Baseline: " (baseline.old) }
                p { @for (name, count) in baseline.totals() { (total(name, count)) } }
                @for note in &baseline.notes { p.warning { (note) } }
            }
        }
    }
}

fn is_failure(outcome: &Outcome, difference: Option<&Difference>) -> bool {
    matches!(Verdict::of(outcome), Verdict::Failed | Verdict::Malformed)
        || difference.is_some_and(|difference| difference.change.fails())
}

/// One case, unfolded if it failed.
fn section(case: &CaseReport, difference: Option<&Difference>) -> Result<Markup> {
    let outcome = &case.outcome;
    let details = difference.iter().flat_map(|difference| &difference.details);
    let change = joined(
        details.filter(|detail| Some(*detail) != outcome.message.as_ref()),
        "\n",
    );
    Ok(html! {
        details.case open[is_failure(outcome, difference)] {
            summary {
                span class={ "status " (outcome.status) } { (outcome.status) } " "
                @if let Some(Difference { change, .. }) = difference {
                    span class={ "status " (change) } { (change) } " "
                }
                b.name { (case.name) }
                @if let Some(driver) = &case.driver_name { " on " (driver) }
                @for finding in &outcome.findings {
                    " " code class=(finding.level) { (finding.code) }
                }
                span.quiet { (format!("{:.2} s", case.seconds)) }
            }
            p.quiet { (case.path.display()) }
            @if let Some(reason) = &outcome.known_failure { p { "Known to fail: " (reason) } }
            @if !change.is_empty() { pre.message { (change) } }
            @for found in &folded(&outcome.findings) { (finding::render(found)) }
            @if let Some(message) = &outcome.message { pre.message { (message) } }
            @for mismatch in &outcome.mismatches { (pictures::render(mismatch)?) }
            @for skipped in &outcome.not_checked { p.warning { (skipped) } }
            @for note in &outcome.notes { p { (note) } }
            @if !outcome.prints.is_empty() { pre { (outcome.prints.join("\n")) } }
        }
    })
}
