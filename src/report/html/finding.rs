//! A finding beside the lines that it is about.

use maud::{Markup, html};

use crate::files;
use crate::model::place::Excerpt;
use crate::model::words::thousands;
use crate::model::{Finding, Place, bounds};

/// Lines shown before and after the one concerned.
const CONTEXT: u32 = 3;

pub fn render(finding: &Finding) -> Markup {
    let other = finding
        .other
        .as_ref()
        .map(|other| &other.place)
        .filter(|other| Some(*other) != finding.place.as_ref());
    html! {
        section.finding {
            div {
                h3 {
                    code class=(finding.level) { (finding.level) "[" (finding.code) "]" }
                    @if finding.expected { " (expected)" }
                    " " (finding.message)
                }
                ul {
                    @for note in &finding.notes { li { (note) } }
                    @if let Some(step) = finding.step.filter(|step| *step > 0 || finding.iteration.is_some()) {
                        li { "in step " (step) @if let Some(iteration) = finding.iteration { ", iteration " (iteration) } }
                    }
                    @if finding.later > 0 { li { "and " (thousands(finding.later)) " more in later dispatches" } }
                    @if let Some(help) = &finding.help { li { b { "help: " } (help) } }
                }
            }
            div { @for place in finding.place.iter().chain(other) { (source(place)) } }
        }
    }
}

/// The marked line is the one that ran. Those around it are read now, and left out if the file has gone.
fn source(place: &Place) -> Markup {
    let text = files::read_text(&place.file, bounds::CASE_BYTES).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    let line = |number: u32| {
        lines
            .get(number as usize - 1)
            .map(|line| Excerpt::new("", "", line))
    };
    html! {
        p.quiet { (place) }
        pre.source {
            @for number in place.line.saturating_sub(CONTEXT).max(1)..=place.line.saturating_add(CONTEXT) {
                @let is_concerned = number == place.line;
                @if let Some(Excerpt { before, marked, after, .. }) = place.excerpt.clone().filter(|_| is_concerned).or_else(|| line(number)) {
                    span.line.concerned[is_concerned] data-number=(number) {
                        (before) @if !marked.is_empty() { mark { (marked) } } (after) "\n"
                    }
                }
            }
        }
    }
}
