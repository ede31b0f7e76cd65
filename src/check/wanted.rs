//! Compares the scalars of a buffer with those that it should hold.
//!
//! What is wanted is laid out as the buffer is, so that one offset serves both. Only scalars are
//! visited, and padding never counts.

use super::scalars::{accepts, number};
use super::unordered;
use crate::model::words::{counted, thousands};
use crate::model::{Layout, Result, Scalar, Tolerance, Value, failed};

/// What a buffer should hold.
pub struct Wanted<'a> {
    layout: &'a Layout,
    bytes: Vec<u8>,
    /// The offset and type of the scalars that count, where not all do.
    named: Option<Vec<(usize, Scalar)>>,
}

/// What lies beyond the tolerance.
pub struct Mismatches {
    pub count: u64,
    total: u64,
    /// The lines below a headline.
    pub details: String,
}

impl Mismatches {
    /// `3 of 64 values`.
    pub fn share(&self) -> String {
        let (count, total) = (thousands(self.count), thousands(self.total));
        format!("{count} of {total} values")
    }
}

impl<'a> Wanted<'a> {
    /// Every scalar in `bytes`.
    pub fn all(layout: &'a Layout, bytes: Vec<u8>) -> Self {
        Self {
            layout,
            bytes,
            named: None,
        }
    }

    /// The members that `values` names, in a buffer of `len` bytes.
    pub fn members(layout: &'a Layout, values: &Value, len: usize) -> Result<Self> {
        let mut bytes = vec![0; len];
        let mut named = Vec::new();
        let mut first_beyond = None;
        layout.place("", values, &mut |placed| {
            let scalar = placed.leaf.ty.scalar;
            for (offset, bits) in placed.components() {
                if offset + scalar.bytes() > len {
                    first_beyond.get_or_insert_with(|| placed.path.to_owned());
                } else {
                    scalar.write(&mut bytes, offset, bits);
                    named.push((offset, scalar));
                }
            }
        })?;
        if let Some(path) = first_beyond {
            let size = match layout.tail() {
                Some(tail) => counted(tail.len(len), "element"),
                None => counted(len, "byte"),
            };
            return Err(failed!(
                "`{path}` is expected, but the buffer has only {size}"
            ));
        }
        Ok(Self {
            layout,
            bytes,
            named: Some(named),
        })
    }

    /// Whether members were to be named, and none was.
    pub fn names_nothing(&self) -> bool {
        self.named.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Visits the offset and type of each scalar that counts.
    pub fn for_each(&self, visit: &mut impl FnMut(usize, Scalar)) {
        match &self.named {
            Some(named) => {
                for &(offset, scalar) in named {
                    visit(offset, scalar);
                }
            }
            None => self.layout.for_each_scalar(0, self.bytes.len(), visit),
        }
    }

    /// `None` if all is within the tolerance.
    pub fn compare(
        &self,
        actual: &[u8],
        tolerance: Option<Tolerance>,
        any_order: bool,
    ) -> Result<Option<Mismatches>> {
        if self.bytes == actual {
            return Ok(None);
        }
        let mut in_order = Tally {
            wanted: self,
            actual,
            tolerance,
            count: 0,
            examples: None,
        };
        let mut in_any_order = unordered::Arrays::new(self.layout);
        let mut total = 0;
        self.for_each(&mut |offset, scalar| {
            total += 1;
            let is_left_for_later = any_order && in_any_order.take(offset, scalar);
            if !is_left_for_later {
                in_order.compare(offset, scalar);
            }
        });
        let unmatched = in_any_order.compare(actual, &self.bytes, tolerance)?;
        let count = in_order.count + unmatched.scalars;
        Ok((count > 0).then(|| Mismatches {
            count,
            total,
            details: in_order.details() + &unmatched.details,
        }))
    }
}

/// One scalar that is beyond the tolerance.
#[derive(Clone, Copy)]
struct Difference {
    offset: usize,
    scalar: Scalar,
    actual: u64,
    expected: u64,
}

impl Difference {
    /// A NaN is as far off as can be.
    fn distance(self) -> f64 {
        let distance = number(self.scalar, self.actual) - number(self.scalar, self.expected);
        if distance.is_nan() {
            f64::INFINITY
        } else {
            distance.abs()
        }
    }
}

/// The differences that a message spells out.
struct Examples {
    first: Difference,
    worst: Difference,
    last: Difference,
}

/// The differences among scalars that are compared in order.
struct Tally<'a> {
    wanted: &'a Wanted<'a>,
    actual: &'a [u8],
    tolerance: Option<Tolerance>,
    count: u64,
    examples: Option<Examples>,
}

impl Tally<'_> {
    fn compare(&mut self, offset: usize, scalar: Scalar) {
        let actual = scalar.read(self.actual, offset).unwrap_or(0);
        let expected = scalar.read(&self.wanted.bytes, offset).unwrap_or(0);
        if accepts(self.tolerance, scalar, actual, expected) {
            return;
        }
        let difference = Difference {
            offset,
            scalar,
            actual,
            expected,
        };
        let examples = self.examples.get_or_insert(Examples {
            first: difference,
            worst: difference,
            last: difference,
        });
        if difference.distance() > examples.worst.distance() {
            examples.worst = difference;
        }
        examples.last = difference;
        self.count += 1;
    }

    fn details(&self) -> String {
        let Some(examples) = &self.examples else {
            return String::new();
        };
        let first = self.show(examples.first);
        if self.count == 1 {
            return format!("\n  = {first}");
        }
        let worst = self.show(examples.worst);
        let last = self.wanted.layout.describe(examples.last.offset);
        format!("\n  = first: {first}\n  = worst: {worst}\n  = the last is `{last}`")
    }

    fn show(&self, difference: Difference) -> String {
        let scalar = difference.scalar;
        let name = self.wanted.layout.describe(difference.offset);
        let actual = scalar.decode(difference.actual);
        let expected = scalar.decode(difference.expected);
        let tolerance = self.tolerance.unwrap_or(Tolerance::of_scalar(scalar));
        if tolerance == Tolerance::exact() {
            format!("`{name}` is {actual}, expected {expected}")
        } else {
            format!("`{name}` is {actual}, expected {expected} within {tolerance}")
        }
    }
}
