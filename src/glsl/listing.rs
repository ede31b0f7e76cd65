//! A preprocessed source laid out for people: a statement to a line, indented.

use super::token::{Token, lex};
use super::unit::Unit;

/// What a `{` opens.
#[derive(Clone, Copy, PartialEq)]
enum Brace {
    Statements,
    /// Members, or the body of `do`: the statement goes on after the `}`.
    Unfinished,
    Initialiser,
}

#[derive(Default)]
struct Page {
    text: String,
    line: String,
    braces: Vec<Brace>,
    parentheses: usize,
}

impl Unit {
    /// Source that preprocesses to the same tokens and directives.
    pub fn listing(&self) -> String {
        self.listing_with(|index| &self.tokens[index].text)
    }

    /// The same, as a driver is given it: without glassay's assertions and prints.
    #[cfg(feature = "cli")]
    pub fn plain_listing(&self) -> String {
        self.listing_with(|index| self.plain_text(index))
    }

    fn listing_with<'a>(&'a self, text_of: impl Fn(usize) -> &'a str) -> String {
        let mut page = Page {
            text: format!("#version {}\n", self.version),
            ..Page::default()
        };
        let mut directives = self.directives.iter().peekable();
        for (index, token) in self.tokens.iter().enumerate() {
            while let Some(directive) = directives.next_if(|directive| directive.before <= index) {
                page.end_line();
                page.text.extend([&directive.text, "\n"]);
            }
            let before = index.checked_sub(1).map_or("", &text_of);
            page.add(
                before,
                text_of(index),
                token.spaced,
                self.tokens.get(index + 1),
            );
        }
        page.end_line();
        page.text
            .extend(directives.flat_map(|directive| [&directive.text, "\n"]));
        page.text
    }
}

impl Page {
    fn add(&mut self, before: &str, text: &str, spaced: bool, next: Option<&Token>) {
        let closed = if text == "}" { self.braces.pop() } else { None };
        if closed.is_some_and(|brace| brace != Brace::Initialiser) {
            self.end_line();
        }
        let hugs = matches!(text, ";" | "," | ")" | "]") || matches!(before, "(" | "[");
        if self.line.is_empty() {
            self.line = "    ".repeat(self.braces.len());
        } else if (spaced && !hugs) || text == "{" || would_merge(before, text) {
            self.line.push(' ');
        }
        self.line += text;
        match text {
            "(" => self.parentheses += 1,
            ")" => self.parentheses = self.parentheses.saturating_sub(1),
            "{" => self.open(before),
            "}" if closed == Some(Brace::Statements)
                && !next.is_some_and(|next| next.is("else")) =>
            {
                self.end_line()
            }
            ";" if self.parentheses == 0 => self.end_line(),
            ":" if matches!(
                self.line.split([' ', ':']).find(|word| !word.is_empty()),
                Some("case" | "default")
            ) =>
            {
                self.end_line()
            }
            _ => {}
        }
    }

    fn open(&mut self, before: &str) {
        let brace = match before {
            _ if before == "=" || self.braces.last() == Some(&Brace::Initialiser) => {
                Brace::Initialiser
            }
            ")" | "else" | ";" | "{" | "}" | ":" => Brace::Statements,
            _ => Brace::Unfinished,
        };
        if brace == Brace::Statements && self.braces.is_empty() {
            self.text.push('\n');
        }
        if brace != Brace::Initialiser {
            self.end_line();
        }
        self.braces.push(brace);
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() {
            self.text.extend([&std::mem::take(&mut self.line), "\n"]);
        }
    }
}

/// Whether two tokens would read as something else with no space between them.
fn would_merge(first: &str, second: &str) -> bool {
    let lexed = lex(&[first, second].concat(), 0);
    !first.is_empty()
        && !lexed
            .lines
            .first()
            .is_some_and(|tokens| tokens[0].is(first))
}

#[cfg(test)]
mod tests {
    fn listing(source: &str) -> String {
        crate::glsl::testing::unit(source).unwrap().listing()
    }

    #[test]
    fn statements_get_lines_of_their_own() {
        let source = "#version 430
            #extension GL_ARB_gpu_shader_int64 : enable
            #define NEGATIVE -1
            buffer B { int n; } b; void main() { int a[2] = {1, -NEGATIVE};
            for (int i = 0; i < 2; i++) if (a[i] > 0) { b.n++; } else { do { b.n--; }
            while (false); } switch (b.n) { case 1: break; } }";
        let expected = "#version 430
#extension GL_ARB_gpu_shader_int64 : enable
buffer B {
    int n;
} b;

void main() {
    int a[2] = {1, - -1};
    for (int i = 0; i < 2; i++) if (a[i] > 0) {
        b.n++;
    } else {
        do {
            b.n--;
        } while (false);
    }
    switch (b.n) {
        case 1:
        break;
    }
}
";
        assert_eq!(listing(source), expected);
        assert_eq!(listing(expected), expected);
    }
}
