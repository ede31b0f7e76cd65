//! Which functions can run, and what they may do to each variable.

use std::collections::{BTreeMap, BTreeSet};

use super::ast::{Expr, ExprKind, FunctionId, Module, Stmt, Storage, VarId};
use super::constant;
use crate::model::{Access, bounds};

/// An image, a sampler or a block: a global variable, and an element of it if it is an array.
pub type Handle = (VarId, usize);

#[derive(Default)]
pub struct Usage {
    /// Callers come before their callees.
    pub functions: Vec<FunctionId>,
    /// With the member, for a block. A variable that is named but not accessed has no bits.
    accesses: BTreeMap<(Handle, Option<usize>), Access>,
    /// What each image or sampler parameter may stand for.
    arguments: BTreeMap<VarId, BTreeSet<Handle>>,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let mut usage = Self::default();
        let mut seen = BTreeSet::new();
        let mut roots: Vec<FunctionId> = module.main().into_iter().collect();
        module
            .globals()
            .for_each(|global| roots.extend(callees(global)));
        // Depth first with a stack of its own, since call chains have no stated limit.
        let mut pending: Vec<(FunctionId, bool)> =
            roots.into_iter().map(|root| (root, false)).collect();
        while let Some((id, finished)) = pending.pop() {
            if finished {
                usage.functions.push(id);
            } else if seen.insert(id) {
                pending.push((id, true));
                pending.extend(
                    module.functions[id]
                        .body
                        .iter()
                        .flat_map(callees)
                        .map(|callee| (callee, false)),
                );
            }
        }
        usage.functions.reverse();
        for code in usage.code(module) {
            code.walk_roots(&mut |root| {
                each_access(module, root, Access::READ, &mut |expr, access| {
                    usage.note(module, expr, access)
                })
            });
        }
        usage
    }

    /// The global declarations, and the body of every function that can run.
    pub fn code<'a>(&self, module: &'a Module) -> Vec<&'a Stmt> {
        module
            .globals()
            .chain(
                self.functions
                    .iter()
                    .filter_map(|&id| module.functions[id].body.as_ref()),
            )
            .collect()
    }

    fn note(&mut self, module: &Module, expr: &Expr, access: Access) {
        let (root, selections) = expr.chain();
        if let ExprKind::Call(id) = root.kind {
            for (argument, &parameter) in root.operands.iter().zip(&module.functions[id].parameters)
            {
                if argument.ty.is_opaque() {
                    let handles = self.handles(module, argument);
                    self.arguments.entry(parameter).or_default().extend(handles);
                }
            }
        }
        let ExprKind::Variable(id) = root.kind else {
            return;
        };
        let variable = &module.variables[id];
        let member = selections
            .iter()
            .find_map(|selection| match selection.kind {
                ExprKind::Member(index) if variable.is_block() => {
                    Some((index, &selection.operands[0]))
                }
                _ => None,
            });
        let handles = match member {
            Some((_, block)) => self.handles(module, block),
            None if variable.ty.is_opaque() => self.handles(module, expr),
            None => BTreeSet::from([(id, 0)]),
        };
        for handle in handles {
            *self
                .accesses
                .entry((handle, member.map(|(index, _)| index)))
                .or_default() |= access;
        }
    }

    /// What an expression of opaque or block type may stand for. For an array, its first element.
    pub fn handles(&self, module: &Module, expr: &Expr) -> BTreeSet<Handle> {
        match expr.kind {
            ExprKind::Variable(id) if module.variables[id].storage == Storage::Parameter => {
                self.arguments.get(&id).cloned().unwrap_or_default()
            }
            ExprKind::Variable(id) => BTreeSet::from([(id, 0)]),
            ExprKind::Parentheses => self.handles(module, &expr.operands[0]),
            ExprKind::Index => {
                let sizes = expr
                    .ty
                    .elements()
                    .zip(expr.operands[0].ty.elements())
                    .filter(|(_, all)| *all <= bounds::OPAQUE_ELEMENTS);
                let (each, all) = sizes.unwrap_or((1, 1));
                let chosen = constant::integer(module, &expr.operands[1]);
                let starts = (0..all)
                    .step_by(each.max(1))
                    .enumerate()
                    .filter(|(index, _)| chosen.is_none_or(|chosen| chosen == *index as i64));
                let bases = self.handles(module, &expr.operands[0]);
                starts
                    .flat_map(|(_, start)| bases.iter().map(move |&(id, base)| (id, base + start)))
                    .collect()
            }
            _ => BTreeSet::new(),
        }
    }

    /// Each used member of a block, or `None` for any other variable, with what is done to it.
    pub fn members(&self, handle: Handle) -> impl Iterator<Item = (Option<usize>, Access)> {
        self.accesses
            .range((handle, None)..=(handle, Some(usize::MAX)))
            .map(|((_, member), access)| (*member, *access))
    }

    pub fn access(&self, handle: Handle) -> Access {
        self.members(handle).map(|(_, access)| access).collect()
    }

    pub fn is_used(&self, handle: Handle) -> bool {
        self.members(handle).next().is_some()
    }
}

/// Visits each whole chain of selections in `expr`, and every other node, with what is done to it.
pub fn each_access(
    module: &Module,
    expr: &Expr,
    access: Access,
    visit: &mut impl FnMut(&Expr, Access),
) {
    let (root, selections) = expr.chain();
    for index in selections
        .iter()
        .filter_map(|selection| selection.operands.get(1))
    {
        each_access(module, index, Access::READ, visit);
    }
    for (index, operand) in root.operands.iter().enumerate() {
        each_access(module, operand, module.operand_access(root, index), visit);
    }
    visit(expr, access);
}

fn callees(code: &Stmt) -> Vec<FunctionId> {
    let mut callees = Vec::new();
    code.walk_exprs(&mut |expr| {
        if let ExprKind::Call(id) = expr.kind {
            callees.push(id);
        }
    });
    callees
}
