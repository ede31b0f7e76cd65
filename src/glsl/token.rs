//! Splits text into logical lines of tokens, as the preprocessor sees them.

use std::rc::Rc;

/// Bytes of one of the user's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: u32,
    pub line: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`, where they are in one file.
    pub fn to(self, last: Self) -> Self {
        if self.file == last.file {
            Self {
                end: self.end.max(last.end),
                ..self
            }
        } else {
            self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Quoted,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    /// For a token from a macro, where the macro is used.
    pub span: Span,
    /// Whether space stands before it.
    pub spaced: bool,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

#[derive(Default)]
pub struct Lexed {
    pub lines: Vec<Vec<Token>>,
    pub comments: Vec<Span>,
    /// A block comment that never ends.
    pub open_comment: Option<Span>,
}

const SYMBOLS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=", "##",
];

/// Lines must end in `\n` alone.
pub fn lex(text: &str, file: u32) -> Lexed {
    let mut lexed = Lexed::default();
    let (mut tokens, mut at, mut line, mut spaced) = (Vec::<Token>::new(), 0, 1, true);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (len, kind) = measure(rest, first);
        let span = Span {
            file,
            line,
            start: at as u32,
            end: (at + len) as u32,
        };
        let piece = &rest[..len];
        match kind {
            Some(kind) => tokens.push(Token {
                kind,
                text: piece.replace("\\\n", "").into(),
                span,
                spaced,
            }),
            None if first == '\n' && !tokens.is_empty() => {
                lexed.lines.push(std::mem::take(&mut tokens))
            }
            None if piece.starts_with("/*") && !piece[2..].ends_with("*/") => {
                lexed.open_comment = Some(span)
            }
            None if first == '/' => lexed.comments.push(span),
            None => {}
        }
        spaced = kind.is_none() && (spaced || first != '\\');
        line += piece.bytes().filter(|&byte| byte == b'\n').count() as u32;
        at += len;
    }
    lexed.lines.extend((!tokens.is_empty()).then_some(tokens));
    lexed
}

/// The length of what `rest` starts with, and its kind if it is a token.
fn measure(rest: &str, first: char) -> (usize, Option<Kind>) {
    let bytes = rest.as_bytes();
    let run = |belongs: &dyn Fn(usize) -> bool| {
        let mut len = 1;
        while len < bytes.len() && (bytes[len..].starts_with(b"\\\n") || belongs(len)) {
            len += if bytes[len..].starts_with(b"\\\n") {
                2
            } else {
                1
            };
        }
        len
    };
    let in_word = |i: usize| bytes[i].is_ascii_alphanumeric() || bytes[i] == b'_';
    match bytes {
        [b'\\', b'\n', ..] => (2, None),
        [b'/', b'/', ..] => (run(&|i| bytes[i] != b'\n'), None),
        [b'/', b'*', ..] => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), None),
        [b'0', b'x' | b'X', ..] => (run(&in_word), Some(Kind::Number)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let signs_exponent = |i: usize| matches!(bytes[i - 1..=i], [b'e' | b'E', b'+' | b'-']);
            (
                run(&|i| in_word(i) || bytes[i] == b'.' || signs_exponent(i)),
                Some(Kind::Number),
            )
        }
        [b'"', ..] => {
            let mut len = 1;
            while len < bytes.len() && !matches!(bytes[len], b'"' | b'\n') {
                len += if bytes[len] == b'\\' && bytes.get(len + 1).is_some_and(u8::is_ascii) {
                    2
                } else {
                    1
                };
            }
            if bytes.get(len) == Some(&b'"') {
                (len + 1, Some(Kind::Quoted))
            } else {
                (1, Some(Kind::Symbol))
            }
        }
        _ if in_word(0) => (run(&in_word), Some(Kind::Word)),
        _ if first.is_ascii_whitespace() || first == '\x0b' => (1, None),
        _ => (
            SYMBOLS
                .iter()
                .find(|symbol| rest.starts_with(**symbol))
                .map_or(first.len_utf8(), |symbol| symbol.len()),
            Some(Kind::Symbol),
        ),
    }
}

/// The tokens of a fragment, all said to be at `span`.
pub fn tokens_at(text: &str, span: Span) -> Vec<Token> {
    lex(text, span.file)
        .lines
        .into_iter()
        .flatten()
        .map(|token| Token { span, ..token })
        .collect()
}

/// The tokens as text, with a space where the source had one.
pub fn spell(tokens: &[Token]) -> String {
    let spelt: String = tokens
        .iter()
        .flat_map(|token| [if token.spaced { " " } else { "" }, &token.text])
        .collect();
    spelt.trim_start().to_owned()
}

/// The value of an integer literal, whatever its suffix.
pub fn integer(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16).ok(),
        [b'0', _, ..] => u64::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}
