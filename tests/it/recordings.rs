//! What `compare` and `--baseline` say of changes, and whom they blame.

use serde_json::json;

use crate::support::Project;
use crate::support::cases::{FILL, OTHER_DRIVER, column, expect_grey, next_mesa};

#[test]
fn a_new_driver_gives_each_kind_of_change() {
    let project = Project::new();
    let biased = |name, bias: u8, rest: &str| {
        project.fill_case(name, 10, &format!("defines = {{ BIAS = {bias} }}\n{rest}"))
    };
    biased("drift", 1, "");
    biased("changed", 9, "");
    biased("regressed", 9, &expect_grey(10));
    biased("fixed", 9, &expect_grey(19));
    project
        .passing("same")
        .passing("removed")
        .write("glassay.toml", OTHER_DRIVER);
    project.run(&["record", "--out", "old"]).exits(1);
    std::fs::rename(
        project.path("glsl/removed.case.toml"),
        project.path("glsl/added.case.toml"),
    )
    .unwrap();
    project
        .run(&["record", "--out", "new", "--driver", "other"])
        .exits(1);

    let (run, report) = project.json(&["compare", "old", "new"]);
    run.exits(1)
        .says("1 extension removed: GL_ARB_shader_group_vote")
        .says("the driver is the likely cause");
    let names = [
        "added",
        "changed",
        "drift",
        "fixed",
        "regressed",
        "removed",
        "same",
    ];
    assert_eq!(
        column(&report, "change"),
        names.map(|name| format!("{name}={name}"))
    );
    assert_eq!(report["cases"][1]["cause"], "driver");
    assert_eq!(
        report["extensions_removed"],
        json!(["GL_ARB_shader_group_vote"])
    );

    let baseline = |filter| {
        project.json(&[
            "test",
            "--baseline",
            "old",
            "--driver",
            "other",
            "--filter",
            filter,
        ])
    };
    baseline("drift")
        .0
        .exits(0)
        .says("1 case compared: 1 drift");
    let (run, report) = baseline("changed");
    run.exits(1);
    assert_eq!(
        [column(&report, "status"), column(&report, "change")],
        [["changed=pass"], ["changed=changed"]]
    );
}

#[test]
fn an_edited_include_is_told_from_a_changed_driver() {
    let project = Project::new();
    project
        .fill_case("a", 10, "")
        .write("glsl/gain.glsl", "#define GAIN 1.0\n");
    project.write(
        "glsl/fill.comp",
        FILL.replace("= grey;", "= grey\n#include \"gain.glsl\"\n* GAIN;"),
    );
    project.run(&["record", "--out", "old"]).exits(0);
    let (run, report) = project
        .write("glsl/gain.glsl", "#define GAIN 2.0\n")
        .json(&["test", "--baseline", "old"]);
    run.exits(1)
        .says("was edited (glsl/gain.glsl), and the driver is the same");
    assert_eq!(column(&report, "cause"), ["a=edit"]);
}

#[test]
fn undefined_behaviour_points_at_the_shader() {
    let project = Project::new();
    project
        .fill_case("a", 10, "defines = { BIAS = 9 }")
        .write("glassay.toml", OTHER_DRIVER);
    project.write(
        "glsl/fill.comp",
        FILL.replace("= grey;", "= grey + (isnan(sqrt(-grey)) ? 1.0 : 0.0);"),
    );
    project.run(&["record", "--out", "old"]).exits(0);
    let (run, report) = project.json(&["test", "--baseline", "old", "--driver", "other"]);
    run.exits(1).says("undefined-math at glsl/fill.comp:6");
    assert_eq!(column(&report, "cause"), ["a=shader"]);
}

#[test]
fn limits_and_times_that_changed_are_listed_and_fail_nothing() {
    let project = Project::new();
    project
        .passing("a")
        .run(&["record", "--out", "old"])
        .exits(0);
    let mut manifest: serde_json::Value =
        serde_json::from_str(&project.read("old/recording.json")).unwrap();
    assert_eq!(
        manifest["cases"][0]["gpu_nanoseconds"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
    for (name, bytes) in project.snapshot("old/objects") {
        project.write(format!("new/objects/{name}"), bytes);
    }
    for (folder, milliseconds, size) in [("old", 10, 4096), ("new", 30, 2048)] {
        manifest["cases"][0]["gpu_nanoseconds"] = json!(vec![milliseconds * 1_000_000; 3]);
        manifest["driver"]["limits"]["GL_MAX_TEXTURE_SIZE"] = json!(size);
        project.write(format!("{folder}/recording.json"), manifest.to_string());
    }
    let (run, report) = project.json(&["compare", "old", "new"]);
    run.exits(0)
        .says("limit GL_MAX_TEXTURE_SIZE: 4,096 -> 2,048")
        .says("from 10.00 ms to 30.00 ms");
    assert_eq!(
        (&report["cases"][0]["change"], &report["cases"][0]["slower"]),
        (&json!("same"), &json!(true))
    );
    assert!(
        project.json(&["compare", "new", "old"]).1["cases"][0]
            .get("slower")
            .is_none()
    );
}

#[test]
fn shards_may_share_a_folder_or_lie_below_one() {
    let project = Project::new();
    project
        .fill_case("a", 1, "")
        .fill_case("b", 2, "")
        .fill_case("c", 3, "");
    project.run(&["record", "--out", "whole"]).exits(0);
    project
        .run(&["record", "--shard", "1/2", "--out", "below/first"])
        .exits(0);
    project
        .run(&["compare", "whole", "below"])
        .exits(0)
        .says("has only shard 1 of 2")
        .says("1 removed");
    for (shard, folder) in [
        ("2/2", "below/second"),
        ("1/2", "shared"),
        ("2/2", "shared"),
    ] {
        project
            .run(&["record", "--shard", shard, "--out", folder])
            .exits(0);
    }
    assert_eq!(project.snapshot("shared/objects").len(), 3);
    project
        .run(&["compare", "below", "shared"])
        .exits(0)
        .says("3 cases compared: 3 same");
    project
        .run(&["record", "--shard", "1/3", "--out", "shared"])
        .exits(2)
        .says("in 2 shards");
    project
        .run(&["compare", "whole", "."])
        .exits(2)
        .says("several recordings");
}

#[test]
fn one_case_is_found_in_the_baseline_of_its_whole_suite() {
    let project = Project::new();
    project
        .passing("a")
        .passing("deep/a")
        .run(&["record", "--out", "old"])
        .exits(0);
    project
        .run(&["test", "glsl/deep/a.case.toml", "--baseline", "old"])
        .exits(0)
        .says("1 case compared: 1 same");
}

/// `make test-mesas` runs this, on Debian 12.
#[test]
#[ignore = "needs a system Mesa that caps loops, and a newer one in NEW_MESA_PREFIX"]
fn a_real_mesa_update_fixes_a_long_loop() {
    const LOOP: &str = "#version 430
        layout(local_size_x = 1) in;
        layout(std430) buffer Out { uint steps; uint hash; };
        void main() {
            uint wanted = steps, i = 0u;
            for (; i < wanted && hash != 0u; i++) hash = (hash * 31u + i) | 1u;
            steps = i;
        }";
    const CASE: &str = "[buffers.Out]\nvalues = { steps = 200000, hash = 1 }
        [[step]]\nshader = 'loop.comp'\ngroups = [1, 1, 1]
        [[expect]]\nbuffer = 'Out'\nvalues = { steps = 200000 }";
    let project = Project::new();
    project.write("glassay.toml", next_mesa());
    project
        .write("glsl/loop.comp", LOOP)
        .write("glsl/loop.case.toml", CASE);
    for file in [
        "glsl/gradient.comp",
        "glsl/gradient.case.toml",
        "golden/gradient.png",
    ] {
        project.write(
            file,
            std::fs::read(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap(),
        );
    }
    project
        .run(&["doctor"])
        .exits(0)
        .says("limited loop cap: loops stop silently after 65,535");
    project
        .run(&["doctor", "--driver", "next"])
        .exits(0)
        .says("ok      loop cap");
    project.run(&["record", "--out", "old"]).exits(1);
    project
        .run(&["record", "--out", "new", "--driver", "next"])
        .exits(0);

    let (run, report) = project.json(&["compare", "old", "new"]);
    run.exits(0).says("extensions added");
    assert_eq!(column(&report, "change"), ["gradient=same", "loop=fixed"]);
    let (run, report) = project.json(&["compare", "new", "old"]);
    run.exits(1)
        .says("the driver is the likely cause: it cut a loop short");
    assert_eq!(
        column(&report, "change"),
        ["gradient=same", "loop=regressed"]
    );
}
