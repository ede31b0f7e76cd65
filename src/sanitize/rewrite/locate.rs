//! Works out which part of a storage block or a shared variable an expression names.
//!
//! Its indices are evaluated into temporaries and checked. After that the part can be named from
//! inside a probe, and its locations in the shadow are known.

use super::narrowing::{Move, narrow_all};
use super::rewriter::Rewriter;
use super::variables::{Candidate, handle_number};
use crate::glsl::ast::{Expr, ExprKind, Storage, VarId};
use crate::glsl::builtins::unhiding_name;
use crate::glsl::constant;
use crate::model::words::joined;
use crate::model::{Code, Layout};
use crate::sanitize::events::{Indexing, Use};
use crate::sanitize::footprint::Footprint;

pub struct Located<'e> {
    pub expr: &'e Expr,
    /// What evaluates and checks the indices.
    pub steps: Vec<String>,
    /// Names it from outside any function.
    pub path: String,
    pub ty: String,
    /// Whether every index is in range.
    pub within: String,
    /// Whether `path` names something even where `within` is false, so that a load needs no branch.
    pub is_always_there: bool,
    /// There are several if it is in an element of an array of blocks.
    pub targets: Vec<Target>,
    /// In words from a target's start, as a sum that begins with `+`.
    pub offset: String,
    pub footprint: Footprint,
    pub coherent: bool,
}

/// A memory that an access goes to, when its condition holds.
pub struct Target {
    pub when: String,
    pub memory: usize,
    pub slot: Option<usize>,
    /// The location of the variable's first word.
    pub start: String,
}

impl Rewriter<'_> {
    /// `None` for what has no shadow, and for what cannot be followed, which is then reported.
    pub fn locate<'e>(&mut self, expr: &'e Expr) -> Option<Located<'e>> {
        let (root, selections) = expr.chain();
        let ExprKind::Variable(id) = root.kind else {
            return None;
        };
        let variable = &self.module.variables[id];
        let shared = self.variables.shared_memory(id);
        if shared.is_none() && (variable.storage != Storage::Buffer || self.is_block(expr)) {
            return None;
        }
        // The first indices may choose among an array of blocks.
        let chooses_block = |at: &&&Expr| variable.is_block() && at.kind == ExprKind::Index;
        let (choices, selections) =
            selections.split_at(selections.iter().take_while(chooses_block).count());
        let block = choices.last().copied().unwrap_or(root);
        let chosen = self.probes.name();
        let candidates = self
            .variables
            .candidates(self.probes.shader, block, &chosen);

        let narrowed = self
            .layout_of(id, &candidates)
            .and_then(|whole| narrow_all(whole, selections));
        let (Some((footprint, moves)), Some(ty)) = (narrowed, expr.ty.spelling()) else {
            for check in [Code::Race, Code::UninitRead] {
                let reason = "glassay does not know its type or layout";
                self.probes.cannot_check(check, &expr.tokens, reason);
            }
            return None;
        };

        let mut steps = Vec::new();
        let (mut path, number) = self.select_numbered(block, Some(&mut steps));
        if candidates.len() > 1 {
            self.probes.declare("uint", &chosen);
            steps.push(format!("{chosen} = {number}"));
        }
        if !choices.is_empty() {
            // A constant index may name a local constant, which the probe cannot see.
            path = self.block_path(id, choices, &chosen, &candidates);
        }
        let mut located = Located {
            expr,
            steps,
            path,
            ty,
            within: "true".into(),
            is_always_there: true,
            targets: self.targets(shared, candidates),
            offset: String::new(),
            footprint,
            coherent: variable.qualifiers.is_coherent(),
        };
        self.follow(&mut located, selections, &moves);
        Some(located)
    }

    fn layout_of(&self, variable: VarId, candidates: &[Candidate]) -> Option<Layout> {
        let program = &self.probes.program;
        match self.variables.shared_memory(variable) {
            Some(memory) => Some(program.shared_variable(memory)?.layout.clone()),
            None => program.setup.slots[candidates.first()?.slot].layout.clone(),
        }
    }

    fn targets(&self, shared: Option<usize>, candidates: Vec<Candidate>) -> Vec<Target> {
        let program = &self.probes.program;
        if let Some((memory, variable)) =
            shared.zip(shared.and_then(|at| program.shared_variable(at)))
        {
            let start = format!("glassay_group_in_batch() * {}u", variable.locations());
            return vec![Target {
                when: "true".into(),
                memory,
                slot: None,
                start,
            }];
        }
        let target = |Candidate { slot, when, .. }| {
            let (memory, start) = (
                program.setup.slots[slot].memory?,
                format!("glassay_view{slot}_start"),
            );
            Some(Target {
                when,
                memory,
                slot: Some(slot),
                start,
            })
        };
        candidates.into_iter().filter_map(target).collect()
    }

    /// An element of an array of blocks, by the number of its handle.
    fn block_path(
        &self,
        id: VarId,
        choices: &[&Expr],
        chosen: &str,
        candidates: &[Candidate],
    ) -> String {
        let element = match candidates {
            [only] => format!("{}u", only.handle.1),
            _ => format!("({chosen} - {})", handle_number((id, 0))),
        };
        let mut path = unhiding_name(&self.module.variables[id].name).into_owned();
        for choice in choices {
            let [each, all] =
                [*choice, &choice.operands[0]].map(|of| of.ty.elements().unwrap_or(1));
            path += &format!("[{element} % {all}u / {each}u]");
        }
        path
    }

    /// Evaluates all the indices, and then checks them in one probe.
    fn follow(&mut self, located: &mut Located, selections: &[&Expr], moves: &[Move]) {
        let mut indices = Vec::new();
        for selection in selections {
            indices.push(selection.operands.get(1).map(|index| {
                let text = format!("uint({})", self.used(index, Use::Index));
                self.keep("uint", &text, &mut located.steps)
            }));
        }

        if !matches!(&located.targets[..], [only] if only.when == "true") {
            let conditions = located.targets.iter().map(|target| &*target.when);
            let is_bound = joined(conditions.chain(["false"]), " || ");
            self.narrow_within(located, &is_bound);
            located.is_always_there = false;
        }
        for ((selection, moved), index) in selections.iter().zip(moves).zip(indices) {
            located.offset += &moved.words(index.as_deref().unwrap_or_default());
            let Some(index) = index else {
                self.follow_member(located, selection);
                continue;
            };
            // The compiler has checked a constant index into a sized array.
            let constant = constant::integer(self.module, &selection.operands[1]);
            match constant.filter(|_| moved.len().is_some()) {
                Some(constant) => located.path += &format!("[{constant}]"),
                None => {
                    let fits = |len| self.probes.ranges.is_index(&selection.operands[1], len);
                    let is_proved = moved.len().is_some_and(fits);
                    let last = self.last_index(located, moved.len());
                    located.is_always_there &= last.is_some();
                    located.path += &match last.filter(|_| !is_proved) {
                        Some(last) => format!("[min({index}, {last})]"),
                        None => format!("[{index}]"),
                    };
                    if !is_proved {
                        self.check_index(located, selection, &index, moved.len());
                    }
                }
            }
        }
        self.close_probe(&mut located.steps);
    }

    /// An index that is in range, as a `uint`. An unsized array may have none.
    fn last_index(&self, located: &Located, len: Option<usize>) -> Option<String> {
        match (len, &located.targets[..]) {
            (Some(len), _) => Some(format!("{}u", len.checked_sub(1)?)),
            (
                None,
                &[
                    Target {
                        slot: Some(slot), ..
                    },
                ],
            ) if self.probes.program.setup.slots[slot].has_elements => {
                Some(format!("glassay_view{slot}_size.x - 1u"))
            }
            (None, _) => None,
        }
    }

    /// Adds a condition to those under which the access is made.
    fn narrow_within(&mut self, located: &mut Located, condition: &str) {
        let narrowed = self.probes.temporary("bool");
        self.probes.add(format!(
            "{narrowed} = {} && ({condition});\n",
            located.within
        ));
        located.within = narrowed;
    }

    /// A member or a swizzle.
    fn follow_member(&self, located: &mut Located, selection: &Expr) {
        // The members of a block with no instance name stand alone.
        if !located.path.is_empty() {
            located.path.push('.');
        }
        located.path += &self.probes.shader.token(selection.tokens.end - 1);
        if let ExprKind::Member(member) = selection.kind {
            located.coherent |= selection.operands[0].ty.members()[member]
                .qualifiers
                .is_coherent();
        }
    }

    fn check_index(
        &mut self,
        located: &mut Located,
        selection: &Expr,
        index: &str,
        len: Option<usize>,
    ) {
        let in_storage_block = located.targets.iter().all(|target| target.slot.is_some());
        // An unsized array has a length for each buffer that it may be in.
        let lengths: Vec<(String, String, Option<usize>)> = match len {
            Some(len) => vec![("true".into(), format!("{len}u"), None)],
            None => (located.targets.iter())
                .filter_map(|target| {
                    let len = format!("glassay_view{}_size.x", target.slot?);
                    Some((target.when.clone(), len, target.slot))
                })
                .collect(),
        };
        for (applies, len, slot) in &lengths {
            let when = &format!("{} && {applies}", located.within);
            let event = Indexing {
                expr: selection,
                when,
                index,
                len,
                in_storage_block,
                slot: *slot,
            };
            self.notify(|check, probes| check.index(&event, probes));
            self.narrow_within(located, &format!("!({applies}) || {index} < {len}"));
        }
    }
}
