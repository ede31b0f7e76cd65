//! It is chosen and never slipped in, needs no GL, and names what it cannot do.

use crate::support::sanitized::{CASE, HEAD, run};
use crate::support::{Project, Run};

const COUNT: &str = "void main() { sums[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x; }";
const EXPECTED: &str = "[[expect]]\nbuffer = 'Out'\nvalues = { sums = [0, 1, 2, 3, 4, 5, 6, 7] }";

fn counting() -> Project {
    let project = Project::new();
    project.write("a.comp", format!("{HEAD}{COUNT}"));
    project.write("a.case.toml", format!("{CASE}{EXPECTED}"));
    project
}

#[test]
fn with_no_driver_it_is_named_but_not_used() {
    let project = counting();
    let without_gl = |flags: &[&str]| {
        let mut command = project.command();
        command
            .env("__EGL_VENDOR_LIBRARY_FILENAMES", "none")
            .env_remove("DISPLAY");
        Run::of(
            command
                .env_remove("WAYLAND_DISPLAY")
                .args(["test", "."])
                .args(flags),
        )
    };
    without_gl(&[]).exits(3).says("--driver reference");
    without_gl(&["--driver", "reference"])
        .exits(0)
        .says("reference executor");
}

#[test]
#[cfg(target_os = "linux")]
fn it_opens_no_gl_library() {
    let project = counting();
    let libraries = |driver: &str| {
        let mut command = project.command();
        command
            .env("LD_DEBUG", "files")
            .env("LD_DEBUG_OUTPUT", project.path(driver));
        Run::of(command.args(["test", ".", "--driver", driver])).exits(0);
        project.shell(&format!("cat {driver}.*")).stdout
    };
    assert!(libraries("default").contains("libEGL"));
    let opened = libraries("reference");
    assert!(
        opened.contains("libc.so") && !opened.contains("GL"),
        "{opened}"
    );
}

#[test]
fn a_driver_of_that_name_in_the_configuration_wins() {
    let project = counting();
    project.write("glassay.toml", "[drivers.reference]\nenv = { A = 'b' }");
    let (_, report) = project.json(&["test", ".", "--driver", "reference"]);
    assert!(
        !report.to_string().contains("reference executor"),
        "{report:#}"
    );
}

#[test]
fn what_it_lacks_is_a_skip_that_names_the_feature() {
    for (body, feature) in [
        (
            "#extension GL_ARB_shader_clock : enable\nBODY sums[0] = clock2x32ARB().x; }",
            "clock2x32ARB",
        ),
        (
            "#extension GL_NV_gpu_shader5 : require\nBODY }",
            "GL_NV_gpu_shader5",
        ),
        (
            "uniform sampler2DMS many;\nBODY sums[0] = uint(textureSize(many).x); }",
            "multisample",
        ),
    ] {
        let (directive, rest) = body.split_once('\n').unwrap();
        let source = HEAD.replacen('\n', &format!("\n{directive}\n"), 1)
            + &rest.replace("BODY", "void main() {");
        let project = counting();
        let (run, report) =
            project
                .write("a.comp", source)
                .json(&["test", ".", "--driver", "reference"]);
        run.exits(0);
        let case = &report["cases"][0];
        assert!(
            case["status"] == "skip" && case["message"].to_string().contains(feature),
            "{case:#}"
        );
    }
}

#[test]
fn what_glsl_forbids_does_not_compile() {
    for (body, words) in [
        ("void main() { sums[0] = 1.5; }", "a.comp:4"),
        (
            "shared uint n = 0u; void main() { sums[0] = n; }",
            "does not compile",
        ),
        (
            "uint f(); void main() { sums[0] = f(); }",
            "`f` is called, but never defined",
        ),
        ("void other() {}", "no `main`"),
    ] {
        run(body, "", "", &["--driver", "reference"])
            .0
            .exits(1)
            .says(words);
    }
}

#[test]
fn a_subgroup_size_is_a_power_of_two() {
    let flags = ["--driver", "reference", "--subgroup-size", "48"];
    counting()
        .run(&[&["test", "."], &flags[..]].concat())
        .exits(2)
        .says("power of two");
}

#[test]
fn prints_and_coverage_are_those_of_a_driver() {
    let body = "void main() {
        uint i = gl_GlobalInvocationID.x;
        if (i > 100u)
            sums[0] = 1u;
        if (i % 4u == 1u) GLASSAY_PRINTF(\"%u: %.1v2f %d\", i, vec2(i, 0.5), -3);
    }";
    let [on_driver, on_reference] = ["default", "reference"].map(|driver| {
        let project = counting();
        project
            .write("a.comp", format!("{HEAD}{body}"))
            .write("a.case.toml", CASE);
        let (run, _) = project.json(&["test", ".", "--driver", driver, "--lcov", "lines"]);
        run.says("(1, 0, 0): 1: (1.0, 0.5) -3")
            .says("(5, 0, 0): 5: (5.0, 0.5) -3");
        let lines = project.read("lines");
        lines
            .lines()
            .filter(|line| line.starts_with("DA:"))
            .collect::<Vec<_>>()
            .join(" ")
    });
    assert_eq!(on_reference, "DA:5,1 DA:6,1 DA:7,0 DA:8,1");
    assert_eq!(on_driver, on_reference);
}
