//! Resolves a call (GLSL 4.60, sections 4.2 and 6.1).
//!
//! The built-in functions lie in a scope outside the user's. So the user's overloads are tried
//! first, with their conversions, and the built-in ones only if none of those fits.

use std::rc::Rc;

use super::parser::{Parsed, Parser};
use super::scopes::Symbol;
use crate::glsl::ast::{Expr, ExprKind, FunctionId};
use crate::glsl::builtins::{self, Parameter, Signature};
use crate::glsl::dialect::Feature;
use crate::glsl::overloads::{self, Choice};
use crate::glsl::types::Type;
use crate::glsl::unit::OWN_FUNCTIONS;
use crate::model::Access;
use crate::model::words::joined;

#[derive(Clone, Copy)]
struct Candidate<'a> {
    /// `None` for a built-in function.
    function: Option<FunctionId>,
    signature: &'a Signature,
}

impl Parser<'_> {
    pub fn call(&mut self, start: usize, name: &Rc<str>) -> Parsed<Expr> {
        let arguments = self.arguments()?;
        if OWN_FUNCTIONS.contains(&&**name) {
            return self.node(
                start,
                ExprKind::BuiltIn(name.clone()),
                arguments,
                Type::Void,
            );
        }
        let types: Vec<&Type> = arguments.iter().map(|argument| &argument.ty).collect();
        let own_ids = self.overloads_in_scope(start, name);
        let own_signatures: Vec<_> = own_ids.iter().map(|&id| self.signature_of(id)).collect();
        let built_in_signatures = builtins::signatures(name);

        let candidate = |(function, signature)| Candidate {
            function,
            signature,
        };
        let own = own_ids.iter().copied().map(Some).zip(&own_signatures);
        let own: Vec<_> = own.map(candidate).collect();
        let built_in = built_in_signatures
            .iter()
            .map(|signature| candidate((None, signature)));
        let (available, others): (Vec<_>, Vec<_>) =
            built_in.partition(|candidate| self.is_available(candidate.signature, &types));

        // A lenient driver goes past the dialect, to its conversions and then to its functions.
        // So the later searches still give the call a meaning, along with a fault.
        let searches = [
            (&own, true),
            (&available, true),
            (&own, false),
            (&available, false),
            (&others, false),
        ];
        for (candidates, keeps_to_dialect) in searches {
            let lists: Vec<&[Parameter]> = candidates
                .iter()
                .map(|candidate| &candidate.signature.parameters[..])
                .collect();
            let allows = |feature| !keeps_to_dialect || self.dialect.has(feature);
            match overloads::choose(&lists, &types, allows) {
                Choice::NoneFits => {}
                Choice::Best(best) => {
                    return self.resolved(start, name, candidates[best], arguments);
                }
                Choice::Ambiguous(fitting) => {
                    let fitting: Vec<_> = fitting.into_iter().map(|at| candidates[at]).collect();
                    return self.ambiguous(start, name, &fitting, arguments);
                }
            }
        }
        let message = match own.is_empty() && built_in_signatures.is_empty() {
            true => format!("`{name}` is not a declared function"),
            false => format!("no overload of `{name}` takes ({})", joined(&types, ", ")),
        };
        self.complain(start..self.at, message);
        let kind = match own.is_empty() {
            true => ExprKind::BuiltIn(name.clone()),
            false => ExprKind::UnresolvedCall,
        };
        self.node(start, kind, arguments, Type::Unknown)
    }

    /// Whether the user has replaced one overload of a built-in function, which hides them all.
    fn is_replaced(&self, name: &str) -> bool {
        let Some(Symbol::Functions(overloads)) = self.scopes.global(name) else {
            return false;
        };
        overloads
            .iter()
            .any(|&id| self.module.functions[id].replaces_built_in)
    }

    fn overloads_in_scope(&mut self, start: usize, name: &str) -> Vec<FunctionId> {
        if let Some(Symbol::Variable(_) | Symbol::Member(..)) = self.scopes.lookup(name) {
            let message = format!("`{name}` is a variable here, which hides any such function");
            self.complain(start..start + 1, message);
        }
        match self.scopes.global(name) {
            Some(Symbol::Functions(overloads)) => overloads.clone(),
            _ => Vec::new(),
        }
    }

    pub fn signature_of(&self, id: FunctionId) -> Signature {
        let function = &self.module.functions[id];
        let parameter = |&id: &usize| Parameter {
            ty: self.module.variables[id].ty.clone(),
            access: self.module.variables[id].qualifiers.passing(),
            must_be_constant: false,
        };
        Signature {
            result: function.result.clone(),
            parameters: function.parameters.iter().map(parameter).collect(),
            feature: Feature::ALWAYS,
        }
    }

    /// An overload for doubles or 64-bit integers exists only where those types do.
    pub fn is_available(&self, signature: &Signature, arguments: &[&Type]) -> bool {
        let exists = |Parameter { ty, .. }: &Parameter| {
            ty.scalar().is_none_or(|scalar| scalar.bytes() == 4)
                || arguments
                    .iter()
                    .any(|argument| argument.scalar() == ty.scalar())
                || self.dialect.has(ty.feature())
        };
        signature.parameters.iter().all(exists) && self.dialect.has(signature.feature)
    }

    fn resolved(
        &mut self,
        start: usize,
        name: &Rc<str>,
        Candidate {
            function,
            signature,
        }: Candidate,
        arguments: Vec<Expr>,
    ) -> Parsed<Expr> {
        if function.is_some() {
            self.note_own_name(start);
        } else if self.is_replaced(name) {
            let message = format!("the shader has replaced `{name}`, which hides the built-in one");
            self.complain(start..self.at, message);
        }
        if !self.dialect.has(signature.feature) {
            let types = joined(
                signature.parameters.iter().map(|parameter| &parameter.ty),
                ", ",
            );
            self.require(
                start..self.at,
                signature.feature,
                format_args!("`{name}({types})`"),
            );
        }
        let mut operands = Vec::new();
        for (argument, parameter) in arguments.into_iter().zip(&signature.parameters) {
            if parameter.must_be_constant && !argument.is_constant {
                let message = format!("this argument of `{name}` must be a constant expression");
                self.complain(argument.tokens.clone(), message);
            }
            if parameter.access == Access::READ {
                operands.push(self.convert(argument, &parameter.ty));
                continue;
            }
            if !parameter.ty.may_equal(&argument.ty) {
                let subject = "the implicit conversion of an `out` argument";
                self.require(argument.tokens.clone(), Feature::DESKTOP, subject);
            }
            operands.push(argument);
        }
        let kind = function.map_or(ExprKind::BuiltIn(name.clone()), ExprKind::Call);
        self.node(start, kind, operands, signature.result.clone())
    }

    fn ambiguous(
        &mut self,
        start: usize,
        name: &Rc<str>,
        fitting: &[Candidate],
        arguments: Vec<Expr>,
    ) -> Parsed<Expr> {
        let first = fitting[0];
        let are_known = arguments.iter().all(|argument| argument.ty.is_known());
        if are_known && first.function.is_none() {
            // Compilers settle a tie among built-in functions. The table lists their choice first.
            return self.resolved(start, name, first, arguments);
        }
        if are_known {
            let message = format!("this call fits several overloads of `{name}` equally well");
            self.complain(start..self.at, message);
        }
        let kind = match first.function {
            None => ExprKind::BuiltIn(name.clone()),
            Some(_) => ExprKind::UnresolvedCall,
        };
        let result = &first.signature.result;
        let agree = fitting
            .iter()
            .all(|other| other.signature.result == *result);
        let ty = if agree { result.clone() } else { Type::Unknown };
        self.node(start, kind, arguments, ty)
    }
}

/// Whether the two could not be overloads of each other.
pub fn takes_same_types(a: &Signature, b: &Signature) -> bool {
    let [a, b] = [a, b].map(|signature| signature.parameters.iter().map(|parameter| &parameter.ty));
    a.eq(b)
}
