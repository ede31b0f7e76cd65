//! Indexing of what has no shadow in the arena: local and uniform arrays, vectors, matrices, and
//! arrays of images.
//!
//! The selection stays in place, so it can still be assigned to. Each index is checked, and is
//! replaced by zero if it is out of range.

use super::rewriter::{Purpose, Rewriter};
use super::variables::handle_number;
use crate::glsl::ast::{Expr, ExprKind, Storage};
use crate::glsl::types::{Len, Type};
use crate::model::Code;
use crate::sanitize::events::{Indexing, Use};

impl Rewriter<'_> {
    /// With `steps`, the indices are evaluated there, and the result may be named more than once.
    pub fn select(&mut self, expr: &Expr, steps: Option<&mut Vec<String>>) -> String {
        self.select_numbered(expr, steps).0
    }

    /// Also gives the number of the handle that it stands for, which is valid after `steps`.
    pub fn select_numbered(
        &mut self,
        expr: &Expr,
        mut steps: Option<&mut Vec<String>>,
    ) -> (String, String) {
        if let ExprKind::Variable(id) = expr.kind {
            let number = match self.module.variables[id].storage {
                Storage::Parameter => format!("glassay_handle{id}"),
                _ => handle_number((id, 0)),
            };
            return (self.text(expr.tokens.clone()), number);
        }
        if !expr.selects() {
            return (self.expression(expr, Purpose::Copy), "0xFFFFFFFFu".into());
        }
        let (base, number) = self.select_numbered(&expr.operands[0], steps.as_deref_mut());
        if expr.kind != ExprKind::Index {
            let offset = match expr.kind {
                ExprKind::Member(member) => expr.operands[0].ty.handles_before(member),
                _ => 0,
            };
            return (self.around(expr, [base]), format!("{number} + {offset}u"));
        }
        let mut index = self.checked_index(expr);
        if let Some(steps) = steps.filter(|_| !expr.operands[1].is_constant) {
            index = self.keep("uint", &format!("uint({index})"), steps);
            self.tracking
                .kept_indices
                .insert(expr.tokens.clone(), index.clone());
        }
        let number = format!("{number} + uint({index}) * {}u", expr.ty.handles());
        (self.around(expr, [base, index]), number)
    }

    fn checked_index(&mut self, expr: &Expr) -> String {
        let (array, index) = (&expr.operands[0], &expr.operands[1]);
        let text = self.used(index, Use::Index);
        let storage = array
            .root_variable()
            .map(|id| self.module.variables[id].storage);
        let in_storage_block = storage == Some(Storage::Buffer) && !self.is_block(array);
        let declared_len = array.ty.indexed().1;
        // The compiler checks a constant index into a sized array.
        if index.is_constant && (declared_len != Len::Open || !in_storage_block) {
            return text;
        }
        if matches!(declared_len, Len::Known(len) if self.probes.ranges.is_index(index, len)) {
            return text;
        }
        let length = match (declared_len, self.first_element(array)) {
            (Len::Known(len), _) => format!("{len}u"),
            (_, Some(alike)) if array.ty != Type::Unknown => format!("uint({alike}.length())"),
            _ => {
                let reason = "glassay does not know its length";
                self.probes
                    .cannot_check(Code::ArrayBounds, &expr.tokens, reason);
                return text;
            }
        };
        let (index, len) = (
            &self.probes.temporary("uint"),
            &self.probes.temporary("uint"),
        );
        let event = Indexing {
            expr,
            when: "true",
            index,
            len,
            in_storage_block,
            slot: None,
        };
        self.notify(|check, probes| check.index(&event, probes));
        let call = self
            .probes
            .call_returning("uint", &format!("{index} < {len} ? {index} : 0u"));
        format!("({index} = uint({text}), {len} = {length}, {call})")
    }

    /// Whether it is a block or an array of them, and not yet a member.
    pub fn is_block(&self, expr: &Expr) -> bool {
        let (root, selections) = expr.chain();
        root.root_variable()
            .is_some_and(|id| self.module.variables[id].is_block())
            && selections
                .iter()
                .all(|selection| selection.kind == ExprKind::Index)
    }

    /// The selection with every index zero: it has the same type, and no side effects.
    fn first_element(&self, expr: &Expr) -> Option<String> {
        match expr.kind {
            ExprKind::Variable(_) => Some(self.text(expr.tokens.clone())),
            _ if expr.selects() => {
                Some(self.around(expr, [self.first_element(&expr.operands[0])?, "0".into()]))
            }
            _ => None,
        }
    }
}
