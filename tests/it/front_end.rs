//! The front end on a real driver: what is refused, what is warned of, and what is still checked.

use serde_json::Value;

use crate::support::{Project, Run};

const HEAD: &str = "layout(local_size_x = 4) in;\nlayout(std430) buffer Out { uint values[]; };";

/// Runs the sources as one program, over a buffer of four values. `more` is added to the step.
fn run_in(project: &Project, sources: &[&str], more: &str) -> (Run, Value) {
    let names: Vec<String> = (0..sources.len())
        .map(|index| format!("{index}.comp"))
        .collect();
    for (name, source) in names.iter().zip(sources) {
        project.write(name, source);
    }
    let step = format!("[[step]]\nshader = {names:?}\ngroups = 1\n{more}");
    project.write(
        "a.case.toml",
        format!("[buffers.Out]\nlen = 4\nfill = 0\n{step}"),
    );
    let (run, report) = project.json(&["test", "a.case.toml"]);
    (run, report["cases"][0].clone())
}

fn run(sources: &[&str], more: &str) -> (Run, Value) {
    run_in(&Project::new(), sources, more)
}

/// Each finding as `code at file:line`, from a run in which every check was made.
fn findings(case: &Value) -> Vec<String> {
    assert!(case["not_checked"][0].is_null(), "{case:#}");
    let describe = |finding: &Value| {
        let text = |key: &str| finding[key].as_str().unwrap().to_owned();
        format!("{} at {}:{}", text("code"), text("file"), finding["line"])
    };
    case["findings"]
        .as_array()
        .into_iter()
        .flatten()
        .map(describe)
        .collect()
}

fn expecting(values: [u32; 4]) -> String {
    format!("[[expect]]\nbuffer = \"Out\"\nvalues = {{ values = {values:?} }}\n")
}

#[test]
fn what_only_the_drivers_preprocessor_refuses_does_not_pass() {
    // GLSL allows each of these, and glassay can expand them, but Mesa cannot.
    for (lines, line) in [
        ("#define TEXT(x) #x\n", 2),
        ("#line 100\n\n#if 0 && 1 / 0\n#endif\n", 4),
        (
            "#define SAME(x) x\nint a = SAME(\n#if 1\n1\n#endif\n);\n",
            4,
        ),
    ] {
        let source = format!("#version 430\n{lines}{HEAD}\nvoid main() {{}}\n");
        let (run, _) = run(&[&source], "");
        run.exits(1)
            .says("does not compile")
            .says(&format!("--> 0.comp:{line}\n"));
    }
}

#[test]
fn a_version_may_come_from_the_first_include() {
    let project = Project::new();
    project.write("head.glsl", format!("#version 440\n{HEAD}\n"));
    let source = "#include \"head.glsl\"\nvoid main() { values[0] = uint(__VERSION__); }\n";
    run_in(&project, &[source], &expecting([440, 0, 0, 0]))
        .0
        .exits(0);
}

#[test]
fn the_drivers_macros_are_seen_in_a_version_before_compute_shaders() {
    let source = "#version 330\n#extension GL_ARB_compute_shader : require
        #ifndef GL_ARB_compute_shader\n#error it is not defined\n#endif
        layout(local_size_x = 1) in; void main() {}";
    run(&[source], "").0.exits(0);
}

#[test]
fn what_the_driver_forgives_is_invalid_glsl() {
    let source = |declaration: &str| format!("{HEAD}\n{declaration}\nvoid main() {{}}\n");
    let (invalid, case) = run(&[&source("shared uint count = 0u;")], "");
    invalid
        .exits(0)
        .says("a `shared` variable cannot have an initialiser");
    assert_eq!(findings(&case), ["invalid-glsl at 0.comp:3"]);

    for cured in [
        "shared uint count;",
        "shared uint count = 0u; // glassay: allow(invalid-glsl)",
    ] {
        assert_eq!(findings(&run(&[&source(cured)], "").1), [""; 0]);
    }
}

#[test]
fn the_drivers_warning_is_at_the_users_line_on_every_run() {
    let project = Project::new();
    project.write(
        "head.glsl",
        "\n\n#extension GL_ARB_gpu_shader_int46 : enable\n",
    );
    let source = format!("#version 430\n#include \"head.glsl\"\n{HEAD}\nvoid main() {{}}\n");
    // The second run finds the shader in the driver's cache.
    for _ in 0..2 {
        let (run, case) = run_in(&project, &[&source], "");
        run.exits(0).says("GL_ARB_gpu_shader_int46");
        assert_eq!(findings(&case), ["driver-warning at head.glsl:3"]);
    }
}

#[test]
fn the_drivers_guesses_about_correct_code_are_not_passed_on() {
    let source = format!(
        "#extension GL_ACME_speed : enable
        #ifdef GL_ACME_speed
        #error no driver has it
        #endif
        {HEAD}
        uint id;
        void store() {{ values[id & 3] = id; }}
        void main() {{ id = gl_LocalInvocationIndex; store(); }}"
    );
    let (run, case) = run(&[&source], &expecting([0, 1, 2, 3]));
    run.exits(0);
    assert_eq!(findings(&case), [""; 0]);
}

#[test]
fn an_error_that_the_driver_cannot_place_is_underlined() {
    let source = "#version 430\nlayout(local_size_x = 1) in;
        writeonly buffer Out { uint values[]; };
        void main() { values[0] += 1u; }";
    let (run, case) = run(&[source], "");
    run.exits(1)
        .says("--> 0.comp:4")
        .says("`values` is `writeonly`, but is read here");
    assert!(
        !case["message"].as_str().unwrap().contains("#version"),
        "{case:#}"
    );
}

#[test]
fn a_version_past_the_drivers_gets_the_way_to_lower_it() {
    let project = Project::new();
    project.write(
        "a.comp",
        format!("#version 460\n{HEAD}\nvoid main() {{}}\n"),
    );
    let mut command = project.command();
    command
        .env("MESA_GLSL_VERSION_OVERRIDE", "450")
        .args(["run", "a.comp"]);
    Run::of(&mut command)
        .exits(1)
        .says("`version = 450`")
        .says("`--glsl-version 450`");
}

#[test]
fn names_of_built_in_functions_do_not_stop_the_checks() {
    let source = "layout(local_size_x = 4) in;
        struct any { uint all; };
        layout(std430) buffer Out { uint values[4]; };
        shared any atomicOr[4];
        uniform uint min = 1u, max;
        uniform sampler2D floor;
        uint lessThan(uint a) { return a + uint(texelFetch(floor, ivec2(0), 0).x); }
        void main() {
            uint atomicMax = gl_LocalInvocationIndex;
            atomicOr[atomicMax] = any(lessThan(atomicMax));
            values[atomicMax * min + max] = atomicOr[atomicMax].all;
        }";
    let step = |max: u32| {
        let image = "[images.floor]\nsize = [1, 1]\nformat = \"r32f\"\nfill = 5\n";
        format!("uniforms = {{ max = {max} }}\n{image}")
    };
    let (good, case) = run(&[source], &(step(0) + &expecting([5, 6, 7, 8])));
    good.exits(0);
    assert_eq!(findings(&case), [""; 0]);
    // With the plain run withheld, these values are the sanitized run's.
    let (_, case) = run(&[source], &(step(1) + &expecting([0, 5, 6, 7])));
    assert_eq!(findings(&case), ["buffer-bounds at 0.comp:11"]);
    assert_eq!(case["message"], "found 1 error");
}

#[test]
fn a_program_of_several_sources_is_checked_as_one() {
    let first = "#version 430
        struct Job { uint at; };
        const uint STEP = 10u;
        uniform uint shift, unused;
        void put(Job job);
        void main() { put(Job(gl_LocalInvocationIndex + shift)); }
        layout(local_size_x = 4) in;";
    let second = format!(
        "#version 430\n{HEAD}
        struct Job {{ uint at; }};
        const uint STEP = 10u;
        uniform uint shift;
        void put(Job job) {{ values[job.at] = job.at * STEP + shift; }}"
    );
    let step = format!("uniforms = {{ shift = 0 }}\n{}", expecting([0, 10, 20, 30]));
    let (good, case) = run(&[first, &second], &step);
    good.exits(0);
    assert_eq!(findings(&case), [""; 0]);
    let (_, case) = run(&[first, &second], "uniforms = { shift = 1 }");
    assert_eq!(findings(&case), ["buffer-bounds at 1.comp:7"]);
}

#[test]
fn subroutines_are_followed_and_can_be_selected() {
    let source = format!(
        "#version 430\n{HEAD}
        subroutine void Store(uint, in uint[1] value);
        subroutine uint Value();
        subroutine(Store) void own(uint at, in uint[1] value) {{ values[at] = value[0]; }}
        subroutine(Store) void next(uint at, in uint[1] value) {{ values[at + 1u] = value[0]; }}
        subroutine(Value) uint one() {{ return 1u; }}
        subroutine(Value) uint two() {{ return 2u; }}
        subroutine uniform Store store;
        layout(location = 2) subroutine uniform Value pick[2];
        void main() {{ store(gl_LocalInvocationIndex, uint[](pick[0]() * 10u + pick[1]())); }}"
    );
    for (uniforms, value) in [("", 11), ("uniforms = { pick = [0, 1] }\n", 12)] {
        let (good, case) = run(&[&source], &(uniforms.to_owned() + &expecting([value; 4])));
        good.exits(0);
        assert_eq!(findings(&case), [""; 0]);
    }
    let (_, case) = run(&[&source], "uniforms = { store = 1 }");
    assert_eq!(findings(&case), ["buffer-bounds at 0.comp:7"]);
}

#[test]
fn samplers_in_structs_are_checked() {
    let source = format!(
        "{HEAD}
        struct Material {{ sampler2D wide; int shift; sampler2D narrow; }};
        uniform Material materials[2];
        vec4 get(Material m, int x) {{ return texelFetch(m.narrow, ivec2(x + m.shift, 0), 0); }}
        void main() {{
            int x = int(gl_LocalInvocationIndex);
            vec4 last = texelFetch(materials[0].wide, ivec2(7, 0), 0);
            values[x] = uint(get(materials[1], x).x + last.x);
        }}"
    );
    let step = |shift: u32| {
        format!(
            "uniforms = {{ \"materials[1].shift\" = {shift} }}
            [step.bind]
            'materials[0].wide' = 'eight'
            'materials[0].narrow' = 'eight'
            'materials[1].wide' = 'eight'
            'materials[1].narrow' = 'four'
            [images]
            eight = {{ size = [8, 1], format = \"r32f\", fill = 1 }}
            four = {{ size = [4, 1], format = \"r32f\", fill = 2 }}\n"
        )
    };
    let (good, case) = run(&[&source], &(step(0) + &expecting([3; 4])));
    good.exits(0);
    assert_eq!(findings(&case), [""; 0]);
    assert_eq!(
        findings(&run(&[&source], &step(1)).1),
        ["image-bounds at 0.comp:5"]
    );
}
