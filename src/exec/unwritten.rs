//! The `unwritten` finding: what is about to be judged or saved, but was never stored.

use super::Session;
use crate::model::region::linear;
use crate::model::words::{counted, thousands, tuple};
use crate::model::{Code, Finding, Layout, Place, Region, Result};
use crate::plan::groups;
use crate::plan::views::Facts;

impl Session {
    /// Reports the gaps in a level of an image that is about to be used whole.
    pub fn require_written(&mut self, name: &str, level: u32) -> Result<()> {
        let id = self.resources.make(name)?;
        if let Facts::Image { shape, .. } = self.resources.live(id).facts {
            let gap = self.unwritten_texels(name, id, level, shape.view(level, None)?, None);
            self.report_gap(gap);
        }
        Ok(())
    }

    /// Whether there was a gap that the user has not allowed.
    pub(super) fn report_gap(&mut self, gap: Option<Finding>) -> bool {
        let allowed = |finding: &_| {
            self.rules.allow.contains(&Code::Unwritten)
                || self.programs.values().any(|built| built.allows(finding))
        };
        gap.filter(|finding| !allowed(finding))
            .map(|finding| self.report(finding))
            .is_some()
    }

    pub(super) fn unwritten_texels(
        &self,
        name: &str,
        id: usize,
        level: u32,
        region: Region,
        place: Option<&Place>,
    ) -> Option<Finding> {
        let live = self.resources.live(id);
        let (written, Facts::Image { shape, .. }) = (live.written.as_ref()?, &live.facts) else {
            return None;
        };
        let (size, width) = (shape.level_size(level), region.size[0] as usize);
        let (mut count, mut gaps, mut stored) = (0, None::<(Region, [u32; 3])>, None::<Region>);
        for [x, y, z] in (0..region.rows()).map(|row| region.row(row)) {
            let start = shape.level_start(level) + linear(size, [x, y, z]);
            let missing = width - written.count(start..start + width);
            let stretch = |wanted: bool| {
                let matches = |&offset: &usize| written.get(start + offset) == wanted;
                let (first, last) = ((0..width).find(matches)?, (0..width).rfind(matches)?);
                Some(Region {
                    start: [x + first as u32, y, z],
                    size: [(last - first + 1) as u32, 1, 1],
                })
            };
            if let Some(gap) = (missing > 0).then(|| stretch(false)).flatten() {
                gaps = Some(gaps.map_or((gap, gap.start), |(all, first)| (all.union(gap), first)));
            }
            stored = stretch(true)
                .into_iter()
                .chain(stored)
                .reduce(Region::union);
            count += missing;
        }
        let (gaps, first) = gaps?;
        let subject = if level > 0 {
            format!("level {level} of `{name}`")
        } else {
            format!("`{name}`")
        };
        let message = format!(
            "{} of {} of {subject} were never written",
            thousands(count),
            counted(region.count(), "texel")
        );
        let mut finding =
            Finding::new(Code::Unwritten, message).note(format!("they lie within {gaps}"));
        finding
            .notes
            .extend(stored.map(|stored| format!("what was written lies within {stored}")));
        finding.texel = Some((name.to_owned(), level, first));
        let one_tile = |local_size: [u32; 3]| {
            stored.is_some_and(|stored| stored.start == [0; 3] && stored.size == local_size)
        };
        Some(self.explain_gap(finding, id, count, size, place, one_tile))
    }

    /// `offsets` are those of the scalars that are compared.
    pub(super) fn unwritten_scalars(
        &self,
        name: &str,
        id: usize,
        offsets: &[usize],
        place: Option<&Place>,
    ) -> Option<Finding> {
        let live = self.resources.live(id);
        let (written, Facts::Buffer { len, layout, .. }) = (live.written.as_ref()?, &live.facts)
        else {
            return None;
        };
        let missing: Vec<usize> = offsets
            .iter()
            .copied()
            .filter(|offset| !written.get(offset / 4))
            .collect();
        let [first, last] =
            [missing.first()?, missing.last()?].map(|&offset| Layout::describe(layout, offset));
        let message = format!(
            "{} of {} of `{name}` were never written",
            thousands(missing.len()),
            counted(offsets.len(), "value")
        );
        let note = if first == last {
            format!("it is `{first}`")
        } else {
            format!("the first is `{first}`, and the last `{last}`")
        };
        let elements = layout.tail().map_or(1, |tail| tail.len(*len) as u32);
        Some(self.explain_gap(
            Finding::new(Code::Unwritten, message).note(note),
            id,
            missing.len(),
            [elements, 1, 1],
            place,
            |_| false,
        ))
    }

    fn explain_gap(
        &self,
        finding: Finding,
        id: usize,
        count: usize,
        size: [u32; 3],
        place: Option<&Place>,
        one_tile: impl Fn([u32; 3]) -> bool,
    ) -> Finding {
        let mut finding = Finding {
            count: Some(count as u64),
            ..finding
        };
        let Some((grid, declaration, step)) = &self.resources.live(id).last_writer else {
            return finding
                .at(place)
                .help("no step writes it: check the names in `bind`, or give it contents");
        };
        let (reach, needed) = (grid.invocations(), groups::covering(size, grid.local_size));
        finding.step = Some(*step);
        finding.notes.push(format!(
            "{} groups of {} invocations were dispatched, which reach {}",
            tuple(grid.groups),
            tuple(grid.local_size),
            tuple(reach)
        ));
        finding.notes.extend(grid.inference_note());
        let help = if (0..3).any(|i| reach[i] < size[i]) {
            format!(
                "at one invocation each, {} groups would cover it: round the division up",
                tuple(needed)
            )
        } else if one_tile(grid.local_size) && groups::volume(grid.groups) > 1 {
            "only one work group's tile was written: use gl_GlobalInvocationID, not gl_LocalInvocationID".to_owned()
        } else {
            "enough invocations ran, so look at the store's position and at the conditions around it; if the gaps are meant, give it a `fill`".to_owned()
        };
        finding.at(declaration.as_ref().or(place)).help(help)
    }
}
