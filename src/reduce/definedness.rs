//! Keeps edits from leaving values undefined in the ways that the sanitizer does not see.
//!
//! Two drivers may rightly differ over a variable that was never set, which would make a worthless bug report.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::draft::Listing;
use super::edits::{Edit, constant, statements};
use crate::glsl::ast::{ExprKind, Module, Part, StmtKind, Storage, Variable};
use crate::model::Access;

/// The source with zero given to each plain variable that has no initialiser, so that its assignments may go.
pub fn initialised(listing: &Listing) -> Option<Rc<Listing>> {
    let bare = listing
        .module
        .variables
        .iter()
        .filter(|variable| variable.storage == Storage::Private && !variable.has_initialiser);
    let initialiser = |variable: &Variable| {
        let after = variable.token + 1;
        Some(Edit {
            tokens: after..after,
            with: format!("= {}", constant(variable.ty.numeric()?, 0)),
        })
    };
    let edits: Vec<Edit> = bare.filter_map(initialiser).collect();
    if edits.is_empty() {
        None
    } else {
        listing.spliced(&edits)
    }
}

#[derive(Default)]
struct Census {
    /// Uses of names that nothing declares.
    undeclared: usize,
    /// The parser takes a call of any unknown name for one of these.
    built_ins: HashSet<Rc<str>>,
    /// Functions that have a result and do not end by returning it.
    open_ended: usize,
    /// For each name that starts with no value: how often it is mentioned, and how often to write it.
    unset: HashMap<Rc<str>, (usize, usize)>,
}

/// Whether `after` leaves nothing undefined that `before` defined.
pub fn is_kept(before: &Module, after: &Module) -> bool {
    let (before, after) = (census(before), census(after));
    let keeps_writes = |(name, &(mentions, writes)): (&Rc<str>, &(usize, usize))| {
        mentions == writes
            || before
                .unset
                .get(name)
                .is_some_and(|(_, earlier)| writes >= *earlier)
    };
    after.undeclared <= before.undeclared
        && after.built_ins.is_subset(&before.built_ins)
        && after.open_ended <= before.open_ended
        && after.unset.iter().all(keeps_writes)
}

fn census(module: &Module) -> Census {
    let mut census = Census::default();
    let is_result = |variable: &Variable| {
        variable.storage == Storage::Parameter && variable.qualifiers.passing() == Access::WRITE
    };
    let unset = |id: usize| {
        let variable = &module.variables[id];
        (is_result(variable) || (variable.storage == Storage::Private && !variable.has_initialiser))
            .then(|| variable.name.clone())
    };
    // The caller reads an `out` parameter.
    for variable in module
        .variables
        .iter()
        .filter(|variable| is_result(variable))
    {
        census.unset.entry(variable.name.clone()).or_default().0 += 1;
    }
    for part in statements(module).into_iter().flat_map(|stmt| stmt.parts()) {
        let Part::Expr(root) = part else { continue };
        root.walk(&mut |expr| {
            match expr.kind {
                ExprKind::Foreign | ExprKind::UnresolvedCall => census.undeclared += 1,
                ExprKind::BuiltIn(ref name) => drop(census.built_ins.insert(name.clone())),
                ExprKind::Variable(id) if let Some(name) = unset(id) => {
                    census.unset.entry(name).or_default().0 += 1
                }
                _ => {}
            }
            let written = expr
                .operands
                .iter()
                .enumerate()
                .filter(|(index, _)| module.operand_access(expr, *index) == Access::WRITE);
            for name in written.filter_map(|(_, operand)| unset(operand.root_variable()?)) {
                census.unset.entry(name).or_default().1 += 1;
            }
        });
    }
    let with_results = module
        .functions
        .iter()
        .filter(|function| function.result.scalars().is_some_and(|scalars| scalars > 0));
    census.open_ended = with_results
        .filter_map(|function| function.body.as_ref())
        .filter(|body| !always_returns(&body.kind))
        .count();
    census
}

fn always_returns(stmt: &StmtKind) -> bool {
    match stmt {
        StmtKind::Return(_) => true,
        StmtKind::Block(body) => body.iter().any(|inner| always_returns(&inner.kind)),
        StmtKind::If {
            then,
            otherwise: Some(otherwise),
            ..
        } => always_returns(&then.kind) && always_returns(&otherwise.kind),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::draft::listing;
    use super::*;

    #[test]
    fn nothing_that_is_read_may_lose_its_value() {
        let source = "shared int s; int f(out int o) { o = 1; return 2; }
            void main() { int a[1]; a[0] = 3; s = a[0]; int b = 0; b = 4; s = f(b); }";
        let may_drop = |text| {
            is_kept(
                &listing(source).module,
                &listing(&source.replace(text, "")).module,
            )
        };
        assert_eq!(
            [
                "o = 1;",
                "return 2;",
                "a[0] = 3;",
                "int b = 0;",
                "int f(out int o) { o = 1; return 2; }"
            ]
            .map(may_drop),
            [false; 5]
        );
        assert_eq!(
            ["b = 4;", "s = a[0];", "a[0] = 3; s = a[0];"].map(may_drop),
            [true; 3]
        );
    }

    #[test]
    fn plain_variables_start_at_zero() {
        let text = initialised(&listing(
            "shared int s; void main() { uvec2 a, b = a; float c; }",
        ))
        .unwrap()
        .text
        .clone();
        assert_eq!(
            text,
            listing("shared int s; void main() { uvec2 a = uvec2(0u), b = a; float c = 0.0; }")
                .text
        );
    }
}
