//! The chain of a wrong value, folded as `glassay why` folds it.

use maud::{Markup, html};

use crate::model::Chain;
use crate::model::chain_text::{Part, ShownLine, Unfolding};

pub fn render(chain: &Chain) -> Markup {
    // The page has shown the findings already, so a line will do for each.
    let bare = Chain {
        findings: Vec::new(),
        ..chain.clone()
    };
    html! {
        section.chain {
            h3 { "Where the first wrong value came from" }
            @for finding in &chain.findings {
                p {
                    "The " code class=(finding.level) { (finding.code) }
                    @if let Some(place) = &finding.place { " at " (place) }
                    " lies on the chain, so start there."
                }
            }
            @for part in bare.parts(Unfolding::default()) {
                @match part {
                    Part::Text(text) => p.lines { (super::finding::prose(&text)) },
                    Part::Step(lines) => (step(&lines)),
                }
            }
        }
    }
}

fn step(lines: &[ShownLine]) -> Markup {
    html! {
        @if let Some(first) = lines.first() { p.quiet { (first.heading()) } }
        ol.links {
            @for ShownLine { link, source, remarks } in lines {
                li {
                    span.quiet { @if let Some(place) = &link.place { (place) } }
                    code.source { (source) }
                    code.values { (remarks) }
                }
            }
        }
    }
}
