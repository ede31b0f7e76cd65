//! The resources that `run` and `new` make up for a shader that has no case.

use crate::support::Project;
use crate::support::single::shader;

const BUSY: &str = "#version 430
layout(local_size_x = 4, local_size_y = 4) in;
struct Light { vec3 colour; mat2 turn; };
uniform Light lights[2];
uniform int divisor;
uniform float preset = 0.5;
uniform sampler3D table;
uniform samplerCube sky;
layout(std140) uniform Camera { vec4 eye; };
layout(binding = 0) uniform atomic_uint calls;
layout(rgba8, binding = 1) readonly uniform image2D inputs[2];
layout(r32f, binding = 0) writeonly uniform image2D target;
layout(std430) writeonly buffer Out { uint header; uint cells[]; };
void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    vec4 sum = imageLoad(inputs[1], p) + texture(table, vec3(0.5)) + texture(sky, vec3(1.0)) + eye;
    imageStore(target, p, sum * lights[1].colour.x * lights[0].turn[1][1] * preset);
    cells[p.y * imageSize(target).x + p.x] = atomicCounterIncrement(calls) / uint(divisor);
}";

fn array<T: npyz::Deserialize>(project: &Project, name: &str) -> (Vec<u64>, Vec<T>) {
    let file = std::fs::read(project.path(format!("glassay-out/{name}.npy"))).unwrap();
    let array = npyz::NpyFile::new(&file[..]).unwrap();
    (array.shape().to_vec(), array.into_vec().unwrap())
}

#[test]
fn a_new_case_passes_once_its_counter_is_cleared() {
    let project = Project::new();
    project
        .write("it's busy.comp", BUSY)
        .run(&["new", "it's busy.comp"])
        .exits(0)
        .says("`calls` is updated in place");
    project.test().exits(1).says("error[uninit-read]");
    let case = project.read("it's busy.case.toml");
    project.write(
        "it's busy.case.toml",
        case.replace("# fill = 0", "fill = 0"),
    );
    project.run(&["test", ".", "--deny-warnings"]).exits(0);
    assert!(
        case.contains("divisor = 1 # int") && case.contains("# preset = "),
        "{case}"
    );
}

#[test]
fn an_input_gives_the_size_and_uniforms_take_lists() {
    let body = "imageStore(target, p.xy, imageLoad(source, p.xy) * gain);";
    let declarations = "uniform vec4 gain; layout(rgba8) uniform image2D source; \
        layout(rg32f) uniform image2D target;";
    let project = Project::single(&shader(declarations, body), "");
    image::GrayImage::from_pixel(3, 2, [255].into())
        .save(project.path("white.png"))
        .unwrap();
    project
        .run(&[
            "run",
            "main.comp",
            "--input",
            "source=white.png",
            "--uniform",
            "gain=2,.5,0,0",
        ])
        .exits(0);
    assert_eq!(
        array::<f32>(&project, "target"),
        (vec![2, 3, 2], [2.0, 0.5].repeat(6))
    );
    project
        .run(&["run", "main.comp", "--input", "sorce=white.png"])
        .exits(2)
        .says("did you mean `source`?");
}

#[test]
fn unsized_arrays_get_an_element_for_each_invocation() {
    let declarations = "layout(std430) buffer A { int a[]; };
        layout(r32i) writeonly uniform iimage1D seen;";
    let body = "a[p.x] = 100; imageStore(seen, p.x, ivec4(a[p.x] + a.length()));";
    let project = Project::single(&shader(declarations, body), "");
    project
        .run(&["run", "main.comp", "--size", "3", "--threads", "5"])
        .exits(0);
    assert_eq!(array::<i32>(&project, "seen").1, [105; 3]);
}

fn with_local_size(size: &str, declarations: &str, body: &str) -> Project {
    let source = shader(declarations, body).replace("local_size_x = 1", size);
    Project::single(&source, "")
}

#[test]
fn a_fault_at_the_edge_is_found_though_the_default_size_has_no_edge() {
    let flat = (
        "local_size_x = 64",
        "layout(std430) buffer Out { uint a[]; };",
        "a[p.x] = 1u;",
    );
    let square = (
        "local_size_x = 16, local_size_y = 16",
        "layout(r8) writeonly uniform image2D Out;",
        "if (p.x >= imageSize(Out).x) return; barrier(); imageStore(Out, p.xy, vec4(1));",
    );
    let volume = (
        "local_size_x = 4, local_size_y = 4, local_size_z = 4",
        "layout(r8) writeonly uniform image3D Out;",
        "imageStore(Out, min(p, imageSize(Out) - 1), vec4(gl_LocalInvocationIndex) / 64.0);",
    );
    for ((size, declarations, body), code, second) in [
        (flat, "buffer-bounds", "641x481"),
        (square, "divergent-barrier", "641x481"),
        (volume, "race", "65x65x65"),
    ] {
        let project = with_local_size(size, declarations, body);
        let (run, report) = project.json(&["run", "main.comp"]);
        run.exits(0)
            .says(&format!("a second run, with `--size {second}`"));
        let finding = &report["cases"][0]["findings"][0];
        assert_eq!([&finding["code"], &finding["level"]], [code, "warning"]);
        project
            .run(&["run", "main.comp", "--deny-warnings"])
            .exits(1);
        // A size of the user's own is the only one that is checked.
        project
            .run(&["run", "main.comp", "--deny-warnings", "--size", "64x64"])
            .exits(0);
    }
}

#[test]
fn a_guarded_shader_is_silent_and_keeps_the_default_size() {
    for limit in ["imageSize(target)", "ivec2(640, 480)"] {
        let project = with_local_size(
            "local_size_x = 16, local_size_y = 16",
            "layout(r32f) writeonly uniform image2D target;",
            &format!("if (all(lessThan(p.xy, {limit}))) imageStore(target, p.xy, vec4(1));"),
        );
        project
            .run(&["run", "main.comp", "--deny-warnings"])
            .exits(0);
        assert_eq!(array::<f32>(&project, "target").0, [480, 640, 1]);
    }
}

#[test]
fn two_variables_on_one_binding_do_not_pass() {
    let blocks = "layout(std430, binding = 0) buffer A { int a[]; };
        layout(std430, binding = #) buffer B { int b[]; };";
    let images = "layout(r32i, binding = 0) uniform iimage1D a;
        layout(r32i, binding = #) uniform iimage1D b;";
    let (copy, store) = ("b[p.x] = a[p.x];", "imageStore(b, p.x, imageLoad(a, p.x));");
    for (declarations, body) in [(blocks, copy), (images, store)] {
        let run = |binding| {
            let project = Project::single(&shader(&declarations.replace('#', binding), body), "");
            project.run(&["run", "main.comp", "--size", "4"])
        };
        run("0")
            .exits(1)
            .says("error[shared-binding]")
            .says("both have binding = 0");
        run("1").exits(0);
    }
}

#[test]
fn setting_a_uniform_that_is_not_active_gets_a_note() {
    let declarations = "uniform float gain, spare; layout(std430) buffer Out { float a[]; };";
    let project = Project::single(&shader(declarations, "a[p.x] = gain;"), "");
    let flags = [
        "--uniform",
        "gain=1",
        "--uniform",
        "spare=1",
        "--deny-warnings",
    ];
    let run = project.run(&[&["run", "main.comp", "--size", "4"][..], &flags].concat());
    run.exits(0)
        .says("note: the uniform `spare` is set, but is not active in main.comp");
    assert!(!run.stdout.contains("`gain`"), "{run:?}");
}
