//! Keys that a case or a group gives to all its shaders, and `new` with the flags of `run`.

use crate::support::Project;
use crate::support::single::shader;

/// `add` has a uniform that `double` lacks. Neither has a version, or finds its include alone.
fn two_shaders(case: &str) -> Project {
    let start = "#include <out.glsl>\nlayout(local_size_x = 1) in;";
    let project = Project::new();
    project
        .write(
            "lib/out.glsl",
            "#if __VERSION__ != 450\n#error\n#endif\nlayout(std430) buffer Out { uint result; };",
        )
        .write(
            "add.comp",
            format!("{start}\nuniform uint amount;\nvoid main() {{ result += amount * SCALE; }}"),
        )
        .write(
            "double.comp",
            format!("{start}\nvoid main() {{ uint amount = 2u; result *= amount; }}"),
        )
        .write(
            "main.case.toml",
            format!("version = 450\ninclude = 'lib'\nbuffers.Out.fill = 0\n{case}"),
        );
    project
}

const NESTED: &str = "defines.SCALE = '1u'
    uniforms.amount = 1
    expect = [{ buffer = 'Out', values.result = 1122 }]
    [[step]]
    groups = 1
    steps = [
        { shader = 'add.comp' },
        { shader = 'double.comp' },
        { uniforms.amount = 10, steps = [
            { shader = 'add.comp', defines.SCALE = '2u' },
            { shader = 'add.comp', uniforms.amount = 100 },
            { steps = [{ shader = 'add.comp' }], each = [{ uniforms.amount = 1000 }] },
        ] },
    ]";

#[test]
fn the_innermost_value_wins_and_each_wins_over_all() {
    let project = two_shaders(NESTED);
    project.run(&["test", ".", "--deny-warnings"]).exits(0);
    project
        .run(&["test", ".", "--driver", "reference"])
        .exits(0);
}

#[test]
fn a_shared_uniform_is_refused_only_if_no_shader_has_it() {
    let steps = |add: &str| format!("step = [{{ shader = 'double.comp', groups = 1 }}, {add}]");
    let top = "defines.SCALE = '1u'\nuniforms.amount = 1";
    let replaced = steps("{ shader = 'add.comp', groups = 1, uniforms.amount = 2 }");
    two_shaders(&format!("{top}\n{replaced}")).test().exits(0);
    two_shaders(&format!("{top}\n{}", steps("")))
        .test()
        .exits(2)
        .says("main.case.toml:5: the shaders that this is given to have no uniform `amount`");
    // That another group's shader has it does not help.
    let apart = "{ uniforms.amount = 3, steps = [{ shader = 'double.comp', groups = 1 }] }";
    two_shaders(&format!(
        "{top}\n{}",
        replaced.replace("[{", &format!("[{apart}, {{"))
    ))
    .test()
    .exits(2)
    .says("no uniform `amount`");
    two_shaders(&steps(
        "{ uniforms.amount = 3, steps = [{ clear = 'Out' }] }",
    ))
    .test()
    .exits(2)
    .says("`uniforms` is for shaders, and no step here runs one");
}

#[test]
fn a_steps_own_include_folder_comes_before_the_shared_one() {
    let project = two_shaders(
        "step = [{ shader = 'add.comp', groups = 1, include = 'own', uniforms.amount = 3 }]
        expect = [{ buffer = 'Out', values.result = 21 }]",
    );
    project.write("own/out.glsl", "#define SCALE 7u\n#include <more.glsl>");
    project.write(
        "lib/more.glsl",
        "layout(std430) buffer Out { uint result; };",
    );
    project.test().exits(0);
}

#[test]
fn a_reduced_case_gives_a_shared_uniform_only_to_shaders_that_have_it() {
    let case = "defines.SCALE = '1u'\nuniforms.amount = 3
        step = [{ shader = 'add.comp', groups = 1 }, { shader = 'double.comp', groups = 1 }]
        expect = [{ buffer = 'Out', values.result = 7 }]";
    let project = two_shaders(case);
    project
        .run(&["reduce", "main.case.toml", "--out", "small"])
        .exits(0);
    project
        .run(&["test", "small/main.case.toml"])
        .exits(1)
        .says("expected 7");
}

#[test]
fn new_writes_down_the_flags_of_run() {
    let source = "#include <scale.glsl>
        layout(std430) readonly buffer In { float given[]; };
        layout(std430) writeonly buffer Out { float results[]; };
        uniform vec2 bias;
        void main() {
            uint i = gl_GlobalInvocationID.x;
            if (i < results.length()) results[i] = given[i] * SCALE + bias.y;
        }";
    let project = Project::new();
    project
        .write("glsl/a.comp", source)
        .write(
            "lib/scale.glsl",
            "#define SCALE (float(N) + float(__VERSION__))",
        )
        .write(
            "data/in.bin",
            [1.0f32, 2.0, 3.0].map(f32::to_le_bytes).concat(),
        );
    let flags =
        "new glsl/a.comp -I lib -D N=50 --glsl-version 450 --input In=data/in.bin --uniform";
    let new = |uniform| project.run(&flags.split(' ').chain([uniform]).collect::<Vec<_>>());
    new("bais=0,1").exits(2).says("did you mean `bias`?");
    new("bias=0,0.5").exits(0);
    let expect = "[[expect]]\nbuffer = 'Out'\nvalues.results = [500.5, 1000.5, 1500.5]";
    let case = project.read("glsl/a.case.toml") + expect;
    assert!(case.contains("\"../data/in.bin\""), "{case}");
    project
        .write("glsl/a.case.toml", case)
        .run(&["test", "--deny-warnings"])
        .exits(0);
}

#[test]
fn new_shows_what_an_initialiser_gives() {
    let declarations = "uniform float far = 2e3; uniform int taps[3] = int[](4, 5, 6);
        struct S { bool on; vec2 at; }; uniform S s = S(true, vec2(0.25, -1));
        layout(std430) writeonly buffer Out { float a[]; };";
    let project = Project::new();
    project.write(
        "a.comp",
        shader(declarations, "a[p.x] = far * float(taps[0]) * s.at.x;"),
    );
    project.run(&["new", "a.comp", "--groups", "5"]).exits(0);
    let case = project.read("a.case.toml");
    for line in [
        "# far = 2000.0 ",
        "# taps = [4, 5, 6] ",
        "# s = { on = true, at = [0.25, -1.0] } ",
        "\ngroups = [5, 1, 1]",
        "\nlen = 5 ",
    ] {
        assert!(case.contains(line), "{case}");
    }
}
