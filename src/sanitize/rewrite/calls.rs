//! Calls: the user's functions, atomics, barriers, and glassay's own two.

use super::expressions::Purpose;
use super::memory::AccessDetails;
use super::{Rewriter, sequence};
use crate::glsl::ast::{Expr, ExprKind, Storage, precedence};
use crate::glsl::builtins;
use crate::glsl::token::Kind;
use crate::glsl::types::Type;
use crate::model::words::joined;
use crate::model::{Access, Error, Scalar, failed};
use crate::sanitize::printf::Print;
use crate::sanitize::races::space_bit;
use crate::sanitize::setup::Space;
use crate::sanitize::values::Operand;

impl Rewriter<'_> {
    pub(super) fn call(&mut self, call: &Expr, purpose: Purpose) -> String {
        let Some(name) = call.built_in() else {
            return self.general_call(call);
        };
        let fence = |spaces: u32| format!("(glassay_fence({spaces}u), {name}())");
        let first = call.operands.first();
        match name {
            "barrier" => self.barrier(call),
            "memoryBarrier" | "groupMemoryBarrier" => {
                fence(space_bit(Space::Buffer) | space_bit(Space::Image))
            }
            "memoryBarrierBuffer" => fence(space_bit(Space::Buffer)),
            "memoryBarrierImage" => fence(space_bit(Space::Image)),
            "GLASSAY_ASSERT" => self.assertion(call),
            "GLASSAY_PRINTF" => self.print(call),
            _ if first.is_some_and(|first| first.ty.role().is_some()) => {
                self.texture_call(call, name, purpose)
            }
            _ if builtins::is_atomic(name) && first.is_some_and(|first| !first.ty.is_opaque()) => {
                self.atomic(call, name, purpose)
            }
            _ if call.operands.iter().enumerate().any(|(i, operand)| {
                operand.ty.is_opaque() || self.module.operand_access(call, i).changes()
            }) =>
            {
                self.general_call(call)
            }
            _ => self.operation(call, name, Purpose::Compute),
        }
    }

    /// A hash of the way that led here.
    fn path_at(&self, call: &Expr) -> String {
        self.path
            .iter()
            .fold(format!("{}u", call.tokens.start), |hash, part| {
                format!("glassay_hash({hash}, {part})")
            })
    }

    fn barrier(&mut self, call: &Expr) -> String {
        if !self.verifies {
            return "glassay_barrier(0u, 0u)".into();
        }
        self.probes.program.barriers.push(call.tokens.clone());
        format!(
            "glassay_barrier({}u, {})",
            self.probes.program.barriers.len() - 1,
            self.path_at(call)
        )
    }

    /// Memory that is passed `out` goes through a stand-in, which is stored when the function returns.
    fn general_call(&mut self, call: &Expr) -> String {
        let (mut before, mut after, mut arguments, mut hidden) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let in_memory = |argument: &Expr| {
            argument.root_variable().is_some_and(|id| {
                matches!(
                    self.module.variables[id].storage,
                    Storage::Shared | Storage::Buffer
                )
            })
        };
        let stands_in = call.operands.iter().enumerate().any(|(index, argument)| {
            in_memory(argument) && self.module.operand_access(call, index).changes()
        });
        for (index, argument) in call.operands.iter().enumerate() {
            let access = self.module.operand_access(call, index);
            let text = if argument.ty.holds_opaque() {
                let (text, number) = self.select_numbered(argument, Some(&mut before));
                hidden.extend(call.built_in().is_none().then_some(number));
                text
            } else if !access.changes() {
                let text = self.expression(argument, Purpose::Copy);
                // Arguments keep their order, so those before a stand-in's indices are evaluated before them.
                match argument
                    .ty
                    .spelling()
                    .filter(|_| stands_in && !argument.is_constant)
                {
                    Some(ty) => self.keep(ty, &text, &mut before),
                    None => text,
                }
            } else if let Some(located) = self.locate(argument) {
                let value = self.probes.temporary(&located.ty);
                before.extend(
                    located.steps.iter().cloned().chain(
                        access
                            .observes()
                            .then(|| self.read_into(&located, &value, true)),
                    ),
                );
                after.push(self.write_from(&located, &value));
                value
            } else {
                self.select(argument, stands_in.then_some(&mut before))
            };
            arguments.push(text);
        }
        if matches!(call.kind, ExprKind::Call(id) if self.verifies && self.uniformity.is_synchronising(id))
        {
            hidden.push(self.path_at(call));
        }
        let text = format!(
            "{}({})",
            self.token(call.tokens.start),
            joined(arguments.into_iter().chain(hidden), ", ")
        );
        let Some(last) = after.pop() else {
            return if before.is_empty() {
                text
            } else {
                sequence(before, text)
            };
        };
        let result = call
            .ty
            .spelling()
            .map(|ty| self.keep(ty, &text, &mut before));
        before.extend(
            result
                .is_none()
                .then_some(text)
                .into_iter()
                .chain(after)
                .chain([last]),
        );
        sequence(before, result.unwrap_or("true".into()))
    }

    /// Evaluates `text` into a new temporary, as the next of `steps`.
    pub(super) fn keep(
        &mut self,
        ty: impl std::fmt::Display,
        text: &str,
        steps: &mut Vec<String>,
    ) -> String {
        let name = self.probes.temporary(ty);
        steps.push(format!("{name} = ({text})"));
        name
    }

    pub(super) fn keep_value(
        &mut self,
        ty: impl std::fmt::Display,
        expr: &Expr,
        steps: &mut Vec<String>,
    ) -> String {
        let text = self.expression(expr, Purpose::Compute);
        self.keep(ty, &text, steps)
    }

    fn atomic(&mut self, call: &Expr, name: &str, purpose: Purpose) -> String {
        let Some(mut located) = self.locate(&call.operands[0]) else {
            return self.general_call(call);
        };
        let mut steps = std::mem::take(&mut located.steps);
        let operands: Vec<String> = call.operands[1..]
            .iter()
            .map(|operand| self.keep_value(&located.ty, operand, &mut steps))
            .collect();
        let result = self.probes.temporary(&located.ty);
        let overwrites = name == "atomicExchange" && purpose == Purpose::Discard;
        self.touch(
            &located,
            Access::ATOMIC,
            AccessDetails {
                overwrites,
                value: operands.last().map(String::as_str),
                ..AccessDetails::default()
            },
        );
        self.probes.add(format!(
            "{result} = {}(0);\nif ({}) {result} = {name}({}, {});\n",
            located.ty,
            located.within,
            located.path,
            operands.join(", ")
        ));
        steps.push(self.probes.call());
        sequence(steps, result)
    }

    /// A comparison's two sides are kept too, so that the finding can show them.
    fn assertion(&mut self, call: &Expr) -> String {
        let [condition] = &call.operands[..] else {
            return self.misuse(call, failed!("GLASSAY_ASSERT takes one condition"));
        };
        let is_vector = |side: &Expr| side.ty.numeric().is_some_and(|ty| !ty.is_matrix());
        let compares = matches!(&condition.kind, ExprKind::Binary(operator) if precedence(operator).is_some_and(|level| matches!(level, 7 | 8)));
        let sides = if compares && condition.operands.iter().all(is_vector) {
            &condition.operands[..]
        } else {
            &[]
        };
        let mut texts: Vec<String> = sides
            .iter()
            .map(|side| self.expression(side, Purpose::Compute))
            .collect();
        let whole = if sides.is_empty() {
            self.expression(condition, Purpose::Compute)
        } else {
            String::new()
        };
        let boolean = if condition.ty == Type::Unknown {
            Scalar::Bool.into()
        } else {
            condition.ty.clone()
        };
        let types: Vec<&Type> = std::iter::once(&boolean)
            .chain(sides.iter().map(|side| &side.ty))
            .collect();
        let mut steps = Vec::new();
        let operands = self.observe(call, "GLASSAY_ASSERT", &types);
        for (text, operand) in texts
            .iter_mut()
            .zip(operands.iter().flat_map(|operands| &operands[1..]))
        {
            steps.push(format!("{} = ({text})", operand.name));
            text.clone_from(&operand.name);
        }
        let holds = if sides.is_empty() {
            whole
        } else {
            self.around(condition, texts)
        };
        let Some(operands) = operands else {
            return format!("({holds})");
        };
        steps.push(format!("{} = ({holds})", operands[0].name));
        sequence(steps, self.probes.call())
    }

    fn print(&mut self, call: &Expr) -> String {
        let unit = self.probes.unit;
        let format = call
            .operands
            .first()
            .map(|format| &unit.tokens[format.tokens.start])
            .filter(|format| format.kind == Kind::Quoted);
        let Some(format) = format else {
            return self.misuse(call, failed!("GLASSAY_PRINTF takes a quoted format first"));
        };
        let mut steps = Vec::new();
        let keep = |argument: &Expr| {
            argument.ty.numeric().map(|ty| Operand {
                name: self.keep_value(ty, argument, &mut steps),
                ty,
            })
        };
        let Some(arguments) = call.operands[1..]
            .iter()
            .map(keep)
            .collect::<Option<Vec<_>>>()
        else {
            return self.misuse(
                call,
                failed!("GLASSAY_PRINTF prints only scalars, vectors and matrices"),
            );
        };
        match Print::new(&format.text, &arguments) {
            Ok(print) => print.send(&arguments, &mut self.probes),
            Err(error) => return self.misuse(call, error),
        }
        sequence(steps, self.probes.call())
    }

    fn misuse(&mut self, call: &Expr, error: Error) -> String {
        self.error
            .get_or_insert(error.at(&self.probes.unit.place(&call.tokens)));
        "true".into()
    }
}
