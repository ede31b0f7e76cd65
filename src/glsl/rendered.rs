//! Text for the driver, with the way from its lines and columns back to the user's files.

use super::token::Span;

#[derive(Default)]
pub struct Rendered {
    pub text: String,
    /// For each line, the column at which each part starts, and where that part came from.
    lines: Vec<Vec<(usize, Span)>>,
    line_start: usize,
    /// Whether the driver's columns mean nothing, as it counts them after expanding macros.
    pub is_unexpanded: bool,
}

impl Rendered {
    /// Adds a part that has a line to itself.
    pub fn add_line(&mut self, text: &str, span: Span) {
        self.end_line();
        self.add(text, span);
        self.end_line();
    }

    /// Adds a part, on the same line as the last if they came from one line.
    pub fn add(&mut self, text: &str, span: Span) {
        let last = self.lines.last().and_then(|parts| parts.last());
        if last.is_some_and(|(_, last)| (last.file, last.line) != (span.file, span.line)) {
            self.end_line();
        }
        let part = (self.text.len() - self.line_start + 1, span);
        match self.lines.last_mut() {
            Some(parts) if self.text.len() > self.line_start => parts.push(part),
            _ => self.lines.push(vec![part]),
        }
        self.text.extend([text, " "]);
    }

    pub fn end_line(&mut self) {
        if self.text.len() > self.line_start {
            self.text.push('\n');
            self.line_start = self.text.len();
        }
    }

    /// The number that the next line will have.
    pub fn next_line(&self) -> usize {
        self.lines.len() + 1
    }

    /// Where a line and column of the text came from. With no column, the whole line.
    /// Drivers give line 0 for what they cannot place.
    pub fn origin(&self, line: usize, column: Option<usize>) -> Option<Span> {
        let parts = self.lines.get(line.checked_sub(1)?).or(self.lines.last())?;
        let whole = parts.first()?.1.to(parts.last()?.1);
        let column = column.filter(|_| !self.is_unexpanded);
        let part = column.and_then(|column| parts.iter().rfind(|(start, _)| *start <= column));
        Some(part.map_or(whole, |(_, span)| *span))
    }
}
