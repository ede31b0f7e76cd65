//! A finding beside the lines that it is about.

use maud::{Markup, html};

use crate::files;
use crate::model::diagnostic::Mark;
use crate::model::place::Excerpt;
use crate::model::{Finding, bounds};

/// Lines shown before and after the one concerned.
const CONTEXT: u32 = 2;

pub fn render(finding: &Finding) -> Markup {
    html! {
        section.finding {
            div {
                h3.message {
                    code class=(finding.level) { (finding.level) "[" (finding.code) "]" }
                    @if finding.expected { " (expected)" }
                    " " (prose(&finding.message))
                }
                ul.message {
                    @for remark in finding.remarks() { li.lines { (prose(&remark)) } }
                    @if let Some(help) = &finding.help { li.lines { b { "help: " } (prose(help)) } }
                }
                p.quiet { "For an example, run " code { "glassay explain " (finding.code) } "." }
            }
            div { @for mark in finding.marks() { (source(mark)) } }
        }
    }
}

/// A message, with what it has in backticks set as code.
pub fn prose(text: &str) -> Markup {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @if is_paired {
            @for (index, part) in text.split('`').enumerate() {
                @if index % 2 == 1 { code { (part) } } @else { (part) }
            }
        } @else { (text) }
    }
}

/// The marked line is the one that ran. Those around it are read now, if the file is still there.
fn source(Mark { place, label }: Mark) -> Markup {
    let text = files::read_text(&place.file, bounds::CASE_BYTES).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    let excerpt = |number: u32| match &place.excerpt {
        Some(excerpt) if number == place.line => Some(excerpt.clone()),
        _ => Some(Excerpt::new("", "", lines.get(number as usize - 1)?)),
    };
    let first = place.line.saturating_sub(CONTEXT).max(1);
    let last = place.line.saturating_add(CONTEXT);
    html! {
        p.place {
            span.quiet { (place) }
            @if let Some(label) = label { " " b.label { (prose(label)) } }
        }
        pre.source {
            @for number in first..=last {
                @if let Some(Excerpt { before, marked, after, .. }) = excerpt(number) {
                    span.line.concerned[number == place.line] data-number=(number) {
                        (before) @if !marked.is_empty() { mark { (marked) } } (after) "\n"
                    }
                }
            }
        }
    }
}
