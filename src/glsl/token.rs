//! Splits text into logical lines of tokens, as the preprocessor sees them.

use std::rc::Rc;

use crate::model::bounds;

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

/// Something that GLSL forbids, and where it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub span: Span,
    pub message: String,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { span, message }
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
pub fn lex(written: &str, file: u32) -> Lexed {
    // A backslash joins two lines before anything else is read, even in the middle of a token.
    let text = written.replace("\\\n", "");
    let joins = written.match_indices("\\\n").enumerate();
    let joins: Vec<usize> = joins.map(|(earlier, (at, _))| at - 2 * earlier).collect();

    let mut lexed = Lexed::default();
    let (mut tokens, mut at, mut line, mut spaced) = (Vec::new(), 0, 1, true);
    while at < text.len() {
        let (len, kind) = measure(&text[at..]);
        let piece = &text[at..at + len];
        let joins_before = joins.partition_point(|&join| join <= at);
        let joins_before_end = joins.partition_point(|&join| join < at + len);
        let span = Span {
            file,
            line: (line + joins_before) as u32,
            start: (at + 2 * joins_before) as u32,
            end: (at + len + 2 * joins_before_end) as u32,
        };
        match kind {
            Some(kind) => tokens.push(Token {
                kind,
                text: piece.into(),
                span,
                spaced,
            }),
            None if piece == "\n" && !tokens.is_empty() => {
                lexed.lines.push(std::mem::take(&mut tokens));
            }
            None if piece.starts_with("/*") && !piece[2..].ends_with("*/") => {
                lexed.open_comment = Some(span);
            }
            None if piece.starts_with('/') => lexed.comments.push(span),
            None => {}
        }
        spaced = kind.is_none();
        line += piece.matches('\n').count();
        at += len;
    }
    lexed.lines.extend((!tokens.is_empty()).then_some(tokens));
    lexed
}

/// Whether there are more than `most` tokens in the text. Unlike [`lex`], this takes no memory.
pub fn has_more_tokens(mut text: &str, mut most: usize) -> bool {
    // Each token takes at least a byte.
    while text.len() > most {
        let (len, kind) = measure(text);
        match (kind, most) {
            (Some(_), 0) => return true,
            (Some(_), _) => most -= 1,
            (None, _) => {}
        }
        text = &text[len..];
    }
    false
}

/// The length of what `rest` starts with, and its kind if it is a token.
fn measure(rest: &str) -> (usize, Option<Kind>) {
    let bytes = rest.as_bytes();
    let word_len = || bytes.iter().take_while(|&&byte| is_in_word(byte)).count();
    match bytes {
        [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), None),
        [b'/', b'*', ..] => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), None),
        [b'0', b'x' | b'X', ..] => (word_len(), Some(Kind::Number)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (decimal_len(bytes), Some(Kind::Number)),
        [b'"', ..] if let Some(len) = quoted_len(bytes) => (len, Some(Kind::Quoted)),
        [first, ..] if is_in_word(*first) => (word_len(), Some(Kind::Word)),
        [first, ..] if first.is_ascii_whitespace() || *first == b'\x0b' => (1, None),
        _ => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
            Some(symbol) => (symbol.len(), Some(Kind::Symbol)),
            None => (rest.ceil_char_boundary(1), Some(Kind::Symbol)),
        },
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn decimal_len(bytes: &[u8]) -> usize {
    // A dot after anything but digits starts a swizzle, as in `1.0.xx`.
    let digits = bytes
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let belongs = |&at: &usize| match bytes[at] {
        b'.' => at == digits,
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E'),
        byte => is_in_word(byte),
    };
    (0..bytes.len()).take_while(belongs).count()
}

/// `None` if the line ends before the closing quote.
fn quoted_len(bytes: &[u8]) -> Option<usize> {
    let mut len = 1;
    loop {
        match bytes.get(len..)? {
            [b'"', ..] => return Some(len + 1),
            [] | [b'\n', ..] => return None,
            [b'\\', b'"' | b'\\', ..] => len += 2,
            _ => len += 1,
        }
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

/// How a token changes the number of brackets that are open, of any kind.
fn nesting(token: &Token) -> isize {
    match &*token.text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// The tokens from an opening bracket up to and including the one that closes it.
pub fn group_len(tokens: &[Token]) -> Option<usize> {
    let mut open = 0;
    let close = tokens.iter().position(|token| {
        open += nesting(token);
        open == 0 || open > bounds::NESTING as isize
    });
    close.filter(|_| open == 0).map(|close| close + 1)
}

/// The parts between the commas that are in no bracket.
pub fn split_at_commas(tokens: &[Token]) -> Vec<&[Token]> {
    let mut open = 0;
    let is_separator = |token: &Token| {
        open += nesting(token);
        open == 0 && token.is(",")
    };
    tokens.split(is_separator).collect()
}
