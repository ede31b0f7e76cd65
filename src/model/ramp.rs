//! Contents that rise evenly: along one line for a ramp, and along each axis for a grid.

use serde::{Deserialize, Serialize};

use super::value::Value;

/// Evenly spaced numbers for an image or a buffer. They are 0, 1, 2 and so on, unless the methods
/// here say otherwise. Each takes a lone number, or one for each component.
///
/// ```
/// use glassay::{Buffer, Image, Ramp};
///
/// let odd = Buffer::with_len(100).ramp(Ramp::new().from(1).step(2));
/// let cloth = Buffer::new().grid([16, 16], Ramp::new().to([1.0, 1.0]).member("points.xy"));
/// let sky = Image::new([64, 64]).ramp(Ramp::new().from([0, 0, 0]).to([0, 0, 1]).along(1));
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[must_use]
pub struct Ramp {
    pub(crate) from: Option<Value>,
    /// At most one of these two is given.
    pub(crate) to: Option<Value>,
    pub(crate) step: Option<Value>,
    pub(crate) member: Option<String>,
    pub(crate) course: Course,
}

/// Which way the numbers rise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Course {
    /// Along this axis of an image, or through a buffer.
    Along(usize),
    /// Each component along its own axis. An image has sides of its own, and gives none here.
    Grid(Vec<u32>),
}

impl Default for Course {
    fn default() -> Self {
        Self::Along(0)
    }
}

impl Ramp {
    /// 0, 1, 2 and so on. In an image of a normalised format, it runs from 0 to 1.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the first value.
    pub fn from(mut self, first: impl Into<Value>) -> Self {
        self.from = Some(first.into());
        self
    }

    /// Sets the last value, from which the step follows.
    pub fn to(mut self, last: impl Into<Value>) -> Self {
        (self.to, self.step) = (Some(last.into()), None);
        self
    }

    /// Sets the difference between neighbours.
    pub fn step(mut self, step: impl Into<Value>) -> Self {
        (self.to, self.step) = (None, Some(step.into()));
        self
    }

    /// Fills only this member of a buffer, such as `"particles.mass"`.
    pub fn member(mut self, path: &str) -> Self {
        self.member = Some(path.to_owned());
        self
    }

    /// Rises along this axis of an image: 0 for x, as by default, 1 for y or 2 for z.
    pub fn along(mut self, axis: usize) -> Self {
        self.course = Course::Along(axis);
        self
    }

    pub(crate) fn on_grid(mut self, sides: &[u32]) -> Self {
        self.course = Course::Grid(sides.to_vec());
        self
    }

    /// How many points a buffer's grid has.
    pub(crate) fn points(&self) -> Option<usize> {
        let Course::Grid(sides) = &self.course else {
            return None;
        };
        Some(
            sides
                .iter()
                .fold(1, |all: usize, &side| all.saturating_mul(side as usize)),
        )
    }
}
