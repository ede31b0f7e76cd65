//! Reads that the probes do not follow location by location: samples, uniform blocks and counters.

use crate::exec::Session;
use crate::exec::planned::Planned;
use crate::exec::resources::Live;
use crate::model::{Code, Filter, Finding, NotChecked, Role, Shape, UniformValue, Wrap};
use crate::plan::views::{Bound, View};
use crate::sanitize::{Instrumented, Sight};

/// How much is written of each level of a sampled texture, as one bit a level.
struct Levels {
    blank: u32,
    partial: u32,
}

impl Levels {
    fn of(live: &Live, shape: &Shape) -> Self {
        let mut levels = Self {
            blank: 0,
            partial: 0,
        };
        let Some(written) = &live.written else {
            return levels;
        };
        for level in 0..shape.levels {
            let texels = shape.level_start(level)..shape.level_start(level + 1);
            match written.count(texels.clone()) {
                // A sample may read only the border.
                0 if !live.sampling.wrap.contains(&Wrap::ClampToBorder) => {
                    levels.blank |= 1 << level
                }
                count if count < texels.len() => levels.partial |= 1 << level,
                _ => {}
            }
        }
        levels
    }
}

impl Session {
    /// What `glassay_samples_blank` needs to know of each sampler.
    pub(super) fn sampling_uniforms(&self, planned: &Planned) -> Vec<UniformValue> {
        let uniform = |bound: &Bound| {
            let (Role::Sampler { .. }, View::Image { shape, .. }) =
                (&bound.variable.role, &bound.view)
            else {
                return None;
            };
            let live = self.resources.live(bound.resource);
            let blends = !matches!(
                live.sampling.filter,
                Filter::Nearest | Filter::NearestMipmapNearest | Filter::LinearMipmapNearest
            );
            let facts = [Levels::of(live, shape).blank, blends.into(), shape.levels];
            Some(UniformValue::uints(
                &format!("glassay_blank{}", bound.index),
                &facts,
            ))
        };
        planned.bound.iter().filter_map(uniform).collect()
    }

    /// Reads that the probes do not see texel by texel or word by word, where that could hide a fault.
    pub(super) fn sampling_gaps(
        &self,
        planned: &Planned,
        program: &Instrumented,
        resources: &[usize],
    ) -> Vec<NotChecked> {
        let mut gaps = Vec::new();
        for &(slot, sight) in &program.sampled {
            let (Some(memory), Some(bound)) = (
                program.setup.slots[slot].memory,
                planned.bound.iter().find(|bound| bound.index == slot),
            ) else {
                continue;
            };
            let (live, View::Image { shape, .. }) =
                (self.resources.live(resources[memory]), &bound.view)
            else {
                continue;
            };
            let Levels { blank, partial } = Levels::of(live, shape);
            let reason = |state: &str| {
                format!(
                    "`{}` is sampled while {state}, and glassay cannot see every texel that is read",
                    bound.name
                )
            };
            if partial != 0
                || (sight == Sight::Nothing && (1..(1 << shape.levels) - 1).contains(&blank))
            {
                gaps.push(NotChecked::new(
                    Code::UninitRead,
                    reason("part of it is unwritten"),
                ));
            }
            if program.memories[memory].access.changes()
                && (sight != Sight::CentralTexel || shape.levels == 1)
            {
                gaps.push(NotChecked::new(
                    Code::Race,
                    reason("the same dispatch writes it"),
                ));
            }
        }
        gaps
    }

    /// Uniform blocks and atomic counters have no probes, so what they use must be written beforehand.
    pub(in crate::exec) fn check_unprobed(&mut self, planned: &Planned) {
        for bound in planned.bound.iter().filter(|bound| bound.variable.named) {
            let (Role::Uniform(layout) | Role::Counters(layout), View::Buffer(range)) =
                (&bound.variable.role, &bound.view)
            else {
                continue;
            };
            let Some(written) = &self.resources.live(bound.resource).written else {
                continue;
            };
            let mut used = Vec::new();
            let uses = &bound.variable.member_access;
            layout.for_each_scalar(0, range.len(), &mut |offset, _| {
                used.extend(
                    (uses.is_empty() || uses.iter().any(|(member, _)| member.contains(&offset)))
                        .then_some(offset),
                )
            });
            let blank = used
                .iter()
                .filter(|&offset| !written.get((range.start + offset) / 4))
                .count();
            if blank > 0 && blank < used.len() {
                self.ledger.not_checked(
                    NotChecked::new(
                        Code::UninitRead,
                        format!(
                            "the {} `{}` is only partly written",
                            bound.variable.role.describe(),
                            bound.name
                        ),
                    ),
                    &self.rules,
                );
            } else if blank > 0 {
                let message = format!(
                    "the {} `{}` is used before anything wrote it",
                    bound.variable.role.describe(),
                    bound.name
                );
                let finding = Finding::new(Code::UninitRead, message)
                    .at(&bound.variable.place)
                    .help("give it contents in the case, such as `fill = 0`");
                if !planned.prepared.built.allows(&finding) {
                    self.report(finding);
                }
            }
            if bound.variable.access.changes() {
                self.resources
                    .live_mut(bound.resource)
                    .written
                    .iter_mut()
                    .for_each(|written| {
                        written.set(range.start / 4..(range.start + layout.end()) / 4, true)
                    });
            }
        }
    }
}
