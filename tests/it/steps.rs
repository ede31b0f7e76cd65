//! Every kind of step, and the ways in which steps nest.

use crate::support::Project;
use crate::support::single::shader;

/// `main.comp` appends a digit to the number in `Log`, so the number tells what ran and in what
/// order.
fn logging(steps: &str, log: u32) -> Project {
    let declarations = "#ifndef PLUS\n#define PLUS 0u\n#endif
        struct Pair { uint a, b; }; uniform uint digit = 1u; uniform Pair pair = Pair(0u, 0u); \
        buffer Log { uint log; };";
    let body =
        "if (p.x == 0) log = log * 10u + digit + pair.a + pair.b + PLUS + gl_NumWorkGroups.x - 1u;";
    let resources = "buffers = { Log = { fill = 0 }, Other = { u32 = [7] }, \
        Counts = { u32 = [2, 1, 1, 4, 1, 1] } }";
    let steps = steps.replace("RUN", "shader = 'main.comp', threads = 1");
    let case = format!(
        "{resources}\nstep = [{steps}]\nexpect = [{{ buffer = 'Log', values = {{ log = {log} }} }}]"
    );
    Project::single(&shader(declarations, body), &case)
}

#[track_caller]
fn assert_logs(steps: &str, log: u32) {
    logging(steps, log).test().exits(0);
}

#[test]
fn repeat_each_and_groups_nest() {
    assert_logs("{ RUN, repeat = 3 }, { RUN, repeat = 0 }", 111);
    assert_logs(
        "{ RUN, repeat = 2, each = [{ uniforms.digit = 2 }, { uniforms.digit = 3, repeat = 2 }] }",
        233_233,
    );
    assert_logs(
        "{ repeat = 2, steps = [{ RUN }, { repeat = 2, steps = [{ RUN, uniforms.digit = 5 }] }] }",
        155_155,
    );
    logging("{ RUN, repeat = 3 }", 11)
        .test()
        .exits(1)
        .says("`log` is 111, expected 11");
}

#[test]
fn each_merges_tables_deeply_and_replaces_the_extent() {
    assert_logs(
        "{ RUN, uniforms = { digit = 2, pair.a = 1 }, each = [{ uniforms.pair.b = 4 }, {}] }",
        73,
    );
    assert_logs(
        "{ RUN, defines = ['PLUS=2u'], each = [{ defines.OTHER = 1 }, { defines.PLUS = '5u' }] }",
        36,
    );
    assert_logs(
        "{ RUN, each = [{ groups = [3] }, { indirect = 'Counts' }, {}] }",
        321,
    );
}

#[test]
fn each_on_a_group_reaches_the_shaders_inside() {
    let inner = "{ RUN }, { barrier = 'all' }, { RUN, each = [{ uniforms.pair.a = 1 }] }";
    assert_logs(
        &format!(
            "{{ steps = [{inner}], each = [{{ uniforms.digit = 2 }}, {{ uniforms.digit = 6 }}] }}"
        ),
        2367,
    );
}

#[test]
fn indirect_takes_an_offset() {
    assert_logs(
        "{ shader = 'main.comp', indirect = { buffer = 'Counts', offset = 12 } }",
        4,
    );
}

#[test]
fn buffers_are_cleared_copied_swapped_and_read() {
    assert_logs("{ RUN }, { clear = 'Log' }, { RUN }", 1);
    assert_logs("{ clear = 'Log', fill = 4 }, { RUN }, { read = 'Log' }", 41);
    assert_logs("{ clear = { buffer = 'Log', value = 5 } }, { RUN }", 51);
    assert_logs("{ copy = ['Other', 'Log'] }, { RUN }", 71);
    assert_logs(
        "{ RUN }, { copy = { from = 'Log', to = 'Other' } }, { RUN }, { swap = ['Log', 'Other'] }",
        1,
    );
}

#[test]
fn an_expectation_is_checked_where_it_stands() {
    let steps = "{ RUN }, { expect = { buffer = 'Log', values.log = 1 } }, { RUN }";
    assert_logs(steps, 11);
    logging(&steps.replace("log = 1", "log = 11"), 11)
        .test()
        .exits(1)
        .says("`log` is 1, expected 11");
}

#[test]
fn images_ping_pong_and_are_cleared_and_copied() {
    let shader = shader(
        "layout(r32i) uniform iimage2D front, back;",
        "imageStore(back, p.xy, imageLoad(front, p.xy) + 1);",
    );
    let case = "
        images = { front = { size = [3, 2] }, back = { size = [3, 2] }, kept = { size = [3, 2] } }
        step = [
            { clear = 'front', value = [10] },
            { repeat = 5, steps = [{ shader = 'main.comp' }, { swap = ['front', 'back'] }] },
            { copy = ['back', 'kept'] },
            { clear = 'back' },
        ]
        expect = [{ image = 'front', value = 15 }, { image = 'kept', value = 14 }, \
        { image = 'back', value = 0 }]";
    Project::single(&shader, case).test().exits(0);
}

#[test]
fn a_step_supplies_the_version_the_local_size_and_include_folders() {
    let shader = "#include <answer.glsl>\nbuffer Out { int seen[3]; };\nvoid main() {
        if (gl_LocalInvocationIndex == 0u) seen = int[](ANSWER, __VERSION__, \
        int(SCALE * 4.0) + FLAG);\n}";
    let case = "
        buffers.Out = {}
        expect = [{ buffer = 'Out', values.seen = [42, 440, 3] }]
        [[step]]
        shader = 'main.comp'
        include = ['lib']
        version = 440
        local_size = 'auto'
        defines = { SCALE = 0.5, FLAG = true }
        groups = 1";
    Project::single(shader, case)
        .write("lib/answer.glsl", "#define ANSWER 42")
        .test()
        .exits(0);
}

#[test]
fn an_unmet_requirement_skips_and_a_met_one_runs() {
    let project = logging("{ RUN }", 2);
    let case = project.read("main.case.toml");
    project
        .write(
            "main.case.toml",
            format!("requires = ['GL_NONE_such']\n{case}"),
        )
        .test()
        .exits(0)
        .says("GL_NONE_such");
    project
        .write("main.case.toml", format!("requires = ['GL 4.3']\n{case}"))
        .test()
        .exits(1);
}
