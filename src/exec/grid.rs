//! How many groups a dispatch runs.

use super::Session;
use crate::model::words::{thousands, tuple};
use crate::model::{
    Barriers, Code, Dispatch, Extent, Finding, Interface, Place, Result, bounds, invalid,
};
use crate::plan::extent::{self, Grid};
use crate::plan::groups;
use crate::plan::hazards::Use;
use crate::plan::views::{Bound, Facts};

impl Session {
    pub(super) fn grid(
        &mut self,
        dispatch: &Dispatch,
        interface: &Interface,
        bound: &[Bound],
        findings: &mut Vec<Finding>,
        place: Option<&Place>,
    ) -> Result<Grid> {
        let local_size = interface
            .local_size
            .or(dispatch.variable_size)
            .ok_or_else(|| invalid!("the shader has no fixed local size"))?;
        let limits = self.limits();
        let mut own = |groups, source: &str| {
            findings.extend(groups::check_count(groups, &limits, source, place));
            Ok(Grid {
                local_size,
                groups,
                threads: None,
                inferred_from: None,
            })
        };
        let (threads, inferred_from) = match &dispatch.extent {
            Extent::Groups(groups) => return own(*groups, "the dispatch"),
            Extent::Indirect { buffer, offset } => {
                return own(
                    self.indirect_arguments(buffer, *offset, place)?,
                    &format!("the indirect buffer `{buffer}`"),
                );
            }
            Extent::Threads(threads) => (*threads, None),
            Extent::Over(name) => {
                let id = self.resources.make(name)?;
                (
                    extent::over(name, id, &self.resources.live(id).facts, bound)?,
                    None,
                )
            }
            Extent::Inferred => extent::inferred(bound, local_size)
                .map(|(name, threads)| (threads, Some(name.to_owned())))?,
        };
        let groups = groups::covering(threads, local_size);
        if groups::volume(groups::covering(groups, limits.group_count)) > bounds::PIECES {
            return Err(invalid!(
                "{} invocations need more than the limit of {} dispatches",
                tuple(threads),
                thousands(bounds::PIECES)
            ));
        }
        Ok(Grid {
            local_size,
            groups,
            threads: Some(threads),
            inferred_from,
        })
    }

    /// Reads them back, since a count past the limit is undefined and can hang a GPU.
    fn indirect_arguments(
        &mut self,
        name: &str,
        offset: usize,
        place: Option<&Place>,
    ) -> Result<[u32; 3]> {
        let id = self.resources.make(name)?;
        let part = offset..offset.saturating_add(12);
        if !offset.is_multiple_of(4)
            || !matches!(self.resources.live(id).facts, Facts::Buffer { len, .. } if part.end <= len)
        {
            return Err(invalid!(
                "`{name}` is not a buffer with three aligned words at byte {offset}"
            ));
        }
        let as_command = Use {
            part: part.clone(),
            ..Use::by_command(id, Barriers::COMMAND, "read as indirect arguments")
        };
        self.order(
            vec![
                (Some(name), as_command),
                (
                    None,
                    Use::by_command(id, Barriers::BUFFER_UPDATE, "read back"),
                ),
            ],
            place,
        );
        let written = self.resources.live(id).written.as_ref();
        if let Some(word) =
            (0..3).find(|word| written.is_some_and(|written| !written.get(offset / 4 + word)))
        {
            let message = format!(
                "the dispatch reads its {} group count from `{name}`, where nothing has written it",
                &"xyz"[word..=word]
            );
            self.report(
                Finding::new(Code::UninitRead, message)
                    .at(place)
                    .help("write all three counts; the unused ones must be 1"),
            );
        }
        let words = self
            .judged(id)
            .buffer()
            .map_or(Ok(vec![0; 3]), |buffer| buffer.read(offset, 3))?;
        Ok([words[0], words[1], words[2]])
    }
}
