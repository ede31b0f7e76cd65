//! The one error type, for a request that is malformed and for a check that failed.
//!
//! The kind decides the status of a case and the exit status. The message is for people only.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Place;

/// A result whose error is glassay's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader did not compile, had an error finding, or gave the wrong result.
    Failed,
    /// The request is malformed: a missing file, an unknown name, a wrong type.
    Invalid,
    /// There is no usable driver of OpenGL 4.3, or of OpenGL ES 3.1 where that was asked for.
    NoDriver,
    /// The reference executor lacks a feature that the shader or a resource needs.
    Unsupported,
}

/// Why something could not be done, or why a check failed.
///
/// `Debug` prints the same text as `Display`, so a `#[test]` that returns it reads well.
#[derive(Clone, Serialize, Deserialize)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    place: Option<Box<Place>>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            place: None,
        }
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Says where, unless a more exact place is already known.
    pub(crate) fn at<'a>(mut self, place: impl Into<Option<&'a Place>>) -> Self {
        if self.place.is_none() {
            self.place = place.into().cloned().map(Box::new);
        }
        self
    }

    /// Adds a line, if there is one.
    pub(crate) fn with_help(mut self, help: Option<String>) -> Self {
        self.message.extend(help.map(|help| format!("\n{help}")));
        self
    }

    /// Puts `subject` in front of the message.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.message = format!("{subject}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Some(place) if place.excerpt.is_some() => {
                write!(f, "{place}: {}\n{}", self.message, place.quote())
            }
            Some(place) => write!(f, "{place}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// An error in the request, formatted like `format!`.
macro_rules! invalid {
    ($($text:tt)*) => {
        $crate::model::Error::new($crate::model::ErrorKind::Invalid, format!($($text)*))
    };
}
/// An error in the shader or its results, formatted like `format!`.
macro_rules! failed {
    ($($text:tt)*) => {
        $crate::model::Error::new($crate::model::ErrorKind::Failed, format!($($text)*))
    };
}
/// A feature that the reference executor lacks, formatted like `format!`.
macro_rules! unsupported {
    ($($text:tt)*) => {
        $crate::model::Error::new($crate::model::ErrorKind::Unsupported, format!($($text)*))
    };
}

pub(crate) use {failed, invalid, unsupported};
