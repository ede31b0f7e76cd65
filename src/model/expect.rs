//! What a resource should hold, and how near is near enough. `check` does the comparing.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Class, Format, Scalar, Value};

/// How far a value may be from the expected one. Meeting any one bound is enough.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Tolerance {
    /// Stored steps, or an absolute distance for floats.
    pub(crate) steps: f64,
    /// A distance between values as a shader loads them.
    pub(crate) abs: f64,
    /// A fraction of the expected value.
    pub(crate) rel: f64,
    /// Units in the last place.
    pub(crate) ulp: u64,
}

impl Tolerance {
    /// No difference at all.
    pub fn exact() -> Self {
        Self::default()
    }

    /// So many stored steps; for floats, this absolute distance.
    pub fn steps(steps: f64) -> Self {
        Self {
            steps,
            ..Self::default()
        }
    }

    /// Also accepts this distance between values as a shader loads them.
    pub fn abs(self, abs: f64) -> Self {
        Self { abs, ..self }
    }

    /// Also accepts this fraction of the expected value.
    pub fn rel(self, rel: f64) -> Self {
        Self { rel, ..self }
    }

    /// Also accepts so many units in the last place.
    pub fn ulp(self, ulp: u64) -> Self {
        Self { ulp, ..self }
    }

    /// The default for a buffer's scalars. GLSL lets floating-point results differ a little.
    pub(crate) fn of_scalar(scalar: Scalar) -> Self {
        if scalar.is_float() {
            Self::exact().abs(1e-6).rel(1e-5)
        } else {
            Self::exact()
        }
    }

    /// The default for an image. GL lets a store round either way to a narrow format.
    pub(crate) fn of_format(format: Format) -> Self {
        match format.class() {
            Class::Unorm | Class::Snorm => Self::steps(1.0),
            Class::Float if format.bits()[0] < 32 => Self::exact().ulp(1),
            _ => Self::of_scalar(format.scalar()),
        }
    }

    /// Whether two values that lie `ranks` representable values apart are close enough.
    pub(crate) fn accepts(&self, actual: f64, expected: f64, ranks: u64, is_float: bool) -> bool {
        if !actual.is_finite() || !expected.is_finite() {
            return actual == expected || (actual.is_nan() && expected.is_nan());
        }
        let distance = (actual - expected).abs();
        let steps = if is_float { distance } else { ranks as f64 };
        // Two 64-bit integers can differ and yet be one `f64`. Only their ranks can judge them.
        let is_measurable = distance > 0.0;
        let is_near = distance <= self.abs || distance <= self.rel * expected.abs();
        ranks <= self.ulp || steps <= self.steps || (is_measurable && is_near)
    }
}

impl std::fmt::Display for Tolerance {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let bounds = [
            ("", self.steps),
            ("abs ", self.abs),
            ("rel ", self.rel),
            ("ulp ", self.ulp as f64),
        ];
        let set: Vec<_> = bounds
            .iter()
            .filter(|(_, bound)| *bound > 0.0)
            .map(|(name, bound)| format!("{name}{bound}"))
            .collect();
        if set.is_empty() {
            f.write_str("0")
        } else {
            f.write_str(&set.join(" or "))
        }
    }
}

/// What a resource is compared with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Expected {
    Golden(PathBuf),
    /// Only the channels given are compared.
    Colour(Value),
    /// The stored bytes of each texel, exactly.
    Rgba8([u8; 4]),
    /// A table of some of a block's members.
    Values(Value),
    Property(Property),
    /// The contents of another resource.
    Equals(Other),
    /// The elements of another resource, in any order.
    Permutation(Other),
    /// piglit's comparison of one scalar. `accepted` has less, equal and greater, in that order.
    Probe {
        offset: usize,
        scalar: Scalar,
        accepted: [bool; 3],
        value: Value,
    },
}

/// What holds of a result, whatever its exact values are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Property {
    /// The least and the most, which are both allowed.
    Range([Value; 2]),
    Finite,
    Sorted {
        descending: bool,
    },
    /// Of all scalars, or as a list of each component.
    Sum(Value),
}

/// The resource that a result is compared with. Its part is the result's own, unless it is given.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Other {
    pub resource: String,
    pub member: Option<String>,
    pub level: Option<u32>,
    pub layer: Option<u32>,
}

impl Other {
    pub fn new(resource: &str) -> Self {
        Self {
            resource: resource.to_owned(),
            ..Self::default()
        }
    }
}

impl Expected {
    /// Whether `ordering` is among the `accepted` ones.
    pub fn probe_accepts(accepted: [bool; 3], ordering: Ordering) -> bool {
        let [less, equal, greater] = accepted;
        match ordering {
            Ordering::Less => less,
            Ordering::Equal => equal,
            Ordering::Greater => greater,
        }
    }
}

/// What an image or a buffer should hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Expect {
    pub(crate) resource: String,
    pub(crate) expected: Expected,
    pub(crate) at: Option<[u32; 3]>,
    pub(crate) rect: Option<[u32; 4]>,
    pub(crate) level: u32,
    pub(crate) layer: Option<u32>,
    pub(crate) tolerance: Option<Tolerance>,
    pub(crate) max_pixels: u64,
    pub(crate) any_order: bool,
    pub(crate) ignore_unwritten: bool,
    /// The part of a buffer that is meant, or the channels of an image.
    pub(crate) member: Option<String>,
    /// Whether the golden is an independent answer, which is never blessed.
    pub(crate) is_reference: bool,
}

impl Expect {
    pub(crate) fn new(resource: &str, expected: Expected) -> Self {
        let resource = resource.to_owned();
        Self {
            resource,
            expected,
            at: None,
            rect: None,
            level: 0,
            layer: None,
            tolerance: None,
            max_pixels: 0,
            any_order: false,
            ignore_unwritten: false,
            member: None,
            is_reference: false,
        }
    }

    /// The resource matches a `.png`, `.exr` or `.npy` file. `GLASSAY_BLESS=1` writes the file.
    pub fn golden(resource: &str, path: impl Into<PathBuf>) -> Self {
        Self::new(resource, Expected::Golden(path.into()))
    }

    /// As [`Self::golden`], for an answer that was worked out independently. It is never written.
    pub fn reference(resource: &str, path: impl Into<PathBuf>) -> Self {
        Self {
            is_reference: true,
            ..Self::golden(resource, path)
        }
    }

    /// Every value lies from `least` to `most`, as a shader would load it.
    pub fn range(resource: &str, least: impl Into<Value>, most: impl Into<Value>) -> Self {
        Self::new(
            resource,
            Expected::Property(Property::Range([least.into(), most.into()])),
        )
    }

    /// No value is NaN or infinite.
    pub fn finite(resource: &str) -> Self {
        Self::new(resource, Expected::Property(Property::Finite))
    }

    /// No element is less than the one before it.
    pub fn sorted(resource: &str) -> Self {
        Self::new(
            resource,
            Expected::Property(Property::Sorted { descending: false }),
        )
    }

    /// No element is greater than the one before it.
    pub fn sorted_descending(resource: &str) -> Self {
        Self::new(
            resource,
            Expected::Property(Property::Sorted { descending: true }),
        )
    }

    /// All values add up to a number, or each component to its own number in a list.
    pub fn sum(resource: &str, sum: impl Into<Value>) -> Self {
        Self::new(resource, Expected::Property(Property::Sum(sum.into())))
    }

    /// The resource holds what another of its kind does.
    pub fn equals(resource: &str, other: &str) -> Self {
        Self::new(resource, Expected::Equals(Other::new(other)))
    }

    /// The resource holds exactly the elements of another, in any order.
    pub fn permutation_of(resource: &str, other: &str) -> Self {
        Self::new(resource, Expected::Permutation(Other::new(other)))
    }

    /// Only this member of a buffer, such as `"items.key"`, `"items[3]"` or `"items[..100]"`.
    pub fn member(mut self, path: &str) -> Self {
        self.member = Some(path.to_owned());
        self
    }

    /// Only these channels of an image, such as `"rgb"`.
    pub fn channels(self, letters: &str) -> Self {
        self.member(letters)
    }

    /// The member of the other buffer, for [`Self::equals`] and [`Self::permutation_of`].
    pub fn other_member(self, path: &str) -> Self {
        self.with_other(|other| other.member = Some(path.to_owned()))
    }

    /// The mip level of the other image.
    pub fn other_level(self, level: u32) -> Self {
        self.with_other(|other| other.level = Some(level))
    }

    /// The layer, slice or cube face of the other image.
    pub fn other_layer(self, layer: u32) -> Self {
        self.with_other(|other| other.layer = Some(layer))
    }

    fn with_other(mut self, change: impl FnOnce(&mut Other)) -> Self {
        if let Expected::Equals(other) | Expected::Permutation(other) = &mut self.expected {
            change(other);
        }
        self
    }

    pub(crate) fn other(&self) -> Option<&Other> {
        match &self.expected {
            Expected::Equals(other) | Expected::Permutation(other) => Some(other),
            _ => None,
        }
    }

    /// Its golden or its reference.
    pub(crate) fn file(&self) -> Option<&Path> {
        match &self.expected {
            Expected::Golden(path) => Some(path),
            _ => None,
        }
    }

    /// What messages call that file.
    pub(crate) fn file_noun(&self) -> &'static str {
        if self.is_reference {
            "reference"
        } else {
            "golden"
        }
    }

    /// Whether its tolerance says how far each value may be off. That of a sum does not.
    pub(crate) fn compares_values(&self) -> bool {
        !matches!(self.expected, Expected::Property(_))
    }

    /// Texels equal a colour, given as a shader would load it.
    pub fn colour(image: &str, colour: impl Into<Value>) -> Self {
        Self::new(image, Expected::Colour(colour.into()))
    }

    /// Texels are stored as exactly these bytes.
    pub fn rgba8(image: &str, bytes: [u8; 4]) -> Self {
        Self::new(image, Expected::Rgba8(bytes))
    }

    /// The named members of a block have these values.
    pub fn values<'a>(buffer: &str, members: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::new(buffer, Expected::Values(Value::table(members)))
    }

    /// Only the texel at `[x, y]` or `[x, y, z]`.
    pub fn at<const N: usize>(self, at: [u32; N]) -> Self {
        Self {
            at: Some(std::array::from_fn(|i| at.get(i).copied().unwrap_or(0))),
            ..self
        }
    }

    /// Only the texels in `[x, y, width, height]`.
    pub fn rect(self, rect: [u32; 4]) -> Self {
        Self {
            rect: Some(rect),
            ..self
        }
    }

    /// This mip level, in place of level 0.
    pub fn level(self, level: u32) -> Self {
        Self { level, ..self }
    }

    /// Only this layer, slice or cube face.
    pub fn layer(self, layer: u32) -> Self {
        Self {
            layer: Some(layer),
            ..self
        }
    }

    /// Replaces the default tolerance of the format or type.
    pub fn tolerance(self, tolerance: Tolerance) -> Self {
        Self {
            tolerance: Some(tolerance),
            ..self
        }
    }

    /// Lets so many texels, or scalars of a buffer, differ.
    pub fn max_pixels(self, max_pixels: u64) -> Self {
        Self { max_pixels, ..self }
    }

    /// Compares nothing where the golden holds poison, and lets those places stay unwritten.
    pub fn ignore_unwritten(mut self) -> Self {
        self.ignore_unwritten = true;
        self
    }

    /// Accepts the elements of arrays in any order, as atomic appends leave them.
    pub fn any_order(self) -> Self {
        Self {
            any_order: true,
            ..self
        }
    }
}
