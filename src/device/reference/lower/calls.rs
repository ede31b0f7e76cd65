//! Calls: the user's functions, barriers and fences, and which method takes each other built-in.

use super::lowerer::{Call, Home, Lowerer, Place, Purpose, Value, scalars_of};
use crate::device::reference::machine::code::Instruction;
use crate::device::reference::observers::events::{Operation, Synchronisation};
use crate::glsl::ast::{Expr, FunctionId, StmtKind, VarId};
use crate::glsl::token::Kind;
use crate::glsl::{self, builtins};
use crate::model::{Access, failed};
use crate::sanitize::compared_sides;
use crate::sanitize::events::Use;
use crate::sanitize::labels::origins::Holder;
use crate::sanitize::printf::Print;
use crate::sanitize::records::Fences;

/// The words of prints that one dispatch keeps.
pub const MOST_PRINT_WORDS: usize = 1 << 22;

/// An argument that has been evaluated.
enum Argument {
    /// In registers that are the parameter's own, and for `out` with the place to copy back to.
    Copied(Value, Option<Place>),
    /// What holds an image or a sampler is not copied.
    Named(Place),
}

impl Lowerer<'_> {
    pub fn inline(&mut self, id: FunctionId, call: &Expr) -> Value {
        let function = &self.module.functions[id];
        let result = self.registers_for(&function.result);
        let Some(body) = &function.body else {
            return result;
        };
        self.scoped(|lowerer| {
            // An argument may call the same function, so no parameter is bound until all are ready.
            let pairs = || call.operands.iter().zip(&function.parameters);
            let arguments: Vec<_> = pairs()
                .map(|(given, &to)| lowerer.argument(given, to))
                .collect();
            for (argument, &parameter) in arguments.iter().zip(&function.parameters) {
                match argument {
                    Argument::Copied(registers, _) => lowerer.bind(parameter, registers),
                    Argument::Named(place) => {
                        _ = lowerer.variables.insert(parameter, place.clone())
                    }
                }
            }
            let always_returns = matches!(&body.kind, StmtKind::Block(all)
                if all.last().is_some_and(|last| matches!(last.kind, StmtKind::Return(_))));
            if !always_returns {
                let name = function.token..function.token + 1;
                lowerer.leave_unset(&result, Holder::Result, &name, &function.result);
            }

            let own = Call {
                result: result.clone(),
                returns: Vec::new(),
                depth: lowerer.call.depth + 1,
                has_begun: true,
            };
            let (caller, path) = (
                std::mem::replace(&mut lowerer.call, own),
                lowerer.watches.call_path,
            );
            lowerer.watches.call_path =
                lowerer
                    .watches
                    .tables
                    .call_paths
                    .after_call(id, &call.tokens, path);
            glsl::on_deep_stack(|| lowerer.statement(body));
            let own = std::mem::replace(&mut lowerer.call, caller);
            lowerer.watches.call_path = path;
            lowerer.land(own.returns);

            for (argument, given) in arguments.into_iter().zip(&call.operands) {
                if let Argument::Copied(registers, Some(place)) = argument {
                    lowerer.copy_back(&place, given, &registers);
                }
            }
        });
        result
    }

    fn argument(&mut self, given: &Expr, parameter: VarId) -> Argument {
        if given.ty.holds_opaque() {
            return Argument::Named(self.place(given));
        }
        let declared = &self.module.variables[parameter];
        let (registers, passing) = (
            self.registers_for(&declared.ty),
            declared.qualifiers.passing(),
        );
        let place = passing.changes().then(|| self.place(given));
        let value = match &place {
            Some(_) if passing == Access::WRITE => {
                let name = declared.token..declared.token + 1;
                self.leave_unset(&registers, Holder::OutParameter, &name, &declared.ty);
                Vec::new()
            }
            Some(place) => self.read(place, &given.tokens, Purpose::Copy),
            None => self.expression(given, Purpose::Copy),
        };
        let value = self.convert_all(&value, &scalars_of(&declared.ty));
        let value = self.mark_initial(parameter, &given.tokens, value);
        self.initialise(parameter, &registers, value);
        Argument::Copied(registers, place)
    }

    fn copy_back(&mut self, place: &Place, given: &Expr, value: &Value) {
        if let Home::Uniforms = place.home {
            return self.refuse("a change to a parameter that holds a sampler");
        }
        let value = self.convert_all(value, &scalars_of(&given.ty));
        let value = self.mark_assigned(place, given, value);
        self.write(place, given, value);
    }

    pub fn built_in(&mut self, name: &str, call: &Expr, purpose: Purpose) -> Value {
        if self.synchronise(name, call) {
            return Vec::new();
        }
        let first = call.operands.first().map(|first| &first.ty);
        let is_output = |index: &usize| builtins::argument_access(name, *index).changes();
        match (name, call.ty.numeric()) {
            ("GLASSAY_ASSERT", _) => self.assertion(call),
            ("GLASSAY_PRINTF", _) => self.print(call),
            _ if first.is_some_and(|ty| ty.is_image()) => self.image_call(name, call, purpose),
            _ if first.is_some_and(|ty| ty.role().is_some()) => self.texture_call(name, call),
            _ if builtins::is_atomic(name) || name == "atomicCounter" => {
                self.atomic(name, call, purpose)
            }
            _ if let Some(inputs) = (0..call.operands.len()).find(is_output) => {
                let values = self.operands(&call.operands[..inputs], Purpose::Compute);
                let outputs = &call.operands[inputs..];
                let places: Vec<_> = outputs.iter().map(|output| self.place(output)).collect();
                self.note_operation(call, name, &values);
                let mut results = self.function_with_outputs(name, &values);
                for ((place, output), value) in places.iter().zip(outputs).zip(&results[1..]) {
                    self.copy_back(place, output, value);
                }
                results.swap_remove(0)
            }
            (_, Some(result)) => {
                let values = self.operands(&call.operands, Purpose::Compute);
                if builtins::is_pure(name) || name.starts_with("noise") {
                    self.note_operation(call, name, &values);
                    return self.function(name, &values, result);
                }
                self.subgroup_function(name, call, &values)
            }
            (_, None) => {
                self.refuse(format!("`{name}`"));
                Vec::new()
            }
        }
    }

    /// Tells whether it is a barrier or a fence. Memory is one and the same for all invocations,
    /// so a fence matters only to the observers.
    fn synchronise(&mut self, name: &str, call: &Expr) -> bool {
        let what = match (name, Fences::of_function(name)) {
            (_, Some(fences)) => Synchronisation::Fence(fences),
            ("barrier", _) => Synchronisation::Barrier,
            ("subgroupBarrier", _) => Synchronisation::SubgroupBarrier,
            _ => return name == "memoryBarrierAtomicCounter" || name.starts_with("subgroupMemory"),
        };
        if self.request.conditions.is_checked {
            self.notify(|observer, watches| observer.synchronise(what, watches));
        }
        if let Synchronisation::Barrier = what {
            let barriers = &mut self.watches.tables.barriers;
            let known = barriers.iter().position(|known| *known == call.tokens);
            let number = known.unwrap_or(barriers.len()) as u32;
            barriers.extend(known.is_none().then(|| call.tokens.clone()));
            self.emit(Instruction::Barrier {
                number,
                within: self.counted_loop(),
            });
        }
        true
    }

    fn assertion(&mut self, call: &Expr) -> Value {
        let [condition] = &call.operands[..] else {
            self.fail(failed!("GLASSAY_ASSERT takes one condition"));
            return Vec::new();
        };
        let sides = compared_sides(condition);
        let mut values = self.operands(sides, Purpose::Compute);
        for (side, value) in sides.iter().zip(&values) {
            self.note_use(&side.tokens, value, Use::Branch);
        }
        let holds = match (&condition.kind, sides) {
            (glsl::ast::ExprKind::Binary(operator), [left, right]) => {
                self.note_operation(condition, operator, &values);
                self.binary(operator, [&left.ty, &right.ty], [&values[0], &values[1]])
            }
            _ => {
                let value = self.expression(condition, Purpose::Compute);
                self.note_use(&condition.tokens, &value, Use::Branch);
                value
            }
        };
        if !holds.is_empty() {
            values.insert(0, holds);
            let operation = Operation {
                expr: call,
                name: "GLASSAY_ASSERT",
                operands: &values,
            };
            self.notify(|observer, watches| observer.operation(&operation, watches));
        }
        Vec::new()
    }

    fn print(&mut self, call: &Expr) -> Value {
        let format = call
            .operands
            .first()
            .map(|format| &self.shader.unit.tokens[format.tokens.start]);
        let Some(format) = format.filter(|format| format.kind == Kind::Quoted) else {
            self.fail(failed!("GLASSAY_PRINTF takes a quoted format first"));
            return Vec::new();
        };
        let scalars = self
            .operands(&call.operands[1..], Purpose::Compute)
            .concat();
        let types = call.operands[1..]
            .iter()
            .map(|argument| argument.ty.numeric());
        let types: Option<Vec<_>> = types.collect();
        let types = types
            .ok_or_else(|| failed!("GLASSAY_PRINTF prints only scalars, vectors and matrices"));
        match types.and_then(|types| Print::new(&format.text, &types)) {
            _ if !self.request.conditions.is_checked => return Vec::new(),
            Ok(print) => self.watches.tables.prints.push(print),
            Err(error) => self.fail(error),
        }
        // Which prints are kept, if there are too many, must not depend on threads.
        self.code.needs_one_thread = true;
        let number = self.watches.tables.prints.len() as u32;
        self.watches.each_lane(move |group, seen, lane| {
            let is_wanted = group
                .around
                .print_from
                .is_none_or(|only| only == group.global_id(lane));
            if is_wanted && seen.prints.len() <= MOST_PRINT_WORDS {
                seen.prints.extend([number, group.invocation(lane)]);
                for &scalar in &scalars {
                    let bits = group.registers.bits(scalar, lane);
                    let words = [bits as u32, (bits >> 32) as u32];
                    seen.prints.extend(&words[..scalar.scalar.bytes() / 4]);
                }
            }
        });
        self.emit_watches();
        Vec::new()
    }
}
