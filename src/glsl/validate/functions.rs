//! The rules for functions as wholes: each returns its value, and none calls itself.

use crate::glsl::ast::{FunctionId, Module, StmtKind};
use crate::glsl::types::Type;
use crate::glsl::usage::callees;

/// Gives each fault with the token that it is at.
pub fn check(module: &Module, complain: &mut dyn FnMut(usize, String)) {
    for function in module
        .functions
        .iter()
        .filter(|function| function.result != Type::Void)
    {
        let Some(body) = &function.body else { continue };
        let mut returns = false;
        body.walk(&mut |statement| returns |= matches!(statement.kind, StmtKind::Return(_)));
        if !returns {
            let message = format!("`{}` has a result, but no `return`", function.name);
            complain(function.token, message);
        }
    }
    if let Some(id) = recursive_function(module) {
        let function = &module.functions[id];
        let message = format!(
            "`{}` leads to a call of itself; GLSL has no recursion",
            function.name
        );
        complain(function.token, message);
    }
}

/// A function that a depth-first search meets again while it is still inside it.
fn recursive_function(module: &Module) -> Option<FunctionId> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Unseen,
        Open,
        Done,
    }
    let mut states = vec![State::Unseen; module.functions.len()];
    // Each entry is a function, and the state that it moves to.
    let mut pending: Vec<_> = (0..states.len()).map(|id| (id, State::Open)).collect();
    while let Some((id, next)) = pending.pop() {
        match (states[id], next) {
            (State::Open, State::Open) => return Some(id),
            (State::Done, _) => continue,
            _ => states[id] = next,
        }
        if next == State::Open {
            pending.push((id, State::Done));
            let called = module.functions[id].body.iter().flat_map(callees);
            pending.extend(called.map(|callee| (callee, State::Open)));
        }
    }
    None
}
