//! Why a value is what it is: the chain of values that it came from.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::element::Element;
use super::finding::{Finding, StepName};
use super::place::Place;
use super::words::named_enum;

/// How many dispatches a chain goes back through, unless it is told otherwise.
pub const DEFAULT_DEPTH: u32 = 8;

/// A resource that is not named is the only one of its kind that the case changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Subject {
    /// The first wrong element of the failed expectations from this one on, counting from 0.
    Failure(usize),
    Texel {
        image: Option<String>,
        level: u32,
        at: [u32; 3],
    },
    Member {
        buffer: Option<String>,
        path: String,
    },
}

/// A point in the run of a case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub step: StepName,
    pub iteration: Option<u64>,
    /// How many steps ran before it, expectations apart.
    pub steps_before: u64,
}

impl std::fmt::Display for Moment {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.step.fmt(f)?;
        self.iteration
            .map_or(Ok(()), |turn| write!(f, ", iteration {turn}"))
    }
}

named_enum! {
    /// What one link of a chain is.
    LinkKind as "kind of link" {
        Store = "store",
        Assignment = "assignment",
        /// is the value that a call gives a parameter.
        Argument = "argument",
        Operation = "operation",
        Branch = "branch",
        Load = "load",
        Uniform = "uniform",
        Id = "id",
        Constant = "constant",
        /// is what the case put in a resource.
        Input = "input",
        /// is a variable that was never set.
        Unset = "unset",
        /// is memory that nothing wrote.
        Unwritten = "unwritten",
        /// is where the chain stops, though there is more.
        Cut = "cut",
    }
}

/// One value, and the links that it came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub(crate) kind: LinkKind,
    /// `None` before the first step.
    pub(crate) moment: Option<Moment>,
    pub(crate) invocation: Option<[u32; 3]>,
    pub(crate) place: Option<Place>,
    pub(crate) expression: String,
    /// Of the components that matter, which `expression` ends by selecting.
    pub(crate) value: String,
    pub(crate) note: Option<String>,
    pub(crate) from: Vec<usize>,
    /// Which expression of the shader it is, with every call inlined.
    pub(crate) mark: Option<u32>,
    /// It rises as its work group runs.
    pub(crate) time: u32,
    /// How many calls it is within, and whether its file is not that of `main`.
    pub(crate) depth: u32,
    pub(crate) is_in_library: bool,
    /// Whether it names a place in memory that does not exist.
    pub(crate) is_out_of_range: bool,
}

impl Link {
    /// A link that no line of a shader made.
    pub(crate) fn outside(kind: LinkKind, expression: String, value: String) -> Self {
        Self {
            kind,
            moment: None,
            invocation: None,
            place: None,
            expression,
            value,
            note: None,
            from: Vec::new(),
            mark: None,
            time: 0,
            depth: 0,
            is_in_library: false,
            is_out_of_range: false,
        }
    }

    /// What it is.
    pub fn kind(&self) -> LinkKind {
        self.kind
    }

    /// The file and the line of the shader, unless it is outside any.
    pub fn line(&self) -> Option<(&Path, u32)> {
        self.place.as_ref().map(|place| (&*place.file, place.line))
    }

    /// The `gl_GlobalInvocationID` that computed it.
    pub fn invocation(&self) -> Option<[u32; 3]> {
        self.invocation
    }

    /// Its text in the source, or else what it is in a resource.
    pub fn expression(&self) -> &str {
        &self.expression
    }

    /// Its value, as GLSL would write it.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// The indices of the links that it came from.
    pub fn from(&self) -> &[usize] {
        &self.from
    }
}

/// All that a value depended on, from the store that made it back to the inputs. `Display` shows
/// it by line, with loops and libraries folded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chain {
    pub(crate) element: Element,
    /// As the reference executor has it.
    pub(crate) value: String,
    pub(crate) expected: Option<String>,
    /// The driver's value, if that is another.
    pub(crate) on_driver: Option<String>,
    /// Those that were raised on its lines.
    pub(crate) findings: Vec<Finding>,
    pub(crate) links: Vec<Link>,
    pub(crate) parting: Option<Parting>,
}

impl Chain {
    /// The first is the store, or else says why there was none.
    pub fn links(&self) -> &[Link] {
        &self.links
    }
}

/// How the chain of a neighbour that is right differs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parting {
    pub neighbour: Element,
    /// The first link at which they go different ways, with what the neighbour has there. `None`
    /// if they run the same lines.
    pub at: Option<(usize, Option<String>)>,
}
