//! From the sanitizer's numbers back to the user's names.

use super::ids::IdUses;
use super::instrumented::DispatchInfo;
use crate::model::Layout;
use crate::model::region::{coordinates, show_coordinates};
use crate::plan::views::{Bound, View};

impl DispatchInfo<'_> {
    pub(super) fn id_uses(&self) -> &IdUses {
        self.program.id_uses.get_or_init(|| IdUses::of(self.shader))
    }

    pub fn bound(&self, slot: usize) -> Option<&Bound<'_>> {
        self.bound.iter().find(|bound| bound.index == slot)
    }

    /// The name of the resource that is bound to a variable.
    pub fn resource(&self, slot: usize) -> &str {
        match self.bound(slot) {
            Some(bound) => bound.name,
            None => &self.program.setup.slots[slot].name,
        }
    }

    /// The name of a resource or a shared variable.
    pub fn memory_name(&self, memory: usize, slot: Option<usize>) -> &str {
        match slot {
            Some(slot) => self.resource(slot),
            None => self
                .program
                .shared_variable(memory)
                .map_or("", |shared| &shared.name),
        }
    }

    /// The global id of an invocation, from its index in the whole dispatch.
    pub fn invocation(&self, index: u32) -> [u32; 3] {
        coordinates(self.grid.invocations(), index as usize)
    }

    /// The global id of an invocation, from the index of its group and its index within that.
    pub fn invocation_in_group(&self, group: u32, local: u32) -> [u32; 3] {
        let local_size = self.grid.local_size;
        let group = coordinates(self.grid.groups, group as usize);
        let local = coordinates(local_size, local as usize);
        std::array::from_fn(|axis| group[axis] * local_size[axis] + local[axis])
    }

    /// The image, level and coordinates of a location, if it is a texel.
    pub fn texel(&self, slot: usize, location: u32) -> Option<(String, u32, [u32; 3])> {
        let bound = self.bound(slot)?;
        let View::Image { shape, .. } = &bound.view else {
            return None;
        };
        let (level, at) = shape.locate(location as usize);
        Some((bound.name.to_owned(), level, at))
    }

    /// A location as the user would name it.
    pub fn describe(&self, memory: usize, slot: Option<usize>, location: u32) -> String {
        self.name(memory, slot, location as usize, false)
    }

    /// The same for a location of the shadow, which may stand for a whole vector.
    pub fn describe_shadowed(&self, memory: usize, slot: Option<usize>, location: u32) -> String {
        let by_vector = self.program.memories[memory].by_vector;
        self.name(memory, slot, location as usize, by_vector)
    }

    fn name(&self, memory: usize, slot: Option<usize>, location: usize, by_vector: bool) -> String {
        if let Some(shared) = self.program.shared_variable(memory) {
            // Each group of a batch has its own run of locations.
            let offset = location % shared.locations() * 4;
            return format!(
                "`{}{}`",
                shared.name,
                path(&shared.layout, offset, by_vector)
            );
        }
        let Some(bound) = slot.and_then(|slot| self.bound(slot)) else {
            return format!("location {location}");
        };
        let name = bound.name;
        match &bound.view {
            View::Image { shape, .. } => {
                let (level, at) = shape.locate(location);
                let texel = show_coordinates(shape.size, at);
                match level {
                    0 => format!("texel {texel} of `{name}`"),
                    _ => format!("texel {texel} of level {level} of `{name}`"),
                }
            }
            View::Buffer(range) => {
                let offset = (location * 4).saturating_sub(range.start);
                let layout = bound.variable.role.layout();
                let member = layout.map(|layout| path(layout, offset, by_vector));
                format!(
                    "`{}` of `{name}`",
                    member.unwrap_or_default().trim_start_matches('.')
                )
            }
        }
    }
}

/// The members and indices that lead to a byte. With `by_vector` they stop at its vector.
fn path(layout: &Layout, offset: usize, by_vector: bool) -> String {
    let mut path = layout.path_to(offset).unwrap_or_default();
    // Only a path that leads into a vector does not resolve.
    if by_vector && layout.resolve(&path).is_none() {
        path.truncate(path.rfind(['.', '[']).unwrap_or(0));
    }
    path
}
