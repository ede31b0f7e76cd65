//! Which code each branch decides over.
//!
//! A branch decides over all that lies between it and its *join*: the first instruction that is
//! reached whichever way it goes. For `if (x) return;` that is the rest of the function.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::device::reference::machine::code::{Code, Instruction};
use crate::device::reference::machine::registers::Register;

/// Of a larger array, a write that was passed over is not held against every element.
const MOST_ELEMENTS: usize = 64;

pub struct Control {
    /// By position. The end of the code is a position too.
    joins: Vec<usize>,
    /// By a branch's position and the instruction that it did not go to.
    skipped: HashMap<(usize, usize), Rc<Skipped>>,
}

/// What the code on one side of a branch could have changed.
#[derive(Default)]
pub struct Skipped {
    /// Each with the position of a write to it.
    pub registers: Vec<(Register, usize)>,
    /// The positions of its stores and atomics.
    pub stores: Vec<usize>,
}

fn successors(code: &Code, position: usize) -> Vec<usize> {
    match code.instructions.get(position) {
        None => Vec::new(),
        Some(&(Instruction::Jump(to) | Instruction::Repeat { to, .. })) => vec![to],
        Some(&Instruction::Branch { to, .. }) => vec![position + 1, to],
        Some(_) => vec![position + 1],
    }
}

impl Control {
    /// The joins are the immediate post-dominators, by the iteration of Cooper, Harvey and Kennedy.
    pub fn of(code: &Code) -> Self {
        let end = code.instructions.len();
        let order = towards_start(code);
        let mut ranks = vec![usize::MAX; end + 1];
        order
            .iter()
            .enumerate()
            .for_each(|(rank, &position)| ranks[position] = rank);
        let mut joins = vec![usize::MAX; end + 1];
        joins[end] = end;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &position in &order[1..] {
                let meet = |mut a: usize, mut b: usize| {
                    while a != b {
                        if ranks[a] > ranks[b] {
                            a = joins[a]
                        } else {
                            b = joins[b]
                        }
                    }
                    a
                };
                let known = successors(code, position)
                    .into_iter()
                    .filter(|next| joins[*next] != usize::MAX);
                let join = known.reduce(meet).unwrap_or(usize::MAX);
                has_changed |= std::mem::replace(&mut joins[position], join) != join;
            }
        }
        Self {
            joins,
            skipped: HashMap::new(),
        }
    }

    pub fn join(&self, branch: usize) -> usize {
        self.joins[branch]
    }

    /// What a branch passed over by not going to `other`.
    pub fn skipped(&mut self, code: &Code, branch: usize, other: usize) -> Rc<Skipped> {
        let join = self.joins[branch];
        let find = || {
            let (mut skipped, mut written) = (Skipped::default(), HashSet::new());
            let (mut pending, mut visited) = (vec![other], HashSet::from([join, branch]));
            while let Some(position) = pending.pop() {
                if !visited.insert(position) {
                    continue;
                }
                pending.extend(successors(code, position));
                let targets = match code.instructions.get(position) {
                    Some(Instruction::Copy { to, .. }) => std::slice::from_ref(to),
                    Some(Instruction::Scatter { to, .. }) if to.among.len() <= MOST_ELEMENTS => {
                        &to.among
                    }
                    Some(Instruction::Store(_) | Instruction::Atomic(_)) => {
                        skipped.stores.push(position);
                        &[]
                    }
                    _ => &[],
                };
                let new = targets.iter().filter(|target| written.insert(target.index));
                skipped
                    .registers
                    .extend(new.map(|&target| (target, position)));
            }
            Rc::new(skipped)
        };
        Rc::clone(self.skipped.entry((branch, other)).or_insert_with(find))
    }
}

/// The positions from which the end can be reached, each after one that it leads to.
fn towards_start(code: &Code) -> Vec<usize> {
    let end = code.instructions.len();
    let mut predecessors = vec![Vec::new(); end + 1];
    for position in 0..end {
        successors(code, position)
            .into_iter()
            .for_each(|next| predecessors[next].push(position));
    }
    // The reverse of the order in which a depth-first search leaves them.
    let (mut left, mut path, mut is_visited) = (Vec::new(), vec![end], vec![false; end + 1]);
    while let Some(&position) = path.last() {
        is_visited[position] = true;
        match predecessors[position].pop() {
            Some(earlier) if is_visited[earlier] => {}
            Some(earlier) => path.push(earlier),
            None => left.extend(path.pop()),
        }
    }
    left.reverse();
    left
}
