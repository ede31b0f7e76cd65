//! Every type of uniform reaches the shader.

use crate::support::Project;
use crate::support::single::shader;

/// Sets `uniforms`, and passes if the shader finds `condition` true.
fn add(project: &Project, name: &str, declarations: &str, uniforms: &str, condition: &str) {
    let source = shader(
        &format!("{declarations} buffer Out {{ bool holds; }};"),
        &format!("holds = {condition};"),
    );
    let extension = if declarations.contains("64") {
        "#extension GL_ARB_gpu_shader_int64 : require\n"
    } else {
        ""
    };
    project.write(
        format!("{name}.comp"),
        source.replacen('\n', &format!("\n{extension}"), 1),
    );
    let step =
        format!("[[step]]\nshader = '{name}.comp'\nthreads = 1\n[step.uniforms]\n{uniforms}");
    let expect = "[[expect]]\nbuffer = 'Out'\nvalues = { holds = true }";
    project.write(
        format!("{name}.case.toml"),
        format!("[buffers.Out]\n{step}\n{expect}"),
    );
}

#[test]
fn scalars_and_vectors() {
    let project = Project::new();
    for (scalar, prefix, suffix, values) in [
        ("float", "", "", ["-1.5", "2", "3e8", "0.25"]),
        // Exact in binary, since NVIDIA's compiler rounds other literals to the wrong neighbour.
        (
            "double",
            "d",
            "lf",
            ["4294967297.5", "2.0", "-3e15", "0.25"],
        ),
        ("int", "i", "", ["-2147483647", "2", "0x7FFFFFFF", "4"]),
        ("uint", "u", "u", ["4294967295", "2", "3", "0"]),
        ("bool", "b", "", ["true", "false", "false", "true"]),
        ("int64_t", "i64", "l", ["-9007199254740993", "2", "3", "4"]),
        (
            "uint64_t",
            "u64",
            "ul",
            ["18446744073709551615", "2", "3", "4"],
        ),
    ] {
        let types = [
            scalar.to_owned(),
            format!("{prefix}vec2"),
            format!("{prefix}vec3"),
            format!("{prefix}vec4"),
        ];
        let each = |part: &dyn Fn(usize) -> String, separator| {
            (0..4).map(part).collect::<Vec<_>>().join(separator)
        };
        let literals = values.map(|value| format!("{value}{suffix}"));
        let setting = |i: usize| {
            if i == 0 {
                format!("u0 = {}", values[0])
            } else {
                format!("u{i} = [{}]", values[..=i].join(", "))
            }
        };
        add(
            &project,
            scalar,
            &each(&|i| format!("uniform {} u{i};", types[i]), " "),
            &each(&setting, "\n"),
            &each(
                &|i| format!("u{i} == {}({})", types[i], literals[..=i].join(", ")),
                " && ",
            ),
        );
    }
    project.test().exits(0);
}

#[test]
fn matrices_as_columns_or_flat() {
    let project = Project::new();
    for (columns, rows) in (2..=4).flat_map(|columns| (2..=4).map(move |rows| (columns, rows))) {
        let (ty, flat) = (
            format!("mat{columns}x{rows}"),
            (1..=columns * rows).collect::<Vec<_>>(),
        );
        let numbers = format!("{flat:?}").replace(['[', ']'], "");
        let uniforms = format!(
            "a = {:?}\nb = {flat:?}",
            flat.chunks(rows).collect::<Vec<_>>()
        );
        let condition = format!("a == {ty}({numbers}) && b == d{ty}({numbers})");
        add(
            &project,
            &ty,
            &format!("uniform {ty} a; uniform d{ty} b;"),
            &uniforms,
            &condition,
        );
    }
    project.test().exits(0);
}

#[test]
fn structs_and_arrays_whole_or_by_path() {
    let project = Project::new();
    let declarations = "struct Light { vec3 colour; int reach[2]; }; uniform Light lights[2]; \
        uniform float grid[2][3];";
    let condition =
        "lights[1].colour == vec3(1, 2, 3) && lights[0].reach[1] == 7 && grid[1][2] == 6.0";
    let whole =
        "lights = [{ reach = [0, 7] }, { colour = [1, 2, 3] }]\ngrid = [[1, 2, 3], [4, 5, 6]]";
    add(&project, "whole", declarations, whole, condition);
    add(
        &project,
        "paths",
        declarations,
        "'lights[1].colour' = [1, 2, 3]\n'lights[0].reach[1]' = 7\n'grid[1]' = [4, 5, 6]",
        condition,
    );
    project.test().exits(0);
    add(
        &project,
        "whole",
        declarations,
        &whole.replace('7', "8"),
        condition,
    );
    project
        .test()
        .exits(1)
        .says("`holds` is false, expected true");
}

#[test]
fn an_optimised_out_uniform_may_be_set_and_a_misspelt_one_may_not() {
    let project = Project::new();
    add(
        &project,
        "a",
        "uniform float unused; uniform int preset = 4;",
        "unused = 1",
        "preset == 4",
    );
    project.run(&["test", ".", "--deny-warnings"]).exits(0);
    add(&project, "a", "uniform float unused;", "unusde = 1", "true");
    project
        .test()
        .exits(2)
        .says("a.case.toml:6:")
        .says("did you mean `unused`?");
}

#[test]
fn uniforms_are_not_carried_from_one_step_to_the_next() {
    let shader = shader(
        "uniform int add = 1; buffer Out { int sum; };",
        "sum += add;",
    );
    let case = "
        buffers.Out = { fill = 0 }
        step = [{ shader = 'main.comp', threads = 1, each = [{ uniforms = { add = 100 } }, {}] }]
        expect = [{ buffer = 'Out', values = { sum = 101 } }]";
    Project::single(&shader, case).test().exits(0);
}

/// The library prepares a repeated dispatch once, and keeps it once for `why`.
#[test]
fn calls_that_differ_only_in_the_sign_of_a_zero_are_not_taken_for_the_same() {
    let shader = glassay::Shader::source(
        "#version 430
        layout(local_size_x = 1) in;
        layout(std430) buffer Out { uint signs; };
        uniform float zero;
        void main() { signs = 2u * signs + (floatBitsToUint(zero) >> 31); }",
    );
    let mut gpu = glassay::Gpu::new().unwrap();
    gpu.buffer("Out", glassay::Buffer::new().fill(0)).unwrap();
    for zero in [-0.0, 0.0, 0.0, -0.0, -0.0, 0.0] {
        let step = glassay::Dispatch::new(&shader).groups([1]);
        gpu.dispatch(step.uniform("zero", zero)).unwrap();
    }
    let signs = glassay::Expect::values("Out", [("signs", 0b100110.into())]);
    gpu.expect(signs).unwrap();
    let chain = gpu.why_member("Out", "signs").unwrap().to_string();
    assert!(chain.contains("is 38"), "{chain}");
}
