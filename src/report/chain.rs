//! A chain as JSON. It holds every link, however many the terminal folds.

use serde::Serialize;

use super::json::finding;
use crate::model::chain::{Chain, Link, LinkKind};

#[derive(Serialize)]
struct Json<'a, F> {
    format: u32,
    subject: String,
    value: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    driver_value: Option<&'a str>,
    findings: Vec<F>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parts_at: Option<usize>,
    chain: Vec<JsonLink<'a>>,
}

#[derive(Serialize)]
struct JsonLink<'a> {
    id: usize,
    kind: LinkKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    iteration: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invocation: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    expression: &'a str,
    value: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    from: &'a [usize],
}

pub fn json(chain: &Chain) -> String {
    let json = Json {
        format: 1,
        subject: chain.element.to_string(),
        value: &chain.value,
        expected: chain.expected.as_deref(),
        driver_value: chain.on_driver.as_deref(),
        findings: chain.findings.iter().map(finding).collect(),
        parts_at: chain
            .parting
            .as_ref()
            .and_then(|parting| Some(parting.at.as_ref()?.0)),
        chain: chain.links.iter().enumerate().map(link).collect(),
    };
    serde_json::to_string(&json).expect("it holds only text and numbers") + "\n"
}

fn link((id, link): (usize, &Link)) -> JsonLink<'_> {
    JsonLink {
        id,
        kind: link.kind,
        step: link.moment.map(|moment| moment.step.index),
        iteration: link.moment.and_then(|moment| moment.iteration),
        invocation: link.invocation,
        file: link.line().map(|(file, _)| file.display().to_string()),
        line: link.line().map(|(_, line)| line),
        expression: &link.expression,
        value: &link.value,
        note: link.note.as_deref(),
        from: &link.from,
    }
}
