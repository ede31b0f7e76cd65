//! `unsigned-wrap`.
//!
//! The syntax tree tells which subtractions can be copied into which comparisons. Each such subtraction
//! remembers its operands when it wraps, and the comparison looks for that very result.

mod flows;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use self::flows::{Flows, Key, key, subtracts, unsigned};
use crate::glsl::ast::{Expr, ExprKind, Module, Tokens};
use crate::glsl::usage::Usage;
use crate::model::words::counted;
use crate::model::{Code, Finding, Numeric, Party};
use crate::sanitize::events::{Check, Operation};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{Operand, show};

fn compares(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(name) => matches!(&**name, "<" | "<=" | ">" | ">="),
        ExprKind::BuiltIn(name) => name.starts_with("lessThan") || name.starts_with("greaterThan"),
        _ => false,
    }
}

pub struct Wrap {
    flows: Flows,
    /// For each subtraction that can reach a comparison, the operands with which it last wrapped.
    remembered: BTreeMap<Key, [Operand; 2]>,
}

impl Wrap {
    pub fn new(module: &Module, usage: &Usage, probes: &mut Probes) -> Self {
        let (flows, mut compared, mut types) =
            (Flows::of(module, usage), BTreeSet::new(), BTreeMap::new());
        for code in usage.code(module) {
            code.walk_exprs(&mut |expr| {
                types.extend(
                    unsigned(expr)
                        .filter(|_| subtracts(expr))
                        .map(|ty| (key(expr), ty)),
                );
                compared.extend(
                    expr.operands
                        .iter()
                        .filter(|_| compares(expr))
                        .flat_map(|side| flows.sources(side.unconverted())),
                );
            });
        }
        let mut remember = |ty: Numeric| {
            let name = probes.name();
            let _ = writeln!(probes.program.functions, "{ty} {name} = {ty}(0);");
            Operand { name, ty }
        };
        let remembered = types
            .into_iter()
            .filter(|(key, _)| compared.contains(key))
            .map(|(key, ty)| (key, [remember(ty), remember(ty)]))
            .collect();
        Self { flows, remembered }
    }
}

impl Check for Wrap {
    fn operation(&self, &Operation { expr, operands, .. }: &Operation, probes: &mut Probes) {
        if let (Some([left, right]), [a, b]) = (self.remembered.get(&key(expr)), operands) {
            let [a, b] = [a, b].map(|side| Operand {
                name: format!("{}({})", left.ty, side.name),
                ty: left.ty,
            });
            let wraps = Operand::any(left.ty.rows, |i| {
                format!("{} < {}", a.component(i), b.component(i))
            });
            probes.add(format!(
                "if ({wraps}) {{\n{} = {};\n{} = {};\n}}\n",
                left.name, a.name, right.name, b.name
            ));
        }
        for (side, value) in expr
            .operands
            .iter()
            .zip(operands)
            .filter(|_| compares(expr) && probes.wants(Code::UnsignedWrap, &expr.tokens))
            .collect::<Vec<_>>()
        {
            let side = side.unconverted();
            for source in self.flows.sources(side) {
                let Some([left, right]) = self
                    .remembered
                    .get(&source)
                    .filter(|[left, _]| Some(left.ty.scalar) == side.ty.scalar())
                else {
                    continue;
                };
                let found = Operand::any(left.ty.rows * value.ty.rows, |i| {
                    let (a, b) = (
                        left.component(i % left.ty.rows),
                        right.component(i % left.ty.rows),
                    );
                    format!(
                        "{a} < {b} && {}({a} - {b}) == {}",
                        value.ty.scalar,
                        value.component(i / left.ty.rows)
                    )
                });
                let subtraction: Tokens = source.0..source.1;
                let (text, ty, comparison) = (
                    probes.unit.quote(&subtraction),
                    left.ty,
                    probes.unit.place(&expr.tokens),
                );
                let apart = comparison.line != probes.unit.place(&subtraction).line;
                probes.check(
                    Code::UnsignedWrap,
                    &subtraction,
                    &found,
                    &[left.packed(), right.packed()],
                    move |failure, _| {
                        let mut finding = Finding::new(
                            Code::UnsignedWrap,
                            format!(
                                "`{text}` wrapped below zero and was then compared, {}",
                                counted(failure.count, "time")
                            ),
                        );
                        finding.other = apart.then(|| Party { place: comparison.clone(), invocation: None });
                        finding
                            .note(format!(
                                "{}: {} - {} became a huge number",
                                failure.first(),
                                show(ty, &failure.values),
                                show(ty, &failure.values[4..])
                            ))
                            .help("add to the other side of the comparison instead, or compute with int")
                    },
                );
            }
        }
    }
}
