//! Indexing of what has no shadow: local and uniform arrays, vectors, matrices, and arrays of images.

use super::Rewriter;
use super::expressions::Purpose;
use crate::glsl::ast::{Expr, ExprKind, Storage};
use crate::glsl::types::{Len, Type};
use crate::glsl::usage::Handle;
use crate::model::{Code, bounds};
use crate::sanitize::events::Indexing;

/// What a variable's id is multiplied by in a handle's number.
const ELEMENTS: usize = bounds::OPAQUE_ELEMENTS;

pub(super) fn handle_number((variable, element): Handle) -> String {
    format!("{}u", variable * ELEMENTS + element)
}

/// The condition under which `handle` is the one of `slots` that the variable `chosen` numbers.
pub(super) fn is_chosen(chosen: &str, handle: Handle, slots: &[(Handle, usize)]) -> String {
    if slots.len() > 1 {
        format!("{chosen} == {}", handle_number(handle))
    } else {
        "true".into()
    }
}

impl Rewriter<'_> {
    /// The selection with each index checked and kept in range. It can still be assigned to.
    ///
    /// With `hoisted`, the indices are evaluated there, and the result may be named more than once.
    pub(super) fn select(&mut self, expr: &Expr, hoisted: Option<&mut Vec<String>>) -> String {
        self.select_numbered(expr, hoisted).0
    }

    /// Also gives the number of the image or sampler that a hoisted selection stands for.
    pub(super) fn select_numbered(
        &mut self,
        expr: &Expr,
        mut hoisted: Option<&mut Vec<String>>,
    ) -> (String, String) {
        match expr.kind {
            ExprKind::Variable(id) if self.module.variables[id].storage == Storage::Parameter => (
                self.text(expr.tokens.clone()),
                format!("glassay_handle{id}"),
            ),
            ExprKind::Variable(id) => (self.text(expr.tokens.clone()), handle_number((id, 0))),
            ExprKind::Index => {
                let (base, number) =
                    self.select_numbered(&expr.operands[0], hoisted.as_deref_mut());
                let mut index = self.index(expr);
                if let Some(steps) = hoisted.filter(|_| !expr.operands[1].is_constant) {
                    let kept = self.probes.temporary("uint");
                    steps.push(format!("{kept} = uint({index})"));
                    index = kept;
                }
                let number = format!("{number} + uint({index}) * {}u", expr.ty.handles());
                (self.around(expr, [base, index]), number)
            }
            _ if expr.selects() => {
                let (base, number) = self.select_numbered(&expr.operands[0], hoisted);
                let offset = match expr.kind {
                    ExprKind::Member(member) => expr.operands[0].ty.handles_before(member),
                    _ => 0,
                };
                (self.around(expr, [base]), format!("{number} + {offset}u"))
            }
            _ => (self.expression(expr, Purpose::Copy), "0xFFFFFFFFu".into()),
        }
    }

    fn index(&mut self, expr: &Expr) -> String {
        let [array, index] = &expr.operands[..] else {
            unreachable!("an index has two operands")
        };
        let text = self.expression(index, Purpose::Compute);
        let in_storage_block = array.root_variable().is_some_and(|id| {
            self.module.variables[id].storage == Storage::Buffer && !self.is_block(array)
        });
        // The compiler checks a constant index into a sized array.
        if index.is_constant && (array.ty.indexed().1 != Len::Open || !in_storage_block) {
            return text;
        }
        let len = match (array.ty.indexed().1, self.first_element(array)) {
            (Len::Known(len), _) => format!("{len}u"),
            (_, Some(array_text)) if array.ty != Type::Unknown => {
                format!("uint({array_text}.length())")
            }
            _ => {
                self.probes.cannot_check(
                    Code::ArrayBounds,
                    &expr.tokens,
                    "glassay does not know its length",
                );
                return text;
            }
        };
        let (value, limit) = (self.probes.temporary("uint"), self.probes.temporary("uint"));
        self.notify(|check, probes| {
            check.index(
                &Indexing {
                    expr,
                    when: "true",
                    index: &value,
                    len: &limit,
                    in_storage_block,
                    slot: None,
                },
                probes,
            )
        });
        let call = self
            .probes
            .call_returning("uint", &format!("{value} < {limit} ? {value} : 0u"));
        format!("({value} = uint({text}), {limit} = {len}, {call})")
    }

    /// Whether it is a block or an array of them, not yet a member.
    pub(super) fn is_block(&self, expr: &Expr) -> bool {
        let (root, selections) = expr.chain();
        root.root_variable()
            .is_some_and(|id| self.module.variables[id].is_block())
            && selections
                .iter()
                .all(|selection| selection.kind == ExprKind::Index)
    }

    /// The selection with every index zero: the same type, and no side effects.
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
