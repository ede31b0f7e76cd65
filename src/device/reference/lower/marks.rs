//! Marks the values that a person would ask about, for `why`.
//!
//! A mark copies a value to registers of its own. Whatever uses the value then uses the copy, so
//! following registers backwards leads from mark to mark.

use super::lowerer::{Home, Lowerer, Place, Value};
use crate::device::reference::machine::code::{Instruction, Marking};
use crate::device::reference::machine::registers::Register;
use crate::device::reference::marks::{Lifetime, Mark};
use crate::glsl::ast::{Expr, ExprKind, Storage, Tokens, VarId};
use crate::glsl::types::Type;
use crate::model::chain::LinkKind;

impl Lowerer<'_> {
    /// A mark for an expression, which the caller may add to.
    pub fn mark_of(&self, kind: LinkKind, tokens: &Tokens, ty: &Type) -> Mark {
        Mark {
            kind,
            tokens: tokens.clone(),
            text: self.shader.unit.quote(tokens),
            ty: ty.clone(),
            depth: self.call.depth,
            assigns_variable: false,
            constants: Vec::new(),
        }
    }

    /// The value as marked. `also` are what the whole of it depends on, such as an address.
    pub fn mark(
        &mut self,
        value: Value,
        also: &[Register],
        mark: impl FnOnce(&Self) -> Mark,
    ) -> Value {
        if !self.request.conditions.is_marked || value.is_empty() {
            return value;
        }
        let to: Value = value
            .iter()
            .map(|from| self.allocator.fresh(from.scalar))
            .collect();
        self.emit_mark(to.clone(), value, also, mark(self));
        to
    }

    pub fn emit_mark(&mut self, to: Value, from: Value, also: &[Register], mut mark: Mark) {
        // The named constants in it have no instructions, so the mark must tell of them.
        let within = |(tokens, _): &mut (Tokens, VarId)| {
            let whole = &self.context.tokens;
            mark.tokens.contains(&tokens.start)
                || (mark.takes_whole_statement() && whole.contains(&tokens.start))
        };
        let constants = self
            .known
            .named_constants
            .extract_if(.., within)
            .map(|(_, id)| id)
            .collect();
        mark.constants = constants;
        let number = self.marks.len() as u32;
        self.marks.push(mark);
        self.emit(Instruction::Mark(Box::new(Marking {
            number,
            to,
            from,
            also: also.to_vec(),
        })));
    }

    pub fn note_named_constants(&mut self, constant: &Expr) {
        if self.request.conditions.is_marked {
            constant.walk(&mut |part| {
                if let ExprKind::Variable(id) = part.kind
                    && self.module.variables[id].storage == Storage::Private
                {
                    self.known.named_constants.push((part.tokens.clone(), id));
                }
            });
        }
    }

    /// What only picks or arranges scalars gets no mark, and nor does a private variable: its
    /// value has that of its assignment.
    pub fn mark_expression(&mut self, expr: &Expr, value: Value) -> Value {
        if !self.request.conditions.is_marked || value.is_empty() {
            return value;
        }
        let root = expr.root_variable().map(|id| &self.module.variables[id]);
        let kind = match (&expr.kind, root.map(|variable| variable.storage)) {
            (ExprKind::Parentheses, _) => return value,
            (_, Some(Storage::Uniform)) => LinkKind::Uniform,
            (_, Some(Storage::BuiltIn)) => LinkKind::Id,
            (_, Some(Storage::Shared | Storage::Buffer | Storage::UniformBlock)) => LinkKind::Load,
            (ExprKind::Index, _) if !expr.operands[1].is_constant => {
                let table = expr.operands[0].chain().0;
                if table.is_constant {
                    self.note_named_constants(table);
                }
                LinkKind::Operation
            }
            (ExprKind::BuiltIn(name), _) if reads_memory(name) => LinkKind::Load,
            (ExprKind::Call(_) | ExprKind::BuiltIn(_) | ExprKind::Length, _)
            | (ExprKind::Unary(_) | ExprKind::Binary(_) | ExprKind::Ternary, _) => {
                LinkKind::Operation
            }
            // A conversion can lose the fraction or the sign.
            (ExprKind::Construct, _)
                if expr.ty.scalar().is_some_and(|to| to.is_integer())
                    && expr
                        .operands
                        .iter()
                        .any(|from| from.ty.scalar().is_some_and(|of| of.is_float())) =>
            {
                LinkKind::Operation
            }
            _ => return value,
        };
        self.mark(value, &[], |lowerer| {
            lowerer.mark_of(kind, &expr.tokens, &expr.ty)
        })
    }

    pub fn mark_condition(&mut self, condition: &Expr, value: Value) -> Value {
        if condition.is_constant {
            return value;
        }
        let is_last = matches!(self.code.instructions.last(), Some(Instruction::Mark(_)));
        match self.marks.last_mut() {
            Some(own) if is_last && own.tokens == condition.tokens => own.kind = LinkKind::Branch,
            _ => {
                let mark = |lowerer: &Self| {
                    lowerer.mark_of(LinkKind::Branch, &condition.tokens, &condition.ty)
                };
                return self.mark(value, &[], mark);
            }
        }
        value
    }

    /// A variable's first value, or an argument on its way into a parameter.
    pub fn mark_initial(&mut self, id: VarId, at: &Tokens, value: Value) -> Value {
        let variable = &self.module.variables[id];
        let kind = match variable.storage {
            Storage::Parameter => LinkKind::Argument,
            _ => LinkKind::Assignment,
        };
        self.mark(value, &[], |lowerer| Mark {
            text: variable.name.to_string(),
            assigns_variable: true,
            ..lowerer.mark_of(kind, at, &variable.ty)
        })
    }

    /// A value on its way into a variable, or into memory.
    pub fn mark_assigned(&mut self, place: &Place, target: &Expr, value: Value) -> Value {
        let assigns_variable = matches!(place.home, Home::Registers(_));
        let kind = if assigns_variable {
            LinkKind::Assignment
        } else {
            LinkKind::Store
        };
        self.mark(value, &place.address(), |lowerer| Mark {
            assigns_variable,
            ..lowerer.mark_of(kind, &target.tokens, &target.ty)
        })
    }

    /// What a `return` gives.
    pub fn mark_returned(&mut self, returned: &Expr, value: Value) -> Value {
        self.mark(value, &[], |lowerer| Mark {
            text: "result".into(),
            ..lowerer.mark_of(LinkKind::Assignment, &returned.tokens, &returned.ty)
        })
    }

    /// Marks registers where they are, as what was declared at `name` and given no value.
    pub fn mark_unset(&mut self, registers: &Value, name: &Tokens, ty: &Type) {
        if self.request.conditions.is_marked && !registers.is_empty() {
            let mark = self.mark_of(LinkKind::Unset, name, ty);
            self.emit_mark(registers.clone(), registers.clone(), &[], mark);
        }
    }

    /// Notes that a variable can be seen from the mark that gave it its first value.
    pub fn begin_lifetime(&mut self, id: VarId, registers: &Value) {
        if !self.request.conditions.is_marked {
            return;
        }
        let is_mark = |instruction: &Instruction| matches!(instruction, Instruction::Mark(_));
        let start = self
            .code
            .instructions
            .iter()
            .rposition(is_mark)
            .unwrap_or(0);
        let is_parameter = self.module.variables[id].storage == Storage::Parameter;
        self.lifetimes.push(Lifetime {
            variable: id,
            registers: registers.clone(),
            positions: start..usize::MAX,
            depth: self
                .call
                .has_begun
                .then_some(self.call.depth + u32::from(is_parameter)),
        });
    }

    /// Ends the lifetimes from the `first` on, at the end of their scope.
    pub fn end_lifetimes(&mut self, first: usize) {
        let here = self.code.instructions.len();
        for lifetime in &mut self.lifetimes[first..] {
            lifetime.positions.end = lifetime.positions.end.min(here);
        }
    }

    /// The value of an `imageStore`, or the operand of an atomic. The text names only the place.
    pub fn mark_stored(
        &mut self,
        call: &Expr,
        naming: usize,
        value: Value,
        address: &[Register],
    ) -> Value {
        self.mark(value, address, |lowerer| {
            let place = call.operands[0].tokens.start..call.operands[naming - 1].tokens.end;
            let (name, place) = (
                call.built_in().unwrap_or_default(),
                lowerer.shader.unit.quote(&place),
            );
            let ty = call
                .operands
                .get(naming)
                .map_or(&call.ty, |value| &value.ty);
            Mark {
                text: format!("{name}({place}, …)"),
                ..lowerer.mark_of(LinkKind::Store, &call.tokens, ty)
            }
        })
    }
}

fn reads_memory(name: &str) -> bool {
    let stems = [
        "imageLoad",
        "imageAtomic",
        "atomic",
        "texelFetch",
        "texture",
        "shadow",
    ];
    stems.iter().any(|stem| name.starts_with(stem))
        && !matches!(name, "textureSize" | "textureQueryLevels")
}
