//! Ways to make a source simpler, found on its syntax tree. The boldest come first.

use std::ops::Range;

use super::draft::Listing;
use crate::glsl::ast::{Expr, ExprKind, ItemKind, Module, Part, Stmt, StmtKind, Tokens};
use crate::glsl::token::spell;
use crate::model::{Numeric, Scalar};

pub struct Edit {
    pub tokens: Tokens,
    pub with: String,
}

pub const PASSES: [fn(&Listing) -> Vec<Edit>; 5] = [
    drop_statements,
    drop_items,
    unwrap_statements,
    drop_declarators,
    simplify_expressions,
];

fn removal(tokens: Tokens) -> Edit {
    Edit {
        tokens,
        with: String::new(),
    }
}

/// The whole of a list, then its halves, its quarters and so on. Later ones go first, as they use the earlier.
pub fn runs(len: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors((len > 0).then_some(len), |size| {
        (*size > 1).then(|| size.div_ceil(2))
    });
    sizes.flat_map(move |size| {
        (0..len)
            .step_by(size)
            .rev()
            .map(move |start| start..len.min(start + size))
    })
}

/// Every statement, from `main` back to the first function, parents first.
pub fn statements(module: &Module) -> Vec<&Stmt> {
    let mut all = Vec::new();
    for item in module.items.iter().rev() {
        match &item.kind {
            ItemKind::Declaration(declaration) => all.push(declaration),
            ItemKind::Function {
                id, defines: true, ..
            } => module.functions[*id]
                .body
                .iter()
                .for_each(|body| body.walk(&mut |stmt| all.push(stmt))),
            ItemKind::Function { .. } => {}
        }
    }
    all
}

fn drop_items(Listing { module, .. }: &Listing) -> Vec<Edit> {
    let needed = |index: usize| match module.items[index].kind {
        ItemKind::Function { id, defines, .. } => defines && Some(id) == module.main(),
        ItemKind::Declaration(_) => module
            .local_size_at
            .as_ref()
            .is_some_and(|at| module.items[index].tokens.contains(&at.start)),
    };
    let droppable = runs(module.items.len()).filter(|run| !run.clone().any(needed));
    droppable
        .map(|run| {
            removal(module.items[run.start].tokens.start..module.items[run.end - 1].tokens.end)
        })
        .collect()
}

fn drop_statements(Listing { module, .. }: &Listing) -> Vec<Edit> {
    let mut edits = Vec::new();
    for stmt in statements(module) {
        match &stmt.kind {
            StmtKind::Block(body) => {
                edits.extend(runs(body.len()).map(|run| {
                    removal(body[run.start].tokens.start..body[run.end - 1].tokens.end)
                }));
            }
            StmtKind::If {
                then,
                otherwise: Some(_),
                ..
            } => edits.push(removal(then.tokens.end..stmt.tokens.end)),
            _ => {}
        }
    }
    edits
}

/// A branch or a loop becomes its body, and a block within a block loses its braces.
fn unwrap_statements(Listing { module, unit, .. }: &Listing) -> Vec<Edit> {
    let text = |stmt: &Stmt| spell(&unit.tokens[stmt.tokens.clone()]);
    let mut edits = Vec::new();
    for stmt in statements(module) {
        let mut replace = |whole: &Stmt, with| {
            edits.push(Edit {
                tokens: whole.tokens.clone(),
                with,
            })
        };
        match &stmt.kind {
            StmtKind::If {
                then, otherwise, ..
            } => [then]
                .into_iter()
                .chain(otherwise)
                .for_each(|branch| replace(stmt, text(branch))),
            StmtKind::Loop(repeat) => {
                replace(
                    stmt,
                    format!(
                        "{{ {} {} }}",
                        repeat.start.as_ref().map(text).unwrap_or_default(),
                        text(&repeat.body)
                    ),
                );
            }
            StmtKind::Block(body) => {
                for inner in body
                    .iter()
                    .filter(|inner| matches!(inner.kind, StmtKind::Block(_)))
                {
                    replace(
                        inner,
                        spell(&unit.tokens[inner.tokens.start + 1..inner.tokens.end - 1]),
                    );
                }
            }
            _ => {}
        }
    }
    edits
}

/// One variable of `int a = 1, b = 2;`, with its comma.
fn drop_declarators(Listing { module, .. }: &Listing) -> Vec<Edit> {
    let mut edits = Vec::new();
    for stmt in statements(module) {
        let StmtKind::Declare(variables) = &stmt.kind else {
            continue;
        };
        let names: Vec<usize> = variables
            .iter()
            .map(|(id, _)| module.variables[*id].token)
            .collect();
        if let [_, .., last] = names[..] {
            edits.push(removal(last - 1..stmt.tokens.end - 1));
        }
        edits.extend(names.windows(2).rev().map(|pair| removal(pair[0]..pair[1])));
    }
    edits
}

/// `digit` as a constant of a type.
pub fn constant(ty: Numeric, digit: u8) -> String {
    let scalar = match ty.scalar {
        Scalar::Bool => (digit != 0).to_string(),
        Scalar::Uint => format!("{digit}u"),
        Scalar::Float => format!("{digit}.0"),
        _ => digit.to_string(),
    };
    let is_literal = ty.components() == 1
        && matches!(
            ty.scalar,
            Scalar::Bool | Scalar::Int | Scalar::Uint | Scalar::Float
        );
    if is_literal {
        scalar
    } else {
        format!("{ty}({scalar})")
    }
}

fn simplify_expressions(listing: &Listing) -> Vec<Edit> {
    let mut edits = Vec::new();
    for stmt in statements(&listing.module) {
        for part in stmt.parts() {
            let Part::Expr(root) = part else { continue };
            // A loop with a constant condition or step would only run out the time of its trial.
            let is_fixed = matches!(stmt.kind, StmtKind::Expr(_) | StmtKind::Loop(_));
            simplify(
                listing,
                root,
                Position {
                    is_fixed,
                    is_delimited: true,
                },
                &mut edits,
            );
        }
    }
    edits
}

#[derive(Clone, Copy)]
struct Position {
    /// Whether the expression itself must stay, as one that is assigned to must.
    is_fixed: bool,
    /// Whether no operator beside it could take part of a replacement.
    is_delimited: bool,
}

/// An expression becomes a constant, or one of its operands of the same type.
fn simplify(listing: &Listing, expr: &Expr, position: Position, edits: &mut Vec<Edit>) {
    if let Some(ty) = expr
        .ty
        .numeric()
        .filter(|_| !position.is_fixed && !expr.tokens.is_empty())
    {
        let operands = expr
            .operands
            .iter()
            .filter(|operand| operand.ty.numeric() == Some(ty))
            .map(|operand| {
                let text = spell(&listing.unit.tokens[operand.tokens.clone()]);
                let is_tight = !matches!(
                    operand.kind,
                    ExprKind::Binary(_)
                        | ExprKind::Unary(_)
                        | ExprKind::Assign(_)
                        | ExprKind::Ternary
                        | ExprKind::Sequence
                );
                let fits =
                    is_tight || position.is_delimited || matches!(expr.kind, ExprKind::Binary(_));
                if fits { text } else { format!("({text})") }
            });
        edits.extend(
            [0, 1]
                .map(|digit| constant(ty, digit))
                .into_iter()
                .chain(operands)
                .map(|with| Edit {
                    tokens: expr.tokens.clone(),
                    with,
                }),
        );
    }
    for (index, operand) in expr.operands.iter().enumerate() {
        let is_fixed = match expr.selects() {
            true => position.is_fixed && index == 0,
            false => listing.module.operand_access(expr, index).changes(),
        };
        let is_delimited = match expr.kind {
            ExprKind::Call(_)
            | ExprKind::BuiltIn(_)
            | ExprKind::Construct
            | ExprKind::Parentheses => true,
            ExprKind::Index | ExprKind::Assign(_) => index == 1,
            _ => false,
        };
        simplify(
            listing,
            operand,
            Position {
                is_fixed,
                is_delimited,
            },
            edits,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::super::draft::listing;
    use super::*;

    /// Each source that a pass leads to, on one line.
    fn results(pass: fn(&Listing) -> Vec<Edit>, source: &str) -> Vec<String> {
        let source = listing(source);
        let edited = pass(&source)
            .into_iter()
            .filter_map(|edit| source.edited(&edit));
        edited
            .map(|edited| {
                edited
                    .text
                    .split_whitespace()
                    .skip(2)
                    .collect::<Vec<_>>()
                    .join(" ")
            })
            .collect()
    }

    #[test]
    fn runs_halve_down_to_single_entries() {
        assert_eq!(
            runs(3).collect::<Vec<_>>(),
            [0..3, 2..3, 0..2, 2..3, 1..2, 0..1]
        );
        assert_eq!(runs(0).count(), 0);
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
    fn branches_and_loops_become_their_bodies() {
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
