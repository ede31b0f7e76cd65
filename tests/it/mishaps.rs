//! Damage, interruptions, folders that cannot be written, and what a timeout blames.

use crate::support::Project;
use crate::support::cases::GOLDEN;
use crate::support::faulty::Fault;
use crate::support::single::shader;

#[test]
fn a_damaged_recording_is_refused_though_nothing_has_changed() {
    let project = Project::new();
    project
        .passing("a")
        .run(&["record", "--out", "old"])
        .exits(0);
    let (name, bytes) = project.snapshot("old/objects").pop_first().unwrap();
    let object = format!("old/objects/{name}");
    project.write(&object, &bytes[..100]);
    project
        .run(&["compare", "old", "old"])
        .exits(2)
        .says("cut short");
    let run = project.run(&["test", "--baseline", "old"]);
    assert_eq!(run.exits(2).says(&object).stdout, "");
    std::fs::remove_file(project.path(&object)).unwrap();
    project
        .run(&["compare", "old", "old"])
        .exits(2)
        .says("is missing");
}

#[test]
fn what_an_interrupted_run_left_is_removed_by_the_next() {
    let project = Project::new();
    project
        .fill_case("a", 1, GOLDEN)
        .run(&["record", "--out", "r"])
        .exits(1);
    let of_old_release = format!("r/objects/.{}.x7Yq2Z", "0".repeat(64));
    let left = [
        "golden/.glassay-a.partial",
        "r/.glassay-b.partial",
        "r/objects/.glassay-c.partial",
        &of_old_release,
    ];
    for path in left.into_iter().chain(["golden/.fill.png.backup"]) {
        project.write(path, "half");
    }
    project.run(&["test", "--bless"]).exits(0);
    project.run(&["record", "--out", "r"]).exits(0);
    assert!(left.iter().all(|path| !project.path(path).exists()));
    assert_eq!(project.read("golden/.fill.png.backup"), "half");
}

#[test]
fn record_finds_that_it_cannot_write_before_it_runs_a_case() {
    let project = Project::new();
    project.passing("a").write("file", "");
    // Not even root can make a file in the last.
    for out in ["file/r", "/proc/self/r"] {
        let run = project.run(&["record", "--out", out]);
        assert_eq!(run.exits(2).says(&format!("cannot write {out}")).stdout, "");
    }
}

#[test]
fn a_golden_that_cannot_be_written_does_not_make_its_case_malformed() {
    let project = Project::new();
    project
        .fill_case("a", 1, GOLDEN)
        .write("golden", "a file in the folder's place");
    let (run, report) = project.json(&["test", "--bless"]);
    run.exits(2).says("cannot write").says("1 failed");
    assert_eq!(report["cases"][0]["status"], "fail");
}

#[test]
fn a_timeout_says_which_run_it_was_in() {
    let project = Project::faulty();
    let (run, report) = project
        .faulty_case("a", Fault::Hang, "timeout = 5")
        .json(&["test"]);
    run.exits(1).says("in the plain run");
    assert_eq!(report["cases"][0]["run"], "plain");

    let body = "for (int i = 0; i < 60000; i++) atomicAdd(count, 1u);";
    let case = "timeout = 5\nbuffers.Out.fill = 0
        step = [{ shader = 'main.comp', groups = [65535, 1000] }]";
    let slow = Project::single(
        &shader("layout(std430) buffer Out { uint count; };", body),
        case,
    );
    slow.test()
        .exits(1)
        .says("in the sanitized run")
        .says("--no-sanitize");
}

#[test]
fn a_large_golden_is_compressed_as_well_as_a_small_one() {
    // More than 8 MiB as RGBA. The sizes are those of Pillow 13's files of the same texels.
    for (format, pillow) in [("rgba8", 12_284), ("r8", 4_649)] {
        let image =
            format!("images.t = {{ size = [2048, 1100], format = '{format}', grid = true }}");
        let project = Project::single(
            "",
            &format!("{image}\nexpect = [{{ image = 't', golden = 't.png' }}]"),
        );
        project.bless().exits(0);
        let bytes = project.path("t.png").metadata().unwrap().len();
        assert!(bytes < 2 * pillow, "{format}: {bytes}");
        project.test().exits(0);
    }
}
