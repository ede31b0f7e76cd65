//! Each example of docs/case-files.md runs, and passes.
//!
//! An example shows only the part of a case that it is about. Its fence names it, and this file
//! gives it the rest.

use super::page::{Page, in_repository};
use crate::support::Project;

/// What goes before an example and after it, and the shaders that it names.
struct Context {
    before: &'static str,
    after: &'static str,
    shaders: &'static [&'static str],
    declarations: &'static str,
    statements: &'static str,
}

const ONE_INVOCATION: Context = Context {
    before: "",
    after: "[[step]]\nshader = 'a.comp'\ngroups = 1",
    shaders: &["a.comp"],
    declarations: "",
    statements: "",
};

/// For an example that names only shaders of glsl/.
const WHOLE: Context = Context {
    after: "",
    shaders: &[],
    ..ONE_INVOCATION
};

fn context(name: &str) -> Context {
    match name {
        "gradient" => WHOLE,
        "known-failure" => ONE_INVOCATION,
        "image" => Context {
            declarations: "uniform sampler2D source;",
            statements: "GLASSAY_ASSERT(textureSize(source, 0) == ivec2(250, 190));",
            ..ONE_INVOCATION
        },
        "buffers" => Context {
            declarations: "struct Light { vec3 position; float power; };
                layout(std430) buffer Lights { uint count; Light lights[]; };
                layout(std430) buffer Histogram { uint bins[]; };
                layout(std430) buffer Vertices { float vertices[][3]; };",
            statements: "GLASSAY_ASSERT(lights[count - 1u].power == 60.0 && bins[255] == 0u);
                GLASSAY_ASSERT(vertices[2][1] == 1.0);",
            ..ONE_INVOCATION
        },
        "ramps" => Context {
            declarations: "struct Point { vec4 position; uint id; };
                layout(std430) buffer Keys { int keys[]; };
                layout(std430) buffer Cloth { float stiffness; Point points[]; };
                uniform sampler2D sky;",
            statements: "GLASSAY_ASSERT(keys[999] == 0 && points[1023].id == 1023u);
                GLASSAY_ASSERT(points[31].position == vec4(1, -1, 0, 1) && stiffness == 0.5);
                GLASSAY_ASSERT(texelFetch(sky, ivec2(5, 63), 0).rgb == vec3(0, 0, 1));",
            ..ONE_INVOCATION
        },
        "bindings" => Context {
            before: "images.source = { size = [1, 1], fill = [1, 0, 0, 0] }
                buffers.Tiles = { size = 512, fill = 7 }
                [images.atlas]
                size = [4, 4, 12]\nkind = '2d-array'\nformat = 'rgba8'\nlevels = 3\nfill = 1
                [[step]]\nshader = 'a.comp'\ngroups = 1",
            after: "",
            declarations: "layout(r32ui) readonly uniform uimage2D target;
                layout(std430) buffer Tile { uint tile[]; };
                uniform sampler2D source;
                uniform samplerCube sky;",
            statements: "GLASSAY_ASSERT(imageSize(target).x == 2 && tile.length() == 16);
                GLASSAY_ASSERT(texture(source, vec2(0)) == vec4(1) && textureSize(sky, 0).x == 2);",
            ..ONE_INVOCATION
        },
        "shared-keys" => Context {
            after: "[buffers.Particles]\nlen = 4\nfill = 0",
            shaders: &["forces.comp", "move.comp"],
            declarations: "layout(std430) buffer Particles { vec3 velocities[]; };
                uniform float dt;
                uniform vec3 gravity;",
            statements: "velocities[gl_GlobalInvocationID.x] += dt * gravity;",
            ..WHOLE
        },
        "uploads" => Context {
            before: "buffers.Camera.fill = 0
                images.atlas = { size = [600, 400], levels = 2, fill = 0 }",
            declarations: "layout(std140) uniform Camera { float time; }; uniform sampler2D atlas;",
            statements:
                "GLASSAY_ASSERT(time == 0.5 && texelFetch(atlas, ivec2(16, 0), 1).a == 1.0);
                GLASSAY_ASSERT(texelFetch(atlas, ivec2(15, 0), 1).a == 0.0);",
            ..ONE_INVOCATION
        },
        "repeat" => Context {
            before: "buffers = { cells = { len = 1, fill = 0 }, next = { len = 1 } }",
            after: "[[expect]]\nbuffer = 'cells'\nvalues = { old = [40] }",
            shaders: &["step.comp"],
            declarations: "layout(std430) readonly buffer cells { int old[]; };
                layout(std430) writeonly buffer next { int young[]; };",
            statements: "young[0] = old[0] + 1;",
        },
        "each" => Context {
            before: "images.chain = { file = 'scene.png', levels = 3 }",
            ..WHOLE
        },
        "sweep" => Context {
            shaders: &["blur.comp"],
            declarations: "uniform sampler2D source; uniform int width;
                layout(rgba8) writeonly uniform image2D target;",
            statements: "ivec2 p = ivec2(gl_GlobalInvocationID.xy);
                if (any(greaterThanEqual(p, imageSize(target)))) return;
                imageStore(target, p, texelFetch(source, ivec2((p.x + RADIUS) % width, p.y), 0));",
            ..WHOLE
        },
        "properties" => Context {
            before:
                "buffers = { Unsorted.values.items = [{ key = 2 }, { key = 1 }], Sorted.len = 2 }
                images.fast = { size = [2, 2], format = 'rgba8', pattern = true }
                images.plain = { size = [2, 2], format = 'rgba16', pattern = true }",
            declarations: "struct Item { uint key; };
                layout(std430) buffer Unsorted { Item items[]; } given;
                layout(std430) buffer Sorted { Item items[]; };",
            statements: "items[0] = given.items[1]; items[1] = given.items[0];",
            ..ONE_INVOCATION
        },
        other => panic!("the example `{other}` has no context"),
    }
}

/// Each example's name, and the whole case that it is part of.
pub fn examples() -> Vec<(String, String)> {
    let blocks = Page::read("docs/case-files.md").blocks.into_iter();
    let cases = blocks.filter(|block| block.language == "toml" && block.heading != "In an editor");
    let whole = |block: super::page::Block| {
        let name = block.file.expect("an example needs a name in its fence");
        let Context { before, after, .. } = context(&name);
        (name, format!("{before}\n{}\n{after}", block.text))
    };
    cases.map(whole).collect()
}

#[test]
fn each_example_passes() {
    let mut faults = Vec::new();
    for (name, case) in examples() {
        let Context {
            shaders,
            declarations,
            statements,
            ..
        } = context(&name);
        let project = Project::new();
        let copy = format!("cp -R {:?} glsl && mkdir shared", in_repository("glsl"));
        project
            .shell(&format!("{copy} && cp glsl/scene.png glsl/tile.png"))
            .exits(0);
        for shader in shaders {
            let header = "#version 430\nlayout(local_size_x = 1) in;";
            project.write(
                format!("glsl/{shader}"),
                format!("{header}\n{declarations}\nvoid main() {{\n{statements}\n}}"),
            );
        }
        project.write("glsl/example.case.toml", case);
        let run = project.run(&["test", "glsl/example.case.toml", "--bless"]);
        if run.code != 0
            || ["warning[", "skip", "xfail"]
                .iter()
                .any(|bad| run.stdout.contains(bad))
        {
            faults.push(format!("{name}:\n{}{}", run.stdout, run.stderr));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
