//! How many invocations a dispatch needs, where the case leaves that to a resource.

use super::groups::axes;
use super::views::{Bound, Facts};
use crate::model::words::tuple;
use crate::model::{Result, Role, invalid};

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
    pub fn invocations(&self) -> [u32; 3] {
        std::array::from_fn(|i| self.groups[i].saturating_mul(self.local_size[i]))
    }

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
    let views = bound.iter().filter(|bound| bound.resource == resource);
    let seen = views
        .min_by_key(|bound| !bound.variable.access.changes())
        .and_then(|bound| bound.view.size(&bound.variable.role));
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
    let writes_tail = |bound: &&Bound| {
        let uses = &bound.variable.member_access;
        uses.is_empty()
            || uses
                .iter()
                .any(|(range, access)| range.end == usize::MAX && access.changes())
    };
    let written = bound
        .iter()
        .filter(|bound| bound.variable.access.changes())
        .filter(writes_tail);
    let sized = written.filter_map(|bound| Some((bound, bound.view.size(&bound.variable.role)?)));
    let (target, size) =
        sized.min_by_key(|(bound, _)| !matches!(bound.variable.role, Role::Image { .. })).ok_or_else(|| {
            invalid!("the shader writes no image or unsized array to take a size from; give `threads` or `groups`")
        })?;
    if axes(local_size)
        > target
            .variable
            .role
            .texture()
            .map_or(1, |(kind, _)| kind.axes())
    {
        let (local_size, name) = (tuple(local_size), target.name);
        return Err(invalid!(
            "the local size {local_size} has more dimensions than `{name}`; give `threads` or `groups`"
        ));
    }
    Ok((target.name, size))
}
