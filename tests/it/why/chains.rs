//! A chain holds all that a value depended on, and nothing else.

use super::{invocations_on, lines, project, why};

const OUT: &str = "layout(std430) buffer Out { uint sums[]; };";
const CASE: &str =
    "buffers.Out = { u32 = [10, 11, 12, 13, 14, 15, 16, 17] }\n[[step]]\nshader = 'main.comp'\n";

fn lines_of(declarations: &str, body: &str) -> Vec<u64> {
    lines(
        &why(
            &project(&format!("{OUT} {declarations}"), body, CASE),
            &["--member", "sums[1]"],
        )
        .1,
    )
}

#[test]
fn it_follows_components_members_and_elements() {
    let vector =
        "uint a = i + 1u;\nuint b = i + 2u;\nuvec2 v = uvec2(a, b).yx * 3u;\nsums[i] = v.x;";
    assert_eq!(lines_of("", vector), [4, 6, 7, 8]);
    let members = "S s;\ns.a = i;\ns.b[0] = 7u;\ns.b[1] = 8u;\nS t = s;\nsums[i] = t.b[i % 2u];";
    assert_eq!(
        lines_of("struct S { uint a; uint b[2]; };", members),
        [4, 8, 9, 10]
    );
    assert_eq!(
        lines_of("", "uint a = i * 5u;\na = 3u;\nsums[i] = a;"),
        [4, 6, 7]
    );
}

#[test]
fn it_holds_the_branches_that_chose_the_value_and_no_other() {
    let passed_over =
        "uint a = 1u;\nuint b = 2u;\nif (i > 2u)\na = 5u;\nif (i > 0u)\nb = 6u;\nsums[i] = a;";
    assert_eq!(lines_of("", passed_over), [4, 5, 7, 11]);
    assert_eq!(
        lines_of("", "if (i == 3u)\nreturn;\nsums[i] = 2u;"),
        [4, 5, 7]
    );
    assert_eq!(
        lines_of("", "sums[i] = 2u;\nif (i == 3u)\nsums[i] = 9u;"),
        [4, 5, 6]
    );
    assert_eq!(
        lines_of("", "uint a = 1u;\nuint b = 2u;\nsums[i] = i == 1u ? b : a;"),
        [4, 6, 7]
    );
}

#[test]
fn it_goes_through_calls_and_out_parameters() {
    let function =
        "void split(uint n, out uint low, out uint high) {\nlow = n & 1u;\nhigh = n >> 1;\n}";
    assert_eq!(
        lines_of(function, "uint a, b;\nsplit(i, a, b);\nsums[i] = b;"),
        [5, 7, 9, 10]
    );
}

#[test]
fn a_load_from_shared_memory_leads_to_the_invocation_that_wrote_it() {
    let body = "tile[i % 4u] = sums[i] * 2u;\nbarrier();\nsums[i] = tile[3u - i % 4u];";
    let (run, chain) = why(
        &project(&format!("{OUT} shared uint tile[4];"), body, CASE),
        &["--member", "sums[5]"],
    );
    assert_eq!(
        (invocations_on(&chain, 7), invocations_on(&chain, 5)),
        (vec![5], vec![6])
    );
    run.says("`sums[5]` of `Out` is 32")
        .says("`sums[6]` of `Out` = 16: the case starts with it");
}

#[test]
fn an_atomic_sum_leads_to_every_group_that_added_to_it() {
    let project = project(OUT, "if (i % 3u == 0u)\natomicAdd(sums[0], i);", CASE);
    let (run, chain) = why(&project, &["--member", "sums[0]"]);
    run.says("is 19");
    assert_eq!(invocations_on(&chain, 6), [0, 3, 6]);
}

#[test]
fn a_filtered_sample_leads_to_the_texels_that_it_blends() {
    let case = "buffers.Out = { len = 4 }\nimages.ramp = { size = [4, 1], format = 'r32f', random = 1, filter = 'linear' }
        [[step]]\nshader = 'main.comp'";
    let body = "sums[i] = uint(100.0 * textureLod(ramp, vec2(0.5), 0.0).r);";
    let (_, chain) = why(
        &project(&format!("{OUT} uniform sampler2D ramp;"), body, case),
        &["--member", "sums[0]"],
    );
    let inputs = chain
        .iter()
        .filter(|link| link["kind"] == "input")
        .map(|link| &link["expression"]);
    assert_eq!(
        Vec::from_iter(inputs),
        ["texel (1, 0) of `ramp`", "texel (2, 0) of `ramp`"]
    );
}

#[test]
fn what_nothing_wrote_says_why() {
    let case = |threads: u32| {
        format!(
            "buffers.Out = {{ len = 8 }}\n[[step]]\nshader = 'main.comp'\nthreads = [{threads}]"
        )
    };
    let (run, _) = why(
        &project(OUT, "sums[i] = i;", &case(4)),
        &["--member", "sums[6]"],
    );
    run.says("no invocation had the id (6, 0, 0)");
    let (run, chain) = why(
        &project(
            OUT,
            "uint last = 5u;\nif (i > last) return;\nsums[i] = i;",
            &case(8),
        ),
        &["--member", "sums[6]"],
    );
    run.says("invocation (6, 0, 0) was turned away")
        .says("i > last = true");
    assert_eq!(lines(&chain), [4, 5, 6]);
}

#[test]
fn a_long_chain_is_cut_and_says_how_to_go_on() {
    let project = project(OUT, "sums[i] += 1u;", &format!("{CASE}repeat = 1000"));
    let (run, chain) = why(&project, &["--member", "sums[2]"]);
    run.says("is 1012")
        .says("cut here, 8 dispatches back")
        .says("--steps 992 --buffer Out --member 'sums[2]'");
    assert_eq!(
        chain.iter().filter(|link| link["kind"] == "store").count(),
        8
    );
    why(
        &project,
        &["--steps", "992", "--buffer", "Out", "--member", "sums[2]"],
    )
    .0
    .says("is 1004");
    why(
        &project,
        &["--steps", "20", "--depth", "30", "--member", "sums[2]"],
    )
    .0
    .says("= 12: the case starts with it");
}

#[test]
fn a_uniform_is_shown_even_where_the_result_equals_it() {
    let declarations = format!("{OUT} uniform uint gain;");
    let case = format!("{CASE}uniforms = {{ gain = 0 }}");
    let project = project(&declarations, "sums[i] = gain * (i + 5u);", &case);
    let (run, _) = why(&project, &["--member", "sums[2]"]);
    run.says("gain = 0");
}
