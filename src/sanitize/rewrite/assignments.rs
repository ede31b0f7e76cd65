//! `=`, compound assignments, `++` and `--`.
//!
//! An assignment to shared memory or a buffer is made to a stand-in, which a probe then stores.
//! That way the driver still applies the operator and its conversions, just as it would have.

use super::locate::Located;
use super::rewriter::{Purpose, Rewriter, sequence};
use crate::glsl::ast::{Expr, ExprKind};
use crate::glsl::types::Type;
use crate::model::Scalar;

/// An assignment whose right side has been rewritten.
struct Assignment<'a> {
    expr: &'a Expr,
    operator: Option<&'a str>,
    /// For `++` and `--`, a one.
    value: String,
    value_type: Type,
}

impl Rewriter<'_> {
    pub fn assignment(&mut self, expr: &Expr, operator: Option<&str>, purpose: Purpose) -> String {
        let target = &expr.operands[0];
        let located = self.locate(target);
        let (value, value_type) = match (expr.operands.get(1), operator) {
            (Some(value), None) => (self.expression(value, Purpose::Copy), value.ty.clone()),
            (Some(value), Some(_)) => (self.expression(value, Purpose::Compute), value.ty.clone()),
            (None, _) => {
                let scalar = target.ty.scalar().unwrap_or(Scalar::Int);
                (format!("{scalar}(1)"), scalar.into())
            }
        };
        let assignment = Assignment {
            expr,
            operator,
            value,
            value_type,
        };
        match located {
            Some(located) => self.assign_memory(assignment, located),
            None => self.assign_private(assignment, purpose),
        }
    }

    fn assign_memory(&mut self, assignment: Assignment, mut located: Located) -> String {
        let mut steps = std::mem::take(&mut located.steps);
        let stand_in = self.probes.temporary(&located.ty);
        if assignment.operator.is_some() {
            steps.push(self.read_into(&located, &stand_in, false));
        }
        let probe = self.observe_operator(&assignment);
        let applied = self.apply(&assignment, &stand_in, probe);
        let result = self.keep(&located.ty, &applied, &mut steps);
        let labels = self.labels(assignment.expr);
        steps.push(self.write_from(&located, &stand_in, &labels));
        sequence(steps, result)
    }

    fn assign_private(&mut self, assignment: Assignment, purpose: Purpose) -> String {
        let (expr, target) = (assignment.expr, &assignment.expr.operands[0]);
        let probe = self.observe_operator(&assignment);
        let is_tracked = self.tracking.tracks_root_of(target);

        // A target that is named more than once must have its indices evaluated beforehand.
        let mut steps = Vec::new();
        let is_named_again = probe.is_some() || is_tracked || self.tracking.follows_infinities;
        let text = self.select(target, is_named_again.then_some(&mut steps));
        let labelled = self.labelled_part(target, &mut steps);
        if let (Some(part), Some(_)) = (&labelled, assignment.operator) {
            self.capture(target, part);
            self.close_probe(&mut steps);
        }
        let applied = self.apply(&assignment, &text, probe);

        // Stepping a value leaves its labels as they are.
        let Some(part) = labelled.filter(|_| matches!(expr.kind, ExprKind::Assign(_))) else {
            return sequence(steps, applied);
        };
        steps.push(applied);
        self.probes.add(part.store(&self.labels(expr)));
        let store = self.probes.call();
        if purpose == Purpose::Discard {
            return sequence(steps, store);
        }
        steps.push(store);
        sequence(steps, text)
    }

    /// If a check observes the operator: its probe's call, and the names of the two operands.
    fn observe_operator(&mut self, assignment: &Assignment) -> Option<(String, [String; 2])> {
        let types = [&assignment.expr.operands[0].ty, &assignment.value_type];
        let operands = self.observe(assignment.expr, assignment.operator?, &types)?;
        Some((
            self.probes.call(),
            [0, 1].map(|index| operands[index].name.clone()),
        ))
    }

    /// Makes the assignment to `target`, which has no side effects if it is named more than once.
    fn apply(
        &mut self,
        assignment: &Assignment,
        target: &str,
        probe: Option<(String, [String; 2])>,
    ) -> String {
        let (expr, mut value) = (assignment.expr, assignment.value.clone());
        let mut steps = Vec::new();
        if let Some((call, [left, right])) = probe {
            steps = vec![
                format!("{right} = ({value})"),
                format!("{left} = {target}"),
                call,
            ];
            value = right;
        }
        let mut text = self.around(expr, [target.to_owned(), value]);
        if assignment.operator.is_some() && self.tracking.follows_infinities {
            steps.push(self.follow_infinities(&expr.operands[0], target.to_owned()));
            text = self.follow_infinities(expr, text);
        }
        sequence(steps, text)
    }
}
