//! Expands macros as C++ does, within limits on depth and on the tokens produced.
//!
//! The input is a stack. A macro's body is pushed back onto it to be read again, above a marker
//! of its end. Until that marker is passed, the macro's own name is barred from expanding.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::definitions::Macro;
use crate::glsl::token::{Fault, Kind, Span, Token, tokens_at};
use crate::model::bounds;
use crate::model::words::{counted, thousands};

pub const PREDEFINED: [&str; 3] = ["__LINE__", "__FILE__", "__VERSION__"];

#[derive(Clone)]
struct Marked {
    token: Token,
    /// Whether it was met inside its own macro, which bars it from expanding for good.
    is_barred: bool,
}

impl From<Token> for Marked {
    fn from(token: Token) -> Self {
        let is_barred = false;
        Self { token, is_barred }
    }
}

enum Input {
    Token(Marked),
    EndOf(Rc<str>),
}

#[derive(Default)]
pub struct Macros {
    defined: HashMap<Rc<str>, Rc<Macro>>,
    expanding: HashSet<Rc<str>>,
    /// Counts towards the limit.
    produced: usize,
    /// Whether `defined` is an operator, whose operand is not expanded.
    pub is_in_condition: bool,
    pub version: u32,
    /// What `#line` has made of `__LINE__` and `__FILE__`.
    pub line_shift: i64,
    pub file_number: i64,
    /// Whether either of those two has been expanded.
    pub has_told_position: bool,
}

impl Macros {
    pub fn is_defined(&self, name: &str) -> bool {
        self.defined.contains_key(name) || PREDEFINED.contains(&name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn define(&mut self, name: &Token, definition: Macro) -> Result<(), Fault> {
        let earlier = self.defined.get(&name.text);
        if earlier.is_some_and(|earlier| !earlier.is_same_as(&definition)) {
            let message = format!(
                "the macro `{}` is already defined as something else; to let a case or \
                 `--define` set it, put `#ifndef` around this line",
                name.text
            );
            return Err(Fault::new(name.span, message));
        }
        self.defined.insert(name.text.clone(), Rc::new(definition));
        Ok(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>, Fault> {
        let expanded = self.expand_marked(tokens.into_iter().map(Marked::from).collect(), 0)?;
        Ok(expanded.into_iter().map(|marked| marked.token).collect())
    }

    /// `depth` counts the macro calls in whose arguments the tokens stand.
    fn expand_marked(&mut self, tokens: Vec<Marked>, depth: usize) -> Result<Vec<Marked>, Fault> {
        let mut input: Vec<Input> = tokens.into_iter().rev().map(Input::Token).collect();
        let mut output = Vec::with_capacity(input.len());
        while let Some(mut next) = self.next(&mut input) {
            next.is_barred |= self.is_in_condition && ends_in_defined(&output);
            let Some(definition) = self.macro_called(&next, &input) else {
                output.push(self.with_predefined_value(next));
                continue;
            };
            let name = next.token;
            if depth >= bounds::NESTING {
                let limit = thousands(bounds::NESTING);
                let message = format!("macro calls nest deeper than the limit of {limit}");
                return Err(Fault::new(name.span, message));
            }
            let (arguments, call) = match &definition.parameters {
                Some(parameters) => self.arguments(&name, parameters.len(), &mut input)?,
                None => (Vec::new(), name.span),
            };
            let mut body = self.substitute(&definition, &arguments, call, depth)?;
            for (index, Marked { token, .. }) in body.iter_mut().enumerate() {
                token.span = call;
                token.spaced = if index == 0 {
                    name.spaced
                } else {
                    token.spaced
                };
            }
            self.expanding.insert(name.text.clone());
            input.push(Input::EndOf(name.text));
            input.extend(body.into_iter().rev().map(Input::Token));
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Vec<Input>) -> Option<Marked> {
        loop {
            match input.pop()? {
                Input::EndOf(name) => drop(self.expanding.remove(&name)),
                Input::Token(mut next) => {
                    next.is_barred |=
                        !self.expanding.is_empty() && self.expanding.contains(&next.token.text);
                    return Some(next);
                }
            }
        }
    }

    /// A macro with parameters is called only where a `(` follows its name.
    fn macro_called(&self, name: &Marked, input: &[Input]) -> Option<Rc<Macro>> {
        if name.token.kind != Kind::Word || name.is_barred {
            return None;
        }
        let definition = self.defined.get(&name.token.text)?;
        let mut following = input.iter().rev().filter_map(|item| match item {
            Input::Token(next) => Some(&next.token),
            Input::EndOf(_) => None,
        });
        let is_called =
            definition.parameters.is_none() || following.next().is_some_and(|next| next.is("("));
        is_called.then(|| definition.clone())
    }

    fn with_predefined_value(&mut self, mut marked: Marked) -> Marked {
        let token = &mut marked.token;
        let value = match &*token.text {
            _ if marked.is_barred => return marked,
            "__LINE__" => i64::from(token.span.line).wrapping_add(self.line_shift),
            "__FILE__" => self.file_number,
            "__VERSION__" => self.version.into(),
            _ => return marked,
        };
        self.has_told_position |= !token.is("__VERSION__");
        (token.kind, token.text) = (Kind::Number, value.to_string().into());
        marked
    }

    /// Takes a call's parentheses from the input. Gives the arguments, and the span of the call.
    fn arguments(
        &mut self,
        name: &Token,
        wanted: usize,
        input: &mut Vec<Input>,
    ) -> Result<(Vec<Vec<Marked>>, Span), Fault> {
        let (mut arguments, mut current, mut open) = (Vec::new(), Vec::new(), 0);
        self.next(input);
        let close = loop {
            let Some(next) = self.next(input) else {
                let message = format!("the call of the macro `{}` lacks its `)`", name.text);
                return Err(Fault::new(name.span, message));
            };
            self.spend(1, name.span)?;
            match &*next.token.text {
                "," if open == 0 => arguments.push(std::mem::take(&mut current)),
                ")" if open == 0 => break next.token.span,
                text => {
                    open += i32::from(text == "(") - i32::from(text == ")");
                    current.push(next);
                }
            }
        };
        // Empty parentheses hold one empty argument, unless the macro takes none.
        if wanted > 0 || !current.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != wanted {
            let (wanted, given) = (counted(wanted, "argument"), arguments.len());
            let message = format!("the macro `{}` takes {wanted}, not {given}", name.text);
            return Err(Fault::new(name.span, message));
        }
        Ok((arguments, name.span.to(close)))
    }

    /// The body with the arguments in it, and with `##` carried out.
    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Marked>],
        call: Span,
        depth: usize,
    ) -> Result<Vec<Marked>, Fault> {
        let (body, mut output) = (&definition.body, Vec::new());
        let is_paste = |index: usize| body.get(index).is_some_and(|token| token.is("##"));
        // Where the operand before a `##` starts, so that an empty one pastes nothing.
        let mut left_start = 0;
        for (index, token) in body.iter().enumerate() {
            if is_paste(index) {
                if index == 0 || index + 1 == body.len() || is_paste(index + 1) {
                    return Err(Fault::new(token.span, "`##` needs a token on each side"));
                }
                continue;
            }
            let is_pasted_on = index > 0 && is_paste(index - 1);
            let mut names = definition.parameters.iter().flatten();
            let mut piece = match names.position(|name| *name == token.text) {
                Some(at) if is_pasted_on || is_paste(index + 1) => arguments[at].clone(),
                Some(at) => self.expand_marked(arguments[at].clone(), depth + 1)?,
                None => vec![token.clone().into()],
            };
            self.spend(piece.len().max(1), call)?;
            if let Some(first) = piece.first_mut() {
                first.token.spaced = token.spaced;
            }
            if !is_pasted_on {
                left_start = output.len();
            } else if let Some(right) = piece.first_mut()
                && output.len() > left_start
                && let Some(left) = output.pop()
            {
                *right = self.paste(&left, right, call)?;
            }
            output.extend(piece);
        }
        Ok(output)
    }

    fn paste(&mut self, left: &Marked, right: &Marked, call: Span) -> Result<Marked, Fault> {
        let (spaced, left, right) = (left.token.spaced, &left.token.text, &right.token.text);
        self.spend(left.len() + right.len(), call)?;
        match <[Token; 1]>::try_from(tokens_at(&format!("{left}{right}"), call)) {
            Ok([token]) => Ok(Token { spaced, ..token }.into()),
            Err(_) => Err(Fault::new(
                call,
                format!("pasting `{left}` and `{right}` does not give one token; remove the `##`"),
            )),
        }
    }

    fn spend(&mut self, tokens: usize, call: Span) -> Result<(), Fault> {
        self.produced += tokens;
        if self.produced <= bounds::MACRO_TOKENS {
            return Ok(());
        }
        let limit = thousands(bounds::MACRO_TOKENS);
        let message = format!("macros expand to more than the limit of {limit} tokens");
        Err(Fault::new(call, message))
    }
}

/// Whether the next token is the operand of `defined`.
fn ends_in_defined(output: &[Marked]) -> bool {
    match output {
        [.., before, last] if last.token.is("(") => before.token.is("defined"),
        _ => output.last().is_some_and(|last| last.token.is("defined")),
    }
}
