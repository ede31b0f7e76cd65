//! Declarations of variables and blocks, and the choice between those and a function.

use std::rc::Rc;

use super::parser::{Parsed, Parser};
use super::scopes::Symbol;
use crate::glsl::ast::{Expr, Item, ItemKind, Stmt, StmtKind, Storage, Tokens, VarId, Variable};
use crate::glsl::dialect::Feature;
use crate::glsl::qualifiers::{PRECISION, Qualifiers};
use crate::glsl::types::{Len, Type};
use crate::glsl::validate::declarations::Site;
use crate::glsl::{builtins, constant};
use crate::model::Numeric;

/// A variable, with its initialiser.
type Declarator = (VarId, Option<Expr>);

impl Parser<'_> {
    pub fn declare_built_in_variables(&mut self) {
        for (name, ty, _) in builtins::VARIABLES {
            let ty = Numeric::parse(ty).into();
            let id = self.declare(name.into(), 0, ty, Storage::BuiltIn, Qualifiers::default());
            self.module.variables[id].is_constant = name == "gl_WorkGroupSize";
        }
    }

    pub fn declare(
        &mut self,
        name: Rc<str>,
        token: usize,
        ty: Type,
        storage: Storage,
        qualifiers: Qualifiers,
    ) -> VarId {
        let id = self.module.variables.len();
        self.bind(&name, token, Symbol::Variable(id));
        self.module.variables.push(Variable {
            name,
            block_name: None,
            ty,
            storage,
            qualifiers,
            token,
            has_initialiser: false,
            is_constant: false,
            value: None,
        });
        id
    }

    pub fn item(&mut self) -> Parsed<Item> {
        let start = self.at;
        if self.peek(0) == ";" {
            let subject = "a `;` that ends no declaration";
            self.require(start..start + 1, Feature::STRAY_SEMICOLONS, subject);
        }
        let kind = self.declaration()?;
        let tokens = start..self.at;
        Ok(Item { tokens, kind })
    }

    pub fn declaration(&mut self) -> Parsed<ItemKind> {
        let start = self.at;
        let qualifiers = self.qualifiers()?;
        if self.peek(0) == "subroutine" && self.dialect.has(Feature::SUBROUTINES) {
            let message = "subroutines are followed only in a program of one source";
            return Err(self.unsupported(self.at, message));
        }
        let is_qualified = self.at > start;
        let mut variables = Vec::new();
        if self.eat(";") {
            self.set_defaults(qualifiers, start);
        } else if !is_qualified && self.eat("precision") {
            self.default_precision()?;
        } else if is_qualified && self.named_type().is_none() && matches!(self.peek(1), ";" | ",") {
            self.qualify_again(&qualifiers, start)?;
        } else if is_qualified && self.peek(1) == "{" && self.peek(0) != "struct" {
            variables.push((self.block(qualifiers, start)?, None));
        } else {
            let ty = self.type_specifier()?;
            if self.word_at(0).is_some() && self.peek(1) == "(" {
                self.check_declaration(start..self.at, Site::Result, &qualifiers, &ty);
                return self.function(ty);
            }
            if self.peek(0) == ";"
                && matches!(ty, Type::Struct(_))
                && qualifiers.has_any(&PRECISION)
            {
                self.complain(start..self.at, "a struct takes no precision");
            }
            self.eat(",");
            variables = self.list(";", |parser| parser.declarator(&ty, &qualifiers, start))?;
        }
        Ok(ItemKind::Declaration(Stmt {
            tokens: start..self.at,
            kind: StmtKind::Declare(variables),
        }))
    }

    /// The names of `precise x, y;`.
    fn qualify_again(&mut self, qualifiers: &Qualifiers, start: usize) -> Parsed<()> {
        let names = self.list(";", |parser| {
            parser.note_own_name(parser.at);
            parser.word()
        })?;
        let is_variable = |name: &Rc<str>| {
            matches!(
                self.scopes.lookup(name),
                Some(Symbol::Variable(_) | Symbol::Member(..))
            )
        };
        if !qualifiers.has("precise") || !names.iter().all(is_variable) {
            self.complain(
                start..self.at,
                "this declaration lacks its type or its name",
            );
        }
        Ok(())
    }

    fn block(&mut self, mut qualifiers: Qualifiers, start: usize) -> Parsed<VarId> {
        let (token, block_name) = (self.at, self.new_name()?);
        let header = start..self.at;
        if let Some(Symbol::Type(_)) = self.scopes.global(&block_name) {
            self.complain(
                token..self.at,
                format!("`{block_name}` already names a struct"),
            );
        }
        let (storage, defaults) = match qualifiers.has("buffer") {
            true => (Storage::Buffer, self.buffer_defaults.clone()),
            false if qualifiers.has("uniform") => {
                (Storage::UniformBlock, self.uniform_defaults.clone())
            }
            false => return Err(self.error(start, "a block must be `uniform` or `buffer`")),
        };
        let body = self.members(Some(block_name.clone()), Site::BlockMember(storage))?;
        let instance_token = self.at;
        let (mut instance, mut ty) = (Rc::from(""), body.clone());
        if self.word_at(0).is_some() {
            instance = self.new_name()?;
            ty = self.dimensions(ty)?;
        }
        self.expect(";")?;
        let site = if self.scopes.is_global() {
            Site::Block
        } else {
            Site::Local
        };
        self.check_declaration(header, site, &qualifiers, &ty);
        qualifiers.layout.splice(0..0, defaults.layout);
        let id = self.declare(instance.clone(), instance_token, ty, storage, qualifiers);
        self.module.variables[id].token = token;
        self.module.variables[id].block_name = Some(block_name);
        for (index, member) in body.members().iter().enumerate() {
            if instance.is_empty() {
                self.bind(&member.name, member.token, Symbol::Member(id, index));
            }
        }
        Ok(id)
    }

    /// One name of a declaration that started at `start`.
    pub fn declarator(
        &mut self,
        base: &Type,
        qualifiers: &Qualifiers,
        start: usize,
    ) -> Parsed<Declarator> {
        let (token, name) = (self.at, self.new_name()?);
        self.note_own_name(token);
        let mut ty = self.dimensions(base.clone())?;
        let header = start..self.at;
        // The name comes into scope only after its initialiser.
        let mut value = None;
        if self.eat("=") {
            let given = self.initialiser(&ty)?;
            ty = ty.sized_like(&given.ty);
            value = Some(self.convert(given, &ty));
        }
        let site = if self.scopes.is_global() {
            Site::Global
        } else {
            Site::Local
        };
        self.check_declaration(header.clone(), site, qualifiers, &ty);
        self.check_initialiser(header, qualifiers, &ty, value.as_ref());
        let storage = match () {
            () if qualifiers.has("uniform") => Storage::Uniform,
            () if qualifiers.has("shared") => Storage::Shared,
            () => Storage::Private,
        };
        let id = match self.resized_array(&name, &ty) {
            Some(id) => id,
            None => self.declare(name, token, ty, storage, qualifiers.clone()),
        };
        let constant = value
            .as_ref()
            .filter(|value| value.is_constant && qualifiers.has("const"));
        let evaluated = constant.and_then(|value| constant::evaluate(&self.module, value));
        let variable = &mut self.module.variables[id];
        variable.has_initialiser = value.is_some();
        variable.is_constant = constant.is_some();
        variable.value = evaluated;
        Ok((id, value))
    }

    /// An array that was declared with no size may be declared again with one.
    fn resized_array(&mut self, name: &str, ty: &Type) -> Option<VarId> {
        let &Symbol::Variable(id) = self.scopes.innermost(name)? else {
            return None;
        };
        let variable = &mut self.module.variables[id];
        let (Type::Array(earlier, Len::Open), Type::Array(element, _)) = (&variable.ty, ty) else {
            return None;
        };
        (earlier == element).then(|| {
            variable.ty = ty.clone();
            id
        })
    }

    fn check_initialiser(
        &mut self,
        header: Tokens,
        qualifiers: &Qualifiers,
        ty: &Type,
        value: Option<&Expr>,
    ) {
        let Some(value) = value else {
            if qualifiers.has("const") {
                self.complain(header, "a `const` variable needs an initialiser");
            }
            return;
        };
        let (tokens, is_global) = (value.tokens.clone(), self.scopes.is_global());
        if qualifiers.has("shared") {
            self.complain(tokens, "a `shared` variable cannot have an initialiser");
        } else if ty.holds_opaque() {
            self.complain(tokens, format!("a `{ty}` cannot have an initialiser"));
        } else if qualifiers.has("uniform") && self.dialect.is_es {
            self.complain(tokens, "in GLSL ES, a uniform cannot have an initialiser");
        } else if value.is_constant {
            // Every other variable may start with a constant.
        } else if is_global && (self.dialect.is_es || qualifiers.has_any(&["const", "uniform"])) {
            self.complain(tokens, "this initialiser must be a constant expression");
        } else if qualifiers.has("const") {
            let subject = "a `const` variable whose value is not a constant expression";
            self.require(tokens, Feature::GLSL_420, subject);
        }
    }
}
