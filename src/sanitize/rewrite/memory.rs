//! Reads, writes and atomics on storage blocks and shared variables.
//!
//! The access itself moves into the probe, where it is skipped if an index is out of range.

use super::label_terms::Labels;
use super::locate::Located;
use super::rewriter::{Purpose, Rewriter, sequence};
use crate::glsl::ast::Expr;
use crate::model::Access;
use crate::sanitize::events::{AccessDetails, Check, MemoryAccess, Use};
use crate::sanitize::probes::Probes;

impl Rewriter<'_> {
    pub fn load(&mut self, mut located: Located, purpose: Purpose) -> String {
        let mut steps = std::mem::take(&mut located.steps);
        let value = self.probes.temporary(&located.ty);
        steps.push(self.read_into(&located, &value, purpose != Purpose::Compute));
        sequence(steps, value)
    }

    /// The call that reads the place into `value`. Out of range, a number reads as zero.
    pub fn read_into(&mut self, located: &Located, value: &str, copies: bool) -> String {
        self.raise_access(
            located,
            Access::READ,
            AccessDetails {
                copies,
                ..Default::default()
            },
        );
        let Located { within, path, .. } = located;
        self.probes.add(match located.expr.ty.numeric() {
            Some(ty) if located.is_always_there => {
                format!("{value} = {path};\n{value} = {within} ? {value} : {ty}(0);\n")
            }
            Some(ty) => format!("{value} = {ty}(0);\nif ({within}) {value} = {path};\n"),
            None => format!("if ({within}) {value} = {path};\n"),
        });
        let details = AccessDetails {
            value: Some(value),
            copies,
            ..Default::default()
        };
        self.raise(located, Access::READ, details, |check, event, probes| {
            check.loaded(event, probes)
        });
        if let [target] = &located.targets[..] {
            self.tracking.read_from(target.memory, located.expr);
        }
        self.probes.call()
    }

    /// The call that writes `value`, which has these labels, to the place.
    pub fn write_from(&mut self, located: &Located, value: &str, labels: &[Labels]) -> String {
        // An unset value comes first, as the cause of whatever else is wrong with the store.
        let scalars = located.expr.ty.scalars().unwrap_or(0);
        for target in &located.targets {
            let purpose = Use::Store {
                memory: target.memory,
                slot: target.slot,
                is_struct: !located.expr.ty.innermost().members().is_empty(),
            };
            let when = format!("{} && {}", located.within, target.when);
            self.raise_use(&located.expr.tokens, labels, scalars, purpose, &when);
        }
        let details = AccessDetails {
            value: Some(value),
            ..Default::default()
        };
        self.raise_access(located, Access::WRITE, details);
        self.probes.add(format!(
            "if ({}) {} = {value};\n",
            located.within, located.path
        ));
        self.probes.call()
    }

    pub fn atomic(&mut self, call: &Expr, name: &str, purpose: Purpose) -> String {
        let Some(mut located) = self.locate(&call.operands[0]) else {
            return self.general_call(call);
        };
        let (mut steps, mut operands) = (std::mem::take(&mut located.steps), Vec::new());
        for operand in &call.operands[1..] {
            let text = self.used(operand, Use::AtomicOperand);
            operands.push(self.keep(&located.ty, &text, &mut steps));
        }
        let details = AccessDetails {
            value: operands.last().map(String::as_str),
            copies: false,
            atomic: Some(call),
            overwrites: name == "atomicExchange" && purpose == Purpose::Discard,
        };
        self.raise_access(&located, Access::ATOMIC, details);

        let Located {
            ty, within, path, ..
        } = &located;
        let (result, operands) = (self.probes.temporary(ty), operands.join(", "));
        self.probes.add(format!("{result} = {ty}(0);\n"));
        self.probes.add(format!(
            "if ({within}) {result} = {name}({path}, {operands});\n"
        ));
        self.notify(|check, probes| check.atomic_result(call, &result, probes));
        steps.push(self.probes.call());
        sequence(steps, result)
    }

    /// Adds the checks of one access to the current probe.
    fn raise_access(&mut self, located: &Located, kind: Access, details: AccessDetails) {
        self.raise(located, kind, details, |check, event, probes| {
            check.access(event, probes)
        });
    }

    fn raise(
        &mut self,
        located: &Located,
        kind: Access,
        details: AccessDetails,
        tell: fn(&dyn Check, &MemoryAccess, &mut Probes),
    ) {
        for target in &located.targets {
            let event = MemoryAccess {
                tokens: &located.expr.tokens,
                kind,
                when: &format!("{} && {}", located.within, target.when),
                memory: target.memory,
                slot: target.slot,
                coherent: located.coherent,
                start: &format!("{}{}", target.start, located.offset),
                footprint: &located.footprint,
                details,
            };
            self.notify(|check, probes| tell(check, &event, probes));
        }
    }
}
