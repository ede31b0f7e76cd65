//! Reads qualifiers, and the declarations that hold nothing else: defaults and the local size.

use super::parser::{Parsed, Parser};
use crate::glsl::ast::{Expr, ExprKind, Tokens};
use crate::glsl::constant;
use crate::glsl::dialect::Feature;
use crate::glsl::number::Number;
use crate::glsl::qualifiers::{LOCAL_SIZES, LayoutId, PRECISION, Qualifiers, is_qualifier};
use crate::glsl::types::Type;
use crate::glsl::validate::declarations::{Declaration, Site};
use crate::model::Scalar;

/// Each name of a declaration gets a copy of them.
const MOST_QUALIFIERS: usize = 64;

impl Parser<'_> {
    pub fn at_qualifier(&self) -> bool {
        let word = self.peek(0);
        // A lenient driver lets some of these words be names.
        let is_name = matches!(self.peek(1), "=" | "(" | "[" | "." | "," | ")");
        (is_qualifier(word) && !is_name && self.scopes.lookup(word).is_none())
            || (word, self.peek(1)) == ("layout", "(")
    }

    pub fn qualifiers(&mut self) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        while self.at_qualifier() {
            let start = self.at;
            if qualifiers.words.len() + qualifiers.layout.len() > MOST_QUALIFIERS {
                return Err(self.unsupported(start, "this declaration has too many qualifiers"));
            }
            if !self.eat("layout") {
                qualifiers.words.push(self.word()?);
                continue;
            }
            self.expect("(")?;
            let ids = self.list(")", Self::layout_id)?;
            if ids.is_empty() {
                self.complain(start..self.at, "`layout()` is empty");
            }
            qualifiers.layout.extend(ids);
        }
        Ok(qualifiers)
    }

    fn layout_id(&mut self) -> Parsed<LayoutId> {
        let name = self.word()?.to_ascii_lowercase().into();
        let has_value = self.eat("=");
        let mut value = None;
        if has_value {
            let written = self.conditional()?;
            value = self.constant_integer(&written, "a layout qualifier's value");
            if !is_literal(&written) && value.is_none_or(|value| value >= 0) {
                let subject = "a layout qualifier's value that is not a plain number";
                self.require(written.tokens, Feature::ENHANCED_LAYOUTS, subject);
            }
        }
        Ok(LayoutId {
            name,
            has_value,
            value,
        })
    }

    /// The value of what GLSL requires to be an integral constant expression.
    pub fn constant_integer(&mut self, expr: &Expr, subject: &str) -> Option<i64> {
        let is_integer = [Scalar::Int, Scalar::Uint]
            .iter()
            .any(|&ty| expr.ty == ty.into());
        if expr.ty != Type::Unknown && !(is_integer && expr.is_constant) {
            self.complain(
                expr.tokens.clone(),
                format!("{subject} must be a constant integer"),
            );
        }
        constant::integer(&self.module, expr)
    }

    /// Checks that a declaration of `ty` at `site` may have these qualifiers, and has all it needs.
    pub fn check_declaration(
        &mut self,
        at: Tokens,
        site: Site,
        qualifiers: &Qualifiers,
        ty: &Type,
    ) {
        let has_default_precision = match ty.innermost() {
            Type::Opaque(word) => self.with_precision.contains(word),
            _ => true,
        };
        let declaration = Declaration {
            site,
            qualifiers,
            ty,
            has_default_precision,
            dialect: &self.dialect,
        };
        self.check(at, declaration.check());
    }

    /// Takes `qualifiers;`, which started at `start`.
    pub fn set_defaults(&mut self, qualifiers: Qualifiers, start: usize) {
        let site = if self.scopes.is_global() {
            Site::Defaults
        } else {
            Site::Local
        };
        self.check_declaration(start..self.at, site, &qualifiers, &Type::Unknown);
        if qualifiers
            .layout
            .iter()
            .any(|id| id.name.starts_with("local_size"))
        {
            self.set_local_size(&qualifiers, start..self.at - 1);
        } else if qualifiers.has("uniform") {
            self.uniform_defaults.override_layout(qualifiers);
        } else if qualifiers.has("buffer") {
            self.buffer_defaults.override_layout(qualifiers);
        }
    }

    fn set_local_size(&mut self, qualifiers: &Qualifiers, tokens: Tokens) {
        let [x, y, z] = LOCAL_SIZES.map(|key| match qualifiers.has_layout(key) {
            true => qualifiers.number(key),
            false => Some(1),
        });
        let is_variable = qualifiers.has_layout("local_size_variable");
        let size = match (x, y, z) {
            (Some(x), Some(y), Some(z)) if !is_variable => Some([x, y, z]),
            _ => None,
        };
        if self.module.local_size_at.is_some() && self.module.local_size != size {
            self.complain(
                tokens.clone(),
                "this local size differs from the one declared before",
            );
        }
        self.module.local_size = size;
        self.module.local_size_at = Some(tokens);
        // `gl_WorkGroupSize` is declared first.
        self.module.variables[0].value = size.map(|size| size.map(Number::Uint).into());
    }

    /// What follows `precision`.
    pub fn default_precision(&mut self) -> Parsed<()> {
        if !PRECISION.iter().any(|precision| self.eat(precision)) {
            return Err(self.unexpected("`highp`, `mediump` or `lowp`"));
        }
        let (start, ty) = (self.at, self.type_specifier()?);
        match ty {
            Type::Opaque(word) => drop(self.with_precision.insert(word)),
            _ if [Scalar::Int, Scalar::Float]
                .iter()
                .any(|&plain| ty.may_equal(&plain.into())) => {}
            _ => self.complain(
                start..self.at,
                format!("a `{ty}` takes no default precision"),
            ),
        }
        self.expect(";")
    }
}

fn is_literal(expr: &Expr) -> bool {
    match expr.kind {
        ExprKind::Parentheses => is_literal(&expr.operands[0]),
        ExprKind::Literal(_) => true,
        _ => false,
    }
}
