//! Samples, which the probes do not follow texel by texel.
//!
//! Which texels a filter reads is up to the driver. A probe can be sure of a fault only where a
//! whole level is unwritten, or at the texel under the sample point. What lies between is
//! reported as not checked.

use crate::device::gl::resources::Resources;
use crate::device::job::Job;
use crate::model::{Code, Filter, NotChecked, Role, Shape, UniformValue, Wrap};
use crate::plan::views::{Bound, View};
use crate::sanitize::records::{Record, SampledLevels};
use crate::sanitize::{Instrumented, SampleDetail};

/// How much is written of each level of a sampled texture, as one bit a level.
#[derive(Default)]
struct Levels {
    blank: u32,
    partial: u32,
}

impl Levels {
    fn of(job: &Job, resources: &Resources, bound: &Bound, shape: &Shape) -> Self {
        let mut levels = Self::default();
        let Some(written) = &job.written[bound.resource] else {
            return levels;
        };
        // Such a sample may read only the border, however blank the level is.
        let wrap = resources.get(bound.resource).sampling.wrap;
        let has_border = wrap.contains(&Wrap::ClampToBorder);
        for level in 0..shape.levels {
            let texels = shape.level_start(level)..shape.level_start(level + 1);
            match written.count(texels.clone()) {
                0 if !has_border => levels.blank |= 1 << level,
                count if count < texels.len() => levels.partial |= 1 << level,
                _ => {}
            }
        }
        levels
    }
}

/// What the probes need to know of each sampler's levels.
pub fn uniforms(job: &Job, resources: &Resources) -> Vec<UniformValue> {
    let mut uniforms = Vec::new();
    for bound in job.bound {
        let (Role::Sampler { .. }, View::Image { shape, .. }) = (&bound.variable.role, &bound.view)
        else {
            continue;
        };
        let picks_one_level = matches!(
            resources.get(bound.resource).sampling.filter,
            Filter::Nearest | Filter::NearestMipmapNearest | Filter::LinearMipmapNearest
        );
        let levels = SampledLevels {
            blank: Levels::of(job, resources, bound, shape).blank,
            blends: u32::from(!picks_one_level),
            count: shape.levels,
        };
        uniforms.extend(levels.uniforms(bound.index));
    }
    uniforms
}

/// The samples that could hide a fault from the probes.
pub fn unseen_reads(job: &Job, resources: &Resources, program: &Instrumented) -> Vec<NotChecked> {
    let mut unseen = Vec::new();
    for &(slot, detail) in &program.sampled {
        let bound = job.bound.iter().find(|bound| bound.index == slot);
        let (Some(bound), Some(memory)) = (bound, program.setup.slots[slot].memory) else {
            continue;
        };
        let View::Image { shape, .. } = &bound.view else {
            continue;
        };
        let mut add = |code: Code, state: &str| {
            let reason = format!(
                "`{}` is sampled while {state}, and glassay cannot see every texel that is read",
                bound.name
            );
            unseen.push(NotChecked::new(code, reason));
        };

        let Levels { blank, partial } = Levels::of(job, resources, bound, shape);
        let all_levels = (1 << shape.levels) - 1;
        let depends_on_level = blank != 0 && blank != all_levels;
        if partial != 0 || (detail == SampleDetail::Nothing && depends_on_level) {
            add(Code::UninitRead, "part of it is unwritten");
        }
        // Reading one level while writing the next is how mipmaps are made, and is followed.
        let is_followed = detail == SampleDetail::CentralTexel && shape.levels > 1;
        if program.memories[memory].access.changes() && !is_followed {
            add(Code::Race, "the same dispatch writes it");
        }
    }
    unseen
}
