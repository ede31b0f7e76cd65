//! Expressions: which method lowers each kind, and those that choose or assign.

use super::lowerer::{Lowerer, Purpose, Value, scalars_of};
use crate::device::reference::describe;
use crate::device::reference::machine::registers::Register;
use crate::device::reference::observers::events::Operation;
use crate::glsl::ast::{Expr, ExprKind};
use crate::glsl::constant;
use crate::glsl::types::{Len, Type};
use crate::model::Scalar;
use crate::sanitize::events::Use;

impl Lowerer<'_> {
    pub fn expression(&mut self, expr: &Expr, purpose: Purpose) -> Value {
        if let Some(numbers) = constant::evaluate(self.module, expr) {
            self.note_named_constants(expr);
            return numbers.iter().map(|number| self.number(*number)).collect();
        }
        let value = self.at(&expr.tokens, |lowerer| {
            let precisions = lowerer.precisions.as_ref();
            let is_narrow = precisions.and_then(|all| all.is_narrow(lowerer.shader, expr));
            lowerer.context.is_narrow = is_narrow == Some(true);
            let value = lowerer.evaluate(expr, purpose);
            lowerer.mark_expression(expr, value)
        });
        // After a refusal, the rest is lowered with zeros of the right type.
        if self.has_failed() {
            self.zeros(&scalars_of(&expr.ty))
        } else {
            value
        }
    }

    fn evaluate(&mut self, expr: &Expr, purpose: Purpose) -> Value {
        match (&expr.kind, &expr.operands[..]) {
            (ExprKind::Parentheses, [inner]) => self.expression(inner, purpose),
            (ExprKind::Sequence, [before @ .., last]) => {
                for operand in before {
                    self.expression(operand, Purpose::Discard);
                }
                self.expression(last, purpose)
            }
            (ExprKind::Convert, [inner]) => {
                let value = self.expression(inner, purpose);
                self.convert_all(&value, &scalars_of(&expr.ty))
            }
            _ if expr.ty.is_opaque() => Vec::new(),
            (
                ExprKind::Variable(_)
                | ExprKind::Index
                | ExprKind::Member(_)
                | ExprKind::Swizzle(_),
                _,
            ) => {
                let place = self.place(expr);
                self.read(&place, &expr.tokens, purpose)
            }
            (ExprKind::Length, [array]) => self.length_of(array),
            (ExprKind::Foreign, _) => self.limit(expr),
            (ExprKind::Call(id), _) => self.inline(*id, expr),
            (ExprKind::BuiltIn(name), _) => self.built_in(name, expr, purpose),
            (ExprKind::Construct, _) => self.constructor(expr),
            (ExprKind::Unary(operator), [operand]) => {
                let value = self.expression(operand, Purpose::Compute);
                self.unary(operator, &value)
            }
            (ExprKind::Binary(operator), [left, right]) if matches!(&**operator, "&&" | "||") => {
                self.short_circuit(left, right, &**operator == "||")
            }
            (ExprKind::Binary(operator), [left, right]) => {
                let values = self.operands(&expr.operands, Purpose::Compute);
                self.note_operation(expr, operator, &values);
                self.binary(operator, [&left.ty, &right.ty], [&values[0], &values[1]])
            }
            (ExprKind::Ternary, [condition, first, second]) => {
                self.choice(condition, [first, second], purpose)
            }
            (ExprKind::Assign(operator), _) => self.assignment(expr, operator.as_deref(), false),
            (&ExprKind::Step { operator, prefix }, _) => {
                self.assignment(expr, Some(operator), !prefix && purpose != Purpose::Discard)
            }
            _ => {
                self.refuse(format!("`{}`", self.shader.unit.quote(&expr.tokens)));
                Vec::new()
            }
        }
    }

    /// Evaluates them from left to right. None is changed by a later one's side effects.
    pub fn operands(&mut self, operands: &[Expr], purpose: Purpose) -> Vec<Value> {
        let last_effect = operands
            .iter()
            .rposition(|operand| self.module.has_effects(operand));
        let evaluate = |(index, operand)| {
            let value = self.expression(operand, purpose);
            if last_effect.is_some_and(|last| index < last) {
                self.copied(&value)
            } else {
                value
            }
        };
        operands.iter().enumerate().map(evaluate).collect()
    }

    pub fn condition(&mut self, expr: &Expr) -> Register {
        let value = self.expression(expr, Purpose::Compute);
        self.note_use(&expr.tokens, &value, Use::Branch);
        self.mark_condition(expr, value)[0]
    }

    /// Tells the observers, unless it is a constant or works on more than vectors.
    pub fn note_operation(&mut self, expr: &Expr, name: &str, operands: &[Value]) {
        let is_vector = |operand: &Expr| operand.ty.numeric().is_some_and(|ty| !ty.is_matrix());
        if !expr.is_constant && expr.operands.iter().all(is_vector) {
            let operation = Operation {
                expr,
                name,
                operands,
            };
            self.notify(|observer, watches| observer.operation(&operation, watches));
        }
    }

    fn length_of(&mut self, array: &Expr) -> Value {
        let place = self.place(array);
        let int = |lowerer: &mut Self, len: usize| vec![lowerer.uint(len).read_as(Scalar::Int)];
        match array.ty.indexed().1 {
            Len::Known(len) => int(self, len),
            _ => self.per_slot(&place, &[Scalar::Int], &mut |lowerer, slot| {
                let len = lowerer.tail_len(slot);
                int(lowerer, len as usize)
            }),
        }
    }

    /// A constant such as `gl_MaxComputeWorkGroupSize`, or a macro of the driver's.
    fn limit(&mut self, expr: &Expr) -> Value {
        let name = self.shader.unit.quote(&expr.tokens);
        let values = describe::constant(&self.shader.unit.version, &name).unwrap_or_else(|| {
            self.refuse(format!("`{name}`"));
            Vec::new()
        });
        values
            .iter()
            .map(|&value| self.real(Scalar::Int, value.into()))
            .collect()
    }

    fn constructor(&mut self, expr: &Expr) -> Value {
        let values = self.operands(&expr.operands, Purpose::Copy);
        let first = expr.operands.first().and_then(|first| first.ty.numeric());
        let (Some(ty), Some(first)) = (expr.ty.numeric(), first) else {
            return values.concat();
        };
        self.note_operation(expr, &ty.scalar.to_string(), &values);
        self.construct(ty, first, &values.concat())
    }

    /// `&&` or `||`. The right side is not evaluated where the left is `settles`.
    fn short_circuit(&mut self, left: &Expr, right: &Expr, settles: bool) -> Value {
        let (left, result) = (self.condition(left), self.fresh(&[Scalar::Bool]));
        let settled = self.real(Scalar::Bool, f64::from(settles));
        self.copy(&result, &[settled]);
        let skip = self.branch(left, settles);
        let right = self.expression(right, Purpose::Compute);
        self.copy(&result, &right);
        self.land([skip]);
        result
    }

    fn choice(&mut self, condition: &Expr, [first, second]: [&Expr; 2], purpose: Purpose) -> Value {
        let (condition, result) = (
            self.condition(condition),
            self.fresh(&scalars_of(&first.ty)),
        );
        let to_second = self.branch(condition, false);
        let value = self.expression(first, purpose);
        self.copy(&result, &value);
        let to_end = self.jump();
        self.land([to_second]);
        let value = self.expression(second, purpose);
        self.copy(&result, &value);
        self.land([to_end]);
        result
    }

    /// `=`, a compound assignment, `++` or `--`.
    fn assignment(&mut self, expr: &Expr, operator: Option<&str>, gives_old: bool) -> Value {
        let target = &expr.operands[0];
        let (place, variable) = (self.place(target), target.root_variable());
        self.context.is_precise |= variable.is_some_and(|id| self.is_precise(id));
        let scalar = target.ty.scalar().unwrap_or(Scalar::Int);
        let (mut value, ty) = match (expr.operands.get(1), operator) {
            (Some(given), None) => (self.expression(given, Purpose::Copy), given.ty.clone()),
            (Some(given), Some(_)) => (self.expression(given, Purpose::Compute), given.ty.clone()),
            (None, _) => (vec![self.real(scalar, 1.0)], Type::from(scalar)),
        };
        let mut old = Vec::new();
        if let Some(operator) = operator {
            old = self.at(&target.tokens, |lowerer| {
                let old = lowerer.read(&place, &target.tokens, Purpose::Compute);
                lowerer.mark_expression(target, old)
            });
            if gives_old {
                old = self.copied(&old);
            }
            self.note_operation(expr, operator, &[old.clone(), value.clone()]);
            value = self.binary(operator, [&target.ty, &ty], [&old, &value]);
        }
        let value = self.held_by(variable, value);
        let value = self.mark_assigned(&place, target, value);
        let value = self.write(&place, target, value);
        if gives_old { old } else { value }
    }
}
