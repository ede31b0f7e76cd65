//! The captured program runs as it would have, and is reported however it ends.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::{App, FOLDER};
use crate::support::Run;
use crate::support::x_server::XServer;

const CARELESS: &str = "error missing-barrier glDispatchCompute";

#[test]
fn the_program_sees_the_same_state_errors_and_messages() {
    let app = App::new("processes");
    let (alone, captured) = (app.0.shell("./app watchful"), app.capture("watchful"));
    alone.exits(0).says("glEnable").says("error 0x500, word 5");
    assert_eq!(captured.run.stdout, alone.stdout);
    app.assert_clean(&captured);
}

#[test]
fn input_and_output_pass_through_and_a_failure_shows() {
    let app = App::new("processes");
    let script = "sh -c './app embedded; cat; exit 7' <<END\ntyped\nEND";
    let captured = app.capture_with("", script);
    assert_eq!(captured.run.exits(1).says("status 7").stdout, "typed\n");
    assert_eq!(captured.report["application"]["exit"], 7);
}

#[test]
fn a_killed_program_is_reported_up_to_its_last_call() {
    let captured = App::new("processes").capture("crash");
    assert_eq!(captured.only(CARELESS)["count"], 39);
    assert_eq!(captured.report["application"]["signal"], "SIGKILL");
    assert_eq!(captured.cases().len(), 2);
}

#[test]
fn a_signal_ends_the_program_but_not_the_report() {
    let app = App::new("processes");
    let mut command = app.0.command();
    command.args(["capture", "./app", "endless"]);
    let mut glassay = (command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn())
    .unwrap();
    let mut line = String::new();
    let mut stdout = BufReader::new(glassay.stdout.take().unwrap());
    stdout.read_line(&mut line).unwrap();
    kill_process(Pid::from_child(&glassay), Signal::INT).unwrap();
    let run = Run::from_output(glassay.wait_with_output().unwrap());
    run.exits(1)
        .says("SIGINT")
        .says("39 times")
        .says("wrote 2 cases");
}

#[test]
fn child_processes_are_followed_even_if_their_launcher_exits() {
    let app = App::new("processes");
    let captured = app.capture("children");
    assert_eq!(captured.only(CARELESS)["count"], 78);
    assert_eq!(captured.report["application"]["dispatches"], 80);

    let launched = app.capture_with("", "sh -c './app careless &'");
    assert_eq!(launched.only(CARELESS)["count"], 39);
}

#[test]
fn a_program_cached_by_an_earlier_run_is_built_from_source_again() {
    let app = App::new("processes");
    // Mesa offers binaries only with its cache on.
    let cached = "env -u MESA_SHADER_CACHE_DISABLE MESA_SHADER_CACHE_DIR=cache ./app cached";
    app.0
        .shell(&format!("{cached}; {cached}"))
        .says("from the binary");
    let captured = app.capture_with("", cached);
    assert_eq!(captured.run.stdout, "from the source\n");
    app.assert_clean(&captured);
}

#[test]
fn opengl_es_is_read_back_too() {
    let app = App::new("processes");
    let captured = app.capture("embedded");
    let file = app
        .0
        .read(format!("{FOLDER}/shader-1-dispatch-0.case.toml"));
    assert_eq!(file.matches("[[expect]]").count(), 2, "{file}");
    assert!(file.contains("\napi = \"gles\"\n"), "{file}");
    app.assert_clean(&captured);
}

#[test]
fn glx_is_followed() {
    let app = App::built("tests/programs/glx.c", &["-g", "-lGLX", "-lX11"]);
    let server = XServer::start(&[]);
    let captured = app.capture_with("", &format!("env DISPLAY={} ./app", server.display));
    captured.only("error missing-barrier glGetBufferSubData");
    assert_eq!((&*captured.run.stdout, captured.cases().len()), ("42\n", 1));
}

#[test]
fn a_capture_with_no_dispatch_says_why_and_leaves_nothing() {
    let app = App::new("processes");
    app.capture("idle")
        .run
        .exits(2)
        .says("no compute shader ran");
    let reset = app.capture_with("", "env -i ./app careless");
    reset.run.exits(2).says("GL never came through glassay");
    app.0
        .run(&["capture", "./missing"])
        .exits(2)
        .says("cannot start ./missing");
    assert!(!app.0.path(FOLDER).exists());
}
