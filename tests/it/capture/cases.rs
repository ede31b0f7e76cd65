//! The cases that a capture writes.

use super::{App, FOLDER};

impl App {
    fn case_file(&self, name: &str) -> String {
        self.0.read(format!("{FOLDER}/{name}.case.toml"))
    }

    /// The numbers of a buffer's golden.
    fn golden(&self, path: &str) -> Vec<u32> {
        let file = std::fs::read(self.0.path(format!("{FOLDER}/golden/{path}.npy"))).unwrap();
        npyz::NpyFile::new(&file[..]).unwrap().into_vec().unwrap()
    }
}

#[test]
fn what_a_sampler_reads_replays() {
    let app = App::new("cases");
    for scene in [
        "rgb",
        "srgb",
        "levels",
        "shadow",
        "compressed",
        "cube",
        "downsample",
    ] {
        println!("{scene}");
        app.assert_clean(&app.capture(scene));
    }
}

#[test]
fn a_case_names_its_uniforms_and_holds_the_applications_outputs() {
    let app = App::new("cases");
    let captured = app.capture("uniforms");
    let file = app.case_file("shader-1-dispatch-0");
    for line in [
        "\"lights[1].at\" = [2.0, 3.0]",
        "steps = [10, 20, 30]",
        "groups = [1, 1, 1]",
    ] {
        assert!(file.contains(line), "{file}");
    }
    let golden = app.golden("shader-1-dispatch-0/Words");
    assert_eq!(golden, [9, 44, 9, 34, 9, 54, 9, 44]);
    app.assert_clean(&captured);

    let changed = app.0.read("moved/shader-1.comp").replace("9u", "8u");
    app.0.write("moved/shader-1.comp", changed);
    app.0.run(&["test", "moved"]).exits(1);
}

#[test]
fn only_what_is_the_same_in_every_order_is_compared() {
    let app = App::new("cases");
    let captured = app.capture("append");
    assert!(
        app.case_file("shader-1-dispatch-0")
            .contains("any_order = true")
    );
    app.assert_clean(&captured);

    let captured = app.capture("allocate");
    let file = app.case_file("shader-1-dispatch-0");
    let (_, expectation) = file.split_once("[[expect]]").unwrap();
    let total: u32 = (0..512).sum();
    assert!(expectation.contains(&format!("used = {total}")) && !expectation.contains("start"));
    app.assert_clean(&captured);
}

#[test]
fn what_a_dispatch_left_unwritten_stays_so() {
    let app = App::new("cases");
    app.assert_clean(&app.capture("half_written"));

    let mistaken = app.capture("half_written wrong");
    let codes: Vec<_> = mistaken.findings().iter().map(|it| &it["code"]).collect();
    assert_eq!(
        codes,
        ["unwritten", "uninit-read"],
        "{}",
        mistaken.run.stderr
    );
    mistaken.run.says("32 of the 64 bytes").says("bytes 32..64");
}

#[test]
fn a_fault_in_a_shader_has_its_glsl_line_and_the_call_of_its_dispatch() {
    let captured = App::new("cases").capture("race");
    let finding = captured.only("error race glDispatchCompute");
    assert_eq!(finding["line"], 5);
    assert_eq!(finding["file"], format!("{FOLDER}/shader-1.comp"));
}

#[test]
fn a_run_of_dispatches_is_one_case_with_its_uploads_and_barriers() {
    let app = App::new("cases");
    let captured = app.capture_with("--dispatches 1..6", "./app turns");
    assert_eq!(captured.report["application"]["dispatches"], 8);
    assert_eq!(captured.cases().len(), 1);
    assert_eq!(
        app.golden("dispatches-1-to-5/Words"),
        [((2 + 2) * 2 + 3) * 2; 8]
    );
    app.assert_clean(&captured);

    app.capture_with("--dispatches 1..6", "./app turns wrong")
        .run
        .exits(1);
    app.0
        .run(&["test", FOLDER])
        .exits(1)
        .says("missing-barrier");

    let beyond = app.capture_with("--dispatches 8..9", "./app turns");
    beyond.run.exits(2).says("there is no dispatch 8");
}

#[test]
fn a_dispatch_that_cannot_be_a_case_is_named() {
    let captured = App::new("cases").capture_with("--max-size 1", "./app large");
    captured
        .run
        .exits(0)
        .says("dispatch 0 (`big-one`)")
        .says("--max-size");
    assert!(captured.cases().is_empty());

    App::new("cases").capture("still_mapped").run.says("mapped");

    let app = App::new("processes");
    let captured = app.capture("spirv");
    captured.run.exits(0).says("`precompiled`").says("SPIR-V");
    app.capture_with("--deny-warnings", "./app spirv")
        .run
        .exits(1);
}

#[test]
fn the_other_commands_and_reports_take_a_capture() {
    let app = App::new("cases");
    app.assert_clean(&app.capture("two_sources"));
    app.0.run(&["record", "moved", "--out", "before"]).exits(0);

    app.capture_with("--junit junit.xml --html page", "./app turns wrong");
    for report in ["junit.xml", "page/index.html"] {
        assert!(app.0.read(report).contains("glDispatchCompute"), "{report}");
    }
}

#[test]
fn what_was_computed_from_garbage_is_no_golden() {
    let app = App::built("tests/programs/histogram_uncleared.c", &["-DBUG"]);
    app.capture("").run.exits(1).says("uninit-read");
    assert!(
        app.case_file("shader-1-dispatch-0")
            .contains("is not compared")
    );
    app.0.run(&["test", FOLDER]).exits(1).says("uninit-read");
}

#[test]
fn garbage_that_is_copied_counts_as_written() {
    let captured = App::new("cases").capture("copied_garbage");
    captured.only("error uninit-read glDispatchCompute");
    captured
        .run
        .says("`Words` got its storage from glNamedBufferData");
}

#[test]
fn help_for_an_empty_uniform_block_is_about_the_application() {
    let captured = App::new("cases").capture("empty_block");
    let finding = captured.only("error uninit-read glDispatchCompute");
    assert!(finding["help"].as_str().unwrap().contains("upload to it"));
}

#[test]
fn a_case_selects_the_subroutines_that_the_application_did() {
    let app = App::new("cases");
    let captured = app.capture("subroutines");
    let expected: Vec<u32> = (1..=8).map(|next| 2 * next * next).collect();
    assert_eq!(app.golden("shader-1-dispatch-0/Words"), expected);
    app.assert_clean(&captured);
}

#[test]
fn an_earlier_capture_is_never_overwritten() {
    let app = App::new("cases");
    let mine = format!("{FOLDER}/shader-1.comp");
    app.0.write(&mine, "mine");
    let again = app.0.run(&["capture", "./app", "uniforms"]);
    again.exits(0).says("glassay test glassay-capture-2");
    let chosen = app
        .0
        .run(&["capture", "--out", FOLDER, "--", "touch", "started"]);
    chosen.exits(2).says("not a new or empty folder");
    assert!(app.0.read(mine) == "mine" && !app.0.path("started").exists());
}
