//! Steps inside a group: how messages name them, and what the group hands down to them.

use crate::support::Project;
use crate::support::single::shader;

#[test]
fn a_step_inside_a_group_is_named_by_its_line() {
    let blocks =
        "layout(std430) buffer From { uint from; }; layout(std430) buffer To { uint to; };";
    let case = "barriers = 'manual'
        buffers = { A.fill = 1, B = {}, C = {} }
        [[step]]
        steps = [
            { shader = 'main.comp', groups = 1, bind = { From = 'A', To = 'B' } },
            { shader = 'main.comp', groups = 1, bind = { From = 'B', To = 'C' } },
        ]";
    let project = Project::single(&shader(blocks, "to = from;"), case);
    let (run, report) = project.json(&["test", "."]);
    run.exits(1)
        .says("after the step on line 5 wrote it")
        .says("in the step on line 6");
    assert!(!run.stdout.contains("step 0"), "{run:?}");
    let finding = &report["cases"][0]["findings"][0];
    assert_eq!([&finding["step"], &finding["step_line"]], [0, 6]);
}

#[test]
fn only_the_step_that_was_refused_is_said_not_to_have_run() {
    let source = shader(
        "layout(r32f) writeonly uniform image2D t;",
        "imageStore(t, p.xy, vec4(1));",
    );
    let case = "images = { t.size = [1, 1], bad = { size = [1, 1], format = 'rgba32f' } }
        [[step]]
        steps = [
            { shader = 'main.comp' },
            { shader = 'main.comp', bind.t = 'bad' },
        ]";
    let project = Project::single(&source, case);
    project
        .test()
        .exits(1)
        .says("the step on line 5 was not run, nor any after it");
}

#[test]
fn a_group_hands_a_name_only_to_the_shaders_that_have_it() {
    let declarations = "layout(std430) buffer Out { uint result; };\n#ifdef ADD\n\
        uniform uint amount; layout(std430) buffer In { uint extra; };\n#endif";
    let body = "\n#ifdef ADD\nresult += amount + extra;\n#else\nresult *= 2u;\n#endif";
    let case = "buffers = { Out.fill = 0, Ten.fill = 10 }
        expect = [{ buffer = 'Out', values = { result = 68 } }]
        [[step]]
        each = [{ uniforms.amount = 1, bind.In = 'Ten' }, { uniforms.amount = 2, bind.In = 'Ten' }]
        steps = [
            { shader = 'main.comp', groups = 1, defines = ['ADD'] },
            { shader = 'main.comp', groups = 1 },
        ]";
    let project = Project::single(&shader(declarations, body), case);
    project.run(&["test", ".", "--deny-warnings"]).exits(0);
    for (right, wrong, refusal) in [
        (
            "amount = 2",
            "amuont = 2",
            "no uniform `amuont`; did you mean `amount`?",
        ),
        (
            "bind.In = 'Ten' }]",
            "bind = { In = 'Ten', Inn = 'Ten' } }]",
            "block `Inn`",
        ),
        (
            "groups = 1 }",
            "groups = 1, uniforms.amount = 1 }",
            "main.comp has no uniform `amount`",
        ),
    ] {
        project.write("main.case.toml", case.replace(right, wrong));
        project.test().exits(2).says(refusal);
    }
}
