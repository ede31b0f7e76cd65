//! OpenGL ES: choosing it, its own rules, and devices that have little else.

use glassay::{Api, Buffer, Dispatch, Options, Shader};
use serde_json::Value;

use crate::planted;
use crate::support::Project;
use crate::support::cases::column;
use crate::support::sanitized::findings;

/// OpenGL ES 3.1 with none of the extensions that glassay can use.
const BARE: &str = "api = 'gles'\n[drivers.default.env]\nMESA_GLES_VERSION_OVERRIDE = '3.1'
MESA_EXTENSION_OVERRIDE = '''-GL_OES_copy_image -GL_EXT_copy_image -GL_OES_texture_view \
-GL_EXT_texture_view -GL_OES_texture_border_clamp -GL_EXT_texture_border_clamp \
-GL_OES_texture_buffer -GL_EXT_texture_buffer -GL_OES_texture_float_linear \
-GL_OES_texture_cube_map_array -GL_EXT_texture_cube_map_array -GL_EXT_texture_norm16'''";

/// Adds each texel's x to it, and counts the invocations.
const ADD: &str = "#version 310 es
layout(local_size_x = 4) in;
layout(r32f, binding = 3) uniform highp image2D target;
layout(std430, binding = 0) buffer Out { uint calls; };
void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(target, p, imageLoad(target, p) + float(p.x));
    atomicAdd(calls, 1u);
}";

const ADD_CASE: &str = "[images.target]\nsize = [4, 1]\nfill = 0.5
[buffers.Out]\nfill = 0
[[step]]\nshader = 'main.comp'\nrepeat = 2
[[expect]]\nimage = 'target'\nat = [3, 0]\nvalue = 6.5
[[expect]]\nbuffer = 'Out'\nvalues = { calls = 8 }\n";

fn shader(declarations: &str, body: &str) -> String {
    format!(
        "#version 310 es\nlayout(local_size_x = 1) in;\n{declarations}\nvoid main() {{ {body} }}"
    )
}

fn on_es(project: &Project) -> Value {
    let (_, report) = project.json(&["test", ".", "--api", "gles", "--driver", "default"]);
    report["cases"][0].clone()
}

#[test]
fn a_flag_a_key_or_a_driver_chooses_it() {
    let project = Project::single(ADD, ADD_CASE);
    let is_es = |config: &str, flags: &[&str]| {
        project.write("glassay.toml", config);
        let (run, report) = project.json(&[&["test", ".", "--deny-warnings"], flags].concat());
        run.exits(0).says("1 passed");
        let version = report["driver"]["version"].as_str().unwrap();
        version.starts_with("OpenGL ES 3.")
    };
    assert!(!is_es("", &[]));
    assert!(is_es("", &["--api", "gles"]));
    assert!(is_es("api = 'gles'", &[]));
    assert!(!is_es("api = 'gles'", &["--api", "gl"]));
    assert!(is_es("[drivers.pi]\napi = 'gles'", &["--driver", "pi"]));
    let misspelt = project.run(&["test", ".", "--api", "gels"]);
    misspelt.exits(2).says("gles");
}

#[test]
fn cases_of_both_apis_share_a_worker() {
    let project = Project::new();
    project.passing("a").passing("b").passing("d");
    project
        .prepend("a", "api = 'gl'")
        .prepend("b", "api = 'gles'")
        .write("glsl/main.comp", ADD)
        .write("glsl/c.case.toml", ADD_CASE)
        .prepend("c", "api = 'gles'\nrequires = ['GLES 3.1']")
        .prepend("d", "requires = ['GL 3.0']");
    for (api, d) in [("gl", "d=pass"), ("gles", "d=skip")] {
        let (run, report) = project.json(&["test", "--jobs", "1", "--api", api]);
        assert_eq!(column(&report, "status"), ["a=pass", "b=fail", "c=pass", d]);
        run.says("this is OpenGL ES, whose GLSL here stops at `#version 320 es`");
    }
}

#[test]
fn the_library_opens_it() -> glassay::Result<()> {
    let mut gpu = Options::new().api(Api::Gles).open()?;
    assert_eq!(gpu.driver().api(), Api::Gles);
    assert!(gpu.supports("GLES 3.1") && !gpu.supports("GL 3.0"));
    let unversioned = "layout(local_size_x = 1) in;
        layout(std430) buffer Out { int version; };
        void main() { version = __VERSION__; }";
    gpu.buffer("Out", Buffer::new())?;
    gpu.dispatch(Dispatch::new(&Shader::source(unversioned)).groups([1]))?;
    assert_eq!(gpu.slice::<i32>("Out")?[0], 310);
    Ok(())
}

#[test]
fn a_device_with_no_desktop_compute_runs_what_asks_for_es() {
    let project = Project::single(ADD, ADD_CASE);
    let config = "driver = 'pi'\n[drivers.pi.env]\nMESA_GL_VERSION_OVERRIDE = '3.3'";
    project.write("glassay.toml", config);
    for command in [&["test", "."][..], &["doctor"]] {
        project.run(command).exits(3).says("`--api gles` runs");
        project
            .run(&[command, &["--api", "gles"]].concat())
            .exits(0);
    }
    project.write("main.case.toml", format!("api = 'gles'\n{ADD_CASE}"));
    project.test().exits(0).says("1 passed");
}

#[test]
fn a_case_for_es_is_skipped_where_there_is_none() {
    let project = Project::single(ADD, &format!("api = 'gles'\n{ADD_CASE}"));
    let config = "driver = 'old'\n[drivers.old.env]\nMESA_GLES_VERSION_OVERRIDE = '3.0'";
    project.write("glassay.toml", config);
    let reason = "no usable OpenGL ES 3.1 driver";
    project.test().exits(0).says("1 skipped").says(reason);
    project.run(&["doctor", "--api=gles"]).exits(3).says(reason);
}

#[test]
fn es_3_1_needs_no_extension() {
    let project = Project::single(ADD, ADD_CASE);
    project.write("glassay.toml", BARE);
    let run = project.run(&["test", ".", "--driver", "default", "--deny-warnings"]);
    run.exits(0).says("OpenGL ES 3.1").says("1 passed");
}

#[test]
fn what_the_driver_lacks_is_refused_by_name() {
    let sample = shader(
        "uniform highp sampler2D source;\nlayout(std430) buffer Out { vec4 got; };",
        "got = texture(source, vec2(0.5));",
    );
    let rows = [
        ("lod_bias = 1.0", "", "OpenGL ES has no `lod_bias`"),
        ("kind = 'rectangle'", "", "OpenGL ES has no rectangle"),
        ("format = 'r16'", "", "r16 needs GL_EXT_texture_norm16"),
        (
            "wrap = 'clamp_to_border'",
            "",
            "needs OpenGL ES 3.2 or GL_OES_texture_border_clamp",
        ),
        (
            "",
            "bind = { source = { image = 'source', swizzle = 'bgra' } }",
            "needs GL_OES_texture_view",
        ),
        (
            "format = 'r32f'\nfilter = 'linear'",
            "",
            "OpenGL ES cannot filter its format",
        ),
        (
            "format = 'depth16'\nfilter = 'linear'",
            "",
            "OpenGL ES cannot filter its format",
        ),
    ];
    for (image, step, message) in rows {
        let case = format!(
            "[images.source]\nsize = [2, 2]\nfill = 0\n{image}\n[buffers.Out]\n\
             [[step]]\nshader = 'main.comp'\ngroups = 1\n{step}"
        );
        let project = Project::single(&sample, &case);
        project.write("glassay.toml", BARE);
        let on = |api| project.run(&["test", ".", "--driver", "default", "--api", api]);
        assert_ne!(on("gles").says(message).code, 0);
    }
}

#[test]
fn blocks_and_images_stay_on_the_bindings_that_the_source_gives() {
    let blocks = "layout(std430) buffer A { uint a; };\nlayout(std430) buffer B { uint b; };";
    let case = "[buffers.A]\nfill = 7\n[buffers.B]\n[[step]]\nshader = 'main.comp'\ngroups = 1
        [[expect]]\nbuffer = 'B'\nvalues = { b = 7 }";
    let project = Project::single(&shader(blocks, "b = a;"), case);
    project.test().exits(0);
    assert_eq!(findings(&on_es(&project)), [("shared-binding", 4)]);

    // What is not used takes nothing away, and the sanitizer finds a binding that is free.
    let apart = "layout(std430, binding = 1) buffer A { uint a; };
        layout(std430) buffer B { uint b; };\nlayout(std430) buffer Unused { uint c; };";
    project.write("main.comp", shader(apart, "b = a;"));
    planted::assert_silent(&on_es(&project));

    // This is how ES reads and writes one rgba8 image.
    let twice = "layout(rgba8, binding = 1) readonly uniform highp image2D before;
        layout(rgba8, binding = 1) writeonly uniform highp image2D after;";
    let invert = "imageStore(after, ivec2(0), 1.0 - imageLoad(before, ivec2(0)));";
    let case = "[images.after]\nsize = [1, 1]\nfill = 0.2\n[[step]]\nshader = 'main.comp'
        [[expect]]\nimage = 'after'\nvalue = 0.8";
    planted::assert_silent(&on_es(&Project::single(&shader(twice, invert), case)));
}

#[test]
fn reading_a_texture_back_needs_the_framebuffer_bit() {
    let with = |bit: &str| {
        let steps = format!("[[step]]\nbarrier = ['{bit}']\n[[step]]\nread = 'target'");
        let case = ADD_CASE.split("repeat").next().unwrap();
        Project::single(ADD, &format!("barriers = 'manual'\n{case}{steps}"))
    };
    with("texture_update").test().exits(0);
    let found = on_es(&with("texture_update"));
    assert_eq!(findings(&found)[0].0, "missing-barrier");
    planted::assert_silent(&on_es(&with("framebuffer")));
}

#[test]
fn a_shader_test_for_es_runs_on_it() {
    let test = "[require]\nGL ES >= 3.1\nGLSL ES >= 3.10\n[compute shader]
layout(local_size_x = 1) in;
layout(r32i, binding = 1) readonly uniform highp iimage2D numbers;
layout(std430, binding = 2) buffer Out { int got; };
void main() { got = GL_ES * imageLoad(numbers, ivec2(2, 1)).x; }
[test]
texture integer 1 (3, 2) (100, 1000) GL_R32I
image texture 1 GL_R32I
ssbo 2 4
compute 1 1 1
probe ssbo int 2 0 == 1102";
    let project = Project::new();
    project.write("a.shader_test", test);
    project.test().exits(0).says("1 passed");
}

/// llvmpipe really computes `mediump` in 16 bits, where the sanitizer's numbers would not fit.
#[test]
fn low_precision_neither_hides_a_fault_nor_makes_one_up() {
    let case = "[buffers.Out]\n[[step]]\nshader = 'main.comp'\ngroups = 1\nuniforms = { n = 3 }";
    let run = |body| {
        let declarations = "precision mediump float; precision mediump int;
            uniform int n; layout(std430) buffer Out { float got; };";
        on_es(&Project::single(&shader(declarations, body), case))
    };
    planted::assert_silent(&run(
        "float x; if (n > 1) x = 1.0 / float(n); got = x * 7.0;",
    ));
    let unset = run("float x; if (n > 5) x = 1.0; got = x;");
    assert_eq!(findings(&unset), [("uninit-value", 5)]);
    let infinite = run("got = exp(100.0 * float(n));");
    assert_eq!(findings(&infinite), [("infinite-store", 5)]);
}

#[test]
fn each_planted_bug_is_found_and_its_twin_is_silent() {
    let project = Project::new();
    planted::copy_into(&project, "bugs");
    let start = "#version 310 es\n#extension GL_EXT_shader_implicit_conversions : require";
    let files = project.snapshot("bugs").into_iter();
    for (path, text) in files.filter(|(path, _)| path.ends_with(".comp")) {
        let text = String::from_utf8(text).unwrap();
        let version = text.lines().find(|line| line.starts_with("#version"));
        let mut text = text.replace(version.unwrap(), start);
        for opaque in ["image", "iimage", "uimage", "sampler"] {
            let plain = format!("uniform {opaque}");
            text = text.replace(&plain, &format!("uniform highp {opaque}"));
        }
        project.write(format!("bugs/{path}"), text);
    }
    planted::check_codes(&project.json(&["test", "bugs", "--api", "gles"]).1, 1);
}
