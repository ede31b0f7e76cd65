//! An image that failed, beside what was expected.
//!
//! A PNG cannot hold every format, so each picture also carries its exact values, for the magnifier
//! in report.js. The `data-` attributes tell that script how to read them.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use maud::{Markup, html};

use crate::check::{self, Comparison};
use crate::files::picture;
use crate::model::words::{dimensions, joined};
use crate::model::{Class, Mismatch, Origin, Pixels, Region, Result, failed};

/// The most texels of one image that the page holds.
const MOST_TEXELS: usize = 1920 * 1200;
/// The side of the part that is shown of a larger one.
const WINDOW: u32 = 1024;

pub fn render(mismatch: &Mismatch) -> Result<Markup> {
    let Mismatch {
        image,
        actual,
        tolerance,
        origin,
        ..
    } = mismatch;
    let (size, format) = (actual.size, actual.format);
    let expected = mismatch
        .expected
        .as_ref()
        .filter(|expected| expected.size == size)
        .map(|expected| expected.convert(format));
    let differences = expected
        .as_ref()
        .and_then(|expected| Comparison::new(format, *tolerance).run(actual, expected));
    let first = differences.map_or([0; 3], |found| found.first);

    let region = shown_region(size, first);
    let actual = actual.crop(region);
    let expected = expected.map(|expected| expected.crop(region));
    let mut figures = Vec::new();
    if let Some(expected) = &expected {
        figures.push(figure(
            "expected",
            mismatch,
            expected,
            Some(values(expected)?),
        )?);
    }
    figures.push(figure("actual", mismatch, &actual, Some(values(&actual)?))?);
    if let Some(expected) = &expected {
        let difference = check::difference(&actual, expected, *tolerance);
        figures.push(figure("difference", mismatch, &difference, None)?);
    }

    // The compared texels may be only part of the image, and the page gives the image's own
    // coordinates.
    let in_image = |at: [u32; 3]| std::array::from_fn(|i| at[i] + mismatch.start[i]);
    let shown = Region {
        start: in_image(region.start),
        ..region
    };
    Ok(html! {
        section.pictures
            data-size=(joined(shown.size, " "))
            data-start=(joined(shown.start, " "))
            data-first=(joined(in_image(first), " "))
            data-flipped[*origin == Origin::BottomLeft]
            data-channels=(format.channels())
            data-type=(word_type(format.class()))
        {
            h3 {
                code { (image) } " " (dimensions(size)) " " (format)
                @if shown.size != size { ", showing " (shown) }
            }
            div.figures { @for figure in figures { (figure) } }
            @if expected.is_some() {
                p.quiet {
                    "In the difference, magenta is beyond the tolerance and blue is within it."
                }
            }
        }
    })
}

fn figure(
    name: &str,
    mismatch: &Mismatch,
    pixels: &Pixels,
    values: Option<String>,
) -> Result<Markup> {
    let png = BASE64_STANDARD.encode(picture::encode_png(pixels, mismatch.origin)?);
    Ok(html! {
        figure class=(name) data-values=[values] {
            figcaption { (name) }
            img alt={ (name) " " (mismatch.image) } src={ "data:image/png;base64," (png) };
        }
    })
}

/// All of the image, or else a window around `centre`.
fn shown_region(size: [u32; 3], centre: [u32; 3]) -> Region {
    if Region::whole(size).count() <= MOST_TEXELS {
        return Region::whole(size);
    }
    let window = [size[0].min(WINDOW), size[1].min(WINDOW), 1];
    Region {
        start: std::array::from_fn(|i| {
            centre[i]
                .saturating_sub(window[i] / 2)
                .min(size[i] - window[i])
        }),
        size: window,
    }
}

/// How the script is to read the words of [`values`].
fn word_type(class: Class) -> &'static str {
    match class {
        Class::Float => "float",
        Class::Sint | Class::Snorm => "int",
        Class::Uint | Class::Unorm => "uint",
    }
}

/// Each channel's stored value as a 32-bit word, deflated. The first bytes of all texels come
/// first, then the second and so on, which deflates far better.
fn values(pixels: &Pixels) -> Result<String> {
    let (format, count) = (pixels.format, Region::whole(pixels.size).count());
    let mut planes = vec![0; count * format.channels() * 4];
    for (index, texel) in pixels.bytes.chunks(format.texel_bytes()).enumerate() {
        let raw = format.unpack(texel);
        for (c, &raw) in raw[..format.channels()].iter().enumerate() {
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
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    let deflated = encoder.write_all(&planes).and_then(|()| encoder.finish());
    deflated
        .map(|bytes| BASE64_STANDARD.encode(bytes))
        .map_err(|error| failed!("cannot compress an image: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_image_is_shown_around_its_first_difference() {
        assert_eq!(
            shown_region([1920, 1080, 1], [5, 5, 0]),
            Region::whole([1920, 1080, 1])
        );
        assert_eq!(
            shown_region([4096, 4096, 3], [4000, 600, 2]),
            Region {
                start: [3072, 88, 2],
                size: [1024, 1024, 1]
            }
        );
    }
}
