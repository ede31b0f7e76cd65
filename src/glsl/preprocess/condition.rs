//! The integer expression of `#if` and `#line`, after its macros are expanded.

use crate::glsl::ast::precedence;
use crate::glsl::token::{Fault, Kind, Span, Token, integer};
use crate::model::bounds;

/// A fault here is a value that does not exist. It counts only if `&&` and `||` need it.
type Value = Result<i64, Fault>;

pub struct Expression<'a> {
    /// The tokens that are not yet read.
    pub rest: &'a [Token],
    /// The directive, for a fault that has no token.
    pub at: Span,
    pub is_defined: &'a dyn Fn(&str) -> bool,
    /// Whether a name that is no macro counts as 0.
    pub allows_undefined: bool,
}

impl<'a> Expression<'a> {
    /// Reads as many tokens as make one expression.
    pub fn read(&mut self) -> Result<i64, Fault> {
        self.binary(1, 0)?
    }

    /// Fails unless every token has been read.
    pub fn finish(&self) -> Result<(), Fault> {
        match self.rest {
            [] => Ok(()),
            [token, ..] => Err(out_of_place(token)),
        }
    }

    fn take(&mut self) -> Result<&'a Token, Fault> {
        let next = self.rest.split_off_first();
        next.ok_or_else(|| Fault::new(self.at, "this directive's expression is incomplete"))
    }

    fn take_if(&mut self, is_wanted: impl Fn(&Token) -> bool) -> Result<&'a Token, Fault> {
        let token = self.take()?;
        Some(token)
            .filter(|token| is_wanted(token))
            .ok_or_else(|| out_of_place(token))
    }

    fn binary(&mut self, lowest: u8, depth: usize) -> Result<Value, Fault> {
        let mut left = self.unary(depth)?;
        while let Some(operator) = self.rest.first().filter(|token| !token.is("^^"))
            && let Some(level) = precedence(&operator.text).filter(|level| *level >= lowest)
        {
            self.take()?;
            let right = self.binary(level + 1, depth + 1)?;
            left = match (&*operator.text, left) {
                ("&&", Ok(0)) => Ok(0),
                ("||", Ok(left)) if left != 0 => Ok(1),
                (_, left) => left.and_then(|left| apply(operator, left, right?)),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Result<Value, Fault> {
        let token = self.take()?;
        if depth >= bounds::NESTING {
            return Err(Fault::new(token.span, "this expression nests too deeply"));
        }
        Ok(match &*token.text {
            "(" => {
                let inner = self.binary(1, depth + 1)?;
                self.take_if(|close| close.is(")"))?;
                inner
            }
            "+" => self.unary(depth + 1)?,
            "-" => self.unary(depth + 1)?.map(i64::wrapping_neg),
            "~" => self.unary(depth + 1)?.map(|value| !value),
            "!" => self.unary(depth + 1)?.map(|value| i64::from(value == 0)),
            "defined" => Ok(self.operand_of_defined()?.into()),
            _ if token.kind == Kind::Word => self.value_of_name(token),
            text => Ok(literal(text).ok_or_else(|| out_of_place(token))?),
        })
    }

    fn operand_of_defined(&mut self) -> Result<bool, Fault> {
        let mut name = self.take_if(|first| first.kind == Kind::Word || first.is("("))?;
        if name.is("(") {
            name = self.take_if(|name| name.kind == Kind::Word)?;
            self.take_if(|close| close.is(")"))?;
        }
        Ok((self.is_defined)(&name.text))
    }

    /// A name that expansion has left is the driver's own macro, which is 1, or nobody's.
    fn value_of_name(&self, name: &Token) -> Value {
        let text = &name.text;
        if text.starts_with("GL_") && (self.is_defined)(text) {
            Ok(1)
        } else if self.allows_undefined {
            Ok(0)
        } else {
            let message = format!("`{text}` is not a macro, and does not count as 0 here");
            Err(Fault::new(name.span, message))
        }
    }
}

fn out_of_place(token: &Token) -> Fault {
    let message = format!(
        "`{}` cannot stand here in an integer expression",
        token.text
    );
    Fault::new(token.span, message)
}

fn literal(text: &str) -> Option<i64> {
    let digits = text.strip_suffix(['u', 'U']).unwrap_or(text);
    let is_plain = digits.ends_with(|last: char| last.is_ascii_hexdigit());
    integer(digits)
        .filter(|_| is_plain)
        .map(|value| value as i64)
}

fn apply(operator: &Token, left: i64, right: i64) -> Value {
    Ok(match &*operator.text {
        "/" | "%" if right == 0 => return Err(Fault::new(operator.span, "this divides by zero")),
        "/" => left.wrapping_div(right),
        "%" => left.wrapping_rem(right),
        "*" => left.wrapping_mul(right),
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "&" => left & right,
        "|" => left | right,
        "^" => left ^ right,
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        // The left side of `&&` or `||` has not settled it.
        _ => (right != 0).into(),
    })
}
