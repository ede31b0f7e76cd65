//! Uses of what was never written that no probe in a shader sees.
//!
//! Most are the `unwritten` finding: a gap in what is about to be compared or saved.

use super::programs::{Built, Programs};
use super::resources::{LastWriter, Resources};
use super::results::Results;
use crate::device::ResourceId;
use crate::model::region::linear;
use crate::model::words::{counted, thousands, tuple};
use crate::model::{Cause, Code, Finding, NotChecked, Place, Region, Result, Role, Written};
use crate::plan::groups;
use crate::plan::views::{Bound, Facts, View};

/// Looks for gaps in one resource.
pub struct Gaps<'a> {
    name: &'a str,
    facts: &'a Facts,
    written: Option<&'a Written>,
    last_writer: Option<&'a LastWriter>,
    misplaced_stores: Option<&'a Cause>,
}

/// What is and is not written within a region.
#[derive(Default)]
struct Survey {
    missing: usize,
    first_missing: Option<[u32; 3]>,
    /// The smallest boxes around the texels of each kind.
    around_missing: Option<Region>,
    around_written: Option<Region>,
}

impl<'a> Gaps<'a> {
    pub fn of(name: &'a str, id: ResourceId, resources: &'a Resources) -> Self {
        Self {
            name,
            facts: resources.facts(id),
            written: resources.written[id].as_ref(),
            last_writer: resources.made(id).last_writer.as_ref(),
            misplaced_stores: resources.made(id).aftermath.misplaced_stores.as_ref(),
        }
    }

    pub fn are_possible(&self) -> bool {
        self.written.is_some()
    }

    /// Reports the gaps in a level of an image that is about to be used whole.
    pub fn require_level(
        &self,
        level: u32,
        programs: &Programs,
        results: &mut Results,
    ) -> Result<()> {
        if let Facts::Image { shape, .. } = self.facts {
            report(
                self.in_texels(level, shape.view(level, None)?, None),
                programs,
                results,
            );
        }
        Ok(())
    }

    /// `place` is that of the step, which is blamed if no shader can be.
    pub fn in_texels(&self, level: u32, region: Region, place: Option<&Place>) -> Option<Finding> {
        let (Some(written), Facts::Image { shape, .. }) = (self.written, self.facts) else {
            return None;
        };
        let size = shape.level_size(level);
        let survey = survey(written, region, |at| {
            shape.level_start(level) + linear(size, at)
        });
        let (around_missing, first) = survey.around_missing.zip(survey.first_missing)?;

        let of_level = if level > 0 {
            format!("level {level} of ")
        } else {
            String::new()
        };
        let message = format!(
            "{} of {} of {of_level}`{}` were never written",
            thousands(survey.missing),
            counted(region.count(), "texel"),
            self.name
        );
        let mut finding = Finding::new(Code::Unwritten, message)
            .note(format!("they lie within {around_missing}"));
        if let Some(written) = survey.around_written {
            finding = finding.note(format!("what was written lies within {written}"));
        }
        finding.count = Some(survey.missing as u64);
        finding.texel = Some((self.name.to_owned(), level, first));
        Some(self.blame(finding, size, survey.around_written, place))
    }

    /// `offsets` are those of the scalars that are compared.
    pub fn in_scalars(&self, offsets: &[usize], place: Option<&Place>) -> Option<Finding> {
        let (Some(written), Facts::Buffer { len, layout, .. }) = (self.written, self.facts) else {
            return None;
        };
        let missing: Vec<&usize> = offsets.iter().filter(|&at| !written.get(at / 4)).collect();
        let [first, last] = [missing.first()?, missing.last()?].map(|&&at| layout.describe(at));
        let message = format!(
            "{} of {} of `{}` were never written",
            thousands(missing.len()),
            counted(offsets.len(), "value"),
            self.name
        );
        let mut finding = Finding::new(Code::Unwritten, message).note(match first == last {
            true => format!("it is `{first}`"),
            false => format!("the first is `{first}`, and the last `{last}`"),
        });
        finding.count = Some(missing.len() as u64);
        let elements = layout.tail().map_or(1, |tail| tail.len(*len) as u32);
        Some(self.blame(finding, [elements, 1, 1], None, place))
    }

    /// Adds the place and the likely cause, from the last dispatch that could write the resource.
    fn blame(
        &self,
        mut finding: Finding,
        size: [u32; 3],
        around_written: Option<Region>,
        place: Option<&Place>,
    ) -> Finding {
        let Some(LastWriter {
            grid,
            declaration,
            step,
        }) = self.last_writer
        else {
            let help = "no step writes it: check the names in `bind`, or give it contents";
            return finding.at(place).help(help);
        };
        let reach = grid.invocations();
        finding.set_step(*step);
        finding.notes.push(format!(
            "{} groups of {} invocations were dispatched, which reach {}",
            tuple(grid.groups),
            tuple(grid.local_size),
            tuple(reach)
        ));
        finding.notes.extend(grid.inference_note());

        let is_one_tile = around_written == Some(Region::whole(grid.local_size));
        let falls_short = (0..3).any(|axis| reach[axis] < size[axis]);
        let help = if falls_short {
            let needed = tuple(groups::covering(size, grid.local_size));
            format!("at one invocation each, {needed} groups would cover it: round the division up")
        } else if is_one_tile && groups::volume(grid.groups) > 1 {
            "only one work group's tile was written: use gl_GlobalInvocationID, not \
             gl_LocalInvocationID"
                .to_owned()
        } else {
            "enough invocations ran, so look at the store's position and at the conditions around \
             it; if the gaps are meant, give it a `fill`"
                .to_owned()
        };
        let mut finding = finding.at(declaration.as_ref().or(place)).help(help);
        finding.cause = self.misplaced_stores.filter(|_| !falls_short).cloned();
        finding
    }
}

/// `location` gives the bit of a texel.
fn survey(written: &Written, region: Region, location: impl Fn([u32; 3]) -> usize) -> Survey {
    let mut survey = Survey::default();
    let width = region.size[0] as usize;
    let grow = |around: Option<Region>, more: Option<Region>| {
        around.into_iter().chain(more).reduce(Region::union)
    };
    for [x, y, z] in (0..region.rows()).map(|row| region.row(row)) {
        let start = location([x, y, z]);
        // From the first to the last texel of this row that is written, or that is not.
        let stretch = |is_written: bool| {
            let matches = |&offset: &usize| written.get(start + offset) == is_written;
            let (first, last) = ((0..width).find(matches)?, (0..width).rfind(matches)?);
            let size = [(last - first + 1) as u32, 1, 1];
            Some(Region {
                start: [x + first as u32, y, z],
                size,
            })
        };
        let missing = width - written.count(start..start + width);
        if missing > 0 {
            let gap = stretch(false);
            survey.missing += missing;
            survey.first_missing = survey.first_missing.or(gap.map(|gap| gap.start));
            survey.around_missing = grow(survey.around_missing, gap);
        }
        survey.around_written = grow(survey.around_written, stretch(true));
    }
    survey
}

/// Reports a gap unless the user has allowed it, and tells whether it did.
pub fn report(gap: Option<Finding>, programs: &Programs, results: &mut Results) -> bool {
    match gap {
        Some(gap) if !results.allows(gap.code) && !programs.allow(&gap) => {
            results.report(gap);
            true
        }
        _ => false,
    }
}

/// Uniform blocks and atomic counters have no probes, so the members that a dispatch uses must be
/// written beforehand.
pub fn check_unprobed(
    bound: &[Bound],
    built: &Built,
    resources: &mut Resources,
    results: &mut Results,
) {
    for Bound {
        variable,
        name,
        resource,
        view,
        ..
    } in bound
    {
        let (Role::Uniform(layout) | Role::Counters(layout), View::Buffer(range)) =
            (&variable.role, view)
        else {
            continue;
        };
        let (Some(written), true) = (&mut resources.written[*resource], variable.named) else {
            continue;
        };
        let (members, mut used, mut unwritten) = (&variable.member_access, 0, 0);
        layout.for_each_scalar(0, range.len(), &mut |offset, _| {
            if members.is_empty() || members.iter().any(|(member, _)| member.contains(&offset)) {
                used += 1;
                unwritten += usize::from(!written.get((range.start + offset) / 4));
            }
        });

        let subject = format!("the {} `{name}`", variable.role.describe());
        if unwritten > 0 && unwritten < used {
            // Whether the shader reads just those scalars is not known.
            let reason = format!("{subject} is only partly written");
            results.not_checked(NotChecked::new(Code::UninitRead, reason));
        } else if unwritten > 0 {
            let message = format!("{subject} is used before anything wrote it");
            let finding = Finding::new(Code::UninitRead, message)
                .at(&variable.place)
                .about(*name)
                .help("give it contents in the case, such as `fill = 0`");
            if !built.allows(&finding) {
                results.report(finding);
            }
        }
        if variable.access.changes() {
            written.set(range.start / 4..(range.start + layout.end()) / 4, true);
        }
    }
}
