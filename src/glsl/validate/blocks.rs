//! The rules for a block as a whole: its name, its unsized array, and its members' offsets.

use std::collections::HashSet;

use crate::glsl::ast::{Module, Storage};
use crate::glsl::dialect::Dialect;
use crate::glsl::layouts;
use crate::glsl::types::Member;

/// Gives each fault with the token that it is at.
pub fn check(module: &Module, dialect: &Dialect, complain: &mut dyn FnMut(usize, String)) {
    let variables = module
        .global_variables()
        .flat_map(|variable| variable.declared_names());
    let functions = module.functions.iter().map(|function| &function.name);
    let others: HashSet<_> = variables.chain(functions).collect();
    let mut seen = HashSet::new();
    for block in &module.variables {
        let Some(name) = &block.block_name else {
            continue;
        };
        if others.contains(name) || !seen.insert((name, block.storage == Storage::Buffer)) {
            let message = format!("`{name}` names a block, so nothing else global may be so named");
            complain(block.token, message);
        }
        let members = block.ty.innermost().members();
        // Desktop GLSL gives an earlier one the size that its constant indices imply.
        for member in members.iter().rev().skip(1).filter(|_| dialect.is_es) {
            if member.ty.is_unsized() {
                complain(
                    member.token,
                    "only a block's last member may lack a size".into(),
                );
            }
        }
        let is_placed = |member: &Member| {
            member.qualifiers.has_layout("offset") || member.qualifiers.has_layout("align")
        };
        if !block.qualifiers.has_layout("align") && !members.iter().any(is_placed) {
            continue;
        }
        if !block.has_explicit_packing() {
            complain(
                block.token,
                "`offset` and `align` need `std140` or `std430`".into(),
            );
        } else if let Some(member) = layouts::misplaced_member(block) {
            let message = format!(
                "the offset of `{}` is not aligned for its type, or lies before the end of the \
                 member before it",
                member.name
            );
            complain(member.token, message);
        }
    }
}
