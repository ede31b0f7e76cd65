//! Rewrites subroutines as plain functions, so that no later stage has to know of them.
//!
//! A subroutine uniform becomes a `uint`, which counts among the functions of its type in the
//! order of the source. The type becomes a function that takes that number and calls the one that
//! is meant. GL leaves it open which function an unset uniform selects; here it is the first.
//!
//! ```glsl
//! subroutine float Shade(float x);            // float Shade(uint glassay_index, float x);
//! subroutine(Shade) float dim(float x) { … }  // float dim(float x) { … }
//! subroutine uniform Shade shade;             // uniform uint shade;
//! … shade(0.5) …                              // … Shade(shade, 0.5) …
//! ```

use std::collections::HashMap;
use std::rc::Rc;

use super::qualifiers::is_qualifier;
use super::token::{Kind, Token, group_len, spell, split_at_commas, tokens_at};
use super::unit::Unit;
use crate::model::words::joined;

/// A subroutine uniform, or an array of them.
#[derive(Clone)]
pub struct Selector {
    pub name: Rc<str>,
    /// The function that each of its values stands for.
    #[cfg_attr(not(capture), allow(dead_code))]
    pub functions: Vec<Rc<str>>,
}

struct SubroutineType {
    name: Token,
    /// The function that stands for it, up to its `)`.
    header: String,
    has_result: bool,
    arguments: String,
    functions: Vec<Rc<str>>,
}

#[derive(Default)]
struct Lowering {
    types: Vec<SubroutineType>,
    /// The type of each subroutine uniform.
    uniforms: HashMap<Rc<str>, Rc<str>>,
    output: Vec<Token>,
}

/// Gives the subroutine uniforms. A unit in which a use of `subroutine` makes no sense is left as
/// it is, for the driver to judge.
pub fn lower(unit: &mut Unit) -> Vec<Selector> {
    if !unit.mentions("subroutine") || unit.is_es() {
        return Vec::new();
    }
    let mut lowering = Lowering::default();
    if lowering.rewrite(&unit.tokens).is_none() {
        return Vec::new();
    }
    unit.tokens = lowering.output;
    // The driver judges where they stood from the source as written.
    unit.directives
        .iter_mut()
        .for_each(|directive| directive.before = 0);
    let selector = |(name, ty): (Rc<str>, Rc<str>)| {
        let ty = lowering.types.iter().find(|known| known.name.text == ty);
        let functions = ty.map(|ty| ty.functions.clone()).unwrap_or_default();
        Selector { name, functions }
    };
    lowering.uniforms.into_iter().map(selector).collect()
}

impl Lowering {
    fn rewrite(&mut self, mut rest: &[Token]) -> Option<()> {
        // The tokens still to come at which a call's `(` stands, innermost last.
        let mut calls = Vec::new();
        while let Some(token) = rest.first() {
            if token.is("subroutine") {
                rest = self.declaration(&rest[1..])?;
                continue;
            }
            if let Some(ty) = self.uniforms.get(&token.text)
                && let Some(from_open) = after_indices(&rest[1..])
                && from_open.first().is_some_and(|open| open.is("("))
            {
                self.output.extend(tokens_at(&format!("{ty}("), token.span));
                calls.push(from_open.len());
            }
            if calls.pop_if(|open| *open == rest.len()).is_none() {
                self.output.push(token.clone());
            } else if !rest.get(1)?.is(")") {
                self.output.extend(tokens_at(",", token.span));
            }
            rest = &rest[1..];
        }
        self.output
            .extend(self.types.iter().flat_map(SubroutineType::definition));
        Some(())
    }

    /// Takes what follows `subroutine`, and gives the tokens that it leaves.
    fn declaration<'a>(&mut self, rest: &'a [Token]) -> Option<&'a [Token]> {
        // `layout(index = …)` and `layout(location = …)` matter only to GL's own numbering.
        let last_ends = self
            .output
            .iter()
            .rposition(|token| token.is(";") || token.is("}"));
        let qualifiers = self.output.split_off(last_ends.map_or(0, |last| last + 1));
        if rest.first()?.is("(") {
            let (types, function) = rest.split_at(group_len(rest)?);
            let name = &function[name_position(function)?].text;
            for ty in &mut self.types {
                if types.iter().any(|listed| listed.text == ty.name.text) {
                    ty.functions
                        .extend((!ty.functions.contains(name)).then(|| name.clone()));
                }
            }
            return Some(function);
        }
        let (declaration, rest) = rest.split_at(rest.iter().position(|token| token.is(";"))? + 1);
        match declaration {
            [uniform, ty, names @ ..] if uniform.is("uniform") => self.add_uniforms(ty, names),
            [ty, names @ ..] if qualifiers.iter().any(|word| word.is("uniform")) => {
                self.add_uniforms(ty, names);
            }
            _ => self.add_type(declaration)?,
        }
        Some(rest)
    }

    /// `names` runs from the type to the `;`.
    fn add_uniforms(&mut self, ty: &Token, names: &[Token]) {
        self.output.extend(tokens_at("uniform uint", ty.span));
        self.output.extend_from_slice(names);
        for declarator in split_at_commas(after_indices(names).unwrap_or(names)) {
            if let Some(name) = declarator.first() {
                self.uniforms.insert(name.text.clone(), ty.text.clone());
            }
        }
    }

    fn add_type(&mut self, prototype: &[Token]) -> Option<()> {
        let (result, rest) = prototype.split_at(name_position(prototype)?);
        let [name, _open, list @ .., _close, _semicolon] = rest else {
            return None;
        };
        let mut parameters = vec!["uint glassay_index".to_owned()];
        let mut arguments = Vec::new();
        if !matches!(&*spell(list), "" | "void") {
            for (index, parameter) in split_at_commas(list).into_iter().enumerate() {
                arguments.push(format!("glassay_argument{index}"));
                parameters.push(named(parameter, &arguments[index])?);
            }
        }
        let header = format!("{} {}({})", spell(result), name.text, parameters.join(", "));
        self.output
            .extend(tokens_at(&format!("{header};"), name.span));
        self.types.push(SubroutineType {
            name: name.clone(),
            header,
            has_result: !result.iter().any(|word| word.is("void")),
            arguments: arguments.join(", "),
            functions: Vec::new(),
        });
        Some(())
    }
}

impl SubroutineType {
    fn definition(&self) -> Vec<Token> {
        let Some(first) = self.functions.first() else {
            return Vec::new();
        };
        let keyword = if self.has_result { "return" } else { "" };
        let call = |function: &str| format!("{keyword} {function}({});", self.arguments);
        let others = self.functions.iter().enumerate().skip(1);
        let others = others.map(|(index, function)| {
            format!("if (glassay_index == {index}u) {} else", call(function))
        });
        let text = format!(
            "{} {{ {} {} }}",
            self.header,
            joined(others, " "),
            call(first)
        );
        tokens_at(&text, self.name.span)
    }
}

/// Where the name stands in the header of a function.
fn name_position(header: &[Token]) -> Option<usize> {
    let ty = header.iter().position(|word| !is_qualifier(&word.text))?;
    let from_name = after_indices(&header[ty + 1..])?;
    from_name
        .get(1)?
        .is("(")
        .then_some(header.len() - from_name.len())
}

/// A parameter, with this name in place of any that it has.
fn named(parameter: &[Token], name: &str) -> Option<String> {
    let ty = parameter
        .iter()
        .position(|word| !is_qualifier(&word.text))?;
    let from_name = after_indices(&parameter[ty + 1..])?;
    let before = &parameter[..parameter.len() - from_name.len()];
    let has_name = from_name.first().is_some_and(|old| old.kind == Kind::Word);
    let after = &from_name[usize::from(has_name)..];
    Some(format!("{} {name}{}", spell(before), spell(after)))
}

/// What follows any number of leading `[…]`.
fn after_indices(mut tokens: &[Token]) -> Option<&[Token]> {
    while tokens.first().is_some_and(|open| open.is("[")) {
        tokens = &tokens[group_len(tokens)?..];
    }
    Some(tokens)
}
