//! `unsigned-wrap`.
//!
//! The syntax tree tells which subtractions can be copied into which comparisons. Each such subtraction
//! remembers its operands when it wraps, and the comparison looks for that very result.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::glsl::ast::{Expr, ExprKind, FunctionId, Module, StmtKind, Tokens, VarId};
use crate::glsl::usage::Usage;
use crate::model::words::counted;
use crate::model::{Code, Finding, Numeric, Party};
use crate::sanitize::events::{Check, Operation};
use crate::sanitize::probes::Probes;
use crate::sanitize::values::{Operand, show};

/// An expression, by its first and last token.
type Key = (usize, usize);

fn key(expr: &Expr) -> Key {
    (expr.tokens.start, expr.tokens.end)
}

fn compares(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(name) => matches!(&**name, "<" | "<=" | ">" | ">="),
        ExprKind::BuiltIn(name) => name.starts_with("lessThan") || name.starts_with("greaterThan"),
        _ => false,
    }
}

fn unsigned(expr: &Expr) -> Option<Numeric> {
    expr.ty.numeric().filter(|ty| ty.scalar.is_unsigned())
}

fn subtracts(expr: &Expr) -> bool {
    let minus = match &expr.kind {
        ExprKind::Binary(name) | ExprKind::Assign(Some(name)) => &**name == "-",
        ExprKind::Step { operator, .. } => *operator == "-",
        _ => false,
    };
    minus && unsigned(expr).is_some() && !expr.is_constant
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Variable(VarId),
    Result(FunctionId),
}

/// The subtractions whose results each variable and function may hold.
#[derive(Default)]
struct Flows(BTreeMap<Holder, BTreeSet<Key>>);

impl Flows {
    fn sources(&self, expr: &Expr) -> BTreeSet<Key> {
        let held = |holder| self.0.get(&holder).cloned().unwrap_or_default();
        let through = |operands: &[Expr]| operands.iter().flat_map(|operand| self.sources(operand)).collect();
        match &expr.kind {
            _ if expr.ty.scalar().is_some_and(|scalar| !scalar.is_unsigned()) => BTreeSet::new(),
            _ if subtracts(expr) => BTreeSet::from([key(expr)]),
            _ if expr.selects() => self.sources(&expr.operands[0]),
            ExprKind::Variable(id) => held(Holder::Variable(*id)),
            ExprKind::Call(id) => held(Holder::Result(*id)),
            ExprKind::Assign(None) | ExprKind::Ternary | ExprKind::Sequence => through(&expr.operands[1..]),
            ExprKind::Construct => through(&expr.operands),
            ExprKind::BuiltIn(name) if matches!(&**name, "min" | "max" | "clamp") => through(&expr.operands),
            _ => BTreeSet::new(),
        }
    }

    fn add(&mut self, holder: Option<Holder>, sources: BTreeSet<Key>) {
        if let Some(holder) = holder.filter(|_| !sources.is_empty()) {
            self.0.entry(holder).or_default().extend(sources);
        }
    }

    fn follow(&mut self, module: &Module, expr: &Expr) {
        let target = |operand: &Expr| operand.root_variable().map(Holder::Variable);
        match expr.kind {
            ExprKind::Assign(_) | ExprKind::Step { .. } => self.add(target(&expr.operands[0]), self.sources(expr)),
            ExprKind::Call(id) => {
                for (argument, &parameter) in expr.operands.iter().zip(&module.functions[id].parameters) {
                    self.add(Some(Holder::Variable(parameter)), self.sources(argument));
                    let returned = self.0.get(&Holder::Variable(parameter)).cloned().unwrap_or_default();
                    self.add(
                        target(argument).filter(|_| module.variables[parameter].qualifiers.passing().changes()),
                        returned,
                    );
                }
            }
            _ => {}
        }
    }

    fn of(module: &Module, usage: &Usage) -> Self {
        let (mut flows, mut known) = (Self::default(), usize::MAX);
        let size = |flows: &Self| flows.0.values().map(BTreeSet::len).sum();
        while std::mem::replace(&mut known, size(&flows)) != size(&flows) {
            for code in usage.code(module) {
                let function = usage
                    .functions
                    .iter()
                    .find(|&&id| module.functions[id].body.as_ref().is_some_and(|body| std::ptr::eq(body, code)));
                code.walk(&mut |statement| match &statement.kind {
                    StmtKind::Return(Some(value)) => {
                        flows.add(function.map(|&id| Holder::Result(id)), flows.sources(value))
                    }
                    StmtKind::Declare(variables) => {
                        for (id, value) in variables {
                            value.iter().for_each(|value| flows.add(Some(Holder::Variable(*id)), flows.sources(value)));
                        }
                    }
                    _ => {}
                });
                code.walk_exprs(&mut |expr| flows.follow(module, expr));
            }
        }
        flows
    }
}

pub struct Wrap {
    flows: Flows,
    /// For each subtraction that can reach a comparison, the operands with which it last wrapped.
    remembered: BTreeMap<Key, [Operand; 2]>,
}

impl Wrap {
    pub fn new(module: &Module, usage: &Usage, probes: &mut Probes) -> Self {
        let (flows, mut compared, mut types) = (Flows::of(module, usage), BTreeSet::new(), BTreeMap::new());
        for code in usage.code(module) {
            code.walk_exprs(&mut |expr| {
                types.extend(unsigned(expr).filter(|_| subtracts(expr)).map(|ty| (key(expr), ty)));
                compared.extend(expr.operands.iter().filter(|_| compares(expr)).flat_map(|side| flows.sources(side)));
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
            let [a, b] = [a, b].map(|side| Operand { name: format!("{}({})", left.ty, side.name), ty: left.ty });
            let wraps = Operand::any(left.ty.rows, |i| format!("{} < {}", a.component(i), b.component(i)));
            probes.add(format!("if ({wraps}) {{\n{} = {};\n{} = {};\n}}\n", left.name, a.name, right.name, b.name));
        }
        for (side, value) in expr
            .operands
            .iter()
            .zip(operands)
            .filter(|_| compares(expr) && probes.wants(Code::UnsignedWrap, &expr.tokens))
            .collect::<Vec<_>>()
        {
            for source in self.flows.sources(side) {
                let Some([left, right]) =
                    self.remembered.get(&source).filter(|[left, _]| left.ty.scalar == value.ty.scalar)
                else {
                    continue;
                };
                let found = Operand::any(left.ty.rows * value.ty.rows, |i| {
                    let (a, b) = (left.component(i % left.ty.rows), right.component(i % left.ty.rows));
                    format!("{a} < {b} && {a} - {b} == {}", value.component(i / left.ty.rows))
                });
                let subtraction: Tokens = source.0..source.1;
                let (text, ty, comparison) =
                    (probes.unit.quote(&subtraction), left.ty, probes.unit.place(&expr.tokens));
                let apart = comparison.line != probes.unit.place(&subtraction).line;
                probes.check(
                    Code::UnsignedWrap,
                    &subtraction,
                    &found,
                    &[left.packed(), right.packed()],
                    move |hit, _| {
                        let mut finding = Finding::new(
                            Code::UnsignedWrap,
                            format!(
                                "`{text}` wrapped below zero and was then compared, {}",
                                counted(hit.count, "time")
                            ),
                        );
                        finding.other = apart.then(|| Party { place: comparison.clone(), invocation: None });
                        finding
                            .note(format!(
                                "{}: {} - {} became a huge number",
                                hit.first(),
                                show(ty, &hit.values),
                                show(ty, &hit.values[4..])
                            ))
                            .help("add to the other side of the comparison instead, or compute with int")
                    },
                );
            }
        }
    }
}
