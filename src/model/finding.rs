//! What glassay found wrong with a run.
//!
//! A finding is built where the fault is understood: `Finding::new(code, message)`, then a place,
//! notes that give the evidence, and help that says what to change. Every report starts from it.

use std::fmt;
use std::path::Path;

use annotate_snippets::Renderer;
use serde::{Deserialize, Serialize};

use super::diagnostic::{Diagnostic, Mark};
use super::words::thousands;
use super::{Call, Code, Level, Place};

/// A step of a case, as messages name it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StepName {
    /// Among the steps at the top level, from 0.
    pub index: usize,
    /// Its own line, if it is one of several inside that step.
    pub line: Option<u32>,
}

impl fmt::Display for StepName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "the step on line {line}"),
            None => write!(f, "step {}", self.index),
        }
    }
}

/// The other side of a finding that involves two places.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Party {
    pub place: Place,
    pub invocation: Option<[u32; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// It is the same mistake, met in another place.
    Alike,
    /// It comes of the bad value that the other left.
    Follows,
}

/// The finding that another belongs beneath.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub code: Code,
    pub place: Option<Place>,
    pub relation: Relation,
}

/// One fault at one place in a shader or a case. `Display` gives the full report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub(crate) code: Code,
    pub(crate) level: Level,
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
    /// What happens at `place`, in a few words that are drawn beside it.
    #[serde(default)]
    pub(crate) label: Option<String>,
    /// The same for the place of `other`.
    #[serde(default)]
    pub(crate) other_label: Option<String>,
    /// The step of the case, from 0.
    pub(crate) step: Option<usize>,
    /// The line of the step within it, if that is a group.
    #[serde(default)]
    pub(crate) step_line: Option<u32>,
    /// The turn of that step's `repeat` or `each`.
    pub(crate) iteration: Option<u64>,
    pub(crate) count: Option<u64>,
    /// Occurrences in later dispatches, which the message does not count.
    pub(crate) later: u64,
    pub(crate) invocation: Option<[u32; 3]>,
    pub(crate) other: Option<Party>,
    /// In a captured application: the call that it is about, and then an earlier one that has a
    /// part in it.
    #[serde(default)]
    pub(crate) calls: Vec<Call>,
    /// The image, level and texel concerned.
    pub(crate) texel: Option<(String, u32, [u32; 3])>,
    pub(crate) notes: Vec<String>,
    pub(crate) help: Option<String>,
    /// What takes the place of `help` if the finding is about a captured application's calls.
    #[serde(default)]
    pub(crate) application_help: Option<String>,
    /// The resource, variable or array concerned.
    #[serde(default)]
    pub(crate) subject: Option<String>,
    /// The calls in the shader that led to `place`, innermost first.
    #[serde(default)]
    pub(crate) callers: Vec<Place>,
    #[serde(default)]
    pub(crate) cause: Option<Cause>,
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
            label: None,
            other_label: None,
            step: None,
            step_line: None,
            iteration: None,
            count: None,
            later: 0,
            invocation: None,
            other: None,
            calls: Vec::new(),
            texel: None,
            notes: Vec::new(),
            help: None,
            application_help: None,
            subject: None,
            callers: Vec::new(),
            cause: None,
            expected: false,
        }
    }

    pub(crate) fn at<'a>(self, place: impl Into<Option<&'a Place>>) -> Self {
        Self {
            place: place.into().cloned(),
            ..self
        }
    }

    /// Says in a few words what happens at the finding's own place.
    pub(crate) fn label(self, text: impl Into<String>) -> Self {
        Self {
            label: Some(text.into()),
            ..self
        }
    }

    /// Labels the finding's own place, and that of the other party.
    pub(crate) fn labelled(self, own: impl Into<String>, other: impl Into<String>) -> Self {
        Self {
            other_label: Some(other.into()),
            ..self.label(own)
        }
    }

    pub(crate) fn set_step(&mut self, step: StepName) {
        (self.step, self.step_line) = (Some(step.index), step.line);
    }

    pub(crate) fn about(self, subject: impl Into<String>) -> Self {
        Self {
            subject: Some(subject.into()),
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

    /// Help that says what to change in a case file, and what in the application.
    pub(crate) fn help_each(self, in_case: &str, in_application: &str) -> Self {
        Self {
            application_help: Some(in_application.to_owned()),
            ..self.help(format!("{in_case}; in the application, {in_application}"))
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

    /// The notes, and after them when it happened and how often it recurred.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let unplaced = self.calls.iter().filter(|call| call.place().is_none());
        let described = unplaced.map(|call| match &call.label {
            Some(label) => format!("{call}: {label}"),
            None => call.to_string(),
        });
        let mut remarks: Vec<String> = described.collect();
        for call in &self.callers {
            let text = call
                .excerpt
                .as_ref()
                .map_or("the call", |excerpt| &excerpt.marked);
            remarks.push(format!("called by `{text}` at {call}"));
        }
        remarks.extend(self.notes.clone());
        if let Some(index) = self.step {
            let step = StepName {
                index,
                line: self.step_line,
            };
            match self.iteration {
                Some(turn) => remarks.push(format!("in {step}, iteration {turn}")),
                None if step != StepName::default() => remarks.push(format!("in {step}")),
                None => {}
            }
        }
        if self.later > 0 {
            let later = thousands(self.later);
            remarks.push(format!("and {later} more in later dispatches"));
        }
        remarks
    }

    /// The finding's own place, and then the other party's, unless that would add nothing.
    /// An application's calls are marked too.
    pub(crate) fn marks(&self) -> Vec<Mark<'_>> {
        let own = self.place.as_ref().map(|place| Mark {
            place,
            label: self.label.as_deref(),
        });
        let other = self.other.as_ref().map(|party| Mark {
            place: &party.place,
            label: self.other_label.as_deref(),
        });
        let adds_something =
            |other: &Mark| other.label.is_some() || Some(other.place) != self.place.as_ref();
        let in_shader = own.into_iter().chain(other.filter(adds_something));
        let calls = self.calls.iter().filter_map(|call| {
            let label = call.label.as_deref();
            call.place().map(|place| Mark { place, label })
        });
        // What is found without running the shader is the application's mistake.
        match self.code.needs_sanitizer() {
            true => in_shader.chain(calls).collect(),
            false => calls.chain(in_shader).collect(),
        }
    }

    /// The finding, ready to be drawn.
    pub(crate) fn diagnostic(&self) -> Diagnostic<'_> {
        Diagnostic {
            level: self.level,
            code: self.code,
            message: &self.message,
            marks: self.marks(),
            notes: self.remarks(),
            help: self.help.as_deref(),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.diagnostic().draw(&Renderer::plain()))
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
