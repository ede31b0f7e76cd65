//! An image that failed, beside what was expected.
//!
//! A PNG cannot hold every format, so each picture also carries its exact values, from which
//! pictures.js draws it again. The `data-layout` attribute tells that script how to read them.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use maud::{Markup, html};
use serde_json::json;

use super::outline;
use crate::check;
use crate::files::picture;
use crate::model::mismatch::{Against, Grade};
use crate::model::region::{coordinates, linear};
use crate::model::words::{counted, dimensions};
use crate::model::{Class, Format, Mismatch, Origin, Pixels, Region, Result, failed};

pub fn render(mismatch: &Mismatch) -> Result<Markup> {
    let Mismatch { actual, shown, .. } = mismatch;
    let channels = actual.format.channels();
    let captions = match mismatch.against {
        Against::Baseline(_) => ["baseline", "now"],
        _ => ["expected", "actual"],
    };
    let outlines = outlines(mismatch);
    let figure = |role: &str, caption: &str, texels: &Pixels, values: Option<String>| {
        let png = picture::encode_png(&overview(mismatch, texels), mismatch.origin)?;
        let source = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
        let name = format!("{caption} {}", mismatch.image);
        Result::Ok(html! {
            figure class=(role) data-values=[values] {
                figcaption { (caption) }
                (frame(mismatch, &name, &html! { img alt=(name) src=(source); (outlines) }))
                div.loupe.scripted { canvas {} output {} }
            }
        })
    };
    let has_difference = mismatch.compared.count() > 1
        && !matches!(mismatch.against, Against::Nothing | Against::Property);
    Ok(html! {
        section.pictures data-layout=(layout(mismatch)) data-grades=(deflated(&mismatch.grades)?) {
            h3 {
                code { (mismatch.image) }
                @if mismatch.level > 0 { ", level " (mismatch.level) }
                @if shown.start == [0; 3] { ", " (dimensions(shown.size)) } @else { ", " (shown) }
                ", " (actual.format)
            }
            (remarks(mismatch))
            (controls(mismatch))
            div.figures {
                @if let Some(expected) = mismatch.expected() {
                    @let values = Some(values(expected, channels)?);
                    (figure("expected", captions[0], &expected.convert(actual.format), values)?)
                }
                (figure("actual", captions[1], actual, Some(values(actual, channels)?))?)
                @if has_difference {
                    (figure("difference", "difference", &difference(mismatch), None)?)
                }
                @if mismatch.expected().is_some() { (wipe(mismatch, captions)) }
            }
            (legend(mismatch, has_difference))
        }
    })
}

fn remarks(mismatch: &Mismatch) -> Markup {
    let Mismatch {
        wrong,
        kept,
        compared,
        ..
    } = mismatch;
    html! {
        p {
            @if let Against::Colour(colour) = &mismatch.against {
                "At " (compared) " it should hold " code { (colour) } ". "
            }
            @if *wrong > 0 {
                (counted(*wrong, "texel")) @if *wrong == 1 { " is" } @else { " are" }
                " " (grade_words(mismatch)[Grade::Beyond as usize]) ". "
            }
            @if kept.step > 1 {
                "The pictures are " (kept.step) " times smaller than the image. "
                "The magnifier has exact values around the marked texels."
            }
        }
    }
}

/// What a texel of each [`Grade`] is.
fn grade_words(mismatch: &Mismatch) -> [&'static str; 4] {
    match mismatch.against {
        Against::Property => [
            "as expected",
            "as expected",
            "not as expected",
            "not checked",
        ],
        _ => [
            "the same",
            "within the tolerance",
            "beyond the tolerance",
            "not compared",
        ],
    }
}

fn controls(mismatch: &Mismatch) -> Markup {
    html! {
        p.row.controls.scripted {
            @if mismatch.wrong > 0 {
                button.previous type="button" { "Previous" }
                button.next type="button" { "Next wrong texel" }
            }
            label { input.pin type="checkbox"; "Pin the magnifier" }
            label { input.marks type="checkbox" checked; "Marks" }
            @if mismatch.actual.format.channels() == 4 {
                label { input.opaque type="checkbox"; "Ignore alpha" }
            }
            label {
                "Exposure "
                input.exposure type="range" min="-16" max="16" step="any" value="0";
            }
            button.fit type="button" { "Fit the range" }
            output.range.quiet {}
        }
        output.position.scripted {}
    }
}

fn legend(mismatch: &Mismatch, has_difference: bool) -> Markup {
    html! {
        p.quiet {
            @if mismatch.wrong > 0 { "A red line goes around the wrong texels. " }
            @if mismatch.actual.format.class() == Class::Float {
                "NaN is marked in magenta, and infinity in cyan. "
            }
            @if has_difference {
                "In the difference, magenta is beyond the tolerance and blue is within it. "
            }
            span.scripted {
                "Point at a texel, and click or tap to pin it. "
                "The arrow keys move, N and P go to the next and the previous, and Escape unpins."
            }
        }
    }
}

/// What holds a picture, in the image's proportions, and takes the pointer and the keys.
fn frame(mismatch: &Mismatch, name: &str, contents: &Markup) -> Markup {
    let [width, rows] = mismatch.kept.overview;
    html! {
        div.frame tabindex="0" role="group" aria-label=(name)
            style={ "--width: " (width) "; --rows: " (rows) } { (contents) }
    }
}

fn wipe(mismatch: &Mismatch, [left, right]: [&str; 2]) -> Markup {
    let name = format!("{left} | {right}");
    html! {
        figure.wipe.scripted {
            figcaption { (name) }
            (frame(mismatch, &name, &html! {}))
            input type="range" aria-label={ "Where " (left) " gives way to " (right) };
        }
    }
}

/// The first of the kept texels, as the picture that they are.
fn overview(mismatch: &Mismatch, kept: &Pixels) -> Pixels {
    let [width, rows] = mismatch.kept.overview;
    let texels = kept.crop(Region::whole([width * rows, 1, 1]));
    Pixels {
        size: [width, rows, 1],
        ..texels
    }
}

fn difference(mismatch: &Mismatch) -> Pixels {
    let shown = picture::for_png(&mismatch.actual);
    Pixels::from_fn(Format::Rgba8, shown.size, |at| {
        let is_it = |grade: &Grade| *grade as u8 == mismatch.grades[at[0] as usize];
        let grade = [Grade::Within, Grade::Beyond].into_iter().find(is_it);
        check::difference_colour(grade.unwrap_or(Grade::Same), shown.load(at))
    })
}

/// Lines around the texels that are wrong, NaN or infinite.
fn outlines(mismatch: &Mismatch) -> Markup {
    let (actual, [width, rows]) = (&mismatch.actual, mismatch.kept.overview);
    let on_screen = |index: u32| {
        let [x, y, _] = coordinates([width, rows, 1], index as usize);
        match mismatch.origin {
            Origin::BottomLeft => [x, rows - 1 - y],
            Origin::TopLeft => [x, y],
        }
    };
    let around = |is_marked: &dyn Fn(u32) -> bool| {
        let marked = (0..width * rows).filter(|&index| is_marked(index));
        outline::around([width, rows], marked.map(on_screen))
    };
    let is_float = actual.format.class() == Class::Float;
    let holds = |test: fn(f64) -> bool| {
        around(&|index| is_float && actual.load([index, 0, 0]).into_iter().any(test))
    };
    let paths = [
        (
            "wrong",
            around(&|index| mismatch.grades[index as usize] == Grade::Beyond as u8),
        ),
        ("infinite", holds(f64::is_infinite)),
        ("nan", holds(f64::is_nan)),
    ];
    let drawn = || paths.iter().filter(|(_, path)| !path.is_empty());
    html! {
        svg viewBox={ "0 0 " (width) " " (rows) } preserveAspectRatio="none" aria-hidden="true" {
            @for (_, path) in drawn() { path.halo d=(path) {} }
            @for (class, path) in drawn() { path class=(class) d=(path) {} }
        }
    }
}

/// The `Layout` of pictures.js.
fn layout(mismatch: &Mismatch) -> serde_json::Value {
    let Mismatch {
        kept, shown, first, ..
    } = mismatch;
    let format = mismatch.actual.format;
    // Whole numbers are as bright as in a PNG.
    let png = picture::for_png(&mismatch.actual.crop(Region::texel([0; 3])));
    let white = |c| match format.is_integer() {
        true => png.format.channel(0).scale(),
        false => format.channel(c).scale(),
    };
    json!({
        "start": shown.start,
        "size": shown.size,
        "first": linear(shown.size, std::array::from_fn(|axis| first[axis] - shown.start[axis])),
        "wrong": mismatch.wrong,
        "words": grade_words(mismatch),
        "flipped": mismatch.origin == Origin::BottomLeft,
        "step": kept.step,
        "overview": kept.overview,
        "tile": kept.tile,
        "tiles": kept.tiles,
        "white": Vec::from_iter((0..format.channels()).map(white)),
        "type": match format.class() {
            Class::Float => "float",
            Class::Sint | Class::Snorm => "int",
            Class::Uint | Class::Unorm => "uint",
        },
    })
}

/// The stored value of so many channels, each as a 32-bit word. The first bytes of all texels come
/// first, then the second and so on, which deflates far better.
fn values(pixels: &Pixels, channels: usize) -> Result<String> {
    let (format, count) = (pixels.format, pixels.size[0] as usize);
    let mut planes = vec![0; count * channels * 4];
    for (index, texel) in pixels.bytes.chunks(format.texel_bytes()).enumerate() {
        let raw = format.unpack(texel);
        for (c, &raw) in raw[..channels].iter().enumerate() {
            let channel = format.channel(c);
            let word = match channel.class {
                Class::Float => (channel.load(raw) as f32).to_bits(),
                _ => channel.rank(raw) as u32,
            };
            for (byte, value) in word.to_le_bytes().into_iter().enumerate() {
                let plane = c * 4 + byte;
                planes[plane * count + index] = value;
            }
        }
    }
    deflated(&planes)
}

fn deflated(bytes: &[u8]) -> Result<String> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    let deflated = encoder.write_all(bytes).and_then(|()| encoder.finish());
    deflated
        .map(|bytes| BASE64_STANDARD.encode(bytes))
        .map_err(|error| failed!("cannot compress an image: {error}"))
}
