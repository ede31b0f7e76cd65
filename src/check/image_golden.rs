//! Compares an image with a golden file, and makes the file that would replace it.

use std::path::Path;

use super::texels::Comparison;
use super::{Judge, Verdict, saving};
use crate::files::npy::{Array, Element};
use crate::files::{self, picture};
use crate::model::format::complete;
use crate::model::pixels::show_stored;
use crate::model::region::show_coordinates;
use crate::model::words::dimensions;
use crate::model::{
    Class, Error, Expect, Format, ImageKind, Pixels, Result, Tolerance, failed, invalid,
};

#[derive(Clone, Copy, PartialEq)]
enum FileType {
    Png,
    Exr,
    Npy,
}

pub struct ImageGolden<'a> {
    path: &'a Path,
    file_type: FileType,
    actual: Pixels,
    kind: ImageKind,
    judge: &'a Judge,
}

/// An image and its golden in one format.
struct Pair {
    actual: Pixels,
    expected: Pixels,
    comparison: Comparison,
}

impl<'a> ImageGolden<'a> {
    pub fn new(path: &'a Path, actual: Pixels, kind: ImageKind, judge: &'a Judge) -> Result<Self> {
        let file_type = match &*files::extension(path) {
            "png" => FileType::Png,
            "exr" => FileType::Exr,
            "npy" => FileType::Npy,
            _ => {
                return Err(invalid!(
                    "the golden {} must be a .png, .exr or .npy file",
                    path.display()
                ));
            }
        };
        Ok(Self {
            path,
            file_type,
            actual,
            kind,
            judge,
        })
    }

    /// `start` is where the compared texels lie in their level.
    pub fn judge(&self, expect: &Expect, start: [u32; 3]) -> Verdict {
        let pair = self.read(expect.tolerance);
        let result = pair
            .as_ref()
            .map_err(Clone::clone)
            .and_then(|pair| self.compare(pair, expect.max_pixels, start));
        let pair = pair.ok();
        let save_evidence = |folder: &Path, stem: &str| {
            let mut saved = saving::save_image(
                &self.actual,
                self.judge.origin,
                folder,
                &format!("{stem}.actual"),
            )?;
            if let Some(Pair {
                actual,
                expected,
                comparison,
            }) = &pair
            {
                let marked = saving::difference(actual, expected, Some(comparison.tolerance));
                saved.extend(saving::save_image(
                    &marked,
                    self.judge.origin,
                    folder,
                    &format!("{stem}.difference"),
                )?);
            }
            Ok(saved)
        };
        let verdict = match result {
            Ok(()) => Ok(()).into(),
            Err(reason) => self
                .judge
                .unmatched(reason, || self.encode(), save_evidence),
        };
        Verdict {
            golden: pair.map(|pair| pair.expected.convert(self.actual.format)),
            ..verdict
        }
    }

    fn compare(&self, pair: &Pair, max_pixels: u64, start: [u32; 3]) -> Result<()> {
        let Pair {
            actual,
            expected,
            comparison,
        } = pair;
        let Some(found) = comparison
            .run(actual, expected)
            .filter(|found| found.count > max_pixels)
        else {
            return Ok(());
        };
        let rule = match self.file_type == FileType::Png && actual.format.class() == Class::Float {
            true => format!(
                "tolerance {:.4} at the PNG's precision",
                comparison.tolerance.abs
            ),
            false => format!("tolerance {}", comparison.tolerance),
        };
        Err(failed!(
            "{} differ from {} ({}, {rule}){}{}",
            found.share(actual),
            self.path.display(),
            self.actual.format,
            super::allowance(max_pixels),
            found.details(actual, expected, start)
        ))
    }

    fn read(&self, tolerance: Option<Tolerance>) -> Result<Pair> {
        super::require_golden(self.path)?;
        let about = |error: Error| error.about(self.path.display());
        if self.file_type == FileType::Npy {
            let expected = self.texels_of(Array::read(self.path)?).map_err(about)?;
            self.check_size(expected.size, self.actual.size)?;
            return Ok(self.pair(expected, tolerance));
        }
        let ahead = self
            .judge
            .ahead
            .as_ref()
            .and_then(|ahead| ahead.get(self.path));
        let picture = ahead.unwrap_or_else(|| picture::read(self.path, self.judge.origin))?;
        let [width, height, depth] = self.actual.size;
        self.check_size(picture.size, [width, height * depth, 1])?;
        self.pair_with_picture(
            &Pixels {
                size: self.actual.size,
                ..picture
            },
            tolerance,
        )
        .map_err(about)
    }

    fn check_size(&self, found: [u32; 3], wanted: [u32; 3]) -> Result<()> {
        if found == wanted {
            return Ok(());
        }
        let stacked = if wanted == self.actual.size {
            ""
        } else {
            " with its slices stacked"
        };
        let (path, found, wanted) = (self.path.display(), dimensions(found), dimensions(wanted));
        Err(failed!(
            "the golden {path} is {found}, but the image is {wanted}{stacked}"
        ))
    }

    fn texels_of(&self, array: Array) -> Result<Pixels> {
        let Pixels { format, size, .. } = self.actual;
        let class = match format.class() {
            Class::Unorm => Class::Uint,
            Class::Snorm => Class::Sint,
            class => class,
        };
        let shape = [
            size[2] as usize,
            size[1] as usize,
            size[0] as usize,
            format.channels(),
        ];
        let is_as_stored =
            !format.is_packed() && array.element == Element(class, format.bits()[0] as usize / 8);
        if is_as_stored && array.shape == shape[usize::from(size[2] == 1)..] {
            return Ok(Pixels {
                format,
                size,
                bytes: array.bytes.into(),
            });
        }
        array.to_pixels(
            format,
            if size[2] > 1 {
                3
            } else {
                self.kind.axes().min(2)
            },
        )
    }

    fn pair(&self, expected: Pixels, tolerance: Option<Tolerance>) -> Pair {
        Pair {
            actual: self.actual.clone(),
            expected,
            comparison: Comparison::new(self.actual.format, tolerance),
        }
    }

    fn pair_with_picture(&self, picture: &Pixels, tolerance: Option<Tolerance>) -> Result<Pair> {
        let format = self.actual.format;
        let is_coarser = match format.class() {
            _ if picture.format.class() == Class::Float => false,
            Class::Uint | Class::Sint => false,
            Class::Unorm => picture.format.bits()[0] < format.bits()[0],
            Class::Snorm | Class::Float => true,
        };
        if !is_coarser {
            return Ok(self.pair(picture::fit(picture, format)?, tolerance));
        }
        // The PNG has rounded the values by up to half of its step. The image is left as it is,
        // so that a value beyond 0..1 matches nothing.
        let step = 1.0 / picture.format.channel(0).scale();
        let unit = if format.class() == Class::Float {
            1.0
        } else {
            step
        };
        let allowed = tolerance.map_or(step, |given| given.abs.max(given.steps * unit));
        let tolerance = Tolerance::exact()
            .abs(allowed + 0.501 * step)
            .rel(tolerance.map_or(0.0, |given| given.rel));
        let shared = |at| complete(&picture.load(at)[..format.channels()]);
        Ok(Pair {
            actual: self.actual.convert(Format::Rgba32f),
            expected: Pixels::from_fn(Format::Rgba32f, picture.size, shared),
            comparison: Comparison::new(Format::Rgba32f, Some(tolerance)),
        })
    }

    fn encode(&self) -> Result<Vec<u8>> {
        match self.file_type {
            FileType::Npy => Array::from_pixels(&self.actual).encode(),
            FileType::Exr => picture::encode_exr(&self.actual, self.judge.origin),
            FileType::Png => self
                .check_png_holds()
                .and_then(|()| picture::encode_png(&self.actual, self.judge.origin)),
        }
    }

    fn check_png_holds(&self) -> Result<()> {
        let pair =
            self.pair_with_picture(&picture::for_png(&self.actual), Some(Tolerance::exact()))?;
        let Some(lost) = pair.comparison.run(&pair.actual, &pair.expected) else {
            return Ok(());
        };
        let Pixels { format, size, .. } = self.actual;
        Err(failed!(
            "{} was not written: a PNG cannot hold {} of this {format} image, such as {} at {}; use {}",
            self.path.display(),
            lost.share(&self.actual),
            show_stored(format, self.actual.run(lost.first, 1)),
            show_coordinates(size, lost.first),
            if format.is_integer() {
                "a .npy golden"
            } else {
                "a .npy or .exr golden"
            }
        ))
    }
}
