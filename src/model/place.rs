//! A place in one of the user's files.
//!
//! A place carries the text of its own line, so that a report shows what ran even if the file has
//! changed since, or was never on disk.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

/// How many characters are kept of each part of a long line.
const KEPT_CHARACTERS: usize = 200;

/// A line of one of the user's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: PathBuf,
    /// From 1.
    pub line: u32,
    pub excerpt: Option<Excerpt>,
}

/// A source line in three parts, with the middle one marked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Excerpt {
    pub before: String,
    pub marked: String,
    pub after: String,
    /// How many characters at the start of a long line are not in `before`.
    #[serde(default)]
    pub dropped: usize,
}

impl Excerpt {
    pub fn new(before: &str, marked: &str, after: &str) -> Self {
        let dropped = before.chars().count().saturating_sub(KEPT_CHARACTERS);
        let start_of = |text: &str| text.chars().take(KEPT_CHARACTERS).collect::<String>();
        let kept = start_of(marked);
        // What follows a mark that was cut short is more of the mark.
        let after = if kept.len() < marked.len() {
            "..."
        } else {
            after.trim_end()
        };
        Self {
            before: before.chars().skip(dropped).collect(),
            marked: kept,
            after: start_of(after),
            dropped,
        }
    }

    /// The line, with spaces for its dropped start so that columns stay true, and the marked bytes.
    pub(super) fn line(&self) -> (String, Range<usize>) {
        let padding = " ".repeat(self.dropped);
        let start = padding.len() + self.before.len();
        let text = [padding.as_str(), &self.before, &self.marked, &self.after].concat();
        (text, start..start + self.marked.len())
    }
}

impl Place {
    pub fn new(file: impl AsRef<Path>, line: u32) -> Self {
        Self {
            file: file.as_ref().to_owned(),
            line,
            excerpt: None,
        }
    }

    /// Spaces as wide as the line number in [`Self::quote`].
    pub fn gutter(&self) -> String {
        " ".repeat(self.line.to_string().len())
    }

    /// The source line with carets under the marked part, or nothing if the line is not known.
    pub fn quote(&self) -> String {
        let Some((text, marked)) = self.excerpt.as_ref().map(Excerpt::line) else {
            return String::new();
        };
        let snippet = Snippet::source(text)
            .line_start(self.line as usize)
            .annotation(AnnotationKind::Primary.span(marked));
        Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)])
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}
