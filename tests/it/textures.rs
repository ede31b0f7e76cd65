//! What samplers read: formats that no image can have, levels, sampler state, swizzles and views.
//!
//! Each expected value is worked out here from the specification.

use glassay::{
    Binding, Buffer, Code, Compare, Dispatch, Filter, Format, Gpu, Image, ImageKind, Pixels,
    SampledFormat, Sampling, Shader, TextureView, Upload, Wrap,
};

use crate::support::Project;
use crate::support::single::shader;

const OUT: &str = "layout(std430) buffer Out { vec4 seen; };";

/// Evaluates `expression` with `t` bound so, under the sanitizer, which must have nothing to say.
#[track_caller]
fn sample(gpu: &mut Gpu, ty: &str, expression: &str, binding: impl Into<Binding>) -> [f32; 4] {
    try_sample(gpu, ty, expression, binding).unwrap();
    assert_eq!((gpu.findings(), gpu.not_checked()), (&[][..], &[][..]));
    gpu.slice("Out").unwrap()[0]
}

fn try_sample(
    gpu: &mut Gpu,
    ty: &str,
    expression: &str,
    binding: impl Into<Binding>,
) -> glassay::Result<()> {
    let body = format!("seen = vec4({expression});");
    let source = Shader::source(shader(&format!("uniform {ty} t; {OUT}"), &body));
    gpu.dispatch(Dispatch::new(&source).bind("t", binding).groups([1]))
}

fn gpu() -> Gpu {
    let mut gpu = Gpu::new().unwrap();
    gpu.buffer("Out", Buffer::new()).unwrap();
    gpu
}

fn with_image(image: Image) -> Gpu {
    let mut gpu = gpu();
    gpu.image("a", image).unwrap();
    gpu
}

#[track_caller]
fn assert_near(seen: [f32; 4], wanted: [f32; 4], slack: f32, what: impl std::fmt::Debug) {
    let is_near = (0..4).all(|c| (seen[c] - wanted[c]).abs() <= slack);
    assert!(is_near, "{what:?}: {seen:?} is not {wanted:?}");
}

fn decoded(srgb: f32) -> f32 {
    ((srgb + 0.055) / 1.055).powf(2.4)
}

const FETCH: &str = "texelFetch(t, ivec2(2, 1), 0)";

#[test]
fn uncompressed_formats_are_sampled_as_the_specification_says() {
    use SampledFormat::*;
    let colour = [0.2, 0.4, 0.8, 0.6];
    let (opaque, depth) = ([0.2, 0.4, 0.8, 1.0], [0.2, 0.0, 0.0, 1.0]);
    let linear = |alpha| [decoded(0.2), decoded(0.4), decoded(0.8), alpha];
    let mut gpu = gpu();
    for (formats, wanted, slack) in [
        (
            &[Rgb8, Rgb8Snorm, Rgb16, Rgb16Snorm, Rgb16f, Rgb32f, Rgb9E5][..],
            opaque,
            0.005,
        ),
        (&[Rgb565, Rgb5A1], opaque, 0.02),
        (&[Rgba4], colour, 0.005),
        (&[Srgb8], linear(1.0), 0.005),
        (&[Srgb8Alpha8], linear(0.6), 0.005),
        (
            &[
                Depth16,
                Depth24,
                Depth32f,
                Depth24Stencil8,
                Depth32fStencil8,
            ],
            depth,
            0.0001,
        ),
    ] {
        for &format in formats {
            // Rows of three texels would show any padding.
            let texels = Pixels::from_fn(Format::Rgba32f, [3, 2], |at| match at {
                [2, 1, _] => colour.map(f64::from),
                _ => [0.0; 4],
            });
            let name = format.name();
            gpu.image(name, Image::pixels(texels).sampled_format(format))
                .unwrap();
            assert_near(
                sample(&mut gpu, "sampler2D", FETCH, name),
                wanted,
                slack,
                format,
            );
            // What is read back is what was given, with no sRGB decoding.
            let stored = gpu.pixels(name).unwrap().get([2, 1]).unwrap();
            assert!(
                (stored[0] - 0.2).abs() <= slack.into(),
                "{format}: {stored:?}"
            );
        }
    }
    for (formats, prefix) in [
        ([Rgb8i, Rgb16i, Rgb32i], "i"),
        ([Rgb8ui, Rgb16ui, Rgb32ui], "u"),
    ] {
        for format in formats {
            let image = Image::new([3, 2])
                .sampled_format(format)
                .fill([7, 8, 9, 10]);
            gpu.image(format.name(), image).unwrap();
            let seen = sample(
                &mut gpu,
                &format!("{prefix}sampler2D"),
                FETCH,
                format.name(),
            );
            assert_eq!(seen, [7.0, 8.0, 9.0, 1.0], "{format}");
        }
    }
}

#[test]
fn a_buffer_texture_holds_packed_triples() {
    let ramp = |[x, ..]: [u32; 3]| [0.0, 1.0, 2.0, 3.0].map(|c| f64::from(x) * 10.0 + c);
    let image = Image::pixels(Pixels::from_fn(Format::Rgba32f, [3], ramp));
    let mut gpu = with_image(image.sampled_format(SampledFormat::Rgb32f));
    let wanted = [20.0, 21.0, 22.0, 1.0];
    assert_eq!(
        sample(&mut gpu, "samplerBuffer", "texelFetch(t, 2)", "a"),
        wanted
    );
    assert_eq!(gpu.pixels("a").unwrap().to_vec::<[f32; 4]>()[2], wanted);
}

#[test]
fn srgb_is_decoded_before_it_is_filtered() {
    let edge = Pixels::from_fn(Format::Rgba8, [2, 1], |[x, ..]| [x.into(); 4]);
    let image = Image::pixels(edge).sampled_format(SampledFormat::Srgb8Alpha8);
    let mut gpu = with_image(image.filter(Filter::Linear));
    let seen = sample(&mut gpu, "sampler2D", "texture(t, vec2(0.5))", "a");
    assert_near(seen, [0.5; 4], 0.01, "halfway");
}

/// Packs fields of the given widths, from the lowest bit up.
fn block(fields: &[(u128, u32)]) -> Vec<u8> {
    let (mut bits, mut used) = (0, 0);
    for (value, width) in fields {
        bits |= value << used;
        used += width;
    }
    bits.to_le_bytes().to_vec()
}

/// A BC1 block whose texels all have its first colour, which is 16 / 31 red and full blue.
const BC1: [u8; 8] = [0x1F, 0x80, 0, 0, 0, 0, 0, 0];

/// A BC4 block whose texels all have this value.
fn bc4(value: u8) -> [u8; 8] {
    [value, 0, 0, 0, 0, 0, 0, 0]
}

#[test]
fn compressed_formats_are_decoded_from_their_blocks() {
    use SampledFormat::*;
    let red = 16.0 / 31.0;
    // Mode 6 has seven bits for each end of each channel, and then a low bit for each end.
    let bc7 = block(&[(64, 7), (64, 14), (0, 14), (127, 14), (127, 14), (1, 1)]);
    // Mode 11 has ten bits for each channel of the first end. 495 is 1.0 as a half.
    let bc6 = block(&[(3, 5), (495, 10), (0, 10), (495, 10)]);
    // Both halves have the colour 0x88, 0x00, 0xFF, and every texel adds 2 to it.
    let etc = [0x88, 0, 0xFF, 0, 0, 0, 0, 0];
    // In differential mode, which formats with one bit of alpha take for "opaque".
    let etc_opaque = [0x80, 0, 0xF8, 2, 0, 0, 0, 0];
    // A base with the least multiplier, from which every texel takes 3.
    let eac = [131, 0x10, 0, 0, 0, 0, 0, 0];
    let eac_signed = [67, 0x10, 0, 0, 0, 0, 0, 0];
    let etc_colour = |red: f32, alpha| [red / 255.0, 2.0 / 255.0, 1.0, alpha];
    let mut gpu = gpu();
    for (format, srgb, block, wanted) in [
        (Bc1Rgb, Some(Bc1RgbSrgb), BC1.to_vec(), [red, 0.0, 1.0, 1.0]),
        (Bc1, Some(Bc1Srgb), BC1.to_vec(), [red, 0.0, 1.0, 1.0]),
        (
            Bc2,
            Some(Bc2Srgb),
            [[0x33; 8], BC1].concat(),
            [red, 0.0, 1.0, 0.2],
        ),
        (
            Bc3,
            Some(Bc3Srgb),
            [bc4(102), BC1].concat(),
            [red, 0.0, 1.0, 0.4],
        ),
        (Bc4, None, bc4(51).to_vec(), [0.2, 0.0, 0.0, 1.0]),
        (Bc4Snorm, None, bc4(192).to_vec(), [-0.5, 0.0, 0.0, 1.0]),
        (
            Bc5,
            None,
            [bc4(51), bc4(204)].concat(),
            [0.2, 0.8, 0.0, 1.0],
        ),
        (
            Bc5Snorm,
            None,
            [bc4(64), bc4(192)].concat(),
            [0.5, -0.5, 0.0, 1.0],
        ),
        (Bc6h, None, bc6, [1.0, 0.0, 1.0, 1.0]),
        (Bc6hSigned, None, block(&[(3, 5)]), [0.0, 0.0, 0.0, 1.0]),
        (Bc7, Some(Bc7Srgb), bc7, [129.0 / 255.0, 0.0, 1.0, 1.0]),
        (
            Etc2Rgb8,
            Some(Etc2Rgb8Srgb),
            etc.to_vec(),
            etc_colour(138.0, 1.0),
        ),
        (
            Etc2Rgb8A1,
            Some(Etc2Rgb8A1Srgb),
            etc_opaque.to_vec(),
            etc_colour(134.0, 1.0),
        ),
        (
            Etc2Rgba8,
            Some(Etc2Rgba8Srgb),
            [eac, etc].concat(),
            etc_colour(138.0, 0.5),
        ),
        (EacR11, None, eac.to_vec(), [0.5, 0.0, 0.0, 1.0]),
        (EacR11Snorm, None, eac_signed.to_vec(), [0.5, 0.0, 0.0, 1.0]),
        (EacRg11, None, [eac, eac].concat(), [0.5, 0.5, 0.0, 1.0]),
        (
            EacRg11Snorm,
            None,
            [eac_signed, eac_signed].concat(),
            [0.5, 0.5, 0.0, 1.0],
        ),
    ] {
        let in_srgb = [decoded(wanted[0]), 0.0, 1.0, wanted[3]];
        let variants = [(Some(format), wanted), (srgb, in_srgb)];
        for (format, wanted) in variants
            .into_iter()
            .filter_map(|(it, wanted)| Some((it?, wanted)))
        {
            // Six texels take two blocks, and the second is the one that is read.
            let blocks = [vec![0; block.len()], block.clone()].concat();
            let image = Image::new([6, 3]).sampled_format(format).blocks([blocks]);
            gpu.image(format.name(), image).unwrap();
            let seen = sample(
                &mut gpu,
                "sampler2D",
                "texelFetch(t, ivec2(5, 2), 0)",
                format.name(),
            );
            assert_near(seen, wanted, 0.01, format);
            assert_eq!(gpu.pixels(format.name()).unwrap().size(), [6, 3, 1]);
        }
    }
}

#[test]
fn a_compressed_cube_has_blocks_for_each_face_and_level() {
    let level = |first: u8| (first..first + 6).flat_map(bc4).collect::<Vec<u8>>();
    let image = Image::new([4, 4])
        .levels(3)
        .sampled_format(SampledFormat::Bc4);
    let mut gpu = with_image(image.blocks([level(10), level(20)]));
    let below = |level| format!("textureLod(t, vec3(0, -1, 0), {level}.0).r * 255.0");
    assert_near(
        sample(&mut gpu, "samplerCube", &below(1), "a"),
        [23.0; 4],
        0.1,
        1,
    );
    assert!(try_sample(&mut gpu, "samplerCube", &below(2), "a").is_err());
    assert_eq!(gpu.findings()[0].code(), Code::UninitRead);
    gpu.write(Upload::slice("a", &level(30)).level(2)).unwrap();
    try_sample(&mut gpu, "samplerCube", &below(2), "a").unwrap();
    assert_near(gpu.slice("Out").unwrap()[0], [33.0; 4], 0.1, 2);
}

#[test]
fn every_shadow_sampler_compares_its_reference() {
    for (ty, size, call) in [
        ("1D", &[2][..], "texture(t, vec3(0.5, 0, #))"),
        ("2D", &[2, 2], "textureLod(t, vec3(0.5, 0.5, #), 0.0)"),
        ("2D", &[2, 2], "textureGather(t, vec2(0.5), #)"),
        ("2D", &[2, 2], "textureProj(t, vec4(1, 1, 2.0 * #, 2))"),
        ("2DRect", &[2, 2], "texture(t, vec3(1, 1, #))"),
        ("1DArray", &[2, 2], "texture(t, vec3(0.5, 1, #))"),
        ("2DArray", &[2, 2, 2], "texture(t, vec4(0.5, 0.5, 1, #))"),
        ("Cube", &[2, 2], "texture(t, vec4(1, 0, 0, #))"),
        ("CubeArray", &[2, 2, 6], "texture(t, vec4(1, 0, 0, 0), #)"),
    ] {
        let sum = format!(
            "{} + 2.0 * {}",
            call.replace('#', "0.25"),
            call.replace('#', "0.75")
        );
        let declarations = format!("uniform sampler{ty}Shadow t; {OUT}");
        let case = format!(
            "images.t = {{ size = {size:?}, fill = 0.5, compare = 'less' }}\nbuffers.Out = {{}}\n\
             step = [{{ shader = 'main.comp', groups = 1 }}]\n\
             expect = [{{ buffer = 'Out', values = {{ seen = [1, 1, 1, 1] }} }}]"
        );
        let project = Project::single(
            &shader(&declarations, &format!("seen = vec4({sum});")),
            &case,
        );
        project.run(&["test", ".", "--deny-warnings"]).exits(0);
        project
            .run(&["run", "main.comp", "--size", "2x2", "--groups", "1"])
            .exits(0);
    }
}

#[test]
fn each_comparison_is_the_one_that_it_names() {
    use Compare::*;
    let mut gpu = with_image(Image::new([1, 1]).fill(0.5));
    let three = "texture(t, vec3(0.25)), texture(t, vec3(0.5)), texture(t, vec3(0.75)), 0";
    // In GL's order, the bits of the index say whether less, equal and greater pass.
    let all = [
        Never,
        Less,
        Equal,
        LessEqual,
        Greater,
        NotEqual,
        GreaterEqual,
        Always,
    ];
    for (index, compare) in all.into_iter().enumerate() {
        let binding = Binding::new("a").sampler(Sampling::new().compare(compare));
        let wanted = [0, 1, 2, 3].map(|bit| (index >> bit & 1) as f32);
        assert_eq!(sample(&mut gpu, "sampler2DShadow", three, binding), wanted);
    }
}

#[test]
fn a_comparison_that_does_not_suit_the_sampler_is_a_mismatch() {
    let depth = || {
        Image::new([1, 1])
            .sampled_format(SampledFormat::Depth24)
            .fill(0)
    };
    let compares = Sampling::new().compare(Compare::Less);
    let shadow = ("sampler2DShadow", "texture(t, vec3(0))");
    for (image, (ty, call), cause) in [
        (depth(), shadow, "with no comparison"),
        (
            depth().format(Format::R32f).sampling(compares),
            shadow,
            "no depth format",
        ),
        (
            depth().sampling(compares),
            ("sampler2D", "texture(t, vec2(0))"),
            "with a comparison",
        ),
    ] {
        let mut gpu = with_image(image);
        let error = try_sample(&mut gpu, ty, call, "a").unwrap_err().to_string();
        assert!(
            error.contains("format-mismatch") && error.contains(cause),
            "{error}"
        );
    }
}

/// Three levels of 4x4 with `layers` layers. A texel is 100 x its level, 10 x its layer, and its x.
fn numbered(layers: u32) -> Image {
    let level = |level: u32| {
        let size = [4 >> level, 4 >> level, layers];
        Pixels::from_fn(Format::R32f, size, |[x, _, z]| {
            [(100 * level + 10 * z + x).into(); 4]
        })
    };
    Image::mip_chain((0..3).map(level))
}

#[test]
fn each_binding_has_its_own_sampler_state() {
    let mut gpu = with_image(numbered(1).wrap(Wrap::Repeat));
    let new = Sampling::new;
    let wrapping = |wrap| new().wrap([wrap; 3]);
    let mipmapped = new().filter(Filter::NearestMipmapLinear);
    for (sampler, x, lod, wanted) in [
        (None, 1.3, 0.0, 1.0),
        (Some(new()), 1.3, 0.0, 3.0),
        (Some(wrapping(Wrap::MirroredRepeat)), 1.3, 0.0, 2.0),
        (Some(wrapping(Wrap::MirrorClampToEdge)), -0.3, 0.0, 1.0),
        (
            Some(wrapping(Wrap::ClampToBorder).border([9.0; 4])),
            1.3,
            0.0,
            9.0,
        ),
        (Some(new().filter(Filter::Linear)), 0.25, 2.0, 0.5),
        (Some(new().mag_filter(Filter::Linear)), 0.25, 0.0, 0.5),
        (Some(mipmapped), 0.1, 0.5, 50.0),
        (Some(mipmapped.lod(1.0, 2.0)), 0.1, 0.0, 100.0),
        (Some(mipmapped.lod(0.0, 1.0)), 0.1, 2.0, 100.0),
        (Some(mipmapped.lod_bias(1.0)), 0.1, 1.0, 200.0),
        (None, 1.3, 1.0, 100.0),
    ] {
        let binding = sampler
            .into_iter()
            .fold(Binding::new("a"), Binding::sampler);
        let call = format!("textureLod(t, vec2({x:?}, 0.1), {lod:?}).r");
        assert_near(
            sample(&mut gpu, "sampler2D", &call, binding),
            [wanted; 4],
            0.5,
            sampler,
        );
    }
}

#[test]
fn the_sanitizer_follows_a_sample_to_the_level_that_the_sampler_picks() {
    let base = Pixels::from_fn(Format::R8, [4, 4], |_| [1.0; 4]);
    for (sampler, lod, reads_level_1) in [
        (Sampling::new(), 1.0, true),
        (Sampling::new().lod(0.0, 0.0), 1.0, false),
        (Sampling::new().lod_bias(-1.0), 1.0, false),
        (Sampling::new().lod_bias(1.0), 0.0, true),
        (Sampling::new().lod(1.0, 1.0), 0.0, true),
        (Sampling::new().filter(Filter::Linear), 1.0, false),
    ] {
        let mut gpu = with_image(Image::pixels(base.clone()).levels(2));
        let call = format!("textureLod(t, vec2(0.3), {lod:?})");
        let _ = try_sample(
            &mut gpu,
            "sampler2D",
            &call,
            Binding::new("a").sampler(sampler),
        );
        let codes: Vec<Code> = gpu
            .findings()
            .iter()
            .map(|finding| finding.code())
            .collect();
        assert_eq!(
            codes,
            [Code::UninitRead][..reads_level_1.into()],
            "{sampler:?}"
        );
    }
}

#[test]
fn a_binding_keeps_the_images_swizzle_unless_it_has_its_own() {
    let image = Image::new([3, 2])
        .format(Format::Rgba32f)
        .fill([2, 3, 4, 5]);
    let mut gpu = with_image(image.swizzle("bgr1".parse().unwrap()));
    let a = || Binding::new("a");
    for (binding, wanted) in [
        (a(), [4.0, 3.0, 2.0, 1.0]),
        (
            a().sampler(Sampling::new().filter(Filter::Linear)),
            [4.0, 3.0, 2.0, 1.0],
        ),
        (a().swizzle("a0rr".parse().unwrap()), [5.0, 0.0, 2.0, 2.0]),
    ] {
        assert_eq!(sample(&mut gpu, "sampler2D", FETCH, binding), wanted);
    }
}

#[test]
fn a_view_sees_its_own_levels_layers_and_kind() {
    let mut gpu = with_image(numbered(8).kind(ImageKind::D2Array));
    let new = TextureView::new;
    let sizes = "textureSize(t, 0), textureQueryLevels(t)";
    for (view, ty, call, wanted) in [
        (
            new().layers(5, 1),
            "2D",
            "texelFetch(t, ivec2(1), 1).r",
            [151.0; 4],
        ),
        (new().levels(1, 2).layers(3, 2), "2DArray", sizes, [2.0; 4]),
        (
            new().levels(1, 2).layers(3, 2),
            "2DArray",
            "texelFetch(t, ivec3(0, 0, 1), 1).r",
            [240.0; 4],
        ),
        (
            new().levels(2, 1).layers(2, 6),
            "Cube",
            "texture(t, vec3(0, -1, 0)).r",
            [250.0; 4],
        ),
    ] {
        let binding = Binding::new("a").view(view);
        assert_eq!(
            sample(&mut gpu, &format!("sampler{ty}"), call, binding),
            wanted
        );
    }
}

#[test]
fn the_sanitizer_sees_through_a_view_to_the_images_texels() {
    let mut gpu = with_image(
        Image::new([4, 4, 3])
            .kind(ImageKind::D2Array)
            .levels(2)
            .format(Format::R32f),
    );
    let image = "layout(r32f) writeonly uniform image2D t;";
    let store = Shader::source(shader(image, "imageStore(t, p.xy, vec4(7));"));
    let view = |level, layer| TextureView::new().levels(level, 1).layers(layer, 1);
    let bound = |level, layer| Binding::new("a").view(view(level, layer));
    gpu.dispatch(Dispatch::new(&store).bind("t", bound(1, 2)))
        .unwrap();
    let fetch = "texelFetch(t, ivec2(1), 0).r";
    assert_eq!(sample(&mut gpu, "sampler2D", fetch, bound(1, 2)), [7.0; 4]);

    let error = try_sample(&mut gpu, "sampler2D", fetch, bound(1, 1))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("texel (1, 1, 1) of level 1 of `a`"),
        "{error}"
    );
    try_sample(
        &mut gpu,
        "sampler2D",
        "texelFetch(t, ivec2(2), 0).r",
        bound(1, 2),
    )
    .unwrap();
    assert_eq!(gpu.findings().last().unwrap().code(), Code::ImageBounds);
}

/// Stores grey through an rgba8 view of an sRGB texture, and samples it with everything stated.
const THROUGH_A_VIEW: &str = "
images.a = { size = [2, 2], format = 'srgba8' }
images.b = { file = ['big.png', 'small.png'], format = 'rgb8', swizzle = 'rrr0' }
buffers.Out = {}
step = [
    { shader = 'store.comp', bind.t = { image = 'a', view = { format = 'rgba8' } } },
    { shader = 'main.comp', groups = 1, bind.b = { view.level = 1, sampler.filter = 'linear' } },
]
expect = [{ buffer = 'Out', values = { seen = [SEEN, 1, 1, 0] }, tolerance = 0.005 }]";

fn through_a_view(seen: f32) -> Project {
    let body = "seen = texture(b, vec2(0.5)); seen.r *= texelFetch(a, p.xy, 0).r;";
    let case = THROUGH_A_VIEW.replace("SEEN", &seen.to_string());
    let project = Project::single(
        &shader(&format!("uniform sampler2D a, b; {OUT}"), body),
        &case,
    );
    let image = "layout(rgba8) writeonly uniform image2D t;";
    project.write(
        "store.comp",
        shader(image, "imageStore(t, p.xy, vec4(0.4));"),
    );
    for (name, side, grey) in [("big.png", 2, 0), ("small.png", 1, 255)] {
        let picture = image::GrayImage::from_pixel(side, side, [grey].into());
        picture.save(project.path(name)).unwrap();
    }
    project
}

#[test]
fn such_a_case_is_tested_recorded_and_reduced() {
    let project = through_a_view(decoded(0.4));
    project.run(&["test", ".", "--deny-warnings"]).exits(0);
    project.run(&["record", ".", "--out", "before"]).exits(0);
    project.run(&["test", ".", "--baseline", "before"]).exits(0);

    let failing = through_a_view(0.4);
    failing
        .run(&["reduce", "main.case.toml", "--out", "out"])
        .exits(0);
    failing
        .run(&["test", "out/main.case.toml"])
        .exits(1)
        .says("differ");
}

#[test]
fn what_gl_refuses_is_refused_with_the_reason() {
    let image = (
        "layout(rgba8) uniform image2D t;",
        "imageStore(t, p.xy, vec4(0));",
    );
    let sampler = (
        &*format!("uniform sampler2D t; {OUT}"),
        "seen = texture(t, vec2(0));",
    );
    for ((declarations, body), keys, binding, reason) in [
        (
            image,
            "format = 'srgba8'",
            "",
            "image loads and stores do no sRGB conversion",
        ),
        (
            image,
            "format = 'srgb8_alpha8'",
            "",
            "view = { format = \"rgba8\" }",
        ),
        (
            image,
            "format = 'rgb8'",
            "",
            "no three-channel image formats, so use rgba8",
        ),
        (image, "format = 'rgb16f'", "", "so use rgba16f"),
        (image, "format = 'depth24'", "", "no depth image formats"),
        (
            image,
            "format = 'bc7'",
            "",
            "cannot load or store compressed texels",
        ),
        (image, "", "format = 'srgba8'", "do no sRGB conversion"),
        (
            image,
            "",
            "swizzle = 'rrrr'",
            "GL applies no `sampler` or `swizzle`",
        ),
        (
            sampler,
            "swizzle = 'xyzw'",
            "",
            "four of r, g, b, a, 0 and 1",
        ),
        (
            sampler,
            "mag_filter = 'linear_mipmap_linear'",
            "",
            "\"nearest\" or \"linear\"",
        ),
        (
            sampler,
            "",
            "view.format = 'r16'",
            "cannot view rgba8 as r16",
        ),
        (sampler, "", "view.kind = '3d'", "image has no 3d view"),
        (sampler, "", "view.level = 1", "but the image has 1 level"),
        (
            sampler,
            "format = 'bc1', fill = 0",
            "",
            "takes only raw blocks",
        ),
        (
            sampler,
            "format = 'bc1', file = 'main.comp'",
            "",
            "takes 8 bytes of raw blocks",
        ),
        (
            sampler,
            "format = 'depth16', kind = '3d'",
            "",
            "no 3d texture of the format depth16",
        ),
    ] {
        let case = format!(
            "images.t = {{ size = [4, 4], {keys} }}\nbuffers.Out.size = 16\n\
             step = [{{ shader = 'main.comp', groups = 1, bind.t = {{ {binding} }} }}]"
        );
        let run = Project::single(&shader(declarations, body), &case.replace(",  }", " }")).test();
        run.exits(2).says(reason);
        assert!(!run.stdout.contains("did you mean"), "{run:?}");
    }
}
