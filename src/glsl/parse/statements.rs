use super::{Parsed, Parser};
use crate::glsl::ast::{Expr, ExprKind, ItemKind, Loop, Stmt, StmtKind, VarId};
use crate::model::Scalar;

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Parsed<Stmt> {
        let start = self.at;
        let kind = self.nested(Self::statement_kind)?;
        Ok(Stmt {
            tokens: start..self.at,
            kind,
        })
    }

    fn statement_kind(&mut self) -> Parsed<StmtKind> {
        if self.peek(0) == ";" || self.at_declaration() {
            return Ok(match self.declaration()? {
                ItemKind::Declaration(declaration) => declaration.kind,
                ItemKind::Function { .. } => StmtKind::Declare(Vec::new()),
            });
        }
        let keyword = self.peek(0);
        self.at += 1;
        let (kind, ending) = match keyword {
            "{" => return self.scoped(Self::block_body),
            "for" | "while" | "do" => return self.scoped(|parser| parser.repetition(keyword)),
            "if" => {
                let (condition, then) = (self.parenthesised()?, self.branch()?);
                let otherwise = if self.eat("else") {
                    Some(self.branch()?)
                } else {
                    None
                };
                return Ok(StmtKind::If {
                    condition,
                    then,
                    otherwise,
                });
            }
            "switch" => {
                return Ok(StmtKind::Switch {
                    value: self.parenthesised()?,
                    body: self.branch()?,
                });
            }
            "case" => (self.expression().map(|_| StmtKind::Label)?, ":"),
            "default" => (StmtKind::Label, ":"),
            "break" => (StmtKind::Break, ";"),
            "continue" => (StmtKind::Continue, ";"),
            "return" if self.peek(0) == ";" => (StmtKind::Return(None), ";"),
            "return" => (StmtKind::Return(Some(self.expression()?)), ";"),
            _ => {
                self.at -= 1;
                (StmtKind::Expr(self.expression()?), ";")
            }
        };
        self.expect(ending).map(|()| kind)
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
        self.expect(")").map(|()| value)
    }

    fn repetition(&mut self, keyword: &str) -> Parsed<StmtKind> {
        let first_body = if keyword == "do" {
            Some(
                *self
                    .branch()
                    .and_then(|body| self.expect("while").map(|()| body))?,
            )
        } else {
            None
        };
        let header_start = self.at - 1;
        self.expect("(")?;
        let start = if keyword == "for" {
            Some(self.statement()?)
        } else {
            None
        };
        let (condition_variable, condition) = self.condition()?;
        let has_step = keyword == "for" && self.expect(";").map(|()| self.peek(0) != ")")?;
        let step = if has_step {
            Some(self.expression()?)
        } else {
            None
        };
        self.expect(")")?;
        let header = header_start..self.at;
        let body = match first_body {
            Some(body) => self.expect(";").map(|()| body)?,
            None => self.statement()?,
        };
        Ok(StmtKind::Loop(Box::new(Loop {
            start,
            condition,
            condition_variable,
            step,
            body,
            header,
        })))
    }

    fn condition(&mut self) -> Parsed<(Option<VarId>, Expr)> {
        if self.peek(0) == ";" {
            return Ok((
                None,
                self.node(
                    self.at,
                    ExprKind::Literal(1.0),
                    Vec::new(),
                    Scalar::Bool.into(),
                )?,
            ));
        }
        if !self.at_declaration() {
            return Ok((None, self.expression()?));
        }
        let (qualifiers, ty) = (self.qualifiers()?, self.type_specifier()?);
        let (variable, value) = self.declarator(&ty, &qualifiers)?;
        Ok((Some(variable), value.ok_or_else(|| self.unexpected("`=`"))?))
    }
}
