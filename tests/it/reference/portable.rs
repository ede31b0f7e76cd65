//! `--portable` names the behaviour and the line, and is silent on what the specification fixes.

use crate::support::Project;
use crate::support::sanitized::{findings, run};

const FLAGS: [&str; 3] = ["--driver", "reference", "--portable"];

#[test]
fn each_sample_has_its_behaviour_and_its_line() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/portable");
    let (run, report) = Project::new().json(&[&["test", root], &FLAGS[..]].concat());
    run.says("no proof");
    let cases = report["cases"].as_array().unwrap();
    let case = |name: String| cases.iter().find(|case| case["name"] == name).unwrap();
    for (name, line, behaviour) in [
        ("sine-hash", 6, "as inexact as GLSL allows"),
        ("append-order", 8, "another order"),
        ("mediump-length", 10, "`mediump` has 16 bits"),
        ("fused-difference", 10, "fused"),
        ("subgroup-sum", 12, "subgroups have 4"),
        ("subgroup-ballot-mask", 14, "subgroups have 4"),
    ] {
        let (good, bad) = (case(format!("{name}/good")), case(format!("{name}/bad")));
        assert!(
            good["status"] == "pass" && findings(good).is_empty(),
            "{good:#}"
        );
        assert_eq!(findings(bad), [("not-portable", line)], "{bad:#}");
        assert!(
            bad["findings"][0]["message"]
                .to_string()
                .contains(behaviour),
            "{bad:#}"
        );
    }
}

/// Each body starts on line 4. The first of a pair depends on a behaviour, and the second does not.
#[test]
fn a_fix_silences_it() {
    let cases = [
        (
            "denormal",
            "uniform float tiny = 1e-30;
             void main() { float x = tiny * SCALE;
                 sums[gl_GlobalInvocationID.x] = uint(x * 1e30 * 1e12); }",
            ["1e-10", "0.0"],
            5,
        ),
        (
            "fused",
            "uniform float a = 0.1;
             void main() { SCALE float product = a * a;
                 SCALE float rest = product - a * a;
                 sums[gl_GlobalInvocationID.x] = uint(rest != 0.0); }",
            ["", "precise"],
            6,
        ),
        (
            "work groups run in another order",
            "void main() {
                 if (gl_LocalInvocationIndex == 0u) SCALE(sums[0], gl_WorkGroupID.x); }",
            ["atomicExchange", "atomicMax"],
            5,
        ),
        (
            "inexact",
            "void main() { float i = float(gl_GlobalInvocationID.x);
                 float ratio = i * SCALE / SCALE;
                 sums[gl_GlobalInvocationID.x] = uint(ratio); }",
            ["3.0", "4.0"],
            5,
        ),
    ];
    for (behaviour, body, [bad, good], line) in cases {
        let (said, case) = run(&body.replace("SCALE", bad), "", "", &FLAGS);
        assert_eq!(findings(&case), [("not-portable", line)], "{case:#}");
        said.says(behaviour);
        run(&body.replace("SCALE", good), "", "", &FLAGS).0.exits(0);
        run(
            &body.replace("SCALE", bad),
            "allow = ['not-portable']",
            "",
            &FLAGS,
        )
        .0
        .exits(0);
    }
}

#[test]
fn a_store_that_rounds_either_way_needs_a_step_of_tolerance() {
    let project = Project::new();
    project.write(
        "a.comp",
        "#version 430
        layout(local_size_x = 1) in;
        layout(r8) uniform writeonly image2D target;
        void main() { imageStore(target, ivec2(0), vec4(0.401)); }",
    );
    let case =
        "[images.target]\nsize = [1, 1]\n[[step]]\nshader = 'a.comp'\n[[expect]]\nimage = 'target'";
    for (tolerance, exit) in [(0, 1), (1, 0)] {
        project.write(
            "a.case.toml",
            format!("{case}\nvalue = [0.4]\ntolerance = {tolerance}"),
        );
        // On the system's driver too, the trials are the reference's.
        let run = project.run(&["test", ".", "--portable"]);
        run.exits(exit).says(if exit == 1 {
            "normalised stores round up"
        } else {
            "no proof"
        });
    }
}
