//! What glassay found wrong with a run.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Place;
use super::words::{named_enum, thousands};

named_enum! {
    /// A kind of finding. docs/findings.md describes each.
    Code as "finding" {
        ClampedStore = "clamped-store",
        NanStore = "nan-store",
        Unwritten = "unwritten",
        UninitRead = "uninit-read",
        ImageBounds = "image-bounds",
        BufferBounds = "buffer-bounds",
        ArrayBounds = "array-bounds",
        Race = "race",
        PossibleRace = "possible-race",
        DivergentBarrier = "divergent-barrier",
        DivisionByZero = "division-by-zero",
        UndefinedMath = "undefined-math",
        UnsignedWrap = "unsigned-wrap",
        RunawayLoop = "runaway-loop",
        LoopTruncated = "loop-truncated",
        AssertFailed = "assert-failed",
        FormatMismatch = "format-mismatch",
        LayerMismatch = "layer-mismatch",
        LayoutMismatch = "layout-mismatch",
        MissingBarrier = "missing-barrier",
        OverLimit = "over-limit",
        UnsetUniform = "unset-uniform",
    }
}

named_enum! {
    /// An error fails the case. A warning is only printed.
    Level as "level" {
        Warning = "warning",
        Error = "error",
    }
}

impl Code {
    pub(crate) fn level(self) -> Level {
        match self {
            Self::ImageBounds
            | Self::PossibleRace
            | Self::UndefinedMath
            | Self::UnsignedWrap
            | Self::UnsetUniform => Level::Warning,
            _ => Level::Error,
        }
    }

    /// Whether only the sanitizer can find it. Those codes are declared first.
    pub(crate) fn needs_sanitizer(self) -> bool {
        self < Self::FormatMismatch
    }

    /// Whether the uninstrumented shader could hang or fault the GPU.
    pub(crate) fn makes_plain_run_unsafe(self) -> bool {
        matches!(
            self,
            Self::DivergentBarrier | Self::RunawayLoop | Self::BufferBounds | Self::ArrayBounds
        )
    }
}

/// The other side of a finding that involves two places.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Party {
    pub place: Place,
    pub invocation: Option<[u32; 3]>,
}

/// One fault at one place in a shader or a case. `Display` gives the full report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub(crate) code: Code,
    pub(crate) level: Level,
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
    pub(crate) step: Option<usize>,
    pub(crate) iteration: Option<u64>,
    pub(crate) count: Option<u64>,
    /// Occurrences in later dispatches, which the message does not count.
    pub(crate) later: u64,
    pub(crate) invocation: Option<[u32; 3]>,
    pub(crate) other: Option<Party>,
    /// The image, level and texel concerned.
    pub(crate) texel: Option<(String, u32, [u32; 3])>,
    pub(crate) notes: Vec<String>,
    pub(crate) help: Option<String>,
    /// Whether the case asked for it, so that it does not fail.
    pub(crate) expected: bool,
}

impl Finding {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            code,
            level: code.level(),
            message: message.into(),
            place: None,
            step: None,
            iteration: None,
            count: None,
            later: 0,
            invocation: None,
            other: None,
            texel: None,
            notes: Vec::new(),
            help: None,
            expected: false,
        }
    }

    pub(crate) fn at<'a>(self, place: impl Into<Option<&'a Place>>) -> Self {
        Self {
            place: place.into().cloned(),
            ..self
        }
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    /// The kind of fault.
    pub fn code(&self) -> Code {
        self.code
    }

    /// Whether it is an error or a warning.
    pub fn level(&self) -> Level {
        self.level
    }

    /// What happened, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The user's file that it is in.
    pub fn file(&self) -> Option<&Path> {
        self.place.as_ref().map(|place| &*place.file)
    }

    /// The line of that file, from 1.
    pub fn line(&self) -> Option<u32> {
        self.place.as_ref().map(|place| place.line)
    }

    /// The lowest `gl_GlobalInvocationID` that it happened to.
    pub fn invocation(&self) -> Option<[u32; 3]> {
        self.invocation
    }

    /// How often it happened.
    pub fn count(&self) -> Option<u64> {
        self.count
    }

    /// Whether the two are one fault, met twice.
    pub(crate) fn same_site(&self, other: &Self) -> bool {
        let image = |finding: &Self| finding.texel.as_ref().map(|(image, ..)| image.clone());
        let same_subject = match self.code {
            Code::Unwritten => image(self) == image(other) && self.message == other.message,
            code => code.needs_sanitizer() || self.message == other.message,
        };
        self.code == other.code && self.place == other.place && same_subject
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}[{}]: {}", self.level, self.code, self.message)?;
        let other = self
            .other
            .as_ref()
            .map(|other| &other.place)
            .filter(|&other| Some(other) != self.place.as_ref());
        for (arrow, place) in [("-->", self.place.as_ref()), (":::", other)] {
            let Some(place) = place else { continue };
            write!(f, "\n{}{arrow} {place}", place.gutter())?;
            if place.excerpt.is_some() {
                write!(f, "\n{}", place.quote())?;
            }
        }
        let gutter = self.place.as_ref().map_or("  ".into(), Place::gutter);
        for note in &self.notes {
            write!(f, "\n{gutter} = {note}")?;
        }
        match (self.step, self.iteration) {
            (Some(step), Some(iteration)) => {
                write!(f, "\n{gutter} = in step {step}, iteration {iteration}")?
            }
            (Some(step @ 1..), None) => write!(f, "\n{gutter} = in step {step}")?,
            _ => {}
        }
        if self.later > 0 {
            write!(
                f,
                "\n{gutter} = and {} more in later dispatches",
                thousands(self.later)
            )?;
        }
        self.help
            .iter()
            .try_for_each(|help| write!(f, "\n{gutter} = help: {help}"))
    }
}

/// A check that could not be made, so that its silence proves nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NotChecked {
    /// A finding's code, or `all`.
    pub check: String,
    /// What stood in the way.
    pub reason: String,
}

impl NotChecked {
    pub(crate) fn new(check: impl ToString, reason: impl Into<String>) -> Self {
        Self {
            check: check.to_string(),
            reason: reason.into(),
        }
    }
}

impl fmt::Display for NotChecked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "not checked[{}]: {}", self.check, self.reason)
    }
}
