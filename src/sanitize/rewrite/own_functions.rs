//! The two functions that glassay adds to GLSL: `GLASSAY_ASSERT` and `GLASSAY_PRINTF`.

use super::rewriter::{Purpose, Rewriter, sequence};
use crate::glsl::ast::{Expr, ExprKind};
use crate::glsl::token::Kind;
use crate::glsl::types::Type;
use crate::model::{Error, Scalar, failed};
use crate::sanitize::events::Use;
use crate::sanitize::printf::Print;
use crate::sanitize::values::{Operand, types_of};

impl Rewriter<'_> {
    /// The checks see it as an operation on the condition, and on both sides of a comparison, so
    /// that a finding can show them.
    pub fn assertion(&mut self, call: &Expr) -> String {
        let [condition] = &call.operands[..] else {
            return self.misused(call, failed!("GLASSAY_ASSERT takes one condition"));
        };
        let sides = compared_sides(condition);
        let mut texts = match sides.is_empty() {
            true => vec![self.used(condition, Use::Branch)],
            false => sides
                .iter()
                .map(|side| self.used(side, Use::Branch))
                .collect(),
        };
        let boolean = match &condition.ty {
            Type::Unknown => Scalar::Bool.into(),
            ty => ty.clone(),
        };
        let types: Vec<&Type> = [&boolean]
            .into_iter()
            .chain(sides.iter().map(|side| &side.ty))
            .collect();
        let operands = self.observe(call, "GLASSAY_ASSERT", &types);

        let mut steps = Vec::new();
        for (text, side) in texts
            .iter_mut()
            .zip(operands.iter().flat_map(|all| &all[1..]))
        {
            steps.push(format!("{} = ({text})", side.name));
            text.clone_from(&side.name);
        }
        let holds = if sides.is_empty() {
            texts.remove(0)
        } else {
            self.around(condition, texts)
        };
        let Some(operands) = operands else {
            return format!("({holds})");
        };
        steps.push(format!("{} = ({holds})", operands[0].name));
        sequence(steps, self.probes.call())
    }

    pub fn print(&mut self, call: &Expr) -> String {
        let tokens = &self.probes.shader.unit.tokens;
        let format = call
            .operands
            .first()
            .map(|format| &tokens[format.tokens.start]);
        let Some(format) = format.filter(|format| format.kind == Kind::Quoted) else {
            return self.misused(call, failed!("GLASSAY_PRINTF takes a quoted format first"));
        };
        let (mut steps, mut operands) = (Vec::new(), Vec::new());
        for argument in &call.operands[1..] {
            let Some(ty) = argument.ty.numeric() else {
                let error = failed!("GLASSAY_PRINTF prints only scalars, vectors and matrices");
                return self.misused(call, error);
            };
            let text = self.expression(argument, Purpose::Compute);
            operands.push(Operand {
                name: self.keep(ty, &text, &mut steps),
                ty,
            });
        }
        let print = match Print::new(&format.text, &types_of(&operands)) {
            Ok(print) => print,
            Err(error) => return self.misused(call, error),
        };
        self.probes
            .add(print.statements(self.probes.program.prints.len(), &operands));
        self.probes.program.prints.push(print);
        sequence(steps, self.probes.call())
    }

    fn misused(&mut self, call: &Expr, error: Error) -> String {
        self.misuse
            .get_or_insert(error.at(&self.probes.shader.unit.place(&call.tokens)));
        "true".into()
    }
}

/// The operands of a comparison of scalars or vectors. None for any other condition.
pub fn compared_sides(condition: &Expr) -> &[Expr] {
    let compares = matches!(&condition.kind, ExprKind::Binary(operator)
        if matches!(&**operator, "==" | "!=" | "<" | "<=" | ">" | ">="));
    let is_vector = |side: &Expr| side.ty.numeric().is_some_and(|ty| !ty.is_matrix());
    if compares && condition.operands.iter().all(is_vector) {
        &condition.operands
    } else {
        &[]
    }
}
