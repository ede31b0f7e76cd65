//! Finding a case in the report.

use std::time::SystemTime;

use serde_json::json;

use super::{NAME, two_cases};
use crate::support::Project;

const KNOWN: &str = "known_failure = [{ driver = 'llvmpipe', reason = 'it <i>rounds</i>' }]";

fn every_status() -> Project {
    let project = two_cases();
    project.failing("b-known").prepend("b-known", KNOWN);
    project.passing("c-mended").prepend("c-mended", KNOWN);
    project
        .passing("0-skipped")
        .prepend("0-skipped", "requires = ['GL 9.9']");
    project.report(&[]);
    project
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn failures_come_first_and_each_status_has_its_own_look() {
    let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let (before, project) = (now(), every_status());
    let seen = project.visit("skim", "");
    assert_eq!(
        seen["names"],
        json!([NAME, "c-mended", "b-known", "a", "0-skipped"])
    );
    assert_eq!(seen["unfolded"], json!([NAME, "c-mended"]));
    assert_eq!(
        seen["badges"],
        json!(["fail", "unexpected pass", "known failure", "pass", "skip"])
    );
    assert_eq!(seen["colours"], 5);
    let title = seen["title"].as_str().unwrap();
    assert!(
        title.starts_with("1 failed, 1 passed, 1 failed as known, 1 passed unexpectedly"),
        "{title}"
    );
    assert!(
        seen["driver"][0]
            .as_str()
            .unwrap()
            .starts_with("Driver: llvmpipe"),
        "{seen}"
    );
    assert!((before..=now()).contains(&seen["date"].as_u64().unwrap()));
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn cases_are_found_by_words_status_and_finding() {
    let expected = json!({
        "byMessage": [NAME],
        "byName": ["c-mended", "b-known"],
        "byStatus": ["b-known", "0-skipped"],
        "count": "2 of 5 shown",
        "byFinding": [NAME],
    });
    assert_eq!(every_status().visit("filter", ""), expected);
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn a_link_opens_one_case_of_two_thousand_and_the_rest_cost_nothing() {
    let project = Project::new();
    for number in 0..1999 {
        match number % 50 {
            0 => project.failing(&format!("many/{number}")),
            _ => project.write(
                format!("glsl/many/{number}.case.toml"),
                "requires = ['GL 9.9']\nstep = [{ finish = true }]",
            ),
        };
    }
    project.passing("über #1 & <b>");
    let mut seen = project.report(&[]).visit("link", "über #1 & <b>");
    assert!(seen["drawn"].take().as_u64().unwrap() < 10);
    let expected = json!({
        "unfoldedAtFirst": 25,
        "address": "#case-~c3~bcber~20~231~20~26~20~3cb~3e",
        "isInView": true,
        "found": ["many/1234"],
        "pastFilter": true,
        "drawn": null,
    });
    assert_eq!(seen, expected);
}
