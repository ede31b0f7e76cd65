//! The other resource of `equals` and `permutation_of`, put into the form of the result.
//!
//! It then serves as a golden would, and the usual comparisons do the rest.

use super::buffer_golden::Census;
use super::colour;
use super::resemblance;
use super::texels::{Comparison, Pair};
use crate::model::region::{coordinates, show_coordinates};
use crate::model::words::{allowance, counted, dimensions};
use crate::model::{
    Bytes, Contents, Error, Format, Layout, Pixels, Region, Result, Tolerance, failed, invalid,
};

#[derive(Clone, Debug)]
pub struct Counterpart {
    pub name: String,
    /// Only what is compared: the texels are cut out, and the layout is that of the member.
    pub contents: Contents,
    /// Whether it is bytes that no shader has given a layout.
    pub is_raw: bool,
}

impl Counterpart {
    /// Its scalars in order, each where `layout` has one in a buffer of `len` bytes.
    pub(super) fn in_layout(&self, layout: &Layout, len: usize) -> Result<Vec<u8>> {
        let Contents::Buffer {
            layout: own_layout,
            bytes: own,
        } = &self.contents
        else {
            return Err(invalid!("`{}` is an image, not a buffer", self.name));
        };
        if own.len() == len && (self.is_raw || own_layout == layout) {
            return Ok(own.to_vec());
        }
        if self.is_raw {
            return self.unpacked(own, layout, len);
        }
        let mut sources = Vec::new();
        own_layout.for_each_scalar(0, own.len(), &mut |offset, scalar| {
            sources.push((offset, scalar))
        });
        let (count, name) = (Census::of(layout, len).count, &self.name);
        if count != sources.len() {
            let [count, theirs] = [count, sources.len()].map(|count| counted(count, "value"));
            return Err(failed!("it has {count}, but `{name}` has {theirs}"));
        }
        let (mut bytes, mut sources, mut misfit) = (vec![0; len], sources.into_iter(), None);
        layout.for_each_scalar(0, len, &mut |offset, scalar| {
            let Some((from, source)) = sources.next() else {
                return;
            };
            let value = source.decode(source.read(own, from).unwrap_or(0));
            match scalar.encode(&value) {
                Some(bits) => scalar.write(&mut bytes, offset, bits),
                None => drop(misfit.get_or_insert((offset, scalar, value))),
            }
        });
        match misfit {
            None => Ok(bytes),
            Some((offset, scalar, value)) => Err(failed!(
                "`{name}` has {value} for `{}`, which is {scalar}",
                layout.describe(offset)
            )),
        }
    }

    /// Raw bytes that are not the whole block are its compared scalars, with no padding.
    fn unpacked(&self, packed: &Bytes, layout: &Layout, len: usize) -> Result<Vec<u8>> {
        let (mut bytes, mut taken) = (vec![0; len], 0);
        layout.for_each_scalar(0, len, &mut |offset, scalar| {
            scalar.write(&mut bytes, offset, scalar.read(packed, taken).unwrap_or(0));
            taken += scalar.bytes();
        });
        if taken != packed.len() {
            let [taken, given] = [taken, packed.len()].map(|count| counted(count, "byte"));
            return Err(failed!(
                "its values take {taken}, but `{}` has {given}",
                self.name
            ));
        }
        Ok(bytes)
    }

    /// `actual` and this image in one format, which is the narrower of the two.
    pub(super) fn paired_with(&self, actual: &Pixels) -> Result<[Pixels; 2]> {
        let Contents::Image(own) = &self.contents else {
            return Err(invalid!("`{}` is a buffer, not an image", self.name));
        };
        let format = match (own.format.channels(), actual.format.channels()) {
            (theirs, ours) if theirs < ours => {
                return Err(invalid!(
                    "it is {}, but `{}` is {}, which has fewer channels",
                    actual.format,
                    self.name,
                    own.format
                ));
            }
            (theirs, ours) if theirs == ours && own.format.bits()[0] < actual.format.bits()[0] => {
                own.format
            }
            _ => actual.format,
        };
        let about_own = |error: Error| error.about(format_args!("`{}`", self.name));
        Ok([
            converted(actual, format)?,
            converted(own, format).map_err(about_own)?,
        ])
    }

    /// The same for a comparison texel by texel, which needs them to have one size.
    pub(super) fn compared_with(
        &self,
        actual: &Pixels,
        tolerance: Option<Tolerance>,
    ) -> Result<Pair> {
        let [actual, expected] = self.paired_with(actual)?;
        if actual.size != expected.size {
            let [size, own] = [actual.size, expected.size].map(dimensions);
            return Err(failed!("it is {size}, but `{}` is {own}", self.name));
        }
        Ok(Pair {
            comparison: Comparison::new(actual.format, tolerance),
            actual,
            expected,
        })
    }

    /// `start` is where the pair's texels lie in their level.
    pub(super) fn check_equal(&self, pair: &Pair, max_pixels: u64, start: [u32; 3]) -> Result<()> {
        let (actual, own, comparison) = (&pair.actual, &pair.expected, pair.comparison);
        let Some(found) = comparison.beyond(max_pixels, actual, own) else {
            return Ok(());
        };
        let name = format!("`{}`", self.name);
        let resemblance = resemblance::find(actual, own, comparison, &found, max_pixels);
        Err(failed!(
            "{} differ from {name} ({}, tolerance {}){}{}{}",
            found.share(actual),
            actual.format,
            comparison.tolerance,
            allowance(max_pixels),
            found.details(actual, own, start),
            resemblance.map_or(String::new(), |found| found.lines(&name, false))
        ))
    }
}

/// Fails on a colour that the format cannot hold, as clamping it could make two images agree.
fn converted(pixels: &Pixels, format: Format) -> Result<Pixels> {
    if pixels.format != format {
        for at in
            (0..Region::whole(pixels.size).count()).map(|index| coordinates(pixels.size, index))
        {
            let held = colour::check_held(&pixels.load(at)[..format.channels()], format);
            held.map_err(|error| {
                error.about(format_args!("at {}", show_coordinates(pixels.size, at)))
            })?;
        }
    }
    Ok(pixels.convert(format))
}
