//! Files that the first version wrote or read still work.

use serde_json::Value;

use crate::support::Project;
use crate::support::cases::column;

/// A copy of one folder of tests/fixtures.
fn fixture(name: &str) -> Project {
    let project = Project::new();
    let folder = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
    for (path, bytes) in project.snapshot(&folder) {
        project.write(path, bytes);
    }
    project
}

/// Every key of `old` is in `new`, with the same value unless it is wording, a time or the
/// driver's.
fn assert_kept(key: &str, old: &Value, new: &Value) {
    match old {
        Value::Object(members) => members
            .iter()
            .for_each(|(key, old)| assert_kept(key, old, &new[key])),
        _ if [
            "message", "help", "notes", "seconds", "vendor", "renderer", "version",
        ]
        .contains(&key) =>
        {
            assert_eq!(
                std::mem::discriminant(old),
                std::mem::discriminant(new),
                "{key}"
            );
        }
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, old)| assert_kept(key, old, &new[index])),
        _ => assert_eq!(old, new, "{key}"),
    }
}

#[test]
fn the_cases_run_and_the_report_keeps_its_keys() {
    let project = fixture("format-1");
    let (_, report) = project.json(&["test", "cases"]);
    assert_eq!(
        column(&report, "status"),
        ["skips=skip", "squares=pass", "warns-and-fails=fail"]
    );
    assert_kept(
        "",
        &serde_json::from_str(&project.read("report.json")).unwrap(),
        &report,
    );
}

#[test]
fn the_recording_opens_with_its_images_and_buffers() {
    let project = fixture("format-1");
    let baseline = || project.json(&["test", "cases", "--baseline", "recording"]);
    assert_eq!(
        column(&baseline().1, "change"),
        ["skips=same", "squares=same", "warns-and-fails=same"]
    );
    project.write(
        "cases/squares.comp",
        project
            .read("cases/squares.comp")
            .replace("i + offset", "i + offset + 5u * (i / 15u)"),
    );
    baseline()
        .0
        .says("`target`: 1 of 16")
        .says("items[15].square");
}

#[test]
fn captured_folders_pass_and_still_notice_a_change() {
    let project = fixture("captured");
    project
        .run(&["test", ".", "--deny-warnings"])
        .exits(0)
        .says("6 passed");
    let shader = "textures/shader-1.comp";
    project.write(shader, project.read(shader).replace(").r;", ").r + 0.5;"));
    project
        .run(&["test", "."])
        .exits(1)
        .says("4 passed, 2 failed");
}
