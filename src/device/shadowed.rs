//! Gives each resource of a job a memory, and says what the checks must keep for it.

use super::job::{Job, ResourceId};
use crate::model::{Access, Addressing, Role};
use crate::plan::groups;
use crate::plan::views::{Bound, View};
use crate::sanitize::setup::{Memory, Setup, Slot, Space};

/// The resource behind one of a setup's memories.
pub struct Shadowed<'a> {
    pub resource: ResourceId,
    pub name: &'a str,
    pub locations: usize,
}

/// The setup, and the resource of each of its memories. `locations` gives a resource's size.
pub fn describe<'a>(
    job: &Job<'a>,
    locations: impl Fn(ResourceId) -> usize,
) -> (Setup, Vec<Shadowed<'a>>) {
    let checks = job.checks;
    let mut setup = Setup {
        local_size: job.grid.local_size,
        slots: job.interface.variables.iter().map(Slot::unbound).collect(),
        // The shader's counter must be able to pass it without wrapping.
        loop_budget: checks.loop_budget.clamp(1, u32::MAX - 2),
        silenced: checks.silenced.clone(),
        coverage: checks.coverage,
        ..Setup::default()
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
                locations: locations(bound.resource),
            });
            shadowed.len() - 1
        });
        let (memory, slot) = (&mut setup.memories[id], &mut setup.slots[bound.index]);
        memory.access |= bound.variable.access;
        slot.memory = Some(id);
        slot.has_elements = bound.view.size(role).is_some_and(|size| size[0] > 0);
        if let View::Image { seen, format, .. } = bound.view {
            memory.traced |= checks.traces_stores && bound.variable.access.contains(Access::WRITE);
            slot.format = Some(format);
            if let Role::Sampler { .. } = role {
                slot.levels = seen.shape.levels;
            }
        }
    }

    (setup, shadowed)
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
        reads_can_race: true,
        by_vector: proved.whole_vectors && !needs_words,
        traced: false,
    }
}
