//! Where `break`, `continue` and labels may stand, and what a `switch` must hold.

use std::collections::HashSet;

use crate::glsl::ast::{Module, Part, Stmt, StmtKind, Tokens};
use crate::glsl::constant;

/// What is around a statement.
#[derive(Clone, Copy, Default)]
struct Context {
    in_loop: bool,
    in_switch: bool,
    /// Whether it stands directly between a switch's braces.
    takes_label: bool,
}

pub fn check(module: &Module, body: &Stmt, complain: &mut dyn FnMut(&Tokens, &str)) {
    walk(module, body, Context::default(), complain);
}

fn walk(module: &Module, statement: &Stmt, at: Context, complain: &mut dyn FnMut(&Tokens, &str)) {
    let mut inner = Context {
        takes_label: false,
        ..at
    };
    let mut parent = statement;
    match &statement.kind {
        StmtKind::Break if !at.in_loop && !at.in_switch => {
            complain(&statement.tokens, "`break` must be in a loop or a `switch`");
        }
        StmtKind::Continue if !at.in_loop => {
            complain(&statement.tokens, "`continue` must be in a loop");
        }
        StmtKind::Label(_) if !at.takes_label => {
            complain(
                &statement.tokens,
                "a label must stand directly in a `switch`",
            );
        }
        StmtKind::Loop(_) => inner.in_loop = true,
        StmtKind::Switch { body, .. } => {
            (inner.in_switch, inner.takes_label) = (true, true);
            parent = body;
            if let StmtKind::Block(statements) = &body.kind {
                check_labels(module, statements, complain);
            }
        }
        _ => {}
    }
    for part in parent.parts() {
        if let Part::Stmt(child) = part {
            walk(module, child, inner, complain);
        }
    }
}

fn check_labels(module: &Module, statements: &[Stmt], complain: &mut dyn FnMut(&Tokens, &str)) {
    let is_label = |statement: &&Stmt| matches!(statement.kind, StmtKind::Label(_));
    if let Some(first) = statements.first().filter(|first| !is_label(first)) {
        complain(&first.tokens, "a `switch` must start with a label");
    }
    if let Some(last) = statements.last().filter(is_label) {
        complain(
            &last.tokens,
            "a statement must follow the last label of a `switch`",
        );
    }
    // `None` is `default`.
    let mut seen = HashSet::new();
    for statement in statements {
        let value = match &statement.kind {
            StmtKind::Label(None) => None,
            StmtKind::Label(Some(label)) if let Some(value) = constant::integer(module, label) => {
                Some(value)
            }
            _ => continue,
        };
        if !seen.insert(value) {
            complain(&statement.tokens, "this `switch` already has such a label");
        }
    }
}
