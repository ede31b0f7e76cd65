//! Finds what GLSL forbids, whether or not the driver minds.
//!
//! The parser applies the rules of names, types and declarations as it reads, since they decide
//! what the source means. [`faults`] adds those that need the finished tree. A rule that is wrong
//! raises a false alarm, so each is one that the specification states or that both Mesa and the
//! Khronos validator enforce, and anything of unknown type passes.

mod accesses;
mod blocks;
mod control;
pub mod declarations;
mod functions;
pub mod names;
#[cfg(test)]
mod tests;

use super::ast::{Module, Tokens};
use super::dialect::{Dialect, Feature};
use super::token::Fault;
use super::unit::Unit;
use super::usage::each_access;
use crate::model::Access;

/// All the faults of one source that the tree shows, in the order in which they were found.
pub fn faults(unit: &Unit, module: &Module) -> Vec<Fault> {
    let dialect = Dialect::of(unit);
    let mut faults = module.faults.clone();
    if let Err(message) = dialect.require(Feature::COMPUTE, "a compute shader") {
        // Whatever else this version lacks follows from that.
        return vec![Fault::new(unit.version_span, message)];
    }
    let mut complain = |tokens: &Tokens, message: &str| {
        faults.push(Fault::new(unit.span(tokens), message));
    };
    let bodies = module
        .functions
        .iter()
        .filter_map(|function| function.body.as_ref());
    for code in module.globals().chain(bodies) {
        control::check(module, code, &mut complain);
        code.walk_roots(&mut |root| {
            each_access(module, root, Access::READ, &mut |expr, access| {
                if let Err(message) = accesses::check(module, &dialect, expr, access) {
                    complain(&expr.tokens, &message);
                }
            });
        });
    }
    let mut complain_at = |token: usize, message: String| complain(&(token..token + 1), &message);
    blocks::check(module, &dialect, &mut complain_at);
    functions::check(module, &mut complain_at);
    if let Err(message) = check_derivative_groups(unit, module) {
        complain(&module.local_size_at.clone().unwrap_or_default(), message);
    }
    faults
}

/// `GL_NV_compute_shader_derivatives` divides a group into fours, in one of two ways.
fn check_derivative_groups(unit: &Unit, module: &Module) -> Result<(), &'static str> {
    let in_quads = unit.mentions("derivative_group_quadsNV");
    let in_rows = unit.mentions("derivative_group_linearNV");
    let [x, y, z] = module.local_size.unwrap_or([2, 2, 1]).map(|side| side % 4);
    match (in_quads, in_rows) {
        (true, true) => Err("derivatives are taken either in quads or in rows, not in both"),
        (true, _) if (x | y) % 2 != 0 => Err("quads need an even local size in x and in y"),
        (_, true) if (x * y * z) % 4 != 0 => Err("rows need a group of a multiple of four"),
        _ => Ok(()),
    }
}
