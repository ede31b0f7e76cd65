//! Every image format and kind, mip levels, samplers and arrays of images.

use glassay::{
    Buffer, Dispatch, Expect, Filter, Format, Gpu, Image, ImageKind, Result, Shader, Tolerance,
    Wrap,
};

use crate::support::Project;
use crate::support::reference::{npy, splitmix};
use crate::support::single::shader;

const FORMATS: &str = "rgba32f rgba16f rg32f rg16f r11f_g11f_b10f r32f r16f rgba16 rgb10_a2 rgba8 \
    rg16 rg8 r16 r8 \
    rgba16_snorm rgba8_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm rgba32i rgba16i rgba8i rg32i \
    rg16i rg8i r32i r16i \
    r8i rgba32ui rgba16ui rgb10_a2ui rgba8ui rg32ui rg16ui rg8ui r32ui r16ui r8ui";

fn run(declarations: &str, body: &str) -> Dispatch {
    Dispatch::new(&Shader::source(shader(declarations, body)))
}

#[test]
fn every_format_is_filled_loaded_stored_and_read_back() -> Result<()> {
    let mut gpu = Gpu::new()?;
    for name in FORMATS.split_whitespace() {
        let (prefix, colour) = match name {
            _ if name.ends_with("ui") => ("u", [200.0, 7.0, 0.0, 3.0]),
            _ if name.ends_with('i') => ("i", [-100.0, 7.0, 0.0, 3.0]),
            _ if name.ends_with('f') => ("", [2.5, 0.125, 96.0, 3.0]),
            _ if name.ends_with("snorm") => ("", [-0.6, 0.2, 1.0, -1.0]),
            _ => ("", [0.2, 0.6, 1.0, 1.0 / 3.0]),
        };
        let format: Format = name.parse()?;
        let [source, target, loaded] =
            ["source", "target", "loaded"].map(|role| format!("{name} {role}"));
        gpu.image(&source, Image::new([3, 2]).fill(colour))?;
        gpu.image(&target, Image::new([3, 2]))?;
        gpu.image(&loaded, Image::new([3, 2]))?;
        let declarations = format!(
            "layout({name}) uniform {prefix}image2D source, target; \
             layout(rgba32f) writeonly uniform image2D loaded;"
        );
        let body = format!(
            "imageStore(target, p.xy, {prefix}vec4({})); \
             imageStore(loaded, p.xy, vec4(imageLoad(source, p.xy)));",
            colour.map(|channel| format!("{channel:?}")).join(", ")
        );
        gpu.dispatch(
            run(&declarations, &body)
                .bind("source", &*source)
                .bind("target", &*target)
                .bind("loaded", &*loaded),
        )?;
        let wanted: [f64; 4] = std::array::from_fn(|c| {
            if c < format.channels() {
                colour[c]
            } else {
                f64::from(c == 3)
            }
        });
        gpu.expect(Expect::colour(&target, wanted))?;
        gpu.expect(Expect::colour(&loaded, wanted).tolerance(Tolerance::exact().abs(0.004)))?;
        assert!(gpu.expect(Expect::colour(&target, [0])).is_err(), "{name}");
    }
    Ok(())
}

#[test]
fn every_kind_maps_ids_onto_texels() -> Result<()> {
    let mut gpu = Gpu::new()?;
    for (kind, at, image, size) in [
        ("1D", "x", Image::new([7]), [7, 1, 1]),
        ("Buffer", "x", Image::new([7]), [7, 1, 1]),
        ("2D", "xy", Image::new([7, 3]), [7, 3, 1]),
        ("2DRect", "xy", Image::new([7, 3]), [7, 3, 1]),
        ("1DArray", "xy", Image::new([7, 3]), [7, 3, 1]),
        ("2DArray", "xyz", Image::new([7, 3, 2]), [7, 3, 2]),
        ("3D", "xyz", Image::new([7, 3, 2]), [7, 3, 2]),
        ("Cube", "xyz", Image::new([3, 3]), [3, 3, 6]),
        ("CubeArray", "xyz", Image::new([3, 3, 12]), [3, 3, 12]),
    ] {
        gpu.image(kind, image)?;
        let declaration = format!("layout(rgba32ui) writeonly uniform uimage{kind} target;");
        gpu.dispatch(
            run(
                &declaration,
                &format!("imageStore(target, p.{at}, uvec4(p, 0));"),
            )
            .bind("target", kind),
        )?;
        let pixels = gpu.pixels(kind)?;
        assert_eq!(pixels.size(), size, "{kind}");
        pixels.check_id_mapping()?;
    }
    Ok(())
}

#[test]
fn one_layer_of_one_level_is_bound_and_checked() {
    let case = "
        [images.stack]
        size = [8, 4, 3]
        kind = '2d-array'
        levels = 2
        fill = 1
        [[step]]
        shader = 'main.comp'
        bind = { target = { image = 'stack', level = 1, layer = 2 } }
        [[expect]]
        image = 'stack'
        value = 1
        [[expect]]
        image = 'stack'
        level = 1
        layer = 1
        value = 1
        [[expect]]
        image = 'stack'
        level = 1
        at = [3, 1, 2]
        value = 13";
    let shader = shader(
        "layout(r32i) writeonly uniform iimage2D target;",
        "imageStore(target, p.xy, ivec4(p.x + 10 * p.y));",
    );
    Project::single(&shader, case).test().exits(0);
    Project::single(&shader, &case.replace("layer = 1", "layer = 2"))
        .test()
        .exits(1)
        .says("first at (0, 0, 2): (0)");
}

#[test]
fn mipmaps_average_and_a_sampler_reads_them() -> Result<()> {
    let ramp =
        glassay::Pixels::from_fn(Format::R32f, [2, 2], |[x, y, _]| [f64::from(x + 2 * y); 4]);
    let mut gpu = Gpu::new()?;
    gpu.image(
        "source",
        Image::pixels(ramp)
            .levels(2)
            .filter(Filter::NearestMipmapNearest),
    )?;
    gpu.buffer("Out", Buffer::new())?;
    gpu.mipmaps("source")?;
    let declarations = "uniform sampler2D source; buffer Out { float mean; };";
    gpu.dispatch(run(declarations, "mean = textureLod(source, vec2(0.1), 1.0).r;").threads([1]))?;
    gpu.expect(Expect::values("Out", [("mean", 1.5.into())]))?;
    gpu.level("source", 1)?.check_texel([0, 0], 1.5)
}

#[test]
fn samplers_filter_and_wrap_as_stated() {
    let shader = shader(
        "uniform sampler2D source; uniform vec2 at; buffer Out { float red; };",
        "red = texture(source, at).r;",
    );
    let project = Project::new();
    project.write("main.comp", shader).write(
        "ramp.npy",
        npy("<f4", "(2, 2, 1)", false, &[0f32, 8.0, 16.0, 24.0]),
    );
    for (index, (state, at, red)) in [
        ("", [0.6, 0.25], 8),
        ("filter = 'linear'", [0.5, 0.25], 4),
        ("", [1.25, 0.25], 8),
        ("wrap = 'repeat'", [1.25, 1.25], 0),
        ("wrap = 'mirrored_repeat'", [1.75, 1.25], 16),
        ("wrap = ['repeat', 'clamp_to_edge']", [1.25, 1.25], 16),
        (
            "wrap = 'clamp_to_border'\nborder = [5, 0, 0, 0]",
            [1.25, 0.25],
            5,
        ),
    ]
    .into_iter()
    .enumerate()
    {
        let resources = format!("[images.source]\nfile = 'ramp.npy'\n{state}\n[buffers.Out]");
        let step =
            format!("[[step]]\nshader = 'main.comp'\nthreads = 1\nuniforms = {{ at = {at:?} }}");
        let expect = format!("[[expect]]\nbuffer = 'Out'\nvalues = {{ red = {red} }}");
        project.write(
            format!("{index}.case.toml"),
            [resources, step, expect].join("\n"),
        );
    }
    project.test().exits(0);
}

#[test]
fn cube_faces_are_in_gls_order() -> Result<()> {
    let faces =
        glassay::Pixels::from_fn(Format::R32f, [1, 1, 6], |[.., face]| [f64::from(face); 4]);
    let mut gpu = Gpu::new()?;
    gpu.image(
        "sky",
        Image::pixels(faces)
            .kind(ImageKind::Cube)
            .wrap(Wrap::ClampToEdge),
    )?;
    gpu.buffer("Out", Buffer::with_len(6))?;
    let body =
        "vec3 axis = vec3(0); axis[p.x / 2] = 1 - 2 * (p.x % 2); seen[p.x] = texture(sky, axis).r;";
    gpu.dispatch(run(
        "uniform samplerCube sky; layout(std430) buffer Out { float seen[]; };",
        body,
    ))?;
    assert_eq!(gpu.slice::<f32>("Out")?, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    Ok(())
}

#[test]
fn arrays_of_images_and_samplers_are_bound_by_element() {
    let shader = shader(
        "uniform sampler2D inputs[2]; layout(r32f) writeonly uniform image2D outputs[2];",
        "for (int i = 0; i < 2; i++) imageStore(outputs[i], p.xy, 2.0 * texelFetch(inputs[1 - i], \
         p.xy, 0));",
    );
    let case = "
        images.a = { size = [2, 2], format = 'r32f', fill = 3 }
        images.'inputs[1]' = { size = [2, 2], format = 'r32f', fill = 5 }
        images.c = { size = [2, 2] }
        images.d = { size = [2, 2] }
        step = [{ shader = 'main.comp', bind = { 'inputs[0]' = 'a', 'outputs[0]' = 'c', \
        'outputs[1]' = 'd' } }]
        expect = [{ image = 'c', value = 10 }, { image = 'd', value = 6 }]";
    Project::single(&shader, case).test().exits(0);
}

#[test]
fn the_generator_the_pattern_and_the_poison_are_as_documented() -> Result<()> {
    let mut gpu = Gpu::new()?;
    gpu.image("bytes", Image::new([3, 2]).format(Format::Rg8).random(7))?;
    assert_eq!(
        gpu.pixels("bytes")?.bytes(),
        splitmix(7)
            .take(12)
            .map(|noise| (noise >> 56) as u8)
            .collect::<Vec<_>>()
    );
    gpu.image("floats", Image::new([5]).format(Format::R32f).random(8))?;
    let fractions: Vec<f32> = splitmix(8)
        .take(5)
        .map(|noise| (noise >> 40) as f32 / 16_777_216.0)
        .collect();
    assert_eq!(gpu.pixels("floats")?.to_vec::<f32>(), fractions);
    gpu.image(
        "pattern",
        Image::new([40, 20]).format(Format::Rgba32f).pattern(),
    )?;
    gpu.pixels("pattern")?.check_each(|x, y| {
        [
            (f64::from(x) + 0.5) / 40.0,
            (f64::from(y) + 0.5) / 20.0,
            f64::from((x / 16 + y / 16) % 2),
            1.0,
        ]
    })?;
    let mut plain = glassay::Options::new().sanitize(false).open()?;
    plain.image("poison", Image::new([2, 2]))?;
    assert_eq!(plain.pixels("poison")?.bytes(), [0xCD; 16]);
    Ok(())
}

#[test]
fn a_colour_that_the_format_cannot_hold_matches_nothing() -> Result<()> {
    let mut gpu = Gpu::new()?;
    gpu.image("white", Image::new([2, 2]).format(Format::Rg8).fill(1))?;
    gpu.expect(Expect::colour("white", [1, 1, 0, 1]))?;
    gpu.expect(Expect::rgba8("white", [255, 255, 0, 255]))?;
    let refusal = |gpu: &mut Gpu, colour: [i32; 4]| {
        gpu.expect(Expect::colour("white", colour))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(&mut gpu, [255, 255, 0, 1]).ends_with("red holds values from 0 to 1"));
    assert!(refusal(&mut gpu, [1, 1, 1, 1]).ends_with("it has no blue channel, which loads as 0"));
    Ok(())
}

#[test]
fn large_results_are_read_back_whole_on_the_path_that_a_gpu_takes() {
    let declaration = "layout(rgba32ui) writeonly uniform uimage2D target;";
    let shader = shader(declaration, "imageStore(target, p.xy, uvec4(p, 7));");
    let case = "[images.target]\nsize = [300, 256]\n[[step]]\nshader = 'main.comp'\n\
                [[expect]]\nimage = 'target'\nat = [299, 255]\nvalue = [299, 255, 0, 7]\n\
                [[expect]]\nimage = 'target'\ngolden = 'target.npy'";
    let project = Project::single(&shader, case);
    project.bless().exits(0);
    let mut command = project.command();
    command.args(["test", "."]).env("GLASSAY_TREAT_AS_GPU", "1");
    let run = crate::support::Run::of(&mut command);
    assert!(!run.exits(0).stdout.contains("disagree"), "{run:?}");
}
