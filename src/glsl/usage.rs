//! Which functions can run, and what they may do to each variable.
//!
//! Callers are looked at before their callees, so that it is known which images and samplers a
//! parameter may stand for by the time that it is used.

use std::collections::{BTreeMap, BTreeSet};

use super::ast::{Expr, ExprKind, FunctionId, Module, Stmt, Storage, VarId};
use super::constant;
use crate::model::{Access, bounds};

/// An image, a sampler or a block: a global variable, and which of those that it holds, counted
/// in order through its arrays and structs. Any other variable is its own handle 0.
pub type Handle = (VarId, usize);

#[derive(Default)]
pub struct Usage {
    /// Callers come before their callees.
    pub functions: Vec<FunctionId>,
    /// With the member, for a block. A variable that is named but not accessed has no bits.
    accesses: BTreeMap<(Handle, Option<usize>), Access>,
    /// What each parameter that holds an image or a sampler may stand for.
    arguments: BTreeMap<VarId, BTreeSet<Handle>>,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let mut usage = Self {
            functions: reachable(module),
            ..Self::default()
        };
        for code in usage.code(module) {
            let mut note = |expr: &Expr, access| usage.note(module, expr, access);
            code.walk_roots(&mut |root| each_access(module, root, Access::READ, &mut note));
        }
        usage
    }

    /// The global declarations, and the body of every function that can run.
    pub fn code<'a>(&self, module: &'a Module) -> Vec<&'a Stmt> {
        let body = |&id: &FunctionId| module.functions[id].body.as_ref();
        module
            .globals()
            .chain(self.functions.iter().filter_map(body))
            .collect()
    }

    fn note(&mut self, module: &Module, expr: &Expr, access: Access) {
        let (root, selections) = expr.chain();
        let id = match root.kind {
            ExprKind::Variable(id) => id,
            ExprKind::Call(function) => return self.note_call(module, function, &root.operands),
            _ => return,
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
            None if expr.ty.holds_opaque() => self.handles(module, expr),
            // This is data beside a struct's samplers, which have taken the handles.
            None if variable.ty.holds_opaque() => BTreeSet::new(),
            None => BTreeSet::from([(id, 0)]),
        };
        for handle in handles {
            let key = (handle, member.map(|(index, _)| index));
            *self.accesses.entry(key).or_default() |= access;
        }
    }

    fn note_call(&mut self, module: &Module, function: FunctionId, arguments: &[Expr]) {
        for (argument, &parameter) in arguments.iter().zip(&module.functions[function].parameters) {
            if argument.ty.holds_opaque() {
                let handles = self.handles(module, argument);
                self.arguments.entry(parameter).or_default().extend(handles);
            }
        }
    }

    /// What an expression of opaque or block type may stand for. For an array or a struct, it is
    /// the first handle in it.
    pub fn handles(&self, module: &Module, expr: &Expr) -> BTreeSet<Handle> {
        let offsets = match expr.kind {
            ExprKind::Variable(id) if module.variables[id].storage == Storage::Parameter => {
                return self.arguments.get(&id).cloned().unwrap_or_default();
            }
            ExprKind::Variable(id) => return BTreeSet::from([(id, 0)]),
            ExprKind::Parentheses => vec![0],
            ExprKind::Member(member) => vec![expr.operands[0].ty.handles_before(member)],
            ExprKind::Index => element_offsets(module, expr),
            _ => return BTreeSet::new(),
        };
        let mut handles = BTreeSet::new();
        for (id, base) in self.handles(module, &expr.operands[0]) {
            handles.extend(
                offsets
                    .iter()
                    .map(|offset| (id, base.saturating_add(*offset))),
            );
        }
        handles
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

/// Where, among an array's handles, the elements that an index may choose start.
fn element_offsets(module: &Module, index: &Expr) -> Vec<usize> {
    let all = index.operands[0].ty.handles();
    let all = if all <= bounds::OPAQUE_ELEMENTS {
        all
    } else {
        1
    };
    let chosen = constant::integer(module, &index.operands[1]);
    let starts = (0..all).step_by(index.ty.handles()).zip(0..);
    let possible = starts.filter(|(_, element)| chosen.is_none_or(|chosen| chosen == *element));
    possible.map(|(start, _)| start).collect()
}

/// The functions that `main` and the global initialisers lead to, callers first.
fn reachable(module: &Module) -> Vec<FunctionId> {
    enum Visit {
        Enter(FunctionId),
        Leave(FunctionId),
    }
    let roots = module
        .main()
        .into_iter()
        .chain(module.globals().flat_map(callees));
    // Depth first with a stack of its own, since call chains have no stated limit.
    let mut pending: Vec<Visit> = roots.map(Visit::Enter).collect();
    let (mut seen, mut finished) = (BTreeSet::new(), Vec::new());
    while let Some(visit) = pending.pop() {
        match visit {
            Visit::Leave(id) => finished.push(id),
            Visit::Enter(id) if seen.insert(id) => {
                pending.push(Visit::Leave(id));
                let called = module.functions[id].body.iter().flat_map(callees);
                pending.extend(called.map(Visit::Enter));
            }
            Visit::Enter(_) => {}
        }
    }
    finished.reverse();
    finished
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

pub fn callees(code: &Stmt) -> Vec<FunctionId> {
    let mut callees = Vec::new();
    code.walk_exprs(&mut |expr| {
        if let ExprKind::Call(id) = expr.kind {
            callees.push(id);
        }
    });
    callees
}
