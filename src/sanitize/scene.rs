//! The dispatch that findings are worded for: from the sanitizer's numbers back to the user's names.

use super::Instrumented;
use crate::model::Layout;
use crate::model::region::{coordinates, show_coordinates};
use crate::plan::extent::Grid;
use crate::plan::views::{Bound, View};

pub struct Scene<'a> {
    pub program: &'a Instrumented,
    pub bound: &'a [Bound<'a>],
    pub grid: &'a Grid,
}

impl Scene<'_> {
    pub fn bound(&self, slot: usize) -> Option<&Bound<'_>> {
        self.bound.iter().find(|bound| bound.index == slot)
    }

    /// The name of the resource bound to a variable.
    pub fn resource(&self, slot: usize) -> &str {
        self.bound(slot)
            .map_or(&self.program.setup.slots[slot].name, |bound| bound.name)
    }

    pub fn invocation(&self, index: u32) -> [u32; 3] {
        coordinates(self.grid.invocations(), index as usize)
    }

    /// The global id of an invocation, from the index of its group and its index within that.
    pub fn invocation_in_group(&self, group: u32, local: u32) -> [u32; 3] {
        let Grid {
            groups, local_size, ..
        } = *self.grid;
        let (group, local) = (
            coordinates(groups, group as usize),
            coordinates(local_size, local as usize),
        );
        std::array::from_fn(|i| group[i] * local_size[i] + local[i])
    }

    pub fn texel(&self, slot: usize, location: u32) -> Option<(String, u32, [u32; 3])> {
        let Bound {
            name,
            view: View::Image { shape, .. },
            ..
        } = self.bound(slot)?
        else {
            return None;
        };
        let (level, at) = shape.locate(location as usize);
        Some(((*name).to_owned(), level, at))
    }

    /// A location as the user would name it.
    pub fn describe(&self, memory: usize, slot: Option<usize>, location: u32) -> String {
        self.name(memory, slot, location as usize, false)
    }

    /// The same for a location of the shadow, which may stand for a whole vector.
    pub fn describe_shadowed(&self, memory: usize, slot: Option<usize>, location: u32) -> String {
        self.name(
            memory,
            slot,
            location as usize,
            self.program.memories[memory].by_vector,
        )
    }

    fn name(&self, memory: usize, slot: Option<usize>, location: usize, by_vector: bool) -> String {
        let path = |layout: &Layout, offset: usize| {
            let mut path = layout.path_to(offset).unwrap_or_default();
            // Only a path that leads into a vector does not resolve.
            if by_vector && layout.resolve(&path).is_none() {
                path.truncate(path.rfind(['.', '[']).unwrap_or(0));
            }
            path
        };
        if let Some(shared) = self.program.shared_variable(memory) {
            return format!(
                "`{}{}`",
                shared.name,
                path(&shared.layout, location % shared.locations() * 4)
            );
        }
        match slot.and_then(|slot| self.bound(slot)) {
            Some(Bound {
                name,
                view: View::Image { shape, .. },
                ..
            }) => {
                let (level, at) = shape.locate(location);
                let of_level = if level > 0 {
                    format!(" of level {level}")
                } else {
                    String::new()
                };
                format!(
                    "texel {}{of_level} of `{name}`",
                    show_coordinates(shape.size, at)
                )
            }
            Some(Bound {
                name,
                variable,
                view: View::Buffer(range),
                ..
            }) => {
                let member = variable
                    .role
                    .layout()
                    .map(|layout| path(layout, (location * 4).saturating_sub(range.start)));
                format!(
                    "`{}` of `{name}`",
                    member.unwrap_or_default().trim_start_matches('.')
                )
            }
            None => format!("location {location}"),
        }
    }
}
