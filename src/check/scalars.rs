//! Compares the scalars of a buffer with those that it should hold.

use super::unordered;
use crate::model::words::{counted, thousands};
use crate::model::{Layout, Result, Scalar, Tolerance, Value, failed};

/// A scalar's place among the values of its type, so that neighbours differ by one.
pub fn rank(scalar: Scalar, bits: u64) -> i128 {
    let sign = 1u64 << (8 * scalar.bytes() - 1);
    match scalar {
        Scalar::Bool => (bits != 0).into(),
        Scalar::Int => (bits as i32).into(),
        Scalar::Int64 => (bits as i64).into(),
        Scalar::Uint | Scalar::Uint64 => bits.into(),
        _ if number(scalar, bits).is_nan() => i64::MAX.into(),
        _ if bits & sign != 0 => -i128::from(bits & !sign),
        _ => bits.into(),
    }
}

pub fn number(scalar: Scalar, bits: u64) -> f64 {
    scalar.decode(bits).number().unwrap_or(f64::from(bits != 0))
}

pub fn accepts(tolerance: Option<Tolerance>, scalar: Scalar, actual: u64, expected: u64) -> bool {
    actual == expected || {
        let ranks = u64::try_from(rank(scalar, actual).abs_diff(rank(scalar, expected)))
            .unwrap_or(u64::MAX);
        let tolerance = tolerance.unwrap_or(Tolerance::of_scalar(scalar));
        tolerance.accepts(
            number(scalar, actual),
            number(scalar, expected),
            ranks,
            scalar.is_float(),
        )
    }
}

/// What a buffer should hold, laid out as the buffer is.
pub struct Wanted<'a> {
    pub layout: &'a Layout,
    pub bytes: Vec<u8>,
    /// The scalars that count, where not all do.
    pub named: Option<Vec<(usize, Scalar)>>,
}

/// What lies beyond the tolerance.
pub struct Mismatches {
    pub count: u64,
    pub total: u64,
    /// The lines below a headline.
    pub details: String,
}

impl Mismatches {
    /// `3 of 64 values`.
    pub fn share(&self) -> String {
        format!(
            "{} of {} values",
            thousands(self.count),
            thousands(self.total)
        )
    }
}

impl<'a> Wanted<'a> {
    pub fn all(layout: &'a Layout, bytes: Vec<u8>) -> Self {
        Self {
            layout,
            bytes,
            named: None,
        }
    }

    /// The members that `values` names, in a buffer of `len` bytes.
    pub fn members(layout: &'a Layout, values: &Value, len: usize) -> Result<Self> {
        let (mut bytes, mut named, mut beyond) = (vec![0; len], Vec::new(), None);
        layout.place("", values, &mut |placed| {
            let scalar = placed.leaf.ty.scalar;
            for (offset, bits) in placed.components() {
                if offset + scalar.bytes() > len {
                    beyond.get_or_insert_with(|| placed.path.to_owned());
                } else {
                    scalar.write(&mut bytes, offset, bits);
                    named.push((offset, scalar));
                }
            }
        })?;
        let size = layout.tail().map_or(counted(len, "byte"), |tail| {
            counted(tail.len(len), "element")
        });
        match beyond {
            Some(path) => Err(failed!(
                "`{path}` is expected, but the buffer has only {size}"
            )),
            None => Ok(Self {
                layout,
                bytes,
                named: Some(named),
            }),
        }
    }

    pub fn for_each(&self, visit: &mut impl FnMut(usize, Scalar)) {
        match &self.named {
            Some(named) => named
                .iter()
                .for_each(|&(offset, scalar)| visit(offset, scalar)),
            None => self.layout.for_each_scalar(0, self.bytes.len(), visit),
        }
    }

    pub fn compare(
        &self,
        actual: &[u8],
        tolerance: Option<Tolerance>,
        any_order: bool,
    ) -> Result<Option<Mismatches>> {
        if self.bytes == actual {
            return Ok(None);
        }
        let mut tally = Tally {
            wanted: self,
            actual,
            tolerance,
            total: 0,
            count: 0,
            found: None,
        };
        let mut arrays = unordered::Arrays::default();
        self.for_each(&mut |offset, scalar| {
            tally.total += 1;
            if !(any_order && arrays.take(self.layout, offset, scalar)) {
                tally.compare(offset, scalar);
            }
        });
        let (unmatched, details) = arrays.compare(self, actual, tolerance)?;
        let (count, total) = (tally.count + unmatched, tally.total);
        Ok((count > 0).then(|| Mismatches {
            count,
            total,
            details: tally.details() + &details,
        }))
    }
}

#[derive(Clone, Copy)]
struct Difference {
    offset: usize,
    scalar: Scalar,
    actual: u64,
    expected: u64,
    distance: f64,
}

/// The differences among scalars that are compared in order.
struct Tally<'a> {
    wanted: &'a Wanted<'a>,
    actual: &'a [u8],
    tolerance: Option<Tolerance>,
    total: u64,
    count: u64,
    /// The first, the worst and the last.
    found: Option<[Difference; 3]>,
}

impl Tally<'_> {
    fn compare(&mut self, offset: usize, scalar: Scalar) {
        let [actual, expected] =
            [self.actual, &self.wanted.bytes].map(|bytes| scalar.read(bytes, offset).unwrap_or(0));
        if accepts(self.tolerance, scalar, actual, expected) {
            return;
        }
        let distance = (number(scalar, actual) - number(scalar, expected)).abs();
        let distance = if distance.is_nan() {
            f64::INFINITY
        } else {
            distance
        };
        let difference = Difference {
            offset,
            scalar,
            actual,
            expected,
            distance,
        };
        let [_, worst, last] = self.found.get_or_insert([difference; 3]);
        if distance > worst.distance {
            *worst = difference;
        }
        *last = difference;
        self.count += 1;
    }

    fn details(&self) -> String {
        let Some([first, worst, last]) = self.found else {
            return String::new();
        };
        let name = |difference: Difference| self.wanted.layout.describe(difference.offset);
        let show = |difference: Difference| {
            let Difference {
                scalar,
                actual,
                expected,
                ..
            } = difference;
            let tolerance = self.tolerance.unwrap_or(Tolerance::of_scalar(scalar));
            let within = if tolerance == Tolerance::exact() {
                String::new()
            } else {
                format!(" within {tolerance}")
            };
            format!(
                "`{}` is {}, expected {}{within}",
                name(difference),
                scalar.decode(actual),
                scalar.decode(expected)
            )
        };
        match self.count {
            1 => format!("\n  = {}", show(first)),
            _ => format!(
                "\n  = first: {}\n  = worst: {}\n  = the last is `{}`",
                show(first),
                show(worst),
                name(last)
            ),
        }
    }
}
