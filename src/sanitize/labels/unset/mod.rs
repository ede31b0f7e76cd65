//! Proves which reads of private variables are sure to find a value.
//!
//! It runs the shader in the abstract, keeping for each scalar only whether it may be unset. Both
//! sides of a branch are taken, and joined after it. A loop is repeated until that adds nothing,
//! except while its condition is known: such a loop is followed turn by turn, so that one that
//! fills an array is seen to fill all of it.
//!
//! It errs only towards "may be unset", which leaves the read to be checked at run time.

mod expressions;
mod proof;
mod state;
mod statements;

pub use self::proof::{Doubts, is_private};
use self::proof::{MOST_STEPS, Proof};
use self::state::State;
pub use self::statements::declared_in_switch;
use crate::glsl::ast::{Module, StmtKind};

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
