//! The shader's half of `race` and `possible-race`: it finds the *suspects*, the locations at
//! which invocations may have met. `races` then judges a log of the accesses to them.
//!
//! # The model
//!
//! An access is known by its *accessor number*, which counts by group, then by epoch, then by
//! invocation. Two accesses are *concurrent* if they are of different groups, or of different
//! invocations in one epoch. For each location the shadow keeps the number of the last writer, and
//! the highest and the lowest of the readers and of those that used an atomic.
//!
//! Each access publishes its own number, runs a fence, and then looks at the numbers of the kinds
//! that it conflicts with. If one of those is concurrent, the location is suspect.
//!
//! # Why it cannot miss
//!
//! Both sides publish before they look, so of two accesses at least one sees the other, or a
//! number that has replaced the other's.
//!
//! - A writer replaces the last with an atomic exchange, and looks at what it replaced. So all the
//!   writes form a chain, and if no link of it is concurrent, they are all of one group, with a
//!   barrier wherever the invocation changes. The last then stands for all before it.
//! - A reader's number is replaced only by one that is further out. If any reader is of another
//!   group than a writer, then so is the highest or the lowest. If all are of its group, both are
//!   of the latest epoch, and they are the writer itself only if no one else read in that epoch.
//!
//! Which pair is seen depends on timing, so this half only marks the location.

use std::collections::HashSet;
use std::fmt::Write;

use super::first_guess::first_guesses;
use crate::glsl::ast::{Expr, Module, Tokens, VarId};
use crate::glsl::constant;
use crate::model::{Access, Scalar};
use crate::sanitize::events::{Check, MemoryAccess};
use crate::sanitize::instrumented::{AccessSite, AtomicSite, Change};
use crate::sanitize::probes::Probes;
use crate::sanitize::recorders::Recorder;
use crate::sanitize::records::{Fences, Logged};
use crate::sanitize::setup::{Memory, Space};
use crate::sanitize::shader::Shader;

pub struct RaceCheck {
    first_guesses: HashSet<Tokens>,
    /// Whether one call serves several atomic counters, so that all must count as one signal.
    mixes_counters: bool,
}

impl RaceCheck {
    pub fn new(shader: Shader) -> Self {
        Self {
            first_guesses: first_guesses(shader),
            mixes_counters: mixes_counters(shader),
        }
    }
}

impl Check for RaceCheck {
    fn functions(&self, id: usize, memory: &Memory) -> String {
        let is_watched = memory.race_words().count > 0;
        let kinds = memory
            .access
            .iter()
            .filter(|kind| is_watched && (*kind != Access::READ || memory.reads_can_race));
        kinds.map(|kind| function(id, memory, kind)).collect()
    }

    fn access(&self, access: &MemoryAccess, probes: &mut Probes) {
        let &MemoryAccess {
            tokens,
            kind,
            when,
            memory,
            slot,
            coherent,
            ..
        } = access;
        let shadow = probes.program.memories[memory];
        let is_settled = kind == Access::READ
            && slot.is_none()
            && (!shadow.reads_can_race || probes.is_settled(tokens));
        if shadow.race_words().count > 0 && !is_settled {
            let site = AccessSite {
                tokens: tokens.clone(),
                kind,
                memory,
                slot,
                coherent,
                is_first_guess: kind == Access::READ && self.first_guesses.contains(tokens),
                atomic: access.details.atomic.map(|_| probes.program.atomics.len()),
            };
            let function = function_name(memory, site.kind_for_races());
            let index = probes.program.accesses.len();
            let tag = Logged::Access(index).tag();
            probes.program.accesses.push(site);
            let call_path = probes.call_path.as_deref().unwrap_or("0u");
            let calls = access.for_each_cell(shadow.by_vector, &|cell| {
                // A read has no value to log, which leaves room for the calls that led to it.
                let value = if kind == Access::READ {
                    call_path
                } else {
                    cell.bits
                };
                let location = cell.location;
                format!("{function}({index}u, {tag}u, {location}, {value}, {coherent});\n")
            });
            probes.add(format!("if ({when} && GLASSAY_TRUSTED) {{\n{calls}}}\n"));
            let copies = probes
                .program
                .call_paths
                .copies_of(tokens)
                .saturating_mul(calls.lines().count());
            let watches = probes.program.race_watches.entry(memory).or_default();
            *watches = watches.saturating_add(copies);
        }
        if let Some(call) = access.details.atomic {
            log_atomic(call, Some(memory), when, access.start, probes);
        }
    }

    fn counter(&self, call: &Expr, probes: &mut Probes) {
        let variable = counters(probes.shader, call).into_iter().next();
        let location = variable.filter(|_| !self.mixes_counters).unwrap_or(0);
        log_atomic(call, None, "true", &format!("{location}u"), probes);
    }

    fn atomic_result(&self, call: &Expr, result: &str, probes: &mut Probes) {
        if increment(probes.shader.module, call).is_some() {
            // Flipping the sign bit keeps the order of signed counts.
            let sign = if call.ty.scalar() == Some(Scalar::Int) {
                "0x80000000u"
            } else {
                "0u"
            };
            probes.add(format!(
                "if (glassay_records_races) glassay_log_result(uint({result}) ^ {sign});\n"
            ));
        }
    }
}

/// Any atomic may be the signal of a hand-off, so it is logged whether it is suspect or not.
fn log_atomic(call: &Expr, memory: Option<usize>, when: &str, location: &str, probes: &mut Probes) {
    let site = atomic_site(probes.shader.module, call, memory);
    let change = site.change;
    let tag = Logged::Atomic(probes.program.atomics.len()).tag();
    probes.program.atomics.push(site);
    // Each count is kept, but a wait may repeat any other atomic without end.
    let may_repeat = change != Change::Counts;
    let log = format!("glassay_log_atomic({when}, {tag}u, {location}, {may_repeat});");
    probes.add(format!("if (glassay_records_races) {log}\n"));
}

/// What an atomic's call does to a signal. `memory` is `None` for an atomic counter.
pub fn atomic_site(module: &Module, call: &Expr, memory: Option<usize>) -> AtomicSite {
    let increment = increment(module, call);
    let amount = call
        .operands
        .last()
        .and_then(|last| constant::integer(module, last));
    let change = match (call.built_in().unwrap_or_default(), amount) {
        ("atomicCounter", _)
        | ("atomicAdd" | "atomicOr" | "imageAtomicAdd" | "imageAtomicOr", Some(0)) => Change::None,
        _ if increment.is_some() => Change::Counts,
        _ => Change::Sets,
    };
    AtomicSite {
        tokens: call.tokens.clone(),
        memory,
        change,
        logs_count: increment.is_some(),
    }
}

fn mixes_counters(shader: Shader) -> bool {
    let mut mixes = false;
    for code in shader.usage.code(shader.module) {
        code.walk_exprs(&mut |expr| {
            let takes_counter = expr
                .operands
                .first()
                .is_some_and(|first| first.ty.is_counter());
            mixes |= expr.built_in().is_some() && takes_counter && counters(shader, expr).len() > 1;
        });
    }
    mixes
}

/// The variables that a call on an atomic counter may be given.
fn counters(shader: Shader, call: &Expr) -> HashSet<VarId> {
    let handles = shader.usage.handles(shader.module, &call.operands[0]);
    handles.into_iter().map(|(variable, _)| variable).collect()
}

/// What an atomic adds to a 32-bit counter, if that is a small constant.
fn increment(module: &Module, call: &Expr) -> Option<i64> {
    let (Some("atomicAdd"), [_, amount]) = (call.built_in(), &call.operands[..]) else {
        return None;
    };
    call.ty
        .scalar()
        .filter(|scalar| matches!(scalar, Scalar::Int | Scalar::Uint))?;
    constant::integer(module, amount).filter(|amount| (0..=256).contains(amount))
}

fn function_name(memory: usize, kind: Access) -> String {
    let verb = match kind {
        Access::READ => "read",
        Access::WRITE => "write",
        _ => "update",
    };
    format!("glassay_watch_{verb}{memory}")
}

/// The function that watches one kind of access to one memory.
fn function(id: usize, memory: &Memory, kind: Access) -> String {
    let (name, count) = (function_name(id, kind), memory.race_words().count);
    let is_shared = memory.space == Space::Shared;
    let (publish, look) = (publish(memory, kind), look(memory, kind));
    let across_barriers = if is_shared {
        String::new()
    } else {
        across_barriers(memory, kind)
    };

    // The log needs the fence that follows a change.
    let changed = match kind {
        Access::READ => 0,
        _ => Fences::covering(memory.space).bits(),
    };
    let recorder = Recorder::of_races(id);
    let request = recorder.request_if("is_suspect");
    let record = recorder.if_enabled(&format!(
        "bool logs = glassay_mark(is_suspect, site, glassay_shadow{id}_first_suspect + location);
        glassay_log_access(logs, tag, location, value, {changed}u);"
    ));
    format!(
        "void {name}(uint site, uint tag, uint location, uint value, bool is_coherent) {{
            uint words = glassay_shadow{id}_races + location * {count}u, writer = 0u;
            glassay_Accessor ascending = glassay_ascending({is_shared});
            glassay_Accessor descending = glassay_descending({is_shared});
            bool is_suspect = false;
            {publish}{look}{across_barriers}{request}{record}
        }}\n"
    )
}

/// Puts the access's own number in the shadow. A write leaves the one before it in `writer`.
fn publish(memory: &Memory, kind: Access) -> String {
    let words = memory.race_words();
    let mut code = match words.of_kind(kind) {
        Some(pair) if kind != Access::WRITE => format!(
            "atomicMax(glassay_words[words + {pair}u], ascending.number);
            atomicMax(glassay_words[words + {pair}u + 1u], descending.number);\n"
        ),
        _ => "writer = atomicExchange(glassay_words[words], ascending.number);\n".to_owned(),
    };
    // With only a writer's word, the exchange has already looked.
    if words.count > 1 {
        code += match memory.space {
            Space::Shared => "groupMemoryBarrier();\n",
            Space::Buffer | Space::Image => "memoryBarrierBuffer();\n",
        };
    }
    code
}

/// Compares the access with the numbers of the kinds that it conflicts with.
fn look(memory: &Memory, kind: Access) -> String {
    let words = memory.race_words();
    let mut code = String::new();
    if kind != Access::WRITE && words.writer.is_some() {
        code += "writer = glassay_words[words];\n";
    }
    for (other, name) in [(Access::READ, "reader"), (Access::ATOMIC, "updater")] {
        if let Some(pair) = words.of_kind(other).filter(|_| other != kind) {
            let _ = writeln!(
                code,
                "uint highest_{name} = glassay_words[words + {pair}u];
                uint lowest_{name} = glassay_words[words + {pair}u + 1u];
                is_suspect = is_suspect || glassay_is_concurrent(highest_{name}, ascending)
                    || glassay_is_concurrent(lowest_{name}, descending);"
            );
        }
    }
    code + "is_suspect = is_suspect || glassay_is_concurrent(writer, ascending);\n"
}

/// Outside shared memory, a barrier alone does not show one invocation's change to another.
///
/// Whether a fence came between is not in the shadow. So `coherent` is taken on trust, until some
/// invocation reports that it reached a barrier with a write unfenced.
fn across_barriers(memory: &Memory, kind: Access) -> String {
    let has_atomics = memory.race_words().updaters.is_some();
    let is_trusted = if kind == Access::ATOMIC {
        "true"
    } else {
        "is_coherent"
    };
    let mut code = format!(
        "is_suspect = is_suspect || (glassay_epoch != 0u && glassay_is_other_invocation(writer)
            && (!{is_trusted} || glassay_pass_distrusts_fences != 0u));\n"
    );
    if kind == Access::READ && has_atomics {
        code += "is_suspect = is_suspect
            || (glassay_epoch != 0u && highest_updater != 0u && !is_coherent);\n";
    }
    if kind == Access::WRITE {
        let fence = (Fences::covering(memory.space) & Fences::WITHIN_GROUP).bits();
        let _ = writeln!(
            code,
            "glassay_awaits_fence |= is_coherent || {has_atomics} ? {fence}u : 0u;"
        );
    }
    code
}
