//! One entry of the page: a line that unfolds into all that there is to tell.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::entry::Entry;
use super::{chain, finding, pictures};
use crate::model::folding::folded;
use crate::model::ruling::Ruling;
use crate::model::words::{counted, joined};
use crate::model::{Answer, Level, Outcome, Result};
use crate::report::label::Label;
use crate::suite::{Application, Verdict, shell_word};

/// `room` is how many more bytes of pictures the page may take.
pub fn render(entry: &Entry, is_open: bool, room: &mut usize) -> Result<Markup> {
    Ok(html! {
        details.case
            id=(entry.address())
            open[is_open]
            data-status=[entry.label().map(Label::word)]
            data-change=(joined(entry.changes(), " "))
            data-finding=(joined(entry.codes(), " "))
        {
            summary { (summary(entry)) }
            @match (entry.application, entry.run) {
                (Some(ran), _) => (application(ran)),
                (None, Some(run)) => p.path.quiet { (run.path.display()) },
                (None, None) => p { "The baseline has this case, and this run does not." },
            }
            (changes(entry))
            @if let Some(outcome) = entry.outcome() { (details(outcome, room)?) }
        }
    })
}

fn summary(entry: &Entry) -> Markup {
    let mut levels = BTreeMap::new();
    for finding in entry
        .outcome()
        .into_iter()
        .flat_map(|outcome| &outcome.findings)
    {
        let level = levels.entry(finding.code).or_insert(None);
        *level = (*level).max((!finding.expected).then_some(finding.level));
    }
    let words = |label: Label| match label {
        Label::KnownFailure => "known failure",
        Label::UnexpectedPass => "unexpected pass",
        Label::Plain(status) => status.name(),
    };
    html! {
        span.aside.quiet {
            @if let Some(run) = entry.run { (format!("{:.2} s ", run.seconds)) }
            a.address href={ "#" (entry.address()) } aria-label={ "Link to " (entry.name) } { "#" }
        }
        @if let Some(label) = entry.label() {
            span class={ "status " (label.word()) } { (words(label)) } " "
        }
        @for change in entry.changes() { span class={ "status " (change) } { (change) } " " }
        @if entry.application.is_some() { "the calls of " }
        b.name { (entry.name) }
        @if let Some(driver) = entry.run.and_then(|run| run.driver_name.as_ref()) {
            " on " span.driver { (driver) }
        }
        @for (code, level) in levels {
            " " code class={ "code " (level.map_or("quiet", Level::name)) } { (code) }
        }
    }
}

fn application(application: &Application) -> Markup {
    let command = joined(application.command.iter().map(|word| shell_word(word)), " ");
    html! {
        p.path {
            code { (command) } " made " (counted(application.dispatches, "dispatch"))
            @if let Some(status) = application.exit { ", and exited with status " (status) } "."
        }
    }
}

/// How it differs from the baseline, without what the page says elsewhere.
fn changes(entry: &Entry) -> Markup {
    let message = entry.outcome().and_then(|outcome| outcome.message.clone());
    let ruling = entry
        .outcome()
        .and_then(|outcome| Some(outcome.ruling.as_ref()?.to_string()));
    let elsewhere = Vec::from_iter(message.into_iter().chain(ruling));
    let details = entry.difference.iter().flat_map(|it| &it.details);
    let text = joined(details.filter(|detail| !elsewhere.contains(detail)), "\n");
    html! { @if !text.is_empty() { pre.message { (text) } } }
}

fn details(outcome: &Outcome, room: &mut usize) -> Result<Markup> {
    Ok(html! {
        @match Verdict::of(outcome) {
            Verdict::KnownFailure { reason } => p.message { "It is known to fail: " (reason) },
            Verdict::UnexpectedPass { reason } => p.message.warning {
                "It passed, though it is known to fail: " (reason) br;
                "Narrow or remove its " code { "[[known_failure]]" } "."
            },
            Verdict::Passed | Verdict::Skipped | Verdict::Failed | Verdict::Malformed => {},
        }
        @if let Some(ruled) = &outcome.ruling { (ruling(ruled)) }
        @for found in &folded(&outcome.findings) { (finding::render(found)) }
        @if let Some(message) = &outcome.message { pre.message { (message) } }
        (all_pictures(outcome, room)?)
        @if let Some(Answer::Chain(chain)) = &outcome.answer { (chain::render(chain)) }
        @for skipped in &outcome.not_checked { p.message.warning { (skipped) } }
        @for note in &outcome.notes { p.message { (note) } }
        @if !outcome.prints.is_empty() { pre { (outcome.prints.join("\n")) } }
    })
}

fn ruling(ruling: &Ruling) -> Markup {
    html! {
        section.ruling {
            h3 { "The verdict of the reference executor" }
            p.row {
                @for side in &ruling.sides {
                    span class={ "status " (side.standing) } {
                        (side.name.trim_matches('`')) ": " (side.standing)
                    }
                }
            }
            p.message { (finding::prose(&ruling.message)) }
        }
    }
}

fn all_pictures(outcome: &Outcome, room: &mut usize) -> Result<Markup> {
    let mut shown = Vec::new();
    for mismatch in &outcome.mismatches {
        if *room > 0 {
            let pictures = pictures::render(mismatch)?;
            *room = room.saturating_sub(pictures.0.len());
            shown.push(pictures);
        }
    }
    let left_out = outcome.mismatches_left_out + outcome.mismatches.len() - shown.len();
    Ok(html! {
        @for pictures in shown { (pictures) }
        @if left_out > 0 {
            p.quiet {
                "There was no room for the pictures of " (counted(left_out, "comparison")) "."
            }
        }
    })
}
