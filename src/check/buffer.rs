//! Expectations about buffers.

use std::path::Path;

use super::scalars::{Wanted, number, rank};
use super::{Judge, Verdict, buffer_golden, saving};
use crate::files;
use crate::model::words::counted;
use crate::model::{Expect, Expected, Layout, Result, Scalar, Value, failed, invalid};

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
        Expected::Values(values) => layout
            .place("", values, &mut |placed| {
                placed
                    .components()
                    .for_each(|(offset, _)| visit_within(offset, placed.leaf.ty.scalar));
            })
            .map_err(|error| error.about(subject(expect)))?,
        Expected::Golden(_) => layout.for_each_scalar(0, len, &mut visit_within),
        Expected::Probe { offset, scalar, .. } => visit_within(*offset, *scalar),
        Expected::Colour(_) | Expected::Rgba8(_) => {}
    }
    Ok(())
}

pub fn buffer(expect: &Expect, layout: &Layout, bytes: &[u8], judge: &Judge) -> Verdict {
    let selects_texels =
        expect.at.is_some() || expect.rect.is_some() || expect.layer.is_some() || expect.level > 0;
    let verdict: Verdict = match &expect.expected {
        _ if selects_texels => {
            Err(invalid!("`at`, `rect`, `level` and `layer` are for images")).into()
        }
        Expected::Golden(path) => golden(expect, path, layout, bytes, judge),
        Expected::Values(values) => Wanted::members(layout, values, bytes.len())
            .and_then(|wanted| compare(expect, &wanted, bytes, "the expected ones"))
            .into(),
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
    Verdict {
        result: verdict.result.map_err(|error| error.about(subject(expect))),
        ..verdict
    }
}

fn subject(expect: &Expect) -> String {
    format!("buffer `{}`", expect.resource)
}

fn compare(expect: &Expect, wanted: &Wanted, actual: &[u8], source: &str) -> Result<()> {
    if wanted.named.as_ref().is_some_and(Vec::is_empty) {
        return Err(invalid!("`values` gives nothing to compare"));
    }
    let found = wanted.compare(actual, expect.tolerance, expect.any_order)?;
    let Some(found) = found.filter(|found| found.count > expect.max_pixels) else {
        return Ok(());
    };
    Err(failed!(
        "{} differ from {source}{}{}",
        found.share(),
        super::allowance(expect.max_pixels),
        found.details
    ))
}

fn golden(expect: &Expect, path: &Path, layout: &Layout, bytes: &[u8], judge: &Judge) -> Verdict {
    if files::extension(path) != "npy" {
        return Err(invalid!(
            "a buffer's golden must be a .npy file, not {}",
            path.display()
        ))
        .into();
    }
    let result = super::require_golden(path)
        .and_then(|()| buffer_golden::read(path, layout, bytes.len()))
        .and_then(|golden| {
            compare(
                expect,
                &Wanted::all(layout, golden),
                bytes,
                &path.display().to_string(),
            )
        });
    let Err(reason) = result else {
        return Ok(()).into();
    };
    let save_evidence = |folder: &Path, stem: &str| {
        saving::save_buffer(layout, bytes, folder, &format!("{stem}.actual"))
    };
    judge.unmatched(
        reason,
        || buffer_golden::encode(layout, bytes),
        save_evidence,
    )
}

fn probe(
    bytes: &[u8],
    offset: usize,
    scalar: Scalar,
    accepted: [bool; 3],
    value: &Value,
) -> Result<()> {
    let expected = scalar
        .encode(value)
        .ok_or_else(|| invalid!("{scalar} cannot hold {value}"))?;
    let beyond = || {
        failed!(
            "byte {offset} is probed, but it has only {}",
            counted(bytes.len(), "byte")
        )
    };
    let actual = scalar.read(bytes, offset).ok_or_else(beyond)?;
    let [less, equal, greater] = accepted;
    let passes = match number(scalar, actual).is_nan() || number(scalar, expected).is_nan() {
        true => less && greater,
        false => {
            Expected::probe_accepts(accepted, rank(scalar, actual).cmp(&rank(scalar, expected)))
        }
    };
    let relation = match (less, equal, greater) {
        (true, _, true) => "anything but ",
        (true, true, _) => "at most ",
        (true, false, _) => "less than ",
        (_, true, true) => "at least ",
        (_, false, true) => "more than ",
        _ => "",
    };
    match passes {
        true => Ok(()),
        false => Err(failed!(
            "the {scalar} at byte {offset} is {}, expected {relation}{value}",
            scalar.decode(actual)
        )),
    }
}
