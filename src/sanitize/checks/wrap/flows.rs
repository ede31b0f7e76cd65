//! Which unsigned subtractions each expression may hold a copy of.

use std::collections::{BTreeMap, BTreeSet};

use crate::glsl::ast::{Expr, ExprKind, FunctionId, Module, StmtKind, VarId};
use crate::glsl::usage::Usage;
use crate::model::Numeric;

/// An expression, by its first and last token.
pub type Key = (usize, usize);

pub fn key(expr: &Expr) -> Key {
    (expr.tokens.start, expr.tokens.end)
}

pub fn unsigned(expr: &Expr) -> Option<Numeric> {
    expr.ty.numeric().filter(|ty| ty.scalar.is_unsigned())
}

pub fn subtracts(expr: &Expr) -> bool {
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
pub struct Flows(BTreeMap<Holder, BTreeSet<Key>>);

impl Flows {
    pub fn sources(&self, expr: &Expr) -> BTreeSet<Key> {
        let held = |holder| self.0.get(&holder).cloned().unwrap_or_default();
        let through = |operands: &[Expr]| {
            operands
                .iter()
                .flat_map(|operand| self.sources(operand))
                .collect()
        };
        match &expr.kind {
            _ if expr.ty.scalar().is_some_and(|scalar| !scalar.is_unsigned()) => BTreeSet::new(),
            _ if subtracts(expr) => BTreeSet::from([key(expr)]),
            _ if expr.selects() => self.sources(&expr.operands[0]),
            ExprKind::Variable(id) => held(Holder::Variable(*id)),
            ExprKind::Call(id) => held(Holder::Result(*id)),
            ExprKind::Assign(None) | ExprKind::Ternary | ExprKind::Sequence => {
                through(&expr.operands[1..])
            }
            ExprKind::Construct | ExprKind::Convert => through(&expr.operands),
            ExprKind::BuiltIn(name) if matches!(&**name, "min" | "max" | "clamp") => {
                through(&expr.operands)
            }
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
            ExprKind::Assign(_) | ExprKind::Step { .. } => {
                self.add(target(&expr.operands[0]), self.sources(expr))
            }
            ExprKind::Call(id) => {
                for (argument, &parameter) in
                    expr.operands.iter().zip(&module.functions[id].parameters)
                {
                    self.add(Some(Holder::Variable(parameter)), self.sources(argument));
                    let returned = self
                        .0
                        .get(&Holder::Variable(parameter))
                        .cloned()
                        .unwrap_or_default();
                    self.add(
                        target(argument)
                            .filter(|_| module.variables[parameter].qualifiers.passing().changes()),
                        returned,
                    );
                }
            }
            _ => {}
        }
    }

    pub fn of(module: &Module, usage: &Usage) -> Self {
        let (mut flows, mut known) = (Self::default(), usize::MAX);
        let size = |flows: &Self| flows.0.values().map(BTreeSet::len).sum();
        while std::mem::replace(&mut known, size(&flows)) != size(&flows) {
            for code in usage.code(module) {
                let function = usage.functions.iter().find(|&&id| {
                    module.functions[id]
                        .body
                        .as_ref()
                        .is_some_and(|body| std::ptr::eq(body, code))
                });
                code.walk(&mut |statement| match &statement.kind {
                    StmtKind::Return(Some(value)) => {
                        flows.add(function.map(|&id| Holder::Result(id)), flows.sources(value))
                    }
                    StmtKind::Declare(variables) => {
                        for (id, value) in variables {
                            value.iter().for_each(|value| {
                                flows.add(Some(Holder::Variable(*id)), flows.sources(value))
                            });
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
