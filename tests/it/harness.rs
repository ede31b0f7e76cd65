//! `glassay::harness`, through the executable that cargo builds from tests/shaders.rs.

use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::cases::GOLDEN;
use crate::support::faulty::Fault;
use crate::support::{Project, Run};

static EXECUTABLE: LazyLock<String> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    // Cargo sets these for the test, and a build that saw them would take some dependencies for
    // stale.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG") || name.starts_with("CARGO_MANIFEST"))
    {
        cargo.env_remove(name);
    }
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).args([
        "test",
        "--test=shaders",
        "--no-run",
        "--message-format=json",
    ]);
    let built = Run::of(&mut cargo);
    let mut messages = built
        .exits(0)
        .stdout
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    messages
        .find(|message| message["target"]["name"] == "shaders")
        .unwrap()["executable"]
        .as_str()
        .unwrap()
        .to_owned()
});

fn harness(project: &Project) -> Command {
    let mut command = Command::new(&*EXECUTABLE);
    command
        .current_dir(project.path("."))
        .env_remove("GLASSAY_BLESS")
        .env_remove("GLASSAY_DRIVER");
    command
}

#[test]
fn each_case_is_a_test_and_a_crash_fails_only_its_own() {
    let project = Project::faulty();
    project
        .faulty_case("a", Fault::Segfault, "")
        .passing("b")
        .failing("c");
    project.passing("d").prepend("d", "requires = ['GL 9.9']");
    let run = Run::of(harness(&project).arg("--test-threads=1"));
    run.exits(101)
        .says("SIGSEGV")
        .says("requires GL 9.9")
        .says("1 passed; 2 failed; 1 ignored");
}

#[test]
fn it_lists_and_picks_tests_as_nextest_asks() {
    let project = Project::new();
    project.passing("a").failing("deep/a");
    assert_eq!(
        Run::of(harness(&project).args(["--list", "--format=terse"]))
            .exits(0)
            .stdout,
        "a: test\ndeep/a: test\n"
    );
    Run::of(harness(&project).args(["--exact", "a", "--nocapture"]))
        .exits(0)
        .says("1 passed");
}

#[test]
fn only_the_variable_blesses() {
    let project = Project::new();
    project.fill_case("a b", 10, GOLDEN);
    Run::of(&mut harness(&project))
        .exits(101)
        .says("GLASSAY_BLESS=1 cargo test -- --exact 'a b'");
    assert!(!project.path("golden").exists());
    Run::of(harness(&project).env("GLASSAY_BLESS", "1")).exits(0);
    Run::of(&mut harness(&project)).exits(0).says("1 passed");
}

#[test]
fn no_case_and_no_driver_both_fail() {
    let project = Project::new();
    Run::of(&mut harness(project.write("glsl/notes.txt", "")))
        .exits(2)
        .says("no .case.toml");
    project.passing("a").write(
        "glassay.toml",
        "[drivers.none]\nenv = { __EGL_VENDOR_LIBRARY_FILENAMES = '', DISPLAY = '' }",
    );
    Run::of(harness(&project).env("GLASSAY_DRIVER", "none"))
        .exits(101)
        .says("no usable OpenGL 4.3 driver");
}
