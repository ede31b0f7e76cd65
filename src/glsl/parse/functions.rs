//! Prototypes and definitions of functions (GLSL 4.60, section 6.1).

use std::rc::Rc;

use super::calls::takes_same_types;
use super::parser::{Parsed, Parser};
use super::scopes::Symbol;
use crate::glsl::ast::{Function, FunctionId, ItemKind, Storage, VarId};
use crate::glsl::builtins;
use crate::glsl::qualifiers::is_qualifier;
use crate::glsl::types::Type;
use crate::glsl::validate::declarations::Site;

impl Parser<'_> {
    /// Starts at the name.
    pub fn function(&mut self, result: Type) -> Parsed<ItemKind> {
        let is_global = self.scopes.is_global();
        let (token, name) = (self.at, self.new_name()?);
        if !is_global {
            self.complain(
                token..self.at,
                "a function cannot be declared inside another",
            );
        }
        self.note_own_name(token);
        self.expect("(")?;
        // The parameters and the body share one scope.
        self.scoped(|parser| {
            let start = parser.at;
            // Compilers pass over any qualifiers of a lone `void`.
            let qualifiers = (0..)
                .take_while(|&ahead| is_qualifier(parser.peek(ahead)))
                .count();
            if (parser.peek(qualifiers), parser.peek(qualifiers + 1)) == ("void", ")") {
                parser.at += qualifiers + 1;
            }
            let parameters = parser.list(")", Self::parameter)?;
            let list = start..parser.at - 1;
            let id = parser.declare_function(Function {
                name,
                result,
                parameters: parameters.clone(),
                body: None,
                token,
                replaces_built_in: false,
            });
            let defines = !parser.eat(";");
            if defines && (parser.peek(0) != "{" || !is_global) {
                return Err(parser.unexpected(if is_global { "`{` or `;`" } else { "`;`" }));
            }
            if defines {
                parser.define(id, token, parameters)?;
            }
            Ok(ItemKind::Function {
                id,
                name: token,
                parameters: list,
                defines,
            })
        })
    }

    fn parameter(&mut self) -> Parsed<VarId> {
        let (start, qualifiers) = (self.at, self.qualifiers()?);
        let mut ty = self.type_specifier()?;
        let (token, mut name) = (self.at, Rc::from(""));
        if self.word_at(0).is_some() {
            name = self.new_name()?;
            ty = self.dimensions(ty)?;
        }
        self.check_declaration(start..self.at, Site::Parameter, &qualifiers, &ty);
        Ok(self.declare(name, token, ty, Storage::Parameter, qualifiers))
    }

    /// The function with these parameters, which is added unless it was declared before.
    fn declare_function(&mut self, function: Function) -> FunctionId {
        let (name, token) = (function.name.clone(), function.token);
        let id = self.module.functions.len();
        self.module.functions.push(function);
        let signature = self.signature_of(id);
        let mut overloads = match self.scopes.global(&name) {
            Some(Symbol::Functions(overloads)) => overloads.clone(),
            _ => Vec::new(),
        };
        let is_same =
            |&&other: &&FunctionId| takes_same_types(&self.signature_of(other), &signature);
        if let Some(&earlier) = overloads.iter().find(is_same) {
            let are_const = |id: FunctionId| {
                let parameters = self.module.functions[id].parameters.iter();
                parameters.map(|&id| self.module.variables[id].qualifiers.has("const"))
            };
            let agrees =
                self.signature_of(earlier) == signature && are_const(earlier).eq(are_const(id));
            self.module.functions.pop();
            if !agrees {
                let message = format!(
                    "`{name}` was declared before with another result, or other qualifiers"
                );
                self.complain(token..token + 1, message);
            }
            return earlier;
        }
        let built_in = builtins::signatures(&name);
        let mut available = built_in
            .iter()
            .filter(|other| self.is_available(other, &[]));
        let is_forbidden = self.dialect.is_es && available.clone().next().is_some();
        let replaces = available.any(|other| takes_same_types(other, &signature));
        self.module.functions[id].replaces_built_in = replaces;
        if is_forbidden {
            let message = format!("in GLSL ES, the built-in `{name}` cannot be overloaded");
            self.complain(token..token + 1, message);
        }
        if &*name == "main" && (signature.result != Type::Void || !signature.parameters.is_empty())
        {
            self.complain(
                token..token + 1,
                "`main` must take nothing and return `void`",
            );
        }
        overloads.push(id);
        self.bind(&name, token, Symbol::Functions(overloads));
        id
    }

    fn define(&mut self, id: FunctionId, token: usize, parameters: Vec<VarId>) -> Parsed<()> {
        let function = &mut self.module.functions[id];
        if function.body.is_some() {
            let message = format!("`{}` is already defined", function.name);
            return Err(self.error(token, message));
        }
        function.parameters = parameters;
        function.token = token;
        self.result = function.result.clone();
        self.module.functions[id].body = Some(self.body()?);
        Ok(())
    }
}
