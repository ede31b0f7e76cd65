//! `#define`, and the expansion of what it defines.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::token::{Kind, Span, Token, tokens_at};
use crate::model::bounds;
use crate::model::words::{counted, thousands};

/// What is wrong, and where.
pub type Fault = (Span, String);

struct Macro {
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
}

enum Item {
    /// A token, and whether it was met inside its own macro, which bars it from expanding for good.
    Token(Token, bool),
    EndOf(Rc<str>),
}

type Marked = Vec<(Token, bool)>;

#[derive(Default)]
pub struct Macros {
    defined: HashMap<Rc<str>, Rc<Macro>>,
    expanding: HashSet<Rc<str>>,
    produced: usize,
    pub version: u32,
    /// What `#line` has made of `__LINE__` and `__FILE__`.
    pub line_shift: i64,
    pub file_number: i64,
}

impl Macros {
    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name) || matches!(name, "__LINE__" | "__FILE__" | "__VERSION__")
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// Takes the tokens after `#define`.
    pub fn define(&mut self, at: Span, tokens: &[Token]) -> Result<(), Fault> {
        let Some((name, mut body)) = tokens
            .split_first()
            .filter(|(name, _)| name.kind == Kind::Word)
        else {
            return Err((at, "#define needs a name".into()));
        };
        let mut parameters = None;
        if body
            .first()
            .is_some_and(|open| open.is("(") && !open.spaced)
        {
            let close = body
                .iter()
                .position(|token| token.is(")"))
                .ok_or((at, "the macro's parameters lack their `)`".to_owned()))?;
            parameters = Some(
                body[1..close]
                    .iter()
                    .filter(|token| !token.is(","))
                    .map(|token| token.text.clone())
                    .collect(),
            );
            body = &body[close + 1..];
        }
        let differs = |old: &Rc<Macro>| {
            old.parameters != parameters
                || !old
                    .body
                    .iter()
                    .map(|t| &t.text)
                    .eq(body.iter().map(|t| &t.text))
        };
        if self.defined.get(&name.text).is_some_and(differs) {
            let advice = "to let a case or `--define` set it, put `#ifndef` around this line";
            return Err((
                name.span,
                format!(
                    "the macro `{}` is already defined as something else; {advice}",
                    name.text
                ),
            ));
        }
        self.defined.insert(
            name.text.clone(),
            Rc::new(Macro {
                parameters,
                body: body.to_vec(),
            }),
        );
        Ok(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>, Fault> {
        let expanded =
            self.expand_marked(tokens.into_iter().map(|token| (token, false)).collect(), 0)?;
        Ok(expanded.into_iter().map(|(token, _)| token).collect())
    }

    fn expand_marked(&mut self, tokens: Marked, depth: usize) -> Result<Marked, Fault> {
        let mut input: Vec<Item> = tokens
            .into_iter()
            .rev()
            .map(|(token, barred)| Item::Token(token, barred))
            .collect();
        let mut output = Vec::with_capacity(input.len());
        while let Some((token, barred)) = self.next(&mut input) {
            let found = if token.kind == Kind::Word && !barred {
                self.defined.get(&token.text).cloned()
            } else {
                None
            };
            let Some(definition) =
                found.filter(|found| found.parameters.is_none() || opens_call(&input))
            else {
                output.push((self.built_in(token), barred));
                continue;
            };
            if depth >= bounds::NESTING {
                return Err((
                    token.span,
                    format!(
                        "macro calls nest deeper than the limit of {}",
                        thousands(bounds::NESTING)
                    ),
                ));
            }
            let (arguments, span) = match &definition.parameters {
                Some(parameters) => self.arguments(&token, parameters.len(), &mut input)?,
                None => (Vec::new(), token.span),
            };
            let mut body = self.substitute(&definition, &arguments, span, depth)?;
            if let Some((first, _)) = body.first_mut() {
                first.spaced = token.spaced;
            }
            self.expanding.insert(token.text.clone());
            input.push(Item::EndOf(token.text));
            input.extend(
                body.into_iter()
                    .rev()
                    .map(|(token, barred)| Item::Token(Token { span, ..token }, barred)),
            );
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Vec<Item>) -> Option<(Token, bool)> {
        loop {
            match input.pop()? {
                Item::EndOf(name) => drop(self.expanding.remove(&name)),
                Item::Token(token, barred) => {
                    let barred = barred
                        || (!self.expanding.is_empty() && self.expanding.contains(&token.text));
                    return Some((token, barred));
                }
            }
        }
    }

    fn built_in(&self, token: Token) -> Token {
        let value = match &*token.text {
            "__LINE__" => i64::from(token.span.line).wrapping_add(self.line_shift),
            "__FILE__" => self.file_number,
            "__VERSION__" => self.version.into(),
            _ => return token,
        };
        Token {
            kind: Kind::Number,
            text: value.to_string().into(),
            ..token
        }
    }

    fn arguments(
        &mut self,
        name: &Token,
        wanted: usize,
        input: &mut Vec<Item>,
    ) -> Result<(Vec<Marked>, Span), Fault> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        self.next(input);
        while let Some((token, barred)) = self.next(input) {
            self.spend(1, name.span)?;
            match &*token.text {
                "," if depth == 0 => arguments.push(std::mem::take(&mut current)),
                ")" if depth == 0 => {
                    arguments.extend((wanted > 0 || !current.is_empty()).then_some(current));
                    if arguments.len() != wanted {
                        let wanted = counted(wanted, "argument");
                        return Err((
                            name.span,
                            format!(
                                "the macro `{}` takes {wanted}, not {}",
                                name.text,
                                arguments.len()
                            ),
                        ));
                    }
                    return Ok((arguments, name.span.to(token.span)));
                }
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    current.push((token, barred));
                }
            }
        }
        Err((
            name.span,
            format!("the call of the macro `{}` lacks its `)`", name.text),
        ))
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Marked],
        span: Span,
        depth: usize,
    ) -> Result<Marked, Fault> {
        let (body, mut output) = (&definition.body, Marked::new());
        // Where the operand before a `##` starts, so that an empty one pastes nothing.
        let mut left = 0;
        for (index, token) in body.iter().enumerate().filter(|(_, token)| !token.is("##")) {
            let pasted_on = index > 0 && body[index - 1].is("##");
            let raw = pasted_on || body.get(index + 1).is_some_and(|next| next.is("##"));
            let parameter = definition
                .parameters
                .iter()
                .flatten()
                .position(|name| *name == token.text);
            let mut piece = match parameter {
                Some(parameter) if raw => arguments[parameter].clone(),
                Some(parameter) => self.expand_marked(arguments[parameter].clone(), depth + 1)?,
                None => vec![(token.clone(), false)],
            };
            self.spend(piece.len().max(1), span)?;
            if let Some((first, _)) = piece.first_mut() {
                first.spaced = token.spaced;
            }
            if !pasted_on {
                left = output.len();
            } else if !piece.is_empty()
                && output.len() > left
                && let Some((before, _)) = output.pop()
            {
                let joined = format!("{}{}", before.text, piece.remove(0).0.text);
                self.spend(joined.len(), span)?;
                output.extend(
                    tokens_at(&joined, span)
                        .into_iter()
                        .map(|token| (token, false)),
                );
            }
            output.extend(piece);
        }
        Ok(output)
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Result<(), Fault> {
        self.produced += tokens;
        match self.produced > bounds::MACRO_TOKENS {
            true => Err((
                span,
                format!(
                    "macros expand to more than the limit of {} tokens",
                    thousands(bounds::MACRO_TOKENS)
                ),
            )),
            false => Ok(()),
        }
    }
}

fn opens_call(input: &[Item]) -> bool {
    let next = input.iter().rev().find_map(|item| {
        if let Item::Token(token, _) = item {
            Some(token)
        } else {
            None
        }
    });
    next.is_some_and(|token| token.is("("))
}
