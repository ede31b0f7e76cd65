//! The specification's rules for `glMemoryBarrier` (section 7.12.2), which running cannot check.

use std::ops::Range;

use super::views::{Bound, View};
use crate::model::words::joined;
use crate::model::{Access, Barriers, Code, Finding, Level, Place, Role};

/// One access to part of a resource: texels through all levels, or bytes.
#[derive(Clone, Debug)]
pub struct Use {
    pub resource: usize,
    pub part: Range<usize>,
    pub writes: bool,
    /// Any one of these bits orders it after earlier shaders.
    pub needs: Barriers,
    pub by_shader: bool,
    /// Whether a later write is sure to touch what it read.
    pub exact: bool,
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
            needs,
            by_shader: false,
            exact: true,
            verb,
        }
    }

    /// `glGenerateMipmap`. The specification names no bit for it, so any likely one is accepted.
    #[allow(dead_code, reason = "for the executor's transfers")]
    pub fn by_mipmapping(resource: usize) -> Self {
        let likely = Barriers::TEXTURE_UPDATE | Barriers::TEXTURE_FETCH | Barriers::FRAMEBUFFER;
        Self::by_command(resource, likely, MIPMAPS)
    }

    pub fn by_shader(bound: &Bound) -> Vec<Self> {
        let (variable, whole) = (bound.variable, bound.view.span(&bound.variable.role));
        let (needs, verb) = match variable.role {
            Role::Image { .. } => (Barriers::SHADER_IMAGE_ACCESS, "accessed as an image"),
            Role::Sampler { .. } => (Barriers::TEXTURE_FETCH, "sampled"),
            Role::Storage(_) => (Barriers::SHADER_STORAGE, "accessed as a storage block"),
            Role::Uniform(_) => (Barriers::UNIFORM, "read as a uniform block"),
            Role::Counters(_) => (Barriers::ATOMIC_COUNTER, "accessed as atomic counters"),
        };
        // Which levels a sampler reads is not known before it runs.
        let exact = !matches!((&variable.role, &bound.view), (Role::Sampler { .. }, View::Image { shape, .. }) if shape.levels > 1);
        let all = [(0..usize::MAX, variable.access)];
        let members = if variable.member_access.is_empty() {
            &all[..]
        } else {
            &variable.member_access
        };
        let one = |(range, access): &(Range<usize>, Access)| {
            let part =
                whole.start + range.start..whole.start.saturating_add(range.end).min(whole.end);
            Self {
                resource: bound.resource,
                part,
                writes: access.changes(),
                needs,
                by_shader: true,
                exact,
                verb,
            }
        };
        members
            .iter()
            .filter(|(_, access)| !access.is_empty())
            .map(one)
            .collect()
    }
}

struct Earlier {
    access: Use,
    /// The bits issued since.
    issued: Barriers,
    step: usize,
}

/// What shaders have touched, and the barriers issued since.
#[derive(Default)]
pub struct Hazards(Vec<Earlier>);

impl Hazards {
    pub fn issue(&mut self, barriers: Barriers) {
        self.0
            .iter_mut()
            .for_each(|earlier| earlier.issued |= barriers);
    }

    pub fn record(&mut self, access: Use, step: usize) {
        if access.by_shader && (access.writes || access.exact) {
            let key = |access: &Use| (access.resource, access.part.clone(), access.writes);
            self.0
                .retain(|earlier| key(&earlier.access) != key(&access));
            self.0.push(Earlier {
                access,
                issued: Barriers::empty(),
                step,
            });
        }
    }

    fn unordered(&self, access: &Use) -> Option<&Earlier> {
        let conflicts = |Earlier {
                             access: earlier,
                             issued,
                             ..
                         }: &&Earlier| {
            let overlaps = earlier.resource == access.resource
                && earlier.part.start < access.part.end
                && access.part.start < earlier.part.end;
            overlaps && (earlier.writes || access.writes) && !issued.intersects(access.needs)
        };
        self.0
            .iter()
            .filter(conflicts)
            .max_by_key(|earlier| earlier.access.writes)
    }

    /// The bits to issue before `access`.
    pub fn needed(&self, access: &Use) -> Barriers {
        if self.unordered(access).is_some() {
            access.needs
        } else {
            Barriers::empty()
        }
    }

    /// The finding, if the application's barriers leave `access` unordered.
    pub fn judge(&self, access: &Use, name: &str, place: Option<&Place>) -> Option<Finding> {
        let earlier = self.unordered(access)?;
        let (verb, did) = if earlier.access.writes {
            (access.verb, "wrote")
        } else {
            ("written", "read")
        };
        let unspecified = access.verb == MIPMAPS;
        let needs = if unspecified {
            Barriers::TEXTURE_UPDATE | Barriers::TEXTURE_FETCH | Barriers::FRAMEBUFFER
        } else {
            access.needs
        };
        let message = format!(
            "`{name}` is {verb} after step {} {did} it, with no {} between them",
            earlier.step,
            needs.gl_names()
        );
        let mut finding = Finding::new(Code::MissingBarrier, message).at(place);
        if !earlier.issued.is_empty() {
            finding = finding.note(format!(
                "issued since: {}; a bit names the later use, not the earlier one",
                joined(earlier.issued.names(), ", ")
            ));
        }
        let bit = if unspecified {
            "all".to_owned()
        } else {
            needs.names().swap_remove(0)
        };
        if unspecified {
            finding.level = Level::Warning;
            finding = finding.note("the specification names no bit for glGenerateMipmap");
        }
        Some(
            finding.help(format!(
                "put `barrier = [\"{bit}\"]` before this step, and that glMemoryBarrier in the application"
            )),
        )
    }
}

/// The verb of the one use for which the specification names no bit.
pub const MIPMAPS: &str = "mipmapped";
