//! Proves that a read of a shared variable gives every invocation of the group the same value.
//!
//! In `if (l == 0u) is_last = …; barrier(); if (is_last) …`, nothing writes `is_last` in the epoch
//! in which it is read, so the value is *settled*. Trials cannot verify the barriers that such a
//! value controls, since another group may be the last on each run.
//!
//! While barriers are uniform, all the invocations of an epoch came through the same one. So each
//! access is given the barriers that can be the last before it, and a read is settled if it shares
//! none with a change of its variable. The first barrier to diverge would have only uniform ones
//! before it, so the two proofs may rest on each other.

use std::collections::{BTreeSet, HashMap};

use foldhash::HashSet;

use super::shader::Shader;
use crate::glsl::ast::{Expr, ExprKind, Loop, Module, Stmt, StmtKind, Storage, Tokens, VarId};
use crate::glsl::usage::each_access;
use crate::model::Access;

/// Statements and calls after which it gives up, and proves nothing.
const MOST_STEPS: usize = 200_000;

/// The tokens of each mention of a shared variable whose value is settled.
pub fn settled_reads(shader: Shader) -> HashSet<Tokens> {
    let module = shader.module;
    let mut walk = Walk {
        module,
        calls: Vec::new(),
        barriers: HashMap::new(),
        reads: HashMap::new(),
        changes: HashMap::new(),
        steps: 0,
    };
    // A global's initialiser may call a function too.
    let mut last = Last::from([START]);
    let main = module
        .main()
        .and_then(|id| module.functions[id].body.as_ref());
    for code in module.globals().chain(main) {
        last = walk.statement(code, last, &mut Jumps::default());
    }
    if walk.steps > MOST_STEPS {
        return HashSet::default();
    }
    let is_settled = |(variable, last): &(VarId, Last)| {
        walk.changes
            .get(variable)
            .is_none_or(|changes| changes.is_disjoint(last))
    };
    let settled = walk.reads.iter().filter(|(_, read)| is_settled(read));
    settled.map(|(tokens, _)| tokens.clone()).collect()
}

/// The barriers that can be the last before some point, by their numbers.
type Last = BTreeSet<usize>;

/// Stands for the start of the shader.
const START: usize = 0;

/// What can be the last barrier at the jumps out of a statement.
#[derive(Default)]
struct Jumps {
    breaks: Last,
    continues: Last,
    returns: Last,
}

struct Walk<'a> {
    module: &'a Module,
    /// The first token of each call that led here. A barrier is another one for each such chain.
    calls: Vec<usize>,
    barriers: HashMap<Vec<usize>, usize>,
    reads: HashMap<Tokens, (VarId, Last)>,
    changes: HashMap<VarId, Last>,
    steps: usize,
}

impl Walk<'_> {
    /// Gives what can be the last barrier after it.
    fn statement(&mut self, statement: &Stmt, mut last: Last, jumps: &mut Jumps) -> Last {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Last::new();
        }
        match &statement.kind {
            StmtKind::Block(body) => {
                for inner in body {
                    last = self.statement(inner, last, jumps);
                }
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                last = self.whole_expression(condition, last);
                let mut after = self.statement(then, last.clone(), jumps);
                if let Some(otherwise) = otherwise {
                    last = self.statement(otherwise, last, jumps);
                }
                last.append(&mut after);
            }
            StmtKind::Switch { value, body } => last = self.switch(value, body, last, jumps),
            StmtKind::Loop(repeat) => last = self.repetition(repeat, last, jumps),
            StmtKind::Break => jumps.breaks.append(&mut last),
            StmtKind::Continue => jumps.continues.append(&mut last),
            StmtKind::Declare(_) | StmtKind::Expr(_) | StmtKind::Label(_) | StmtKind::Return(_) => {
                statement.walk_roots(&mut |root| {
                    last = self.whole_expression(root, std::mem::take(&mut last));
                });
                if let StmtKind::Return(_) = statement.kind {
                    jumps.returns.append(&mut last);
                }
            }
        }
        last
    }

    fn switch(&mut self, value: &Expr, body: &Stmt, last: Last, jumps: &mut Jumps) -> Last {
        let entry = self.whole_expression(value, last);
        let outer_breaks = std::mem::take(&mut jumps.breaks);
        let mut last = Last::new();
        if let StmtKind::Block(statements) = &body.kind {
            for inner in statements {
                if let StmtKind::Label(_) = inner.kind {
                    last.extend(&entry);
                }
                last = self.statement(inner, last, jumps);
            }
        }
        last.extend(std::mem::replace(&mut jumps.breaks, outer_breaks));
        last.extend(entry);
        last
    }

    fn repetition(&mut self, repeat: &Loop, mut entry: Last, outer: &mut Jumps) -> Last {
        if let Some(start) = &repeat.start {
            entry = self.statement(start, entry, outer);
        }
        let is_do_while = repeat.body.tokens.start < repeat.header.start;
        let (mut jumps, mut at_test) = (Jumps::default(), Last::new());
        if !is_do_while {
            at_test = std::mem::take(&mut entry);
        }
        loop {
            let tested = self.whole_expression(&repeat.condition, at_test.clone());
            let mut last = self.statement(&repeat.body, &tested | &entry, &mut jumps);
            last.append(&mut jumps.continues);
            if let Some(step) = &repeat.step {
                last = self.whole_expression(step, last);
            }
            if last.is_subset(&at_test) {
                outer.returns.append(&mut jumps.returns);
                return &tested | &jumps.breaks;
            }
            at_test.append(&mut last);
        }
    }

    /// Its accesses count as made before, between and after all the barriers in it.
    fn whole_expression(&mut self, expr: &Expr, last: Last) -> Last {
        let mut during = last.clone();
        let after = self.expression(expr, last, &mut during);
        let module = self.module;
        each_access(module, expr, Access::READ, &mut |chain, access| {
            let root = chain.chain().0;
            let ExprKind::Variable(id) = root.kind else {
                return;
            };
            if module.variables[id].storage != Storage::Shared {
                return;
            }
            match access.changes() {
                true => self.changes.entry(id).or_default().extend(&during),
                false => {
                    let read = self.reads.entry(root.tokens.clone());
                    read.or_insert((id, Last::new())).1.extend(&during);
                }
            }
        });
        after
    }

    fn expression(&mut self, expr: &Expr, mut last: Last, during: &mut Last) -> Last {
        let may_skip = match &expr.kind {
            ExprKind::Binary(operator) => matches!(&**operator, "&&" | "||"),
            kind => *kind == ExprKind::Ternary,
        };
        for (index, operand) in expr.operands.iter().enumerate() {
            let skipped = if may_skip && index > 0 {
                last.clone()
            } else {
                Last::new()
            };
            last = self.expression(operand, last, during);
            last.extend(skipped);
        }
        if self.calls.contains(&expr.tokens.start) {
            // It is recursive, which a lenient driver may let through.
            self.steps = MOST_STEPS + 1;
            return last;
        }
        self.calls.push(expr.tokens.start);
        if expr.built_in() == Some("barrier") {
            let next = START + 1 + self.barriers.len();
            last = Last::from([*self.barriers.entry(self.calls.clone()).or_insert(next)]);
            during.extend(&last);
        } else if let ExprKind::Call(id) = expr.kind
            && let Some(body) = &self.module.functions[id].body
        {
            let mut jumps = Jumps::default();
            last =
                stacker::maybe_grow(4 << 20, 16 << 20, || self.statement(body, last, &mut jumps));
            last.append(&mut jumps.returns);
            during.extend(&last);
        }
        self.calls.pop();
        last
    }
}
