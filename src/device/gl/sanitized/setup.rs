//! Decides which shadows a dispatch needs, and which of them the device has room for.

use crate::device::gl::resources::Resources;
use crate::device::job::Job;
use crate::device::report::Report;
use crate::device::shadowed::{self, Shadowed};
use crate::gpu::Context;
use crate::model::words::thousands;
use crate::model::{Code, Interface, NotChecked, Role};
use crate::sanitize::arena;
use crate::sanitize::setup::{Memory, Setup};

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
    let interface = job.interface;
    let (mut setup, shadowed) = shadowed::describe(job, |id| resources.get(id).facts.locations());
    // Half is left for the driver's padding, which is unknown.
    setup.has_shared_room = interface.shared_bytes * 2 < context.limits().shared_bytes.into();
    if context.driver().is_es() {
        setup.arena_binding = free_storage_binding(interface);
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
