//! The files of one shader, and the way from a span back to the user's line.

use std::collections::HashMap;
use std::path::PathBuf;

use super::token::{Lexed, Span, has_more_tokens, lex};
use crate::model::place::Excerpt;
use crate::model::words::thousands;
use crate::model::{Code, Error, Place, Result, bounds, invalid};

#[derive(Clone)]
struct File {
    path: PathBuf,
    text: String,
    /// Lines of the user's file that stand before `text`.
    lines_before: u32,
    line_starts: Vec<usize>,
}

#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<File>,
    allowed: HashMap<(PathBuf, u32), Vec<Code>>,
    /// Of all the files together.
    size: Size,
}

/// How much source there is. Tokens are what takes memory, some 200 bytes each.
#[derive(Clone, Copy, Default)]
pub struct Size {
    bytes: usize,
    tokens: usize,
}

impl Size {
    /// Fails once the sum is past a limit.
    pub fn add(&mut self, bytes: usize, tokens: usize) -> Result<()> {
        self.bytes += bytes;
        self.tokens += tokens;
        if self.bytes > bounds::SOURCE_BYTES || self.tokens > bounds::SOURCE_TOKENS {
            return Err(too_long());
        }
        Ok(())
    }
}

fn too_long() -> Error {
    invalid!(
        "the shader with its includes is larger than the limit of {} MiB, or of {} tokens",
        bounds::SOURCE_BYTES >> 20,
        thousands(bounds::SOURCE_TOKENS)
    )
}

impl Sources {
    /// A file that takes the shader past a limit is refused before it is split into tokens.
    pub fn add(&mut self, path: PathBuf, first_line: u32, text: &str) -> Result<Lexed> {
        let about_it = |error: Error| error.about(path.display());
        self.size.add(text.len(), 0).map_err(about_it)?;
        let text = text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        if has_more_tokens(&text, bounds::SOURCE_TOKENS - self.size.tokens) {
            return Err(about_it(too_long()));
        }
        let lexed = lex(&text, self.files.len() as u32);
        self.size
            .add(0, lexed.lines.iter().map(Vec::len).sum())
            .map_err(about_it)?;
        let line_starts = std::iter::once(0)
            .chain(text.match_indices('\n').map(|(at, _)| at + 1))
            .collect();
        self.files.push(File {
            path,
            text,
            lines_before: first_line - 1,
            line_starts,
        });
        lexed
            .comments
            .iter()
            .try_for_each(|&comment| self.read_allowance(comment))?;
        Ok(lexed)
    }

    /// `glassay: allow(a, b)` covers its own line and the next.
    fn read_allowance(&mut self, comment: Span) -> Result<()> {
        let text =
            &self.files[comment.file as usize].text[comment.start as usize..comment.end as usize];
        let list = text
            .split_once("glassay:")
            .and_then(|(_, rest)| rest.trim_start().strip_prefix("allow(")?.split_once(')'));
        let Some((list, _)) = list else { return Ok(()) };
        let place = self.place(comment);
        let codes: Vec<Code> = list
            .split(',')
            .map(|code| code.trim().parse())
            .collect::<Result<_>>()
            .map_err(|error| error.at(&place))?;
        let last = place.line + text.matches('\n').count() as u32;
        for line in place.line..=last + 1 {
            self.allowed
                .entry((place.file.clone(), line))
                .or_default()
                .extend(&codes);
        }
        Ok(())
    }

    /// Takes in the files of another source. Gives what their numbers have risen by.
    pub fn append(&mut self, other: &Self) -> u32 {
        let shift = self.files.len() as u32;
        self.files.extend_from_slice(&other.files);
        self.allowed.extend(other.allowed.clone());
        shift
    }

    pub fn allows(&self, code: Code, place: &Place) -> bool {
        self.allowed
            .get(&(place.file.clone(), place.line))
            .is_some_and(|codes| codes.contains(&code))
    }

    /// The codes that comments allow, on any line.
    pub fn allowed_codes(&self) -> impl Iterator<Item = Code> {
        self.allowed.values().flatten().copied()
    }

    pub fn path(&self, file: u32) -> &PathBuf {
        &self.files[file as usize].path
    }

    /// The length of a file, in bytes.
    pub fn bytes(&self, file: u32) -> usize {
        self.files[file as usize].text.len()
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|file| &file.path)
    }

    /// The span's line, without quoting it.
    pub fn line(&self, span: Span) -> Place {
        let file = &self.files[span.file as usize];
        Place::new(&file.path, file.lines_before + span.line.max(1))
    }

    pub fn place(&self, span: Span) -> Place {
        let file = &self.files[span.file as usize];
        let line = span.line.max(1) as usize;
        let line_end = file
            .line_starts
            .get(line)
            .map_or(file.text.len(), |next| next - 1);
        let (start, end) = (span.start as usize, (span.end as usize).min(line_end));
        let excerpt = Excerpt::new(
            &file.text[file.line_starts[line - 1]..start],
            &file.text[start..end],
            &file.text[end..line_end],
        );
        Place {
            excerpt: Some(excerpt),
            ..self.line(span)
        }
    }
}
