//! What `run` says of the inputs that it made up.

use crate::support::single::shader;
use crate::support::{Project, Run};

const BLOCKS: &str = "layout(std430) readonly buffer In { vec4 given[]; }; \
    layout(std430) buffer Out { vec4 results[]; };";

fn run(declarations: &str, body: &str, flags: &[&str]) -> Run {
    let project = Project::single(&shader(&format!("{BLOCKS} {declarations}"), body), "");
    project.write("ones.bin", 1f32.to_le_bytes().repeat(16));
    project.run(&[&["run", "main.comp", "--size", "4"], flags].concat())
}

#[test]
fn a_pass_names_its_inputs_and_the_stores_that_never_ran() {
    let declarations = "uniform sampler1D table; layout(r32ui) uniform uimage1D hits; \
        void unused() { results[0] = vec4(0); }";
    let body = "if (given[p.x].x > 0.0) results[p.x] = texelFetch(table, p.x, 0);\n\
        if (given[p.x].y > 0.0) { imageAtomicAdd(hits, p.x, 1u); }";
    for driver in ["default", "reference"] {
        run(declarations, body, &["--driver", driver])
            .exits(0)
            .says("made up: a test pattern in `table`, `hits`, and zeros in `In`;")
            .says("2 stores never ran")
            .says("main.comp:6: `results[p.x] = texelFetch(table, p.x, 0);`")
            .says("main.comp:7: `imageAtomicAdd(hits, p.x, 1u);`");
    }
    let given = run(declarations, body, &["--input", "In=ones.bin"]);
    assert!(
        !given.exits(0).stdout.contains("never ran") && !given.stdout.contains("zeros"),
        "{given:?}"
    );
}

#[test]
fn a_line_with_a_store_still_counts_once_in_coverage() {
    let project = Project::single(
        &shader(BLOCKS, "if (p.x < 9) results[p.x] = given[p.x];"),
        "",
    );
    project
        .run(&["run", "main.comp", "--size", "4", "--lcov", "-"])
        .exits(0)
        .says("DA:6,1\n");
}

#[test]
fn a_nan_that_only_made_up_zeros_cause_is_a_warning() {
    for (declarations, body) in [
        ("", "results[p.x] = normalize(given[p.x] - given[3 - p.x]);"),
        (
            "uniform float total;",
            "results[p.x] =\n vec4(total) / total;",
        ),
    ] {
        run(declarations, body, &[])
            .exits(0)
            .says("warning[nan-store]")
            .says("zeros that glassay made up");
    }
}

#[test]
fn a_nan_that_other_numbers_do_not_rule_out_stays_an_error() {
    for (body, flags) in [
        ("results[p.x] = vec4(sqrt(given[p.x].x - 2.0));", &[][..]),
        // Other numbers never reach this store, and so say nothing of it.
        (
            "if (given[p.x].x == 0.0) results[p.x] = normalize(given[p.x]);",
            &[],
        ),
        (
            "results[p.x] = normalize(given[p.x] - 1.0);",
            &["--input", "In=ones.bin"],
        ),
    ] {
        run("", body, flags).exits(1).says("error[nan-store]");
    }
}
