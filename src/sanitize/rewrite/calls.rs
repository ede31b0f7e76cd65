//! Calls: the user's functions, barriers and fences, and which method takes each other built-in.

use super::label_terms::LabelledPart;
use super::locate::Located;
use super::rewriter::{Purpose, Rewriter, sequence};
use super::tracking::Holder;
use crate::glsl::ast::{Expr, ExprKind, FunctionId, Storage};
use crate::glsl::builtins;
use crate::model::Access;
use crate::model::words::joined;
use crate::sanitize::records::Fences;

/// A call, as it is put together.
#[derive(Default)]
struct Parts<'e> {
    steps: Vec<String>,
    arguments: Vec<String>,
    hidden: Vec<String>,
    /// By the index of the argument.
    copies_back: Vec<(usize, CopyBack<'e>)>,
}

/// What remains to do for an `out` argument, once the function has returned.
enum CopyBack<'e> {
    /// Memory goes through a stand-in, which is then stored.
    Memory {
        located: Box<Located<'e>>,
        stand_in: String,
    },
    Labels(LabelledPart),
}

impl Rewriter<'_> {
    pub fn call(&mut self, call: &Expr, purpose: Purpose) -> String {
        let Some(name) = call.built_in() else {
            return self.general_call(call);
        };
        if let Some(fences) = Fences::of_function(name) {
            return format!("(glassay_fence({}u), {name}())", fences.bits());
        }
        let first = call.operands.first().map(|first| &first.ty);
        let only_reads = |(index, operand): (usize, &Expr)| {
            !operand.ty.is_opaque() && !self.module.operand_access(call, index).changes()
        };
        match name {
            "barrier" => self.barrier(call),
            "GLASSAY_ASSERT" => self.assertion(call),
            "GLASSAY_PRINTF" => self.print(call),
            _ if first.is_some_and(|ty| ty.role().is_some()) => {
                self.texture_call(call, name, purpose)
            }
            _ if first.is_some_and(|ty| ty.is_counter()) => {
                let mut steps = Vec::new();
                self.notify(|check, probes| check.counter(call, probes));
                self.close_probe(&mut steps);
                sequence(steps, self.general_call(call))
            }
            _ if builtins::is_atomic(name) && first.is_some_and(|ty| !ty.is_opaque()) => {
                self.atomic(call, name, purpose)
            }
            _ if call.operands.iter().enumerate().all(only_reads) => {
                self.operation(call, name, Purpose::Compute)
            }
            _ => self.general_call(call),
        }
    }

    /// A hash of the calls and iterations that led here.
    fn way_to(&self, call: &Expr) -> String {
        let mut hash = format!("{}u", call.tokens.start);
        for part in &self.position.way {
            hash = format!("glassay_hash({hash}, {part})");
        }
        hash
    }

    fn barrier(&mut self, call: &Expr) -> String {
        if !self.has_trials {
            return "glassay_barrier(0u, 0u)".into();
        }
        let site = self.probes.program.barriers.len();
        self.probes.program.barriers.push(call.tokens.clone());
        format!("glassay_barrier({site}u, {})", self.way_to(call))
    }

    /// A call of the user's function, or of a built-in with `out` or opaque arguments.
    pub fn general_call(&mut self, call: &Expr) -> String {
        let callee = match call.kind {
            ExprKind::Call(id) => Some(id),
            _ => None,
        };
        let call_path =
            callee.and_then(|id| self.probes.program.call_paths.entering(id, &call.tokens));
        // Whatever runs just before the call must come after the arguments, and they keep their
        // order, so then all of them are evaluated in steps.
        let is_call = |expr: &Expr| matches!(expr.kind, ExprKind::Call(_));
        let in_steps = self.has_watched_out_argument(call)
            || callee.is_some_and(|id| self.tracking.tracks_call_of(self.module, id))
            || (call_path.is_some() && call.operands.iter().any(|operand| operand.any(&is_call)));

        let mut parts = Parts::default();
        for index in 0..call.operands.len() {
            let text = self.argument(call, index, in_steps, &mut parts);
            parts.arguments.push(text);
        }
        if let Some(id) = callee {
            self.pass_labels(call, id);
            self.close_probe(&mut parts.steps);
            parts.steps.extend(call_path);
            parts
                .hidden
                .extend(self.takes_way(id).then(|| self.way_to(call)));
        }
        let name = self.probes.shader.token(call.tokens.start);
        let arguments = joined(parts.arguments.iter().chain(&parts.hidden), ", ");
        self.finish_call(call, callee, format!("{name}({arguments})"), parts)
    }

    fn has_watched_out_argument(&self, call: &Expr) -> bool {
        call.operands.iter().enumerate().any(|(index, argument)| {
            let storage = argument
                .root_variable()
                .map(|id| self.module.variables[id].storage);
            let is_memory = matches!(storage, Some(Storage::Shared | Storage::Buffer));
            (is_memory || self.tracking.tracks_root_of(argument))
                && self.module.operand_access(call, index).changes()
        })
    }

    fn argument<'e>(
        &mut self,
        call: &'e Expr,
        index: usize,
        in_steps: bool,
        parts: &mut Parts<'e>,
    ) -> String {
        let (argument, access) = (
            &call.operands[index],
            self.module.operand_access(call, index),
        );
        if argument.ty.holds_opaque() {
            let (text, number) = self.select_numbered(argument, Some(&mut parts.steps));
            parts
                .hidden
                .extend(call.built_in().is_none().then_some(number));
            return text;
        }
        if !access.changes() {
            let text = self.expression(argument, Purpose::Copy);
            return match argument.ty.spelling() {
                Some(ty) if in_steps && !argument.is_constant => {
                    self.keep(ty, &text, &mut parts.steps)
                }
                _ => text,
            };
        }
        if let Some(mut located) = self.locate(argument) {
            let stand_in = self.probes.temporary(&located.ty);
            parts.steps.append(&mut located.steps);
            if access.observes() {
                parts.steps.push(self.read_into(&located, &stand_in, true));
            }
            let copy = CopyBack::Memory {
                located: Box::new(located),
                stand_in: stand_in.clone(),
            };
            parts.copies_back.push((index, copy));
            return stand_in;
        }
        let text = self.select(argument, in_steps.then_some(&mut parts.steps));
        if let Some(part) = self.labelled_part(argument, &mut parts.steps) {
            if access.observes() {
                self.capture(argument, &part);
                self.close_probe(&mut parts.steps);
            }
            parts.copies_back.push((index, CopyBack::Labels(part)));
        }
        text
    }

    /// Adds the statements that give the parameters and the result their first labels.
    fn pass_labels(&mut self, call: &Expr, callee: FunctionId) {
        for (argument, &id) in call
            .operands
            .iter()
            .zip(&self.module.functions[callee].parameters)
        {
            let parameter = Holder::Variable(id);
            let statements = match self.module.variables[id].qualifiers.passing() {
                _ if !self.tracking.tracks(parameter) => continue,
                Access::WRITE => self.tracking.clear(parameter),
                _ => self.tracking.store_whole(parameter, &self.labels(argument)),
            };
            self.probes.add(statements);
        }
        self.probes.add(self.tracking.clear(Holder::Result(callee)));
    }

    fn finish_call(
        &mut self,
        call: &Expr,
        callee: Option<FunctionId>,
        text: String,
        Parts {
            mut steps,
            copies_back,
            ..
        }: Parts,
    ) -> String {
        let mut after = Vec::new();
        if let Some(result) = callee.and_then(|id| self.tracking.whole(Holder::Result(id))) {
            self.capture(call, &result);
            self.close_probe(&mut after);
        }
        for (index, copy) in copies_back {
            let parameter = callee.map(|id| self.module.functions[id].parameters[index]);
            let labels =
                parameter.map_or(Vec::new(), |id| self.tracking.current(Holder::Variable(id)));
            after.push(match copy {
                CopyBack::Memory { located, stand_in } => {
                    self.write_from(&located, &stand_in, &labels)
                }
                CopyBack::Labels(part) => {
                    self.probes.add(part.store(&labels));
                    self.probes.call()
                }
            });
        }
        if after.is_empty() {
            return sequence(steps, text);
        }
        let result = match call.ty.spelling() {
            Some(ty) => self.keep(ty, &text, &mut steps),
            None => {
                steps.push(text);
                "true".to_owned()
            }
        };
        sequence([steps, after].concat(), result)
    }
}
