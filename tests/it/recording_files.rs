//! A recording on disk is whole or absent, and `record` destroys nothing else.

use std::process::Stdio;

use crate::support::{Project, Run};

#[test]
fn equal_outputs_are_stored_once_and_replaced_ones_go() {
    let project = Project::new();
    project
        .fill_case("a", 1, "")
        .fill_case("b", 1, "")
        .run(&["record", "--out", "r"])
        .exits(0);
    let objects = || {
        project
            .snapshot("r/objects")
            .into_values()
            .collect::<Vec<_>>()
    };
    assert_eq!(objects(), [[1, 1, 1, 255].repeat(256)]);
    project
        .write("r/notes.txt", "mine")
        .fill_case("a", 2, "")
        .fill_case("b", 2, "");
    project.run(&["record", "--out", "r"]).exits(0);
    assert_eq!(objects(), [[2, 2, 2, 255].repeat(256)]);
    assert_eq!(project.read("r/notes.txt"), "mine");
}

#[test]
fn a_folder_that_is_not_a_recording_is_left_alone() {
    let project = Project::new();
    project
        .passing("a")
        .write("audio/recording.json", "{}")
        .write("file", "");
    project.write("future/recording.json", r#"{"format": 2}"#);
    let before = project.snapshot(".");
    let refusals = [
        ("glsl", "not a recording"),
        ("audio", "not a glassay recording"),
        ("future", "format 2"),
        ("file", "file"),
    ];
    for (folder, cause) in refusals {
        project
            .run(&["record", "--out", folder])
            .exits(2)
            .says(cause);
        project.run(&["compare", folder, folder]).exits(2);
    }
    assert!(project.snapshot(".") == before);
}

#[test]
fn a_write_that_fails_leaves_the_old_recording_whole() {
    let project = Project::new();
    project.passing("a").run(&["record", "--out", "r"]).exits(0);
    let before = project.snapshot("r");
    // The limit is in blocks of 512 bytes. One cannot hold an output, and four cannot hold the
    // manifest.
    for (blocks, cause) in [
        (1, "cannot keep outputs"),
        (4, "cannot write r/recording.json"),
    ] {
        let script = format!(
            "trap '' XFSZ; ulimit -f {blocks}; MESA_SHADER_CACHE_DISABLE=true \"$GLASSAY\" record \
             --out r"
        );
        project
            .fill_case("a", 20, "")
            .shell(&script)
            .exits(2)
            .says(cause);
        assert!(project.snapshot("r") == before);
    }
}

#[test]
fn a_kill_between_the_objects_and_the_manifest_leaves_the_old_recording() {
    let project = Project::new();
    project.passing("a").run(&["record", "--out", "r"]).exits(0);
    let before = project.snapshot("r");
    // Writing past the limit raises SIGXFSZ, which ends the process there.
    let script =
        "ulimit -c 0; ulimit -f 4; MESA_SHADER_CACHE_DISABLE=true exec \"$GLASSAY\" record --out r";
    project.fill_case("a", 20, "").shell(script).exits(-1);
    let after = project.snapshot("r");
    assert!(before.iter().all(|(path, bytes)| after[path] == *bytes));
    project
        .run(&["test", "--baseline", "r"])
        .exits(1)
        .says("1 changed");
}

#[test]
fn two_runs_at_once_leave_one_whole_recording() {
    let project = Project::new();
    project
        .fill_case("x/a", 10, "")
        .fill_case("y/a", 20, "")
        .fill_case("z/a", 30, "");
    let start = |cases| {
        let mut command = project.command();
        command
            .args(["record", cases, "--out", "r"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in ["glsl/x", "glsl/y", "glsl/x", "glsl/y"].map(start) {
        Run::from_output(child.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(project.snapshot("r/objects").len(), 1);
    project
        .run(&["test", "glsl/z", "--baseline", "r"])
        .exits(1)
        .says("1 changed");
}

#[test]
fn a_damaged_object_is_named_and_recording_again_mends_it() {
    let project = Project::new();
    project
        .fill_case("a", 1, "")
        .run(&["record", "--out", "old"])
        .exits(0);
    let object = format!(
        "old/objects/{}",
        project.snapshot("old/objects").into_keys().next().unwrap()
    );
    project
        .fill_case("a", 9, "")
        .run(&["record", "--out", "new"])
        .exits(0);
    project
        .write(&object, [0; 1024])
        .run(&["compare", "old", "new"])
        .exits(2)
        .says(&format!("{object} has been altered"));
    project
        .fill_case("a", 1, "")
        .run(&["record", "--out", "old"])
        .exits(0);
    project.run(&["compare", "old", "new"]).exits(1);
}
