//! Which unsigned subtractions each expression may hold a copy of.
//!
//! A result is followed through variables, calls, `min`, `max` and `clamp`, which all leave it as
//! it is. Any other arithmetic makes a new value.

use std::collections::{BTreeMap, BTreeSet};

use crate::glsl::ast::{Expr, ExprKind, FunctionId, Module, Stmt, StmtKind, VarId};
use crate::glsl::usage::Usage;

/// An expression, by the start and the end of its tokens.
pub type Key = (usize, usize);

pub fn key(expr: &Expr) -> Key {
    (expr.tokens.start, expr.tokens.end)
}

/// Whether it is an unsigned subtraction that is left until run time.
pub fn subtracts(expr: &Expr) -> bool {
    let is_minus = match &expr.kind {
        ExprKind::Binary(operator) | ExprKind::Assign(Some(operator)) => &**operator == "-",
        ExprKind::Step { operator, .. } => *operator == "-",
        _ => false,
    };
    is_minus && expr.ty.scalar().is_some_and(|scalar| scalar.is_unsigned()) && !expr.is_constant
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
    pub fn of(module: &Module, usage: &Usage) -> Self {
        let mut flows = Self::default();
        // The sets only grow, so this ends once a round adds nothing.
        let mut known = None;
        while known != Some(flows.size()) {
            known = Some(flows.size());
            for declaration in module.globals() {
                flows.follow(module, declaration, None);
            }
            for &id in &usage.functions {
                if let Some(body) = &module.functions[id].body {
                    flows.follow(module, body, Some(id));
                }
            }
        }
        flows
    }

    pub fn sources(&self, expr: &Expr) -> BTreeSet<Key> {
        let through = |operands: &[Expr]| operands.iter().flat_map(|of| self.sources(of)).collect();
        match &expr.kind {
            _ if expr.ty.scalar().is_some_and(|scalar| !scalar.is_unsigned()) => BTreeSet::new(),
            _ if subtracts(expr) => BTreeSet::from([key(expr)]),
            _ if expr.selects() => self.sources(&expr.operands[0]),
            ExprKind::Variable(id) => self.held(Holder::Variable(*id)),
            ExprKind::Call(id) => self.held(Holder::Result(*id)),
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

    fn size(&self) -> usize {
        self.0.values().map(BTreeSet::len).sum()
    }

    fn held(&self, holder: Holder) -> BTreeSet<Key> {
        self.0.get(&holder).cloned().unwrap_or_default()
    }

    fn add(&mut self, holder: Option<Holder>, sources: BTreeSet<Key>) {
        if let Some(holder) = holder.filter(|_| !sources.is_empty()) {
            self.0.entry(holder).or_default().extend(sources);
        }
    }

    fn follow(&mut self, module: &Module, code: &Stmt, function: Option<FunctionId>) {
        code.walk(&mut |statement| match &statement.kind {
            StmtKind::Return(Some(value)) => {
                self.add(function.map(Holder::Result), self.sources(value));
            }
            StmtKind::Declare(variables) => {
                for (id, value) in variables {
                    let sources = value.as_ref().map(|value| self.sources(value));
                    self.add(Some(Holder::Variable(*id)), sources.unwrap_or_default());
                }
            }
            _ => {}
        });
        let variable_of = |target: &Expr| target.root_variable().map(Holder::Variable);
        code.walk_exprs(&mut |expr| match expr.kind {
            ExprKind::Assign(_) | ExprKind::Step { .. } => {
                self.add(variable_of(&expr.operands[0]), self.sources(expr));
            }
            ExprKind::Call(id) => {
                let parameters = &module.functions[id].parameters;
                for (argument, &parameter) in expr.operands.iter().zip(parameters) {
                    self.add(Some(Holder::Variable(parameter)), self.sources(argument));
                    if module.variables[parameter].qualifiers.passing().changes() {
                        self.add(
                            variable_of(argument),
                            self.held(Holder::Variable(parameter)),
                        );
                    }
                }
            }
            _ => {}
        });
    }
}
