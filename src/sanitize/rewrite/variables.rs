//! Matches the shader's variables with the setup's slots and memories.
//!
//! An image, a sampler or a block is known by its *handle*: its variable, and which element of
//! that it is. Where the shader chooses one at run time, it computes the handle's number too.

use std::collections::HashMap;

use crate::glsl::addressing::Addresses;
use crate::glsl::ast::{Expr, Storage, VarId};
use crate::glsl::declared::{element_names, tight};
use crate::glsl::usage::Handle;
use crate::model::{Code, bounds};
use crate::sanitize::instrumented::SharedVariable;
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

fn add_shared(probes: &mut Probes) -> HashMap<VarId, usize> {
    let Shader { module, usage, .. } = probes.shader;
    let addresses = Addresses::of(module, usage);
    let mut shared = HashMap::new();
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
        shared.insert(id, memory);
    }
    shared
}
