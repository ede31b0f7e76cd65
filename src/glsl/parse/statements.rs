//! Statements, and the scopes that they open (GLSL 4.60, chapter 6).

use super::parser::{Parsed, Parser};
use crate::glsl::ast::{Expr, ItemKind, Loop, Stmt, StmtKind, VarId};
use crate::glsl::number::Number;
use crate::glsl::types::Type;
use crate::model::Scalar;

impl Parser<'_> {
    fn statement(&mut self) -> Parsed<Stmt> {
        self.spanned(Self::statement_kind)
    }

    /// The body of a function or a loop. Its braces open no scope beyond that of its header.
    pub fn body(&mut self) -> Parsed<Stmt> {
        self.spanned(|parser| match parser.eat("{") {
            true => parser.block_body(),
            false => parser.statement_kind(),
        })
    }

    fn spanned(&mut self, read: impl FnOnce(&mut Self) -> Parsed<StmtKind>) -> Parsed<Stmt> {
        let (start, kind) = (self.at, self.nested(read)?);
        let tokens = start..self.at;
        Ok(Stmt { tokens, kind })
    }

    fn statement_kind(&mut self) -> Parsed<StmtKind> {
        if self.eat(";") {
            return Ok(StmtKind::Declare(Vec::new()));
        }
        if self.at_declaration() {
            return Ok(match self.declaration()? {
                ItemKind::Declaration(declaration) => declaration.kind,
                ItemKind::Function { .. } => StmtKind::Declare(Vec::new()),
            });
        }
        let (start, keyword) = (self.at, self.peek(0));
        self.at += 1;
        let (kind, ending) = match keyword {
            "{" => return self.scoped(Self::block_body),
            "for" | "while" => return self.scoped(|parser| parser.repetition(keyword)),
            "do" => (self.do_while()?, ";"),
            "if" => return self.selection_statement(),
            "switch" => return self.switch(),
            "case" => (StmtKind::Label(Some(self.expression()?)), ":"),
            "default" => (StmtKind::Label(None), ":"),
            "break" => (StmtKind::Break, ";"),
            "continue" => (StmtKind::Continue, ";"),
            "return" => (StmtKind::Return(self.returned_value(start)?), ";"),
            "discard" => return Err(self.error(start, "only a fragment shader can `discard`")),
            _ => {
                self.at = start;
                (StmtKind::Expr(self.expression()?), ";")
            }
        };
        self.expect(ending)?;
        Ok(kind)
    }

    /// A type starts a declaration unless it is a constructor, as in `float[2](a, b)`.
    fn at_declaration(&self) -> bool {
        if self.named_type().is_none() {
            return self.at_qualifier() || matches!(self.peek(0), "struct" | "precision");
        }
        let (mut ahead, mut open) = (1, 0);
        while self.peek(ahead) == "[" || (open > 0 && !self.peek(ahead).is_empty()) {
            open += i32::from(self.peek(ahead) == "[") - i32::from(self.peek(ahead) == "]");
            ahead += 1;
        }
        self.peek(ahead) != "("
    }

    fn block_body(&mut self) -> Parsed<StmtKind> {
        let mut body = Vec::new();
        while !self.eat("}") {
            body.push(self.statement()?);
        }
        Ok(StmtKind::Block(body))
    }

    fn branch(&mut self) -> Parsed<Box<Stmt>> {
        self.scoped(Self::statement).map(Box::new)
    }

    fn parenthesised(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let value = self.expression()?;
        self.expect(")")?;
        Ok(value)
    }

    fn selection_statement(&mut self) -> Parsed<StmtKind> {
        let condition = self.parenthesised()?;
        self.check_condition(&condition);
        let then = self.branch()?;
        let otherwise = self.eat("else").then(|| self.branch()).transpose()?;
        Ok(StmtKind::If {
            condition,
            then,
            otherwise,
        })
    }

    /// If `int` and `uint` meet among the value and the labels, all are compared as `uint`.
    fn switch(&mut self) -> Parsed<StmtKind> {
        let value = self.parenthesised()?;
        if self.peek(0) != "{" {
            return Err(self.unexpected("`{`"));
        }
        let mut body = self.branch()?;
        let mut labels = Vec::new();
        if let StmtKind::Block(statements) = &mut body.kind {
            labels.extend(statements.iter_mut().filter_map(
                |statement| match &mut statement.kind {
                    StmtKind::Label(Some(label)) => Some(label),
                    _ => None,
                },
            ));
        }
        let unsigned = Type::from(Scalar::Uint);
        let is_unsigned = value.ty == unsigned || labels.iter().any(|label| label.ty == unsigned);
        let ty = if is_unsigned {
            unsigned
        } else {
            Scalar::Int.into()
        };
        for label in labels {
            self.constant_integer(label, "a label");
            *label = self.convert(label.clone(), &ty);
        }
        let value = self.convert(value, &ty);
        Ok(StmtKind::Switch { value, body })
    }

    fn returned_value(&mut self, start: usize) -> Parsed<Option<Expr>> {
        let result = self.result.clone();
        if self.peek(0) == ";" {
            if result != Type::Void {
                self.complain(
                    start..self.at,
                    format!("this function must return a `{result}`"),
                );
            }
            return Ok(None);
        }
        let value = self.expression()?;
        if result == Type::Void {
            self.complain(start..self.at, "a `void` function cannot return a value");
            return Ok(Some(value));
        }
        Ok(Some(self.convert(value, &result)))
    }

    fn do_while(&mut self) -> Parsed<StmtKind> {
        let body = *self.branch()?;
        let header_start = self.at;
        self.expect("while")?;
        let condition = self.parenthesised()?;
        self.check_condition(&condition);
        Ok(StmtKind::Loop(Box::new(Loop {
            start: None,
            condition,
            condition_variable: None,
            step: None,
            body,
            header: header_start..self.at,
        })))
    }

    fn repetition(&mut self, keyword: &str) -> Parsed<StmtKind> {
        let (is_for, header_start) = (keyword == "for", self.at - 1);
        self.expect("(")?;
        let start = is_for.then(|| self.statement()).transpose()?;
        if let Some(start) = &start
            && !matches!(start.kind, StmtKind::Declare(_) | StmtKind::Expr(_))
        {
            let message = "`for` must start with a declaration or an expression";
            return Err(self.error(start.tokens.start, message));
        }
        let (condition_variable, condition) = match is_for && self.peek(0) == ";" {
            true => (None, self.literal(self.at, Number::Bool(true))?),
            false => self.condition()?,
        };
        self.check_condition(&condition);
        let mut step = None;
        if is_for {
            self.expect(";")?;
            step = (self.peek(0) != ")")
                .then(|| self.expression())
                .transpose()?;
        }
        self.expect(")")?;
        let header = header_start..self.at;
        Ok(StmtKind::Loop(Box::new(Loop {
            start,
            condition,
            condition_variable,
            step,
            body: self.body()?,
            header,
        })))
    }

    /// A loop's condition, and the variable that it declares.
    fn condition(&mut self) -> Parsed<(Option<VarId>, Expr)> {
        if !self.at_declaration() {
            return Ok((None, self.expression()?));
        }
        let (start, qualifiers, ty) = (self.at, self.qualifiers()?, self.type_specifier()?);
        let (variable, value) = self.declarator(&ty, &qualifiers, start)?;
        Ok((Some(variable), value.ok_or_else(|| self.unexpected("`=`"))?))
    }
}
