//! `glassay reduce` on the system's driver. The difference between two real Mesas is tested apart.

use std::fs;

use crate::support::Project;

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

/// A long shader in which only `fault` matters.
fn project(fault: &str, case_ending: &str) -> Project {
    let helpers: String =
        (0..12).map(|n| format!("int mix{n}(int x) {{\n    return x * {n} + int(gain);\n}}\n")).collect();
    let calls: String =
        (0..12).map(|n| format!("    if (i > {n}) {{\n        other[i] += mix{n}(i);\n    }}\n")).collect();
    let main = format!("void main() {{\n    int i = int(gl_GlobalInvocationID.x);\n{calls}    {fault}\n}}\n");
    let project = Project::new();
    project.write("in/helpers.glsl", helpers).write("in/a.comp", format!("{HEADER}#include \"helpers.glsl\"\n{main}"));
    project.write("in/a.case.toml", [CASE, case_ending].concat());
    project
}

/// Reduces, removes the original, and gives the shader that is left.
#[track_caller]
fn reduce(project: &Project, flags: &[&str], kept: &str) -> String {
    project.run(&[&["reduce", "in/a.case.toml", "--out", "out"], flags].concat()).exits(0).says(kept);
    fs::remove_dir_all(project.path("in")).unwrap();
    project.read("out/a.comp")
}

#[test]
fn a_finding_is_kept_and_all_else_goes() {
    let project = project("for (int k = 0; k < 2; k++) { if (i == 3) result[i] = 8 / (i - base); }", "");
    let shader = reduce(&project, &[], "kept: the finding `division-by-zero`");
    assert!(shader.lines().count() < 12 && !shader.contains("mix") && !shader.contains("for"), "{shader}");
    assert!(!project.read("out/a.case.toml").contains("gain"));
    let (run, report) = project.json(&["test", "out/a.case.toml"]);
    run.exits(1);
    let codes: Vec<_> =
        report["cases"][0]["findings"].as_array().unwrap().iter().map(|finding| &finding["code"]).collect();
    assert_eq!(codes, ["division-by-zero"]);
}

#[test]
fn a_wrong_result_stays_the_same_wrong_result_and_becomes_a_shader_test() {
    let project =
        project("result[i] = i * base + 1;", "[[expect]]\nbuffer = \"Out\"\nvalues = { result = [1, 4, 7, 11] }\n");
    let shader = reduce(&project, &[], "kept: the same wrong result");
    assert!(shader.contains("i * base + 1") && !shader.contains("mix"), "{shader}");
    project.run(&["test", "out/a.case.toml"]).exits(1).says("result[3]");
    project.run(&["test", "out/a.shader_test"]).exits(1);
    project.write("mended.shader_test", project.read("out/a.shader_test").replace("== 11", "== 10"));
    project.run(&["test", "mended.shader_test"]).exits(0).says("1 passed");
}

#[test]
fn a_compile_error_is_kept() {
    let project = project("result[i] = vec2(gain);", "");
    let shader = reduce(&project, &[], "kept: the error");
    assert!(shader.lines().count() < 12 && shader.contains("vec2("), "{shader}");
    project.run(&["test", "out/a.case.toml"]).exits(1).says("does not compile");
}

#[test]
fn a_shader_test_is_reduced_in_its_own_format() {
    let project = project("result[i] = i + base;", "");
    let shader = project.read("in/a.comp").replace("#include \"helpers.glsl\"", &project.read("in/helpers.glsl"));
    let commands = "ssbo 1 16\nssbo 2 16\nuniform int base 3\nuniform float gain 0.5\ncompute 1 1 1\n\
        probe ssbo int 1 0 == 3\nprobe ssbo int 1 4 == 5\n";
    project.write("b.shader_test", format!("[require]\nGL >= 4.3\n\n[compute shader]\n{shader}\n[test]\n{commands}"));
    project.run(&["reduce", "b.shader_test", "--out", "out"]).exits(0);
    let reduced = project.read("out/b.shader_test");
    assert!(
        reduced.contains("== 5") && ["== 3", "gain", "mix"].iter().all(|gone| !reduced.contains(gone)),
        "{reduced}"
    );
    project.run(&["test", "out/b.shader_test"]).exits(1);
}

#[test]
fn it_refuses_to_overwrite_or_to_reduce_what_passes() {
    let project = project("result[i] = i;", "");
    project.run(&["reduce", "in/a.case.toml", "--out", "in"]).exits(2).says("is not empty");
    project.run(&["reduce", "in/a.case.toml", "--out", "out"]).exits(2).says("nothing to keep");
    assert!(!project.path("out").exists());
}
