//! What findings say, and what the sanitizer does around them.

use serde_json::json;

use crate::support::Project;
use crate::support::sanitized::{CASE, HEAD, findings, run};

const BUGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/bugs");

#[test]
fn the_yellow_picture_is_explained_and_still_written() {
    let project = Project::new();
    project
        .run(&["run", &format!("{BUGS}/coords-as-colour/bad.comp")])
        .exits(1)
        .says(
            "error[clamped-store]: 307,196 of 307,200 stores to `target` (rgba8) were outside 0..1",
        )
        .says("first at invocation (2, 0, 0): (2.0, 0.0, 0.0, 1.0) was stored as (255, 0, 0, 255)")
        .says("red reached 639.0 and green 479.0")
        .says("these look like texel coordinates");
    let picture = image::open(project.path("glassay-out/target.png"))
        .unwrap()
        .into_rgba8();
    assert_eq!(
        [(9, 9), (0, 9), (9, 479)].map(|at| picture[at].0),
        [[255, 255, 0, 255], [0, 255, 0, 255], [255, 0, 0, 255]]
    );
}

#[test]
fn a_finding_names_the_included_line_the_step_and_the_iteration() {
    let project = Project::new();
    project.write(
        "lib/divide.glsl",
        "// One line.\nuint divide(uint by) { return 8u / by; }\n",
    );
    project.write(
        "a.comp",
        format!(
            "{HEAD}#include <divide.glsl>\nuniform uint at;\n\
        void main() {{ sums[gl_GlobalInvocationID.x] = divide(gl_GlobalInvocationID.x ^ at); }}"
        ),
    );
    let each =
        "each = [{ uniforms = { at = 9 } }, { uniforms = { at = 5 } }, { uniforms = { at = 2 } }]";
    project.write(
        "a.case.toml",
        format!("[[step]]\nclear = 'Out'\n{CASE}include = ['lib']\n{each}"),
    );
    let finding = &project.json(&["test", "a.case.toml"]).1["cases"][0]["findings"][0];
    let told =
        ["code", "file", "line", "step", "iteration", "invocation"].map(|key| finding[key].clone());
    assert_eq!(
        json!(told),
        json!(["division-by-zero", "lib/divide.glsl", 2, 1, 1, [5, 0, 0]])
    );
}

#[test]
fn a_race_names_both_parties() {
    let body = "shared uint tile[4];\nvoid main() {\ntile[gl_LocalInvocationIndex] = 1u;\n\
        sums[gl_GlobalInvocationID.x] = tile[2];\n}";
    let (run, case) = run(body, "", "", &[]);
    run.exits(1).says("reads `tile[2]`");
    assert_eq!(findings(&case), [("race", 7)]);
    let race = &case["findings"][0];
    assert_eq!(
        json!([
            race["invocation"],
            race["other"]["line"],
            race["other"]["invocation"]
        ]),
        json!([[0, 0, 0], 6, [2, 0, 0]])
    );
}

#[test]
fn two_bindings_of_one_buffer_share_a_shadow() {
    let body = "layout(std430) readonly buffer In { uint data[]; };\n\
        void main() { sums[gl_GlobalInvocationID.x] = data[gl_GlobalInvocationID.x ^ 1u]; }";
    assert_eq!(
        findings(&run(body, "", "bind = { In = 'Out' }", &[]).1),
        [("race", 5)]
    );
}

#[test]
fn findings_can_be_allowed_expected_and_denied() {
    let shift =
        "void main() { sums[gl_GlobalInvocationID.x] = 1u << (gl_GlobalInvocationID.x + 30u); }";
    run(shift, "", "", &[])
        .0
        .exits(0)
        .says("warning[undefined-math]");
    run(shift, "", "", &["--deny-warnings"]).0.exits(1);
    run(
        shift,
        "allow = ['undefined-math']",
        "",
        &["--deny-warnings"],
    )
    .0
    .exits(0);
    run(
        &format!("// glassay: allow(undefined-math)\n{shift}"),
        "",
        "",
        &["--deny-warnings"],
    )
    .0
    .exits(0);
    run(
        &format!("// glassay: allow(undefined-maths)\n{shift}"),
        "",
        "",
        &[],
    )
    .0
    .exits(2)
    .says("did you mean `undefined-math`?");
    run(
        shift,
        "",
        "[[expect]]\nfinding = 'undefined-math'\nline = 4",
        &["--deny-warnings"],
    )
    .0
    .exits(0);
    run(
        shift,
        "",
        "[[expect]]\nfinding = 'undefined-math'\nline = 5",
        &[],
    )
    .0
    .exits(1)
    .says("did not occur");
    assert_eq!(
        run(
            shift,
            "",
            "[[expect]]\nfinding = 'race'",
            &["--no-sanitize"]
        )
        .1["status"],
        "skip"
    );
}

#[test]
fn an_unsafe_plain_run_is_withheld_even_when_allowed() {
    let body = "void main() { sums[gl_GlobalInvocationID.x * 2u] = gl_GlobalInvocationID.x + 1u; }";
    let expect = "[[expect]]\nbuffer = 'Out'\nvalues = { sums = [1, 0, 2, 0, 3, 0, 4, 0] }";
    run(body, "allow = ['buffer-bounds']", expect, &[])
        .0
        .exits(0)
        .says("the plain run was withheld");
}

#[test]
fn prints_are_ordered_formatted_and_filtered() {
    let body = "void main() {\nuint i = gl_GlobalInvocationID.x;\n\
        GLASSAY_PRINTF(\"%02x: %.1v2f %d%%\\n\", i + 9u, vec2(i, -0.5), -int(sums[i]++) - 1);\n}";
    let expect = "[[expect]]\nbuffer = 'Out'\nvalues = { sums = [1, 1, 1, 1, 1, 1, 1, 1] }";
    run(body, "", expect, &["--deny-warnings"])
        .0
        .exits(0)
        .says("(0, 0, 0): 09: (0.0, -0.5) -1%\n(1, 0, 0): 0a: (1.0, -0.5) -1%");
    assert_eq!(
        run(body, "", "", &["--print-from", "6,0,0"]).1["prints"],
        json!(["(6, 0, 0): 0f: (6.0, -0.5) -1%"])
    );
    run(&body.replace("%d", ""), "", "", &[])
        .0
        .exits(1)
        .says("takes 2 arguments, not 3");
}

#[test]
fn coverage_tells_the_lines_that_ran() {
    let project = Project::new();
    let body = "void unused() { sums[0] = 3u; }\nvoid main() {\n\
        if (sums[gl_GlobalInvocationID.x] == 0u)\nsums[gl_GlobalInvocationID.x] = 1u;\nelse\n\
        return;\n}";
    project
        .write("a.comp", format!("{HEAD}{body}"))
        .write("a.case.toml", CASE)
        .run(&["test", ".", "--lcov", "lcov"])
        .exits(0);
    assert!(
        project
            .read("lcov")
            .contains("DA:4,0\nDA:6,1\nDA:7,1\nDA:9,0\n"),
        "{}",
        project.read("lcov")
    );
}

#[test]
fn what_cannot_be_checked_is_named() {
    let body = "shared uint odd[gl_MaxComputeImageUniforms];\n\
        void main() { odd[0] = 1u; sums[gl_GlobalInvocationID.x] = 1u; }";
    let (run, case) = run(body, "", "", &["--deny-warnings"]);
    run.exits(1).says("not checked[race]: `odd` at a.comp:4");
    assert_eq!(case["not_checked"][0]["check"], "race");
}

#[test]
fn limits_and_unset_uniforms_need_no_sanitizer() {
    let body = "shared uint big[5000];\nuniform uint at;\n\
        void main() { big[at] = 1u; sums[0] = big[at + 1u]; }";
    let (_, case) = run(body, "", "", &["--no-sanitize", "--limits", "es31"]);
    assert_eq!(findings(&case), [("over-limit", 4), ("unset-uniform", 5)]);
}

#[test]
fn a_large_race_is_still_named() {
    let body = "void main() { sums[gl_GlobalInvocationID.x & 1u] = gl_GlobalInvocationID.x; }";
    let (_, case) = run(body, "", "threads = [1000000]", &[]);
    assert_eq!(findings(&case), [("race", 4)]);
}

#[test]
fn arrays_of_images_and_blocks_are_told_apart() {
    let body = "writeonly uniform image2D tiles[2];\n\
        layout(std430) buffer Part { uint words[]; } parts[2];\n\
        void put(writeonly image2D to, float x) { imageStore(to, ivec2(gl_GlobalInvocationID.x, \
        0), vec4(x)); }\n\
        void main() { for (int i = 0; i < 2; i++) {\nput(tiles[i], float(2 * i));\n\
        parts[i].words[gl_GlobalInvocationID.x] = 1u; } }";
    let rest = "bind = { 'tiles[0]' = 'a', 'tiles[1]' = 'b', 'Part[0]' = 'Out', \
        'Part[1]' = 'Short' }\n\
        [images.a]\nsize = [8, 1]\n[images.b]\nsize = [8, 1]\n[buffers.Short]\nlen = 6";
    let (run, case) = run(body, "", rest, &[]);
    run.says("8 of 8 stores to `b`")
        .says("give `Short` room for 8 elements");
    assert_eq!(
        findings(&case),
        [("clamped-store", 6), ("buffer-bounds", 9)]
    );
}

#[test]
fn gles_shaders_are_instrumented_too() {
    let body = "shared uint tile[4];\nvoid main() { for (uint i = 0u; i < sums[0] + 1u; \
        i++) tile[gl_LocalInvocationIndex + 1u] = i; }";
    let (_, case) = run(body, "", "version = '310 es'\ngroups = [1]", &[]);
    assert_eq!(findings(&case), [("array-bounds", 5)], "{case:#}");
}

#[test]
fn an_own_id_races_if_it_leaves_out_an_axis_or_the_buffer_has_two_names() {
    let own = "void main() { sums[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.y; }";
    assert_eq!(findings(&run(own, "", "groups = [2, 1, 1]", &[]).1), []);
    assert_eq!(
        findings(&run(own, "", "groups = [2, 2, 1]", &[]).1),
        [("race", 4)]
    );
    let shifted = "layout(std430) buffer In { uint first, rest[]; };\n\
        void main() { uint i = gl_GlobalInvocationID.x; sums[i] = rest[i]; }";
    assert_eq!(
        findings(&run(shifted, "", "threads = 4\nbind = { In = 'Out' }", &[]).1),
        [("race", 5)]
    );
}

#[test]
fn every_way_to_sample_a_blank_texture_is_found() {
    for (ty, call) in [
        ("2D", "texture(blank, vec2(0.5))"),
        ("2D", "textureGather(blank, vec2(0.3))"),
        ("2D", "textureGrad(blank, vec2(0.3), vec2(0), vec2(0))"),
        ("Cube", "texture(blank, vec3(1, 0, 0))"),
    ] {
        let body = format!(
            "uniform sampler{ty} blank;\n\
             void main() {{ sums[gl_GlobalInvocationID.x] = uint({call}.x); }}"
        );
        let image = format!(
            "[images.blank]\nsize = [4, 4, {}]\n",
            if ty == "Cube" { 6 } else { 1 }
        );
        let (_, case) = run(&body, "", &image, &[]);
        assert!(
            findings(&case) == [("uninit-read", 5)] && case["findings"][0]["count"] == 8,
            "{case:#}"
        );
        run(&body, "", &format!("{image}fill = 0"), &["--deny-warnings"])
            .0
            .exits(0);
    }
}

#[test]
fn blending_reads_the_next_level_too() {
    let body = "uniform sampler2D mips;\nvoid main() { sums[gl_GlobalInvocationID.x] = \
        uint(textureLod(mips, vec2(0.3), 0.25).x); }";
    let with = |filter| {
        run(
            body,
            "",
            &format!(
                "[images.mips]\nsize = [4, 4]\nlevels = 2\npattern = true\nfilter = '{filter}'"
            ),
            &[],
        )
        .1
    };
    assert_eq!(findings(&with("linear_mipmap_nearest")), []);
    assert_eq!(
        findings(&with("linear_mipmap_linear")),
        [("uninit-read", 5)]
    );
}

#[test]
fn a_macro_gives_one_finding_from_its_lowest_invocation() {
    let body = "#define BOX(i) (sums[i + 1u] + sums[i + 2u])\n\
        void main() { uint x = BOX(gl_GlobalInvocationID.x); }";
    let (run, case) = run(body, "", "threads = 8", &[]);
    assert_eq!(findings(&case), [("buffer-bounds", 5)]);
    run.says("at invocation (6, 0, 0)")
        .says("and 1 more elsewhere in this macro")
        .says("room for 10 elements");
    assert!(!run.stdout.contains("later dispatches"));
}

#[test]
fn a_race_that_steers_the_barriers_is_found_on_every_run() {
    let body = "shared uint job;\nvoid main() { for (;;) {\n\
        if (gl_LocalInvocationIndex == 0u) job = atomicAdd(sums[0], 1u);\nbarrier();\n\
        uint j = job;\nif (j >= 4u) break;\nsums[1u + j * 16u + gl_LocalInvocationIndex] = 1u; } }";
    let project = Project::new();
    project.write("a.comp", format!("{HEAD}{body}").replace("x = 4", "x = 16"));
    (0..60).for_each(|i| {
        _ = project.write(
            format!("{i}.case.toml"),
            CASE.replace("= 8", "= 65") + "groups = 2",
        )
    });
    let (_, report) = project.json(&["test", "."]);
    report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .for_each(|case| assert!(findings(case).contains(&("race", 8)), "{case:#}"));
}

#[test]
fn waiting_on_another_atomic_counter_is_a_race() {
    let body = "layout(binding = 0) uniform atomic_uint done;\n\
                layout(binding = 1) uniform atomic_uint other;\n\
                layout(std430) coherent buffer Data { uint data; };\n\
                void main() { uint i = gl_GlobalInvocationID.x;\n\
                if (i == 0u) { data = 1u; memoryBarrier(); atomicCounterIncrement(done); }\n\
                if (i == 1u && WAIT) sums[0] = data; }";
    let rest = "groups = 1\n[buffers.done]\nu32 = [0]\n[buffers.other]\nu32 = [0]\n\
                [buffers.Data]\nfill = 0";
    let found = |wait| run(&body.replace("WAIT", wait), "", rest, &[]);
    let (right, case) = found("atomicCounter(other) + 1u == atomicCounter(done)");
    assert_eq!((findings(&case), right.code), (vec![], 0), "{right:?}");
    assert_eq!(
        findings(&found("atomicCounter(other) == 0u").1),
        [("race", 9)]
    );
}
