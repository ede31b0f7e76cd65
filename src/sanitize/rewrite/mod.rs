//! Splices probes into the user's tokens. What no check observes reaches the driver as written.
//!
//! An observed expression becomes `(operand = …, probe(), result)`. That evaluates each operand
//! once, in order and in place, so nothing is hoisted out of `&&`, `?:` or a loop's condition. The
//! expressions before the last comma are called its *steps*.
//!
//! The [`Rewriter`] walks the tree once, and each file here has its methods for one kind of node.
//! Every method gives the node's new text. One that adds statements to the current probe also
//! closes it, before it rewrites anything else.

mod assignments;
mod calls;
mod expressions;
mod functions;
mod label_terms;
mod labelling;
mod locate;
mod memory;
mod narrowing;
mod own_functions;
mod rewriter;
mod selection;
mod statements;
mod texel_address;
mod textures;
mod tracking;
mod variables;

use std::fmt::Write;

use self::rewriter::Rewriter;
use self::tracking::Tracking;
use self::variables::Variables;
use super::instrumented::{Instrumented, Tables};
use super::labels::unset;
use super::probes::Probes;
use super::ranges::Ranges;
use super::setup::Setup;
use super::shader::Shader;
use super::uniformity::Uniformity;
use super::{checks, runtime};
use crate::glsl;
use crate::glsl::ast::ExprKind;
use crate::model::{NotChecked, Result};

pub use self::own_functions::compared_sides;
pub use self::variables::slots;

/// The inner error says why the shader cannot be instrumented at all.
pub fn instrument(shader: Shader, setup: &Setup) -> Result<Result<Instrumented, NotChecked>> {
    glsl::on_deep_stack(|| {
        if let Some(reason) = unresolved_call(shader) {
            return Ok(Err(NotChecked::new("all", reason)));
        }
        let program = Instrumented {
            tables: Tables::new(shader, setup),
            header: runtime::header(shader.unit),
            ..Instrumented::default()
        };
        let ranges = Ranges::of(shader, setup.local_size, variables::bound(shader, setup));
        let mut probes = Probes::new(shader, program, ranges);
        let variables = Variables::find(&mut probes);
        let doubts = unset::doubts(shader.module);
        let is_unstable = |id| variables.may_change(setup, id) || doubts.variables.contains(&id);
        let uniformity = Uniformity::of(shader, is_unstable);
        probes.program.has_barriers = uniformity.has_barriers();
        let tracking = Tracking::new(doubts, &mut probes);

        let checks = checks::all(&mut probes);
        let program = &mut probes.program;
        for (id, memory) in program.tables.memories.iter().enumerate() {
            program
                .functions
                .extend(checks.iter().map(|check| check.functions(id, memory)));
        }

        let mut rewriter = Rewriter::new(probes, &checks, variables, uniformity, tracking);
        for item in &shader.module.items {
            let text = rewriter.item(item);
            let declarations = rewriter.probes.take_declarations();
            let _ = writeln!(rewriter.probes.program.body, "{declarations}{text}");
        }
        match rewriter.misuse {
            Some(error) => Err(error),
            None => Ok(Ok(rewriter.probes.program)),
        }
    })
}

/// Nothing can be said of a shader without knowing which functions it runs.
fn unresolved_call(
    Shader {
        unit,
        module,
        usage,
    }: Shader,
) -> Option<String> {
    let mut unresolved = None;
    for code in usage.code(module) {
        code.walk_exprs(&mut |expr| {
            if expr.kind == ExprKind::UnresolvedCall {
                unresolved.get_or_insert(&expr.tokens);
            }
        });
    }
    let (call, place) = (
        unit.quote(unresolved?),
        unit.sources.line(unit.span(unresolved?)),
    );
    Some(format!(
        "glassay cannot tell which overload `{call}` calls at {place}"
    ))
}
