//! Reads `#define` and `#undef`, by the rules of C++ that GLSL adopts (GLSL 4.60, section 3.3).

use std::rc::Rc;

use crate::glsl::token::{Fault, Kind, Span, Token};

pub struct Macro {
    /// `None` for a macro that is used without parentheses.
    pub parameters: Option<Vec<Rc<str>>>,
    pub body: Vec<Token>,
}

impl Macro {
    /// Takes the tokens that follow its name.
    pub fn read(name: &Token, tokens: &[Token]) -> Result<Self, Fault> {
        let (parameters, body) = match tokens {
            [open, rest @ ..] if open.is("(") && !open.spaced => {
                let close = rest.iter().position(|token| token.is(")"));
                let unclosed = || Fault::new(name.span, "the macro's parameters lack their `)`");
                let close = close.ok_or_else(unclosed)?;
                (Some(read_parameters(&rest[..=close])?), &rest[close + 1..])
            }
            _ => (None, tokens),
        };
        let body = body.to_vec();
        Ok(Self { parameters, body })
    }

    /// Whether one may be defined again as the other. Even the places of spaces must agree.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let mut pairs = self.body.iter().zip(&other.body).enumerate();
        self.parameters == other.parameters
            && self.body.len() == other.body.len()
            && pairs.all(|(at, (a, b))| a.text == b.text && (at == 0 || a.spaced == b.spaced))
    }
}

/// `tokens` ends with the `)`.
fn read_parameters(tokens: &[Token]) -> Result<Vec<Rc<str>>, Fault> {
    let mut names = Vec::new();
    if tokens.len() == 1 {
        return Ok(names);
    }
    for pair in tokens.chunks(2) {
        let fault = match pair {
            [name, ..] if name.kind != Kind::Word => "expected the name of a parameter",
            [name, ..] if names.contains(&name.text) => "the macro already has this parameter",
            [_, next] if next.is(",") || next.is(")") => {
                names.push(pair[0].text.clone());
                continue;
            }
            _ => "a comma must follow this parameter",
        };
        return Err(Fault::new(pair[0].span, fault));
    }
    Ok(names)
}

/// The macro's name that the tokens after a directive start with, and those after it.
pub fn name_in(at: Span, tokens: &[Token]) -> Result<(&Token, &[Token]), Fault> {
    match tokens {
        [name, rest @ ..] if name.kind == Kind::Word => Ok((name, rest)),
        _ => Err(Fault::new(at, "this directive needs the name of a macro")),
    }
}

/// Refuses a name that a shader can neither define nor undefine.
pub fn check_name(name: &Token) -> Result<(), Fault> {
    let reason = match &*name.text {
        "defined" => "it is an operator",
        text if text.starts_with("GL_") => "names that start with `GL_` are the driver's",
        _ => return Ok(()),
    };
    let message = format!("`{}` cannot be defined or undefined: {reason}", name.text);
    Err(Fault::new(name.span, message))
}

/// Refuses anything after a directive that is complete.
pub fn check_end(rest: &[Token]) -> Result<(), Fault> {
    match rest {
        [] => Ok(()),
        [first, ..] => Err(Fault::new(
            first.span.to(rest[rest.len() - 1].span),
            "the directive is complete before this; only a comment may follow it",
        )),
    }
}
