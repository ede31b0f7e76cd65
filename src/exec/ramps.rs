//! Makes the numbers of a ramp or a grid.
//!
//! Each component has a [`Line`]. A ramp moves along all of them at once, and a grid along each by
//! its own coordinate.

use super::contents::{self, texel};
use crate::model::format::complete;
use crate::model::image::padded;
use crate::model::region::coordinates;
use crate::model::words::{counted, thousands};
use crate::model::{
    Buffer, Bytes, Class, Course, Format, Layout, Pixels, Ramp, Result, Value, invalid,
};

/// The values of one component.
#[derive(Clone, Copy)]
struct Line {
    first: f64,
    last: f64,
    step: f64,
    count: usize,
}

impl Line {
    /// `default_last` serves where the ramp gives neither an end nor a step.
    fn of(ramp: &Ramp, component: usize, count: usize, default_last: Option<f64>) -> Self {
        // A list leaves the components beyond it where they start.
        let number = |given: &Value| match given {
            Value::List(items) => items.get(component).and_then(Value::number),
            lone => lone.number(),
        };
        let first = ramp.from.as_ref().and_then(number).unwrap_or(0.0);
        let steps = count.saturating_sub(1) as f64;
        let by_step = |step: f64| Self {
            first,
            last: first + step * steps,
            step,
            count,
        };
        let by_end = |last: f64| Self {
            first,
            last,
            step: (last - first) / steps,
            count,
        };
        match (&ramp.to, &ramp.step, default_last) {
            _ if count < 2 => by_step(0.0),
            (Some(to), _, _) => by_end(number(to).unwrap_or(first)),
            (_, Some(step), _) => by_step(number(step).unwrap_or(0.0)),
            (_, _, Some(last)) => by_end(last),
            _ => by_step(1.0),
        }
    }

    /// Both ends are exact.
    fn at(self, index: usize) -> f64 {
        if index + 1 == self.count {
            self.last
        } else {
            self.first + self.step * index as f64
        }
    }
}

/// The length of the longest list among its values, or `None` if all are lone numbers.
fn listed_components(ramp: &Ramp, most: usize) -> Result<Option<usize>> {
    let mut longest = None;
    for value in [&ramp.from, &ramp.to, &ramp.step].into_iter().flatten() {
        let numbers = match value {
            Value::List(items) => {
                longest = longest.max(Some(items.len()));
                &items[..]
            }
            lone => std::slice::from_ref(lone),
        };
        let is_finite = |number: &Value| number.number().is_some_and(f64::is_finite);
        if !(1..=most).contains(&numbers.len()) || !numbers.iter().all(is_finite) {
            let most = counted(most, "number");
            return Err(invalid!(
                "a ramp or a grid of it takes a finite number, or a list of up to {most}, \
                 not {value}"
            ));
        }
    }
    Ok(longest)
}

pub fn pixels(ramp: &Ramp, format: Format, size: [u32; 3]) -> Result<Pixels> {
    let listed = listed_components(ramp, 4)?;
    let axis_of = |channel: usize| match ramp.course {
        Course::Along(axis) => axis,
        Course::Grid(_) => channel.min(2),
    };
    if ramp.member.is_some() || axis_of(0) > 2 {
        return Err(invalid!("an image has the axes x, y and z, and no members"));
    }
    let is_grid = ramp.points().is_some();
    let default_last = matches!(format.class(), Class::Unorm | Class::Snorm).then_some(1.0);
    // As in any colour, alpha is 1 unless it is given.
    let channels = if is_grid {
        listed.unwrap_or(3).max(3)
    } else {
        listed.unwrap_or(4)
    };
    let line = |channel: usize| {
        let count = if is_grid && channel == 3 {
            1
        } else {
            size[axis_of(channel)] as usize
        };
        Line::of(ramp, channel, count, default_last)
    };
    let lines: Vec<Line> = (0..channels).map(line).collect();
    let colour = |at: [u32; 3]| {
        let mut colour = complete(&[]);
        for (channel, line) in lines.iter().enumerate() {
            let value = line.at((at[axis_of(channel)] as usize).min(line.count - 1));
            colour[channel] = if format.is_integer() {
                value.round()
            } else {
                value
            };
        }
        colour
    };
    // What lies between two colours that the format holds is held too.
    for corner in [[0; 3], size.map(|side| side - 1)] {
        texel(format, &colour(corner).into())?;
    }
    Ok(Pixels::from_fn(format, size, colour))
}

/// A buffer's length, and its bytes unless it is uninitialised.
pub fn block(spec: &Buffer, layout: &Layout) -> Result<(usize, Option<Bytes>)> {
    if spec.ramps.is_empty() {
        return contents::block(spec, layout);
    }
    let len = spec.len.or(spec.ramps.iter().find_map(Ramp::points));
    let (len, bytes) = contents::block(
        &Buffer {
            len,
            ..spec.clone()
        },
        layout,
    )?;
    let mut bytes = bytes.map_or_else(|| vec![0; len], |bytes| bytes.to_vec());
    for ramp in &spec.ramps {
        write(ramp, layout, &mut bytes)?;
    }
    Ok((len, Some(bytes.into())))
}

/// Overwrites the member that the ramp names, in the bytes of a block.
fn write(ramp: &Ramp, block: &Layout, bytes: &mut [u8]) -> Result<()> {
    let rows = block
        .member_or_only(ramp.member.as_deref())?
        .rows(bytes.len());
    let columns = rows.columns.len();
    if rows.count == 0 {
        return Err(invalid!(
            "there is no element for the ramp to fill; give it a `len`"
        ));
    }
    let is_by_element = listed_components(ramp, columns.max(1))?.is_some();
    let sides = match &ramp.course {
        Course::Along(0) => None,
        Course::Along(_) => return Err(invalid!("`along` is for images")),
        Course::Grid(sides) => Some(checked_sides(sides, rows.count, columns)?),
    };
    let count = |column: usize| match sides {
        Some(sides) => sides.get(column).map_or(1, |&side| side as usize),
        None if is_by_element => rows.count,
        None => rows.count * columns,
    };
    let lines: Vec<Line> = (0..columns)
        .map(|at| Line::of(ramp, at, count(at), None))
        .collect();
    for row in 0..rows.count {
        for (column, (offset, scalar)) in rows.row(row).enumerate() {
            let index = match sides {
                Some(sides) => coordinates(sides, row)
                    .get(column)
                    .map_or(0, |&at| at as usize),
                None if is_by_element => row,
                None => row * columns + column,
            };
            let number = lines[column].at(index);
            let number = if scalar.is_float() {
                number
            } else {
                number.round()
            };
            let bits = scalar.encode(&number.into()).ok_or_else(|| {
                invalid!(
                    "`{}` is {scalar}, which cannot hold {number}",
                    block.describe(offset)
                )
            })?;
            scalar.write(bytes, offset, bits);
        }
    }
    Ok(())
}

fn checked_sides(sides: &[u32], elements: usize, components: usize) -> Result<[u32; 3]> {
    let points = sides
        .iter()
        .map(|&side| u128::from(side))
        .fold(1, u128::saturating_mul);
    if !(1..=3).contains(&sides.len()) {
        Err(invalid!("a grid has one to three sides"))
    } else if points != elements as u128 {
        Err(invalid!(
            "the grid has {} points, but the member has {}",
            thousands(points),
            counted(elements, "element")
        ))
    } else if components < sides.len() {
        Err(invalid!(
            "the grid has {} sides, but each element has only {}",
            sides.len(),
            counted(components, "component")
        ))
    } else {
        Ok(padded(sides))
    }
}
