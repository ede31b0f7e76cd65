//! Ways to make a source simpler, found on its syntax tree.
//!
//! Each pass lists its edits with the boldest first. An edit need not be valid GLSL: most that are
//! not fail [`apply`], and the driver refuses the rest.

use std::rc::Rc;

use super::definedness;
use super::halving::halving_ranges;
use super::listing::{Edit, Listing};
use super::syntax::{constant, statements};
use crate::glsl::ast::{Expr, ExprKind, ItemKind, Module, Part, Stmt, StmtKind};
use crate::glsl::token::spell;

pub type Pass = fn(&Listing) -> Vec<Edit>;

pub const PASSES: [Pass; 5] = [
    drop_statements,
    drop_items,
    unwrap_statements,
    drop_declarators,
    simplify_expressions,
];

/// `None` unless the edit makes the source smaller and leaves nothing undefined, which needs no
/// driver to tell.
pub fn apply(listing: &Listing, edit: &Edit) -> Option<Rc<Listing>> {
    let edited = listing.edited(std::slice::from_ref(edit))?;
    let is_smaller = edited.size() < listing.size();
    (is_smaller && definedness::is_kept(&listing.module, &edited.module)).then_some(edited)
}

/// Functions and global declarations, apart from `main` and the local size.
fn drop_items(listing: &Listing) -> Vec<Edit> {
    let items = &listing.module.items;
    let mut edits = Vec::new();
    for range in halving_ranges(items.len()) {
        if !range.clone().any(|index| is_needed(&listing.module, index)) {
            let (first, last) = (&items[range.start], &items[range.end - 1]);
            edits.push(Edit::removal(first.tokens.start..last.tokens.end));
        }
    }
    edits
}

fn is_needed(module: &Module, item: usize) -> bool {
    let item = &module.items[item];
    match item.kind {
        ItemKind::Function { id, defines, .. } => defines && Some(id) == module.main(),
        ItemKind::Declaration(_) => {
            let local_size = module.local_size_at.as_ref();
            local_size.is_some_and(|at| item.tokens.contains(&at.start))
        }
    }
}

/// Statements of a block, and `else` branches.
fn drop_statements(listing: &Listing) -> Vec<Edit> {
    let mut edits = Vec::new();
    for stmt in statements(&listing.module) {
        match &stmt.kind {
            StmtKind::Block(body) => {
                for range in halving_ranges(body.len()) {
                    let (first, last) = (&body[range.start], &body[range.end - 1]);
                    edits.push(Edit::removal(first.tokens.start..last.tokens.end));
                }
            }
            StmtKind::If {
                then, otherwise, ..
            } if otherwise.is_some() => {
                edits.push(Edit::removal(then.tokens.end..stmt.tokens.end));
            }
            _ => {}
        }
    }
    edits
}

/// A branch or a loop becomes its body, and a block within a block loses its braces.
fn unwrap_statements(listing: &Listing) -> Vec<Edit> {
    let tokens = &listing.unit.tokens;
    let text = |stmt: &Stmt| spell(&tokens[stmt.tokens.clone()]);
    let replacing = |stmt: &Stmt, with| Edit {
        tokens: stmt.tokens.clone(),
        with,
    };
    let mut edits = Vec::new();
    for stmt in statements(&listing.module) {
        match &stmt.kind {
            StmtKind::If {
                then, otherwise, ..
            } => {
                edits.push(replacing(stmt, text(then)));
                if let Some(otherwise) = otherwise {
                    edits.push(replacing(stmt, text(otherwise)));
                }
            }
            StmtKind::Loop(repeat) => {
                let start = repeat.start.as_ref().map(text).unwrap_or_default();
                let body = text(&repeat.body);
                edits.push(replacing(stmt, format!("{{ {start} {body} }}")));
            }
            StmtKind::Block(body) => {
                for inner in body {
                    if let StmtKind::Block(_) = inner.kind {
                        let within_braces = inner.tokens.start + 1..inner.tokens.end - 1;
                        edits.push(replacing(inner, spell(&tokens[within_braces])));
                    }
                }
            }
            _ => {}
        }
    }
    edits
}

/// One variable of `int a = 1, b = 2;`, with its comma.
fn drop_declarators(listing: &Listing) -> Vec<Edit> {
    let module = &listing.module;
    let mut edits = Vec::new();
    for stmt in statements(module) {
        let StmtKind::Declare(variables) = &stmt.kind else {
            continue;
        };
        let names: Vec<usize> = variables
            .iter()
            .map(|(id, _)| module.variables[*id].token)
            .collect();
        // The last goes with the comma before it, and each other with the comma after it.
        if let [_, .., last] = names[..] {
            edits.push(Edit::removal(last - 1..stmt.tokens.end - 1));
        }
        for pair in names.windows(2).rev() {
            edits.push(Edit::removal(pair[0]..pair[1]));
        }
    }
    edits
}

/// An expression becomes a constant, or one of its operands of the same type.
fn simplify_expressions(listing: &Listing) -> Vec<Edit> {
    let mut edits = Vec::new();
    for stmt in statements(&listing.module) {
        let position = Position {
            // A loop with a constant condition or step would only run out the time of its trial.
            must_stay: matches!(stmt.kind, StmtKind::Expr(_) | StmtKind::Loop(_)),
            is_delimited: true,
        };
        for part in stmt.parts() {
            if let Part::Expr(root) = part {
                simplify(listing, root, position, &mut edits);
            }
        }
    }
    edits
}

/// What an expression's surroundings allow in its place.
#[derive(Clone, Copy)]
struct Position {
    /// Whether only its operands may change, as when it is assigned to.
    must_stay: bool,
    /// Whether no operator beside it could take part of a replacement.
    is_delimited: bool,
}

fn simplify(listing: &Listing, expr: &Expr, position: Position, edits: &mut Vec<Edit>) {
    // An implicit conversion has no text of its own.
    let expr = expr.unconverted();
    if !position.must_stay && !expr.tokens.is_empty() {
        for with in replacements(listing, expr, position) {
            edits.push(Edit {
                tokens: expr.tokens.clone(),
                with,
            });
        }
    }
    for (index, operand) in expr.operands.iter().enumerate() {
        let inner = operand_position(&listing.module, expr, index, position);
        simplify(listing, operand, inner, edits);
    }
}

fn replacements(listing: &Listing, expr: &Expr, position: Position) -> Vec<String> {
    let Some(ty) = expr.ty.numeric() else {
        return Vec::new();
    };
    let mut replacements = vec![constant(ty, 0), constant(ty, 1)];
    // An operand of a binary operator binds at least as tightly as that did.
    let any_fits = position.is_delimited || matches!(expr.kind, ExprKind::Binary(_));
    for operand in expr.operands.iter().map(Expr::unconverted) {
        if operand.ty.numeric() != Some(ty) {
            continue;
        }
        let text = spell(&listing.unit.tokens[operand.tokens.clone()]);
        if any_fits || !has_operator(operand) {
            replacements.push(text);
        } else {
            replacements.push(format!("({text})"));
        }
    }
    replacements
}

fn has_operator(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Binary(_)
            | ExprKind::Unary(_)
            | ExprKind::Assign(_)
            | ExprKind::Ternary
            | ExprKind::Sequence
    )
}

fn operand_position(module: &Module, expr: &Expr, index: usize, outer: Position) -> Position {
    let must_stay = if expr.selects() {
        // The `a` of `a[i].x` is assigned to whenever the whole is.
        outer.must_stay && index == 0
    } else {
        module.operand_access(expr, index).changes()
    };
    let is_delimited = match expr.kind {
        ExprKind::Call(_) | ExprKind::BuiltIn(_) | ExprKind::Construct | ExprKind::Parentheses => {
            true
        }
        ExprKind::Index | ExprKind::Assign(_) => index == 1,
        _ => false,
    };
    Position {
        must_stay,
        is_delimited,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reduce::listing::listing;

    /// Each source that a pass leads to, on one line.
    fn results(pass: Pass, source: &str) -> Vec<String> {
        let source = listing(source);
        let mut results = Vec::new();
        for edited in pass(&source).iter().filter_map(|edit| apply(&source, edit)) {
            let after_version: Vec<&str> = edited.text.split_whitespace().skip(2).collect();
            results.push(after_version.join(" "));
        }
        results
    }

    #[test]
    fn only_what_nothing_uses_is_dropped() {
        let kept = "layout(local_size_x = 1) in; shared int a; void main() { a = 1; }";
        assert_eq!(
            results(
                drop_items,
                &kept.replace("int a;", "int a; void unused() {}")
            ),
            [kept]
        );
        assert_eq!(
            results(
                drop_declarators,
                "void main() { int a = 1, b = 2, c = 3; b++; }"
            ),
            [
                "void main() { int a = 1, b = 2; b++; }",
                "void main() { int b = 2, c = 3; b++; }"
            ]
        );
    }

    #[test]
    fn branches_and_loops_switch_totheir_bodies() {
        assert_eq!(
            results(
                unwrap_statements,
                "shared int a; void main() { if (a > 0) a = 1; else a = 2; }"
            ),
            [
                "shared int a; void main() { a = 1; }",
                "shared int a; void main() { a = 2; }"
            ]
        );
        assert_eq!(
            results(
                unwrap_statements,
                "void main() { for (int i = 0; i < 9; i++) i--; }"
            ),
            ["void main() { { int i = 0; i--; } }"]
        );
    }

    #[test]
    fn an_operand_keeps_its_meaning_in_its_parents_place() {
        let found = results(
            simplify_expressions,
            "shared int a; void main() { a = 2 * abs(a + 3); }",
        );
        for wanted in [
            "a = 0;",
            "a = abs(a + 3);",
            "a = 2 * (a + 3);",
            "a = 2 * abs(a);",
        ] {
            assert!(
                found.iter().any(|source| source.contains(wanted)),
                "{wanted} is not among {found:#?}"
            );
        }
        assert!(
            found.iter().all(|source| source.contains("{ a = ")),
            "{found:#?}"
        );
    }
}
