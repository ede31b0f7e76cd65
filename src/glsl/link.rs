//! Joins the sources of a program into one, so that calls between them can be followed.
//!
//! Sources share their global variables and blocks by name, and each declares those that it uses.
//! One source can declare a name only once. So the sources are cut into declarations of one name
//! each, and of those that repeat, the one that says most stands in the place of the first.
//! A struct is private to its source, so one that differs from an earlier namesake is renamed.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::ast::{ExprKind, Item, ItemKind, Module, StmtKind, VarId};
use super::token::{Span, Token, group_len, split_at_commas, tokens_at};
use super::unit::{Directive, Unit};
use crate::model::Numeric;

#[derive(Default)]
struct Linker {
    declarations: Vec<Vec<Token>>,
    /// For each global name, which of the declarations is its own.
    declared: HashMap<Rc<str>, usize>,
    /// The names that the current source had to give up.
    renamed: HashMap<Rc<str>, Rc<str>>,
}

/// The result has the highest of their versions, and all of their extensions.
pub fn join<'a>(sources: impl Iterator<Item = (&'a Unit, &'a Module)>) -> Unit {
    let (mut joined, mut linker) = (Unit::default(), Linker::default());
    for (unit, module) in sources {
        let shift = joined.sources.append(&unit.sources);
        let moved = |span: Span| Span {
            file: span.file + shift,
            ..span
        };
        if unit.version_number() > joined.version_number() {
            (joined.version, joined.version_span) =
                (unit.version.clone(), moved(unit.version_span));
        }
        // What one source disables, another may need.
        let is_kept =
            |directive: &&Directive| !matches!(directive.extension(), Some((_, "disable")));
        joined
            .directives
            .extend(
                unit.directives
                    .iter()
                    .filter(is_kept)
                    .map(|directive| Directive {
                        before: 0,
                        text: directive.text.clone(),
                        span: moved(directive.span),
                    }),
            );
        let mut tokens = unit.tokens.clone();
        tokens
            .iter_mut()
            .for_each(|token| token.span = moved(token.span));
        linker.renamed.clear();
        for item in &module.items {
            linker.add_item(module, item, &tokens);
        }
        linker.declarations.extend(restored_defaults(&tokens));
    }
    joined.tokens = linker.declarations.concat();
    joined
}

/// What keeps a source's `layout(…) uniform;` and `layout(…) buffer;` from reaching the next.
fn restored_defaults(tokens: &[Token]) -> impl Iterator<Item = Vec<Token>> {
    ["uniform", "buffer"].into_iter().filter_map(|storage| {
        let mut pairs = tokens.array_windows();
        let [word, _] = pairs.find(|[word, end]| word.is(storage) && end.is(";"))?;
        Some(tokens_at(
            &format!("layout(shared, column_major) {storage};"),
            word.span,
        ))
    })
}

impl Linker {
    fn add_item(&mut self, module: &Module, item: &Item, tokens: &[Token]) {
        let whole = &tokens[item.tokens.clone()];
        let variables: Vec<VarId> = match &item.kind {
            ItemKind::Declaration(statement) if let StmtKind::Declare(list) = &statement.kind => {
                list.iter().map(|(id, _)| *id).collect()
            }
            _ => return self.add(whole),
        };
        let Some(first) = variables.first().map(|&id| &module.variables[id]) else {
            // Without variables, it defines a struct or sets a default.
            if self.take_struct(whole).len() == whole.len() {
                self.add(whole);
            }
            return;
        };
        if let Some(name) = &first.block_name {
            // A block has its own space of names, for each of `uniform` and `buffer`.
            return self.add_shared(format!("{:?} {name}", first.storage).into(), whole);
        }
        // An array that is declared again, to size it, has the token of its first declaration.
        if !item.tokens.contains(&first.token) {
            return self.add_shared(first.name.clone(), whole);
        }
        let ty = self.take_struct(&tokens[item.tokens.start..first.token]);
        let [declarators @ .., semicolon] = &tokens[first.token..item.tokens.end] else {
            return;
        };
        for (&id, declarator) in variables.iter().zip(split_at_commas(declarators)) {
            let declaration = [&ty, declarator, std::slice::from_ref(semicolon)].concat();
            self.add_shared(module.variables[id].name.clone(), &declaration);
        }
    }

    /// Declares any named struct that the tokens define, and leaves its name in its place.
    fn take_struct(&mut self, tokens: &[Token]) -> Vec<Token> {
        let start = tokens.iter().position(|token| token.is("struct"));
        let (before, rest) = tokens.split_at(start.unwrap_or(tokens.len()));
        match rest {
            [_, name, body @ ..]
                if !name.is("{")
                    && let Some(len) = group_len(body) =>
            {
                let definition = [&rest[..2 + len], &tokens_at(";", name.span)].concat();
                self.add_struct(&name.text, &definition);
                [before, &rest[1..2], &body[len..]].concat()
            }
            _ => tokens.to_vec(),
        }
    }

    fn with_new_names(&self, tokens: &[Token]) -> Vec<Token> {
        let rename = |token: &Token| Token {
            text: self.renamed.get(&token.text).unwrap_or(&token.text).clone(),
            ..token.clone()
        };
        tokens.iter().map(rename).collect()
    }

    fn add(&mut self, declaration: &[Token]) {
        self.declarations.push(self.with_new_names(declaration));
    }

    fn add_shared(&mut self, name: Rc<str>, declaration: &[Token]) {
        match self.declared.get(&name) {
            // It adds a size, an initialiser or a qualifier.
            Some(&first) if declaration.len() > self.declarations[first].len() => {
                self.declarations[first] = self.with_new_names(declaration);
            }
            Some(_) => {}
            None => {
                self.declared.insert(name, self.declarations.len());
                self.add(declaration);
            }
        }
    }

    fn add_struct(&mut self, name: &Rc<str>, declaration: &[Token]) {
        let Some(&first) = self.declared.get(name) else {
            return self.add_shared(name.clone(), declaration);
        };
        let texts = |tokens: &[Token]| Vec::from_iter(tokens.iter().map(|t| t.text.clone()));
        if texts(&self.declarations[first]) != texts(&self.with_new_names(declaration)) {
            let unique = format!("{name}_glassay{}", self.declarations.len());
            self.renamed.insert(name.clone(), unique.into());
            self.add(declaration);
        }
    }
}

/// Why a linker must refuse these sources together, though each may be valid.
pub fn fault(sources: &[Module]) -> Option<String> {
    let declaring = sources
        .iter()
        .filter(|source| source.local_size_at.is_some());
    let sizes: HashSet<_> = declaring.map(|source| source.local_size).collect();
    if sizes.len() > 1 {
        return Some("its sources declare different local sizes".into());
    }
    let mut defined = HashSet::new();
    for source in sources {
        for function in source
            .functions
            .iter()
            .filter(|function| function.body.is_some())
        {
            let types = function
                .parameters
                .iter()
                .map(|&id| source.variables[id].ty.to_string());
            if !defined.insert((&function.name, types.collect::<Vec<_>>())) {
                return Some(format!("two of its sources define `{}`", function.name));
            }
        }
    }
    None
}

/// Whether joining has left every name declared, and every call with the function that it had.
/// A source may see fewer overloads than the whole does.
pub fn keeps_meaning(parts: &[Module], whole: &Module) -> bool {
    let faults: usize = parts.iter().map(|part| part.faults.len()).sum();
    whole.faults.len() <= faults && parts.iter().flat_map(calls).eq(calls(whole))
}

/// Each call in a function: whether it is of a built-in, and the numeric types that it passes.
fn calls(module: &Module) -> Vec<(bool, Vec<Option<Numeric>>)> {
    let mut calls = Vec::new();
    for item in &module.items {
        if let ItemKind::Function {
            id, defines: true, ..
        } = item.kind
            && let Some(body) = &module.functions[id].body
        {
            body.walk_exprs(&mut |expr| {
                if matches!(expr.kind, ExprKind::Call(_) | ExprKind::BuiltIn(_)) {
                    let types = expr.operands.iter().map(|argument| argument.ty.numeric());
                    calls.push((expr.built_in().is_some(), types.collect()));
                }
            });
        }
    }
    calls
}

#[cfg(test)]
mod tests {
    use crate::glsl::testing::program;
    use crate::glsl::token::spell;

    fn joined(first: &str, second: &str) -> Result<String, String> {
        let program = program(&[first, second]);
        program.tree.as_ref().map_err(String::clone)?;
        Ok(spell(&program.unit().tokens).replace(' ', ""))
    }

    #[test]
    fn each_name_is_declared_once() {
        for (first, second, expected) in [
            (
                "uniform int a, b;",
                "uniform int b, c;",
                "uniform int a; uniform int b; uniform int c;",
            ),
            (
                "int g; int f();",
                "int g = 3; int f() { return g; }",
                "int g = 3; int f(); int f() { return g; }",
            ),
            (
                "buffer B { int n; };",
                "buffer B { int n; };",
                "buffer B { int n; };",
            ),
            (
                "struct S { int a; } s;",
                "struct S { int a; }; S s, t;",
                "struct S { int a; }; S s; S t;",
            ),
            (
                "layout(std430) buffer;",
                "int a;",
                "layout(std430) buffer; layout(shared, column_major) buffer; int a;",
            ),
            (
                "const int N = 2;",
                "const int N = 2; int a[N];",
                "const int N = 2; int a[N];",
            ),
            (
                "struct S { int a; };",
                "struct S { uint a; }; S s;",
                "struct S { int a; }; struct S_glassay1 { uint a; }; S_glassay1 s;",
            ),
        ] {
            assert_eq!(joined(first, second), Ok(expected.replace(' ', "")));
        }
    }

    #[test]
    fn sources_that_would_change_their_meaning_are_not_joined() {
        for (first, second) in [
            (
                "void f(int x) {}",
                "void f(float x) {} void main() { f(1); }",
            ),
            ("int f;", "void f() {} void main() { f(); }"),
        ] {
            assert!(joined(first, second).is_err(), "{first} {second}");
        }
    }
}
