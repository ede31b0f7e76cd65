//! Ramps, grids and Radiance pictures.

use glassay::{Buffer, Dispatch, Format, Gpu, Image, Ramp, Shader};

use crate::support::Project;
use crate::support::single::shader;

const PARTICLES: &str = "struct P { vec3 at; uint id; vec2 uv; };
    layout(std430) buffer B { uint count; P items[]; };";

fn particles(contents: &str, values: &str) -> Project {
    let case = format!(
        "step = [{{ shader = 'main.comp', groups = 1 }}]
        expect = [{{ buffer = 'B', values = {values} }}]\n[buffers.B]\n{contents}"
    );
    Project::single(&shader(PARTICLES, "count += 1u;"), &case)
}

#[test]
fn each_member_gets_its_own_ramp_or_grid_over_the_other_contents() {
    let contents = "values.count = 5
        grid = { size = [3, 2], member = 'items.at', from = [-1, 10, 7], to = [1, 20] }
        ramp = [{ member = 'items.id', from = 50, step = -10 },
            { member = 'items.uv', to = [5, 1] }]";
    let values = "{ count = 6, 'items[0]' = { at = [-1, 10, 7], id = 50, uv = [0, 0] }, \
        'items[4]' = { at = [0, 20, 7], id = 10, uv = [4, 0.8] }, 'items[5].at' = [1, 20, 7] }";
    let project = particles(contents, values);
    project.test().exits(0);
    project
        .run(&["test", ".", "--driver", "reference"])
        .exits(0);
    // Lone numbers run through every scalar.
    particles(
        "len = 2\nramp.member = 'items.uv'",
        "{ count = 1, 'items[1].uv' = [2, 3] }",
    )
    .test()
    .exits(0);
}

#[test]
fn a_ramp_that_does_not_fit_is_refused() {
    for (contents, refusal) in [
        (
            "len = 2\nramp = true",
            "`member` must name one of `count`, `items`",
        ),
        (
            "len = 3\nramp = { member = 'items.id', from = 1, step = -1 }",
            "`items[2].id` is uint, which cannot hold -1",
        ),
        ("len = 3\nramp.member = 'items.ib'", "did you mean `id`?"),
        (
            "len = 3\ngrid = { size = [2, 2], member = 'items.at' }",
            "4 points, but the member has 3",
        ),
        (
            "grid = { size = [2, 2], member = 'items.id' }",
            "only 1 component",
        ),
        (
            "len = 3\nramp = { to = 1, step = 1 }",
            "`to` or `step`, not both",
        ),
    ] {
        particles(contents, "{ count = 1 }")
            .test()
            .exits(2)
            .says(refusal);
    }
}

#[test]
fn an_image_rises_along_an_axis_or_holds_its_coordinates() {
    let case = "[images]
        grey = { size = [6, 2], format = 'rgba8', ramp = true }
        sky = { size = [2, 5], format = 'rgba32f', ramp = { to = [8, -4], along = 'y' } }
        ids = { size = [3, 4, 5], format = 'rgba16ui', grid = true }
        [[step]]
        steps = [
            { expect = { image = 'grey', at = [1, 1], rgba8 = [51, 51, 51, 51] } },
            { expect = { image = 'sky', at = [1, 3], value = [6, -3, 0, 1] } },
            { expect = { image = 'ids', at = [2, 1, 4], value = [2, 1, 4, 1] } },
        ]";
    Project::single("", case).test().exits(0);
    Project::single("", &case.replace("ramp = true", "ramp = [0, 255]"))
        .test()
        .exits(2)
        .says("rgba8 cannot hold");
}

#[test]
fn the_library_makes_ramps_and_grids() -> glassay::Result<()> {
    let mut gpu = Gpu::new()?;
    let source = shader(
        "layout(std430) buffer B { vec2 points[]; };",
        "points[p.x] += 1.0;",
    );
    gpu.buffer("B", Buffer::new().grid([2, 2], Ramp::new().step([10, 20])))?;
    gpu.dispatch(Dispatch::new(&Shader::source(source)))?;
    assert_eq!(
        gpu.slice::<f32>("B")?,
        [1.0, 1.0, 11.0, 1.0, 1.0, 21.0, 11.0, 21.0]
    );
    gpu.image(
        "t",
        Image::new([3, 1])
            .format(Format::R32i)
            .ramp(Ramp::new().from(-4).to(4)),
    )?;
    assert_eq!(gpu.pixels("t")?.to_vec::<i32>(), [-4, 0, 4]);
    Ok(())
}

#[test]
fn a_radiance_picture_keeps_values_above_one() {
    // A mantissa counts 256ths of two to the power of the exponent less 128.
    let flat = [[128, 64, 32, 132].repeat(8), [192, 0, 0, 127].repeat(8)].concat();
    let runs =
        |texel: [u8; 4]| [vec![2, 2, 0, 8], texel.map(|byte| [128 + 8, byte]).concat()].concat();
    let encoded = [runs([128, 64, 32, 132]), runs([192, 0, 0, 127])].concat();
    let case = "images.sky.file = 'sky.hdr'
        expect = [
            { image = 'sky', at = [7, 1], value = [8, 4, 2, 1] },
            { image = 'sky', at = [0, 0], value = [0.375, 0, 0, 1] },
        ]";
    let project = Project::single("", case);
    for (program, rows) in [("RADIANCE", &encoded[..]), ("RGBE", &flat)] {
        let header = format!(
            "#?{program}\n# a comment\nEXPOSURE=1.0\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n"
        );
        project
            .write("sky.hdr", [header.as_bytes(), rows].concat())
            .test()
            .exits(0);
        project
            .write("sky.hdr", [header.as_bytes(), &rows[..15]].concat())
            .test()
            .exits(2)
            .says("cannot read sky.hdr");
    }
}
