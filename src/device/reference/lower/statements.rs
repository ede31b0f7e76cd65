//! Statements, in the order of the source, with jumps between them.

use super::lowerer::{Breakable, Lowerer, Purpose, Value, scalars_of};
use crate::device::reference::machine::code::{CountedLoop, Instruction};
use crate::glsl::ast::{Expr, Loop, Stmt, StmtKind, Storage, Tokens, VarId};
use crate::glsl::stores::{coverage_key, coverage_place};
use crate::glsl::types::Type;
use crate::model::{Code, Scalar};
use crate::sanitize::labels::origins::{Holder, Unset};
use crate::sanitize::labels::unset::declared_in_switch;
use crate::sanitize::loops::runaway_wording;

/// The most scalars that one private variable may have.
const MOST_SCALARS: usize = 1 << 20;

impl Lowerer<'_> {
    pub fn whole_shader(&mut self) {
        for global in self.module.globals() {
            self.statement(global);
        }
        let main = self
            .module
            .main()
            .and_then(|main| self.module.functions[main].body.as_ref());
        if let Some(body) = main {
            self.call.has_begun = true;
            self.statement(body);
            let returns = std::mem::take(&mut self.call.returns);
            self.land(returns);
        }
    }

    pub fn statement(&mut self, statement: &Stmt) {
        if self.has_failed() {
            return;
        }
        self.note_line(statement);
        self.at(&statement.tokens, |lowerer| match &statement.kind {
            // Its registers last as long as the scope around it.
            StmtKind::Declare(variables) => {
                variables
                    .iter()
                    .for_each(|(id, value)| lowerer.declare(*id, value.as_ref()));
            }
            _ => lowerer.scoped(|lowerer| lowerer.run(statement)),
        });
    }

    fn run(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Block(body) => body.iter().for_each(|inner| self.statement(inner)),
            StmtKind::Expr(expr) => _ = self.expression(expr, Purpose::Discard),
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.condition(condition);
                let mut skip = self.branch(condition, false);
                self.statement(then);
                if let Some(otherwise) = otherwise {
                    let to_end = self.jump();
                    self.land([std::mem::replace(&mut skip, to_end)]);
                    self.statement(otherwise);
                }
                self.land([skip]);
            }
            StmtKind::Loop(repeat) => self.repetition(repeat),
            StmtKind::Switch { value, body } => self.switch(value, body),
            StmtKind::Return(value) => {
                if let Some(returned) = value {
                    let value = self.expression(returned, Purpose::Copy);
                    let value = self.mark_returned(returned, value);
                    self.copy(&self.call.result.clone(), &value);
                }
                let jump = self.jump();
                self.call.returns.push(jump);
            }
            StmtKind::Break => {
                let jump = self.jump();
                self.breakables
                    .last_mut()
                    .into_iter()
                    .for_each(|inner| inner.breaks.push(jump));
            }
            StmtKind::Continue => {
                let jump = self.jump();
                let repeat = self.breakables.iter_mut().rfind(|around| around.is_loop);
                repeat
                    .into_iter()
                    .for_each(|inner| inner.continues.push(jump));
            }
            StmtKind::Declare(_) | StmtKind::Label(_) => {}
        }
    }

    fn note_line(&mut self, statement: &Stmt) {
        let is_computed = |(id, value): &(VarId, Option<Expr>)| {
            let variable = &self.module.variables[*id];
            value.is_some() && !variable.is_constant && variable.storage != Storage::Uniform
        };
        let runs = match &statement.kind {
            StmtKind::Block(_) | StmtKind::Label(_) => false,
            StmtKind::Declare(variables) => variables.iter().any(is_computed),
            _ => true,
        };
        if runs && self.request.conditions.setup.coverage {
            let (unit, lines) = (self.shader.unit, &mut self.watches.tables.lines);
            let key = coverage_key(unit, self.module, statement);
            let bit = *self.known.lines.entry(key).or_insert_with(|| {
                lines.push(coverage_place(unit, self.module, statement));
                lines.len() - 1
            });
            self.watches.add(move |_, seen| seen.mark_line(bit));
            self.emit_watches();
        }
    }

    /// Anything but a private variable gets its place when it is first used.
    fn declare(&mut self, id: VarId, value: Option<&Expr>) {
        let variable = &self.module.variables[id];
        if variable.storage != Storage::Private || variable.value.is_some() {
            return;
        }
        let mut registers = match self.declared_ahead.contains(&id) {
            true => {
                let place = self.variable(id);
                self.read(&place, &(0..0), Purpose::Copy)
            }
            false => self.registers_for(&variable.ty),
        };
        let name = variable.token..variable.token + 1;
        match value {
            None => self.leave_unset(&registers, Holder::Variable, &name, &variable.ty),
            Some(value) => self.scoped(|lowerer| {
                lowerer.context.is_precise |= lowerer.is_precise(id);
                let initialiser = value.tokens.clone();
                let value = lowerer.expression(value, Purpose::Copy);
                let value = lowerer.mark_initial(id, &(name.start..initialiser.end), value);
                // A variable that only ever holds a constant is one, as it is to any compiler.
                match lowerer.keeps_constant(id, &value) {
                    true => registers = value,
                    false => lowerer.initialise(id, &registers, value),
                }
            }),
        }
        self.bind(id, &registers);
    }

    fn keeps_constant(&self, variable: VarId, value: &Value) -> bool {
        let is_kept = self
            .precisions
            .as_ref()
            .is_some_and(|all| !all.is_reassigned(variable));
        is_kept
            && self.code.follows_origins
            && !self.declared_ahead.contains(&variable)
            && value
                .iter()
                .all(|scalar| self.allocator.bits_of(*scalar).is_some())
    }

    pub fn registers_for(&mut self, ty: &Type) -> Value {
        if ty.scalars().is_some_and(|scalars| scalars > MOST_SCALARS) {
            self.refuse("a private variable of more than 1,048,576 scalars");
            return Vec::new();
        }
        self.fresh(&scalars_of(ty))
    }

    pub fn bind(&mut self, id: VarId, registers: &Value) {
        let place = self.place_of_value(registers, &self.module.variables[id].ty);
        self.variables.insert(id, place);
        self.begin_lifetime(id, registers);
    }

    /// `name` is the token that declares what has no value.
    pub fn leave_unset(&mut self, registers: &Value, holder: Holder, name: &Tokens, ty: &Type) {
        let (origins, unit) = (&mut self.watches.tables.origins, self.shader.unit);
        let first = *self
            .known
            .unset_labels
            .entry(name.clone())
            .or_insert_with(|| {
                let (tokens, ty) = (name.clone(), ty.clone());
                origins.add_unset(Unset {
                    holder,
                    name: unit.quote(name),
                    tokens,
                    ty,
                })
            });
        for (label, &register) in (first..).zip(registers) {
            let label = if self.request.conditions.is_checked {
                label
            } else {
                0
            };
            self.emit(Instruction::Declare { register, label });
        }
        self.mark_unset(registers, name, ty);
    }

    fn repetition(&mut self, repeat: &Loop) {
        if let Some(start) = &repeat.start {
            self.statement(start);
        }
        let counted = self.count_loop(repeat);
        self.breakables.push(Breakable {
            is_loop: true,
            counted,
            ..Breakable::default()
        });
        let tests_first = repeat.header.start < repeat.body.tokens.start;
        let top = self.code.instructions.len();
        let mut exits = Vec::from_iter(tests_first.then(|| self.loop_test(repeat, counted)));
        self.statement(&repeat.body);
        let continues = self
            .breakables
            .last_mut()
            .map(|own| std::mem::take(&mut own.continues));
        self.land(continues.unwrap_or_default());
        if let Some(step) = &repeat.step {
            self.scoped(|lowerer| _ = lowerer.expression(step, Purpose::Discard));
        }
        exits.extend((!tests_first).then(|| self.loop_test(repeat, counted)));
        let own = self.breakables.pop().unwrap_or_default();
        self.emit(Instruction::Repeat {
            to: top,
            waits: own.waits,
        });
        self.land(exits.into_iter().chain(own.breaks));
    }

    /// Gives the jump out of the loop.
    fn loop_test(&mut self, repeat: &Loop, counted: Option<usize>) -> usize {
        let condition = self.condition(&repeat.condition);
        if let Some(id) = repeat.condition_variable {
            let registers = self.fresh(&[Scalar::Bool]);
            self.copy(&registers, &[condition]);
            self.bind(id, &registers);
        }
        let exit = self.at(&repeat.condition.tokens, |lowerer| {
            lowerer.branch(condition, false)
        });
        if let Some(counted) = counted {
            self.emit(Instruction::Iterate(counted));
        }
        exit
    }

    fn count_loop(&mut self, repeat: &Loop) -> Option<usize> {
        if !self.request.conditions.guards_loops {
            return None;
        }
        let wording = runaway_wording(self.shader, repeat);
        let site = self
            .watches
            .site(Code::RunawayLoop, &repeat.header, 0, wording)?;
        let (iterations, zero) = (self.allocator.fresh(Scalar::Uint), self.uint(0));
        self.copy(&[iterations], &[zero]);
        self.code.loops.push(CountedLoop {
            iterations,
            outer: self.counted_loop(),
            site,
        });
        Some(self.code.loops.len() - 1)
    }

    /// The innermost loop around the current code, through all its callers.
    pub fn counted_loop(&self) -> Option<usize> {
        self.breakables
            .iter()
            .rev()
            .find_map(|around| around.counted)
    }

    fn switch(&mut self, value: &Expr, body: &Stmt) {
        let StmtKind::Block(statements) = &body.kind else {
            return;
        };
        let (value, outer) = (self.condition(value), self.declared_ahead.len());
        for id in declared_in_switch(body) {
            self.declare(id, None);
            self.declared_ahead.push(id);
        }
        let mut to_cases = Vec::new();
        for statement in statements {
            if let StmtKind::Label(Some(label)) = &statement.kind {
                let label = self.expression(label, Purpose::Compute)[0].read_as(value.scalar);
                let is_chosen = self.compute("==", &[value, label], Scalar::Bool);
                to_cases.push(self.branch(is_chosen, true));
            }
        }
        let (mut to_cases, mut to_default) = (to_cases.into_iter(), Some(self.jump()));
        self.breakables.push(Breakable::default());
        for statement in statements {
            match statement.kind {
                StmtKind::Label(Some(_)) => self.land(to_cases.next()),
                StmtKind::Label(None) => self.land(to_default.take()),
                _ => self.statement(statement),
            }
        }
        let own = self.breakables.pop().unwrap_or_default();
        self.land(own.breaks.into_iter().chain(to_default));
        self.declared_ahead.truncate(outer);
    }
}
