//! One file that makes several cases.

use crate::support::Project;
use crate::support::cases::column;

/// It has no guard, so it is right only where the local size divides the length.
const SCALE: &str = "#version 430
layout(local_size_x = 1) in;
layout(std430) buffer Out { uint results[]; };
void main() { results[gl_GlobalInvocationID.x] = gl_WorkGroupSize.x * uint(K); }";

fn swept(sweep: &str, rest: &str) -> Project {
    let case = format!(
        "sweep = {sweep}\nbuffers.Out.len = '$n'
        step = [{{ shader = 'main.comp', defines.K = 1 }}]\n{rest}"
    );
    Project::single(SCALE, &case)
}

#[test]
fn each_combination_is_a_case_with_a_name_of_its_own() {
    let project = swept(
        "{ n = [8, [3, 2]], local_size = [2, 4] }",
        "expect = [{ buffer = 'Out', range = ['$local_size', '$local_size'] }]",
    );
    for driver in ["default", "reference"] {
        let (run, report) = project.json(&["test", ".", "--driver", driver]);
        run.exits(1).says("error[buffer-bounds]");
        assert_eq!(
            column(&report, "status"),
            [
                "main[n=3x2,local_size=2]=pass",
                "main[n=3x2,local_size=4]=fail",
                "main[n=8,local_size=2]=pass",
                "main[n=8,local_size=4]=pass"
            ]
        );
    }
    project
        .run(&["test", ".", "--sweep", "n=8"])
        .exits(0)
        .says("2 passed");
    project
        .run(&["test", ".", "--filter", "local_size=2"])
        .exits(0)
        .says("2 passed");
}

#[test]
fn a_list_gives_values_that_go_together_and_a_swept_macro_wins() {
    let sweep = "[{ n = 2, defines.K = 3, total = 6 }, { n = 5, defines.K = 7, total = 35 }]";
    let project = swept(sweep, "expect = [{ buffer = 'Out', sum = '$total' }]");
    project.test().exits(0).says("2 passed");
}

#[test]
fn goldens_are_apart_by_name_or_else_must_agree() {
    let sweep = "{ n = [[2, 1]], defines.K = [1, 2] }";
    let golden = |name: &str| format!("expect = [{{ buffer = 'Out', golden = '{name}' }}]");
    let project = swept(sweep, &golden("golden/${K}_$n.x.npy"));
    project.test().exits(1).says("--sweep=").says("K=2");
    project.bless().exits(0);
    assert!(project.snapshot("golden").keys().eq(["1_2.npy", "2_2.npy"]));
    project.test().exits(0);
    assert_eq!(project.run(&["unused-goldens", "."]).exits(0).stdout, "");
    swept(sweep, &golden("one.npy"))
        .bless()
        .exits(1)
        .says("has the same golden");
}

#[test]
fn a_command_for_one_case_is_told_which() {
    let project = swept(
        "{ n = [2, 4], defines.K = [1, 9] }",
        "expect = [{ buffer = 'Out', values.results = [1] }]",
    );
    let run = |command: &str, flags: &[&str]| {
        project.run(&[&[command, "main.case.toml"], flags].concat())
    };
    run("run", &[])
        .exits(2)
        .says("makes 4 cases; choose one with --sweep")
        .says("n=4,K=9");
    run("run", &["--sweep", "K=9"])
        .exits(2)
        .says("2 cases of main.case.toml have `K=9`");
    run("run", &["--sweep", "K=1,n=4"])
        .exits(0)
        .says("main[n=4,K=1]");
    run("why", &["--sweep", "main[n=2,K=9]"])
        .exits(0)
        .says("is 9, expected 1");
    run("reduce", &["--sweep", "n=2,K=9", "--out", "small"]).exits(0);
    project
        .run(&["test", "small/main.case.toml"])
        .exits(1)
        .says("expected 1");
}

#[test]
fn a_recording_pairs_each_case_of_a_sweep_with_itself() {
    let project = swept("{ n = [2, 3, 4] }", "");
    project.run(&["record", ".", "--out", "old"]).exits(0);
    let case = project
        .read("main.case.toml")
        .replace("[2, 3, 4]", "[1, 2, 4]");
    let (_, report) =
        project
            .write("main.case.toml", case)
            .json(&["test", ".", "--baseline", "old"]);
    assert_eq!(
        column(&report, "change"),
        ["main[n=1]=added", "main[n=2]=same", "main[n=4]=same"]
    );
}

#[test]
fn a_sweep_that_would_vary_nothing_is_refused() {
    let many = format!("{:?}", Vec::from_iter(1..=40));
    for (sweep, refusal) in [
        (
            "{ n = [1], size = [4, 8] }",
            "main.case.toml:1: nothing uses the sweep's `size`",
        ),
        ("{ m = [1] }", "main.case.toml:2: the sweep has no `n`"),
        ("{ n = [64, 64] }", "has `n=64` twice"),
        ("{ n = [] }", "at least one value"),
        ("{}", "varies nothing"),
        ("{ n = [1], uniforms.gain = [1, 2] }", "no uniform `gain`"),
        (
            &format!("{{ n = {many}, defines.K = {many} }}"),
            "limit of 1,000 cases",
        ),
    ] {
        swept(sweep, "").test().exits(2).says(refusal);
    }
}
