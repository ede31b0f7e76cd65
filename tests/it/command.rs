//! The command line: finding and choosing cases, exit statuses, glassay.toml, `run` and `new`.

use std::os::unix::fs::symlink;

use crate::support::cases::{FILL, GOLDEN, column};
use crate::support::{Project, Run};

#[test]
fn the_highest_exit_status_wins_and_every_case_runs() {
    let project = Project::new();
    project
        .passing("pass")
        .passing("skip")
        .prepend("skip", "requires = ['GL_NO_such_extension']");
    project.run(&["test"]).exits(0);
    project.failing("fail").run(&["test"]).exits(1);
    let (run, report) = project
        .write("glsl/error.case.toml", "stepp = 1")
        .json(&["test"]);
    run.exits(2);
    assert_eq!(
        column(&report, "status"),
        ["error=error", "fail=fail", "pass=pass", "skip=skip"]
    );
}

#[test]
fn bad_usage_exits_2_with_the_cause() {
    let project = Project::new();
    project
        .write("glsl/fill.comp", FILL)
        .run(&["test"])
        .exits(2)
        .says("no .case.toml or .shader_test file in glsl");
    project.passing("a");
    for (arguments, cause) in [
        ("test glsl/fill.comp", "`glassay run` runs a shader"),
        ("test --filter nothing", "no case has `nothing` in its name"),
        ("test --shard 0/2", "from 1 to N"),
        ("test --jobs 0", "--jobs"),
        ("test --timeout 0", "more than 0 seconds"),
        ("test --limits gl99", "gl43, es31"),
        ("test --lcov c.info --no-sanitize", "needs the sanitizer"),
        ("run missing.comp", "cannot read missing.comp"),
        ("run glsl/fill.comp --size 0x4", "at least 1"),
        (
            "run glsl/fill.comp --uniform gray=1",
            "did you mean `grey`?",
        ),
        (
            "run glsl/fill.comp --threads 1 --groups 1",
            "cannot be used with",
        ),
        ("run glsl/a.case.toml --size 4x4", "is a case"),
    ] {
        project
            .run(&arguments.split(' ').collect::<Vec<_>>())
            .exits(2)
            .says(cause);
    }
}

#[test]
fn names_are_paths_below_the_folder_and_never_clash() {
    let project = Project::new();
    project
        .passing("a/x")
        .passing("b/x")
        .passing("b/图 y")
        .passing(".hidden/x");
    symlink("..", project.path("glsl/a/cycle")).unwrap();
    symlink("nowhere", project.path("glsl/a/dangling")).unwrap();
    let names =
        |paths: &[&str]| column(&project.json(&[&["test"], paths].concat()).1, "status").join(" ");
    assert_eq!(names(&[]), "a/x=pass b/x=pass b/图 y=pass");
    assert_eq!(
        names(&["glsl/a/x.case.toml", "./glsl/a/x.case.toml"]),
        "x=pass"
    );
    assert_eq!(
        names(&["glsl/a/x.case.toml", "glsl/b"]),
        "glsl/a/x=pass glsl/b/x=pass 图 y=pass"
    );
    assert_eq!(names(&["--filter", "b/"]), "b/x=pass b/图 y=pass");
    assert_eq!(names(&["--shard", "2/2"]), "b/x=pass");
    project
        .run(&["test", "--shard", "9/9"])
        .exits(0)
        .says("nothing to run");
}

#[test]
fn a_failed_golden_ends_with_a_command_that_a_shell_can_run() {
    let project = Project::new();
    let run = project.fill_case("it's $HOME", 10, GOLDEN).run(&["test"]);
    let (_, command) = run
        .exits(1)
        .stdout
        .lines()
        .find_map(|line| line.split_once("glassay test --bless"))
        .unwrap();
    assert!(!project.path("golden").exists());
    project
        .shell(&format!(
            "\"$GLASSAY\" test --bless{}",
            command.trim_end_matches('`')
        ))
        .exits(0);
    project.run(&["test"]).exits(0);
}

#[test]
fn glassay_toml_is_found_above_and_flags_override_it() {
    let project = Project::new();
    project.passing("deep/a").write(
        "glassay.toml",
        "paths = ['glsl']\njson = 'out/r.json'\ntimeout = 1e-9",
    );
    let below = |arguments: &[&str]| {
        Run::of(
            project
                .command()
                .current_dir(project.path("glsl/deep"))
                .args(arguments),
        )
    };
    below(&["test"]).exits(1).says("timed out");
    below(&["test", "--timeout", "600"]).exits(0);
    assert!(project.read("out/r.json").contains("\"deep/a\""));
    project
        .write("glassay.toml", "\njobs = 'many'")
        .run(&["test"])
        .exits(2)
        .says("glassay.toml:2");
}

#[test]
fn run_saves_what_the_shader_wrote_even_when_it_fails() {
    let project = Project::new();
    project.write("fill.comp", FILL);
    let saved = |path| image::open(project.path(path)).unwrap().into_rgba8();
    project
        .run(&[
            "run",
            "fill.comp",
            "--size",
            "24x8",
            "--uniform",
            "grey=7",
            "--out",
            "o",
        ])
        .exits(0);
    assert_eq!(
        saved("o/target.png"),
        image::RgbaImage::from_pixel(24, 8, [7, 7, 7, 255].into())
    );
    project
        .run(&["run", "fill.comp", "--deny-warnings"])
        .exits(1)
        .says("unset-uniform");
    assert_eq!(saved("glassay-out/target.png").dimensions(), (640, 480));
}

#[test]
fn run_does_not_replace_its_own_input() {
    let project = Project::new();
    project
        .write("fill.comp", FILL)
        .run(&["run", "fill.comp", "--uniform", "grey=7", "--out", "."])
        .exits(0);
    let before = project.snapshot(".");
    let run = project.run(&[
        "run",
        "fill.comp",
        "--uniform",
        "grey=9",
        "--input",
        "target=target.png",
        "--out",
        ".",
    ]);
    run.exits(2).says("would replace the input target.png");
    assert!(project.snapshot(".") == before);
}

#[test]
fn new_writes_a_case_that_runs_and_never_overwrites_one() {
    let project = Project::new();
    project
        .write("glsl/fill.comp", FILL)
        .run(&["new", "glsl/fill.comp"])
        .exits(0);
    project.run(&["test", "--bless"]).exits(0).says("1 passed");
    project
        .write("glsl/fill.case.toml", "mine")
        .run(&["new", "glsl/fill.comp"])
        .exits(2)
        .says("exists already");
    assert_eq!(project.read("glsl/fill.case.toml"), "mine");
}

#[test]
fn unused_goldens_are_listed_and_kept() {
    let project = Project::new();
    project
        .fill_case("a", 10, GOLDEN)
        .run(&["test", "--bless"])
        .exits(0);
    project
        .write("golden/old/stale.png", "")
        .write("golden/README.md", "");
    assert_eq!(
        project.run(&["unused-goldens"]).exits(0).stdout,
        "golden/old/stale.png\n"
    );
    assert!(project.path("golden/old/stale.png").exists());
    assert_eq!(
        project
            .write("glsl/b.case.toml", "[")
            .run(&["unused-goldens"])
            .exits(2)
            .stdout,
        ""
    );
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_true_status() {
    let project = Project::new();
    project.failing("a");
    for (arguments, code) in [
        (&["test"][..], 1),
        (&["completions", "zsh"], 0),
        (&["--help"], 0),
        (&["doctor"], 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(
            Run::of(project.command().args(arguments).stdout(closed))
                .exits(code)
                .stderr,
            ""
        );
    }
}

#[test]
fn only_a_terminal_gets_colour_and_a_progress_bar() {
    let project = Project::new();
    project.passing("a");
    let on_terminal = |env: &str| {
        project.shell(&format!(
            "{env} TERM=xterm script -qec '\"$GLASSAY\" test' /dev/null"
        ))
    };
    on_terminal("NO_COLOR=")
        .exits(0)
        .says("\x1b[32mpass")
        .says("] 0/1");
    assert!(
        !on_terminal("NO_COLOR=1")
            .exits(0)
            .stdout
            .contains("\x1b[32m")
    );
    let piped = project.run(&["test"]);
    assert!(!piped.stdout.contains('\x1b') && piped.stderr.is_empty());
}

#[test]
fn each_command_has_help_with_an_example_and_completes() {
    let project = Project::new();
    let script = project.run(&["completions", "fish"]);
    for command in [
        "run",
        "new",
        "test",
        "record",
        "compare",
        "doctor",
        "unused-goldens",
        "completions",
    ] {
        project.run(&[command, "--help"]).exits(0).says("\nExample");
        script.exits(0).says(command);
    }
}

#[test]
fn near_misses_are_told_what_to_write() {
    let project = Project::single(
        &crate::support::single::shader(
            "layout(rgba8) uniform image2D a;",
            "imageStore(a, p.xy, vec4(0));",
        ),
        "",
    );
    project
        .run(&["run", "main.comp", "--glsl-version", "4.50"])
        .exits(2)
        .says("such as 450");
    project
        .run(&["run", "main.comp", "--size", "2x2", "--out", "main.comp"])
        .exits(2)
        .says("main.comp is not a folder");
}
