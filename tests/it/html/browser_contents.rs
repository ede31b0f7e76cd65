//! What the report says of findings, chains, baselines, drivers and applications.

use serde_json::json;

use crate::support::Project;
use crate::support::cases::{OTHER_DRIVER, expect_grey};

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn both_parties_of_a_race_are_labelled() {
    let shader = "#version 430
        layout(local_size_x = 2) in;
        layout(std430) buffer Out { uint result[]; };
        shared uint tile[2];
        void main() {
            uint l = gl_LocalInvocationIndex;
            tile[l] = l;
            result[l] = tile[l ^ 1u];
        }";
    let project = Project::new();
    project.write("a.comp", shader);
    project
        .run(&["run", "a.comp", "--threads", "2", "--html", "report"])
        .exits(1);
    let expected = json!([
        [
            "a.comp:8 invocation (1, 0, 0) reads here",
            "a.comp:7 invocation (0, 0, 0) writes here"
        ],
        ["tile[l ^ 1u]", "tile[l]"],
    ]);
    assert_eq!(project.texts(&[".place", "mark"]), expected);
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn a_wrong_value_has_its_chain() {
    let project = Project::new();
    let seen =
        project
            .failing("a")
            .report(&[])
            .texts(&[".chain h3 + p", ".links .quiet", ".values"]);
    assert!(
        seen[0][0]
            .as_str()
            .unwrap()
            .starts_with("red, green and blue of texel (0, 0) of target are"),
        "{seen}"
    );
    assert_eq!(seen[1], json!(["glsl/fill.comp:10", "glsl/fill.comp:6"]));
    assert!(
        seen[2][1].as_str().unwrap().starts_with("steps = 10.0"),
        "{seen}"
    );
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn a_baseline_names_what_was_removed_and_pictures_what_changed() {
    let project = Project::new();
    project
        .fill_case("edited", 10, "")
        .passing("gone")
        .passing("kept");
    project.run(&["record", "--out", "before"]).exits(0);
    std::fs::remove_file(project.path("glsl/gone.case.toml")).unwrap();
    project
        .fill_case("edited", 20, "")
        .report(&["--baseline", "before"]);
    let names = [
        "[data-change~=changed] .name",
        "[data-change=removed] .name",
        ".case .name",
    ];
    assert_eq!(
        project.texts(&names),
        json!([["edited"], ["gone"], ["edited", "gone", "kept"]])
    );
    let expected = json!([[
        "256 texels are beyond the tolerance.",
        "baseline",
        "now",
        "difference",
        "baseline | now",
        "texel (0, 0): beyond the tolerance, 1 of 256",
        "(10, 10, 10, 255)",
        "(20, 20, 20, 255)",
    ]]);
    assert_eq!(project.visit("starts", ""), expected);
}

#[test]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn the_reference_says_which_driver_is_right() {
    let project = Project::new();
    project.write("glassay.toml", OTHER_DRIVER);
    project.fill_case(
        "a",
        10,
        &format!("defines = {{ BIAS = 50 }}\n{}", expect_grey(10)),
    );
    project.report(&["--driver", "default", "--driver", "other"]);
    let seen = project.texts(&["[id='case-a@other'] .ruling .status"]);
    assert_eq!(seen, json!([["default: agrees", "other: departs"]]));
}

#[test]
#[cfg(capture)]
#[ignore = "needs Node.js and Chromium: run `make test-browser`"]
fn an_application_s_finding_shows_both_calls() {
    let project = Project::new();
    project.write("particles.c", include_str!("../../../examples/particles.c"));
    let script =
        "cc -g particles.c -o app -lEGL -lOpenGL && $GLASSAY capture --html report -- ./app";
    project.shell(script).exits(1);
    let seen = project.texts(&[
        "#application .path",
        "#application .label",
        "#application mark",
    ]);
    let expected = json!([
        ["./app made 240 dispatches, and exited with status 0."],
        ["read as vertices here", "written here"],
        ["glDrawArrays", "glDispatchCompute"],
    ]);
    assert_eq!(seen, expected);
}
