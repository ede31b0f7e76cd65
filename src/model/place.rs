use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Characters of a long line that are quoted around the mark.
const QUOTED_WIDTH: usize = 200;

/// A line of one of the user's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: PathBuf,
    pub line: u32,
    pub excerpt: Option<Excerpt>,
}

/// A source line in three parts, with the middle one marked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Excerpt {
    pub before: String,
    pub marked: String,
    pub after: String,
}

impl Excerpt {
    pub fn new(before: &str, marked: &str, after: &str) -> Self {
        let start = before
            .char_indices()
            .rev()
            .nth(QUOTED_WIDTH)
            .map_or(0, |(at, _)| at);
        let shown = |text: &str| {
            text.chars()
                .take(QUOTED_WIDTH + 1)
                .collect::<String>()
                .replace('\t', "    ")
        };
        Self {
            before: shown(&before[start..]),
            marked: shown(marked),
            after: shown(after.trim_end()),
        }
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

    /// The gutter that lines up under [`Self::quote`].
    pub fn gutter(&self) -> String {
        " ".repeat(self.line.to_string().len().max(2))
    }

    /// The source line with carets under the marked part.
    pub fn quote(&self) -> String {
        let Some(Excerpt {
            before,
            marked,
            after,
        }) = &self.excerpt
        else {
            return String::new();
        };
        let gutter = self.gutter();
        let indent = " ".repeat(before.chars().count());
        let carets = "^".repeat(marked.chars().count().max(1));
        format!(
            "{gutter} |\n{:>2} | {before}{marked}{after}\n{gutter} | {indent}{carets}",
            self.line
        )
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}
