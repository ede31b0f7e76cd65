//! `glassay reduce`: what it keeps, what it drops, and that what it writes stands alone.

use std::fs;

use crate::support::Project;
use crate::support::cases::{OTHER_DRIVER, column, next_mesa};
use crate::support::faulty::Fault;

const HEADER: &str = "#version 430
layout(local_size_x = 4) in;
layout(std430, binding = 1) buffer Out { int result[]; };
layout(std430, binding = 2) buffer Other { int other[]; };
uniform int base;
uniform float gain;
";

const CASE: &str = "[buffers.Out]
len = 8
fill = 0
[buffers.Other]
len = 8
fill = 0
[[step]]
shader = \"a.comp\"
uniforms = { base = 3, gain = 0.5 }
threads = [8]
";

/// A shader in which only `fault` matters.
fn project(fault: &str, case_ending: &str) -> Project {
    with_shader(Project::new(), 4, fault, case_ending)
}

fn with_shader(project: Project, helpers: u32, fault: &str, case_ending: &str) -> Project {
    let functions: String = (0..helpers)
        .map(|n| format!("int mix{n}(int x) {{\n    return x * {n} + int(gain);\n}}\n"))
        .collect();
    let calls: String = (0..helpers)
        .map(|n| format!("    if (i > {n}) {{\n        other[i] += mix{n}(i);\n    }}\n"))
        .collect();
    let main = format!(
        "void main() {{\n    int i = int(gl_GlobalInvocationID.x);\n{calls}    {fault}\n}}\n"
    );
    project.write("in/helpers.glsl", functions).write(
        "in/a.comp",
        format!("{HEADER}#include \"helpers.glsl\"\n{main}"),
    );
    project.write("in/a.case.toml", [CASE, case_ending].concat());
    project
}

/// Reduces, removes the original, and gives the shader that is left.
#[track_caller]
fn reduce(project: &Project, flags: &[&str], kept: &str) -> String {
    project
        .run(&[&["reduce", "in/a.case.toml", "--out", "out"], flags].concat())
        .exits(0)
        .says(kept);
    fs::remove_dir_all(project.path("in")).unwrap();
    project.read("out/a.comp")
}

#[test]
fn a_finding_is_kept_and_all_else_goes() {
    let project = project(
        "for (int k = 0; k < 2; k++) { if (i == 3) result[i] = 8 / (i - base); }",
        "",
    );
    let shader = reduce(&project, &[], "kept: the finding `division-by-zero`");
    assert!(
        shader.lines().count() < 12 && !shader.contains("mix") && !shader.contains("for ("),
        "{shader}"
    );
    assert!(!project.read("out/a.case.toml").contains("gain"));
    let (run, report) = project.json(&["test", "out/a.case.toml"]);
    run.exits(1);
    let codes: Vec<_> = report["cases"][0]["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| &finding["code"])
        .collect();
    assert_eq!(codes, ["division-by-zero"]);
}

#[test]
fn a_wrong_result_stays_the_same_wrong_result_and_becomes_a_shader_test() {
    let project = project(
        "result[i] = i * base + 1;",
        "[[expect]]\nbuffer = \"Out\"\nvalues = { result = [1, 4, 7, 11] }\n",
    );
    let shader = reduce(&project, &[], "kept: the same wrong result");
    assert!(
        shader.contains("i * base + 1") && !shader.contains("mix"),
        "{shader}"
    );
    project
        .run(&["test", "out/a.case.toml"])
        .exits(1)
        .says("result[3]");
    project.run(&["test", "out/a.shader_test"]).exits(1);
    project.write(
        "mended.shader_test",
        project.read("out/a.shader_test").replace("== 11", "== 10"),
    );
    project
        .run(&["test", "mended.shader_test"])
        .exits(0)
        .says("1 passed");
}

#[test]
fn a_compile_error_is_kept() {
    let project = project("result[i] = vec2(gain);", "");
    let shader = reduce(&project, &[], "kept: the error");
    assert!(
        shader.lines().count() < 12 && shader.contains("vec2("),
        "{shader}"
    );
    project
        .run(&["test", "out/a.case.toml"])
        .exits(1)
        .says("does not compile");
}

#[test]
fn a_shader_test_is_reduced_in_its_own_format() {
    let project = project("result[i] = i + base;", "");
    let shader = project.read("in/a.comp").replace(
        "#include \"helpers.glsl\"",
        &project.read("in/helpers.glsl"),
    );
    let commands = "ssbo 1 16\nssbo 2 16\nuniform int base 3\nuniform float gain 0.5\n\
        compute 1 1 1\n\
        probe ssbo int 1 0 == 3\nprobe ssbo int 1 4 == 5\n";
    project.write(
        "b.shader_test",
        format!("[require]\nGL >= 4.3\n\n[compute shader]\n{shader}\n[test]\n{commands}"),
    );
    project
        .run(&["reduce", "b.shader_test", "--out", "out"])
        .exits(0);
    let reduced = project.read("out/b.shader_test");
    assert!(
        reduced.contains("== 5")
            && ["== 3", "gain", "mix"]
                .iter()
                .all(|gone| !reduced.contains(gone)),
        "{reduced}"
    );
    project.run(&["test", "out/b.shader_test"]).exits(1);
}

#[test]
fn it_refuses_to_overwrite_or_to_reduce_what_passes() {
    let project = project("result[i] = i;", "");
    project
        .run(&["reduce", "in/a.case.toml", "--out", "in"])
        .exits(2)
        .says("is not empty");
    project
        .run(&["reduce", "in/a.case.toml", "--out", "out"])
        .exits(2)
        .says("nothing to keep");
    assert!(!project.path("out").exists());
}

#[test]
fn a_crash_in_the_compiler_is_kept() {
    let project = with_shader(
        Project::faulty(),
        4,
        "int crash_compiler = mix3(i);\n result[i] = crash_compiler;",
        "",
    );
    let shader = reduce(
        &project,
        &[],
        "kept: a crash with SIGABRT in the compile phase on faulty",
    );
    assert_eq!(
        shader,
        "#version 430\nlayout(local_size_x = 4) in;\n\nvoid main() {\n    int crash_compiler = 0;\n\
         }\n"
    );
    let (_, report) = project.json(&["test", "out"]);
    assert!(
        column(&report, "status")
            .iter()
            .map(|status| status.ends_with("=crash"))
            .eq([true, true]),
        "{report}"
    );
}

#[test]
fn a_hang_is_kept_with_its_timeout() {
    let project = Project::faulty();
    project.faulty_case(
        "a",
        Fault::Hang,
        "timeout = 3\n[images.unused]\nsize = [4, 4]\nformat = 'r8'",
    );
    project
        .run(&["reduce", "glsl/a.case.toml", "--out", "out"])
        .exits(0)
        .says("kept: a timeout");
    assert!(!project.read("out/a.case.toml").contains("unused"));
    assert_eq!(
        column(&project.json(&["test", "out/a.case.toml"]).1, "status"),
        ["a=timeout"]
    );
}

#[test]
fn a_difference_between_drivers_becomes_an_expectation() {
    let project = project(
        "imageStore(target, ivec2(i, 0), vec4(sqrt(-gain) > 0.5 ? 0.8 : 0.2));",
        "",
    );
    project.write(
        "in/helpers.glsl",
        project.read("in/helpers.glsl") + "layout(rgba8) uniform image2D target;\n",
    );
    project.write(
        "in/a.case.toml",
        project.read("in/a.case.toml") + "[images.target]\nsize = [8, 2]\nfill = 0\n",
    );
    // One of Mesa's workarounds for games, which changes the root of a negative number.
    project.write(
        "glassay.toml",
        "[drivers.other]\nenv = { force_glsl_abs_sqrt = 'true' }\n",
    );
    let both = ["--driver", "default", "--driver", "other"];
    let shader = reduce(
        &project,
        &both,
        "kept: `target` differs between other and default",
    );
    assert!(
        shader.lines().count() < 10 && shader.contains("sqrt"),
        "{shader}"
    );
    for file in ["out/a.case.toml", "out/a.shader_test"] {
        assert_eq!(
            column(
                &project.json(&[&["test", file], &both[..]].concat()).1,
                "status"
            ),
            ["a=pass", "a=fail"]
        );
    }
}

#[test]
fn a_difference_that_the_preprocessor_makes_is_refused() {
    let project = Project::new();
    project
        .fill_case("a", 10, "defines = { BIAS = 5 }")
        .write("glassay.toml", OTHER_DRIVER);
    let run = project.run(&[
        "reduce",
        "glsl/a.case.toml",
        "--driver",
        "default",
        "--driver",
        "other",
        "--out",
        "out",
    ]);
    run.exits(1).says("a macro that only one driver defines");
}

/// `make test-mesas` runs this, on Debian 12.
#[test]
#[ignore = "needs a system Mesa that caps loops, and a newer one in NEW_MESA_PREFIX"]
fn a_long_loop_is_all_that_is_left_between_two_mesas() {
    let fault = "int hash;\n hash = mix5(i) + 1;\n for (int k = 0; k < 200000; \
        k++) {\n hash = hash * 31 + k;\n \
        if (k == base) other[i] += 1;\n }\n result[i] = hash;";
    let project = with_shader(Project::new(), 16, fault, "");
    project.write("glassay.toml", next_mesa());
    assert!(
        (project.read("in/a.comp") + &project.read("in/helpers.glsl"))
            .lines()
            .count()
            >= 100
    );
    let both = ["--driver", "default", "--driver", "next"];
    let shader = reduce(&project, &both, "`Out` differs between default and next");
    assert!(
        shader.lines().count() < 20 && shader.contains("200000"),
        "{shader}"
    );
    for file in ["out/a.case.toml", "out/a.shader_test"] {
        assert_eq!(
            column(
                &project.json(&[&["test", file], &both[..]].concat()).1,
                "status"
            ),
            ["a=fail", "a=pass"]
        );
    }
}
