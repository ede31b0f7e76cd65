//! What the syntax tree proves about the way that each variable is addressed. The sanitizer needs less shadow for it.

use std::collections::{HashMap, HashSet};

use super::ast::{Expr, ExprKind, Module, StmtKind, Storage, VarId};
use super::usage::{Usage, each_access};
use crate::model::{Access, Addressing, Scalar};

/// For each component of an integer value, the axis of `gl_GlobalInvocationID` that it is sure to equal.
type Axes = [Option<usize>; 4];

#[derive(Default)]
pub struct Addresses {
    /// Variables that hold part of the invocation's id, and are never assigned to.
    ids: HashMap<VarId, Axes>,
    /// For each image and each member of a block: what is done to it, and [`Addressing::own_axes`].
    parts: HashMap<VarId, HashMap<usize, (Access, usize)>>,
    split: HashSet<VarId>,
}

impl Addresses {
    pub fn of(module: &Module, usage: &Usage) -> Self {
        let mut addresses = Self::default();
        let is_fixed = |id: VarId| !usage.access((id, 0)).changes();
        // Callers come first, so a parameter is known before its function is looked at.
        for code in usage.code(module) {
            code.walk(&mut |statement| {
                let StmtKind::Declare(variables) = &statement.kind else {
                    return;
                };
                for (id, value) in variables.iter().filter(|(id, _)| is_fixed(*id)) {
                    let axes = value.as_ref().map(|value| addresses.axes(module, value));
                    addresses.ids.extend(axes.map(|axes| (*id, axes)));
                }
            });
            code.walk_exprs(&mut |expr| {
                let ExprKind::Call(function) = expr.kind else {
                    return;
                };
                let arguments = expr
                    .operands
                    .iter()
                    .zip(&module.functions[function].parameters);
                for (argument, &parameter) in
                    arguments.filter(|(_, parameter)| is_fixed(**parameter))
                {
                    let given = addresses.axes(module, argument);
                    let known = addresses.ids.entry(parameter).or_insert(given);
                    *known = std::array::from_fn(|i| known[i].filter(|_| known[i] == given[i]));
                }
            });
            let mut note = |expr: &Expr, access| addresses.note(module, usage, expr, access);
            code.walk_roots(&mut |root| each_access(module, root, Access::READ, &mut note));
        }
        addresses
    }

    pub fn of_variable(&self, id: VarId) -> Addressing {
        let parts = self.parts.get(&id).into_iter().flat_map(HashMap::values);
        let contested =
            parts.filter(|(access, _)| ![Access::READ, Access::ATOMIC].contains(access));
        Addressing {
            own_axes: contested.map(|(_, axes)| *axes).min().unwrap_or(3),
            whole_vectors: !self.split.contains(&id),
        }
    }

    fn axes(&self, module: &Module, expr: &Expr) -> Axes {
        let Some(ty) = expr
            .ty
            .numeric()
            .filter(|ty| matches!(ty.scalar, Scalar::Int | Scalar::Uint))
        else {
            return Axes::default();
        };
        let components = |operand: &Expr| {
            let count = operand.ty.numeric().map_or(4, |ty| ty.components());
            self.axes(module, operand).into_iter().take(count)
        };
        let axes: Vec<Option<usize>> = match &expr.kind {
            ExprKind::Variable(id) if is_invocation_id(module, *id) => (0..3).map(Some).collect(),
            ExprKind::Variable(id) => self.ids.get(id).copied().unwrap_or_default().into(),
            ExprKind::Parentheses | ExprKind::Construct => {
                expr.operands.iter().flat_map(components).collect()
            }
            ExprKind::Swizzle(picks) => {
                let whole = self.axes(module, &expr.operands[0]);
                picks.iter().map(|&pick| whole[pick]).collect()
            }
            _ => Vec::new(),
        };
        std::array::from_fn(|i| *axes.get(i).filter(|_| i < ty.rows)?)
    }

    fn note(&mut self, module: &Module, usage: &Usage, expr: &Expr, access: Access) {
        let (root, selections) = expr.chain();
        match (&root.kind, &root.operands[..]) {
            (ExprKind::BuiltIn(name), [image, at, ..]) if image.ty.is_opaque() => {
                let at = name.starts_with("image").then_some(at);
                for (id, _) in usage.handles(module, image) {
                    self.add(module, (id, 0), module.operand_access(root, 0), at);
                }
            }
            (&ExprKind::Variable(id), _) if !access.is_empty() => {
                let in_vector = |selection: &&&Expr| {
                    selection.operands[0]
                        .ty
                        .numeric()
                        .is_some_and(|ty| !ty.is_matrix())
                };
                if selections
                    .iter()
                    .filter(in_vector)
                    .any(|part| access.changes() || part.kind == ExprKind::Index)
                {
                    self.split.insert(id);
                }
                let mut rest = selections
                    .iter()
                    .skip_while(|selection| selection.kind == ExprKind::Index);
                if let Some(&&Expr {
                    kind: ExprKind::Member(member),
                    ..
                }) = rest.next()
                {
                    self.add(
                        module,
                        (id, member),
                        access,
                        rest.next().and_then(|element| element.operands.get(1)),
                    );
                }
            }
            _ => {}
        }
    }

    fn add(
        &mut self,
        module: &Module,
        (id, member): (VarId, usize),
        access: Access,
        at: Option<&Expr>,
    ) {
        let axes = at.map(|at| self.axes(module, at)).unwrap_or_default();
        let own = (0..3).take_while(|&axis| axes[axis] == Some(axis)).count();
        let part = self
            .parts
            .entry(id)
            .or_default()
            .entry(member)
            .or_insert((access, own));
        *part = (part.0 | access, part.1.min(own));
    }
}

fn is_invocation_id(module: &Module, id: VarId) -> bool {
    let variable = &module.variables[id];
    variable.storage == Storage::BuiltIn && &*variable.name == "gl_GlobalInvocationID"
}
