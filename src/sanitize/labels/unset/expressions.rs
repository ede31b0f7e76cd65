//! The proof's way through expressions: reads, writes, and the arithmetic of counters.

use std::collections::HashMap;
use std::rc::Rc;

use super::proof::{Proof, is_private};
use super::state::{State, Value, join, join_scalars};
use crate::glsl::ast::{Expr, ExprKind, FunctionId, VarId};
use crate::glsl::types::Type;
use crate::glsl::{builtins, constant};
use crate::sanitize::labels::scalars::{self, Selected};

impl Proof<'_> {
    /// Evaluates a value that is used. Gives it, if it is certain.
    pub fn consume(&mut self, expr: &Expr, state: &mut State) -> Option<i64> {
        let value = self.evaluate(expr, state);
        self.may_be_used |= value.unset.contains(&true);
        value.known
    }

    pub fn evaluate(&mut self, expr: &Expr, state: &mut State) -> Value {
        self.steps += 1;
        if expr.is_constant {
            let scalars = constant::evaluate(self.module, expr).filter(|all| all.len() == 1);
            let whole = scalars.and_then(|all| all[0].whole()?.try_into().ok());
            return Value {
                known: certain(&expr.ty, whole),
                ..Value::default()
            };
        }
        match &expr.kind {
            ExprKind::Variable(_)
            | ExprKind::Index
            | ExprKind::Member(_)
            | ExprKind::Swizzle(_) => {
                let place = self.place(expr, state);
                self.read(expr, &place, state)
            }
            ExprKind::Length => {
                self.place(&expr.operands[0], state);
                Value::default()
            }
            ExprKind::Assign(_) | ExprKind::Step { .. } => self.assignment(expr, state),
            ExprKind::Ternary => self.choice(expr, state),
            ExprKind::Binary(operator) if matches!(&**operator, "&&" | "||") => {
                let left = self.consume(&expr.operands[0], state);
                let decisive = i64::from(&**operator == "||");
                match left {
                    Some(left) if left == decisive => Value {
                        known: Some(left),
                        unset: Vec::new(),
                    },
                    Some(_) => self.evaluate(&expr.operands[1], state),
                    None => {
                        let mut skipped = Some(state.clone());
                        let right = self.evaluate(&expr.operands[1], state);
                        join(&mut skipped, Some(std::mem::take(state)));
                        *state = skipped.unwrap_or_default();
                        Value {
                            known: None,
                            ..right
                        }
                    }
                }
            }
            ExprKind::Call(id) => self.call_from(expr, *id, state),
            _ => self.operation(expr, state),
        }
    }

    fn choice(&mut self, expr: &Expr, state: &mut State) -> Value {
        if let Some(known) = self.consume(&expr.operands[0], state) {
            return self.evaluate(&expr.operands[if known != 0 { 1 } else { 2 }], state);
        }
        let (mut after, mut unset) = (None, Vec::new());
        for branch in &expr.operands[1..] {
            let mut inside = state.clone();
            join_scalars(&mut unset, &self.evaluate(branch, &mut inside).unset);
            join(&mut after, Some(inside));
        }
        *state = after.unwrap_or_default();
        Value { unset, known: None }
    }

    /// An operator, a constructor or a built-in function.
    fn operation(&mut self, expr: &Expr, state: &mut State) -> Value {
        let (mut unset, mut known, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for (index, operand) in expr.operands.iter().enumerate() {
            let mut value = Value::default();
            if self.module.operand_access(expr, index).changes() {
                results.push((operand, self.place(operand, state)));
            } else {
                value = self.evaluate(operand, state);
            }
            unset.push(value.unset);
            known.push(value.known);
        }
        for (target, place) in results {
            self.write(target, &place, Value::default(), state);
        }
        // This takes in more than the functions that reach memory, which costs only the proof.
        if expr.built_in().is_some_and(|name| !builtins::is_pure(name)) {
            self.may_be_used |= unset.iter().flatten().any(|unset| *unset);
        }
        let known = known.into_iter().collect::<Option<Vec<i64>>>();
        Value {
            unset: scalars::of_result(self.module, expr, &unset),
            known: known.and_then(|operands| compute(expr, &operands)),
        }
    }

    fn assignment(&mut self, expr: &Expr, state: &mut State) -> Value {
        let target = &expr.operands[0];
        let place = self.place(target, state);
        let given = match expr.operands.get(1) {
            Some(given) => self.evaluate(given, state),
            None => Value {
                unset: Vec::new(),
                known: Some(1),
            },
        };
        let (mut old, mut new) = (Value::default(), given.clone());
        if expr.kind != ExprKind::Assign(None) {
            old = self.read(target, &place, state);
            let operands = [old.unset.clone(), given.unset];
            new.unset = scalars::of_result(self.module, expr, &operands[..expr.operands.len()]);
            new.known = old
                .known
                .zip(given.known)
                .and_then(|(a, b)| compute(expr, &[a, b]));
        }
        self.write(target, &place, new.clone(), state);
        if matches!(expr.kind, ExprKind::Step { prefix: false, .. }) {
            old
        } else {
            new
        }
    }

    fn call_from(&mut self, call: &Expr, id: FunctionId, state: &mut State) -> Value {
        let module = self.module;
        let (mut entry, mut results) = (State::default(), Vec::new());
        for (argument, &parameter) in call.operands.iter().zip(&module.functions[id].parameters) {
            let passing = module.variables[parameter].qualifiers.passing();
            if !passing.changes() {
                let value = self.evaluate(argument, state);
                entry.set(parameter, value.unset);
                continue;
            }
            let place = self.place(argument, state);
            match passing.observes() {
                true => entry.set(parameter, self.read(argument, &place, state).unset),
                false => self.clear(parameter, &mut entry),
            }
            results.push((argument, place, parameter));
        }
        let globals = state
            .unset
            .extract_if(.., |id, _| self.globals.contains(id));
        entry.unset.extend(globals);

        let (exit, result) = self.call(id, entry);
        let globals = exit
            .unset
            .iter()
            .filter(|(id, _)| self.globals.contains(id));
        state
            .unset
            .extend(globals.map(|(id, unset)| (*id, Rc::clone(unset))));
        for (argument, place, parameter) in results {
            let unset = exit
                .unset
                .get(&parameter)
                .map_or(Vec::new(), |unset| unset.to_vec());
            if !unset.is_empty() {
                self.doubts.variables.insert(parameter);
            }
            self.write(argument, &place, Value { unset, known: None }, state);
        }
        if self.doubt(call, &result) {
            self.doubts.results.insert(id);
        }
        Value {
            unset: result,
            known: None,
        }
    }

    /// Evaluates what a chain of selections starts from, and its indices.
    fn place<'e>(&mut self, chain: &'e Expr, state: &mut State) -> Place<'e> {
        let (root, selections) = chain.chain();
        let base = match root.kind {
            ExprKind::Variable(id) if is_private(self.module, id) => Base::Private(id),
            ExprKind::Variable(_) => Base::Memory,
            _ => Base::Value(self.evaluate(root, state).unset),
        };
        let mut indices = HashMap::new();
        for index in selections
            .iter()
            .filter_map(|selection| selection.operands.get(1))
        {
            indices.insert(&index.tokens, self.consume(index, state));
        }
        let selected = match base {
            Base::Memory => None,
            _ => Selected::of(chain, |index| indices[&index.tokens]),
        };
        Place { base, selected }
    }

    fn read(&mut self, chain: &Expr, place: &Place, state: &State) -> Value {
        let (all, variable) = match &place.base {
            Base::Private(id) => (state.unset.get(id).map_or(&[][..], |all| all), Some(*id)),
            Base::Value(all) => (&all[..], None),
            Base::Memory => return Value::default(),
        };
        let mut unset = Vec::new();
        if let Some(selected) = place.selected.as_ref().filter(|selected| selected.is_exact)
            && !all.is_empty()
        {
            let shifts = selected.shifts();
            self.steps += shifts.len() * selected.offsets.len() / 16;
            let may_be_unset = |offset| shifts.iter().any(|shift| scalars::at(all, offset + shift));
            unset = selected.offsets.iter().copied().map(may_be_unset).collect();
        }
        if let Some(id) = variable
            && self.doubt(chain, &unset)
        {
            self.doubts.variables.insert(id);
        }
        Value {
            unset,
            known: variable.and_then(|id| state.known.get(&id).copied()),
        }
    }

    fn write(&mut self, target: &Expr, place: &Place, value: Value, state: &mut State) {
        let Base::Private(id) = place.base else {
            self.may_be_used |= value.unset.contains(&true);
            return;
        };
        let ty = &self.module.variables[id].ty;
        self.remember(id, value.known.filter(|_| target.ty == *ty), state);
        let (Some(selected), Some(len)) = (&place.selected, ty.scalars()) else {
            return;
        };
        if !state.unset.contains_key(&id) && !value.unset.contains(&true) {
            return;
        }
        let mut all = state.unset.get(&id).map_or(Vec::new(), |all| all.to_vec());
        all.resize(len, false);
        self.steps += len / 16;
        // With a varying index, any of the elements may get the value, and none is sure to.
        let is_certain = selected.indices.is_empty() && selected.is_exact;
        for shift in selected.shifts() {
            for (index, offset) in selected.offsets.iter().enumerate() {
                let kept = all[offset + shift] && !is_certain;
                all[offset + shift] = kept || scalars::at(&value.unset, index);
            }
        }
        state.set(id, all);
    }

    /// A call may change a global, so only locals are ever known.
    pub fn remember(&self, id: VarId, value: Option<i64>, state: &mut State) {
        match value.filter(|_| !self.globals.contains(&id)) {
            Some(value) => state.known.insert(id, value),
            None => state.known.remove(&id),
        };
    }

    /// Notes the scalars of a value that may be unset, and tells whether there are any.
    fn doubt(&mut self, expr: &Expr, unset: &[bool]) -> bool {
        let any = unset.contains(&true);
        if any {
            join_scalars(
                self.doubts.values.entry(expr.tokens.clone()).or_default(),
                unset,
            );
        }
        any
    }
}

/// A chain of selections, once its indices are evaluated.
struct Place<'a> {
    base: Base,
    selected: Option<Selected<'a>>,
}

enum Base {
    Private(VarId),
    /// The result of an expression, with the scalars of it that may be unset.
    Value(Vec<bool>),
    /// Anything else. What is read from there is set, and what is written there is used.
    Memory,
}

/// Keeps a value only if it is of a scalar integer or boolean, and far from wrapping.
fn certain(ty: &Type, value: Option<i64>) -> Option<i64> {
    let scalar = ty.numeric().filter(|ty| ty.components() == 1)?.scalar;
    let least = if scalar.is_unsigned() { 0 } else { -(1 << 30) };
    value.filter(|value| !scalar.is_float() && (least..1 << 30).contains(value))
}

/// The arithmetic that counters and indices are made of.
fn compute(expr: &Expr, operands: &[i64]) -> Option<i64> {
    let operator = match &expr.kind {
        ExprKind::Binary(operator) | ExprKind::Assign(Some(operator)) => &**operator,
        ExprKind::Step { operator, .. } => operator,
        ExprKind::Parentheses | ExprKind::Convert => "",
        ExprKind::Construct if expr.ty.scalar().is_some_and(|scalar| scalar.is_integer()) => "",
        _ => return None,
    };
    let value = match (operator, operands) {
        ("", &[a]) => a,
        ("+", &[a, b]) => a + b,
        ("-", &[a, b]) => a - b,
        ("*", &[a, b]) => a * b,
        ("/", &[a, b]) if a >= 0 && b > 0 => a / b,
        ("%", &[a, b]) if a >= 0 && b > 0 => a % b,
        ("<<", &[a, b @ 0..30]) => a << b,
        (">>", &[a, b @ 0..30]) => a >> b,
        ("&", &[a, b]) => a & b,
        ("<", &[a, b]) => (a < b).into(),
        ("<=", &[a, b]) => (a <= b).into(),
        (">", &[a, b]) => (a > b).into(),
        (">=", &[a, b]) => (a >= b).into(),
        ("==", &[a, b]) => (a == b).into(),
        ("!=", &[a, b]) => (a != b).into(),
        _ => return None,
    };
    certain(&expr.ty, Some(value))
}
