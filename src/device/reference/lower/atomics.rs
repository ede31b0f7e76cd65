//! Atomic functions on buffers, shared variables, counters and images.

use super::lowerer::{Home, Lowerer, Purpose, Value};
use super::memory::{Target, reach, words};
use crate::device::reference::machine::code::{Atomic, Instruction};
use crate::device::reference::machine::lanes::Order;
use crate::device::reference::machine::registers::Register;
use crate::device::reference::observers::events::Details;
use crate::glsl::ast::Expr;
use crate::model::{Access, Scalar};
use crate::sanitize::events::Use;

/// One call of an atomic function, with its operands evaluated.
pub struct Update<'a> {
    pub call: &'a Expr,
    /// The name of its kernel.
    operator: &'static str,
    pub operands: Value,
    /// How many of them are arguments of the call.
    given: usize,
    scalar: Scalar,
    is_result_used: bool,
}

impl<'a> Update<'a> {
    pub fn details(&self, result: Register) -> Details<'a> {
        let overwrites = self.operator == "exchange" && !self.is_result_used;
        Details {
            atomic: Some((self.call, result)),
            overwrites,
            ..Details::default()
        }
    }
}

impl Lowerer<'_> {
    /// `given` are the arguments after those that name the location.
    pub fn update<'e>(
        &mut self,
        name: &str,
        call: &'e Expr,
        given: &[Expr],
        purpose: Purpose,
    ) -> Update<'e> {
        let values = self.operands(given, Purpose::Compute);
        for (argument, value) in given.iter().zip(&values) {
            self.note_use(&argument.tokens, value, Use::AtomicOperand);
        }
        let prefixes = ["imageAtomic", "atomicCounter", "atomic"];
        let verb = prefixes
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .unwrap_or(name);
        let (operator, implied) = match verb.trim_end_matches("ARB") {
            "Add" => ("+", None),
            "Subtract" => ("-", None),
            "Min" => ("min", None),
            "Max" => ("max", None),
            "And" => ("&", None),
            "Or" => ("|", None),
            "Xor" => ("^", None),
            "Exchange" => ("exchange", None),
            "CompSwap" => ("compareAndSwap", None),
            "Increment" => ("+", Some(1)),
            "Decrement" => ("-", Some(1)),
            // `atomicCounter` only reads.
            _ => ("|", Some(0)),
        };
        Update {
            call,
            operator,
            operands: implied.map_or(values.concat(), |operand| vec![self.uint(operand)]),
            given: given.len(),
            scalar: call.ty.scalar().unwrap_or(Scalar::Uint),
            is_result_used: purpose != Purpose::Discard,
        }
    }

    /// Gives the register that gets the old value.
    pub fn emit_atomic(
        &mut self,
        update: &Update,
        target: Target,
        word: usize,
        address: &[Register],
    ) -> Register {
        let &Update {
            operator,
            scalar,
            is_result_used,
            ..
        } = update;
        // Groups may run side by side only if the order of their atomics cannot show.
        let is_alike = |first: &(&str, Scalar)| *first == (operator, scalar);
        let firsts = &mut self.known.atomic_operators;
        let commutes = !is_result_used
            && matches!(scalar, Scalar::Int | Scalar::Uint)
            && matches!(operator, "+" | "min" | "max" | "&" | "|" | "^")
            && target
                .memory
                .is_some_and(|of| is_alike(firsts.entry(of).or_insert((operator, scalar))));
        // A chain goes through each atomic in turn, so it shows their order.
        let shows_order = !commutes || self.request.conditions.keeps_writers;
        self.code.needs_one_thread |= target.slot.is_some() && shows_order;
        let naming = update.call.operands.len() - update.given;
        let operands = self.mark_stored(update.call, naming, update.operands.clone(), address);

        let output = self.allocator.fresh(scalar);
        let atomic = Atomic {
            bank: target.bank,
            location: target.location,
            word,
            kernel: self.kernel(operator, scalar),
            operands,
            uses_old: operator != "exchange",
            output,
            order: if commutes {
                Order::Forward
            } else {
                self.order_of_atomic(target.slot.is_some())
            },
        };
        self.emit(Instruction::Atomic(Box::new(atomic)));
        output
    }

    pub fn atomic(&mut self, name: &str, call: &Expr, purpose: Purpose) -> Value {
        let (named, place) = (&call.operands[0], self.place(&call.operands[0]));
        let update = self.update(name, call, &call.operands[1..], purpose);
        let Some(&(word, _)) = words(&place).first() else {
            return self.zeros(&[update.scalar]);
        };
        let old = self.per_target(&place, &[update.scalar], &mut |lowerer, target| {
            let old = lowerer.emit_atomic(&update, target, word, &place.address());
            if let Home::Counters(Some(slot)) = place.home {
                lowerer.notify(|observer, watches| observer.counter(call, slot, word, watches));
            }
            let stored = &update.operands[update.operands.len() - 1..];
            let (reach, details) = (reach(&place, target, stored), update.details(old));
            lowerer.note_access(
                &named.tokens,
                Access::ATOMIC,
                (target, place.coherent),
                reach,
                details,
            );
            vec![old]
        });
        match name {
            // It alone gives the value that it leaves.
            "atomicCounterDecrement" => self.apply_each("-", &[&old, &update.operands]),
            _ => old,
        }
    }
}
