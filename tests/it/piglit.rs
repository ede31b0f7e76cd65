//! `.shader_test` files. These are the project's own; `make conformance` runs piglit's.

use crate::support::Project;

const TEST: &str = "# What comes before the first section is a comment.
[require]
GL >= 3.3
GLSL >= 4.30

[compute shader]
layout(local_size_x = 2) in;
layout(binding = 2) uniform atomic_uint calls;
layout(std430, binding = 1) buffer Data { int data[]; };
writeonly uniform image2D picture;
uniform sampler2D quadrants;
uniform ivec2 scale;
uniform float gain;
int twice(int x);

void main() {
    int i = int(gl_GlobalInvocationID.x);
    atomicCounterIncrement(calls);
    data[i] = twice(data[i]) * scale.y;
    imageStore(picture, ivec2(i, 0), texelFetch(quadrants, ivec2(i, 0), 0) * gain);
}

[compute shader]
int twice(int x) { return 2 * x; }

[test]
atomic counter buffer 2 1
atomic counter 2 0 10  # the first counter
ssbo 1 16
ssbo 1 subdata int 4 -3
texture rgbw 3 (2, 2)
texture rgbw 1 (4, 1) GL_RGBA8
image texture 1 GL_RGBA8
fb tex 2d 1
clear color 0.0 0.0 0.5 0.0
clear
uniform int picture 1
uniform int quadrants 3
uniform ivec2 scale 0 5
uniform float gain 0x3F800000
compute 1 1 1
probe ssbo int 1 4 == -30
probe rgb 0 0 1.0 0.0 0.0
probe rect rgba (2, 0, 2, 1) (0.0, 0.0, 0.5, 0.0)
uniform float gain 0.5
memory barrier GL_SHADER_STORAGE_BARRIER_BIT
compute 1 1 1
probe ssbo int 1 4 < -299
probe rgba 1 0 0.0 0.5 0.0 0.5
probe atomic counter buffer 2 0 == 14
";

fn project(text: &str) -> Project {
    let project = Project::new();
    project.write("a.shader_test", text);
    project
}

fn status(text: &str) -> String {
    project(text).json(&["test", "."]).1["cases"][0]["status"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn state_carries_from_one_compute_to_the_next() {
    let project = project(TEST);
    project.test().exits(0);
    project.run(&["test", ".", "--sanitize"]).exits(0);
    assert_eq!(status(&TEST.replace('\n', "\r\n")), "pass");
}

#[test]
fn each_probe_fails_when_it_is_made_wrong() {
    for (right, wrong, message) in [
        (
            "== -30",
            "== -31",
            "a.shader_test:42: buffer `ssbo1`: the int at byte 4 is -30, expected -31",
        ),
        ("< -299", "< -300", "is -300, expected less than -300"),
        ("== 14", "!= 14", "is 14, expected anything but 14"),
        (
            "0 0 1.0 0.0 0.0",
            "0 0 1.0 0.0 0.1",
            "at (0, 0): (255, 0, 0, 255)",
        ),
        ("0.5 0.0 0.5", "0.5 0.0 0.6", "at (1, 0)"),
        ("(2, 0, 2, 1)", "(1, 0, 3, 1)", "1 of 3 texels differ"),
    ] {
        project(&TEST.replace(right, wrong))
            .test()
            .exits(1)
            .says(message);
    }
}

#[test]
fn what_is_not_understood_is_an_error() {
    project(&format!("{TEST}draw rect -1 -1 2 2"))
        .test()
        .exits(2)
        .says(":51: the command `draw rect -1 -1 2 2` is not");
    assert_eq!(status(&format!("{TEST}probe depth 0 0 1.0")), "error");
    assert_eq!(
        status(&TEST.replace("GL >= 3.3", "GL_MAX_SAMPLES >= 4")),
        "error"
    );
    assert_eq!(status(&TEST.replace("[test]", "[tests]")), "error");
}

#[test]
fn what_cannot_run_here_is_skipped_with_the_reason() {
    for (requirement, reason) in [
        ("GL ES >= 9.9", "requires GLES 9.9"),
        ("SPIRV ONLY", "SPIR-V"),
        ("GL_ARB_bindless_texture", "bindless"),
        ("GL_NONE_such", "requires GL_NONE_such"),
        ("GL >= 3.3\n[fragment shader]", "it draws"),
    ] {
        let (_, report) = project(&TEST.replace("GL >= 3.3", requirement)).json(&["test", "."]);
        assert_eq!(report["cases"][0]["status"], "skip");
        assert!(
            report["cases"][0]["message"]
                .as_str()
                .unwrap()
                .contains(reason),
            "{report}"
        );
    }
}

#[test]
fn link_error_needs_a_shader_that_compiles_and_does_not_link() {
    let test = |body, command| {
        let shader =
            format!("layout(local_size_x = 1) in;\nvoid absent();\nvoid main() {{ {body} }}");
        status(&format!(
            "[require]\nGLSL >= 4.30\n[compute shader]\n{shader}\n[test]\n{command}"
        ))
    };
    assert_eq!(
        [test("absent();", "link error"), test("", "link success")],
        ["pass"; 2]
    );
    assert_eq!(
        [
            test("", "link error"),
            test("absent();", ""),
            test("nonsense", "link error")
        ],
        ["fail"; 3]
    );
}
