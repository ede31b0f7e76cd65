//! A preprocessed source, and the text that the driver is given for it.

use std::fmt::Write;
use std::ops::Range;

use super::sources::Sources;
use super::token::{Kind, Span, Token, spell, tokens_at};
use crate::model::Place;
use crate::model::words::joined;

/// The uniforms through which one piece of a split dispatch learns of the whole.
pub const FIRST_GROUP: &str = "glassay_first_group";
pub const GROUP_COUNT: &str = "glassay_group_count";

/// An `#extension` or `#pragma`, which is the driver's to read.
#[derive(Clone)]
pub struct Directive {
    /// The token that it stands before.
    pub before: usize,
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Default)]
pub struct Unit {
    pub sources: Sources,
    /// What follows `#version`.
    pub version: String,
    pub version_span: Span,
    pub directives: Vec<Directive>,
    pub tokens: Vec<Token>,
}

/// Text for the driver, with the origin of each of its parts.
#[derive(Default)]
pub struct Rendered {
    pub text: String,
    /// For each line, the column at which each part starts.
    lines: Vec<Vec<(usize, Span)>>,
    line_start: usize,
}

impl Rendered {
    fn push(&mut self, text: &str, span: Span, own_line: bool) {
        let last = self
            .lines
            .last()
            .and_then(|parts| parts.last())
            .map(|(_, last)| (last.file, last.line));
        if own_line
            || self.text[self.line_start..].starts_with('#')
            || last != Some((span.file, span.line))
        {
            self.text += if self.text.is_empty() { "" } else { "\n" };
            self.line_start = self.text.len();
            self.lines.push(Vec::new());
        }
        self.lines
            .last_mut()
            .into_iter()
            .for_each(|parts| parts.push((self.text.len() - self.line_start + 1, span)));
        let _ = write!(self.text, "{text} ");
    }

    /// Where a line and column of the text came from. With no column, the whole line.
    pub fn origin(&self, line: usize, column: Option<usize>) -> Option<Span> {
        let parts = self
            .lines
            .get(line.saturating_sub(1))
            .or(self.lines.last())?;
        let whole = parts.first()?.1.to(parts.last()?.1);
        Some(
            column
                .and_then(|column| parts.iter().rfind(|(start, _)| *start <= column))
                .map_or(whole, |(_, span)| *span),
        )
    }
}

impl Unit {
    pub fn version_number(&self) -> u32 {
        self.version
            .split(' ')
            .next()
            .and_then(|number| number.parse().ok())
            .unwrap_or(0)
    }

    pub fn span(&self, tokens: &Range<usize>) -> Span {
        let span_of = |index: usize| {
            self.tokens
                .get(index)
                .or(self.tokens.last())
                .map(|token| token.span)
                .unwrap_or_default()
        };
        span_of(tokens.start).to(span_of(tokens.end.saturating_sub(1).max(tokens.start)))
    }

    pub fn place(&self, tokens: &Range<usize>) -> Place {
        self.sources.place(self.span(tokens))
    }

    /// The tokens as a message quotes them.
    pub fn quote(&self, tokens: &Range<usize>) -> String {
        const QUOTED_TOKENS: usize = 24;
        let shown = spell(&self.tokens[tokens.start..tokens.end.min(tokens.start + QUOTED_TOKENS)]);
        if tokens.len() > QUOTED_TOKENS {
            shown + "…"
        } else {
            shown
        }
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is(word))
    }

    /// Declares a local size after the leading directives.
    pub fn declare_local_size(&mut self, [x, y, z]: [u32; 3]) {
        let declaration = tokens_at(
            &format!("layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;"),
            self.version_span,
        );
        self.directives
            .iter_mut()
            .filter(|directive| directive.before > 0)
            .for_each(|later| later.before += declaration.len());
        self.tokens.splice(0..0, declaration);
    }

    /// The uninstrumented shader. With `split`, its local size, it can run as one piece of a larger dispatch.
    pub fn render(&self, split: Option<[u32; 3]>) -> Rendered {
        let mut rendered = Rendered::default();
        rendered.push(
            &format!("#version {}", self.version),
            self.version_span,
            true,
        );
        let mut directives = self.directives.iter().peekable();
        for (index, token) in self.tokens.iter().enumerate() {
            while let Some(directive) = directives.next_if(|directive| directive.before <= index) {
                rendered.push(&directive.text, directive.span, true);
            }
            if index == 0 && split.is_some() {
                rendered.push(&split_declarations(), token.span, true);
            }
            let shifted = split.and_then(|local_size| split_builtin(&token.text, local_size));
            rendered.push(
                shifted.as_deref().unwrap_or(self.plain_text(index)),
                token.span,
                false,
            );
        }
        directives.for_each(|directive| rendered.push(&directive.text, directive.span, true));
        rendered.text.push('\n');
        rendered
    }

    /// An assertion or a print becomes a comma expression, so its arguments are still evaluated once.
    pub fn plain_text(&self, index: usize) -> &str {
        let token = &self.tokens[index];
        let is_format =
            token.kind == Kind::Quoted && index >= 2 && self.tokens[index - 2].is("GLASSAY_PRINTF");
        match &*token.text {
            "GLASSAY_ASSERT" | "GLASSAY_PRINTF" => "",
            _ if is_format => "0",
            text => text,
        }
    }
}

pub fn split_declarations() -> String {
    format!("uniform uvec3 {FIRST_GROUP}, {GROUP_COUNT};")
}

/// What a built-in would be if the dispatch were not split.
pub fn split_builtin(name: &str, local_size: [u32; 3]) -> Option<String> {
    match name {
        "gl_WorkGroupID" => Some(format!("({name} + {FIRST_GROUP})")),
        "gl_GlobalInvocationID" => Some(format!(
            "({name} + {FIRST_GROUP} * uvec3({}))",
            joined(local_size, ", ")
        )),
        "gl_NumWorkGroups" => Some(GROUP_COUNT.into()),
        _ => None,
    }
}
