//! Samples, which the probes do not follow texel by texel.
//!
//! Which texels a filter reads is up to the driver. A probe can be sure of a fault only where a
//! whole level is unwritten, or at the texel under the sample point. What lies between is
//! reported as not checked.

use crate::device::job::Job;
use crate::model::{Code, NotChecked, Role, UniformValue, Wrap};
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
    fn of(job: &Job, bound: &Bound) -> Self {
        let mut levels = Self::default();
        let (
            Some(written),
            View::Image {
                shape,
                seen,
                sampling,
                ..
            },
        ) = (&job.written[bound.resource], &bound.view)
        else {
            return levels;
        };
        // Such a sample may read only the border, however blank the level is.
        let has_border = sampling.wrap.contains(&Wrap::ClampToBorder);
        for level in 0..sampling.reachable_levels(seen.shape.levels) {
            let texels = seen.level_span(shape, level);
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
pub fn uniforms(job: &Job) -> Vec<UniformValue> {
    let mut uniforms = Vec::new();
    for bound in job.bound {
        let (Role::Sampler { .. }, View::Image { seen, sampling, .. }) =
            (&bound.variable.role, &bound.view)
        else {
            continue;
        };
        let (minify, _) = sampling.filters(seen.shape.levels);
        let count = sampling.reachable_levels(seen.shape.levels);
        let [least, greatest] = sampling.lod.map(|lod| lod.clamp(0.0, (count - 1) as f32));
        let levels = SampledLevels {
            blank: Levels::of(job, bound).blank,
            blends: u32::from(minify.blends_levels()),
            count,
            lod: [sampling.lod_bias, least.min(greatest), greatest].map(f32::to_bits),
        };
        uniforms.extend(levels.uniforms(bound.index));
    }
    uniforms
}

/// The samples that could hide a fault from the probes.
pub fn unseen_reads(job: &Job, program: &Instrumented) -> Vec<NotChecked> {
    let mut unseen = Vec::new();
    for &(slot, detail) in &program.sampled {
        let bound = job.bound.iter().find(|bound| bound.index == slot);
        let (Some(bound), Some(_)) = (bound, program.setup.slots[slot].memory) else {
            continue;
        };
        let View::Image { seen, sampling, .. } = &bound.view else {
            continue;
        };
        let mut add = |code: Code, state: &str| {
            let reason = format!(
                "`{}` is sampled while {state}, and glassay cannot see every texel that is read",
                bound.name
            );
            unseen.push(NotChecked::new(code, reason));
        };

        let Levels { blank, partial } = Levels::of(job, bound);
        let all_levels = (1 << sampling.reachable_levels(seen.shape.levels)) - 1;
        let depends_on_level = blank != 0 && blank != all_levels;
        if partial != 0 || (detail == SampleDetail::Nothing && depends_on_level) {
            add(Code::UninitRead, "part of it is unwritten");
        }
        // Reading one level while writing the next is how mipmaps are made, and is followed.
        let is_followed = detail == SampleDetail::CentralTexel && seen.shape.levels > 1;
        let sampled = bound.view.span(&bound.variable.role);
        let overlaps = |other: &Bound| {
            let written = other.view.span(&other.variable.role);
            other.resource == bound.resource
                && written.start.max(sampled.start) < written.end.min(sampled.end)
        };
        if job.changed().any(overlaps) && !is_followed {
            add(Code::Race, "the same dispatch writes it");
        }
    }
    unseen
}
