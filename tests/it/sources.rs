//! Shaders as people ship them: includes, defines, versions and compile errors.

use glassay::{Buffer, Dispatch, Gpu, Result, Shader};

use crate::support::Project;

const MAIN: &str = "layout(std430) buffer Out { uint value; };\n\
    void main() { if (gl_LocalInvocationIndex == 0u) value = uint(VALUE); }\n";

fn value_of(shader: Shader) -> Result<u32> {
    let mut gpu = Gpu::new()?;
    gpu.buffer("Out", Buffer::new())?;
    gpu.dispatch(Dispatch::new(&shader.auto_local_size()).groups([1]))?;
    Ok(gpu.slice("Out")?[0])
}

#[test]
fn includes_nest_and_are_not_taken_from_comments() -> Result<()> {
    let project = Project::new();
    project.write(
        "lib/a.glsl",
        "#pragma once\n#include \"inner/b.glsl\"\nconst int A = B + 1;\n",
    );
    project.write(
        "lib/inner/b.glsl",
        "#ifndef B\n#define B 40\n#include \"../a.glsl\"\n#endif\n",
    );
    let head = "#extension GL_GOOGLE_include_directive : require\n/*\n#include <none>\n*/\n\
        // #include <none>\n#include <a.glsl>\n#include \"lib/a.glsl\"\n";
    project.write("main.comp", format!("{head}{MAIN}"));
    assert_eq!(
        value_of(
            Shader::file(project.path("main.comp"))
                .include(project.path("lib"))
                .define("VALUE", "A + 1")
        )?,
        42
    );
    Ok(())
}

#[test]
fn a_cycle_and_a_missing_include_are_named() {
    let project = Project::new();
    project
        .write("a.comp", "#include \"b.glsl\"")
        .write("b.glsl", "\n#include \"a.comp\"")
        .write("c.comp", "\n#include <d.glsl>");
    project
        .run(&["run", "a.comp"])
        .exits(1)
        .says("cycle: a.comp -> b.glsl -> a.comp");
    project
        .run(&["run", "c.comp"])
        .exits(1)
        .says("c.comp:2: cannot find the include `d.glsl`");
}

#[test]
fn the_version_is_supplied_or_replaced_and_the_drivers_macros_are_seen() -> Result<()> {
    let version =
        |head: &str| Shader::source(format!("{head}\n{MAIN}")).define("VALUE", "__VERSION__");
    assert_eq!(
        [
            value_of(version(""))?,
            value_of(version("#version 440"))?,
            value_of(version("#version 110").version(450))?
        ],
        [430, 440, 450]
    );
    let head = "#if defined(GL_ARB_compute_shader) && !defined(GL_ARB_no_such_thing) && \
        !defined(GL_ES)\n#define VALUE 7\n#endif";
    assert_eq!(value_of(Shader::source(format!("{head}\n{MAIN}")))?, 7);
    Ok(())
}

#[test]
fn a_compile_error_is_shown_at_the_users_line() {
    let project = Project::new();
    project
        .write(
            "b.glsl",
            "// One.\n#line 90\nfloat f() { return missing; }\n",
        )
        .write(
            "a.comp",
            "#version 430\n#include \"b.glsl\"\nvoid main() {}",
        );
    project
        .run(&["run", "a.comp"])
        .exits(1)
        .says("--> b.glsl:3")
        .says("3 | float f() { return missing; }");
}

#[test]
fn a_split_dispatch_sees_the_ids_of_one() -> Result<()> {
    let shader = Shader::source(
        "layout(local_size_x = 1, local_size_y = 2) in;
         layout(std430) buffer Out { uvec4 ids[]; };
         void main() { ids[gl_GlobalInvocationID.y] = uvec4(gl_WorkGroupID.y, gl_NumWorkGroups.y, \
         gl_GlobalInvocationID.yx); }",
    );
    let mut gpu = Gpu::new()?;
    gpu.buffer("Out", Buffer::with_len(140_000))?;
    gpu.dispatch(Dispatch::new(&shader).threads([1, 140_000]))?;
    assert!(
        gpu.slice::<[u32; 4]>("Out")?
            .into_iter()
            .eq((0..140_000).map(|y| [y / 2, 70_000, y, 0]))
    );
    Ok(())
}

#[test]
fn contexts_start_and_end_on_many_threads_and_several_share_one() {
    let work = |value: u32| {
        let mut outer = Gpu::new().unwrap();
        outer.buffer("Kept", Buffer::slice(&[value])).unwrap();
        assert_eq!(outer.slice::<u32>("Kept").unwrap(), [value]);
        assert_eq!(
            value_of(Shader::source(MAIN).define("VALUE", value)).unwrap(),
            value
        );
        assert_eq!(outer.slice::<u32>("Kept").unwrap(), [value]);
    };
    std::thread::scope(|scope| (0..8).for_each(|value| drop(scope.spawn(move || work(value)))));
}
