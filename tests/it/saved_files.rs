//! Files as people and their tools save them give the result of the clean file, or name the cause.

use std::path::Path;

use crate::support::Project;
use crate::support::reference::npy;
use crate::support::single::shader;

const SHADER: &str = "#version 430
#include \"two.glsl\"
#define TWICE(x) \\
    (TWO * (x))
layout(local_size_x = 1) in;
uniform float gain;
buffer Out { float result; };
void main() {
    result = TWICE(gain);
}
";
const CASE: &str = "[buffers.Out]
[[step]]
shader = 'main.comp'
threads = [1]
uniforms = { gain = 3 }
[[expect]]
buffer = 'Out'
values = { result = 6 }
";
const INCLUDE: &str = "const float TWO = 2.0;\n";

#[test]
fn text_in_any_usual_form_reads_the_same() {
    type Form = fn(&str, &str) -> String;
    let forms: [(&str, Form); 6] = [
        ("crlf", |text, _| text.replace('\n', "\r\n")),
        ("byte-order mark", |text, _| format!("\u{feff}{text}")),
        ("tabs", |text, _| text.replace(' ', "\t")),
        ("no last newline", |text, _| text.trim_end().to_owned()),
        ("着色器 é", |text, comment| {
            format!("{comment} 模糊 flou gaussien à l'écran\n\n{text}{comment} 完")
        }),
        ("all at once", |text, comment| {
            format!("\u{feff}{comment} ü\n{}", text.trim_end()).replace('\n', "\r\n")
        }),
    ];
    let project = Project::new();
    for ((folder, form), ending) in forms
        .into_iter()
        .zip(["comp", "glsl", "cs"].into_iter().cycle())
    {
        project.write(format!("{folder}/main.{ending}"), form(SHADER, "//"));
        project.write(format!("{folder}/two.glsl"), form(INCLUDE, "//"));
        project.write(
            format!("{folder}/main.case.toml"),
            form(&CASE.replace("comp", ending), "#"),
        );
    }
    let (run, report) = project.json(&["test", "."]);
    run.exits(0);
    assert_eq!(
        report["cases"]
            .as_array()
            .unwrap()
            .iter()
            .map(|case| &case["status"])
            .collect::<Vec<_>>(),
        ["pass"; 6]
    );
}

#[test]
fn lines_are_counted_the_same_with_crlf_and_a_byte_order_mark() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let project = Project::single(&saved(&SHADER.replace("result =", "reslt =")), &saved(CASE));
    project
        .write("two.glsl", INCLUDE)
        .test()
        .exits(1)
        .says("main.comp:9");
    project
        .write("main.case.toml", saved(&CASE.replace("threads", "treads")))
        .test()
        .exits(2)
        .says("main.case.toml:4:");
}

#[test]
fn another_encoding_and_vulkans_glsl_are_named() {
    let project = Project::single(
        &SHADER.replace(
            "uniform float gain;",
            "layout(push_constant) uniform P { float gain; };",
        ),
        CASE,
    );
    project.write("two.glsl", INCLUDE).test().says("Vulkan");
    project
        .write("main.comp", SHADER)
        .write("two.glsl", b"\n// \xE9cran\n");
    project
        .test()
        .exits(2)
        .says("two.glsl:2: this is not UTF-8 text");
    let wide: Vec<u8> = format!("\u{feff}{CASE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    project
        .write("main.case.toml", wide)
        .test()
        .exits(2)
        .says("main.case.toml:1: this is not UTF-8 text");
}

fn copying() -> Project {
    let project = Project::new();
    let body = "imageStore(target, p.xy, imageLoad(source, p.xy));";
    project.write(
        "main.comp",
        shader("layout(rgba8) uniform image2D source, target;", body),
    );
    project
}

/// Copies the file `input`, and compares the copy with the file `golden`.
fn add_copy(project: &Project, name: &str, input: &str, golden: &str, tolerance: u8) {
    let case = format!(
        "images = {{ source.file = '{input}', target.size = [3, 2] }}
         step = [{{ shader = 'main.comp' }}]
         expect = [{{ image = 'target', golden = '{golden}', tolerance = {tolerance} }}]"
    );
    project.write(format!("{name}.case.toml"), case);
}

/// The greys of the fixtures, bottom row first.
const GREYS: [u8; 6] = [153, 204, 255, 0, 51, 102];

fn greys_npy() -> Vec<u8> {
    npy(
        "|u1",
        "(2, 3, 4)",
        false,
        &GREYS.map(|grey| [grey, grey, grey, 255]),
    )
}

#[test]
fn every_kind_of_png_serves_as_input_and_as_golden() {
    let project = copying();
    project.write("greys.npy", greys_npy());
    for kind in [
        "grey",
        "grey-alpha",
        "grey16",
        "palette",
        "rgb",
        "rgba16",
        "interlaced",
    ] {
        let file = format!("{kind}.png");
        let fixture = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/fixtures/pictures")
            .join(&file);
        project.write(&file, std::fs::read(fixture).unwrap());
        add_copy(&project, &format!("{kind}-input"), &file, "greys.npy", 0);
        add_copy(&project, &format!("{kind}-golden"), "greys.npy", &file, 0);
    }
    project.test().exits(0);
}

#[test]
fn jpeg_and_exr_serve_as_input() {
    let project = copying();
    project.write("greys.npy", greys_npy());
    let greys =
        image::GrayImage::from_fn(3, 2, |x, row| [GREYS[(x + 3 * (1 - row)) as usize]].into());
    let file = std::fs::File::create(project.path("greys.jpg")).unwrap();
    greys
        .write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(
            file, 100,
        ))
        .unwrap();
    image::DynamicImage::from(greys)
        .into_rgb32f()
        .save(project.path("greys.exr"))
        .unwrap();
    add_copy(&project, "jpeg", "greys.jpg", "greys.npy", 3);
    add_copy(&project, "exr", "greys.exr", "greys.npy", 0);
    project.test().exits(0);
}

#[test]
fn arrays_in_fortran_order_big_endian_or_of_doubles_read_the_same() {
    let project = copying();
    project.write("greys.npy", greys_npy());
    let element = |y: usize, x: usize, c: usize| if c == 3 { 255 } else { GREYS[3 * y + x] };
    let fortran: Vec<u8> = (0..24).map(|i| element(i % 2, i / 2 % 3, i / 6)).collect();
    let fractions = || (0..24).map(|i| f64::from(element(i / 12, i / 4 % 3, i % 4)) / 255.0);
    let big: Vec<[u8; 4]> = fractions()
        .map(|fraction| (fraction as f32).to_be_bytes())
        .collect();
    for (name, file) in [
        ("fortran", npy("|u1", "(2, 3, 4)", true, &fortran)),
        (
            "doubles",
            npy("<f8", "(2, 3, 4)", false, &fractions().collect::<Vec<_>>()),
        ),
        ("big", npy(">f4", "(2, 3, 4)", false, &big)),
    ] {
        project.write(format!("{name}.npy"), file);
        add_copy(
            &project,
            &format!("{name}-input"),
            &format!("{name}.npy"),
            "greys.npy",
            0,
        );
        add_copy(
            &project,
            &format!("{name}-golden"),
            "greys.npy",
            &format!("{name}.npy"),
            0,
        );
    }
    project.test().exits(0);
}

#[test]
fn an_ending_in_capitals_is_still_a_case() {
    let project = Project::single(SHADER, CASE);
    project
        .write("two.glsl", INCLUDE)
        .write("Loud.Case.TOML", CASE)
        .test()
        .exits(0)
        .says("pass    Loud (");
}
