//! Two small things that every kind of edit needs of GLSL.

use crate::glsl::ast::{ItemKind, Module, Stmt};
use crate::model::{Numeric, Scalar};

/// Every statement, from `main` back to the first function, parents first.
pub fn statements(module: &Module) -> Vec<&Stmt> {
    let mut all = Vec::new();
    for item in module.items.iter().rev() {
        match &item.kind {
            ItemKind::Declaration(declaration) => all.push(declaration),
            ItemKind::Function { id, defines, .. } => {
                if *defines && let Some(body) = &module.functions[*id].body {
                    body.walk(&mut |stmt| all.push(stmt));
                }
            }
        }
    }
    all
}

/// `digit` as a constant of a type.
pub fn constant(ty: Numeric, digit: u8) -> String {
    let (literal, is_of_type) = match ty.scalar {
        Scalar::Bool => ((digit != 0).to_string(), true),
        Scalar::Int => (digit.to_string(), true),
        Scalar::Uint => (format!("{digit}u"), true),
        Scalar::Float => (format!("{digit}.0"), true),
        _ => (digit.to_string(), false),
    };
    if is_of_type && ty.components() == 1 {
        literal
    } else {
        format!("{ty}({literal})")
    }
}
