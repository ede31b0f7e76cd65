//! Crashes, hangs and signals: each costs one case, and none leaves anything behind.

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;

use crate::support::cases::{FILL, column};
use crate::support::faulty::{Fault, wait_until_gone};
use crate::support::{Project, Run};

/// Runs a case between two that pass, all on one worker, and gives its report.
fn between_passes(project: &Project, flags: &[&str]) -> Value {
    project.passing("a").passing("z");
    let (run, report) = project.json(&[&["test", "--jobs", "1"], flags].concat());
    run.exits(1).says("2 passed");
    report["cases"][1].clone()
}

#[test]
fn a_segfault_is_reported_with_its_signal_phase_and_last_output() {
    let case = between_passes(Project::faulty().faulty_case("m", Fault::Segfault, ""), &[]);
    assert_eq!(
        [&case["status"], &case["signal"], &case["phase"]],
        ["crash", "SIGSEGV", "dispatch"]
    );
    let message = case["message"].as_str().unwrap();
    assert!(
        message.ends_with("the last words") && message.len() < 8000,
        "{message}"
    );
}

#[test]
fn a_crash_in_the_compiler_names_that_phase_and_stays_text_in_junit() {
    let project = Project::faulty();
    project
        .passing("m/m")
        .write("glsl/m/fill.comp", FILL.replace("steps", "crash_compiler"));
    let case = between_passes(&project, &["--junit", "junit.xml"]);
    assert_eq!(
        [&case["status"], &case["signal"], &case["phase"]],
        ["crash", "SIGABRT", "compile"]
    );
    let xml = project.read("junit.xml");
    assert!(
        xml.contains("assertion `&lt;node&gt; &amp; 1` failed</error>"),
        "{xml}"
    );
}

#[test]
fn a_lost_context_is_a_crash_and_the_next_case_gets_a_new_one() {
    let case = between_passes(Project::faulty().faulty_case("m", Fault::Reset, ""), &[]);
    assert_eq!(case["status"], "crash");
    assert!(
        case["message"].as_str().unwrap().contains("context lost"),
        "{case}"
    );
}

#[test]
fn a_driver_that_exits_with_success_has_still_crashed() {
    let case = between_passes(Project::faulty().faulty_case("m", Fault::Exit, ""), &[]);
    assert_eq!(case["status"], "crash");
}

#[test]
fn what_a_driver_prints_does_not_disturb_the_worker() {
    let project = Project::faulty();
    project.faulty_case("a", Fault::Chatter, "").passing("b");
    assert!(
        !project
            .run(&["test", "--jobs", "1"])
            .exits(0)
            .says("2 passed")
            .stdout
            .contains("chatter")
    );
}

#[test]
fn a_hang_ends_at_the_cases_own_timeout() {
    let case = between_passes(
        Project::faulty().faulty_case("m", Fault::Hang, "timeout = 1.5"),
        &["--timeout", "600"],
    );
    assert_eq!(case["status"], "timeout");
    assert!(
        case["message"]
            .as_str()
            .unwrap()
            .starts_with("timed out after 1.5 s during"),
        "{case}"
    );
}

#[test]
fn run_survives_a_hang_too() {
    let project = Project::faulty();
    project.faulty_case("m", Fault::Hang, "");
    project
        .run(&["run", "glsl/m.case.toml", "--timeout", "0.5"])
        .exits(1)
        .says("timed out after 0.5 s");
}

#[test]
fn a_worker_killed_from_outside_costs_one_case() {
    for (signal, name) in [(Signal::SEGV, "SIGSEGV"), (Signal::KILL, "SIGKILL")] {
        let project = Project::faulty();
        project.faulty_case("a", Fault::Hang, "").passing("b");
        let (glassay, worker) = project.start_hanging(&["test", "--jobs", "1"]);
        kill_process(worker, signal).unwrap();
        let run = Run::from_output(glassay.wait_with_output().unwrap());
        run.exits(1)
            .says(&format!("ended by {name} during dispatch"))
            .says("1 passed, 1 crashed");
    }
}

#[test]
fn a_killed_parent_takes_its_hung_worker_along() {
    let project = Project::faulty();
    project.faulty_case("a", Fault::Hang, "");
    let (mut glassay, worker) = project.start_hanging(&["test"]);
    glassay.kill().unwrap();
    glassay.wait().unwrap();
    wait_until_gone(worker);
}

#[test]
fn an_interrupted_record_leaves_no_worker_and_changes_no_file() {
    let project = Project::faulty();
    project
        .passing("a")
        .run(&["record", "--out", "kept"])
        .exits(0);
    project
        .fill_case("a", 20, "")
        .faulty_case("b", Fault::Hang, "");
    let before = project.snapshot(".");
    for (folder, signal) in [
        ("kept", Signal::INT),
        ("new", Signal::INT),
        ("kept", Signal::KILL),
    ] {
        let (mut glassay, worker) =
            project.start_hanging(&["record", "--out", folder, "--json", "report.json"]);
        kill_process_group(Pid::from_child(&glassay), signal).unwrap();
        assert!(!glassay.wait().unwrap().success());
        wait_until_gone(worker);
        assert!(project.snapshot(".") == before && !project.path("new").exists());
    }
}

#[test]
fn a_named_driver_keeps_out_of_the_systems_shader_cache() {
    let project = Project::faulty();
    let is_cached = |driver| {
        let mut command = project.passing("a").command();
        command
            .env("MESA_SHADER_CACHE_DIR", project.path("cache"))
            .env_remove("MESA_SHADER_CACHE_DISABLE");
        command.env(
            "__EGL_VENDOR_LIBRARY_FILENAMES",
            project.path("vendor.json"),
        );
        Run::of(command.args(["test", "--driver", driver])).exits(0);
        project.path("cache").exists()
    };
    assert_eq!(["faulty", "default"].map(is_cached), [false, true]);
}

#[test]
fn a_known_failure_covers_a_crash() {
    let project = Project::faulty();
    project.faulty_case(
        "a",
        Fault::Segfault,
        "[[known_failure]]\ndriver = 'faulty'\nreason = 'it always does'",
    );
    let (run, report) = project.json(&["test"]);
    run.exits(0).says("known failure: it always does");
    assert_eq!(column(&report, "status"), ["a=crash"]);
}

#[test]
fn a_case_that_crashes_only_sometimes_is_flaky() {
    let project = Project::faulty();
    project.faulty_case("a", Fault::SegfaultOnce, "");
    project.run(&["record", "--out", "old"]).exits(1);
    let (run, report) = project.json(&["test", "--baseline", "old"]);
    run.exits(0).says("crash in one run and pass in another");
    assert_eq!(column(&report, "change"), ["a=flaky"]);
}
