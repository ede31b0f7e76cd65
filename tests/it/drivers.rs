//! Choosing drivers, doing without one, and failures that are known on some.

use std::process::Command;

use crate::support::cases::{GOLDEN, OTHER_DRIVER, column, expect_grey};
use crate::support::{Project, Run};

const SOFTPIPE: &str = "[drivers.soft]\nenv = { GALLIUM_DRIVER = 'softpipe', \
    LIBGL_ALWAYS_SOFTWARE = '1', \
    __EGL_VENDOR_LIBRARY_FILENAMES = '/usr/share/glvnd/egl_vendor.d/50_mesa.json' }\n";

/// Puts files that cannot be loaded in front of the real libEGL.
fn hide_egl<'a>(project: &Project, command: &'a mut Command) -> &'a mut Command {
    project
        .write("lib/libEGL.so.1", "")
        .write("lib/libEGL.so", "");
    command
        .env("LD_LIBRARY_PATH", project.path("lib"))
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
}

fn known_failure(driver: &str, version: &str) -> String {
    format!(
        "[[known_failure]]\ndriver = '{driver}'\nversion = '{version}'\nreason = 'rounds badly'\n"
    )
}

#[test]
fn without_libegl_each_command_exits_3_and_says_what_to_install() {
    let project = Project::new();
    project.passing("a");
    let commands: [&[&str]; 5] = [
        &["test"],
        &["doctor"],
        &["run", "glsl/fill.comp"],
        &["new", "glsl/fill.comp"],
        &["record", "--out", "r"],
    ];
    for arguments in commands {
        Run::of(hide_egl(&project, project.command().args(arguments)))
            .exits(3)
            .says("apt-get install libegl1");
    }
    assert!(!project.path("r").exists());
}

#[test]
fn compare_needs_no_driver() {
    let project = Project::new();
    project.passing("a").run(&["record", "--out", "r"]).exits(0);
    Run::of(hide_egl(
        &project,
        project.command().args(["compare", "r", "r"]),
    ))
    .exits(0)
    .says("1 same");
}

#[cfg(feature = "window")]
#[test]
fn without_libegl_a_hidden_window_gives_the_context() {
    let project = Project::new();
    let server = crate::support::x_server::XServer::start(&[]);
    let mut command = project.passing("a").command();
    Run::of(hide_egl(&project, command.arg("test")).env("DISPLAY", &server.display))
        .exits(0)
        .says("1 passed");
}

#[test]
fn a_driver_below_gl_4_3_exits_3_and_the_others_still_run() {
    let project = Project::new();
    project.failing("a").write("glassay.toml", SOFTPIPE);
    let run = project.run(&["test", "--driver", "soft", "--driver", "default"]);
    run.exits(3)
        .says("driver `soft`: no usable OpenGL 4.3 driver")
        .says("1 failed");
}

#[test]
fn an_unknown_driver_or_device_is_bad_usage() {
    let project = Project::new();
    project.passing("a").write("glassay.toml", OTHER_DRIVER);
    project
        .run(&["test", "--driver", "ohter"])
        .exits(2)
        .says("did you mean `other`?");
    project
        .run(&["test", "--device", "99"])
        .exits(2)
        .says("there is no device 99");
    project
        .run(&[
            "test", "--bless", "--driver", "other", "--driver", "default",
        ])
        .exits(2)
        .says("one --driver");
}

#[test]
fn several_drivers_give_a_table() {
    let project = Project::new();
    project
        .passing("steady")
        .write("glassay.toml", OTHER_DRIVER);
    project.fill_case(
        "biased",
        10,
        &format!("defines = {{ BIAS = 5 }}\n{}", expect_grey(10)),
    );
    let (run, report) = project.json(&["test", "--driver", "default", "--driver", "other"]);
    let rows: Vec<_> = run
        .exits(1)
        .stdout
        .lines()
        .map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert!(
        rows.join("\n")
            .contains("case default other\nbiased pass fail\nsteady pass pass\n"),
        "{}",
        run.stdout
    );
    assert_eq!(
        column(&report, "driver"),
        [
            "biased=default",
            "biased=other",
            "steady=default",
            "steady=other"
        ]
    );
}

#[test]
fn a_known_failure_applies_only_to_its_driver_and_versions() {
    let project = Project::new();
    for (driver, version, exit) in [
        ("opengl", ">=1", 0),
        ("opengl", "<1", 1),
        ("voodoo", ">=1", 1),
    ] {
        project.fill_case(
            "a",
            10,
            &(expect_grey(99) + &known_failure(driver, version)),
        );
        project.run(&["test"]).exits(exit);
    }
}

#[test]
fn an_unexpected_pass_is_a_warning() {
    let project = Project::new();
    let (run, report) = project
        .fill_case("a", 10, &known_failure("opengl", ">=1"))
        .json(&["test"]);
    run.exits(0)
        .says("unexpected pass of a known failure: rounds badly");
    assert_eq!(report["cases"][0]["unexpected_pass"], true);
    project
        .run(&["test", "--deny-warnings"])
        .exits(1)
        .says("unexpected pass");
}

#[test]
fn what_a_driver_is_known_to_get_wrong_is_not_blessed() {
    let project = Project::new();
    project.fill_case(
        "a",
        10,
        &(GOLDEN.to_owned() + &known_failure("opengl", ">=1")),
    );
    project
        .run(&["test", "--bless"])
        .exits(0)
        .says("known failure");
    assert!(!project.path("golden").exists());
}

#[test]
fn doctor_lists_limits_and_passes_a_sound_driver() {
    let (run, report) = Project::new().json(&["doctor"]);
    run.exits(0)
        .says("GL_MAX_COMPUTE_WORK_GROUP_COUNT[0]")
        .says("ok      id mapping")
        .says("ok      clamping")
        .says("loop cap");
    assert!(
        report["devices"][0]["limits"]["GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS"]
            .as_u64()
            .unwrap()
            >= 1024
    );
}
