//! Matches the shader's variables with the setup's slots and memories.
//!
//! An image, a sampler or a block is known by its *handle*: its variable, and which element of
//! that it is. Where the shader chooses one at run time, it computes the handle's number too.

use std::collections::{HashMap, HashSet};

use crate::glsl::addressing::Addresses;
use crate::glsl::ast::{Expr, Storage, VarId};
use crate::glsl::declared::{element_names, tight};
use crate::glsl::usage::{Handle, each_access};
use crate::model::{Access, Code, bounds};
use crate::plan::groups::volume;
use crate::sanitize::instrumented::{Screen, SharedVariable};
use crate::sanitize::poison;
use crate::sanitize::probes::Probes;
use crate::sanitize::setup::{Setup, Slot};
use crate::sanitize::shader::Shader;

pub struct Variables {
    slots: HashMap<Handle, usize>,
    /// The memory of each shared variable.
    shared: HashMap<VarId, usize>,
}

/// One of the slots that an expression may stand for.
pub struct Candidate {
    pub handle: Handle,
    pub slot: usize,
    /// The condition under which it is the one.
    pub when: String,
}

pub fn handle_number((variable, element): Handle) -> String {
    format!("{}u", variable * bounds::OPAQUE_ELEMENTS + element)
}

impl Variables {
    /// Also adds a memory to the program for each shared variable.
    pub fn find(probes: &mut Probes) -> Self {
        Self {
            slots: slots(probes.shader, &probes.program.setup),
            shared: add_shared(probes),
        }
    }

    pub fn shared_memory(&self, variable: VarId) -> Option<usize> {
        self.shared.get(&variable).copied()
    }

    /// `chosen` is the GLSL that gives the number of the handle.
    pub fn candidates(&self, shader: Shader, expr: &Expr, chosen: &str) -> Vec<Candidate> {
        let handles = shader.usage.handles(shader.module, expr).into_iter();
        let found: Vec<_> = handles
            .filter_map(|of| Some((of, *self.slots.get(&of)?)))
            .collect();
        let candidate = |&(handle, slot): &(Handle, usize)| {
            let when = match found.len() {
                1 => "true".to_owned(),
                _ => format!("{chosen} == {}", handle_number(handle)),
            };
            Candidate { handle, slot, when }
        };
        found.iter().map(candidate).collect()
    }

    /// Whether the dispatch can change what a variable is bound to, through any name.
    pub fn may_change(&self, setup: &Setup, variable: VarId) -> bool {
        let own = self.slots.iter().filter(|((id, _), _)| *id == variable);
        let mut memories = own.filter_map(|(_, &slot)| setup.slots[slot].memory);
        memories.any(|memory| setup.memories[memory].access.changes())
    }
}

/// The slot of each block, image and sampler.
pub fn slots(shader: Shader, setup: &Setup) -> HashMap<Handle, usize> {
    let mut slots = HashMap::new();
    for (id, variable) in shader.module.variables.iter().enumerate() {
        let is_texture = variable.storage == Storage::Uniform && variable.ty.holds_opaque();
        if !variable.is_block() && !is_texture {
            continue;
        }
        for (element, name) in element_names(variable.outer_name(), &variable.ty)
            .iter()
            .enumerate()
        {
            // A block and a uniform may have one name.
            let is_it =
                |slot: &Slot| slot.name == *name && slot.layout.is_some() == variable.is_block();
            if let Some(slot) = setup.slots.iter().position(is_it) {
                slots.insert((id, element), slot);
            }
        }
    }
    slots
}

/// The variables that are one image, sampler or block, and have a resource.
pub fn bound(shader: Shader, setup: &Setup) -> HashSet<VarId> {
    let slots = slots(shader, setup).into_iter();
    slots
        .filter(|(_, slot)| setup.slots[*slot].memory.is_some())
        .map(|((id, _), _)| id)
        .collect()
}

/// How a shared variable is read.
#[derive(Default)]
struct Reads {
    /// With calls inlined.
    count: usize,
    can_race: bool,
}

fn reads_of_shared(probes: &Probes) -> HashMap<VarId, Reads> {
    let Shader { module, usage, .. } = probes.shader;
    let mut all: HashMap<VarId, Reads> = HashMap::new();
    for code in usage.code(module) {
        code.walk_roots(&mut |root| {
            each_access(module, root, Access::READ, &mut |expr, access| {
                let shared = expr
                    .root_variable()
                    .filter(|id| module.variables[*id].storage == Storage::Shared);
                if let Some(id) = shared.filter(|_| access.contains(Access::READ)) {
                    let reads = all.entry(id).or_default();
                    reads.count = reads
                        .count
                        .saturating_add(probes.program.call_paths.copies_of(&expr.tokens));
                    reads.can_race |= !probes.is_settled(&expr.tokens);
                }
            });
        });
    }
    all
}

/// Has a shared variable filled with poison, where that spares enough.
fn screen(memory: usize, reads: usize, probes: &mut Probes) {
    /// A racy read may compute with an integer's poison, and raise more findings for one cause.
    const FEWEST_INTEGER_READS: usize = 16;
    let program = &mut probes.program;
    let (shadow, setup) = (program.memories[memory], &program.setup);
    let Some(variable) = program.shared_variable(memory) else {
        return;
    };
    let mut has_integers = false;
    variable
        .layout
        .for_each_scalar(0, variable.layout.end(), &mut |_, scalar| {
            has_integers |= !scalar.is_float()
        });
    // Only the first atomic on a location would meet the poison.
    let is_possible = shadow.tracks_init
        && !shadow.access.contains(Access::ATOMIC)
        && !setup.silenced.contains(&Code::UninitRead);
    let is_worthwhile = reads
        >= if has_integers {
            FEWEST_INTEGER_READS
        } else {
            1
        };
    if is_possible
        && is_worthwhile
        && let Some(fill) = poison::fill(variable, volume(setup.local_size) as usize)
    {
        program.screens.insert(
            memory,
            Screen {
                fill,
                reads: Vec::new(),
            },
        );
    }
}

fn add_shared(probes: &mut Probes) -> HashMap<VarId, usize> {
    let Shader { module, usage, .. } = probes.shader;
    let addresses = Addresses::of(module, usage);
    let (mut shared, mut reads) = (HashMap::new(), reads_of_shared(probes));
    for (id, variable) in module.variables.iter().enumerate() {
        if variable.storage != Storage::Shared || !usage.is_used((id, 0)) {
            continue;
        }
        let Some(layout) = tight(&variable.ty) else {
            for check in [Code::Race, Code::UninitRead] {
                let name = variable.token..variable.token + 1;
                probes.cannot_check(check, &name, "glassay cannot evaluate its size");
            }
            continue;
        };
        let name = variable.name.to_string();
        let (access, by_vector) = (
            usage.access((id, 0)),
            addresses.of_variable(id).whole_vectors,
        );
        let memory = probes
            .program
            .add_shared(SharedVariable { name, layout }, access, by_vector);
        let reads = reads.remove(&id).unwrap_or_default();
        probes.program.memories[memory].reads_can_race = reads.can_race;
        screen(memory, reads.count, probes);
        shared.insert(id, memory);
    }
    shared
}
