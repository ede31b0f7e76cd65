//! The members and elements of uniforms that a shader's code names.
//!
//! A driver lists every member of a struct as active once one is used, and programs commonly fill
//! only the start of an array. So only the source can tell which unset parts matter.

use std::collections::BTreeSet;

use crate::glsl::ast::{Expr, ExprKind, Module, Storage};
use crate::glsl::constant;
use crate::glsl::types::Type;
use crate::glsl::usage::{Usage, each_access};
use crate::model::Access;

/// A path such as `lights[*].colour`, split at each `.` and `[`. An index that is not a constant
/// is `*]`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct UniformPart(Vec<String>);

const ANY_INDEX: &str = "*]";

impl UniformPart {
    /// Whether the value that GL knows by this name lies within the part.
    pub fn holds(&self, name: &str) -> bool {
        let mut steps = name.split(['.', '[']);
        self.0
            .iter()
            .all(|own| (steps.next()).is_some_and(|step| step == own || own == ANY_INDEX))
    }
}

pub fn read_by(module: &Module, usage: &Usage) -> Vec<UniformPart> {
    let mut parts = BTreeSet::new();
    let mut note = |expr: &Expr, _| parts.extend(part_of(module, expr));
    for code in usage.code(module) {
        code.walk_roots(&mut |root| each_access(module, root, Access::READ, &mut note));
    }
    parts.into_iter().collect()
}

fn part_of(module: &Module, expr: &Expr) -> Option<UniformPart> {
    let variable = &module.variables[expr.root_variable()?];
    if variable.storage != Storage::Uniform {
        return None;
    }
    let mut steps = vec![variable.name.to_string()];
    for selection in expr.chain().1 {
        steps.push(match (&selection.kind, &selection.operands[0].ty) {
            (ExprKind::Member(index), of) => of.members().get(*index)?.name.to_string(),
            (ExprKind::Index, Type::Array(..)) => constant::integer(module, &selection.operands[1])
                .map_or(ANY_INDEX.to_owned(), |index| format!("{index}]")),
            // One call sets a whole vector or matrix.
            _ => break,
        });
    }
    (steps.len() > 1).then_some(UniformPart(steps))
}
