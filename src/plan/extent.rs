//! How many invocations a dispatch needs, where the case leaves that to a resource.

use super::groups::axes;
use super::views::{Bound, Facts};
use crate::model::region::{coordinates, linear};
use crate::model::words::tuple;
use crate::model::{Result, Variable, invalid};

/// How large a dispatch is, and how that was decided.
#[derive(Clone, Debug)]
pub struct Grid {
    pub local_size: [u32; 3],
    pub groups: [u32; 3],
    /// What was asked for, where glassay rounded it up to whole groups.
    pub threads: Option<[u32; 3]>,
    /// The resource whose size was taken for want of any other.
    pub inferred_from: Option<String>,
}

impl Grid {
    /// Along each axis.
    pub fn invocations(&self) -> [u32; 3] {
        std::array::from_fn(|i| self.groups[i].saturating_mul(self.local_size[i]))
    }

    /// The `gl_GlobalInvocationID` of a group's lane.
    pub fn global_id(&self, group: usize, lane: usize) -> [u32; 3] {
        let (group, local) = (
            coordinates(self.groups, group),
            coordinates(self.local_size, lane),
        );
        [0, 1, 2].map(|axis| group[axis] * self.local_size[axis] + local[axis])
    }

    /// The group and the lane of an invocation, if the dispatch has it.
    pub fn group_and_lane(&self, id: [u32; 3]) -> Option<(u32, usize)> {
        let size = self.local_size;
        (0..3)
            .all(|axis| id[axis] < self.invocations()[axis])
            .then(|| {
                let group = linear(self.groups, [0, 1, 2].map(|axis| id[axis] / size[axis]));
                (
                    group as u32,
                    linear(size, [0, 1, 2].map(|axis| id[axis] % size[axis])),
                )
            })
    }

    /// For a finding that a wrong guess at the size could have caused.
    pub fn inference_note(&self) -> Option<String> {
        Some(format!(
            "the size of the dispatch, {}, was inferred from `{}`",
            tuple(self.threads?),
            self.inferred_from.as_ref()?
        ))
    }
}

/// The part of the resource that this dispatch binds, or else all of it.
pub fn over(name: &str, resource: usize, facts: &Facts, bound: &[Bound]) -> Result<[u32; 3]> {
    let bindings = bound.iter().filter(|bound| bound.resource == resource);
    let written_or_first = bindings.min_by_key(|bound| !bound.variable.access.changes());
    let seen = written_or_first.and_then(|bound| bound.view.size(&bound.variable.role));
    let whole = match facts {
        Facts::Image { shape, .. } => Some(shape.size),
        Facts::Buffer { len, layout, .. } => {
            layout.tail().map(|tail| [tail.len(*len) as u32, 1, 1])
        }
    };
    seen.or(whole).ok_or_else(|| {
        invalid!("`{name}` has no unsized array to dispatch over; give `threads` or `groups`")
    })
}

/// The first image that the shader writes, or else the first unsized array.
pub fn inferred<'a>(bound: &[Bound<'a>], local_size: [u32; 3]) -> Result<(&'a str, [u32; 3])> {
    let written = bound
        .iter()
        .filter(|bound| is_written_throughout(bound.variable));
    let sized = written.filter_map(|bound| Some((bound, bound.view.size(&bound.variable.role)?)));
    let image_or_first = sized.min_by_key(|(bound, _)| bound.variable.role.texture().is_none());
    let Some((target, size)) = image_or_first else {
        return Err(invalid!(
            "the shader writes no image or unsized array to take a size from; \
             give `threads` or `groups`"
        ));
    };
    let target_axes = target
        .variable
        .role
        .texture()
        .map_or(1, |(kind, _)| kind.axes());
    if axes(local_size) > target_axes {
        let (local_size, name) = (tuple(local_size), target.name);
        return Err(invalid!(
            "the local size {local_size} has more dimensions than `{name}`; \
             give `threads` or `groups`"
        ));
    }
    Ok((target.name, size))
}

/// Whether the shader changes an image, or a block's unsized array and not just its other members.
fn is_written_throughout(variable: &Variable) -> bool {
    let mut members = variable.member_access.iter();
    let changes_array = members.any(|(bytes, access)| bytes.end == usize::MAX && access.changes());
    variable.access.changes() && (variable.member_access.is_empty() || changes_array)
}
