//! The ways to ask, and what the answer leads with.

use glassay::{Buffer, Dispatch, Expect, Gpu, LinkKind, Shader};

use super::{project, why};
use crate::support::cases::OTHER_DRIVER;

const OUT: &str = "layout(std430) buffer Out { uint sums[]; };";
const CASE: &str = "buffers.Out = { len = 4, fill = 0 }\n[[step]]\nshader = 'main.comp'
[[expect]]\nbuffer = 'Out'\nvalues = { sums = [0, 2, 4, 6] }\n";

#[test]
fn each_failed_expectation_ends_with_a_command_that_explains_it() {
    let second = "[[expect]]\nbuffer = 'Out'\nvalues = { 'sums[3]' = 50 }";
    let project = project(
        OUT,
        "uint n = 2u * i;\nif (i > 1u) n += 1u;\nsums[i] = n;",
        &format!("{CASE}{second}"),
    );
    std::fs::rename(
        project.path("main.case.toml"),
        project.path("it's.case.toml"),
    )
    .unwrap();
    let failed = project.test();
    let commands: Vec<_> = failed
        .stdout
        .lines()
        .filter_map(|line| Some(line.split_once(": glassay why ")?.1))
        .collect();
    let [first, second] =
        [0, 1].map(|index| project.shell(&format!("$GLASSAY why {}", commands[index])));
    first.exits(0).says("`sums[2]` of `Out` is 5, expected 4");
    first
        .says("`sums[1]` of `Out` is right")
        .says("main.comp:6: `i > 1u` is true here, and false there");
    second.exits(0).says("is 7, expected 50");
}

#[test]
fn a_finding_on_the_chain_comes_first_and_one_off_it_does_not() {
    let body = "uint list[2] = uint[](0u, 2u);\nuint other = list[i];\nsums[i] = 2u * VALUE;";
    let (run, _) = why(
        &project(OUT, &body.replace("VALUE", "other / 2u"), CASE),
        &[],
    );
    assert!(
        run.stdout.find("array-bounds").unwrap() < run.stdout.find("step 0, invocation").unwrap()
    );
    let (run, _) = why(&project(OUT, &body.replace("VALUE", "i + 1u"), CASE), &[]);
    assert!(!run.stdout.contains("array-bounds"), "{}", run.stdout);
}

#[test]
fn a_driver_that_gives_another_value_is_told_of_first() {
    let body = "sums[i] = 2u * i;\n#ifndef GL_ARB_shader_group_vote\nsums[i] = 9u;\n#endif";
    let project = project(OUT, body, CASE);
    let (run, _) = why(
        project.write("glassay.toml", OTHER_DRIVER),
        &["--driver", "other"],
    );
    assert!(
        run.stdout.starts_with("The driver's value differs"),
        "{}",
        run.stdout
    );
    run.says("9 on the driver and 0 on the reference");
}

#[test]
fn loops_and_libraries_fold_until_they_are_asked_for() {
    let body = "uint n = 0u;\nfor (uint k = 0u; k < 100u; k++)\nn += twice(k);\nsums[i] = n;";
    let project = project(&format!("{OUT}\n#include \"twice.glsl\""), body, CASE);
    project.write("twice.glsl", "uint twice(uint x) {\n    return x + x;\n}\n");
    let (folded, chain) = why(&project, &[]);
    folded
        .says("n = 0 … 9900 (100 times)")
        .says("`--unfold calls`");
    assert!(
        folded.stdout.lines().count() < 16 && chain.len() > 400,
        "{}",
        folded.stdout
    );
    why(&project, &["--unfold", "calls"])
        .0
        .says("return x + x;");
    why(&project, &["--unfold", "loops"]).0.says("n = 9702");
}

#[test]
fn a_bare_shader_is_explained_as_run_would_run_it() {
    let image = "layout(r32f) writeonly uniform image2D target; uniform float gain;";
    let project = project(
        image,
        "imageStore(target, ivec2(gl_GlobalInvocationID.xy), vec4(gain * float(i)));",
        "",
    );
    let ask = |at| {
        project.run(&[
            "why",
            "main.comp",
            "--size",
            "8x2",
            "--uniform",
            "gain=1.5",
            "--at",
            at,
        ])
    };
    ask("3,1")
        .exits(0)
        .says("texel (3, 1) of `target` is 4.5")
        .says("gain = 1.5");
    ask("8,1").exits(2).says("is 8x2, and has no such texel");
}

#[test]
fn with_nothing_wrong_it_asks_for_a_place() {
    let project = project(OUT, "sums[i] = 2u * i;", CASE);
    project
        .run(&["why", "main.case.toml"])
        .exits(2)
        .says("--image NAME --at X,Y");
    project
        .run(&["why", "main.case.toml", "--member", "sum[0]"])
        .exits(2)
        .says("its first is `sums[0]`");
}

#[test]
fn the_library_explains_its_calls() -> glassay::Result<()> {
    let head =
        "#version 430\nlayout(local_size_x = 2) in;\nlayout(std430) buffer Out { uint sums[]; };";
    let triple = Shader::source(format!(
        "{head}\nvoid main() {{\nsums[gl_LocalInvocationID.x] *= 3u;\n}}"
    ));
    let mut gpu = Gpu::new()?;
    gpu.buffer("Out", Buffer::slice(&[1u32, 2]))?;
    gpu.dispatch(Dispatch::new(&triple))?;
    gpu.upload("Out", 4, &[5u32])?;
    assert!(
        gpu.dispatch(Dispatch::new(&triple).uniform("absent", 1))
            .is_err()
    );
    gpu.dispatch(Dispatch::new(&triple))?;
    let error = gpu
        .expect(Expect::values("Out", [("sums", [9, 10].into())]))
        .unwrap_err();
    assert!(error.to_string().contains("gpu.why()"), "{error}");
    gpu.dispatch(Dispatch::new(&triple))?;

    let chain = gpu.why()?;
    let (store, input) = (
        &chain.links()[0],
        chain
            .links()
            .iter()
            .find(|link| link.kind() == LinkKind::Input),
    );
    assert_eq!(
        (store.value(), store.line().unwrap().1, store.invocation()),
        ("15", 5, Some([1, 0, 0]))
    );
    assert_eq!(input.unwrap().value(), "5");
    assert_eq!(gpu.why_member("Out", "sums[0]")?.links()[0].value(), "27");
    Ok(())
}
