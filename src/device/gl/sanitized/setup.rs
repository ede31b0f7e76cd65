//! Decides which shadows a dispatch needs, and which of them the device has room for.

use crate::device::gl::resources::Resources;
use crate::device::job::{Job, ResourceId};
use crate::device::report::Report;
use crate::gpu::Context;
use crate::model::words::thousands;
use crate::model::{Access, Addressing, Code, Interface, NotChecked, Role};
use crate::plan::groups;
use crate::plan::views::{Bound, View};
use crate::sanitize::arena;
use crate::sanitize::setup::{Memory, Setup, Slot, Space};

/// The resource behind one of a setup's memories.
pub struct Shadowed<'a> {
    pub resource: ResourceId,
    pub name: &'a str,
    pub locations: usize,
}

/// Words that the arena may have.
pub fn arena_capacity(context: &Context) -> usize {
    let bytes = context.driver().limit("GL_MAX_SHADER_STORAGE_BLOCK_SIZE");
    bytes.min(1 << 30) as usize / 4
}

/// The setup, and the resource of each of its memories. Checks that are given up are reported.
pub fn choose<'a>(
    context: &Context,
    job: &Job<'a>,
    resources: &Resources,
    report: &mut Report,
) -> (Setup, Vec<Shadowed<'a>>) {
    let (interface, checks) = (job.interface, job.checks);
    let mut setup = Setup {
        local_size: job.grid.local_size,
        slots: interface.variables.iter().map(Slot::unbound).collect(),
        memories: Vec::new(),
        // The shader's counter must be able to pass it without wrapping.
        loop_budget: checks.loop_budget.clamp(1, u32::MAX - 2),
        silenced: checks.silenced.clone(),
        coverage: checks.coverage,
        follows_infinities: false,
        // Half is left for the driver's padding, which is unknown.
        has_shared_room: interface.shared_bytes * 2 < context.limits().shared_bytes.into(),
        arena_binding: match context.driver().is_es() {
            true => free_storage_binding(interface),
            false => 0,
        },
    };
    let mut shadowed: Vec<Shadowed> = Vec::new();
    for bound in job.bound {
        let role = &bound.variable.role;
        if matches!(role, Role::Uniform(_) | Role::Counters(_)) {
            continue;
        }
        // Variables that are bound to one resource share its memory, and so can race.
        let known = shadowed
            .iter()
            .position(|known| known.resource == bound.resource);
        let id = known.unwrap_or_else(|| {
            setup
                .memories
                .push(new_memory(job, bound, setup.looks_for_races()));
            shadowed.push(Shadowed {
                resource: bound.resource,
                name: bound.name,
                locations: resources.get(bound.resource).facts.locations(),
            });
            shadowed.len() - 1
        });
        let (memory, slot) = (&mut setup.memories[id], &mut setup.slots[bound.index]);
        memory.access |= bound.variable.access;
        slot.memory = Some(id);
        if let View::Image { seen, format, .. } = bound.view {
            memory.traced |= checks.traces_stores && bound.variable.access.contains(Access::WRITE);
            slot.format = Some(format);
            if let Role::Sampler { .. } = role {
                slot.levels = seen.shape.levels;
            }
        }
    }

    let reserved = arena::reserved_words(interface.shared_bytes > 0);
    let room = arena_capacity(context).saturating_sub(reserved);
    shrink_to_fit(&mut setup.memories, &shadowed, room, report);
    (setup, shadowed)
}

fn free_storage_binding(interface: &Interface) -> u32 {
    let is_taken = |point: &u32| {
        interface.variables.iter().any(|variable| {
            matches!(variable.role, Role::Storage(_)) && variable.binding.unwrap_or(0) == *point
        })
    };
    (0..).find(|point| !is_taken(point)).unwrap_or(0)
}

/// The memory of a resource, before any access to it is counted.
fn new_memory(job: &Job, bound: &Bound, looks_for_races: bool) -> Memory {
    // What is proved of one variable says nothing of another that names the same resource.
    let names = job
        .bound
        .iter()
        .filter(|other| other.resource == bound.resource);
    let proved = match names.count() {
        1 => bound.variable.addressing,
        _ => Addressing::default(),
    };
    let can_race = proved.own_axes < groups::axes(job.grid.invocations());
    let tracks_init = job.written[bound.resource].is_some();
    // A read of what is unwritten is matched with its race by the word.
    let needs_words = tracks_init && bound.variable.access.observes();
    Memory {
        space: match bound.view {
            View::Image { .. } => Space::Image,
            View::Buffer(_) => Space::Buffer,
        },
        access: Access::empty(),
        tracks_init,
        tracks_races: looks_for_races && can_race,
        by_vector: proved.whole_vectors && !needs_words,
        traced: false,
    }
}

/// Gives up the largest optional shadows until the rest fit in `room` words. The preview's
/// traces go first, since no check depends on them.
fn shrink_to_fit(memories: &mut [Memory], shadowed: &[Shadowed], room: usize, report: &mut Report) {
    let words = |memory: &Memory, of: &Shadowed| memory.shadow_words(of.locations);
    loop {
        let each = memories.iter().zip(shadowed);
        if each.map(|(memory, of)| words(memory, of)).sum::<usize>() <= room {
            return;
        }
        let optional = (memories.iter_mut().zip(shadowed))
            .filter(|(memory, _)| memory.traced || memory.race_words().count > 0);
        let largest = optional.max_by_key(|(memory, of)| (memory.traced, words(memory, of)));
        let Some((memory, of)) = largest else {
            return;
        };
        if memory.traced {
            memory.traced = false;
            continue;
        }
        memory.tracks_races = false;
        let reason = format!(
            "the shadow of `{}`, with {} locations, does not fit in a storage block of this device",
            of.name,
            thousands(of.locations)
        );
        report.not_checked.push(NotChecked::new(Code::Race, reason));
    }
}
