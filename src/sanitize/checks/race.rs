//! The shader's half of `race` and `possible-race`: it finds the suspects, and `races` judges them.
//!
//! Each access publishes its stamp, fences, and then looks at the other side's, so that of two rivals
//! at least one sees the other.

use std::fmt::Write;

use crate::model::Access;
use crate::sanitize::events::{Check, MemoryAccess};
use crate::sanitize::instrumented::AccessSite;
use crate::sanitize::probes::Probes;
use crate::sanitize::races::space_bit;
use crate::sanitize::recorders::Recorder;
use crate::sanitize::setup::{Memory, Space};

pub struct Race;

impl Check for Race {
    fn functions(&self, id: usize, memory: &Memory) -> String {
        if memory.race_words().count == 0 {
            String::new()
        } else {
            memory
                .access
                .iter()
                .map(|kind| function(id, memory, kind))
                .collect()
        }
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
        if probes.program.memories[memory].race_words().count > 0 {
            let site = probes.program.accesses.len();
            probes.program.accesses.push(AccessSite {
                tokens: tokens.clone(),
                kind,
                memory,
                slot,
                coherent,
            });
            let cells = access.for_each_cell(probes.program.memories[memory].by_vector, &|cell| {
                format!(
                    "glassay_race{memory}_{}({site}u, {}, {}, {coherent});\n",
                    kind.bits(),
                    cell.location,
                    cell.bits
                )
            });
            probes.add(format!("if ({when} && GLASSAY_TRUSTED) {{\n{cells}}}\n"));
        }
    }
}

fn function(id: usize, memory: &Memory, kind: Access) -> String {
    let (planes, shared) = (memory.race_words(), memory.space == Space::Shared);
    let mut code = format!(
        "void glassay_race{id}_{}(uint site, uint location, uint value, bool is_coherent) {{\n",
        kind.bits()
    );
    let _ = writeln!(
        code,
        "uint at = glassay_shadow{id}_races + location * {}u, writer = 0u;",
        planes.count
    );
    let _ = writeln!(
        code,
        "glassay_Accessor rising = glassay_ascending({shared}), falling = glassay_descending({shared});\nbool suspect = false;"
    );
    let crowds = [
        (Access::READ, planes.readers),
        (Access::ATOMIC, planes.updaters),
    ];
    match crowds.iter().find(|(crowd, _)| *crowd == kind) {
        Some((_, Some(plane))) => {
            _ = writeln!(
                code,
                "atomicMax(glassay_words[at + {plane}u], rising.number);\natomicMax(glassay_words[at + {plane}u + 1u], falling.number);"
            )
        }
        _ => code += "writer = atomicExchange(glassay_words[at], rising.number);\n",
    }
    if planes.count > 1 {
        code += if shared {
            "groupMemoryBarrier();\n"
        } else {
            "memoryBarrierBuffer();\n"
        };
    }
    if kind != Access::WRITE && planes.writer.is_some() {
        code += "writer = glassay_words[at];\n";
    }
    for plane in crowds
        .iter()
        .filter(|(crowd, _)| *crowd != kind)
        .filter_map(|(_, plane)| *plane)
    {
        let _ = writeln!(
            code,
            "uint high{plane} = glassay_words[at + {plane}u], low{plane} = glassay_words[at + {plane}u + 1u];"
        );
        let _ = writeln!(
            code,
            "suspect = suspect || glassay_is_concurrent(high{plane}, rising) || glassay_is_concurrent(low{plane}, falling);"
        );
    }
    code += "suspect = suspect || glassay_is_concurrent(writer, rising);\n";
    let written_space = if kind == Access::WRITE {
        space_bit(memory.space)
    } else {
        0
    };
    if !shared {
        // A barrier alone does not show one invocation's write to another, outside shared memory.
        let trusted = if kind == Access::ATOMIC {
            "true"
        } else {
            "is_coherent"
        };
        let _ = writeln!(
            code,
            "suspect = suspect || (glassay_epoch != 0u && glassay_is_other_invocation(writer) && (!{trusted} || glassay_pass_distrusts_fences != 0u));"
        );
        let _ = writeln!(
            code,
            "glassay_awaits_fence |= is_coherent || {} ? {written_space}u : 0u;",
            planes.updaters.is_some()
        );
    }
    let switch = Recorder::of_races(id);
    let touch = format!(
        "glassay_mark_or_log(suspect, site, glassay_shadow{id}_first_suspect, location, value, {written_space}u);"
    );
    format!(
        "{code}{}{}}}\n",
        switch.request_if("suspect"),
        switch.if_enabled(&touch)
    )
}
