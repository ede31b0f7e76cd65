//! Expressions: operators, constructors and assignments.

use super::{Rewriter, sequence};
use crate::glsl::ast::{Expr, ExprKind};
use crate::glsl::types::Type;
use crate::model::{Code, Scalar};
use crate::sanitize::events::Operation;
use crate::sanitize::values::Operand;

/// What becomes of an expression's value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Compute,
    Copy,
    Discard,
}

impl Rewriter<'_> {
    pub(super) fn expression(&mut self, expr: &Expr, purpose: Purpose) -> String {
        match &expr.kind {
            _ if expr.is_constant => self.text(expr.tokens.clone()),
            ExprKind::Variable(_)
            | ExprKind::Index
            | ExprKind::Member(_)
            | ExprKind::Swizzle(_) => match self.locate(expr) {
                Some(place) => self.load(place, purpose),
                None => self.select(expr, None),
            },
            // The driver makes the conversion wherever the text is put.
            ExprKind::Convert => self.expression(&expr.operands[0], purpose),
            ExprKind::Length => format!("{}.length()", self.select(&expr.operands[0], None)),
            ExprKind::Assign(operator) => self.assignment(expr, operator.as_deref()),
            ExprKind::Step { operator, .. } => self.assignment(expr, Some(operator)),
            ExprKind::Call(_) | ExprKind::BuiltIn(_) => self.call(expr, purpose),
            ExprKind::Binary(operator) if !matches!(&**operator, "&&" | "||") => {
                self.operation(expr, operator, Purpose::Compute)
            }
            ExprKind::Construct => {
                match expr
                    .ty
                    .scalar()
                    .filter(|_| self.probes.unit.plain_text(expr.tokens.start) != "{")
                {
                    Some(scalar) => self.operation(expr, &scalar.to_string(), Purpose::Copy),
                    None => self.with_operands(expr, Purpose::Copy),
                }
            }
            ExprKind::Parentheses | ExprKind::Ternary | ExprKind::Sequence => {
                self.with_operands(expr, purpose)
            }
            _ => self.with_operands(expr, Purpose::Compute),
        }
    }

    fn with_operands(&mut self, expr: &Expr, purpose: Purpose) -> String {
        let guard = |index| expr.kind == ExprKind::Ternary && index == 0;
        let texts = expr.operands.iter().enumerate().map(|(index, operand)| {
            self.expression(
                operand,
                if guard(index) {
                    Purpose::Compute
                } else {
                    purpose
                },
            )
        });
        let texts: Vec<String> = texts.collect();
        self.around(expr, texts)
    }

    /// The expression, with these in place of its operands.
    pub(super) fn around(&self, expr: &Expr, operands: impl IntoIterator<Item = String>) -> String {
        self.splice(
            &expr.tokens,
            expr.operands
                .iter()
                .map(|operand| operand.tokens.clone())
                .zip(operands),
        )
    }

    /// Offers an operation to the checks. If any adds code, it gives the operands that must be set first.
    pub(super) fn observe(
        &mut self,
        expr: &Expr,
        name: &str,
        types: &[&Type],
    ) -> Option<Vec<Operand>> {
        if types.contains(&&Type::Unknown) && matches!(name, "/" | "%") {
            self.probes.cannot_check(
                Code::DivisionByZero,
                &expr.tokens,
                "glassay does not know its operands' types",
            );
        }
        let operand = |ty: &&Type| {
            ty.numeric().filter(|ty| !ty.is_matrix()).map(|ty| Operand {
                name: self.probes.name(),
                ty,
            })
        };
        let operands: Vec<Operand> = types.iter().map(operand).collect::<Option<_>>()?;
        self.notify(|check, probes| {
            check.operation(
                &Operation {
                    expr,
                    name,
                    operands: &operands,
                },
                probes,
            )
        });
        let observed = !self.probes.is_empty();
        operands
            .iter()
            .filter(|_| observed)
            .for_each(|operand| self.probes.declare(operand.ty, &operand.name));
        observed.then_some(operands)
    }

    /// An operator, constructor or built-in function that only reads its operands.
    pub(super) fn operation(&mut self, expr: &Expr, name: &str, purpose: Purpose) -> String {
        let texts: Vec<String> = expr
            .operands
            .iter()
            .map(|operand| self.expression(operand, purpose))
            .collect();
        let Some(operands) = self.observe(
            expr,
            name,
            &expr
                .operands
                .iter()
                .map(|operand| &operand.ty)
                .collect::<Vec<_>>(),
        ) else {
            return self.around(expr, texts);
        };
        let mut steps: Vec<String> = operands
            .iter()
            .zip(&texts)
            .map(|(operand, text)| format!("{} = ({text})", operand.name))
            .collect();
        steps.push(self.probes.call());
        // Constants stay as written, so that the driver computes as it would without the probe.
        let used =
            expr.operands
                .iter()
                .zip(operands)
                .zip(texts)
                .map(|((source, operand), text)| {
                    if source.is_constant {
                        text
                    } else {
                        operand.name
                    }
                });
        sequence(steps, self.around(expr, used))
    }

    /// `=`, a compound assignment, `++` or `--`.
    fn assignment(&mut self, expr: &Expr, operator: Option<&str>) -> String {
        let (target, given) = (&expr.operands[0], expr.operands.get(1));
        let place = self.locate(target);
        let value = given.map(|value| {
            self.expression(
                value,
                if operator.is_some() {
                    Purpose::Compute
                } else {
                    Purpose::Copy
                },
            )
        });
        let one = target.ty.scalar().unwrap_or(Scalar::Int);
        let value_type = given.map_or(one.into(), |value| value.ty.clone());
        let observed =
            operator.and_then(|operator| self.observe(expr, operator, &[&target.ty, &value_type]));
        let probe = observed.map(|operands| (operands, self.probes.call()));
        let operand = value.clone().unwrap_or_else(|| format!("{one}(1)"));
        let mut steps = Vec::new();
        // Applies the assignment to `target`, which may be named twice.
        let apply = |rewriter: &Self, target: &str| match &probe {
            Some((operands, call)) => {
                let [left, right] = [&operands[0].name, &operands[1].name];
                sequence(
                    vec![
                        format!("{right} = ({operand})"),
                        format!("{left} = {target}"),
                        call.clone(),
                    ],
                    rewriter.around(expr, [target.to_owned(), right.clone()]),
                )
            }
            None => rewriter.around(expr, [target.to_owned(), operand.clone()]),
        };
        match place {
            Some(place) => self.update(place, operator.is_some(), apply),
            None if probe.is_some() => {
                let target = self.select(target, Some(&mut steps));
                sequence(steps, apply(self, &target))
            }
            None => {
                let target = self.select(target, None);
                apply(self, &target)
            }
        }
    }
}
