//! `glassay why`. The lines and values that a chain must hold are worked out from each shader.

mod chains;
mod command;
mod planted;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Project, Run};

/// Its body starts on line 5, if the declarations take one line.
fn project(declarations: &str, body: &str, case: &str) -> Project {
    let start = "#version 430\nlayout(local_size_x = 4) in;";
    let main = "void main() { uint i = gl_GlobalInvocationID.x;";
    Project::single(
        &format!("{start}\n{declarations}\n{main}\n{body}\n}}\n"),
        case,
    )
}

#[track_caller]
fn why(project: &Project, flags: &[&str]) -> (Run, Vec<Value>) {
    let (run, json) = project.json(&[&["why", "main.case.toml"], flags].concat());
    run.exits(0);
    let chain = json["chain"].as_array().unwrap().clone();
    for (id, link) in chain.iter().enumerate() {
        let sources = link["from"].as_array().unwrap();
        assert!(
            link["id"] == id
                && sources
                    .iter()
                    .all(|from| from.as_u64().unwrap() < chain.len() as u64)
        );
    }
    (run, chain)
}

fn lines(chain: &[Value]) -> Vec<u64> {
    Vec::from_iter(BTreeSet::from_iter(
        chain.iter().filter_map(|link| link["line"].as_u64()),
    ))
}

/// The x of each invocation that has a link on a line.
fn invocations_on(chain: &[Value], line: u64) -> Vec<u64> {
    let own = chain.iter().filter(|link| link["line"] == line);
    Vec::from_iter(BTreeSet::from_iter(
        own.filter_map(|link| link["invocation"][0].as_u64()),
    ))
}
