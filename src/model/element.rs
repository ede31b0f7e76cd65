//! One texel of an image, or some scalars of a buffer: a thing whose value can be asked about.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::expect::Tolerance;
use super::format::CHANNEL_NAMES;
use super::image::Shape;
use super::layout::Layout;
use super::numeric::Scalar;
use super::output::Contents;
use super::region::{linear, show_coordinates};
use super::words::{joined, tuple};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Element {
    pub resource: String,
    pub position: Position,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Position {
    Texel {
        shape: Shape,
        level: u32,
        at: [u32; 3],
        channels: Vec<usize>,
    },
    /// Each with its offset. `path` names them all.
    Scalars {
        path: String,
        scalars: Vec<(usize, Scalar)>,
    },
}

/// The first element that a failed expectation found wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wrong {
    /// With only its wrong components.
    pub element: Element,
    pub actual: Vec<f64>,
    pub expected: Vec<f64>,
    /// What was expected, where that is no one value, as in "from 0 to 1".
    pub requirement: Option<String>,
    pub tolerance: Option<Tolerance>,
    /// The same components of an element beside it that is right.
    pub right_neighbour: Option<Element>,
    /// How many steps had run, expectations apart.
    pub steps: u64,
}

impl Element {
    /// Some scalars of one vector of a buffer.
    pub fn of_scalars(resource: &str, layout: &Layout, scalars: Vec<(usize, Scalar)>) -> Self {
        let mut path = layout.describe(scalars.first().map_or(0, |(offset, _)| *offset));
        // Several are named by what holds them all.
        while scalars.len() > 1
            && layout.resolve(&path).is_none()
            && let Some(end) = path.rfind(['.', '['])
        {
            path.truncate(end);
        }
        Self {
            resource: resource.to_owned(),
            position: Position::Scalars { path, scalars },
        }
    }

    pub fn level(&self) -> u32 {
        match self.position {
            Position::Texel { level, .. } => level,
            Position::Scalars { .. } => 0,
        }
    }

    /// Where each component lies in the resource, in bits from its start.
    pub fn bits(&self) -> Vec<Range<u64>> {
        match &self.position {
            Position::Texel {
                shape,
                level,
                at,
                channels,
            } => {
                let texel = shape.level_start(*level) + linear(shape.level_size(*level), *at);
                let (start, widths) = (8 * texel * shape.format.texel_bytes(), shape.format.bits());
                let end =
                    |count: usize| start as u64 + u64::from(widths[..count].iter().sum::<u32>());
                channels
                    .iter()
                    .map(|&channel| end(channel)..end(channel + 1))
                    .collect()
            }
            Position::Scalars { scalars, .. } => {
                let bits = |&(at, scalar): &(usize, Scalar)| {
                    8 * at as u64..8 * (at + scalar.bytes()) as u64
                };
                scalars.iter().map(bits).collect()
            }
        }
    }

    /// Its components, in the contents of its buffer or its level.
    pub fn values(&self, contents: &Contents) -> Vec<f64> {
        match (&self.position, contents) {
            (Position::Texel { at, channels, .. }, Contents::Image(pixels)) => {
                let colour = pixels.get(*at).unwrap_or_default();
                channels.iter().map(|&channel| colour[channel]).collect()
            }
            (Position::Scalars { scalars, .. }, Contents::Buffer { bytes, .. }) => {
                let value = |&(offset, scalar): &(usize, Scalar)| {
                    let bits = scalar.read(bytes, offset).unwrap_or(0);
                    scalar.decode(bits).number().unwrap_or(f64::from(bits != 0))
                };
                scalars.iter().map(value).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Values of its components, as briefly as their type allows.
    pub fn show(&self, values: &[f64]) -> String {
        let scalar = |index: usize| match &self.position {
            Position::Texel { shape, .. } => shape.format.scalar(),
            Position::Scalars { scalars, .. } => scalars[index].1,
        };
        let shown = values
            .iter()
            .enumerate()
            .map(|(index, value)| match scalar(index) {
                Scalar::Float => format!("{:?}", *value as f32),
                Scalar::Double => format!("{value:?}"),
                _ => value.to_string(),
            });
        one_or_tuple(shown.collect())
    }

    /// `is`, or `are` where its name is a list of channels.
    pub fn verb(&self) -> &'static str {
        match &self.position {
            Position::Texel {
                shape, channels, ..
            } if (2..shape.format.channels()).contains(&channels.len()) => "are",
            _ => "is",
        }
    }

    /// The flags of `glassay why` that ask about it.
    pub fn flags(&self) -> String {
        let resource = &self.resource;
        match &self.position {
            Position::Texel {
                shape, level, at, ..
            } => {
                let at = joined(&at[..shape.kind.axes().max(2)], ",");
                let level = if *level > 0 {
                    format!(" --level {level}")
                } else {
                    String::new()
                };
                format!("--image {resource} --at {at}{level}")
            }
            Position::Scalars { path, .. } => format!("--buffer {resource} --member '{path}'"),
        }
    }
}

pub fn one_or_tuple(mut shown: Vec<String>) -> String {
    if shown.len() == 1 {
        shown.remove(0)
    } else {
        tuple(shown)
    }
}

impl std::fmt::Display for Element {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.position {
            Position::Texel {
                shape,
                level,
                at,
                channels,
            } => {
                if channels.len() < shape.format.channels() {
                    let names = joined(channels.iter().map(|c| CHANNEL_NAMES[*c]), " and ");
                    write!(
                        f,
                        "{} of ",
                        names.replacen(" and", ",", channels.len().saturating_sub(2))
                    )?;
                }
                write!(f, "texel {} of ", show_coordinates(shape.size, *at))?;
                if *level > 0 {
                    write!(f, "level {level} of ")?;
                }
            }
            Position::Scalars { path, .. } => write!(f, "`{path}` of ")?,
        }
        write!(f, "`{}`", self.resource)
    }
}
