//! Compares an image with a golden file, and makes the file that would replace it.
//!
//! The two are brought to one format first. That is the image's own, unless a PNG is too coarse
//! for it: then both become floats, and the tolerance grows by the PNG's rounding.

use std::path::{Path, PathBuf};

use super::ahead::LEAST_TEXELS;
use super::judge::{Judge, Unmatched, Verdict, poisoned_like, require_golden};
use super::resemblance::{self, Resemblance};
use super::saving;
use super::texels::{Comparison, Pair};
use crate::files::npy::Array;
use crate::files::png_digest::PngDigest;
use crate::files::{self, npy_image, picture};
use crate::model::format::complete;
use crate::model::pixels::show_stored;
use crate::model::region::show_coordinates;
use crate::model::words::{allowance, dimensions};
use crate::model::{
    Class, Error, Expect, Format, ImageKind, Pixels, Region, Result, Tolerance, failed, invalid,
};

#[derive(Clone, Copy, PartialEq)]
enum FileType {
    Png,
    Exr,
    Npy,
}

/// The compared texels of an image, and the file that they are held to.
pub struct ImageGolden<'a> {
    path: &'a Path,
    file_type: FileType,
    /// "golden" or "reference".
    noun: &'static str,
    actual: Pixels,
    kind: ImageKind,
    judge: &'a Judge,
}

impl<'a> ImageGolden<'a> {
    pub fn new(
        path: &'a Path,
        noun: &'static str,
        actual: Pixels,
        kind: ImageKind,
        judge: &'a Judge,
    ) -> Result<Self> {
        let file_type = match &*files::extension(path) {
            "png" => FileType::Png,
            "exr" => FileType::Exr,
            "npy" => FileType::Npy,
            _ => {
                let path = path.display();
                return Err(invalid!(
                    "the {noun} {path} must be a .png, .exr or .npy file"
                ));
            }
        };
        Ok(Self {
            path,
            noun,
            file_type,
            actual,
            kind,
            judge,
        })
    }

    /// `start` is where the compared texels lie in their level.
    pub fn judge(&self, expect: &Expect, start: [u32; 3]) -> Verdict {
        let (unmatched, pair) = match self.pair_with_file(expect.tolerance) {
            Ok(mut pair) => {
                if expect.ignore_unwritten {
                    let (actual, golden) = (&pair.actual.bytes, &pair.expected.bytes);
                    let texel = pair.actual.format.texel_bytes();
                    pair.actual.bytes = poisoned_like(actual, golden, texel).into();
                }
                (self.compare(&pair, expect.max_pixels, start), Some(pair))
            }
            Err(unmatched) => (Some(unmatched), None),
        };
        let save_evidence =
            |folder: &Path, stem: &str| self.save_evidence(pair.as_ref(), folder, stem);
        let verdict = match unmatched {
            None => Ok(()).into(),
            Some(unmatched) => self
                .judge
                .unmatched(unmatched, || self.encode(), save_evidence),
        };
        Verdict { pair, ..verdict }
    }

    fn compare(&self, pair: &Pair, max_pixels: u64, start: [u32; 3]) -> Option<Unmatched> {
        let (actual, expected, comparison) = (&pair.actual, &pair.expected, pair.comparison);
        let found = comparison.beyond(max_pixels, actual, expected)?;
        let tolerance = comparison.tolerance;
        let rule = if self.file_type == FileType::Png && actual.format.class() == Class::Float {
            format!("tolerance {:.4} at the PNG's precision", tolerance.abs)
        } else {
            format!("tolerance {tolerance}")
        };
        let reason = failed!(
            "{} differ from {} ({}, {rule}){}{}",
            found.share(actual),
            self.path.display(),
            self.actual.format,
            allowance(max_pixels),
            found.details(actual, expected, start)
        );
        // When blessing, nobody would read the explanation.
        if self.judge.bless {
            return Some(reason.into());
        }
        match resemblance::find(actual, expected, comparison, &found, max_pixels) {
            Some(resemblance) => Some(self.explained(reason, &resemblance)),
            None => Some(reason.into()),
        }
    }

    /// A picture that resembles its golden has a fault with a name, and should not replace it.
    fn explained(&self, reason: Error, resemblance: &Resemblance) -> Unmatched {
        let has_origin = self.file_type != FileType::Npy;
        let lines = resemblance.lines(&format!("the {}", self.noun), has_origin);
        Unmatched {
            reason: failed!("{reason}{lines}"),
            suggests_blessing: false,
        }
    }

    fn save_evidence(
        &self,
        pair: Option<&Pair>,
        folder: &Path,
        stem: &str,
    ) -> Result<Vec<PathBuf>> {
        let save = |pixels: &Pixels, role: &str| {
            saving::save_image(pixels, self.judge.origin, folder, &format!("{stem}.{role}"))
        };
        let mut saved = save(&self.actual, "actual")?;
        if let Some(pair) = pair {
            let tolerance = Some(pair.comparison.tolerance);
            let marked = saving::difference(&pair.actual, &pair.expected, tolerance);
            saved.extend(save(&marked, "difference")?);
        }
        Ok(saved)
    }

    fn pair_with_file(&self, tolerance: Option<Tolerance>) -> Result<Pair, Unmatched> {
        let ahead = self.judge.ahead.as_ref();
        if ahead.is_some_and(|ahead| ahead.holds(self.path, &self.actual)) {
            return Ok(Pair {
                actual: self.actual.clone(),
                expected: self.actual.clone(),
                comparison: Comparison::new(self.actual.format, tolerance),
            });
        }
        let golden = self
            .read()
            .map_err(|reason| Unmatched::unusable(self.path, reason))?;
        let [width, height, depth] = self.actual.size;
        let wanted_size = match self.file_type {
            FileType::Npy => self.actual.size,
            FileType::Png | FileType::Exr => [width, height * depth, 1],
        };
        if golden.size != wanted_size {
            return Err(self.wrong_size(&golden, wanted_size, tolerance));
        }
        let unstacked = Pixels {
            size: self.actual.size,
            ..golden
        };
        Ok(self.pair(&unstacked, tolerance)?)
    }

    /// An array's texels are in the image's format, and a picture's in its own.
    fn read(&self) -> Result<Pixels> {
        require_golden(self.path, self.noun)?;
        if self.file_type == FileType::Npy {
            let texels = self.texels_of(Array::read(self.path)?);
            return texels.map_err(|error| error.about(self.path.display()));
        }
        let ahead = self.judge.ahead.as_ref();
        let read_ahead = ahead.and_then(|ahead| ahead.get(self.path));
        read_ahead.unwrap_or_else(|| picture::read(self.path, self.judge.origin))
    }

    fn texels_of(&self, array: Array) -> Result<Pixels> {
        let Pixels { format, size, .. } = self.actual;
        if npy_image::is_stored_form(&array, format, size) {
            let bytes = array.bytes.into();
            return Ok(Pixels {
                format,
                size,
                bytes,
            });
        }
        let axes = if size[2] > 1 {
            3
        } else {
            self.kind.axes().min(2)
        };
        array.to_pixels(format, axes)
    }

    fn wrong_size(
        &self,
        golden: &Pixels,
        wanted: [u32; 3],
        tolerance: Option<Tolerance>,
    ) -> Unmatched {
        let stacked = if wanted == self.actual.size {
            ""
        } else {
            " with its slices stacked"
        };
        let reason = failed!(
            "the {} {} is {}, but the image is {}{stacked}",
            self.noun,
            self.path.display(),
            dimensions(golden.size),
            dimensions(wanted)
        );
        let matches = |turned: &Pixels| {
            let pair = self.pair(turned, tolerance);
            pair.is_ok_and(|pair| pair.comparison.run(&pair.actual, &pair.expected).is_none())
        };
        match resemblance::find_turned(self.actual.size, golden, matches) {
            Some(resemblance) => self.explained(reason, &resemblance),
            None => reason.into(),
        }
    }

    /// `golden` has the image's size.
    fn pair(&self, golden: &Pixels, tolerance: Option<Tolerance>) -> Result<Pair> {
        let format = self.actual.format;
        let expected = match self.file_type {
            FileType::Npy => golden.clone(),
            _ if is_coarser(golden.format, format) => {
                return Ok(self.pair_as_floats(golden, tolerance));
            }
            _ => picture::fit(golden, format).map_err(|error| error.about(self.path.display()))?,
        };
        Ok(Pair {
            actual: self.actual.clone(),
            expected,
            comparison: Comparison::new(format, tolerance),
        })
    }

    /// The PNG has rounded the values by up to half of its step. The image is left as it is, so
    /// that a value beyond 0..1 matches nothing.
    fn pair_as_floats(&self, png: &Pixels, tolerance: Option<Tolerance>) -> Pair {
        let format = self.actual.format;
        let png_step = 1.0 / png.format.channel(0).scale();
        // For floats, `steps` is a distance already.
        let stated_step = if format.class() == Class::Float {
            1.0
        } else {
            png_step
        };
        let (abs, rel) = match tolerance {
            Some(given) => (given.abs.max(given.steps * stated_step), given.rel),
            None => (png_step, 0.0),
        };
        let tolerance = Tolerance::exact().abs(abs + 0.501 * png_step).rel(rel);
        let shared_channels = |at| complete(&png.load(at)[..format.channels()]);
        Pair {
            actual: self.actual.convert(Format::Rgba32f),
            expected: Pixels::from_fn(Format::Rgba32f, png.size, shared_channels),
            comparison: Comparison::new(Format::Rgba32f, Some(tolerance)),
        }
    }

    fn encode(&self) -> Result<Vec<u8>> {
        match self.file_type {
            FileType::Npy => Array::from_pixels(&self.actual).encode(),
            FileType::Exr => picture::encode_exr(&self.actual, self.judge.origin),
            FileType::Png => {
                self.check_png_holds()?;
                let mut file = picture::encode_golden_png(&self.actual, self.judge.origin)?;
                let is_large = Region::whole(self.actual.size).count() as u64 >= LEAST_TEXELS;
                if is_large && picture::png_is_exact(self.actual.format) {
                    PngDigest::append(&mut file, &self.actual, self.judge.origin);
                }
                Ok(file)
            }
        }
    }

    /// A golden that its own image would not match must not be written.
    fn check_png_holds(&self) -> Result<()> {
        let pair = self.pair(&picture::for_png(&self.actual), Some(Tolerance::exact()))?;
        let Some(lost) = pair.comparison.run(&pair.actual, &pair.expected) else {
            return Ok(());
        };
        let Pixels { format, size, .. } = self.actual;
        let better = if format.is_integer() {
            ".npy"
        } else {
            ".npy or .exr"
        };
        Err(failed!(
            "{} was not written: a PNG cannot hold {} of this {format} image, such as {} at {}; \
             use a {better} golden",
            self.path.display(),
            lost.share(&self.actual),
            show_stored(format, self.actual.run(lost.first, 1)),
            show_coordinates(size, lost.first),
        ))
    }
}

/// Whether a picture of one format has rounded the values of an image of another.
fn is_coarser(picture: Format, image: Format) -> bool {
    match image.class() {
        _ if picture.class() == Class::Float => false,
        Class::Uint | Class::Sint => false,
        Class::Unorm => picture.bits()[0] < image.bits()[0],
        Class::Snorm | Class::Float => true,
    }
}
