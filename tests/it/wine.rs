//! The Windows build, under Wine. `make test-windows` builds it and starts Wine for these tests.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::planted;
use crate::support::cases::{GOLDEN, column};
use crate::support::faulty::Fault;
use crate::support::{Project, Run};

/// What Wine calls a file of the project.
fn with_drive(project: &Project, relative: &str) -> String {
    format!("Z:{}", project.path(relative).display()).replace('/', "\\")
}

/// A project whose copy of glassay.exe has tests/wine/opengl32.c beside it.
fn faulty() -> Project {
    let project = Project::new().under_wine();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wine/opengl32.c");
    let mut compiler = Command::new("x86_64-w64-mingw32-gcc");
    compiler.args(["-shared", "-Wall", "-Werror", source, "-o"]);
    Run::of(compiler.arg(project.path("opengl32.dll"))).exits(0);
    project.write("glassay.toml", "sanitize = false");
    project
}

#[test]
#[ignore = "needs Wine: `make test-windows`"]
fn the_examples_match_their_goldens() {
    let project = Project::new().under_wine();
    let examples = format!("Z:{}/glsl", env!("CARGO_MANIFEST_DIR"));
    let (run, report) = project.json(&["test", "--deny-warnings", &examples]);
    run.exits(0);
    let statuses = column(&report, "status");
    assert!(statuses.contains(&"life/life=pass".into()), "{statuses:?}");
    assert!(statuses.iter().all(|status| status.ends_with("=pass")));
    project.run(&["doctor"]).exits(0).says("id mapping");
}

#[test]
#[ignore = "needs Wine: `make test-windows`"]
fn each_planted_bug_is_found_and_its_twin_is_silent() {
    let project = Project::new().under_wine();
    planted::copy_into(&project, "bugs");
    planted::check_codes(&project.json(&["test", "bugs"]).1, 0);
}

#[test]
#[ignore = "needs Wine: `make test-windows`"]
fn a_crash_is_named_by_its_exception_and_costs_one_case() {
    let project = faulty();
    project
        .faulty_case("a", Fault::Segfault, "")
        .faulty_case("b", Fault::Throw, "")
        .faulty_case("c", Fault::Exit, "")
        .faulty_case("d", Fault::Hang, "timeout = 3")
        .faulty_case("e", Fault::Chatter, "")
        .passing("f");
    let (run, report) = project.json(&["test", "--jobs", "1"]);
    run.exits(1)
        .says("ended by STATUS_ACCESS_VIOLATION (0xC0000005) during dispatch")
        .says("the last words")
        .says("ended by exception 0xE06D7363")
        .says("exited with status 0");
    assert_eq!(
        column(&report, "status"),
        [
            "a=crash",
            "b=crash",
            "c=crash",
            "d=timeout",
            "e=pass",
            "f=pass"
        ]
    );
}

#[test]
#[ignore = "needs Wine: `make test-windows`"]
fn advice_on_a_missing_driver_is_for_windows() {
    let project = faulty();
    project.passing("a");
    let run = Run::of(project.command().arg("test").env("NO_COMPUTE", "1"));
    run.exits(3).says("the maker of the GPU");
    assert!(!run.stderr.contains("apt-get") && !run.stderr.contains("EGL"));
}

#[test]
#[ignore = "needs Wine: `make test-windows`"]
fn a_recording_is_a_baseline_here_and_on_linux() {
    let project = Project::new().under_wine();
    project.fill_case("sub/a", 10, "").fill_case("b", 20, "");
    let before = with_drive(&project, "до обновления");
    project.run(&["record", "--out", &before]).exits(0);
    let again = ["test", "--baseline", &before];
    project.run(&again).exits(0).says("2 same");

    let mut on_linux = Command::new(env!("CARGO_BIN_EXE_glassay"));
    on_linux.current_dir(project.path("."));
    Run::of(on_linux.args(["test", "--baseline", "до обновления"]))
        .exits(0)
        .says("2 same");

    project.fill_case("b", 30, "");
    project.run(&again).says("1 same").says("b");
}

#[test]
#[ignore = "needs Wine: `make test-windows`"]
fn the_command_that_a_failure_gives_blesses_it_in_cmd() {
    let project = Project::new().under_wine();
    project.fill_case("it's 100%OS% a&b", 10, GOLDEN);
    let failed = Run::of(project.command().arg("test").env("PROMPT", "$P$G"));
    let (_, rest) = (failed.exits(1).stdout.split_once("glassay test --bless")).unwrap();
    let command = rest.lines().next().unwrap().trim_end_matches('`');

    let mut cmd = Command::new("wine");
    cmd.arg("cmd").current_dir(project.path("."));
    project.write(
        "typed",
        format!("glassay test --bless{command}\r\nexit\r\n"),
    );
    Run::of(cmd.stdin(fs::File::open(project.path("typed")).unwrap())).says("1 passed");
    assert!(project.path("golden/fill.png").exists());
    project.run(&["test"]).exits(0);
}

#[test]
#[ignore = "needs Wine: `make test-windows`"]
fn paths_may_have_drives_backslashes_and_any_script() {
    let project = Project::new().under_wine();
    let shader = "#version 430
        #include \"部品\\色.glsl\"
        layout(local_size_x = 1) in;
        layout(rgba8) writeonly uniform image2D aux;
        void main() { imageStore(aux, ivec2(0), COLOUR); }";
    let case = format!(
        "[images.aux]\nsize = [1, 1]\n[[step]]\nshader = '{}'\n\
         [[expect]]\nimage = 'aux'\ngolden = '..\\эталон\\α.png'",
        with_drive(&project, "図/a.comp")
    );
    project
        .write("図/a.comp", shader)
        .write("図/部品/色.glsl", "#define COLOUR vec4(1, 0, 0, 1)\r\n")
        .write("図/ä.case.toml", case);
    let folder = with_drive(&project, "図");
    project.run(&["test", "--bless", &folder]).exits(0);
    assert!(project.path("эталон/α.png").exists());
    let (_, report) = project.json(&["test", ".\\図\\ä.case.toml"]);
    assert_eq!(column(&report, "status"), ["ä=pass"]);

    // `aux.png` would be a device.
    let run = ["run", "図\\a.comp", "--size", "1x1", "--out", "out"];
    project.run(&run).exits(0);
    assert!(Path::exists(&project.path("out/%61ux.png")));
}
