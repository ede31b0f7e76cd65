//! The statements that store to an image, a buffer or a counter.
//!
//! Coverage is kept by the line, but each of these has an entry of its own. In
//! `if (lit) colours[i] = glow;` the line may run and the store not.

use std::collections::BTreeSet;

use super::ast::{Expr, Module, Part, Stmt, Storage};
use super::program::Program;
use super::stack::on_deep_stack;
use super::unit::Unit;
use super::usage::each_access;
use crate::model::{Access, Place};

/// Statements with the same key share an entry: a file, a line, and the first token of a store.
pub type CoverageKey = (u32, u32, Option<usize>);

pub fn coverage_key(unit: &Unit, module: &Module, statement: &Stmt) -> CoverageKey {
    let span = unit.span(&statement.tokens);
    (
        span.file,
        span.line,
        is_store(module, statement).then_some(statement.tokens.start),
    )
}

/// The place of that entry. For a store, it is among [`places`].
pub fn coverage_place(unit: &Unit, module: &Module, statement: &Stmt) -> Place {
    match is_store(module, statement) {
        true => unit.place(&statement.tokens),
        false => unit.sources.line(unit.span(&statement.tokens)),
    }
}

/// Those in the functions that can run.
pub fn places(program: &Program) -> BTreeSet<Place> {
    let mut places = BTreeSet::new();
    let Ok((module, usage)) = &program.tree else {
        return places;
    };
    let mut note = |statement: &Stmt| {
        if is_store(module, statement) {
            places.insert(program.unit().place(&statement.tokens));
        }
    };
    on_deep_stack(|| {
        usage
            .code(module)
            .iter()
            .for_each(|code| code.walk(&mut note))
    });
    places
}

/// The statements inside it do not count.
fn is_store(module: &Module, statement: &Stmt) -> bool {
    let mut found = false;
    let mut note = |target: &Expr, access: Access| {
        let in_buffer = |id: usize| module.variables[id].storage == Storage::Buffer;
        let is_resource = target.ty.is_opaque() || target.root_variable().is_some_and(in_buffer);
        found |= is_resource && access.changes();
    };
    for part in statement.parts() {
        if let Part::Expr(expr) = part {
            each_access(module, expr, Access::READ, &mut note);
        }
    }
    found
}
