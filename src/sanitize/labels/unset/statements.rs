//! The proof's way through calls, branches and loops.

use super::proof::{MOST_STEPS, Proof, STEPS_TO_UNROLL};
use super::state::{Reached, State, join, join_scalars};
use crate::glsl::ast::{Expr, FunctionId, Loop, Stmt, StmtKind, VarId};
use crate::sanitize::labels::scalars::MOST_SCALARS;

/// The variables that are declared directly in a switch. A jump can pass their initialisers by.
pub fn declared_in_switch(body: &Stmt) -> Vec<VarId> {
    let StmtKind::Block(statements) = &body.kind else {
        return Vec::new();
    };
    let declared = statements
        .iter()
        .flat_map(|statement| match &statement.kind {
            StmtKind::Declare(variables) => &variables[..],
            _ => &[],
        });
    declared.map(|(id, _)| *id).collect()
}

/// The ways out of a statement.
#[derive(Default)]
struct Exits {
    next: Reached,
    breaks: Reached,
    continues: Reached,
    returns: Reached,
    /// Of the values that are returned.
    result: Vec<bool>,
}

impl Exits {
    fn to_next(state: State) -> Self {
        Self {
            next: Some(state),
            ..Self::default()
        }
    }

    /// Takes over the jumps out of an inner statement, and gives where that goes on.
    fn take_jumps(&mut self, inner: Self) -> Reached {
        join(&mut self.breaks, inner.breaks);
        join(&mut self.continues, inner.continues);
        join(&mut self.returns, inner.returns);
        join_scalars(&mut self.result, &inner.result);
        inner.next
    }
}

impl Proof<'_> {
    pub fn call(&mut self, id: FunctionId, entry: State) -> (State, Vec<bool>) {
        let key = (id, entry);
        if let Some(known) = self.calls.get(&key) {
            return known.clone();
        }
        // GLSL has no recursion, but a driver may not have said so yet.
        self.calls.insert(key.clone(), Default::default());
        let function = &self.module.functions[id];
        let Some(body) = &function.body else {
            return Default::default();
        };
        let run = || self.statement(body, key.1.clone());
        let Exits {
            next,
            mut returns,
            mut result,
            ..
        } = stacker::maybe_grow(4 << 20, 16 << 20, run);
        if next.is_some() {
            result = vec![true; function.result.scalars().unwrap_or(0).min(MOST_SCALARS)];
        }
        join(&mut returns, next);
        let outcome = (returns.unwrap_or_default(), result);
        self.calls.insert(key, outcome.clone());
        outcome
    }

    fn statement(&mut self, statement: &Stmt, mut state: State) -> Exits {
        self.steps += 1 + state.unset.len();
        if self.steps > MOST_STEPS {
            return Exits::default();
        }
        match &statement.kind {
            StmtKind::Block(body) => self.block(body, Some(state), None),
            StmtKind::Declare(variables) => {
                for (id, value) in variables {
                    let Some(value) = value else {
                        self.clear(*id, &mut state);
                        continue;
                    };
                    let value = self.evaluate(value, &mut state);
                    self.remember(*id, value.known, &mut state);
                    state.set(*id, value.unset);
                }
                Exits::to_next(state)
            }
            StmtKind::Expr(value) => {
                self.evaluate(value, &mut state);
                Exits::to_next(state)
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                let known = self.consume(condition, &mut state);
                let mut exits = Exits::default();
                for (branch, skipped_if) in [(Some(then), 0), (otherwise.as_ref(), 1)] {
                    let inner = match branch {
                        _ if known == Some(skipped_if) => continue,
                        Some(branch) => self.statement(branch, state.clone()),
                        None => Exits::to_next(state.clone()),
                    };
                    let next = exits.take_jumps(inner);
                    join(&mut exits.next, next);
                }
                exits
            }
            StmtKind::Switch { value, body } => self.switch(value, body, state),
            StmtKind::Loop(repeat) => self.repetition(statement, repeat, state),
            StmtKind::Return(value) => {
                let value = value.as_ref().map(|value| self.evaluate(value, &mut state));
                let result = value.unwrap_or_default().unset;
                Exits {
                    returns: Some(state),
                    result,
                    ..Exits::default()
                }
            }
            StmtKind::Break => Exits {
                breaks: Some(state),
                ..Exits::default()
            },
            StmtKind::Continue => Exits {
                continues: Some(state),
                ..Exits::default()
            },
            StmtKind::Label(_) => Exits::to_next(state),
        }
    }

    /// `at_labels` is the state in which a switch jumps into the block.
    fn block(&mut self, body: &[Stmt], mut reached: Reached, at_labels: Option<&State>) -> Exits {
        let mut exits = Exits::default();
        for inner in body {
            if let StmtKind::Label(_) = inner.kind {
                join(&mut reached, at_labels.cloned());
            }
            if let Some(state) = reached {
                reached = exits.take_jumps(self.statement(inner, state));
            }
        }
        Exits {
            next: reached,
            ..exits
        }
    }

    fn switch(&mut self, value: &Expr, body: &Stmt, mut state: State) -> Exits {
        self.consume(value, &mut state);
        let StmtKind::Block(statements) = &body.kind else {
            return Exits::to_next(state);
        };
        for id in declared_in_switch(body) {
            self.clear(id, &mut state);
        }
        let mut exits = self.block(statements, None, Some(&state));
        join(&mut exits.next, exits.breaks.take());
        if !statements
            .iter()
            .any(|inner| matches!(inner.kind, StmtKind::Label(None)))
        {
            join(&mut exits.next, Some(state));
        }
        exits
    }

    fn repetition(&mut self, statement: &Stmt, repeat: &Loop, state: State) -> Exits {
        let mut exits = Exits::default();
        let mut reached = match &repeat.start {
            Some(start) => self.statement(start, state).next,
            None => Some(state),
        };
        let is_do_while = repeat.body.tokens.start < repeat.header.start;
        if is_do_while && let Some(state) = reached {
            reached = self.turn(repeat, state, &mut exits);
        }

        // Turn by turn, while there is something to gain and each turn is sure to be taken.
        while let Some(state) = reached.as_mut() {
            let is_worth_it = !state.unset.is_empty() && self.steps < STEPS_TO_UNROLL;
            let mut tested = state.clone();
            if !is_worth_it || self.test(repeat, &mut tested) != Some(1) {
                break;
            }
            let after = self.turn(repeat, tested, &mut exits);
            if after
                .as_ref()
                .is_some_and(|after| after.known == state.known)
            {
                reached = after;
                break;
            }
            reached = after;
        }

        // Then all the remaining turns at once.
        let mut is_first = true;
        while let Some(mut state) = reached.clone() {
            let known = self.test(repeat, &mut state);
            if known != Some(1) {
                join(&mut exits.next, Some(state.clone()));
            }
            if known == Some(0) {
                break;
            }
            if std::mem::take(&mut is_first) {
                self.forget_changed(statement, reached.as_mut());
                continue;
            }
            let before = reached.clone();
            join(&mut reached, self.turn(repeat, state, &mut exits));
            if reached == before {
                break;
            }
        }
        exits
    }

    /// A loop's counters will not stay known, and finding that out by turns would take one each.
    fn forget_changed(&mut self, repetition: &Stmt, state: Option<&mut State>) {
        let Some(state) = state else { return };
        repetition.walk_exprs(&mut |expr| {
            self.steps += 1;
            for (index, operand) in expr.operands.iter().enumerate() {
                if let Some(id) = operand.root_variable()
                    && self.module.operand_access(expr, index).changes()
                {
                    state.known.remove(&id);
                }
            }
        });
    }

    fn test(&mut self, repeat: &Loop, state: &mut State) -> Option<i64> {
        match repeat.condition.tokens.is_empty() {
            true => Some(1),
            false => self.consume(&repeat.condition, state),
        }
    }

    /// Runs the body and the step once, and gives the state before the next test.
    fn turn(&mut self, repeat: &Loop, state: State, exits: &mut Exits) -> Reached {
        let mut inner = self.statement(&repeat.body, state);
        join(&mut exits.next, inner.breaks.take());
        join(&mut inner.next, inner.continues.take());
        let mut state = exits.take_jumps(inner)?;
        if let Some(step) = &repeat.step {
            self.evaluate(step, &mut state);
        }
        Some(state)
    }
}
