//! Results that must not be taken on trust: poison, and runs that disagree.

use crate::support::single::shader;
use crate::support::{Project, Run};

const DISAGREE: &str = "the sanitized run and the plain run disagree";
const STEP: &str = "[[step]]\nshader = 'main.comp'\n";

fn painting(format: &str, body: &str, top: &str, contents: &str) -> Project {
    let target = format!("layout({format}) writeonly uniform image2D target;");
    let case = format!(
        "{top}\n[images.target]\nsize = [256, 2]\n{contents}\n{STEP}\
         [[expect]]\nimage = 'target'\ngolden = 'target.npy'"
    );
    Project::single(&shader(&target, body), &case)
}

fn bless_unsanitized(project: &Project) -> Run {
    project.run(&["test", ".", "--bless", "--no-sanitize"])
}

#[test]
fn the_dropped_store_of_an_unset_value_is_never_blessed() {
    // To a format that needs converting, llvmpipe stores zeros in place of dropping the store.
    for format in ["r32f", "rgba32f"] {
        let body = "vec4 colour; imageStore(target, p.xy, colour);";
        let project = painting(format, body, "", "");
        bless_unsanitized(&project)
            .exits(1)
            .says("512 of 512 texels were never written");
        project.bless().exits(1).says("uninit-value");
        let allowed = painting(format, body, "allow = ['uninit-value']", "");
        allowed.bless().exits(1).says("never written");
        assert!(!project.path("target.npy").exists() && !allowed.path("target.npy").exists());
    }
}

#[test]
fn gaps_are_blessed_only_if_they_are_meant() {
    let body = "if (p.y == 0) imageStore(target, p.xy, vec4(p.x / 255.0, 0, 0, 1));";
    let project = painting("rgba8", body, "", "");
    bless_unsanitized(&project)
        .exits(1)
        .says("256 of 512 texels were never written");
    let run = project.run(&["test", ".", "--no-sanitize"]);
    assert!(!run.says("never written").stdout.contains("--bless"));

    bless_unsanitized(&painting("rgba8", body, "", "fill = 0")).exits(0);
    let allowed = painting("rgba8", body, "allow = ['unwritten']", "");
    bless_unsanitized(&allowed).exits(0);
}

#[test]
fn a_golden_of_nothing_but_poison_no_longer_passes() {
    let body = "if (p.x < 0) imageStore(target, p.xy, vec4(0));";
    let project = painting("rgba8", body, "allow = ['unwritten']", "");
    project.bless().exits(0);
    let case = project
        .read("main.case.toml")
        .replace("allow = ['unwritten']", "");
    project.write("main.case.toml", case);
    project
        .run(&["test", ".", "--no-sanitize"])
        .exits(1)
        .says("never written");
}

#[test]
fn a_grey_that_happens_to_be_poison_is_blessed() {
    for format in ["rgba8", "r8"] {
        let ramp = "imageStore(target, p.xy, vec4(p.x / 255.0));";
        bless_unsanitized(&painting(format, ramp, "", "")).exits(0);
        let flat = "imageStore(target, p.xy, vec4(205.0 / 255.0));";
        painting(format, flat, "", "").bless().exits(0);
    }
}

#[test]
fn a_buffer_of_poison_is_called_never_written() {
    let block = "layout(std430) buffer Out { float values[]; };";
    let shader = shader(block, "if (p.x < 3) values[p.x] = 1.0;");
    for expected in ["values = { values = [1, 1, 1, 1] }", "golden = 'out.npy'"] {
        let case = format!("[buffers.Out]\nlen = 4\n{STEP}[[expect]]\nbuffer = 'Out'\n{expected}");
        let run = bless_unsanitized(&Project::single(&shader, &case));
        run.exits(1).says("1 of 4 values were never written");
    }
}

/// Mesa 22.3.6 loses a sign in this comparison, unless a probe stands between its operations.
const MISCOMPILED: &str = "vec2 m = inputs[p.x]; results[p.x] = (0.0 - m.x) * m.y > 0.0 ? 1u : 2u;";

#[test]
fn runs_that_disagree_with_no_finding_are_pointed_out() {
    let blocks = "layout(std430) buffer In { vec2 inputs[]; };
                  layout(std430) buffer Out { uint results[]; };";
    let case = format!("[buffers.In]\nf32 = [4, -1]\n[buffers.Out]\nlen = 1\n{STEP}");
    let expect = "[[expect]]\nbuffer = 'Out'\nvalues = { results = [1] }";
    let shader = shader(blocks, MISCOMPILED);
    let judged = Project::single(&shader, &format!("{case}{expect}")).test();
    let is_miscompiled = judged.code != 0;
    assert_eq!(
        is_miscompiled,
        judged.stdout.contains("Mesa 22.3.6"),
        "{judged:?}"
    );
    for run in [judged, Project::single(&shader, &case).test()] {
        assert_eq!(run.stdout.contains(DISAGREE), is_miscompiled, "{run:?}");
    }
}

#[test]
fn results_that_depend_on_order_may_differ() {
    let block = "layout(std430) buffer Out { uint next; uint order[]; };";
    let shader = shader(block, "order[atomicAdd(next, 1u)] = p.x;");
    let case = format!("[buffers.Out]\nlen = 50000\nfill = 0\n{STEP}");
    let run = Project::single(&shader, &case).test();
    assert!(!run.exits(0).stdout.contains(DISAGREE), "{run:?}");
}
