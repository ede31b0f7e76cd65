//! One access to part of a resource, and the barrier bit that it needs (section 7.12.2).

use std::ops::Range;

use super::views::{Bound, View};
use crate::model::{Access, Barriers, DrawUse, Role, Variable};

/// What an access means for those that come later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aftermath {
    /// It is over when its call returns, or GL orders it before later shaders.
    None,
    /// It may still be under way when a later shader starts.
    Lingers,
    /// It replaces the contents, and GL orders that before later shaders.
    Overwrites,
}

/// One access to part of a resource: texels through all levels, or bytes.
#[derive(Clone, Debug)]
pub struct Use {
    pub resource: usize,
    pub part: Range<usize>,
    /// Whether a shader stores to it. GL itself orders a command's write after earlier reads.
    pub writes: bool,
    /// Whether what the part held before matters to it.
    pub observes: bool,
    /// Any one of these bits orders it after earlier shaders.
    pub needs: Barriers,
    /// Whether `needs` is a guess, as the specification names no bit.
    pub is_unspecified: bool,
    pub aftermath: Aftermath,
    /// Completes "`name` is …".
    pub verb: &'static str,
}

impl Use {
    /// An access to a whole resource by a GL command.
    pub fn by_command(resource: usize, needs: Barriers, verb: &'static str) -> Self {
        Self {
            resource,
            part: 0..usize::MAX,
            writes: false,
            observes: true,
            needs,
            is_unspecified: false,
            aftermath: Aftermath::None,
            verb,
        }
    }

    /// `glGenerateMipmap`. The specification names no bit for it, so any likely one is accepted.
    pub fn by_mipmapping(resource: usize) -> Self {
        let likely = Barriers::TEXTURE_UPDATE | Barriers::TEXTURE_FETCH | Barriers::FRAMEBUFFER;
        Self {
            is_unspecified: true,
            ..Self::by_command(resource, likely, "mipmapped")
        }
    }

    /// The CPU's access to some bytes through a persistent mapping. No bit alone orders it.
    pub fn by_mapping(resource: usize, part: Range<usize>, writes: bool) -> Self {
        let verb = if writes {
            "written through a mapping"
        } else {
            "read through a mapping"
        };
        Self {
            part,
            writes,
            ..Self::by_command(resource, Barriers::empty(), verb)
        }
    }

    /// A draw's use of a whole resource. What a draw's own shaders store is not followed.
    pub fn by_draw(resource: usize, purpose: DrawUse) -> Self {
        let (needs, verb) = match purpose {
            DrawUse::Vertices => (Barriers::VERTEX_ATTRIB_ARRAY, "drawn as vertices"),
            DrawUse::Indices => (Barriers::ELEMENT_ARRAY, "drawn as indices"),
            DrawUse::Indirect => (Barriers::COMMAND, "read as a draw's arguments"),
            DrawUse::Uniforms => (Barriers::UNIFORM, "read as a draw's uniform block"),
            DrawUse::Storage => (Barriers::SHADER_STORAGE, "read as a draw's storage block"),
            DrawUse::Counters => (Barriers::ATOMIC_COUNTER, "read as a draw's atomic counters"),
            DrawUse::Sampled => (Barriers::TEXTURE_FETCH, "sampled by a draw"),
            DrawUse::Images => (Barriers::SHADER_IMAGE_ACCESS, "read as an image by a draw"),
            DrawUse::Framebuffer => {
                return Self::by_command(resource, Barriers::FRAMEBUFFER, "drawn to");
            }
        };
        Self::by_command(resource, needs, verb).lingering()
    }

    /// A command's read that the device makes in its own time, such as a vertex fetch.
    pub fn lingering(mut self) -> Self {
        self.aftermath = Aftermath::Lingers;
        self
    }

    /// A command that replaces all of the part: a clear, an upload, or the target of a copy.
    pub fn overwriting(mut self) -> Self {
        (self.aftermath, self.observes) = (Aftermath::Overwrites, false);
        self
    }

    pub fn by_shader(bound: &Bound) -> Vec<Self> {
        let uses =
            |part, has_levels| Self::by_variable(bound.variable, bound.resource, part, has_levels);
        let role = &bound.variable.role;
        let (View::Image { shape, seen, .. }, Role::Sampler { .. }) = (&bound.view, role) else {
            return uses(bound.view.span(role), false).collect();
        };
        // A view of some layers has gaps between its levels, so each is a part of its own.
        let levels = seen.shape.levels;
        let parts = (0..levels).map(|level| seen.level_span(shape, level));
        parts.flat_map(|part| uses(part, levels > 1)).collect()
    }

    /// The accesses of a variable that is given `whole`: one for each member that it uses.
    pub fn by_variable(
        variable: &Variable,
        resource: usize,
        whole: Range<usize>,
        has_levels: bool,
    ) -> impl Iterator<Item = Self> {
        let (needs, verb) = match variable.role {
            Role::Image { .. } => (Barriers::SHADER_IMAGE_ACCESS, "accessed as an image"),
            Role::Sampler { .. } => (Barriers::TEXTURE_FETCH, "sampled"),
            Role::Storage(_) => (Barriers::SHADER_STORAGE, "accessed as a storage block"),
            Role::Uniform(_) => (Barriers::UNIFORM, "read as a uniform block"),
            Role::Counters(_) => (Barriers::ATOMIC_COUNTER, "accessed as atomic counters"),
        };
        // Which levels a sampler reads is not known, so a later store may well miss them.
        let aftermath = match variable.role {
            Role::Sampler { .. } if has_levels => Aftermath::None,
            _ => Aftermath::Lingers,
        };
        let members = &variable.member_access;
        let all = (members.is_empty()).then_some((0..usize::MAX, variable.access));
        let one = move |(range, access): (Range<usize>, Access)| Self {
            resource,
            part: whole.start + range.start..whole.start.saturating_add(range.end).min(whole.end),
            writes: access.changes(),
            observes: access.observes(),
            needs,
            is_unspecified: false,
            aftermath,
            verb,
        };
        let used = members.iter().cloned().chain(all);
        used.filter(|(_, access)| !access.is_empty()).map(one)
    }
}
