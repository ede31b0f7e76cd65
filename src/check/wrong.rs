//! Finds the first element that fails an expectation, and one beside it that does not.

use super::buffer::compared_part;
use super::buffer_golden;
use super::colour;
use super::counterpart::Counterpart;
use super::numbers::Numbers;
use super::properties;
use super::scalars::accepts;
use super::texels::Pair;
use super::wanted::Wanted;
use crate::model::bounds::POISON;
use crate::model::element::{Element, Position, Wrong};
use crate::model::format::complete;
use crate::model::{
    Bytes, Contents, Expect, Expected, Layout, Pixels, Property, Region, Scalar, Shape,
};

/// `pair` holds `region` as it was compared. `None` if no one texel is at fault.
pub fn first_wrong_texel(
    expect: &Expect,
    (shape, region): (Shape, Region),
    level: &Pixels,
    pair: Option<&Pair>,
) -> Option<Wrong> {
    if let Expected::Property(property) = &expect.expected {
        return first_breach(
            expect,
            property,
            &Numbers::of_image(expect, shape, region, level).ok()?,
        );
    }
    let pair = pair?;
    let (expected, tolerance) = match colour::of(expect, level.format).ok()? {
        Some((colour, tolerance)) => (Some(complete(&colour)), tolerance),
        None => (None, expect.tolerance),
    };
    let comparison = pair.comparison;
    // Coordinates are within the region here.
    let in_level = |at: [u32; 3]| [0, 1, 2].map(|axis| at[axis] + region.start[axis]);
    let wrong_channels = |at: [u32; 3]| -> Vec<usize> {
        let [actual, wanted] = [&pair.actual, &pair.expected]
            .map(|pixels| comparison.format.unpack(pixels.run(at, 1)));
        let is_wrong = |&c: &usize| {
            actual[c] != wanted[c] && comparison.channel_excess(c, actual[c], wanted[c]).is_some()
        };
        (0..comparison.channels.min(level.format.channels()))
            .filter(is_wrong)
            .collect()
    };
    let first = comparison.run(&pair.actual, &pair.expected)?.first;
    let channels = wrong_channels(first);

    let moved = |(axis, by): (usize, i32)| {
        let mut at = first;
        at[axis] = at[axis]
            .checked_add_signed(by)
            .filter(|moved| *moved < region.size[axis])?;
        Some(at)
    };
    let beside = [(0, -1), (0, 1), (1, -1), (1, 1), (2, -1), (2, 1)]
        .into_iter()
        .filter_map(moved);
    let element = |at| Element {
        resource: expect.resource.clone(),
        position: Position::Texel {
            shape,
            level: expect.level,
            at: in_level(at),
            channels: channels.clone(),
        },
    };
    let pick = |colour: [f64; 4]| channels.iter().map(|&channel| colour[channel]).collect();
    Some(Wrong {
        element: element(first),
        actual: pick(level.load(in_level(first))),
        expected: pick(expected.unwrap_or_else(|| pair.expected.load(first))),
        tolerance,
        right_neighbour: beside
            .into_iter()
            .find(|at| wrong_channels(*at).is_empty())
            .map(element),
        requirement: None,
        steps: 0,
    })
}

/// `None` if no one scalar is at fault, as where any order will do.
pub fn first_wrong_scalar(
    expect: &Expect,
    layout: &Layout,
    bytes: &Bytes,
    other: Option<&Counterpart>,
) -> Option<Wrong> {
    let part = &compared_part(expect, layout).ok()?;
    let wanted = match &expect.expected {
        Expected::Property(property) => {
            return first_breach(expect, property, &Numbers::of_buffer(layout, part, bytes));
        }
        _ if expect.any_order => return None,
        Expected::Values(values) => Wanted::members(layout, values, bytes.len()).ok()?,
        Expected::Golden(path) => {
            Wanted::all(part, buffer_golden::read(path, "", part, bytes.len()).ok()?)
        }
        Expected::Equals(_) => Wanted::all(part, other?.in_layout(part, bytes.len()).ok()?),
        _ => return None,
    };
    let is_right = |offset: usize, scalar: Scalar| {
        let [actual, expected] =
            [bytes, wanted.bytes()].map(|of| scalar.read(of, offset).unwrap_or(0));
        let is_blank = expect.ignore_unwritten && expected.to_le_bytes()[..4] == [POISON; 4];
        is_blank || accepts(expect.tolerance, scalar, actual, expected)
    };
    let mut first = None;
    wanted.for_each(&mut |offset, scalar| {
        if first.is_none_or(|first| offset < first) && !is_right(offset, scalar) {
            first = Some(offset);
        }
    });
    let vector = layout.vector_at(first?)?;
    // The compared scalars of that vector, and of the same one in the elements on either side.
    let shifts = [0, -1, 1].map(|side| side * vector.stride as isize);
    let mut compared = shifts.map(|_| Vec::new());
    wanted.for_each(&mut |offset, scalar| {
        for (shift, compared) in shifts.iter().zip(&mut compared) {
            if vector.offsets.contains(&offset.wrapping_add_signed(-shift)) {
                compared.push((offset, scalar));
            }
        }
    });
    let [mut wrong, before, after] = compared;
    wrong.retain(|&(offset, scalar)| !is_right(offset, scalar));
    let element = |scalars| Element::of_scalars(&expect.resource, layout, scalars);
    let right_neighbour = [(shifts[1], before), (shifts[2], after)]
        .into_iter()
        .find_map(|(shift, beside)| {
            let shifted = wrong
                .iter()
                .map(|&(offset, scalar)| (offset.wrapping_add_signed(shift), scalar));
            let shifted: Vec<_> = shifted.collect();
            let is_all_right = beside
                .iter()
                .all(|&(offset, scalar)| is_right(offset, scalar));
            (is_all_right && shifted.iter().all(|one| beside.contains(one)))
                .then(|| element(shifted))
        });
    let element = element(wrong);
    let values = |bytes: Bytes| {
        element.values(&Contents::Buffer {
            layout: layout.clone(),
            bytes,
        })
    };
    Some(Wrong {
        actual: values(bytes.clone()),
        expected: values(wanted.bytes().to_vec().into()),
        element,
        tolerance: expect.tolerance,
        right_neighbour,
        requirement: None,
        steps: 0,
    })
}

/// The first value that a property does not hold of, if it is about single values.
fn first_breach(expect: &Expect, property: &Property, numbers: &Numbers) -> Option<Wrong> {
    let breaches = properties::breaches(property, expect.tolerance, numbers).ok()??;
    let (first, requirement) = breaches.first?;
    Some(Wrong {
        element: numbers.element(&expect.resource, first),
        actual: vec![first.number()],
        expected: Vec::new(),
        requirement: Some(requirement),
        tolerance: None,
        right_neighbour: None,
        steps: 0,
    })
}
