//! What to change about a race.
//!
//! An atomic silences most races, but mends few: usually the invocations were never meant to meet.
//! So the evidence for a wrong id or a misplaced barrier is looked at first.

use super::conflicts::{Conflict, Race};
use super::handoffs::Order;
use crate::glsl::ast::{Stmt, StmtKind};
use crate::model::Access;
use crate::plan::groups::volume;
use crate::sanitize::ids::{self, Id};
use crate::sanitize::instrumented::{AccessSite, DispatchInfo};
use crate::sanitize::records::Fences;
use crate::sanitize::setup::Space;

pub fn help(dispatch: &DispatchInfo, race: &Race, is_partial: bool) -> String {
    let [own, other] = race
        .parties
        .map(|party| &dispatch.program.accesses[party.site]);
    let space = dispatch.program.memories[own.memory].space;
    let case = Case {
        dispatch,
        race,
        own,
        other,
        space,
    };
    let fence = case.fence();
    match race.conflict {
        Conflict::Race(order) => (case.repeated_work())
            .or_else(|| case.broken_handoff(order))
            .or_else(|| case.barrier_between_groups())
            .or_else(|| case.wrong_index())
            .unwrap_or_else(|| case.by_kind(is_partial)),
        Conflict::SameValue => (case.repeated_work())
            .or_else(|| case.wrong_index())
            .unwrap_or_else(|| "let one invocation write it, or use an atomic function".into()),
        Conflict::ReadAgainstAtomics => case.barrier_between_groups().unwrap_or_else(|| {
            "it may see any intermediate value; use the atomic's own result, or read after a \
             barrier or in a later dispatch"
                .into()
        }),
        Conflict::PlainFlag => {
            "set the flag with atomicExchange, and read it with an atomic function too".into()
        }
        Conflict::UnfollowedHandOff => {
            "it is coherent and fenced, but there were too many atomics to see whether the reader \
             waits for the writer; test a smaller dispatch, or allow this finding"
                .into()
        }
        Conflict::UnfencedAtomic => {
            format!("call {fence} between the update and the atomic that announces it")
        }
        Conflict::Unfenced if own.is_coherent() && other.is_coherent() => {
            format!("call {fence} after the write, and before barrier()")
        }
        Conflict::Unfenced => format!("declare it `coherent`, and call {fence} before barrier()"),
    }
}

struct Case<'a> {
    dispatch: &'a DispatchInfo<'a>,
    race: &'a Race,
    own: &'a AccessSite,
    other: &'a AccessSite,
    space: Space,
}

impl Case<'_> {
    fn fence(&self) -> &'static str {
        match self.space {
            Space::Buffer => "memoryBarrierBuffer()",
            Space::Image => "memoryBarrierImage()",
            Space::Shared => "memoryBarrierShared()",
        }
    }

    /// Whether both parties are one statement, such as `x += 1` or `x = max(x, y)`.
    fn updates_in_place(&self) -> bool {
        let unit = self.dispatch.shader.unit;
        let [own, other] = [self.own, self.other].map(|site| &site.tokens);
        self.own.kind != self.other.kind
            && unit.place(own).line == unit.place(other).line
            && unit.quote(own) == unit.quote(other)
    }

    /// A barrier already parts the iterations, so the two accesses are of one.
    fn is_one_statement_of_a_loop_with_a_barrier(&self) -> bool {
        let shader = self.dispatch.shader;
        let Some(repeat) = shader.loops_around(&self.own.tokens).pop() else {
            return false;
        };
        let mut has_both = false;
        repeat.body.walk_roots(&mut |root| {
            has_both |= [self.own, self.other]
                .iter()
                .all(|site| root.tokens.contains(&site.tokens.start));
        });
        // A barrier under a condition may be skipped, and is then the one that is missing.
        let StmtKind::Block(body) = &repeat.body.kind else {
            return false;
        };
        let is_barrier = |inner: &Stmt| match &inner.kind {
            StmtKind::Expr(call) => call.built_in() == Some("barrier"),
            _ => false,
        };
        has_both && body.iter().any(is_barrier)
    }

    /// The axes along which the parties differed, as in "y" or "y and z".
    fn axes(&self) -> String {
        let differing = ["x", "y", "z"].into_iter().zip(self.race.pattern.axes);
        let names: Vec<&str> = differing
            .filter(|(_, is)| *is)
            .map(|(name, _)| name)
            .collect();
        names.join(" and ")
    }

    /// The shader never looks at an axis, so all the invocations along it do the same.
    fn repeated_work(&self) -> Option<String> {
        let Self { dispatch, race, .. } = self;
        let is_unused = |axis: usize| !ids::uses_axis(dispatch.shader, axis);
        // A shader that uses no id at all is simply one that shares its data.
        if (0..3).all(is_unused) {
            return None;
        }
        let axis = (0..3).find(|&axis| race.pattern.axes[axis] && is_unused(axis))?;
        if (0..3).any(|other| race.pattern.axes[other] && !is_unused(other)) {
            return None;
        }
        let (name, local_size) = (["x", "y", "z"][axis], dispatch.grid.local_size[axis]);
        Some(match local_size {
            1 => format!(
                "the shader never uses the {name} of its ids, so the {} work groups along {name} \
                 all do the same; dispatch one along {name}, or put {name} in the index",
                dispatch.grid.groups[axis]
            ),
            _ => format!(
                "`local_size_{name}` is {local_size}, but the shader never uses the {name} of its \
                 ids, so {local_size} invocations do the same; set `local_size_{name}` to 1, or \
                 put {name} in the index"
            ),
        })
    }

    /// The shader tries to hand the data over, and one part of that is missing.
    fn broken_handoff(&self, order: Order) -> Option<String> {
        let fence = self.fence();
        let sites = &self.dispatch.program.accesses;
        let mut parties = self.race.parties.iter();
        let write = parties.find(|party| sites[party.site].kind == Access::WRITE)?;
        let is_coherent = self.own.is_coherent() && self.other.is_coherent();
        let also = if is_coherent {
            ""
        } else {
            ", and declare the variable `coherent`"
        };
        Some(match order {
            Order::Signalled | Order::FencedByAnother => {
                "an atomic hands it over, but only a `coherent` variable is sure to show the \
                 write; declare it so"
                    .into()
            }
            Order::FenceTooNarrow => format!(
                "groupMemoryBarrier() orders the write only for its own work group; call {fence} \
                 before the atomic that announces it{also}"
            ),
            Order::NotFenced if write.event.fenced.intersects(Fences::covering(self.space)) => {
                format!(
                    "a fence releases only what precedes it; call {fence} after the write, and \
                     before the atomic that announces it{also}"
                )
            }
            Order::NotFenced => {
                format!("call {fence} between the write and the atomic that announces it{also}")
            }
            Order::NotAwaited | Order::Unknown if self.is_meant_as_handoff() => {
                "the reader does not wait for this write: the writer must signal after it, with a \
                 barrier() between if another invocation signals, and the reader must read only \
                 once an atomic's result shows that; or use two dispatches"
                    .into()
            }
            Order::NotAwaited | Order::Unknown => return None,
        })
    }

    fn is_meant_as_handoff(&self) -> bool {
        self.own.coherent
            && self.other.coherent
            && self.own.kind == Access::READ
            && self.race.pattern.between_groups
            && !self.updates_in_place()
            && !self.dispatch.program.atomics.is_empty()
    }

    fn barrier_between_groups(&self) -> Option<String> {
        let pattern = self.race.pattern;
        // Such an update would race with the barrier in its right place too.
        let needs_atomic = pattern.meets_itself && self.updates_in_place();
        (pattern.across_a_barrier && !needs_atomic).then(|| {
            "barrier() orders only the invocations of one work group, and these are in different \
             groups; end the dispatch at that barrier(), and do the rest in a second one"
                .into()
        })
    }

    /// Two invocations reach one location from one statement, as its index is made of wrong ids.
    fn wrong_index(&self) -> Option<String> {
        let Self {
            dispatch,
            own,
            other,
            ..
        } = self;
        let pattern = self.race.pattern;
        if let Some(help) = [own, other]
            .iter()
            .find_map(|site| dispatch.id_uses().misuse(&site.tokens))
        {
            return Some(help);
        }
        if own.tokens != other.tokens && !self.updates_in_place() {
            return None;
        }
        let uses = |id| dispatch.id_uses().addresses(id, &own.tokens);
        let (global, local, group) = (uses(Id::Global), uses(Id::Local), uses(Id::Group));
        let is_only_across_rows = !pattern.axes[0]
            && dispatch.grid.invocations()[0] > 1
            && (global || local)
            && self.race.locations > 1;
        let cause = if is_only_across_rows {
            let axes = self.axes();
            format!("the invocations differ only in {axes}, which the index leaves out; add it")
        } else if group && !global && !local && pattern.within_a_group {
            "the index comes from gl_WorkGroupID, which a whole group shares; use \
             gl_GlobalInvocationID, or let one invocation of each group write"
                .into()
        } else if local && !global && !group && !pattern.within_a_group {
            "the index comes from a local id, which repeats in every work group; use \
             gl_GlobalInvocationID"
                .into()
        } else {
            return None;
        };
        Some(match self.updates_in_place() {
            true => format!("{cause}; only if they are meant to share it, use an atomic function"),
            false => cause,
        })
    }

    fn by_kind(&self, is_partial: bool) -> String {
        let Self {
            dispatch,
            own,
            other,
            ..
        } = self;
        // A part of the log may not show that groups meet too.
        let is_within_groups =
            !self.race.pattern.between_groups && (!is_partial || volume(dispatch.grid.groups) == 1);
        let help = if own.kind | other.kind == Access::WRITE {
            "give each invocation its own location, let one of them write it, or use an atomic \
             function"
        } else if self.updates_in_place() {
            "use an atomic function, such as atomicAdd or atomicMax"
        } else if own.is_shared() && self.is_one_statement_of_a_loop_with_a_barrier() {
            "one statement both reads and writes it: read into a variable, call barrier() outside \
             any condition, and then write"
        } else if own.is_shared() {
            "call barrier() between the two accesses, in every iteration"
        } else if own.slot != other.slot {
            "one resource is bound as both source and target; use two, and swap them between steps"
        } else if is_within_groups {
            "declare it `coherent`, and call memoryBarrier() and barrier() between the two \
             accesses, in every iteration"
        } else {
            "read from one resource and write to another, or use two dispatches; barrier() orders \
             only one work group"
        };
        help.into()
    }
}
