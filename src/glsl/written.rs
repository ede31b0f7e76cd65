//! A source as an application would give it to the driver: includes and defines in place, but
//! macros and conditionals left for the driver's own preprocessor.
//!
//! It is only compiled, never run. A driver may refuse it though it accepts the expanded tokens.

use super::rendered::Rendered;
use super::token::{Kind, Span, Token};

#[derive(Clone, Default)]
pub struct Written {
    /// Each logical line, without its comments.
    lines: Vec<(String, Span)>,
}

impl Written {
    pub fn add(&mut self, line: &[Token]) {
        let (Some(first), Some(last)) = (line.first(), line.last()) else {
            return;
        };
        let mut text = String::new();
        for token in line {
            // GLSL has no strings. The format of a print is only a placeholder to the driver.
            let spelling = if token.kind == Kind::Quoted {
                "0"
            } else {
                &token.text
            };
            text.extend([if token.spaced { " " } else { "" }, spelling]);
        }
        self.lines.push((text, first.span.to(last.span)));
    }

    /// Adds a line before the one that holds `token`.
    pub fn insert_before(&mut self, token: Span, text: String, span: Span) {
        let holds_token = |(_, line): &(String, Span)| {
            line.file == token.file && (line.start..line.end).contains(&token.start)
        };
        let position = self.lines.iter().position(holds_token);
        self.lines
            .insert(position.unwrap_or(self.lines.len()), (text, span));
    }

    /// Adds its lines to a text that has its `#version`.
    pub fn render(&self, rendered: &mut Rendered) {
        rendered.is_unexpanded = true;
        for (text, span) in &self.lines {
            rendered.add_line(text, *span);
            // The log must count the lines of this text, whatever the user's `#line` says.
            let directive = text.trim_start().strip_prefix('#').map(str::trim_start);
            if directive.is_some_and(|directive| directive.starts_with("line")) {
                rendered.add_line(&format!("#line {}", rendered.next_line() + 1), *span);
            }
        }
    }
}
