//! Judges what holds of a result whatever its exact values: a range, finiteness, order and a sum.

use std::cmp::Ordering;

use super::numbers::{Cell, Numbers};
use super::scalars::{accepts, rank};
use crate::model::words::{allowance, counted, thousands, tuple};
use crate::model::{Class, Expect, Property, Result, Scalar, Tolerance, Value, failed, invalid};

/// The values that a property does not hold of.
#[derive(Default)]
pub struct Breaches {
    /// Texels of an image, or values of a buffer.
    count: u64,
    /// With what it should have been.
    pub first: Option<(Cell, String)>,
    last: Option<Cell>,
    /// For each texel or element, whether it has one.
    pub rows: Vec<bool>,
}

pub fn check(expect: &Expect, property: &Property, numbers: &Numbers) -> Result<()> {
    let rows = &numbers.rows;
    if rows.count == 0 || rows.columns.is_empty() {
        return Err(invalid!("there is no value to check"));
    }
    let what = match property {
        Property::Sum(wanted) => return check_sum(wanted, expect.tolerance, numbers),
        Property::Range([least, most]) => format!("lie outside [{least}, {most}]"),
        Property::Finite => "are not finite".to_owned(),
        Property::Sorted { descending: false } => "are out of ascending order".to_owned(),
        Property::Sorted { descending: true } => "are out of descending order".to_owned(),
    };
    let found = breaches(property, expect.tolerance, numbers)?.unwrap_or_default();
    let (Some((first, requirement)), Some(last), true) =
        (found.first, found.last, found.count > expect.max_pixels)
    else {
        return Ok(());
    };
    let total = match numbers.is_image() {
        true => counted(rows.count, "texel"),
        false => counted(rows.count * rows.columns.len(), "value"),
    };
    let first = format!("{}, expected {requirement}", numbers.show(first));
    let details = match found.count {
        1 => first,
        _ => format!("first: {first}\n  = last: {}", numbers.show(last)),
    };
    Err(failed!(
        "{} of {total} {what}{}\n  = {details}",
        thousands(found.count),
        allowance(expect.max_pixels)
    ))
}

/// `None` for a sum, which no one value is to blame for.
pub fn breaches(
    property: &Property,
    tolerance: Option<Tolerance>,
    numbers: &Numbers,
) -> Result<Option<Breaches>> {
    Ok(Some(match property {
        Property::Sum(_) => return Ok(None),
        Property::Finite => gather(
            numbers,
            |_, _, cell| !cell.number().is_finite(),
            |_| "a finite number".into(),
        ),
        Property::Range(range @ [least, most]) => {
            if !least
                .number()
                .zip(most.number())
                .is_some_and(|(least, most)| least <= most)
            {
                return Err(invalid!("a range is [least, most], not [{least}, {most}]"));
            }
            let bounds: Vec<_> = numbers
                .row(0)
                .map(|cell| Bounds::of(range, tolerance, numbers, cell))
                .collect();
            gather(
                numbers,
                |_, column, cell| !bounds[column].hold(cell),
                |_| format!("from {least} to {most}"),
            )
        }
        &Property::Sorted { descending } => out_of_order(numbers, descending, tolerance)?,
    }))
}

/// `is_breach` is given each cell with its row and column, and `requirement` the row of the first.
fn gather(
    numbers: &Numbers,
    is_breach: impl Fn(usize, usize, Cell) -> bool,
    requirement: impl Fn(usize) -> String,
) -> Breaches {
    let mut found = Breaches {
        rows: vec![false; numbers.rows.count],
        ..Breaches::default()
    };
    let counted_in_a_row = if numbers.is_image() { 1 } else { usize::MAX };
    for row in 0..numbers.rows.count {
        let cells = numbers.row(row).enumerate();
        for (_, cell) in cells
            .filter(|&(column, cell)| is_breach(row, column, cell))
            .take(counted_in_a_row)
        {
            found.count += 1;
            found.first.get_or_insert_with(|| (cell, requirement(row)));
            found.last = Some(cell);
            found.rows[row] = true;
        }
    }
    found
}

/// A range, for the values of one column.
struct Bounds {
    /// Whole numbers stay so, since a float cannot tell large ones apart.
    ends: [Value; 2],
    tolerance: Option<Tolerance>,
}

impl Bounds {
    /// A bound that the type cannot hold is rounded as a value would be: 0.1 as a `float` is a
    /// little more than 0.1.
    fn of(range: &[Value; 2], tolerance: Option<Tolerance>, numbers: &Numbers, cell: Cell) -> Self {
        let end = |given: &Value, outwards: f64| match (cell.scalar, given.number()) {
            (Scalar::Float, Some(bound)) => {
                Value::from(stored_bound(bound, outwards, numbers, cell) as f32)
            }
            _ => given.clone(),
        };
        let step = step_of(numbers, cell);
        let as_distance = |given: Tolerance| Tolerance {
            steps: given.steps * step.unwrap_or(1.0),
            ..given
        };
        Self {
            ends: [end(&range[0], -1.0), end(&range[1], 1.0)],
            tolerance: tolerance.map(as_distance),
        }
    }

    fn hold(&self, cell: Cell) -> bool {
        let order = |end: &Value| match (end, cell.scalar.is_float()) {
            (Value::Int(whole), false) => Some(rank(cell.scalar, cell.bits).cmp(whole)),
            _ => cell.number().partial_cmp(&end.number()?),
        };
        let is_near = |end: &Value| {
            let bits = cell.scalar.encode(end).filter(|_| self.tolerance.is_some());
            bits.is_some_and(|bits| accepts(self.tolerance, cell.scalar, cell.bits, bits))
        };
        let [least, most] = &self.ends;
        (order(least).is_some_and(Ordering::is_ge) && order(most).is_some_and(Ordering::is_le))
            || self.ends.iter().any(is_near)
    }
}

/// One stored step, in a normalised format.
fn step_of(numbers: &Numbers, cell: Cell) -> Option<f64> {
    let (format, channel) = numbers.channel(cell)?;
    matches!(format.class(), Class::Unorm | Class::Snorm)
        .then(|| 1.0 / format.channel(channel).scale())
}

/// GL lets a store to a narrow format round either way. So a bound between two of its values gives
/// way to the one that lies `outwards`, which is -1 or 1.
fn stored_bound(bound: f64, outwards: f64, numbers: &Numbers, cell: Cell) -> f64 {
    let Some((format, channel)) = numbers.channel(cell) else {
        return bound;
    };
    let channel = format.channel(channel);
    let ((low, high), raw) = (channel.range(), channel.store(bound));
    if channel.bits == 32
        || !(low..=high).contains(&bound)
        || channel.load(raw) as f32 == bound as f32
    {
        return bound;
    }
    let mask = u32::MAX >> (32 - channel.bits);
    let near = [raw.wrapping_sub(1), raw, raw + 1].map(|raw| channel.load(raw & mask) * outwards);
    let beyond = near.into_iter().filter(|value| *value >= bound * outwards);
    beyond
        .min_by(f64::total_cmp)
        .map_or(bound, |value| value * outwards)
}

fn out_of_order(
    numbers: &Numbers,
    descending: bool,
    tolerance: Option<Tolerance>,
) -> Result<Breaches> {
    let rows = &numbers.rows;
    if !rows.is_array {
        return Err(invalid!("`sorted` needs an array"));
    }
    if let [(offset, _), _, ..] = rows.row(0).collect::<Vec<_>>()[..] {
        return Err(match numbers.is_image() {
            true => {
                invalid!("`sorted` needs one number for each texel, such as `channels = \"r\"`")
            }
            false => invalid!(
                "`sorted` needs one number for each element, such as `member = \"{}\"`",
                numbers.layout.describe(offset).replacen("[0]", "", 1)
            ),
        });
    }
    let before = |row: usize| numbers.row(row.checked_sub(1)?).next();
    let wrong_way = if descending {
        Ordering::Greater
    } else {
        Ordering::Less
    };
    let is_breach = |row: usize, _, cell: Cell| {
        let follows_wrongly = |before: Cell| {
            rank(cell.scalar, cell.bits).cmp(&rank(cell.scalar, before.bits)) == wrong_way
                && !before.number().is_nan()
                && !(tolerance.is_some() && accepts(tolerance, cell.scalar, cell.bits, before.bits))
        };
        // A NaN has no place in any order.
        cell.number().is_nan() || before(row).is_some_and(follows_wrongly)
    };
    let requirement = |row: usize| match before(row) {
        Some(before) => format!(
            "{} the one before it: {}",
            if descending { "at most" } else { "at least" },
            numbers.show(before)
        ),
        None => "a number".to_owned(),
    };
    Ok(gather(numbers, is_breach, requirement))
}

/// Integers add up exactly, and do not wrap. Floats add up as doubles.
#[derive(Clone, Copy, Default)]
struct Total {
    whole: i128,
    real: f64,
    has_floats: bool,
    /// How far the storing of its terms alone may have moved it.
    rounding: f64,
}

impl Total {
    fn add(&mut self, cell: Cell, numbers: &Numbers) {
        if !cell.scalar.is_float() {
            self.whole += rank(cell.scalar, cell.bits);
            return;
        }
        let number = cell.number();
        let bits = numbers
            .channel(cell)
            .map(|(format, channel)| format.channel(channel).bits);
        self.rounding += match (step_of(numbers, cell), bits, cell.scalar) {
            // The ends of a normalised range are exact, so a mask is counted exactly.
            (Some(_), ..) if number.fract() == 0.0 => 0.0,
            (Some(step), ..) => step / 2.0,
            (_, Some(16), _) => number.abs() / 1024.0,
            (_, Some(..16), _) => number.abs() / 32.0,
            (_, _, Scalar::Double) => number.abs() * f64::EPSILON,
            _ => number.abs() * f64::from(f32::EPSILON),
        };
        self.real += number;
        self.has_floats = true;
    }

    fn value(self) -> Value {
        match self.has_floats {
            true => (self.real + self.whole as f64).into(),
            false => Value::Int(self.whole),
        }
    }

    fn default_tolerance(self) -> Tolerance {
        let usual = Tolerance::of_scalar(if self.has_floats {
            Scalar::Float
        } else {
            Scalar::Int
        });
        // Two digits are enough for a bound that a message shows.
        let rounding: f64 = format!("{:.1e}", self.rounding).parse().unwrap_or(0.0);
        usual.abs(usual.abs.max(rounding))
    }

    fn is_near(self, wanted: &Value, tolerance: Tolerance) -> bool {
        let numbers = self.value().number().zip(wanted.number());
        let Some((sum, expected)) = numbers else {
            return false;
        };
        let (ranks, is_float) = match wanted.whole().filter(|_| !self.has_floats) {
            Some(whole) => (whole.abs_diff(self.whole), false),
            None if self.has_floats && tolerance.ulp > 0 => {
                let [a, b] =
                    [sum, expected].map(|it| rank(Scalar::Float, (it as f32).to_bits().into()));
                (a.abs_diff(b), true)
            }
            None => (u128::MAX, true),
        };
        tolerance.accepts(
            sum,
            expected,
            ranks.try_into().unwrap_or(u64::MAX),
            is_float,
        )
    }
}

fn check_sum(wanted: &Value, tolerance: Option<Tolerance>, numbers: &Numbers) -> Result<()> {
    let columns = numbers.rows.columns.len();
    let wanted = match wanted {
        Value::List(each) if each.len() == columns => &each[..],
        lone => std::slice::from_ref(lone),
    };
    if wanted.iter().any(|sum| sum.number().is_none()) {
        return Err(invalid!(
            "its `sum` is a number, or a list with one for each of its {}",
            counted(columns, "component")
        ));
    }
    let mut totals = vec![Total::default(); wanted.len()];
    let mut first_not_finite = None;
    for row in 0..numbers.rows.count {
        for (column, cell) in numbers.row(row).enumerate() {
            totals[column % wanted.len()].add(cell, numbers);
            first_not_finite = first_not_finite.or((!cell.number().is_finite()).then_some(cell));
        }
    }
    let tolerance_of = |total: &Total| tolerance.unwrap_or(total.default_tolerance());
    let mut pairs = totals.iter().zip(wanted);
    let Some((missed, _)) =
        pairs.find(|(total, wanted)| !total.is_near(wanted, tolerance_of(total)))
    else {
        return Ok(());
    };
    let show = |values: &[Value]| {
        if let [only] = values {
            only.to_string()
        } else {
            tuple(values)
        }
    };
    let sums: Vec<Value> = totals.iter().map(|total| total.value()).collect();
    let mut message = format!(
        "its {} add up to {}, expected {}",
        counted(numbers.rows.count * columns, "value"),
        show(&sums),
        show(wanted)
    );
    match first_not_finite {
        Some(cell) => message += &format!("\n  = {}", numbers.show(cell)),
        None if tolerance_of(missed) == Tolerance::exact() => {}
        None => message += &format!(" within {}", tolerance_of(missed)),
    }
    Err(failed!("{message}"))
}
