//! Goldens: how they are compared, how they fail, and how they are blessed.

use std::fs;

use image::{Rgba, RgbaImage};

use crate::support::Project;
use crate::support::reference::npy;
use crate::support::single::shader;

fn painter(format: &str, colour: &str) -> String {
    let prefix = if format.ends_with("ui") { "u" } else { "" };
    let declaration = format!("layout({format}) writeonly uniform {prefix}image2D target;");
    shader(
        &declaration,
        &format!("imageStore(target, p.xy, {prefix}vec4({colour}));"),
    )
}

fn case(golden: &str, more: &str) -> String {
    let start = "[images.target]\nsize = [5, 3]\n[[step]]\nshader = 'main.comp'";
    format!("{start}\n[[expect]]\nimage = 'target'\ngolden = 'golden/{golden}'\n{more}")
}

fn ramp_project(more: &str) -> Project {
    let project = Project::single(
        &painter("rgba8", "vec2(p.xy * 40) / 255.0, 0, 1"),
        &case("ramp.png", more),
    );
    fs::create_dir(project.path("golden")).unwrap();
    project
}

/// The file's first row is the image's last.
fn ramp() -> RgbaImage {
    RgbaImage::from_fn(5, 3, |x, row| {
        Rgba([40 * x as u8, 40 * (2 - row as u8), 0, 255])
    })
}

fn with_golden(more: &str, change: impl FnOnce(&mut RgbaImage)) -> Project {
    let (project, mut golden) = (ramp_project(more), ramp());
    change(&mut golden);
    golden.save(project.path("golden/ramp.png")).unwrap();
    project
}

#[test]
fn a_missing_golden_fails_and_only_bless_writes_it() {
    let project = ramp_project("");
    project
        .test()
        .exits(1)
        .says("the golden golden/ramp.png does not exist")
        .says("--bless");
    assert!(!project.path("golden/ramp.png").exists());
    project.bless().exits(0);
    assert_eq!(
        image::open(project.path("golden/ramp.png"))
            .unwrap()
            .into_rgba8(),
        ramp()
    );
    project.test().exits(0);
}

#[test]
fn a_failure_is_a_few_lines_with_two_pictures_and_the_next_command() {
    let project = with_golden("", |golden| {
        golden[(1, 2)][0] += 2;
        golden[(3, 1)][3] -= 9;
        golden[(4, 0)][2] += 1;
    });
    let (run, report) = project.json(&["test", "main.case.toml"]);
    run.exits(1);
    let lines: Vec<&str> = report["cases"][0]["message"]
        .as_str()
        .unwrap()
        .lines()
        .collect();
    let expected = [
        "main.case.toml:5: image `target`: 2 of 15 texels differ from golden/ramp.png (rgba8, \
         tolerance 1)",
        "  = they lie within x = 1..=3, y = 0..=1",
        "  = first at (1, 0): (40, 0, 0, 255), expected (42, 0, 0, 255)",
        "  = worst at (3, 1): (120, 40, 0, 255), expected (120, 40, 0, 246), off by 9 steps",
    ];
    assert_eq!(lines[..4], expected);
    let open = |line: &str| {
        image::open(project.path(line.strip_prefix("  = wrote ").unwrap()))
            .unwrap()
            .into_rgba8()
    };
    assert_eq!(open(lines[4]), ramp());
    let difference = open(lines[5]);
    let marked = difference
        .enumerate_pixels()
        .filter(|(.., texel)| texel.0 == [255, 0, 255, 255]);
    assert_eq!(
        marked.map(|(x, row, _)| (x, row)).collect::<Vec<_>>(),
        [(3, 1), (1, 2)]
    );
    assert!(
        lines.len() == 8
            && lines[6].contains("--bless")
            && lines[7].ends_with("glassay why main.case.toml"),
        "{lines:?}"
    );
    assert_eq!(fs::read_dir(project.path("golden")).unwrap().count(), 1);
}

#[test]
fn tolerance_and_max_pixels_are_exact_bounds() {
    let off =
        |steps: u8| move |golden: &mut RgbaImage| (0..2).for_each(|x| golden[(x, 0)][2] = steps);
    for (keys, steps, code) in [
        ("", 1, 0),
        ("tolerance = 0", 1, 1),
        ("tolerance = 3", 3, 0),
        ("max_pixels = 2", 9, 0),
        ("max_pixels = 1", 9, 1),
    ] {
        with_golden(keys, off(steps)).test().exits(code);
    }
}

#[test]
fn bless_leaves_a_matching_golden_alone() {
    let project = with_golden("", |golden| golden[(0, 0)][2] = 1);
    let before = fs::read(project.path("golden/ramp.png")).unwrap();
    project.bless().exits(0);
    assert_eq!(fs::read(project.path("golden/ramp.png")).unwrap(), before);
}

#[test]
fn a_case_with_an_error_finding_is_not_blessed() {
    let project = Project::single(&painter("rgba8", "p.xy, 0, 1"), &case("raw.png", ""));
    project.bless().exits(1).says("clamped-store");
    assert!(!project.path("golden/raw.png").exists());
}

#[test]
fn an_unusable_golden_fails_with_its_cause() {
    let project = with_golden("", |golden| *golden = RgbaImage::new(3, 5));
    project
        .test()
        .exits(1)
        .says("the golden golden/ramp.png is 3x5, but the image is 5x3");
    let cut_short = fs::read(project.path("golden/ramp.png")).unwrap()[..40].to_vec();
    project
        .write("golden/ramp.png", cut_short)
        .test()
        .exits(1)
        .says("cannot read golden/ramp.png");
    project
        .write(
            "golden/ramp.png",
            "version https://git-lfs.github.com/spec/v1\n",
        )
        .test()
        .exits(1)
        .says("git lfs pull");
    project
        .write("main.case.toml", case("ramp.jpg", ""))
        .test()
        .exits(2)
        .says("must be a .png, .exr or .npy file");
}

#[test]
fn origin_turns_the_file_and_not_the_coordinates() {
    let project = with_golden("", image::imageops::flip_vertical_in_place);
    project.test().exits(1);
    let corner = "[[expect]]\nimage = 'target'\nat = [0, 2]\nrgba8 = [0, 80, 0, 255]";
    project
        .write(
            "main.case.toml",
            format!("origin = 'top-left'\n{}", case("ramp.png", corner)),
        )
        .test()
        .exits(0);
}

#[test]
fn each_file_type_holds_what_it_is_blessed_with() {
    for (format, golden, colour, other) in [
        (
            "rgba32f",
            "a.exr",
            "p.x - 2.5, 1e6, 0, 2",
            "p.x - 2.5, 1e6, 0, 2.001",
        ),
        ("rg16f", "a.npy", "-p.x, 300, 0, 0", "-p.x, 301, 0, 0"),
        ("r32ui", "a.npy", "4000000000u + p.x", "4000000001u + p.x"),
        (
            "rgb10_a2",
            "a.png",
            "p.x / 7.0, 0.3, 0, 1",
            "p.x / 7.0, 0.303, 0, 1",
        ),
        ("rgba16", "a.png", "p.x / 7.0", "p.x / 7.0 + 0.0001"),
        ("r8ui", "a.png", "p.x", "p.x + 1"),
        ("r32f", "a.png", "p.x / 7.0", "p.x / 7.0 + 0.01"),
    ] {
        let project = Project::single(&painter(format, colour), &case(golden, ""));
        project.bless().exits(0);
        project.test().exits(0);
        project
            .write("main.comp", painter(format, other))
            .test()
            .exits(1)
            .says("15 of 15 texels differ");
    }
}

#[test]
fn a_png_neither_takes_nor_matches_what_it_would_clamp() {
    let project = Project::single(&painter("rgba32f", "1"), &case("white.png", ""));
    project.bless().exits(0);
    project
        .write("main.comp", painter("rgba32f", "2"))
        .test()
        .exits(1)
        .says("(2.0, 2.0, 2.0, 2.0), expected (1.0,");
    project
        .bless()
        .exits(1)
        .says("a PNG cannot hold")
        .says(".npy or .exr");
    project
        .write("main.comp", painter("r32ui", "256"))
        .bless()
        .exits(1)
        .says("use a .npy golden");
}

#[test]
fn a_buffer_golden_is_its_scalars_or_its_bytes() {
    let shader = shader(
        "layout(std430) writeonly buffer Out { vec3 points[]; };",
        "points[p.x] = p.x * 3 + vec3(0, 1, 2);",
    );
    let case = "[buffers.Out]\nlen = 2\n[[step]]\nshader = 'main.comp'\n[[expect]]\n\
        buffer = 'Out'\ngolden = 'a.npy'";
    let project = Project::single(&shader, case);
    project.bless().exits(0);
    let blessed = fs::read(project.path("a.npy")).unwrap();
    let blessed = npyz::NpyFile::new(&blessed[..]).unwrap();
    assert_eq!(blessed.shape(), [2, 3]);
    assert_eq!(
        blessed.into_vec::<f32>().unwrap(),
        [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]
    );
    let padded = [0f32, 1.0, 2.0, 99.0, 3.0, 4.0, 5.0, 99.0];
    project
        .write("a.npy", npy("<f4", "(2, 4)", false, &padded))
        .test()
        .exits(0);
    project
        .write("a.npy", npy("|u1", "(32,)", false, &padded))
        .test()
        .exits(0);
    project.write("a.npy", npy("<i8", "(6,)", false, &[0i64, 1, 2, 3, 9, 5]));
    project
        .test()
        .exits(1)
        .says("`points[1].y` is 4.0, expected 9.0");
    project.write("a.npy", npy("<f4", "(5,)", false, &padded[..5]));
    project
        .test()
        .exits(1)
        .says("has 5 values, but the buffer has 6 values in 32 bytes");
}

#[test]
fn an_input_is_never_blessed() {
    let project = with_golden("[images.source]\nfile = 'golden/ramp.png'", |golden| {
        golden[(0, 0)].0[2] = 9
    });
    let before = fs::read(project.path("golden/ramp.png")).unwrap();
    project.bless().exits(1).says("the golden is also an input");
    assert_eq!(fs::read(project.path("golden/ramp.png")).unwrap(), before);
}

fn two_images(first: (u8, &str), second: (u8, &str)) -> String {
    let one = |name, (fill, golden)| {
        format!(
            "[images.{name}]\nsize = [2, 2]\nfill = {fill}\n[[expect]]\nimage = '{name}'\n\
             golden = '{golden}'\n"
        )
    };
    format!(
        "step = [{{ read = 'a' }}]\n{}{}",
        one("a", first),
        one("b", second)
    )
}

#[test]
fn results_may_share_a_golden_only_if_they_agree() {
    let project = Project::single("", &two_images((0, "out.png"), (1, "out.png")));
    project
        .bless()
        .exits(1)
        .says("two results that differ have the golden");
    assert!(!project.path("out.png").exists());

    project.write("main.case.toml", two_images((0, "out.png"), (0, "out.png")));
    project
        .write(
            "other.case.toml",
            two_images((0, "out.png"), (1, "other.png")),
        )
        .bless()
        .exits(0);
    project.write(
        "other.case.toml",
        two_images((1, "out.png"), (1, "other.png")),
    );
    project
        .bless()
        .exits(1)
        .says("the case `main` has the same golden");
    project.run(&["test", "main.case.toml"]).exits(0);
}

#[test]
fn goldens_of_one_name_keep_their_own_pictures() {
    let project = Project::single("", &two_images((0, "a/out.png"), (1, "b/out.png")));
    project.test().exits(1);
    let red = |name| {
        image::open(project.path(format!("glassay-out/main/{name}.actual.png")))
            .unwrap()
            .to_rgba8()[(0, 0)][0]
    };
    assert_eq!([red("out"), red("out~2")], [0, 255]);
}

#[test]
fn an_lfs_pointer_and_a_fraction_of_a_step_get_their_own_advice() {
    let run = ramp_project("")
        .write(
            "golden/ramp.png",
            "version https://git-lfs.github.com/spec/v1\n",
        )
        .test();
    assert!(!run.exits(1).says("git lfs pull").stdout.contains("--bless"));
    with_golden("tolerance = 0.01", |golden| golden[(0, 0)].0[2] = 1)
        .test()
        .exits(1)
        .says("{ abs = 0.01 }");
}

#[test]
fn a_large_golden_is_still_a_plain_png_and_still_misses_nothing() {
    let case = |steps: &str, top: &str| {
        format!(
            "{top}\nimages.t = {{ size = [512, 512], format = 'rgba8', grid = true }}
            step = [{steps}]\nexpect = [{{ image = 't', golden = 't.png' }}]"
        )
    };
    let project = Project::single("", &case("", ""));
    project.bless().exits(0);
    project.test().exits(0);
    let blessed = fs::read(project.path("t.png")).unwrap();
    assert!(blessed.windows(4).any(|name| name == b"glAS"));

    let dot = RgbaImage::from_pixel(1, 1, Rgba([9, 9, 9, 9]));
    dot.save(project.path("dot.png")).unwrap();
    let one_texel = "{ upload = 't', at = [7, 9], file = 'dot.png' }";
    for (steps, top) in [(one_texel, ""), ("", "origin = 'top-left'")] {
        project.write("main.case.toml", case(steps, top));
        project.test().exits(1).says("differ from");
    }

    let mut edited = image::load_from_memory(&blessed).unwrap().into_rgba8();
    edited.put_pixel(3, 3, Rgba([9, 9, 9, 9]));
    edited.save(project.path("t.png")).unwrap();
    project.write("main.case.toml", case("", ""));
    project.test().exits(1).says("1 of 262,144 texels");
}
