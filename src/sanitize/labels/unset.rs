//! Proves which reads of private variables are sure to find a value.
//!
//! It runs the shader in the abstract, keeping for each scalar only whether it may be unset. Both
//! sides of a branch are taken, and joined after it. A loop is repeated until that adds nothing,
//! except while its condition is known: such a loop is followed turn by turn, so that one that
//! fills an array is seen to fill all of it.
//!
//! It errs only towards "may be unset", which leaves the read to be checked at run time.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use super::scalars::{self, Label, MOST_SCALARS, Selected};
use crate::glsl::ast::{
    Expr, ExprKind, FunctionId, Loop, Module, Stmt, StmtKind, Storage, Tokens, VarId,
};
use crate::glsl::types::Type;
use crate::glsl::{builtins, constant};

/// Steps after which loops are no longer followed turn by turn, and after which it gives up.
const STEPS_TO_UNROLL: usize = 200_000;
const MOST_STEPS: usize = 4_000_000;

/// What could not be proved.
#[derive(Default)]
pub struct Doubts {
    /// For each read of a variable and each call that may give an unset scalar: which ones.
    pub values: HashMap<Tokens, Vec<bool>>,
    /// The variables and the results behind those, and `out` parameters that may be left unset.
    pub variables: HashSet<VarId>,
    pub results: HashSet<FunctionId>,
    /// Variables with no initialiser that are too large to follow.
    pub untracked: Vec<VarId>,
    /// Whether the shader was too involved to finish. Nothing else is filled in then.
    pub gave_up: bool,
}

/// Finds nothing to doubt if no unset value can be used, however many are copied about.
pub fn doubts(module: &Module) -> Doubts {
    let mut proof = Proof::new(module);
    let mut state = State::default();
    for declaration in module.globals() {
        if let StmtKind::Declare(variables) = &declaration.kind {
            for (id, value) in variables {
                proof.globals.insert(*id);
                if value.is_none() {
                    proof.clear(*id, &mut state);
                }
            }
        }
    }
    if let Some(main) = module.main() {
        proof.call(main, state);
    }
    let untracked = std::mem::take(&mut proof.doubts.untracked);
    match proof.steps > MOST_STEPS {
        true => Doubts {
            gave_up: true,
            ..Doubts::default()
        },
        false if proof.may_be_used => Doubts {
            untracked,
            ..proof.doubts
        },
        false => Doubts {
            untracked,
            ..Doubts::default()
        },
    }
}

/// Whether a variable belongs to one invocation, and holds data.
pub fn is_private(module: &Module, id: VarId) -> bool {
    let variable = &module.variables[id];
    matches!(variable.storage, Storage::Private | Storage::Parameter)
        && !variable.is_constant
        && !variable.ty.holds_opaque()
}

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

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    /// Only the variables that may have an unset scalar.
    unset: BTreeMap<VarId, Rc<Vec<bool>>>,
    /// Local integers whose value is certain.
    known: BTreeMap<VarId, i64>,
}

impl State {
    fn set(&mut self, id: VarId, unset: Vec<bool>) {
        match unset.contains(&true) {
            true => self.unset.insert(id, Rc::new(unset)),
            false => self.unset.remove(&id),
        };
    }
}

/// The state at a point, or `None` if nothing gets there.
type Reached = Option<State>;

fn join(into: &mut Reached, other: Reached) {
    let (Some(state), Some(other)) = (into.as_mut(), &other) else {
        *into = into.take().or(other);
        return;
    };
    state
        .known
        .retain(|id, value| other.known.get(id) == Some(value));
    for (id, unset) in &other.unset {
        let kept = state.unset.entry(*id).or_insert_with(|| Rc::clone(unset));
        if kept != unset {
            join_scalars(Rc::make_mut(kept), unset);
        }
    }
}

fn join_scalars(into: &mut Vec<bool>, other: &[bool]) {
    into.resize(into.len().max(other.len()), false);
    for (kept, other) in into.iter_mut().zip(other) {
        kept.join(other);
    }
}

#[derive(Clone, Default)]
struct Value {
    unset: Vec<bool>,
    /// For a scalar integer or boolean whose value is certain.
    known: Option<i64>,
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

struct Proof<'a> {
    module: &'a Module,
    globals: HashSet<VarId>,
    /// What each function does from each state that it was entered in: the state and the result.
    calls: HashMap<(FunctionId, State), (State, Vec<bool>)>,
    doubts: Doubts,
    may_be_used: bool,
    steps: usize,
}

impl<'a> Proof<'a> {
    fn new(module: &'a Module) -> Self {
        let (globals, calls, doubts) = Default::default();
        Self {
            module,
            globals,
            calls,
            doubts,
            may_be_used: false,
            steps: 0,
        }
    }

    /// Leaves a variable with no value.
    fn clear(&mut self, id: VarId, state: &mut State) {
        if !is_private(self.module, id) {
            return;
        }
        state.known.remove(&id);
        match self.module.variables[id].ty.scalars() {
            Some(len @ ..=MOST_SCALARS) => state.set(id, vec![true; len]),
            Some(_) if !self.doubts.untracked.contains(&id) => self.doubts.untracked.push(id),
            _ => {}
        }
    }

    fn call(&mut self, id: FunctionId, entry: State) -> (State, Vec<bool>) {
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

    /// Evaluates a value that is used. Gives it, if it is certain.
    fn consume(&mut self, expr: &Expr, state: &mut State) -> Option<i64> {
        let value = self.evaluate(expr, state);
        self.may_be_used |= value.unset.contains(&true);
        value.known
    }

    fn evaluate(&mut self, expr: &Expr, state: &mut State) -> Value {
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
    fn remember(&self, id: VarId, value: Option<i64>, state: &mut State) {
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
