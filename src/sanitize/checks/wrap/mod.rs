//! `unsigned-wrap`: an unsigned subtraction wraps, and its result is then compared for order.
//!
//! Wrapping alone is defined, and hashes rely on it. The syntax tree tells which subtractions can
//! be copied into which comparisons. Each such subtraction remembers its operands when it wraps,
//! and the comparison looks for that very result.

pub mod flows;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use self::flows::{Flows, Key, key, subtracts};
use crate::glsl::Unit;
use crate::glsl::ast::{Expr, ExprKind, Tokens};
use crate::model::words::counted;
use crate::model::{Code, Finding, Numeric, Party};
use crate::sanitize::events::{Check, Operation};
use crate::sanitize::instrumented::{DispatchInfo, Explain, Failure};
use crate::sanitize::probes::Probes;
use crate::sanitize::shader::Shader;
use crate::sanitize::values::{Operand, any, show};

pub struct Wrap {
    flows: Flows,
    /// For each subtraction that can reach a comparison, the operands with which it last wrapped.
    remembered: BTreeMap<Key, [Operand; 2]>,
}

impl Wrap {
    pub fn new(probes: &mut Probes) -> Self {
        let Shader { module, usage, .. } = probes.shader;
        let flows = Flows::of(module, usage);
        let mut remembered = BTreeMap::new();
        for (key, ty) in compared_subtractions(probes.shader, &flows) {
            let operands = [(); 2].map(|()| Operand {
                name: probes.name(),
                ty,
            });
            for Operand { name, .. } in &operands {
                let _ = writeln!(probes.program.functions, "{ty} {name} = {ty}(0);");
            }
            remembered.insert(key, operands);
        }
        Self { flows, remembered }
    }
}

impl Check for Wrap {
    fn operation(&self, operation: &Operation, probes: &mut Probes) {
        let &Operation { expr, operands, .. } = operation;
        if let (Some(kept), [left, right]) = (self.remembered.get(&key(expr)), operands) {
            probes.add(remember(kept, [left, right]));
        }
        if !compares(expr) || !probes.wants(Code::UnsignedWrap, &expr.tokens) {
            return;
        }
        for (side, value) in expr.operands.iter().map(Expr::unconverted).zip(operands) {
            for (start, end) in self.flows.sources(side) {
                if let Some(kept) = self.remembered.get(&(start, end))
                    && Some(kept[0].ty.scalar) == side.ty.scalar()
                {
                    look_for(&(start..end), kept, value, expr, probes);
                }
            }
        }
    }
}

/// The subtractions whose results can reach a comparison, with their types.
pub fn compared_subtractions(shader: Shader, flows: &Flows) -> BTreeMap<Key, Numeric> {
    let Shader { module, usage, .. } = shader;
    let (mut subtractions, mut compared) = (BTreeMap::new(), BTreeSet::new());
    for code in usage.code(module) {
        code.walk_exprs(&mut |expr| {
            if let Some(ty) = expr.ty.numeric().filter(|_| subtracts(expr)) {
                subtractions.insert(key(expr), ty);
            }
            if compares(expr) {
                let sides = expr.operands.iter().map(Expr::unconverted);
                compared.extend(sides.flat_map(|side| flows.sources(side)));
            }
        });
    }

    subtractions.retain(|key, _| compared.contains(key));
    subtractions
}

pub fn compares(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(operator) => matches!(&**operator, "<" | "<=" | ">" | ">="),
        ExprKind::BuiltIn(name) => {
            matches!(
                &**name,
                "lessThan" | "lessThanEqual" | "greaterThan" | "greaterThanEqual"
            )
        }
        _ => false,
    }
}

/// The statement that keeps a subtraction's operands if it wraps.
fn remember(kept: &[Operand; 2], operands: [&Operand; 2]) -> String {
    let ty = kept[0].ty;
    let [left, right] = operands.map(|side| Operand {
        name: format!("{ty}({})", side.name),
        ty,
    });
    let wraps = any(ty.rows, |i| {
        format!("{} < {}", left.component(i), right.component(i))
    });
    let (kept_left, kept_right) = (&kept[0].name, &kept[1].name);
    format!(
        "if ({wraps}) {{\n{kept_left} = {};\n{kept_right} = {};\n}}\n",
        left.name, right.name
    )
}

/// Reports a subtraction if one side of a comparison has the result with which it last wrapped.
fn look_for(
    subtraction: &Tokens,
    [left, right]: &[Operand; 2],
    side: &Operand,
    comparison: &Expr,
    probes: &mut Probes,
) {
    // A swizzle may have moved any component to any other.
    let ty = left.ty;
    let is_found = any(ty.rows * side.ty.rows, |pair| {
        let (a, b) = (
            left.component(pair % ty.rows),
            right.component(pair % ty.rows),
        );
        format!(
            "{a} < {b} && {}({a} - {b}) == {}",
            side.ty.scalar,
            side.component(pair / ty.rows)
        )
    });

    let explain = wording(probes.shader.unit, subtraction, comparison, ty);
    let values = [left.packed(), right.packed()];
    probes.check(Code::UnsignedWrap, subtraction, &is_found, &values, explain);
}

/// Its values are the operands of the subtraction.
pub fn wording(
    unit: &Unit,
    subtraction: &Tokens,
    comparison: &Expr,
    ty: Numeric,
) -> impl Explain + use<> {
    let (text, compared_at) = (unit.quote(subtraction), unit.place(&comparison.tokens));
    let is_elsewhere = compared_at.line != unit.place(subtraction).line;
    move |failure: &Failure, _: &DispatchInfo| {
        let times = counted(failure.count, "time");
        let message = format!("`{text}` wrapped below zero and was then compared, {times}");
        let (left, right) = (show(ty, &failure.values), show(ty, &failure.values[4..]));
        let mut finding = Finding::new(Code::UnsignedWrap, message)
            .note(format!(
                "{}: {left} - {right} became a huge number",
                failure.first()
            ))
            .help("add to the other side of the comparison instead, or compute with int");
        if is_elsewhere {
            finding = finding.labelled("it wraps here", "and is compared here");
            finding.other = Some(Party {
                place: compared_at.clone(),
                invocation: None,
            });
        }
        finding
    }
}
