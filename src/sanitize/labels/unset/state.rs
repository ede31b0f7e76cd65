//! What the proof knows at one point of the shader, and how two paths are joined.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::glsl::ast::VarId;
use crate::sanitize::labels::scalars::Label;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// Only the variables that may have an unset scalar.
    pub unset: BTreeMap<VarId, Rc<Vec<bool>>>,
    /// Local integers whose value is certain.
    pub known: BTreeMap<VarId, i64>,
}

impl State {
    pub fn set(&mut self, id: VarId, unset: Vec<bool>) {
        match unset.contains(&true) {
            true => self.unset.insert(id, Rc::new(unset)),
            false => self.unset.remove(&id),
        };
    }
}

/// The state at a point, or `None` if nothing gets there.
pub type Reached = Option<State>;

pub fn join(into: &mut Reached, other: Reached) {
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

pub fn join_scalars(into: &mut Vec<bool>, other: &[bool]) {
    into.resize(into.len().max(other.len()), false);
    for (kept, other) in into.iter_mut().zip(other) {
        kept.join(other);
    }
}

#[derive(Clone, Default)]
pub struct Value {
    pub unset: Vec<bool>,
    /// For a scalar integer or boolean whose value is certain.
    pub known: Option<i64>,
}
