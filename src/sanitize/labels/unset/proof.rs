//! What the proof gathers as it goes.

use std::collections::{HashMap, HashSet};

use super::state::State;
use crate::glsl::ast::{FunctionId, Module, Storage, Tokens, VarId};
use crate::sanitize::labels::scalars::MOST_SCALARS;

/// Steps after which loops are no longer followed turn by turn, and after which it gives up.
pub const STEPS_TO_UNROLL: usize = 200_000;
pub const MOST_STEPS: usize = 4_000_000;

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

/// Whether a variable belongs to one invocation, and holds data.
pub fn is_private(module: &Module, id: VarId) -> bool {
    let variable = &module.variables[id];
    matches!(variable.storage, Storage::Private | Storage::Parameter)
        && !variable.is_constant
        && !variable.ty.holds_opaque()
}

pub struct Proof<'a> {
    pub module: &'a Module,
    pub globals: HashSet<VarId>,
    /// What each function does from each state that it was entered in: the state and the result.
    pub calls: HashMap<(FunctionId, State), (State, Vec<bool>)>,
    pub doubts: Doubts,
    pub may_be_used: bool,
    pub steps: usize,
}

impl<'a> Proof<'a> {
    pub fn new(module: &'a Module) -> Self {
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
    pub fn clear(&mut self, id: VarId, state: &mut State) {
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
}
