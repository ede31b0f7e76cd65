//! Expressions: which method rewrites each kind, and operators and constructors themselves.

use super::rewriter::{Purpose, Rewriter, sequence};
use crate::glsl::ast::{Expr, ExprKind};
use crate::glsl::types::Type;
use crate::model::{Code, Scalar};
use crate::sanitize::events::{Operation, Use};
use crate::sanitize::values::Operand;

impl Rewriter<'_> {
    pub fn expression(&mut self, expr: &Expr, purpose: Purpose) -> String {
        let text = match &expr.kind {
            _ if expr.is_constant => return self.text(expr.tokens.clone()),
            // These only pass a value on. The driver makes a conversion wherever the text is put.
            ExprKind::Convert => return self.expression(&expr.operands[0], purpose),
            ExprKind::Parentheses | ExprKind::Sequence => return self.with_operands(expr, purpose),
            ExprKind::Ternary => return self.choice(expr, purpose),
            ExprKind::Construct if self.is_braced(expr) => {
                return self.with_operands(expr, Purpose::Copy);
            }
            ExprKind::Assign(operator) => {
                return self.assignment(expr, operator.as_deref(), purpose);
            }
            ExprKind::Step { operator, .. } => {
                return self.assignment(expr, Some(operator), purpose);
            }

            ExprKind::Variable(_)
            | ExprKind::Index
            | ExprKind::Member(_)
            | ExprKind::Swizzle(_) => match self.locate(expr) {
                Some(located) => self.load(located, purpose),
                None => self.read_private(expr),
            },
            ExprKind::Length => format!("{}.length()", self.select(&expr.operands[0], None)),
            ExprKind::Call(_) | ExprKind::BuiltIn(_) => self.call(expr, purpose),
            ExprKind::Binary(operator) => match &**operator {
                "&&" | "||" => self.choice(expr, Purpose::Compute),
                _ => self.operation(expr, operator, Purpose::Compute),
            },
            ExprKind::Construct => match expr.ty.scalar() {
                Some(scalar) => self.operation(expr, &scalar.to_string(), Purpose::Copy),
                None => self.with_operands(expr, Purpose::Copy),
            },
            _ => self.with_operands(expr, Purpose::Compute),
        };
        self.follow_infinities(expr, text)
    }

    /// Whether it is an initialiser list, which cannot stand inside another expression.
    pub fn is_braced(&self, expr: &Expr) -> bool {
        self.probes.shader.unit.plain_text(expr.tokens.start) == "{"
    }

    fn with_operands(&mut self, expr: &Expr, purpose: Purpose) -> String {
        let texts = self.operands(&expr.operands, purpose);
        self.around(expr, texts)
    }

    pub fn operands(&mut self, operands: &[Expr], purpose: Purpose) -> Vec<String> {
        operands
            .iter()
            .map(|operand| self.expression(operand, purpose))
            .collect()
    }

    /// `?:`, `&&` or `||`, whose first operand decides which of the others is evaluated.
    fn choice(&mut self, expr: &Expr, purpose: Purpose) -> String {
        let condition = self.used(&expr.operands[0], Use::Branch);
        let branches = self.operands(&expr.operands[1..], purpose);
        let condition = self.choose_labels(expr, condition);
        self.around(expr, std::iter::once(condition).chain(branches))
    }

    /// An operator, constructor or built-in function that only reads its operands.
    pub fn operation(&mut self, expr: &Expr, name: &str, purpose: Purpose) -> String {
        let mut texts = self.operands(&expr.operands, purpose);
        if let ("mix", [_, _, selector]) = (name, &expr.operands[..])
            && selector.ty.scalar() == Some(Scalar::Bool)
            && !selector.is_constant
        {
            texts[2] = self.select_labels(expr, std::mem::take(&mut texts[2]));
        }
        let types: Vec<&Type> = expr.operands.iter().map(|operand| &operand.ty).collect();
        let Some(kept) = self.observe(expr, name, &types) else {
            return self.around(expr, texts);
        };
        let mut steps = Vec::new();
        for ((operand, text), kept) in expr.operands.iter().zip(&mut texts).zip(kept) {
            steps.push(format!("{} = ({text})", kept.name));
            // Constants stay as written, so that the driver computes as it would with no probe.
            if !operand.is_constant {
                *text = kept.name;
            }
        }
        steps.push(self.probes.call());
        sequence(steps, self.around(expr, texts))
    }

    /// Offers an operation to the checks. If any adds code, it gives the temporaries that must
    /// hold the operands, and leaves the probe open.
    pub fn observe(&mut self, expr: &Expr, name: &str, types: &[&Type]) -> Option<Vec<Operand>> {
        if types.contains(&&Type::Unknown) && matches!(name, "/" | "%") {
            let reason = "glassay does not know its operands' types";
            self.probes
                .cannot_check(Code::DivisionByZero, &expr.tokens, reason);
        }
        let mut operands = Vec::new();
        for ty in types {
            let ty = ty.numeric().filter(|ty| !ty.is_matrix())?;
            operands.push(Operand {
                name: self.probes.name(),
                ty,
            });
        }
        let event = Operation {
            expr,
            name,
            operands: &operands,
        };
        self.notify(|check, probes| check.operation(&event, probes));
        if self.probes.is_empty() {
            return None;
        }
        for operand in &operands {
            self.probes.declare(operand.ty, &operand.name);
        }
        Some(operands)
    }
}
