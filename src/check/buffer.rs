//! Judges an expectation about a buffer: named values, a golden, another buffer, a property, or
//! one of piglit's probes.

use std::path::Path;

use super::judge::{Judge, Unmatched, Verdict, poisoned_like, require_golden};
use super::numbers::Numbers;
use super::scalars::{number, rank};
use super::wanted::Wanted;
use super::{buffer_golden, poison, properties, saving};
use crate::files;
use crate::model::words::{allowance, counted};
use crate::model::{
    Bytes, Expect, Expected, Layout, Property, Result, Scalar, Tolerance, Value, failed, invalid,
};

/// The layout of only the member that `expect` is about.
pub fn compared_part(expect: &Expect, block: &Layout) -> Result<Layout> {
    match (&expect.expected, expect.member.as_deref()) {
        (Expected::Values(_), Some(_)) => Err(invalid!(
            "`values` names its own members, and takes no `member`"
        )),
        // Unlike a range or a sum, this means the same for every member.
        (Expected::Property(Property::Finite), None) => Ok(block.clone()),
        (Expected::Property(_) | Expected::Permutation(_), member) => block.member_or_only(member),
        (_, Some(member)) => block.member(member),
        (_, None) => Ok(block.clone()),
    }
}

/// Visits the offset of each scalar that `expect` compares in a buffer of `len` bytes.
pub fn buffer_scalars(
    expect: &Expect,
    layout: &Layout,
    len: usize,
    visit: &mut impl FnMut(usize),
) -> Result<()> {
    let mut visit_within = |offset: usize, scalar: Scalar| {
        if offset.saturating_add(scalar.bytes()) <= len {
            visit(offset);
        }
    };
    match &expect.expected {
        Expected::Values(values) => {
            let visited = layout.place("", values, &mut |placed| {
                for (offset, _) in placed.components() {
                    visit_within(offset, placed.leaf.ty.scalar);
                }
            });
            visited.map_err(|error| error.about(subject(expect)))?;
        }
        Expected::Golden(_)
        | Expected::Property(_)
        | Expected::Equals(_)
        | Expected::Permutation(_) => {
            let part =
                compared_part(expect, layout).map_err(|error| error.about(subject(expect)))?;
            part.for_each_scalar(0, len, &mut visit_within);
        }
        Expected::Probe { offset, scalar, .. } => visit_within(*offset, *scalar),
        Expected::Colour(_) | Expected::Rgba8(_) => {}
    }
    Ok(())
}

/// Judges `bytes`, which are the whole of the buffer that `expect` names.
pub fn buffer(expect: &Expect, layout: &Layout, bytes: &Bytes, judge: &Judge) -> Verdict {
    let part = &match compared_part(expect, layout) {
        Ok(part) => part,
        Err(error) => return Err(error.about(subject(expect))).into(),
    };
    let selects_texels =
        expect.at.is_some() || expect.rect.is_some() || expect.layer.is_some() || expect.level > 0;
    let mut verdict: Verdict = match &expect.expected {
        _ if selects_texels => {
            Err(invalid!("`at`, `rect`, `level` and `layer` are for images")).into()
        }
        Expected::Golden(path) => golden(expect, path, part, bytes, judge),
        Expected::Property(property) => {
            properties::check(expect, property, &Numbers::of_buffer(layout, part, bytes)).into()
        }
        Expected::Equals(_) | Expected::Permutation(_) => {
            with_other(expect, part, bytes, judge).into()
        }
        Expected::Values(values) => members(expect, values, layout, bytes).into(),
        Expected::Probe {
            offset,
            scalar,
            accepted,
            value,
        } => probe(bytes, *offset, *scalar, *accepted, value).into(),
        Expected::Colour(_) | Expected::Rgba8(_) => {
            Err(invalid!("it is a buffer, which takes `values` or `golden`")).into()
        }
    };
    if judge.suspects_poison {
        verdict = poison::amend_for_buffer(verdict, expect, bytes, || {
            let mut offsets = Vec::new();
            // An expectation that does not fit the layout has failed for that already.
            _ = buffer_scalars(expect, layout, bytes.len(), &mut |offset| {
                offsets.push(offset)
            });
            offsets
        });
    }
    verdict.about(subject(expect))
}

fn subject(expect: &Expect) -> String {
    format!("buffer `{}`", expect.resource)
}

fn members(expect: &Expect, values: &Value, layout: &Layout, bytes: &[u8]) -> Result<()> {
    let wanted = Wanted::members(layout, values, bytes.len())?;
    if wanted.names_nothing() {
        return Err(invalid!("`values` gives nothing to compare"));
    }
    compare(expect, &wanted, bytes, "the expected ones")
}

fn with_other(expect: &Expect, part: &Layout, bytes: &[u8], judge: &Judge) -> Result<()> {
    let other = judge.other()?;
    let wanted = Wanted::all(part, other.in_layout(part, bytes.len())?);
    match expect.expected {
        Expected::Permutation(_) if !part.rows(bytes.len()).is_array => {
            Err(invalid!("`permutation_of` needs an array"))
        }
        Expected::Permutation(_) => permutation(expect, &wanted, bytes, &other.name),
        _ => compare(expect, &wanted, bytes, &format!("`{}`", other.name)),
    }
}

/// Moving a value does not round it, so this is exact unless a tolerance is given.
pub(super) fn permutation(
    expect: &Expect,
    wanted: &Wanted,
    actual: &[u8],
    other: &str,
) -> Result<()> {
    match wanted.compare(actual, expect.tolerance.or(Some(Tolerance::exact())), true)? {
        Some(found) if found.count > expect.max_pixels => Err(failed!(
            "it is not a permutation of `{other}`{}",
            found.details
        )),
        _ => Ok(()),
    }
}

/// `source` is what a failure calls the wanted values.
fn compare(expect: &Expect, wanted: &Wanted, actual: &[u8], source: &str) -> Result<()> {
    match wanted.compare(actual, expect.tolerance, expect.any_order)? {
        Some(found) if found.count > expect.max_pixels => Err(failed!(
            "{} differ from {source}{}{}",
            found.share(),
            allowance(expect.max_pixels),
            found.details
        )),
        _ => Ok(()),
    }
}

fn golden(expect: &Expect, path: &Path, layout: &Layout, bytes: &[u8], judge: &Judge) -> Verdict {
    let (shown, noun) = (path.display().to_string(), expect.file_noun());
    if files::extension(path) != "npy" {
        return Err(invalid!(
            "a buffer's {noun} must be a .npy file, not {shown}"
        ))
        .into();
    }
    let read = require_golden(path, noun)
        .and_then(|()| buffer_golden::read(path, noun, layout, bytes.len()));
    let unmatched = match read {
        Ok(golden) => {
            let masked = expect
                .ignore_unwritten
                .then(|| poisoned_like(bytes, &golden, 4));
            let actual = masked.as_deref().unwrap_or(bytes);
            match compare(expect, &Wanted::all(layout, golden), actual, &shown) {
                Ok(()) => return Ok(()).into(),
                Err(reason) => reason.into(),
            }
        }
        Err(reason) => Unmatched::unusable(path, reason),
    };
    let encode = || buffer_golden::encode(layout, bytes);
    let save_evidence = |folder: &Path, stem: &str| {
        saving::save_buffer(layout, bytes, folder, &format!("{stem}.actual"))
    };
    judge.unmatched(unmatched, encode, save_evidence)
}

/// `accepted` says whether the scalar may be less than `value`, equal to it, and greater.
fn probe(
    bytes: &[u8],
    offset: usize,
    scalar: Scalar,
    accepted: [bool; 3],
    value: &Value,
) -> Result<()> {
    let Some(expected) = scalar.encode(value) else {
        return Err(invalid!("{scalar} cannot hold {value}"));
    };
    let Some(actual) = scalar.read(bytes, offset) else {
        let size = counted(bytes.len(), "byte");
        return Err(failed!("byte {offset} is probed, but it has only {size}"));
    };
    let [less, equal, greater] = accepted;
    let passes = if number(scalar, actual).is_nan() || number(scalar, expected).is_nan() {
        // As in C, only `!=` holds of a NaN.
        less && greater
    } else {
        Expected::probe_accepts(accepted, rank(scalar, actual).cmp(&rank(scalar, expected)))
    };
    if passes {
        return Ok(());
    }
    let relation = match (less, equal, greater) {
        (true, _, true) => "anything but ",
        (true, true, _) => "at most ",
        (true, false, _) => "less than ",
        (_, true, true) => "at least ",
        (_, false, true) => "more than ",
        _ => "",
    };
    let actual = scalar.decode(actual);
    Err(failed!(
        "the {scalar} at byte {offset} is {actual}, expected {relation}{value}"
    ))
}
