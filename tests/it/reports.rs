//! JSON, JUnit and LCOV, as other programs read them.

use serde_json::{Value, json};

use crate::support::Project;
use crate::support::cases::column;

const RACY: &str = r#"#version 430
layout(local_size_x = 2) in;
layout(std430) buffer Out { uint last; };
void main() {
    GLASSAY_PRINTF("from %u", gl_GlobalInvocationID.x);
    last = gl_GlobalInvocationID.x;
    if (gl_GlobalInvocationID.x > 1u) {
        last = 0u;
    }
}
"#;

fn racy() -> Project {
    let project = Project::new();
    project.write("glsl/racy.comp", RACY);
    project.write(
        "glsl/racy.case.toml",
        "[buffers.Out]\n[[step]]\nshader = 'racy.comp'\ngroups = [1, 1, 1]",
    );
    project
}

#[test]
fn json_names_both_parties_of_a_race_and_leaves_out_what_does_not_apply() {
    let (run, report) = racy().passing("sound").json(&["test"]);
    run.exits(1);
    assert_eq!(report["format"], 1);
    assert!(
        ["vendor", "renderer", "version"]
            .iter()
            .all(|key| report["driver"][key].is_string())
    );
    assert_eq!(
        column(&report, "path"),
        ["racy=glsl/racy.case.toml", "sound=glsl/sound.case.toml"]
    );
    let race = &report["cases"][0]["findings"][0];
    let known = ["code", "level", "step", "file", "line"].map(|key| &race[key]);
    assert_eq!(
        json!(known),
        json!(["race", "error", 0, "glsl/racy.comp", 6])
    );
    assert_eq!(race["other"]["line"], 6);
    assert_ne!(
        race["invocation"].as_array().unwrap(),
        race["other"]["invocation"].as_array().unwrap()
    );
    assert!(report["cases"][1].get("message").is_none() && !report.to_string().contains(":null"));
}

#[test]
fn prints_are_in_the_json_and_can_be_narrowed_to_one_invocation() {
    let (_, report) = racy().json(&["test", "--print-from", "1,0,0"]);
    let prints = report["cases"][0]["prints"].to_string();
    assert!(
        prints.contains("from 1") && !prints.contains("from 0"),
        "{prints}"
    );
}

#[test]
fn json_on_stdout_is_all_that_stdout_holds() {
    let run = Project::new().failing("a").run(&["test", "--json", "-"]);
    let report: Value = serde_json::from_str(&run.exits(1).says("1 failed").stdout).unwrap();
    assert_eq!(column(&report, "status"), ["a=fail"]);
}

#[test]
fn junit_counts_each_kind_and_escapes_names() {
    let project = Project::new();
    project
        .passing("<a> & \"b\"")
        .failing("fail")
        .write("glsl/error.case.toml", "[");
    project
        .passing("skip")
        .prepend("skip", "requires = ['GL 9.9']")
        .run(&["test", "--junit", "j.xml"])
        .exits(2);
    let xml = project.read("j.xml");
    let parts = [
        "tests=\"4\"",
        "failures=\"1\"",
        "errors=\"1\"",
        "<skipped message=\"requires GL 9.9\"",
    ];
    assert!(parts.iter().all(|part| xml.contains(part)), "{xml}");
    assert!(
        xml.contains("name=\"&lt;a&gt; &amp; &quot;b&quot;\""),
        "{xml}"
    );
}

#[test]
fn lcov_tells_the_lines_that_ran_from_those_that_did_not() {
    let project = racy();
    project.run(&["test", "--lcov", "c.info"]).exits(1);
    let lcov = project.read("c.info");
    assert!(
        ["SF:glsl/racy.comp\n", "DA:6,1\n", "DA:8,0\n"]
            .iter()
            .all(|line| lcov.contains(line)),
        "{lcov}"
    );
}

#[test]
fn a_report_that_cannot_be_written_is_an_error_and_the_others_are_written() {
    let project = Project::new();
    project
        .passing("a")
        .run(&["test", "--json", "/dev/full", "--junit", "j.xml"])
        .exits(2)
        .says("cannot write /dev/full");
    assert!(project.path("j.xml").exists());
}

#[test]
fn a_report_never_replaces_what_the_user_wrote() {
    let files = [
        (
            "main.comp",
            "#version 430\n#include \"size.h\"\nvoid main() {}\n",
        ),
        ("size.h", "layout(local_size_x = 1) in;"),
        (
            "main.case.toml",
            "[[step]]\nshader = 'main.comp'\nthreads = 1",
        ),
        ("other.case.toml", "# not run"),
    ];
    let project = Project::new();
    files
        .iter()
        .for_each(|(name, text)| _ = project.write(name, text));
    for ((name, text), flag) in files
        .into_iter()
        .zip(["--lcov", "--json", "--junit", "--json"])
    {
        project
            .run(&["test", flag, name, "main.case.toml"])
            .exits(2)
            .says("a report would replace");
        assert_eq!(project.read(name), text);
    }
}

#[test]
fn a_change_from_the_baseline_ends_the_log_and_is_on_the_page() {
    let case = |fill| format!("images.a.size = [8, 8]\nstep = [{{ clear = 'a', fill = {fill} }}]");
    let project = Project::single("", &case(0));
    project.run(&["record", ".", "--out", "before"]).exits(0);
    let run = project.write("main.case.toml", case(1)).run(&[
        "test",
        ".",
        "--baseline",
        "before",
        "--html",
        "page",
    ]);
    assert!(
        run.exits(1)
            .stdout
            .ends_with("1 case compared: 1 changed\n")
    );
    let page = project.read("page/index.html");
    assert!(
        ["1 changed", "64 of 64 texels differ", " open data-"]
            .iter()
            .all(|text| page.contains(text))
    );
}
