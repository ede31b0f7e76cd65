//! Where drivers disagree, the reference says which is right.

use serde_json::Value;

use crate::support::Project;
use crate::support::cases::OTHER_DRIVER;

const BOTH: [&str; 4] = ["--driver", "other", "--driver", "default"];
const CASE: &str = "buffers.Out = { len = 4, fill = 0 }
step = [{ shader = 'a.comp', groups = [1], uniforms = { x = 1.0 } }]
expect = [{ buffer = 'Out', values = { sums = [VALUE, VALUE, VALUE, VALUE] }, tolerance = { abs = 1e-5 } }]";

/// The driver `other` lacks the extension, and so stands in for one that computes otherwise.
fn project(statement: &str, error: &str, expected: &str) -> Project {
    let project = Project::new();
    let shader = format!(
        "#version 430
        #ifdef GL_ARB_shader_group_vote
        #define ERROR 0.0
        #else
        #define ERROR {error}
        #endif
        layout(local_size_x = 4) in;
        layout(std430) buffer Out {{ float sums[]; }};
        uniform float x;
        void main() {{ uint i = gl_LocalInvocationID.x; {statement} }}"
    );
    project
        .write("glassay.toml", OTHER_DRIVER)
        .write("a.comp", shader);
    project.write("a.case.toml", CASE.replace("VALUE", expected));
    project
}

fn standings(report: &Value) -> Vec<&str> {
    let sides = report["cases"][0]["reference"]["sides"]
        .as_array()
        .expect("a ruling");
    sides
        .iter()
        .map(|side| side["standing"].as_str().unwrap())
        .collect()
}

fn on_both(project: &Project) -> (crate::support::Run, Value) {
    project.json(&[&["test", "."], &BOTH[..]].concat())
}

#[test]
fn the_driver_that_departs_is_named_whatever_the_case_expects() {
    for expected in ["2.0", "2.5"] {
        let (run, report) = on_both(&project("sums[i] = x + x + ERROR;", "0.5", expected));
        run.exits(1)
            .says("`other` departs from the specification: `Out` is off by up to 0.5");
        run.says("`default` agrees with the specification");
        assert_eq!(standings(&report), ["departs", "agrees"]);
    }
}

#[test]
fn an_error_that_glsl_allows_is_no_fault_but_a_larger_one_is() {
    let (run, report) = on_both(&project("sums[i] = sin(x) + ERROR;", "0.0002", "0.841471"));
    run.says("both are within what the specification allows");
    assert_eq!(standings(&report), ["allowed", "agrees"]);
    let (_, report) = on_both(&project("sums[i] = sin(x) + ERROR;", "0.02", "0.841471"));
    assert_eq!(standings(&report), ["departs", "agrees"]);
}

#[test]
fn no_driver_is_blamed_for_a_race() {
    let (run, report) = on_both(&project("sums[0] = x + float(i) + ERROR;", "0.5", "9.0"));
    run.says("no driver is at fault: `race`");
    assert_eq!(standings(&report), ["undefined", "undefined"]);
}

#[test]
fn a_baseline_says_which_driver_is_right() {
    let project = project("sums[i] = x + x + ERROR;", "0.5", "2.0");
    project.run(&["record", ".", "--out", "before", "--driver", "other"]);
    let (run, report) = project.json(&["test", "a.case.toml", "--baseline", "before"]);
    run.says("the old driver departs from the specification")
        .says("the new driver agrees");
    assert_eq!(standings(&report), ["departs", "agrees"]);
}

#[test]
fn a_reduced_case_expects_the_value_that_is_right() {
    let project = project("sums[i] = x + x + ERROR;", "0.5", "2.0");
    project.write("a.case.toml", CASE.split("expect").next().unwrap());
    let run = project.run(&[&["reduce", "a.case.toml", "--out", "small"], &BOTH[..]].concat());
    run.says("`Out` differs between other and default");
}
