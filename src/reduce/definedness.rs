//! Keeps edits from leaving values undefined in ways that can be seen without running them.
//!
//! Two drivers may rightly differ over a variable that was never set, which would make a worthless
//! bug report. So each thing that could be undefined is counted before and after an edit, and an
//! edit that adds to any count is not tried.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::listing::{Edit, Listing};
use super::syntax::{constant, statements};
use crate::glsl::ast::{Expr, ExprKind, Module, Part, StmtKind, Storage, Variable};
use crate::model::Access;

/// The source with zero given to each plain variable that has no initialiser, so that its
/// assignments may go.
pub fn initialised(listing: &Listing) -> Option<Rc<Listing>> {
    let mut edits = Vec::new();
    for variable in &listing.module.variables {
        if lacks_initialiser(variable)
            && let Some(ty) = variable.ty.numeric()
        {
            let after_name = variable.token + 1;
            edits.push(Edit {
                tokens: after_name..after_name,
                with: format!("= {}", constant(ty, 0)),
            });
        }
    }
    if edits.is_empty() {
        None
    } else {
        listing.edited(&edits)
    }
}

/// Whether `after` leaves nothing undefined that `before` defined.
pub fn is_kept(before: &Module, after: &Module) -> bool {
    let (before, after) = (Counts::of(before), Counts::of(after));
    // A variable that is still read must keep every one of its writes.
    let keeps_writes = |(name, now): (&Rc<str>, &Uses)| {
        let is_never_read = now.mentions == now.writes;
        is_never_read
            || before
                .unset
                .get(name)
                .is_some_and(|then| now.writes >= then.writes)
    };
    after.undeclared <= before.undeclared
        && after.built_ins.is_subset(&before.built_ins)
        && after.missing_returns <= before.missing_returns
        && after.unset.iter().all(keeps_writes)
}

fn lacks_initialiser(variable: &Variable) -> bool {
    variable.storage == Storage::Private && !variable.has_initialiser
}

fn is_out_parameter(variable: &Variable) -> bool {
    variable.storage == Storage::Parameter && variable.qualifiers.passing() == Access::WRITE
}

#[derive(Default)]
struct Counts {
    /// Uses of names that nothing declares.
    undeclared: usize,
    /// The parser takes a call of any unknown name for one of these.
    built_ins: HashSet<Rc<str>>,
    /// Functions that have a result and do not end by returning it.
    missing_returns: usize,
    /// The variables that start with no value. They go by name, which an edit does not change.
    unset: HashMap<Rc<str>, Uses>,
}

#[derive(Default)]
struct Uses {
    mentions: usize,
    /// The mentions that only write it.
    writes: usize,
}

impl Counts {
    fn of(module: &Module) -> Self {
        let mut counts = Self::default();
        for (id, variable) in module.variables.iter().enumerate() {
            // The caller reads an `out` parameter.
            if is_out_parameter(variable)
                && let Some(uses) = counts.uses(module, id)
            {
                uses.mentions += 1;
            }
        }
        for part in statements(module).into_iter().flat_map(|stmt| stmt.parts()) {
            if let Part::Expr(root) = part {
                root.walk(&mut |expr| counts.add(module, expr));
            }
        }
        for function in &module.functions {
            let has_result = function.result.scalars().is_some_and(|scalars| scalars > 0);
            if has_result
                && let Some(body) = &function.body
                && !always_returns(&body.kind)
            {
                counts.missing_returns += 1;
            }
        }
        counts
    }

    fn add(&mut self, module: &Module, expr: &Expr) {
        match &expr.kind {
            ExprKind::Foreign | ExprKind::UnresolvedCall => self.undeclared += 1,
            ExprKind::BuiltIn(name) => {
                self.built_ins.insert(name.clone());
            }
            ExprKind::Variable(id) => {
                if let Some(uses) = self.uses(module, *id) {
                    uses.mentions += 1;
                }
            }
            _ => {}
        }
        for (index, operand) in expr.operands.iter().enumerate() {
            if module.operand_access(expr, index) == Access::WRITE
                && let Some(id) = operand.root_variable()
                && let Some(uses) = self.uses(module, id)
            {
                uses.writes += 1;
            }
        }
    }

    /// `None` for a variable that starts with a value.
    fn uses(&mut self, module: &Module, id: usize) -> Option<&mut Uses> {
        let variable = &module.variables[id];
        let starts_unset = is_out_parameter(variable) || lacks_initialiser(variable);
        starts_unset.then(|| self.unset.entry(variable.name.clone()).or_default())
    }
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
    use super::*;
    use crate::reduce::listing::listing;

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
