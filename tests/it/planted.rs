//! The planted bugs of tests/bugs, and the correct kernels of tests/correct.
//!
//! Each bug has its code and line in expected.tsv, and the whole text of its findings in a
//! snapshot. `INSTA_UPDATE=always` rewrites the snapshots; read what changed before you commit it.

use std::path::Path;

use serde_json::Value;

use crate::support::cases::next_mesa;
use crate::support::sanitized::findings;
use crate::support::{Project, Run};

/// A copy of one folder of tests/, so that findings name files by short paths.
fn project_of(folder: &str, config: &str) -> Project {
    let project = Project::new();
    copy_into(&project, folder);
    project.write("glassay.toml", config);
    project
}

pub fn copy_into(project: &Project, folder: &str) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    for entry in walkdir::WalkDir::new(root.join(folder)) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            project.write(
                path.strip_prefix(&root).unwrap(),
                std::fs::read(&path).unwrap(),
            );
        }
    }
}

#[track_caller]
pub fn assert_silent(case: &Value) {
    let is_silent = findings(case).is_empty() && case["not_checked"][0].is_null();
    assert!(case["status"] == "pass" && is_silent, "{case:#}");
}

/// What the terminal shows of one failed case, from its first finding to its notes or verdict.
fn findings_shown<'a>(stdout: &'a str, case: &str) -> Vec<&'a str> {
    let mut lines = stdout
        .lines()
        .skip_while(|line| !line.contains(&format!(" {case} (")));
    lines.next();
    let is_verdict = |line: &str| {
        line.is_empty()
            || ["note: ", "found ", "bugs/"]
                .iter()
                .any(|start| line.starts_with(start))
    };
    lines.take_while(|line| !is_verdict(line)).collect()
}

/// Holds a report of tests/bugs to expected.tsv, and gives each bug's name and the code found.
/// `added_lines` have been put at the top of each shader.
pub fn check_codes(report: &Value, added_lines: u64) -> Vec<(&str, &str)> {
    let mut codes_found = Vec::new();
    let cases = report["cases"].as_array().unwrap();
    let case = |name: &str| cases.iter().find(|case| case["name"] == name).unwrap();
    for row in include_str!("../bugs/expected.tsv").lines().skip(1) {
        let [name, status, codes, lines] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        assert_silent(case(&format!("{name}/good")));

        let bad = case(&format!("{name}/bad"));
        let is_listed = |(code, line): &(&str, u64)| {
            let line = line.saturating_sub(added_lines);
            codes.split('|').any(|listed| listed == *code)
                && (lines == "-" || lines.split(',').any(|listed| listed == line.to_string()))
        };
        let found = findings(bad).into_iter().find(is_listed);
        let Some((code, _)) = found.filter(|_| bad["status"] == status) else {
            panic!("{bad:#}")
        };
        codes_found.push((name, code));
    }
    codes_found
}

fn check_bugs(config: &str) {
    let (run, report) = project_of("bugs", config).json(&["test", "bugs"]);
    for (name, code) in check_codes(&report, 0) {
        // A bug whose code depends on the driver has a snapshot for each.
        let mut shown = findings_shown(&run.stdout, &format!("{name}/bad"));
        // What an unset value leads to depends on what the driver leaves there.
        shown.retain(|line| code != "uninit-value" || !line.contains("= it leads to "));
        let shown = shown.join("\n");
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(format!("{name}.{code}"), shown);
        });
    }
}

fn check_correct(config: &str) {
    let (_, report) = project_of("correct", config).json(&["test", "correct"]);
    let cases = report["cases"].as_array().unwrap();
    assert!(cases.len() >= 9, "{report:#}");
    cases.iter().for_each(assert_silent);
}

#[test]
fn each_planted_bug_is_found_and_its_twin_is_silent() {
    check_bugs("");
}

#[test]
fn correct_kernels_are_silent() {
    check_correct("");
}

/// A GPU has its barriers verified one at a time, and is read back through pinned memory.
#[test]
fn the_same_holds_on_the_paths_that_only_a_gpu_takes() {
    let config = "driver = 'gpu'\n[drivers.gpu]\nenv = { GLASSAY_TREAT_AS_GPU = '1' }";
    check_bugs(config);
    check_correct(config);
}

/// The snapshots are the same files, so the wording is the same to the letter.
#[test]
fn the_same_holds_on_the_reference_executor() {
    // An unoptimised build takes long to spend a whole loop budget.
    check_bugs("driver = 'reference'\ntimeout = 600");
    check_correct("driver = 'reference'");
}

#[test]
#[ignore = "needs a second Mesa: `make test-mesas`"]
fn the_same_holds_on_the_new_mesa() {
    let config = format!("driver = 'next'\n{}", next_mesa());
    check_bugs(&config);
    check_correct(&config);
}

/// The work is handed out through a buffer, so no proof shows that a group agrees on it, and
/// which group takes how much differs from run to run.
#[test]
fn persistent_threads_run_on_the_paths_that_only_a_gpu_takes() {
    let shader = "#version 430
        layout(local_size_x = 16) in;
        layout(std430) coherent buffer Queue { uint next; uint taken[8]; uint squares[]; };
        void main() {
            uint lane = gl_LocalInvocationIndex, group = gl_WorkGroupID.x;
            for (;;) {
                if (lane == 0u) taken[group] = atomicAdd(next, 1u);
                memoryBarrierBuffer();
                barrier();
                uint item = taken[group];
                if (item >= 2500u || (BAD && lane == 3u && item == 7u)) break;
                barrier();
                if (lane == 5u) squares[item] = item * item;
            }
        }";
    let case = "buffers.Queue = { len = 2500, fill = 0 }
        step = [{ shader = 'main.comp', groups = [1] }]
        expect = [{ buffer = 'Queue', values = { 'squares[2499]' = 6245001 } }]";
    let run = |is_bad: &str| {
        let project = Project::single(&shader.replace("BAD", is_bad), case);
        let mut command = project.command();
        Run::of(command.env("GLASSAY_TREAT_AS_GPU", "1").args(["test", "."]))
    };
    let good = run("false");
    assert!(!good.exits(0).stdout.contains("not checked"), "{good:?}");
    run("true").exits(1).says("divergent-barrier");
}
