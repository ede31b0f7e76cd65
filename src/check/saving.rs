//! Files and pictures for people to look at.

use std::path::{Path, PathBuf};

use super::buffer_golden;
use super::texels::Comparison;
use crate::files::npy::Array;
use crate::files::{self, picture};
use crate::model::mismatch::Grade;

#[cfg(feature = "cli")]
use crate::model::{Contents, Output};
use crate::model::{Format, Layout, Origin, Pixels, Result, Tolerance};

/// Magenta for a texel that differs, blue for one that does so within the tolerance, and for any
/// other a dim grey of the colour that a picture shows of it.
pub fn difference_colour(grade: Grade, [red, green, blue, _]: [f64; 4]) -> [f64; 4] {
    let grey = (red + green + blue) / 10.0;
    match grade {
        Grade::Beyond => [1.0, 0.0, 1.0, 1.0],
        Grade::Within => [0.1, 0.3, 0.7, 1.0],
        Grade::Same | Grade::Uncompared => [grey, grey, grey, 1.0],
    }
}

/// A picture of each texel's [`difference_colour`].
pub fn difference(actual: &Pixels, expected: &Pixels, tolerance: Option<Tolerance>) -> Pixels {
    let expected = expected.convert(actual.format);
    let comparison = Comparison::new(actual.format, tolerance);
    let shown = picture::for_png(actual);
    let grade = |at: [u32; 3]| {
        if (0..3).any(|i| at[i] >= expected.size[i]) {
            return Grade::Beyond;
        }
        match (actual.run(at, 1), expected.run(at, 1)) {
            (actual, expected) if actual == expected => Grade::Same,
            (actual, expected) if comparison.excess(actual, expected).is_some() => Grade::Beyond,
            _ => Grade::Within,
        }
    };
    Pixels::from_fn(Format::Rgba8, actual.size, |at| {
        difference_colour(grade(at), shown.load(at))
    })
}

/// Writes `NAME.png` for an image, and `NAME.npy` for a buffer or for what a PNG cannot hold.
#[cfg(feature = "cli")]
pub fn save(output: &Output, folder: &Path) -> Result<Vec<PathBuf>> {
    let stem = match output.level {
        0 => files::safe_name(&output.name),
        level => format!("{}@{level}", files::safe_name(&output.name)),
    };
    match &output.contents {
        Contents::Image(pixels) => save_image(pixels, output.origin, folder, &stem),
        Contents::Buffer { layout, bytes } => save_buffer(layout, bytes, folder, &stem),
    }
}

pub fn save_image(
    pixels: &Pixels,
    origin: Origin,
    folder: &Path,
    stem: &str,
) -> Result<Vec<PathBuf>> {
    let png = picture::encode_png(pixels, origin)?;
    let mut saved = vec![write(folder, stem, "png", &png)?];
    if !picture::png_is_exact(pixels.format) || pixels.size[2] > 1 {
        let npy = Array::from_pixels(pixels).encode()?;
        saved.push(write(folder, stem, "npy", &npy)?);
    }
    Ok(saved)
}

pub fn save_buffer(
    layout: &Layout,
    bytes: &[u8],
    folder: &Path,
    stem: &str,
) -> Result<Vec<PathBuf>> {
    let npy = buffer_golden::encode(layout, bytes)?;
    Ok(vec![write(folder, stem, "npy", &npy)?])
}

fn write(folder: &Path, stem: &str, ending: &str, bytes: &[u8]) -> Result<PathBuf> {
    let path = folder.join(format!("{stem}.{ending}"));
    files::write(&path, bytes).map(|()| path)
}
